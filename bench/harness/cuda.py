"""CUDA against OpenCL, both on Heddle: each `.cu` kernel beside its twin, and a launch."""

from functools import partial
from operator import itemgetter
from pathlib import Path

import numpy as np
from driver import Device, compile_to_ptx

from . import overheads, timing
from .launch import BUDGET_MS, Launch, Local, Out, Sample
from .platforms import Bench
from .report import Figure, Table
from .twins import add, checked_times, in_turns, least

LAUNCHES = "launch_and_finish_us", "small_launch_and_finish_us"

# CUDA programs must choose the size that OpenCL programs may leave open.
USUAL_BLOCKS = {1: (256,), 2: (16, 16)}


def run(bench: Bench) -> list[Table]:
    kernels, launches = (
        Table(title, "CUDA over OpenCL", high_ratio_is_good=False)
        for title in ("CUDA twins: run (ms)", "CUDA launches")
    )
    for path in bench.kernel_files("*/*.cu"):
        add(kernels, path.stem, twin_times(bench, path))
    if names := [name for name in LAUNCHES if bench.only.search(name)]:
        programs = {
            "cuda": bench.compile_c("cuda_overheads", "-O2", "-ldl"),
            "opencl": bench.compile_c("overheads", "-O2", "-lOpenCL"),
        }
        works = {api: partial(overheads.measure, path, names) for api, path in programs.items()}
        results = in_turns(bench, "launches", works)
        for name in names:
            add(launches, name, least(results, itemgetter(name)))
    return [kernels, launches]


def twin_times(bench: Bench, path: Path) -> dict[str, Figure]:
    launch = Launch.read(path.with_suffix(".cl"))
    works = {"cuda": partial(sample, launch, path), "opencl": partial(Launch.sample, launch)}
    return checked_times(bench, launch, works)


def sample(launch: Launch, source: Path) -> Sample:
    """Runs a twin on the same arguments. `Local` becomes dynamic shared memory.

    Where OpenCL chooses the size of a row of work-items, the twin takes their number last.
    """
    ptx, device = compile_to_ptx(source), Device()
    block = launch.local or USUAL_BLOCKS[len(launch.size)]
    grid = [-(-items // threads) for items, threads in zip(launch.size, block, strict=True)]
    shared_bytes = sum(value.size for value in launch.args if isinstance(value, Local))
    values = [value for value in launch.args if not isinstance(value, Local)]
    if launch.local is None and len(block) == 1:
        values.append(np.int32(launch.size[0]))
    arguments = [
        device.upload(data.tobytes())
        if isinstance(data, np.ndarray)
        else np.ctypeslib.as_ctypes(np.array(data))
        for data in (value.initial if isinstance(value, Out) else value for value in values)
    ]

    kernels = []
    load_ms = timing.once(lambda: kernels.append(device.kernel(device.load(ptx), launch.name)))
    run_once = partial(device.run, kernels[0], grid, block, arguments, shared_bytes)
    first_ms = timing.once(run_once)
    outputs = [
        np.frombuffer(device.download(memory, value.initial.nbytes), value.initial.dtype)
        for value, memory in zip(values, arguments, strict=True)
        if isinstance(value, Out)
    ]
    run_ms = timing.steady(run_once, BUDGET_MS)
    return Sample(run_ms, load_ms + max(first_ms - run_ms, 0), outputs)
