"""One kernel with its arguments: reading it from a file, timing it and comparing its results."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

from . import timing
from .platforms import open_queue

BUDGET_MS = 100


@dataclass
class Out:
    """A buffer that the kernel writes; its contents after the first launch are compared."""

    initial: np.ndarray


@dataclass
class Local:
    """A local-memory argument."""

    size: int


@dataclass
class Sample:
    run_ms: float
    ready_ms: float
    """The build, and what the first launch takes beyond `run_ms`."""
    outputs: list[np.ndarray]


@dataclass
class Launch:
    name: str
    source: str | bytes
    """OpenCL C, or a SPIR-V module."""
    args: Sequence[Any]
    size: tuple[int, ...]
    local: tuple[int, ...] | None = None
    options: str = ""
    tolerance: float = 1e-4
    outliers: float = 0.0
    """The share of the elements that may differ, where rounding decides a branch."""

    @staticmethod
    def read(path: Path, sizes: str | None = None) -> "Launch":
        """A file's `/* launch ... */` header is Python that sets the fields from `args` on.

        `sizes` takes the place of its first line.
        """
        random = np.random.default_rng(7)
        names: dict[str, Any] = {
            "np": np,
            "Out": Out,
            "Local": Local,
            "i32": np.int32,
            "u32": np.uint32,
            "f32": np.float32,
            "f64": np.float64,
            "reals": lambda n, low=0.0, high=1.0, t="f4": random.uniform(low, high, n).astype(t),
            "ints": lambda n, low, high, t="i4": random.integers(low, high, n).astype(t),
            "zeros": lambda n, t="f4": Out(np.zeros(n, t)),
        }
        source = path.read_text()
        header = re.search(r"/\* launch\n(.*?)\*/", source, re.DOTALL)
        if not header:
            raise ValueError(f"{path} has no launch header")
        first, rest = header[1].split("\n", 1)
        exec(f"{sizes or first}\n{rest}", names)
        fields = names.keys() & {"args", "size", "local", "options", "tolerance", "outliers"}
        return Launch(path.stem, source, **{field: names[field] for field in fields})

    def sample(self, is_slow: bool = False) -> Sample:
        """A slow platform is timed on one launch after the first."""
        queue = open_queue()
        arguments = [upload(queue, value) for value in self.args]
        # PyOpenCL's public class would answer from a cache of its own.
        if isinstance(self.source, str):
            program = cl._cl._Program(queue.context, self.source)
        else:
            program = cl._cl._create_program_with_il(queue.context, self.source)
        build_ms = timing.once(lambda: program._build(options=self.options.encode(), devices=None))
        kernel = cl.Kernel(program, self.name)
        for index, argument in enumerate(arguments):
            kernel.set_arg(index, argument)

        def launch() -> None:
            cl.enqueue_nd_range_kernel(queue, kernel, self.size, self.local)
            queue.finish()

        first_ms = timing.once(launch)
        outputs = []
        for value, buffer in zip(self.args, arguments, strict=True):
            if isinstance(value, Out):
                outputs.append(np.empty_like(value.initial))
                cl.enqueue_copy(queue, outputs[-1], buffer)
        run_ms = timing.once(launch) if is_slow else timing.steady(launch, BUDGET_MS)
        return Sample(run_ms, build_ms + max(first_ms - run_ms, 0), outputs)

    def agree(self, one: Sample, other: Sample) -> bool:
        pairs = zip(one.outputs, other.outputs, strict=True)
        return all(self._share_apart(*pair) <= self.outliers for pair in pairs)

    def _share_apart(self, actual: np.ndarray, expected: np.ndarray) -> float:
        apart = actual != expected
        if actual.dtype.kind == "f" and apart.any():
            floor = self.tolerance * np.abs(expected).mean(dtype=float)
            apart = ~np.isclose(actual, expected, rtol=self.tolerance, atol=floor)
        return float(apart.mean())


def upload(queue: cl.CommandQueue, value: Any) -> Any:
    """What the kernel takes for `value`."""
    if isinstance(value, Local):
        return cl.LocalMemory(value.size)
    data = value.initial if isinstance(value, Out) else value
    if not isinstance(data, np.ndarray):
        return value
    buffer = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, data.nbytes)
    cl.enqueue_copy(queue, buffer, data)
    return buffer
