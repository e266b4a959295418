"""Runs work on one OpenCL platform, in a process of its own, so that a crash costs one figure.

The harness's own process never initializes OpenCL, and so it can fork.
"""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import pyopencl as cl

SOURCES = Path(__file__).resolve().parent.parent
TIME_LIMIT_SECONDS = 300
HOME_VARIABLES = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
CACHE_VARIABLES = ("HEDDLE_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")

T = TypeVar("T")


class Failure(Exception):
    """Why there is no figure, in a word or two that fit a table's cell."""


@dataclass(frozen=True)
class Platform:
    name: str
    variables: Mapping[str, str]

    def call(self, home: Path, work: Callable[[], T]) -> T | Failure:
        """Calls `work` in a child whose folder is `home`, which gets its caches and `log.txt`."""
        home.mkdir(parents=True, exist_ok=True)
        processes = multiprocessing.get_context("fork")
        receiver, sender = processes.Pipe(duplex=False)
        child = processes.Process(target=lambda: sender.send(self._perform(home, work)))
        child.start()
        sender.close()
        result: T | Failure
        try:
            result = receiver.recv() if receiver.poll(TIME_LIMIT_SECONDS) else Failure("too slow")
        except EOFError:
            result = Failure("crashed")
        finally:
            # Its process group holds the programs and compilers that it started.
            assert child.pid
            os.killpg(child.pid, signal.SIGKILL)
            child.join()
        if isinstance(result, Failure):
            print(f"{self.name}: {result}; see {home / 'log.txt'}", file=sys.stderr)
        return result

    def _perform(self, home: Path, work: Callable[[], T]) -> T | Failure:
        os.setpgid(0, 0)
        os.chdir(home)
        os.environ.update(dict.fromkeys(HOME_VARIABLES, str(home)))
        os.environ.update(dict.fromkeys(CACHE_VARIABLES, str(home / self.name)))
        os.environ.update(self.variables)
        with open("log.txt", "a") as log:
            for stream in sys.stdout, sys.stderr:
                os.dup2(log.fileno(), stream.fileno())
        try:
            return work()
        except Exception as error:
            traceback.print_exc()
            return error if isinstance(error, Failure) else Failure("failed")


@dataclass(frozen=True)
class Bench:
    """What a suite runs on. Heddle is the first platform."""

    platforms: Sequence[Platform]
    only: re.Pattern[str]
    scratch: Path

    def kernel_files(self, pattern: str) -> list[Path]:
        """The files under `bench/kernels` that match `pattern` and that `--only` selects."""
        paths = sorted((SOURCES / "kernels").glob(pattern))
        return [path for path in paths if self.only.search(f"{path.parent.name}/{path.stem}")]

    def compile_c(self, name: str, *options: str) -> Path:
        if (packed := SOURCES / name).exists():
            return packed
        program = self.scratch / name
        subprocess.run(["cc", SOURCES / f"{name}.c", "-o", program, *options], check=True)
        return program


@cache
def context() -> cl.Context:
    """Kept for the child's life: Intel's runtime refuses a released context that a queue holds."""
    (platform,) = cl.get_platforms()
    kind = cl.device_type.GPU if "BENCH_GPU" in os.environ else cl.device_type.CPU
    return cl.Context(platform.get_devices(kind)[:1])


def open_queue() -> cl.CommandQueue:
    return cl.CommandQueue(context())


def output_of(*command: str | Path) -> str:
    """Runs a program from within `Platform.call`; returns and logs all that it prints."""
    finished = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    print(*command, f"\n{finished.stdout}", file=sys.stderr)
    if finished.returncode != 0:
        raise Failure("crashed" if finished.returncode < 0 else "failed")
    return finished.stdout
