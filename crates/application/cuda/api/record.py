"""Writes symbols.txt and errors.txt from the installed driver of NVIDIA's. It needs no GPU.

A line of symbols.txt has a function that the driver exports, and the first version of CUDA for
which cuGetProcAddress gives it out, if any. A line of errors.txt has a code, its name and its text.
"""

import ctypes
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

LEGACY_STREAM, PER_THREAD_STREAM = 1, 2
driver = ctypes.CDLL("libcuda.so.1")


def given_out(base: str, version: int, flags: int) -> int | None:
    address = ctypes.c_void_p()
    driver.cuGetProcAddress(base.encode(), ctypes.byref(address), version, ctypes.c_uint64(flags))
    return address.value


def symbols() -> Iterator[str]:
    maps = Path("/proc/self/maps").read_text().split()
    path = next(word for word in maps if "/libcuda.so" in word)
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", path], text=True)
    latest = ctypes.c_int()
    driver.cuDriverGetVersion(ctypes.byref(latest))
    for name in sorted(re.findall(r"\bcu[A-Z]\w+", listing)):
        base = re.sub(r"(_v\d+)?(_ptsz|_ptds)?$", "", name)
        flags = PER_THREAD_STREAM if name.endswith(("_ptsz", "_ptds")) else LEGACY_STREAM
        address = ctypes.cast(driver[name], ctypes.c_void_p).value
        versions = range(0, latest.value + 1, 10)
        since = next((each for each in versions if given_out(base, each, flags) == address), None)
        yield f"{name}\n" if since is None else f"{name} {since}\n"


def errors() -> Iterator[str]:
    name, text = ctypes.c_char_p(), ctypes.c_char_p()
    for code in range(10_000):
        driver.cuGetErrorName(code, ctypes.byref(name))
        driver.cuGetErrorString(code, ctypes.byref(text))
        if name.value and text.value:
            yield f"{code} {name.value.decode()} {text.value.decode()}\n"


Path(__file__).with_name("symbols.txt").write_text("".join(symbols()))
Path(__file__).with_name("errors.txt").write_text("".join(errors()))
