"""Integer arithmetic, carry chains, logic, shifts and bit fields."""

from . import INTEGERS, add, bits_of

for t in INTEGERS:
    b = bits_of(t)
    add(f"<add|sub|mul.lo|mul.hi|min|max>.{t} d, a, b", f"{b} {b} -> {b}")
    add(f"<mad.lo|mad.hi|sad>.{t} d, a, b, c", f"{b} {b} {b} -> {b}")
    add(f"<div|rem>.{t} d, a, b", f"{b} {b} -> {b}", where=lambda a, b: b != 0)
    add(f"<div|rem>.{t} d, a, 7", f"{b} -> {b}")
    add(f"shr.{t} d, a, <b|5|77>", f"{b} count -> {b}")

for n in 16, 32:
    add(f"mul.wide.<u|s>{n} d, a, <b|-3>", f"b{n} b{n} -> b{2 * n}")
    add(f"mad.wide.<u|s>{n} d, a, b, c", f"b{n} b{n} b{2 * n} -> b{2 * n}")

for n in 16, 32, 64:
    b = f"b{n}"
    add(f"<abs.s|neg.s|not.b|cnot.b>{n} d, a", f"{b} -> {b}")
    add(f"<and|or|xor>.{b} d, a, b", f"{b} {b} -> {b}")
    add(f"<shl|shr>.{b} d, a, <b|5|77>", f"{b} count -> {b}")

add("<add|sub>.sat.s32 d, a, b", "b32 b32 -> b32")
add("mul24.<lo|hi>.<u32|s32> d, a, b", "b32 b32 -> b32")
add("mad24.<lo|hi>.<u32|s32> d, a, b, c", "b32 b32 b32 -> b32")
add("<mad|mad24>.hi.sat.s32 d, a, b, c", "b32 b32 b32 -> b32")
add("<dp4a|dp2a.lo|dp2a.hi>.<u32|s32>.<u32|s32> d, a, b, c", "b32 b32 b32 -> b32")

for n in 32, 64:
    b, t = f"b{n}", f"<u|s>{n}"
    add(f"<popc|clz>.{b} d, a", f"{b} -> b32")
    add(f"bfind<|.shiftamt>.{t} d, a", f"{b} -> b32")
    add(f"brev.{b} d, a", f"{b} -> {b}")
    add(f"bfe.{t} d, a, <b, c|5, 9|28, 8>", f"{b} count count -> {b}")
    add(f"bfi.{b} d, a, b, <c, x|5, 9|28, 8>", f"{b} {b} count count -> {b}")

    # The first instruction of each sets the carry flag to x, and the last reads it.
    signature = f"{b} {b} {b} pred -> {b} b32"
    carry, borrow = (
        "selp.b32 t, 1, 0, x; add.cc.u32 t, t, -1",
        "selp.b32 t, 1, 0, x; sub.cc.u32 t, 0, t",
    )
    add(f"{carry}; <add.cc|addc|addc.cc>.{t} d, a, b; addc.u32 e, 0, 0", signature)
    add(f"{borrow}; <sub.cc|subc|subc.cc>.{t} d, a, b; subc.u32 e, 0, 0", signature)
    add(f"{carry}; <mad|madc>.<lo|hi>.cc.{t} d, a, b, c; addc.u32 e, 0, 0", signature)
    add(f"{carry}; madc.<lo|hi>.{t} d, a, b, c; addc.u32 e, 0, 0", signature)

add("add.cc.u32 d, a, b; subc.u32 e, a, b", "b32 b32 -> b32 b32")
add("sub.cc.u32 d, a, b; addc.u32 e, a, b", "b32 b32 -> b32 b32")
add("add.cc.u32 d, a, b; @c add.cc.u32 d, a, a; addc.u32 e, 0, 0", "b32 b32 pred -> b32 b32")

add("fns.b32 d, a, b, c", "b32 lane offset -> b32", where=lambda a, b, c: c != 1 << 31)
add("szext.<clamp|wrap>.<u32|s32> d, a, b", "b32 count -> b32")
add("bmsk.<clamp|wrap>.b32 d, a, b", "count count -> b32")
add("shf.<l|r>.<clamp|wrap>.b32 d, a, b, <c|13|32>", "b32 b32 count -> b32")
add("prmt.b32<|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16> d, a, b, c", "b32 b32 b32 -> b32")
add("prmt.b32 d, a, b, <0x0123|0x5410|0x7632|0x8880|0xba92|0x4321>", "b32 b32 -> b32")
add("lop3.b32 d, a, b, c, <0|0xff|0x80|0xfe|0x96|0xe8|0xca|0x1b|0x6a|0x35>", "b32 b32 b32 -> b32")
add("lop3.<and|or>.b32 d|e, a, b, c, 0x40, x", "b32 b32 b32 pred -> b32 pred")
add("<and|or|xor>.pred d, a, b", "pred pred -> pred")
add("not.pred d, a", "pred -> pred")
