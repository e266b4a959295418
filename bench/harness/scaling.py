"""How Heddle's run time falls with a second thread, and its build time grows with the kernel."""

import subprocess
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from . import kernels
from .launch import Launch, Out
from .platforms import SOURCES, Bench, Failure, Platform
from .report import Figure, Row, Table

COMPUTE_BOUND = ("mandelbrot", "monte_carlo", "nbody", "sha1_block")
BUILD_ROUNDS = 3
GROUP = 64

# A generated kernel's statements, and what they leave in `x`.
Generated = tuple[list[str], np.ndarray]


def run(bench: Bench) -> list[Table]:
    return [second_thread(bench), build_growth(bench)]


def second_thread(bench: Bench) -> Table:
    table = Table("Gain from a second thread", "Share of C's gain")
    loop = bench.compile_c("plain_loop", "-O3", "-march=native", "-pthread")
    platforms = [Platform(count, {"HEDDLE_THREADS": count}) for count in "12"]
    for name in COMPUTE_BOUND:
        if bench.only.search(f"threads/{name}"):
            launch = Launch.read(SOURCES / f"kernels/classic/{name}.cl")
            results = kernels.checked_samples(replace(bench, platforms=platforms), launch)
            one, two = (
                result if isinstance(result, Failure) else kernels.FIGURES["run"](result)
                for result in results.values()
            )
            figures = {"heddle": quotient(one, two), "Plain C": plain_gain(loop)}
            table.compare(name, figures, is_rate=True)
    return table


def plain_gain(loop: Path) -> float:
    one, two = (float(subprocess.check_output([loop, count])) for count in "12")
    return one / two


def quotient(dividend: Figure, divisor: Figure) -> Figure:
    if isinstance(dividend, Failure):
        return dividend
    return divisor if isinstance(divisor, Failure) else dividend / divisor


def build_growth(bench: Bench) -> Table:
    table = Table("Build time with an empty cache (ms)", "Growth", high_ratio_is_good=False)
    for generate, count in (statements, 200), (accesses, 200), (branches, 50), (barriers, 20):
        name = f"{count}_{generate.__name__}"
        if bench.only.search(f"build/{name}"):
            small, large = (build_ms(bench, generate, size) for size in (count, 10 * count))
            growth = quotient(large, small)
            ratio = None if isinstance(growth, Failure) else growth
            figures = {"As named": small, "Ten times as many": large}
            table.add(Row(name, figures, ratio, heddle_failed=ratio is None))
    return table


def build_ms(bench: Bench, generate: Callable[[np.ndarray, int], Generated], count: int) -> Figure:
    inputs = np.random.default_rng(7).integers(1 << 32, size=4 * GROUP, dtype=np.uint32)
    body, expected = generate(inputs, count)
    lines = [
        "kernel void generated(global uint *data) {",
        f"local uint shared[2][{GROUP}];",
        "uint lane = get_local_id(0), x = data[get_global_id(0)];",
        *body,
        "data[get_global_id(0)] = x;",
        "}",
    ]
    launch = Launch("generated", "\n".join(lines), [Out(inputs)], inputs.shape, (GROUP,))
    times = []
    for attempt in range(BUILD_ROUNDS):
        home = bench.scratch / f"{count}_{generate.__name__}" / str(attempt)
        sample = bench.platforms[0].call(home, launch.sample)
        if isinstance(sample, Failure):
            return sample
        if not np.array_equal(sample.outputs[0], expected):
            return Failure("wrong")
        times.append(sample.ready_ms)
    return min(times)


def statements(x: np.ndarray, count: int) -> Generated:
    body = []
    for step in range(count):
        shift, factor = step % 13 + 3, 2 * step + 3
        body.append(f"x = (x ^ x >> {shift}) * {factor}u + {step}u;")
        x = (x ^ x >> shift) * factor + step
    return body, x


def accesses(x: np.ndarray, count: int) -> Generated:
    """One block of loads at a distance known only at run time, as generated code has."""
    body = ["shared[0][lane] = x; barrier(CLK_LOCAL_MEM_FENCE);", "int gap = get_group_id(0) / 64;"]
    first = x
    for step in range(count):
        body.append(f"x = x * 3 + shared[0][(int)lane + {step} * gap];")
        x = x * 3 + first
    return body, x


def branches(x: np.ndarray, count: int) -> Generated:
    """The store keeps each branch from becoming a selection."""
    body = []
    for step in range(count):
        bit, factor = 1 << step % 29, 2 * step + 3
        store = "data[get_global_id(0)] = x"
        body.append(f"if (x & {bit}u) {store} = x * {factor}u + 1; else x ^= x >> 5;")
        x = np.where(x & bit, x * factor + 1, x ^ x >> 5)
    return body, x


def barriers(x: np.ndarray, count: int) -> Generated:
    """Two arrays take turns, so that one barrier a step is enough."""
    body = []
    for step in range(count):
        row, distance = f"shared[{step % 2}]", step % 7 + 1
        body.append(f"{row}[lane] = x; barrier(CLK_LOCAL_MEM_FENCE);")
        body.append(f"x = x * 3 + ({row}[(lane + {distance}) % {GROUP}] >> 1);")
        x = x * 3 + (np.roll(x.reshape(-1, GROUP), -distance, axis=1).ravel() >> 1)
    return body, x
