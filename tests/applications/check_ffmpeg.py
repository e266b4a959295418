"""ffmpeg's OpenCL filters, against their CPU twins.

colorkey and nlmeans are left out: ffmpeg's two versions of them compute different things.
"""

from pathlib import Path

import numpy as np
from checks import Tally, run

SIDE = 240
# The twins treat the picture's edges differently.
MARGIN = 12
SHARPEN = ":".join(["0 -1 0 -1 5 -1 0 -1 0"] * 3)

# The pixel format, the filter with `{}` where `_opencl` goes, and how far the twins may differ.
CASES = [
    ("yuv444p", "avgblur{}=3", 1),
    ("yuv444p", "boxblur{}=2:1", 1),
    ("yuv444p", f"convolution{{}}={SHARPEN}", 1),
    ("yuv444p", "dilation{}", 0),
    ("yuv444p", "erosion{}", 0),
    ("yuv420p", "split[a][b];[b]transpose{0}[c];[a][c]overlay{0}=x=64:y=32", 0),
    ("yuv444p", "split[a][b];[b]transpose{0}[c];[a][c]xfade{0}=duration=0.2", 1),
    ("yuv444p", "prewitt{}", 1),
    ("yuv444p", "roberts{}", 1),
    ("yuv444p", "sobel{}", 1),
    ("yuv444p", "transpose{}=clock", 0),
]


def frames(pixels, graph, options=()):
    output = Path("frames.raw")
    source = ["-f", "lavfi", "-i", f"testsrc2=size={SIDE}x{SIDE}:rate=25:duration=0.2"]
    graph = f"format={pixels},{graph},format={pixels}"
    sink = ["-frames:v", "4", "-f", "rawvideo", "-y", str(output)]
    ok, _ = run(["ffmpeg", "-hide_banner", *options, *source, "-filter_complex", graph, *sink])
    assert ok
    return np.fromfile(output, np.uint8).reshape(-1, SIDE, SIDE)[:, MARGIN:-MARGIN, MARGIN:-MARGIN]


def twins(pixels, graph):
    device = ["-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl"]
    actual = frames(pixels, f"hwupload,{graph.format('_opencl')},hwdownload", device)
    return actual.astype(int), frames(pixels, graph.format("")).astype(int)


tally = Tally()
for pixels, graph, limit in CASES:
    tally.close(graph.format(""), *twins(pixels, graph), limit)

# The two versions of unsharp differ slightly, so their difference is set against the effect.
actual, expected = twins("yuv444p", "unsharp{}")
error, effect = (np.abs(other - expected).mean() for other in (actual, frames("yuv444p", "null")))
tally.check("unsharp", error < effect / 5, f"mean error {error:.2f}, mean effect {effect:.2f}")
tally.finish()
