"""Runs the instruction cases, many to a kernel, with a thread for each row of inputs."""

import itertools
import re
from array import array
from collections.abc import Iterator, Sequence
from operator import attrgetter

import cases.comparison
import cases.control
import cases.conversion
import cases.cooperation
import cases.floating
import cases.integer
import cases.memory
import cases.video
from cases import Case
from driver import Device
from values import KINDS, ROWS, rows

BLOCK = 128
CASES_IN_A_KERNEL = 40
ARRAY_CODES = {16: "H", 32: "I", 64: "Q"}

# Heddle flushes in another way if a whole kernel does, so these cases also run among themselves.
ONLY_FLUSHES = re.compile(r"(?!.*(f16|f64|\.r[zmp]\.))[^;]*\.ftz[^;]*")

# Both buffers hold columns, each with room for 8 bytes a row. Cases may use t, v, u, p and q as
# they like, and each thread has 16 bytes of its own at `cell`, at `slot` and in `frame`.
PROLOGUE = f"""
.const .align 16 .u32 constants[4] = {{1, 0x8081f0f1, 0x7fff8000, 0xffffffff}};
.global .align 16 .u32 variables[4] = {{0xfedcba98, 2, 0x00ff7f80}};
.visible .entry cases(.param .u64 inputs, .param .u64 results, .param .u64 cells) {{
.shared .align 16 .b8 tile[{16 * BLOCK}];
.local .align 16 .b8 frame[16];
.reg .b16 truth;
.reg .b32 row, lane, slot, t, v;
.reg .b64 cell, wide_slot, u, in16, in32, in64, out16, out32, out64;
.reg .pred p, q;
mov.u32 t, %tid.x; mov.u32 v, %ctaid.x; mad.lo.u32 row, v, {BLOCK}, t; and.b32 lane, t, 31;
mov.u32 v, tile; mad.lo.u32 slot, t, 16, v;
mov.u64 u, tile; mad.wide.u32 wide_slot, t, 16, u;
ld.param.u64 u, [cells]; mad.wide.u32 cell, row, 16, u;
ld.param.u64 u, [inputs];
mad.wide.u32 in16, row, 2, u; mad.wide.u32 in32, row, 4, u; mad.wide.u32 in64, row, 8, u;
ld.param.u64 u, [results];
mad.wide.u32 out16, row, 2, u; mad.wide.u32 out32, row, 4, u; mad.wide.u32 out64, row, 8, u;
"""


def batches(only: re.Pattern[str]) -> Iterator[list[Case]]:
    in_common = attrgetter("inputs", "target")
    chosen = sorted((case for case in cases.CASES if only.search(case.code)), key=in_common)
    flushing = [case for case in chosen if ONLY_FLUSHES.fullmatch(case.code)]
    for some in chosen, flushing:
        for _, group in itertools.groupby(some, in_common):
            while batch := list(itertools.islice(group, CASES_IN_A_KERNEL)):
                yield batch


def load(register: str, kind: str, column: int) -> str:
    bits = KINDS[kind].bits
    address = f"[in{bits}+{8 * ROWS * column}]"
    if kind == "pred":
        test = f"ld.global.b16 truth, {address}; setp.ne.b16 {register}, truth, 0;"
        return f".reg .pred {register}; {test}"
    return f".reg .b{bits} {register}; ld.global.b{bits} {register}, {address};"


def declare(register: str, kind: str) -> str:
    type_name = "pred" if kind == "pred" else f"b{KINDS[kind].bits}"
    return f".reg .{type_name} {register}; mov.{type_name} {register}, 0;"


def store(register: str, kind: str, column: int) -> str:
    bits = KINDS[kind].bits
    address = f"[out{bits}+{8 * ROWS * column}]"
    if kind == "pred":
        return f"selp.b16 truth, 1, 0, {register}; st.global.b16 {address}, truth;"
    return f"st.global.b{bits} {address}, {register};"


def ptx(batch: Sequence[Case]) -> str:
    """Each case has a line to itself."""
    lines = list(map(load, "abcx", batch[0].inputs, itertools.count()))
    columns = itertools.count()
    for case in batch:
        before = " ".join(map(declare, "defg", case.results))
        after = " ".join(map(store, "defg", case.results, columns))
        lines.append(f"{{ {before} {case.code}; {after} }}")
    header = f".version 8.2\n.target {batch[0].target}\n.address_size 64"
    return header + PROLOGUE + "\n".join(lines) + "\nret;\n}\n"


def run(device: Device, batch: Sequence[Case]) -> list[bytes]:
    """For each case, its results, one column after the other."""
    table = rows(batch[0].inputs)
    inputs = b"".join(
        array(ARRAY_CODES[KINDS[kind].bits], column).tobytes().ljust(8 * ROWS)
        for kind, column in zip(batch[0].inputs, zip(*table, strict=True), strict=True)
    )
    size = 8 * ROWS * sum(len(case.results) for case in batch)
    buffers = [device.upload(data) for data in (inputs or b"\0", bytes(size), bytes(16 * ROWS))]
    device.run(device.kernel(device.load(ptx(batch)), "cases"), [ROWS // BLOCK], [BLOCK], buffers)
    results, starts = device.download(buffers[1], size), itertools.count(0, 8 * ROWS)
    return [
        b"".join(
            results[start : start + ROWS * KINDS[kind].bits // 8]
            for kind, start in zip(case.results, starts, strict=False)
        )
        for case in batch
    ]
