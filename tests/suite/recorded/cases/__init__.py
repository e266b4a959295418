"""The table of instruction cases. Each module beside this one adds a family to `CASES`."""

import itertools
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass

INTEGERS = "u16 s16 u32 s32 u64 s64".split()


@dataclass(frozen=True)
class Error:
    """How far an approximate result may be from the GPU's."""

    relative: float = 0
    absolute: float = 0


@dataclass(frozen=True)
class Case:
    """Code that reads the registers a, b, c and x, and writes d, e, f and g.

    `instructions.py` says what else it may use. A result of a floating-point kind may be any NaN
    where the GPU gave one; as a `b` kind it must have the same bits.
    """

    code: str
    inputs: tuple[str, ...]
    results: tuple[str, ...]
    error: Error | None = None
    target: str = "sm_80"
    where: Callable[..., bool] | None = None
    """Which inputs the manual specifies a result for."""
    manual: Callable[..., int] | None = None
    """The manual's result for the code and the inputs, where NVIDIA's driver may differ."""


CASES: list[Case] = []


def forms(pattern: str) -> list[str]:
    """All the texts that come of choosing one alternative in each `<one|other|>`."""
    parts = [
        part.split("|") if at % 2 else [part] for at, part in enumerate(re.split("[<>]", pattern))
    ]
    return ["".join(choice) for choice in itertools.product(*parts)]


def add(pattern: str, signature: str, one_in: int = 1, **details) -> None:
    """Adds each form, or a fixed sample where independent modifiers multiply to hundreds."""
    inputs, results = (tuple(side.split()) for side in signature.split("->"))
    for code in forms(" ".join(pattern.split())):
        if zlib.crc32(code.encode()) < 2**32 / one_in:
            CASES.append(Case(code, inputs, results, **details))


def bits_of(name: str) -> str:
    """The kind for the raw bits of a PTX type. Bytes live in 16-bit registers."""
    return "b32" if name.endswith("x2") else f"b{max(16, int(name.lstrip('bfsu')))}"


def kind_of(name: str) -> str:
    return name if "f" in name else bits_of(name)
