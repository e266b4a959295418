"""Drives CUDA through NVIDIA's cuda-bindings, with kernels that NVRTC compiles."""

import ctypes

import numpy as np
from cuda.bindings import driver, nvrtc

SOURCE = rb"""
__device__ unsigned blocks_run;
__constant__ float weight = 1;

extern "C" __global__ void sum(const float *values, int count, float *total) {
    extern __shared__ float partial[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    partial[threadIdx.x] = i < count ? weight * values[i] : 0;
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0) {
        atomicAdd(total, partial[0]);
        atomicAdd(&blocks_run, 1);
    }
}

extern "C" __global__ void report(const float *total) {
    printf("%s %.1f from %u blocks\n", "total", *total, blocks_run);
}

extern "C" __global__ void doubt(int limit) { assert(threadIdx.x < limit); }
"""
COUNT, THREADS = 5000, 128


def ok(answer):
    status, *results = answer
    assert status == 0, status
    return results[0] if results else None


def compile_to_ptx():
    program = ok(nvrtc.nvrtcCreateProgram(SOURCE, b"client.cu", 0, [], []))
    ok(nvrtc.nvrtcCompileProgram(program, 1, [b"--gpu-architecture=compute_80"]))
    ptx = b" " * ok(nvrtc.nvrtcGetPTXSize(program))
    ok(nvrtc.nvrtcGetPTX(program, ptx))
    return ptx


def launch(name, blocks, threads, shared, *arguments):
    kernel = ok(driver.cuModuleGetFunction(module, name))
    parameters = (arguments, tuple(ctypes.c_int if type(it) is int else None for it in arguments))
    ok(driver.cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, shared, stream, parameters, 0))


ok(driver.cuInit(0))
device = ok(driver.cuDeviceGet(0))
assert ok(driver.cuDeviceGetName(64, device)).startswith(b"Heddle")
ok(driver.cuCtxSetCurrent(ok(driver.cuDevicePrimaryCtxRetain(device))))
module = ok(driver.cuModuleLoadData(compile_to_ptx()))
stream = ok(driver.cuStreamCreate(driver.CUstream_flags.CU_STREAM_NON_BLOCKING))
start, end = (ok(driver.cuEventCreate(0)) for _ in range(2))

values, weight, result = np.arange(COUNT, dtype="f") % 10, np.array([2], "f"), np.zeros(1, "f")
memory, total = (ok(driver.cuMemAllocAsync(it.nbytes, stream)) for it in (values, result))
ok(driver.cuMemcpyHtoDAsync(ok(driver.cuModuleGetGlobal(module, b"weight")), weight, 4, stream))
ok(driver.cuMemcpyHtoDAsync(memory, values, values.nbytes, stream))
ok(driver.cuMemsetD32Async(total, 0, 1, stream))
ok(driver.cuEventRecord(start, stream))
launch(b"sum", COUNT // THREADS + 1, THREADS, 4 * THREADS, memory, COUNT, total)
ok(driver.cuEventRecord(end, stream))
launch(b"report", 1, 1, 0, total)
ok(driver.cuMemcpyDtoHAsync(result, total, 4, stream))
ok(driver.cuStreamSynchronize(stream))
assert result[0] == 2 * values.sum()
assert ok(driver.cuEventElapsedTime(start, end)) > 0

assert driver.cuGraphCreate(0)[0] == driver.CUresult.CUDA_ERROR_NOT_SUPPORTED
launch(b"doubt", 1, 4, 0, 3)
assert driver.cuCtxSynchronize()[0] == driver.CUresult.CUDA_ERROR_ASSERT
print("done")
