"""The video instructions.

Current GPUs lack the scalar ones, and the driver's stand-ins depart from the manual: in `vmad`
with unsigned operands from 2^31 up, and in some uses of `.sat`, `.min`, `.max` and merging. Heddle
follows the manual, so those forms may also give what the two functions here compute.
"""

import operator

from . import add


def part(word: int, operand: str, is_signed: bool) -> int:
    start, bits = place(operand)
    value = word >> start & (1 << bits) - 1
    return value - (1 << bits) if is_signed and value >> bits - 1 else value


def place(operand: str) -> tuple[int, int]:
    selector = operand.partition(".")[2] or "w0"
    bits = {"b": 8, "h": 16, "w": 32}[selector[0]]
    return bits * int(selector[1]), bits


def limited(value: int, bits: int, is_signed: bool) -> int:
    low = -(1 << bits - 1) if is_signed else 0
    return max(low, min(value, low + (1 << bits) - 1))


def parse(code: str) -> tuple[list[str], list[bool], list[str]]:
    """The opcode and its modifiers, which of the three types are signed, and the operands."""
    head, *operands = code.replace(",", "").split()
    words = head.split(".")
    return words, [False, *(word == "s32" for word in words if word.endswith("32"))][-3:], operands


def scalar(code: str, a: int, b: int, c: int) -> int:
    words, signs, operands = parse(code)
    a, b = part(a, operands[1], signs[1]), part(b, operands[2], signs[2])
    count, (start, bits) = min(b, 32) if "clamp" in words else b % 32, place(operands[0])
    if words[0] == "vset":
        value = int(getattr(operator, words[3])(a, b))
    else:
        values = {"vadd": a + b, "vsub": a - b, "vabsdiff": abs(a - b), "vmin": min(a, b)}
        values |= {"vmax": max(a, b), "vshl": a << count, "vshr": a >> count}
        value = (values[words[0]] + 2**33) % 2**34 - 2**33
    if "sat" in words:
        value = limited(value, bits, signs[0])
    if secondary := {"add": operator.add, "min": min, "max": max}.get(words[-1]):
        value = secondary(value, part(c, "c", signs[0]))
    mask = (1 << bits) - 1 << start
    return value << start & mask | c & ~mask


def multiply_add(code: str, a: int, b: int, c: int) -> int:
    words, signs, operands = parse(code)
    _, a_sign, b_sign, c_sign = (-1 if operand[0] == "-" else 1 for operand in operands)
    is_signed = signs[1] or signs[2] or a_sign != b_sign or c_sign < 0
    value = a_sign * part(a, operands[1], signs[1]) * b_sign * part(b, operands[2], signs[2])
    value += c_sign * part(c, "c", is_signed) + ("po" in words)
    value >>= 7 * ("shr7" in words) + 15 * ("shr15" in words)
    return (limited(value, 32, is_signed) if "sat" in words else value) % 2**32


T = ".<u32|s32>"
RELATION = ".<eq|ne|lt|le|gt|ge>"
SOURCES = "<a, b|a.b1, b.h1|a.h0, b.b3|a.b2, b|a, b.b0>"
SIGNATURE = "b32 b32 b32 -> b32"

for name, b, one_in in [
    (f"<vadd|vsub|vabsdiff|vmin|vmax>{T}{T}{T}<|.sat>", "b32", 20),
    (f"<vshl|vshr>{T}{T}.u32<|.sat>.<clamp|wrap>", "count", 16),
    (f"vset{T}{T}{RELATION}", "b32", 16),
]:
    add(f"{name} d, {SOURCES}", f"b32 {b} b32 -> b32", one_in, manual=scalar)
    add(f"{name}.<add|min|max> d, {SOURCES}, c", f"b32 {b} b32 -> b32", 3 * one_in, manual=scalar)
    add(
        f"{name} d.<b0|b1|b2|b3|h0|h1>, {SOURCES}, c",
        f"b32 {b} b32 -> b32",
        6 * one_in,
        manual=scalar,
    )

SCALED = "<|.sat><|.shr7|.shr15>"
add(f"vmad{T}{T}{T}<|.po>{SCALED} d, {SOURCES}, c", SIGNATURE, 30, manual=multiply_add)
NEGATED = "<-a, b, c|a, -b, c|a, b, -c|-a, -b, -c|-a.h1, b.b2, c|a.h0, b.h1, -c>"
add(f"vmad{T}{T}{T}{SCALED} d, {NEGATED}", SIGNATURE, 20, manual=multiply_add)

for n, operands in [
    (2, "<d, a, b|d.h0, a.h01, b.h23|d.h1, a.h33, b.h20|d.h10, a.h12, b>, c"),
    (4, "<d, a, b|d.b0, a.b0123, b.b4567|d.b31, a.b7250, b.b1166|d.b210, a, b.b3333>, c"),
]:
    name = f"<vadd|vsub|vavrg|vabsdiff|vmin|vmax>{n}{T}{T}{T}"
    add(f"{name}<|.sat|.add> {operands}", SIGNATURE, 16)
    add(f"vset{n}{T}{T}{RELATION}<|.add> {operands}", SIGNATURE, 16)
