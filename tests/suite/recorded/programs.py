"""Compiles the CUDA C kernels in `kernels/` with NVRTC, and runs them. See `common.h` there."""

import ctypes
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from hashlib import shake_128
from pathlib import Path

from cases import Case, Error
from driver import Device, compile_to_ptx
from values import KINDS

BLOCKS, BLOCK, SHARED_BYTES = 2, 128, 4096
THREADS = BLOCKS * BLOCK
NVRTC_OPTIONS: list[str] = []
HEADER = re.compile(r"// Gives (\d+) (\w+)(?: within (\S+))?\.\nKERNEL\((\w+),")


@dataclass(frozen=True)
class Program:
    path: Path
    case: Case
    """Its code is the kernel's name."""


def find(only: re.Pattern[str]) -> Iterator[Program]:
    for path in sorted(Path(__file__).parent.glob("kernels/*.cu")):
        source = path.read_text()
        headers = HEADER.findall(source)
        assert len(headers) == source.count("KERNEL("), f"a kernel of {path} lacks its comment"
        for count, kind, bound, name in headers:
            error = Error(float(bound), float(bound)) if bound else None
            if only.search(name):
                yield Program(path, Case(name, (), (kind,) * int(count), error))


@cache
def module(device: Device, path: Path) -> ctypes.c_void_p:
    return device.load(compile_to_ptx(path, "--device-int128", *NVRTC_OPTIONS))


def run(device: Device, program: Program) -> bytes:
    """The results, one column after the other, and then the printed lines in sorted order."""
    size = THREADS * sum(KINDS[kind].bits // 8 for kind in program.case.results)
    kernel = device.kernel(module(device, program.path), program.case.code)
    buffers = [device.upload(shake_128().digest(16 * 4 * THREADS)), device.upload(bytes(size))]
    text = printed_by(lambda: device.run(kernel, [BLOCKS], [BLOCK], buffers, SHARED_BYTES))
    return device.download(buffers[1], size) + b"".join(sorted(text.splitlines(keepends=True)))


def printed_by(action: Callable[[], None]) -> bytes:
    with tempfile.TemporaryFile() as file, open(os.dup(1)) as standard_output:
        os.dup2(file.fileno(), 1)
        try:
            action()
        finally:
            ctypes.CDLL(None).fflush(None)
            os.dup2(standard_output.fileno(), 1)
        file.seek(0)
        return file.read()
