"""What the runtime itself costs, as `bench/overheads.c` measures it."""

import re
import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from .platforms import Bench, Failure, output_of
from .report import Figure, Table

ROUNDS = 3


def measure(program: Path, names: Sequence[str]) -> dict[str, float]:
    output = output_of(program, *names)
    return {name: float(value) for name, value in re.findall(r"(?m)^(\w+) ([\d.]+)$", output)}


def run(bench: Bench) -> list[Table]:
    program = bench.compile_c("overheads", "-O2", "-lOpenCL")
    known = subprocess.check_output([program], text=True).split()
    names = [name for name in known if bench.only.search(name)]
    if not names:
        return []

    work = partial(measure, program, names)
    rounds = [
        [platform.call(bench.scratch / platform.name, work) for platform in bench.platforms]
        for _ in range(ROUNDS)
    ]

    def best(index: int, name: str) -> Figure:
        values = []
        for results in rounds:
            result = results[index]
            if isinstance(result, Failure):
                return result
            values.append(result[name])
        return min(values)

    table = Table("Overheads")
    for name in names:
        figures = {platform.name: best(i, name) for i, platform in enumerate(bench.platforms)}
        table.compare(name, figures)
    return [table]
