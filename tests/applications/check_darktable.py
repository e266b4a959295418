"""darktable develops a made-up raw photograph with OpenCL and without it."""

import re
from pathlib import Path

import numpy as np
import tifffile
from checks import Tally, run

SETTINGS = Path("settings/darktablerc")


def write_raw(path):
    y, x = np.mgrid[:1000, :1500]
    colour = y % 2 + x % 2
    light = (1 + np.sin(x / (40 + 9 * colour)) * np.cos(y / (70 - 11 * colour))) * (x + 200) / 3500
    noise = np.random.default_rng(1).integers(0, 200, light.shape)
    identity = [1, 1, 0, 1, 0, 1, 0, 1] * 2 + [1, 1]
    tags = [
        (271, "s", 0, "Heddle"),  # Make
        (272, "s", 0, "Test"),  # Model
        (33421, "H", 2, (2, 2)),  # CFARepeatPatternDim
        (33422, "B", 4, (0, 1, 1, 2)),  # CFAPattern
        (50706, "B", 4, (1, 4, 0, 0)),  # DNGVersion
        (50708, "s", 0, "Heddle Test"),  # UniqueCameraModel
        (50721, "2i", 9, identity),  # ColorMatrix1
        (50728, "2I", 3, (1, 1, 1, 1, 1, 1)),  # AsShotNeutral
        (50778, "H", 1, 21),  # CalibrationIlluminant1: D65
    ]
    pixels = (60000 * light + noise).astype(np.uint16)
    tifffile.imwrite(path, pixels, photometric="cfa", extratags=tags, metadata=None)


def develop(name, *options):
    """Writes NAME.tif, and returns the log."""
    core = ["--configdir", str(SETTINGS.parent), "-d", "opencl", "-d", "perf", *options]
    depth = ["--conf", "plugins/imageio/format/tiff/bpp=8"]
    ok, log = run(["darktable-cli", "raw.dng", f"{name}.tif", "--core", *core, *depth])
    assert ok
    return log


write_raw("raw.dng")
# On first meeting a CPU device, darktable switches it off in its settings and uses plain code.
assert "on GPU" not in develop("plain")
# Clear that switch, and give the device a score so that darktable does not measure it.
SETTINGS.write_text(
    re.sub(r"(?m)^(cldevice_v4_\w+=(?:\d+ ){7})1 \S+", r"\g<1>0 1.0", SETTINGS.read_text())
)
log = develop("opencl")
print(log)

tally = Tally()
modules = re.findall(r"processed `(.*)' on GPU", log)
tally.check("OpenCL ran", {"demosaic", "filmic rgb"} <= set(modules), ", ".join(modules))
tally.check("nothing fell back", not re.search("falling back|fall back", log))
# The two versions of demosaicing treat the picture's edges differently.
actual, expected = (tifffile.imread(f"{name}.tif")[16:-16, 16:-16] for name in ("opencl", "plain"))
tally.check("the picture has contrast", expected.std() > 20, f"deviation {expected.std():.0f}")
tally.close("the pictures agree", actual, expected, 2)
tally.finish()
