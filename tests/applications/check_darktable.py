"""darktable develops a made-up raw photograph with OpenCL and without it."""

import re
from pathlib import Path

import tifffile
from checks import Tally, run
from photograph import write_raw

SETTINGS = Path("settings/darktablerc")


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
# Clear that switch, and give the device a winning time so that darktable does not measure it.
SETTINGS.write_text(
    re.sub(r"(?m)^(cldevice_v4_\w+=(?:\d+ ){7})1 \S+", r"\g<1>0 0.001", SETTINGS.read_text())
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
