"""Conversions between every two types."""

from . import INTEGERS, add, bits_of, kind_of

FLOATS = "f16", "f32", "f64"
ROUNDED, WHOLE = "<.rn|.rz|.rm|.rp>", "<.rni|.rzi|.rmi|.rpi>"


def span(name: str) -> range:
    count = 2 ** int(name[1:])
    return range(count) if name[0] == "u" else range(-count // 2, count // 2)


for one in ["u8", "s8", *INTEGERS]:
    b = bits_of(one)
    for other in ["u8", "s8", *INTEGERS]:
        holds = span(other)[0] in span(one) and span(other)[-1] in span(one)
        add(f"cvt{'' if holds else '<|.sat>'}.{one}.{other} d, a", f"{bits_of(other)} -> {b}")
    for f in FLOATS:
        flush = "<|.ftz>" if f == "f32" else ""
        add(f"cvt{WHOLE}{flush}.{one}.{f} d, a", f"{f} -> {b}")
        add(f"cvt{WHOLE}{flush}.sat.{one}.{f} d, a", f"{f} -> {b}", 8)
        add(f"cvt{ROUNDED}.{f}.{one} d, a", f"{b} -> {f}")
        add(f"cvt{ROUNDED}{flush}.sat.{f}.{one} d, a", f"{b} -> {f}", 8)

for to in FLOATS:
    for source in FLOATS:
        rounding = ROUNDED if to < source else "<|.rni|.rzi|.rmi|.rpi>" if to == source else ""
        flush = "<|.ftz>" if "f32" in (to, source) else ""
        add(f"cvt{rounding}{flush}<|.sat>.{to}.{source} d, a", f"{source} -> {kind_of(to)}")

# A register may be wider than the type.
add("cvt<|.sat>.<u8|s8|u16|s16>.<u32|s32> d, a", "b32 -> b32")
add("cvt.<u8|s16|u32|s32>.<s8|u16|s32> d, a", "b64 -> b64")
add("cvt.rzi.<u8|s8|u16|s16>.f32 d, a", "f32 -> b32")
add("cvt.rn.f32.<u8|s8|u16|s16> d, a", "b32 -> f32")

for t in "f16", "bf16":
    add(f"cvt.<rn|rz><.relu|.satfinite|.relu.satfinite>.{t}.f32 d, a", "f32 -> b16")
    add(f"cvt.<rn|rz><.relu|.satfinite|.relu.satfinite>.{t}x2.f32 d, a, b", "f32 f32 -> b32")
    add(f"cvt.<rn|rz>.{t}x2.f32 d, a, b", f"f32 f32 -> {t}x2")
add(f"cvt{ROUNDED}<|.ftz>.bf16.f32 d, a", "f32 -> bf16")
add("cvt.f32.bf16 d, a", "bf16 -> f32")
add("cvt.rna<|.satfinite>.tf32.f32 d, a", "f32 -> b32")
add("cvt.pack.sat.<u16|s16>.s32 d, a, b", "b32 b32 -> b32")
add("cvt.pack.sat.<u2|s2|u4|s4|u8|s8>.s32.b32 d, a, b, c", "b32 b32 b32 -> b32")
