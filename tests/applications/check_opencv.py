"""OpenCV's functions on a UMat, against the same on an ordinary array.

OpenCV falls back to the CPU in silence when a kernel does not build or run, so it is told to raise
errors instead, and its cache must show that it built programs.
"""

import os
from pathlib import Path

import numpy as np
from checks import Tally

CACHE = Path("programs").absolute()
CACHE.mkdir()
os.environ["OPENCV_OPENCL_DEVICE"] = ":CPU:"
os.environ["OPENCV_OPENCL_RAISE_ERROR"] = "1"
os.environ["OPENCV_OPENCL_CACHE_DIR"] = str(CACHE)
import cv2 as cv  # noqa: E402 (it reads the environment on import)

assert cv.ocl.useOpenCL()
print("device:", cv.ocl.Device_getDefault().name())

noise = np.random.default_rng(1).integers(0, 256, (480, 640, 3), dtype=np.uint8)
colour = cv.normalize(cv.GaussianBlur(noise, (0, 0), 3), None, 0, 255, cv.NORM_MINMAX)
grey = cv.cvtColor(colour, cv.COLOR_BGR2GRAY)
real = grey.astype(np.float32) / 255
turn = cv.getRotationMatrix2D((320, 240), 20, 0.9)
square = np.ones((5, 5), np.uint8)

# The name, the input, the operation, and how far OpenCV's two versions of it may differ.
CASES = [
    ("addWeighted", colour, lambda a: cv.addWeighted(a, 0.3, cv.flip(a, 1), 0.6, 4), 1),
    ("bilateralFilter", grey, lambda a: cv.bilateralFilter(a, 5, 30, 3), 1),
    ("blur", colour, lambda a: cv.blur(a, (7, 7)), 1),
    ("calcHist", grey, lambda a: cv.calcHist([a], [0], None, [256], [0, 256]), 0),
    ("CLAHE", grey, lambda a: cv.createCLAHE().apply(a), 1),
    ("cornerHarris", real, lambda a: cv.cornerHarris(a, 3, 3, 0.04), 1e-6),
    ("cvtColor", colour, lambda a: cv.cvtColor(a, cv.COLOR_BGR2YCrCb), 1),
    ("dft", real, lambda a: cv.dft(a, flags=cv.DFT_COMPLEX_OUTPUT | cv.DFT_SCALE), 1e-5),
    ("dilate", grey, lambda a: cv.dilate(a, square), 0),
    ("equalizeHist", grey, cv.equalizeHist, 1),
    ("exp", real, cv.exp, 1e-5),
    ("filter2D", real, lambda a: cv.filter2D(a, -1, square / np.float32(25)), 1e-5),
    ("GaussianBlur", colour, lambda a: cv.GaussianBlur(a, (9, 9), 2), 1),
    ("gemm", real, lambda a: cv.gemm(a, a, 1, None, 0, flags=cv.GEMM_2_T), 1e-2),
    ("integral", grey, cv.integral, 0),
    ("meanStdDev", grey, lambda a: cv.meanStdDev(a, mask=cv.compare(a, 99, cv.CMP_GT))[1], 1e-3),
    ("medianBlur", grey, lambda a: cv.medianBlur(a, 5), 0),
    ("minMaxLoc", real, lambda a: np.array(cv.minMaxLoc(a)[:2]), 0),
    ("pyrDown", colour, cv.pyrDown, 1),
    ("pyrUp", grey, cv.pyrUp, 1),
    ("resize", colour, lambda a: cv.resize(a, (1000, 333)), 1),
    ("Sobel", grey, lambda a: cv.Sobel(a, cv.CV_16S, 1, 0), 0),
    ("sumElems", colour, lambda a: np.array(cv.sumElems(a)), 0),
    ("transpose", colour, cv.transpose, 0),
    ("warpAffine", real, lambda a: cv.warpAffine(a, turn, (640, 480)), 0.04),
]

tally = Tally()
for name, image, operation, limit in CASES:
    result = operation(cv.UMat(image))
    result = result.get() if isinstance(result, cv.UMat) else result
    tally.close(name, result.squeeze(), operation(image).squeeze(), limit)
programs = len(list(CACHE.rglob("*.bin")))
tally.check("OpenCL ran", programs >= len(CASES) - 5, f"{programs} programs built")
tally.finish()
