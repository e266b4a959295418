"""darktable develops the application tests' photograph, and must match its own plain code."""

import re
import time
from pathlib import Path

import numpy as np
import tifffile
from photograph import write_raw

from ..platforms import Failure, output_of

SETTINGS = Path("settings/darktablerc")


def first_result() -> float:
    """Seconds from start to exit."""
    set_up()
    start = time.perf_counter()
    log = develop("opencl")
    seconds = time.perf_counter() - start
    check(log)
    return seconds


def export() -> float:
    """Milliseconds in the pixel pipeline, by darktable's clock, once the kernels are built."""
    set_up()
    times = []
    for _ in range(2):
        log = develop("opencl")
        check(log)
        (seconds,) = re.findall(r"pixel pipeline processing took ([\d.]+) secs", log)
        times.append(float(seconds) * 1e3)
    return min(times)


def set_up() -> None:
    if SETTINGS.exists():
        return
    write_raw("raw.dng")
    # On first meeting a CPU device, darktable switches it off in its settings and builds nothing.
    develop("plain")
    # Clear that switch, and give the device a winning time so that darktable does not measure it.
    switch = r"(?m)^(cldevice_v4_\w+=(?:\d+ ){7})1 \S+"
    SETTINGS.write_text(re.sub(switch, r"\g<1>0 0.001", SETTINGS.read_text()))


def develop(name: str) -> str:
    """Writes NAME.tif, and returns the log."""
    picture = Path(f"{name}.tif")
    picture.unlink(missing_ok=True)
    core = ["--configdir", str(SETTINGS.parent), "-d", "opencl", "-d", "perf"]
    depth = ["--conf", "plugins/imageio/format/tiff/bpp=8"]
    return output_of("darktable-cli", "raw.dng", picture, "--core", *core, *depth)


def check(log: str) -> None:
    modules = set(re.findall(r"processed `(.*?)' on GPU", log))
    if not {"demosaic", "filmic rgb"} <= modules:
        raise Failure("not used")
    # The two versions of demosaicing treat the picture's edges differently.
    actual, expected = (
        tifffile.imread(f"{name}.tif")[16:-16, 16:-16].astype(int) for name in ("opencl", "plain")
    )
    if np.abs(actual - expected).max() > 2:
        raise Failure("wrong")
