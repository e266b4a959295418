"""Moves, loads, stores, address spaces and atomics."""

from . import INTEGERS, add, bits_of, kind_of

# Each space, with the address of the thread's own cell in it.
CELLS = {".global": "cell", ".shared": "slot", ".local": "frame"}
TYPES = ["b8", "u8", "s8", "b16", "b32", "b64", *INTEGERS, "f32", "f64"]

for t in ["b16", "b32", "b64", *INTEGERS, "f32", "f64"]:
    add(f"mov.{t} d, a", f"{kind_of(t)} -> {bits_of(t)}")
add("mov.pred d, a", "pred -> pred")
add("mov.b32 d, {a, b}", "b16 b16 -> b32")
add("mov.b64 d, {a, b}", "b32 b32 -> b64")
add("mov.b64 d, {a, b, b, 7}", "b16 b16 -> b64")
add("mov.b32 {d, e}, a", "b32 -> b16 b16")
add("mov.b64 {d, e}, a", "b64 -> b32 b32")
add("mov.b64 {d, e, _, f}, a", "b64 -> b16 b16 b16")
add("mov.b32 d, <0x80000001|-7|017|0b101|5U|0f3fc00000|WARP_SZ|(3 + 4) * 2>", "-> b32")
add("mov.b32 d, a; @<c|!c> mov.b32 d, b", "b32 b32 pred -> b32")
add("mov.u32 d, %<tid|ntid|ctaid>.<x|y|z>", "-> b32")
add("mov.u32 d, %<laneid|dynamic_smem_size|lanemask_eq|lanemask_lt|lanemask_le>", "-> b32")
add("mov.u32 d, %<lanemask_gt|lanemask_ge>", "-> b32")

for space, at in CELLS.items():
    fill = f"st{space}.v2.b64 [{at}], {{a, b}}"
    for t in TYPES:
        b, one_in = bits_of(t), 1 if space == ".global" else 3
        add(f"{fill}; ld{space}.{t} d, [{at}+8]", f"b64 b64 -> {b}", one_in)
        store = f"st{space}.{t} [{at}+8], c"
        add(f"{fill}; {store}; ld{space}.b64 d, [{at}+8]", f"b64 b64 {b} -> b64", one_in)
    add(f"{fill}; ld{space}.<u8|s8|s16|s32|u32> d, [{at}+4]", "b64 b64 -> b64")
    add(f"{fill}; st{space}.<u8|u16|u32> [{at}+4], b; ld{space}.b64 d, [{at}]", "b64 b64 -> b64")
    add(f"{fill}; ld{space}.v4.<s8|u16|f32> {{d, e, f, g}}, [{at}]", "b64 b64 -> b32 b32 b32 b32")
    add(f"{fill}; ld{space}.v2.<s32|f64> {{d, e}}, [{at}]", "b64 b64 -> b64 b64")
    add(
        f"{fill}; st{space}.<v4.u8|v4.b16|v4.b32> [{at}], {{c, 1, 2, c}};"
        f" ld{space}.v2.b64 {{d, e}}, [{at}]",
        "b64 b64 b32 -> b64 b64",
    )

for space, generic in ("global", "cell"), ("shared", "wide_slot"), ("local", "frame"):
    there, at = f"cvta.{space}.u64 u, {generic}", CELLS["." + space]
    add(f"{there}; st.b32 [u+4], a; ld.{space}.b32 d, [{at}+4]", "b32 -> b32")
    add(f"{there}; st.{space}.b32 [{at}], a; ld.b32 d, [u]", "b32 -> b32")
    add(f"{there}; st.b32 [u], a; cvta.to.{space}.u64 u, u; ld.{space}.b32 d, [u]", "b32 -> b32")
    add(f"{there}; isspacep.<global|shared|local|const> d, u", "-> pred")

for space, table in ("const", "constants"), ("global", "variables"):
    element = f"mov.u64 u, {table}; mad.wide.u32 u, a, 4, u"
    add(f"{element}; ld.{space}.<u32|s8|s16> d, [u]", "few -> b32")
    add(f"{element}; cvta.{space}.u64 u, u; ld.u32 d, [u]", "few -> b32")
    add(f"ld.{space}.v2.u32 {{d, e}}, [{table}+8]", "few -> b32 b32")
add(
    "<ldu.global|ld.global.nc|ld.global.nc.L1::no_allocate.L2::128B>.u32 d, [variables+4]", "-> b32"
)

ROUND_TRIP = "st{}.b32 [cell], a; ld{}.b32 d, [cell]"
add(ROUND_TRIP.format(".global", ".global.<ca|cg|cs|lu|cv|L1::evict_last|L2::64B>"), "b32 -> b32")
add(ROUND_TRIP.format(".global.<wb|cg|cs|wt|L1::evict_first>", ".global"), "b32 -> b32")
add(ROUND_TRIP.format(".<weak|volatile>.global", ".<weak|volatile>.global"), "b32 -> b32")
for scope in "cta", "gpu", "sys":
    add(ROUND_TRIP.format(f".release.{scope}.global", f".acquire.{scope}.global"), "b32 -> b32")
    add(ROUND_TRIP.format(f".relaxed.{scope}.global", f".relaxed.{scope}.global"), "b32 -> b32")
add(
    "st.global.b32 [cell], a; <membar.cta|membar.gl|membar.sys|fence.sc.gpu|fence.acq_rel.cta"
    "|nanosleep.u32 10|pmevent 1|prefetch.global.L2 [cell]|prefetchu.L1 [cell]>; ld.global.b32 d, [cell]",
    "b32 -> b32",
)
add(
    "st.global.b32 [cell], a; and.b64 u, cell, -128; applypriority.global.L2::evict_normal [u], 128;"
    " ld.global.b32 d, [cell]",
    "b32 -> b32",
)
add(
    "createpolicy.fractional.L2::evict_last.b64 u, 1.0; st.global.L2::cache_hint.b32 [cell], a, u;"
    " ld.global.L2::cache_hint.b32 d, [cell], u",
    "b32 -> b32",
)
add(
    "st.global.v2.b64 [cell], {a, b}; st.shared.v2.b64 [slot], {b, b}; membar.gl;"
    " cp.async.<ca.shared.global [slot], [cell], 4|ca.shared.global [slot], [cell], 8, 3"
    "|cg.shared.global [slot], [cell], 16|cg.shared.global [slot], [cell], 16, c>;"
    " <cp.async.wait_all|cp.async.commit_group; cp.async.wait_group 0>;"
    " ld.shared.v2.b64 {d, e}, [slot]",
    "b64 b64 few -> b64 b64",
)

UPDATES = [
    ("<and|or|xor>.b32", "b32"),
    ("<and|or|xor>.b64", "b64"),
    ("<add|min|max>.<u32|s32>", "b32"),
    ("<inc|dec>.u32", "b32"),
    ("<add.u64|min.u64|max.u64|min.s64|max.s64>", "b64"),
    ("add.f32", "f32"),
    ("add.f64", "f64"),
    ("add.noftz.f16", "f16"),
    ("add.noftz.f16x2", "f16x2"),
]
for space, at in list(CELLS.items())[:2]:

    def around(code: str, k: str, space=space, at=at) -> str:
        return f"st{space}.{bits_of(k)} [{at}], a; {code}; ld{space}.{bits_of(k)} d, [{at}]"

    for update, k in UPDATES:
        add(around(f"atom{space}.{update} e, [{at}], b", k), f"{k} {k} -> {k} {bits_of(k)}")
        add(around(f"red{space}.{update} [{at}], b", k), f"{k} {k} -> {k}")
    for b in "b32", "b64":
        add(around(f"atom{space}.exch.{b} e, [{at}], b", b), f"{b} {b} -> {b} {b}")
    for b in "b16", "b32", "b64":
        add(around(f"atom{space}.cas.{b} e, [{at}], b, c", b), f"{b} {b} {b} -> {b} {b}")
    order = ".<relaxed|acquire|release|acq_rel>.<cta|gpu|sys>"
    add(around(f"atom{order}{space}.add.u32 e, [{at}], b", "b32"), "b32 b32 -> b32 b32", 3)

for there in "cvta.global.u64 u, cell", "cvta.shared.u64 u, wide_slot":
    for update, k in ("<add|inc>.u32", "b32"), ("add.f32", "f32"):
        code = f"{there}; st.b32 [u], a; atom.{update} e, [u], b; ld.b32 d, [u]"
        add(code, f"{k} {k} -> {k} b32")
