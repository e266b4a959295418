"""Comparison and selection."""

from . import INTEGERS, add, bits_of, kind_of

ORDERED = "eq|ne|lt|le|gt|ge"
RELATIONS = {
    "b": "<eq|ne>",
    "s": f"<{ORDERED}>",
    "u": f"<{ORDERED}|lo|ls|hi|hs>",
    "f": f"<{ORDERED}|equ|neu|ltu|leu|gtu|geu|num|nan>",
}
JOINED = ".<and|or|xor>"

for t in ["b16", "b32", "b64", *INTEGERS, "f32", "f64"]:
    k, b, relation = kind_of(t), bits_of(t), RELATIONS[t[0]]
    flush = "<|.ftz>" if t == "f32" else ""
    add(f"setp.{relation}{flush}.{t} d, a, b", f"{k} {k} -> pred")
    add(f"setp.{relation}{JOINED}{flush}.{t} d|e, a, b, <c|!c>", f"{k} {k} pred -> pred pred", 20)
    add(f"set.{relation}{flush}.<u32|s32|f32>.{t} d, a, b", f"{k} {k} -> b32", 6)
    add(f"set.{relation}{JOINED}{flush}.<u32|f32>.{t} d, a, b, <c|!c>", f"{k} {k} pred -> b32", 40)
    add(f"set.<eq|ne>{flush}.f16.{t} d, a, b", f"{k} {k} -> b16", 2)
    add(f"selp.{t} d, a, b, c", f"{k} {k} pred -> {b}")
    add(f"slct.{t}.s32 d, b, c, a", f"b32 {b} {b} -> {b}")
    add(f"slct<|.ftz>.{t}.f32 d, b, c, a", f"f32 {b} {b} -> {b}", 2)

add("setp.lt.f32 d|e, a, b", "f32 f32 -> pred pred")
add("setp.lt.s32 _|d, a, b", "b32 b32 -> pred")

relation = RELATIONS["f"]
add(f"setp.{relation}<|.ftz>.f16 d, a, b", "f16 f16 -> pred")
add(f"setp.{relation}{JOINED}<|.ftz>.f16 d, a, b, <c|!c>", "f16 f16 pred -> pred", 30)
add(f"set.{relation}<|.ftz>.<f16|u16|s16>.f16 d, a, b", "f16 f16 -> b16", 8)
add(f"set.{relation}<|.ftz>.<u32|s32>.f16 d, a, b", "f16 f16 -> b32", 8)
add(f"setp.{relation}<|.ftz>.f16x2 d|e, a, b", "f16x2 f16x2 -> pred pred", 2)
add(f"setp.{relation}{JOINED}.f16x2 d|e, a, b, <c|!c>", "f16x2 f16x2 pred -> pred pred", 20)
add(f"set.{relation}<|.ftz>.<f16x2|u32|s32>.f16x2 d, a, b", "f16x2 f16x2 -> b32", 6)
add(f"set.{relation}{JOINED}.<f16x2|u32>.f16x2 d, a, b, <c|!c>", "f16x2 f16x2 pred -> b32", 30)
