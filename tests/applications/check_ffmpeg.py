"""ffmpeg's OpenCL filters, against their CPU twins."""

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
    ("rgba", "colorkey{}=red:0.3:0.2", 1),
    ("yuv444p", f"convolution{{}}={SHARPEN}", 1),
    ("yuv444p", "dilation{}", 0),
    ("yuv444p", "erosion{}", 0),
    ("yuv444p", "nlmeans{}=s=4:p=3:r=5", 2),
    ("yuv444p", "split[a][b];[b]transpose{0}[c];[a][c]xfade{0}=duration=0.2", 1),
    ("yuv444p", "prewitt{}", 1),
    ("yuv444p", "roberts{}", 1),
    ("yuv444p", "sobel{}", 1),
    ("yuv444p", "transpose{}=clock", 0),
    ("yuv444p", "unsharp{}", 1),
]


def frames(pixels, graph, options=()):
    output = Path("frames.raw")
    source = ["-f", "lavfi", "-i", f"testsrc2=size={SIDE}x{SIDE}:rate=25:duration=0.2"]
    graph = f"format={pixels},{graph},format={pixels}"
    sink = ["-frames:v", "5", "-f", "rawvideo", "-y", str(output)]
    ok, _ = run(["ffmpeg", "-hide_banner", *options, *source, "-filter_complex", graph, *sink])
    shape = (-1, SIDE, SIDE, 4 if pixels == "rgba" else 1)
    values = np.fromfile(output, np.uint8) if ok else np.zeros(0)
    return values.reshape(shape)[:, MARGIN:-MARGIN, MARGIN:-MARGIN]


tally = Tally()
device = ["-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl"]
for pixels, graph, limit in CASES:
    actual = frames(pixels, f"hwupload,{graph.format('_opencl')},hwdownload", device)
    tally.close(graph.format(""), actual, frames(pixels, graph.format("")), limit)
tally.finish()
