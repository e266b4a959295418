"""The kinds of value that cases take and give, and the rows of inputs that they run on.

Every value is held as its bits. The rows start with all combinations of the sharpest edges, and go
on at random. Any change to them calls for a new recording.
"""

import itertools
import math
from dataclasses import dataclass
from functools import cache
from random import Random

ROWS = 256


def pick(random: Random, items):
    # Of a seeded generator's methods, Python promises only this one to stay the same.
    return items[int(random.random() * len(items))]


def noise(random: Random, bits: int) -> int:
    return sum(pick(random, range(1 << 32)) << at for at in (0, 32)) % (1 << bits)


def ragged(random: Random, bits: int) -> int:
    """Bits that often end in a run of zeros or of ones, as ties and carries need."""
    run = pick(random, range(bits))
    rounded = noise(random, bits) >> run << run
    return pick(random, [noise(random, bits), rounded, rounded - 1, rounded + 1]) % (1 << bits)


@dataclass(frozen=True)
class Integer:
    bits: int

    def edges(self) -> list[int]:
        top = 1 << self.bits - 1
        sharpest = [0, -1, top, top - 1, 1, 2, -2, top + 1, 0x80, 0x7F80, 0x80FF7F01, 0x7FFF8000]
        widths = 1, 2, 3, 4, 7, 8, 11, 15, 16, 23, 24, 25, 31, 32, 53, 54
        near = [sign * 2**n + step for n in widths for sign in (1, -1) for step in (-1, 0, 1, 3)]
        return list(dict.fromkeys(value % (2 * top) for value in sharpest + near + [65519, 65520]))

    def draw(self, random: Random) -> int:
        short = ragged(random, pick(random, range(1, self.bits))) * pick(random, [1, -1])
        return pick(random, [noise(random, self.bits), ragged(random, self.bits), short])


@dataclass(frozen=True)
class Choice:
    """An integer that is one of a few."""

    bits: int
    choices: tuple[int, ...]

    def edges(self) -> list[int]:
        return [value % (1 << self.bits) for value in self.choices]

    def draw(self, random: Random) -> int:
        return pick(random, self.choices)


@dataclass(frozen=True)
class Float:
    bits: int
    fraction: int

    @property
    def bias(self) -> int:
        return (1 << self.bits - self.fraction - 2) - 1

    @property
    def sign(self) -> int:
        return 1 << self.bits - 1

    @property
    def infinity(self) -> int:
        return self.sign - (1 << self.fraction)

    def decode(self, bits: int) -> float:
        field, fraction = divmod(bits % self.sign, 1 << self.fraction)
        if bits % self.sign >= self.infinity:
            size = math.nan if fraction else math.inf
        else:
            significand = fraction + (bool(field) << self.fraction)
            size = math.ldexp(significand, max(field, 1) - self.bias - self.fraction)
        return -size if bits & self.sign else size

    def encode(self, value: float) -> int:
        if value == 0 or not math.isfinite(value):
            return self.infinity if value else 0
        field = max(math.frexp(value)[1] - 1 + self.bias, 1)
        significand = round(math.ldexp(abs(value), self.bias + self.fraction - field))
        size = min((field - 1 << self.fraction) + significand, self.infinity)
        return size | self.sign * (value < 0)

    def edges(self) -> list[int]:
        one, normal, infinity = self.encode(1), 1 << self.fraction, self.infinity
        sharpest = [0, one | self.sign, infinity, 1, infinity - 1, self.sign, one, normal]
        sharpest += [infinity | normal >> 1, infinity | self.sign, normal - 1 | self.sign, one - 1]
        powers = -150, -149, -126, -25, -24, -14, -1, 0, 7, 8, 15, 16, 23, 31, 32, 63, 64, 126, 128
        limits = [1.5, 2.5, 127.5, 255.5, 65504, 65520, math.pi, math.inf]
        limits += [2.0**-126 * (1 - 2.0**-24), 2.0**-126 * (1 - 2.0**-25), 2.0**128 - 2.0**103]
        marks = [self.encode(value) for value in [*(2.0**n for n in powers), *limits]]
        near = [max(mark + step, 0) for mark in marks for step in (0, -1, 1)]
        return list(dict.fromkeys(sharpest + [x | sign for x in near for sign in (0, self.sign)]))

    def draw(self, random: Random) -> int:
        last = 2 * self.bias
        usual, wide = (range(self.bias - n, self.bias + n) for n in (4, min(self.bias, 40)))
        ends = [0, 0, 1, 2, last - 1, last]
        field = pick(random, pick(random, [usual, usual, wide, wide, range(last + 1), ends]))
        return noise(random, 1) * self.sign | field << self.fraction | ragged(random, self.fraction)

    def entangle(self, random: Random, row: list[int]) -> list[int]:
        """Makes a sum cancel, or a product or a quotient land where the normal numbers end."""
        a, b = map(self.decode, row[:2])
        limit = 2.0 ** (1 - self.bias)
        place, value = pick(random, [(1, a), (1, -a), (1, limit / (a or 1)), (1, a / limit)])
        if len(row) > 2 and noise(random, 2):
            place, value = 2, -a * b
        near = self.encode(value) + pick(random, [-1, 0, 0, 1])
        return [near % (2 * self.sign) if at == place else x for at, x in enumerate(row)]


@dataclass(frozen=True)
class Pair:
    half: str
    bits = 32


KINDS = {
    "pred": Choice(16, (0, 1)),
    "b16": Integer(16),
    "b32": Integer(32),
    "b64": Integer(64),
    "f16": Float(16, 10),
    "bf16": Float(16, 7),
    "f32": Float(32, 23),
    "f64": Float(64, 52),
    "f16x2": Pair("f16"),
    "bf16x2": Pair("bf16"),
    "count": Choice(32, (0, 32, 1, 31, 64, 63, 33, 16, 256, -1, 255, 1 << 31, 259, *range(2, 70))),
    "lane": Choice(32, (0, 31, *range(1, 31))),
    "offset": Choice(32, (0, 1, -1, 32, -32, 33, -33, -(1 << 31), *range(-12, 13))),
    "few": Choice(32, (0, 1, 2, 3)),
}


@cache
def rows(names: tuple[str, ...]) -> list[list[int]]:
    kinds = [KINDS[name] for name in names]
    if kinds and isinstance(kinds[0], Pair):
        halves = rows(tuple(k.half if k is kinds[0] else names[i] for i, k in enumerate(kinds)))
        return [
            [low | high << 16 if kind is kinds[0] else low for kind, low, high in parts]
            for at in range(ROWS)
            for parts in [zip(kinds, halves[at], halves[at ^ 0xFF], strict=True)]
        ]

    edges = [kind.edges() for kind in kinds]
    sharpest = {1: None, 2: 12, 3: 5}.get(len(kinds), 3)
    result = [list(row) for row in itertools.product(*(some[:sharpest] for some in edges))]
    random = Random(" ".join(names))
    while len(result) < ROWS:
        row = [
            (kind.draw(random) if noise(random, 2) else pick(random, some)) % (1 << kind.bits)
            for kind, some in zip(kinds, edges, strict=True)
        ]
        alike = len(list(itertools.takewhile(lambda kind: kind == kinds[0], kinds)))
        if alike > 1 and isinstance(kinds[0], Float) and noise(random, 3) < 3:
            row[:alike] = kinds[0].entangle(random, row[:alike])
        result.append(row)
    return result


def numbers(name: str, bits: int) -> list[float]:
    """The floating-point numbers in a value, if it has any."""
    match KINDS[name]:
        case Float() as kind:
            return [kind.decode(bits)]
        case Pair(half):
            return numbers(half, bits & 0xFFFF) + numbers(half, bits >> 16)
    return []


def show(name: str, bits: int) -> str:
    return f"{bits:#x}" + "".join(f" ({number:.9g})" for number in numbers(name, bits))
