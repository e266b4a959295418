"""numba-cuda's kernels and streams against NumPy."""

import math

import numpy as np
from checks import Tally
from numba import cuda, float32, int32

TILE = 16
tally = Tally()
random = np.random.default_rng(1)
assert "Heddle" in str(cuda.get_current_device().name)


def normal(*shape):
    return random.normal(size=shape).astype(np.float32)


@cuda.jit
def blend(out, a, b):
    for i in range(cuda.grid(1), out.size, cuda.gridsize(1)):
        out[i] = math.sin(a[i]) * b[i] + math.sqrt(abs(b[i]))


a, b, out = normal(100_003), normal(100_003), np.zeros(100_003, np.float32)
blend[128, 256](out, a, b)
tally.close("element-wise", out, np.sin(a) * b + np.sqrt(abs(b)), 1e-5)


@cuda.jit
def multiply(out, a, b):
    left, right = cuda.shared.array((TILE, TILE), float32), cuda.shared.array((TILE, TILE), float32)
    column, row = cuda.grid(2)
    x, y, total = cuda.threadIdx.x, cuda.threadIdx.y, float32(0)
    for start in range(0, a.shape[1], TILE):
        left[y, x] = a[row, start + x] if row < a.shape[0] and start + x < a.shape[1] else 0
        right[y, x] = b[start + y, column] if start + y < b.shape[0] and column < b.shape[1] else 0
        cuda.syncthreads()
        for k in range(TILE):
            total += left[y, k] * right[k, x]
        cuda.syncthreads()
    if row < out.shape[0] and column < out.shape[1]:
        out[row, column] = total


a, b, out = normal(131, 70), normal(70, 250), cuda.device_array((131, 250), np.float32)
multiply[(16, 9), (TILE, TILE)](out, cuda.to_device(a), cuda.to_device(b))
tally.close("matrix product", out.copy_to_host(), a @ b, 1e-4)

values = random.integers(1000, size=300_001)
total = cuda.reduce(lambda one, other: one + other)(cuda.to_device(values))
tally.check("reduction", total == values.sum(), f"{total}")


@cuda.jit
def count(bins, largest, values):
    near = cuda.shared.array(64, int32)
    if cuda.threadIdx.x < 64:
        near[cuda.threadIdx.x] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        cuda.atomic.add(near, values[i] % 64, 1)
        cuda.atomic.max(largest, 0, values[i] / 2)
    cuda.syncthreads()
    if cuda.threadIdx.x < 64:
        cuda.atomic.add(bins, cuda.threadIdx.x, near[cuda.threadIdx.x])


bins, largest = cuda.to_device(np.zeros(64, np.int64)), cuda.to_device(np.zeros(1))
count[128, 128](bins, largest, cuda.to_device(values))
tally.close("atomic sums", bins.copy_to_host(), np.bincount(values % 64), 0)
tally.check("atomic maximum", largest[0] == values.max() / 2)


@cuda.jit
def warp_sums(out, values):
    total = values[cuda.grid(1)]
    for distance in (16, 8, 4, 2, 1):
        total += cuda.shfl_down_sync(0xFFFFFFFF, total, distance)
    if cuda.laneid == 0:
        out[cuda.grid(1) // 32] = total


out = cuda.managed_array(1024, np.int64)
warp_sums[256, 128](out, cuda.to_device(values))
cuda.synchronize()
tally.close("shuffles", np.asarray(out), values[: 32 * 1024].reshape(-1, 32).sum(1), 0)

first, second, ready = cuda.stream(), cuda.stream(), cuda.event()
a, b, result = normal(1 << 18), normal(1 << 18), cuda.pinned_array(1 << 18, np.float32)
left, right = cuda.to_device(a, first), cuda.to_device(b, first)
middle, out = cuda.device_array_like(a, first), cuda.device_array_like(a, second)
blend[128, 256, first](middle, left, right)
ready.record(first)
ready.wait(second)
blend[128, 256, second](out, middle, right)
out.copy_to_host(result, second)
second.synchronize()
expected = np.sin(np.sin(a) * b + np.sqrt(abs(b))) * b + np.sqrt(abs(b))
tally.close("streams", np.asarray(result), expected, 1e-4)
tally.finish()
