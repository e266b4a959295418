"""Runs the cases on whichever libcuda.so.1 is found, and compares their results with a GPU's.

    python3 tests/suite/recorded instructions|programs [--only REGEX] [--nvrtc=OPTION] [--record]

With `--record`, on a machine with a GPU, it replaces the recorded results instead.
"""

import argparse
import json
import lzma
import math
import re
import sys
from array import array
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import instructions
import programs
from cases import Case, Error
from driver import Device, Refused
from values import KINDS, ROWS, numbers, rows, show

ROWS_SHOWN = 3
Outcomes = Iterator[tuple[Case, bytes | Refused]]


def run_instructions(device: Device, only: re.Pattern[str]) -> Outcomes:
    for batch in instructions.batches(only):
        try:
            yield from zip(batch, instructions.run(device, batch), strict=True)
        except Refused:
            for case in batch:
                try:
                    yield case, instructions.run(device, [case])[0]
                except Refused as refusal:
                    yield case, refusal


def run_programs(device: Device, only: re.Pattern[str]) -> Outcomes:
    for program in programs.find(only):
        try:
            yield program.case, programs.run(device, program)
        except Refused as refusal:
            yield program.case, refusal


SUITES = {"instructions": (run_instructions, ROWS), "programs": (run_programs, programs.THREADS)}


def key(case: Case) -> str:
    sizes = (str(KINDS[kind].bits) for kind in case.results)
    return " ".join([case.code, "//", *case.inputs, "->", *sizes])


def read(path: Path) -> tuple[str, dict[str, bytes]]:
    """A recording is a line of JSON with the GPU's name and each case's size, and then the data."""
    with lzma.open(path) as file:
        index = json.loads(file.readline())
        return index["device"], {name: file.read(size) for name, size in index["sizes"].items()}


def write(path: Path, device: str, results: dict[str, bytes]) -> None:
    index = {"device": device, "sizes": {name: len(data) for name, data in results.items()}}
    with lzma.open(path, "w") as file:
        file.writelines([json.dumps(index).encode(), b"\n", *results.values()])


def is_close(actual: float, expected: float, error: Error | None) -> bool:
    if math.isnan(expected):
        return math.isnan(actual)
    if actual == expected:
        return math.copysign(1, actual) == math.copysign(1, expected)
    return error is not None and math.isclose(
        actual, expected, rel_tol=error.relative, abs_tol=error.absolute
    )


def agrees(case: Case, kind: str, actual: int, expected: int) -> bool:
    pairs = list(zip(numbers(kind, actual), numbers(kind, expected), strict=True))
    return bool(pairs) and all(is_close(*pair, case.error) for pair in pairs)


def differences(case: Case, count: int, actual: bytes, expected: bytes) -> Iterator[str]:
    streams = BytesIO(actual), BytesIO(expected)
    for number, kind in enumerate(case.results):
        bits = KINDS[kind].bits
        columns = (
            array(instructions.ARRAY_CODES[bits], s.read(count * bits // 8)) for s in streams
        )
        for row, (ours, theirs) in enumerate(zip(*columns, strict=True)):
            if ours == theirs or agrees(case, kind, ours, theirs):
                continue
            inputs = rows(case.inputs)[row]
            if case.manual and ours == case.manual(case.code, *inputs):
                continue
            if case.where is None or case.where(*inputs):
                given = "".join(f", {text}" for text in map(show, case.inputs, inputs))
                wrong = f"is {show(kind, ours)}, not {show(kind, theirs)}"
                yield f"thread {row}{given}: result {number} {wrong}"
    ours, theirs = (stream.read().decode() for stream in streams)
    if ours != theirs:
        yield f"it printed\n{ours}and not\n{theirs}"


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--only", type=re.compile, default="", metavar="REGEX")
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--nvrtc", action="append", default=[], metavar="OPTION")
    options = parser.parse_args()
    programs.NVRTC_OPTIONS += options.nvrtc
    run, count = SUITES[options.suite]
    path = Path(__file__).with_name(f"{options.suite}.xz")
    device = Device()

    keeps_others = options.only.pattern or not options.record
    recorder, recorded = read(path) if keeps_others else ("", {})
    total = failed = 0
    for case, outcome in run(device, options.only):
        if isinstance(outcome, Refused):
            problems = [str(outcome)]
        elif options.record:
            recorded[key(case)], problems = outcome, []
        elif key(case) in recorded:
            problems = list(differences(case, count, outcome, recorded[key(case)]))
        else:
            problems = ["it has no recording"]
        total, failed = total + 1, failed + bool(problems)
        if problems:
            heading = f"{key(case)}: {len(problems)} wrong"
            print(heading, *problems[:ROWS_SHOWN], sep="\n    ", file=sys.stderr)

    if options.record:
        recorder = device.name()
        write(path, recorder, recorded)
    print(f"{total - failed} of {total} cases are as on {recorder}")
    return "failed" if failed or not total else None


sys.exit(main())
