"""Kernels built on cooperative groups, CUB and libcu++."""

import unittest
from array import array
from itertools import accumulate
from pathlib import Path

from driver import Device, compile_to_ptx

DATA = [t * t * 7919 % 100003 for t in range(128)]


class Libraries(unittest.TestCase):
    def test_kernels(self):
        device = Device()
        module = device.load(compile_to_ptx(Path("libraries.cu")))
        for name, expected in {
            "sums_of_64": [sum(DATA[:64])] * 64 + [sum(DATA[64:])] * 64,
            "sorted_and_summed": list(accumulate(sorted(DATA))),
            "reversed_and_summed": [value + sum(DATA) for value in reversed(DATA)],
        }.items():
            with self.subTest(name):
                data = device.upload(array("I", DATA).tobytes())
                device.run(device.kernel(module, name), [1], [128], [data])
                self.assertEqual(list(array("I", device.download(data, 512))), expected)
