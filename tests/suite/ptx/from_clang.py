"""One kernel, as Clang's PTX with several sets of options."""

import ctypes as c
import os
import shutil
import subprocess
import unittest
from array import array

from driver import Device
from programs import printed_by

THREADS, STEP, WEIGHTS, PRIMES = 64, 3, (10, 20, 30, 40, 50), (2, 3, 5, 7)
FIBONACCI = 0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89


class Recipe(c.Structure):
    _fields_ = [("step", c.c_byte), ("weights", c.c_short * 5), ("out", c.c_void_p)]


def compile_to_ptx(options):
    clang = shutil.which("clang-22") or os.path.expandvars("$HEDDLE_LLVM_PREFIX/bin/clang-22")
    target = "--cuda-device-only --cuda-gpu-arch=sm_80 --cuda-feature=+ptx80 -nocudainc -nocudalib"
    command = [clang, "from_clang.cu", "-S", "-o-", *target.split(), *options.split()]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout


def expected(t):
    own = [(place - t) % 8 * STEP for place in range(8)]
    return [
        FIBONACCI[t % 12],
        t * (1 + t % 2),
        [own[0], (63 - t) ** 2, PRIMES[t % 4]][t % 3],
        t % 10 + 4 * t,
        WEIGHTS[t % 5] - 1,
        t ^ 5,
        THREADS,
        own[t % 5] + PRIMES[t % 4],
    ]


class FromClang(unittest.TestCase):
    def check(self, options):
        device = Device()
        kernel = device.kernel(device.load(compile_to_ptx(options)), "mixture")
        out = device.upload(bytes(32 * THREADS))
        arguments = [c.c_byte(-1), Recipe(STEP, WEIGHTS, out)]
        text = printed_by(lambda: device.run(kernel, [1], [THREADS], arguments))
        results = list(array("I", device.download(out, 32 * THREADS)))
        self.assertEqual(results, [value for t in range(THREADS) for value in expected(t)])
        self.assertEqual(text, b"weft 9 36.0\n")

    def test_optimized(self):
        self.check("-O3 -gline-tables-only")

    def test_for_a_debugger(self):
        self.check("-O0 -g")

    def test_with_short_pointers(self):
        self.check("-O2 -fcuda-short-ptr")
