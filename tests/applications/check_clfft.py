"""clFFT in both precisions and both directions, against the sum that defines the DFT."""

import ctypes
from ctypes import byref, c_size_t, c_void_p

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from checks import Tally

FORWARD, BACKWARD = -1, 1
PRECISIONS = {np.complex64: 1, np.complex128: 2}

clfft = ctypes.CDLL("libclFFT.so.2")
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)


def call(name, *arguments):
    status = getattr(clfft, name)(*arguments)
    assert status == 0, f"{name} returned {status}"


def transform(signal, direction):
    plan, values = c_size_t(), cla.to_device(queue, signal)
    queues, buffers = byref(c_void_p(queue.int_ptr)), byref(c_void_p(values.data.int_ptr))
    length = byref(c_size_t(len(signal)))
    call("clfftCreateDefaultPlan", byref(plan), c_void_p(context.int_ptr), 1, length)
    call("clfftSetPlanPrecision", plan, PRECISIONS[signal.dtype.type])
    call("clfftBakePlan", plan, 1, queues, None, None)
    call("clfftEnqueueTransform", plan, direction, 1, queues, 0, None, None, buffers, None, None)
    result = values.get()
    call("clfftDestroyPlan", byref(plan))
    return result


def direct_dft(signal):
    """The full sum for each frequency, as one matrix product: frequency = coarse + fine."""
    size = len(signal)
    steps = np.arange(size)
    roots = np.exp(-2j * np.pi * steps / size)
    coarse, fine = (roots[np.outer(part, steps) % size] for part in (steps[::256], steps[:256]))
    return ((coarse * signal) @ fine.T).ravel()[:size]


tally = Tally()
random = np.random.default_rng(1)
call("clfftSetup", None)
for size in 64, 1000, 1024, 4096, 65536:
    signal = random.normal(size=2 * size).astype(np.float32).view(np.complex64).astype(complex)
    spectrum = direct_dft(signal)
    for kind in PRECISIONS:
        name, limit = f"{size} {kind.__name__}", 200 * np.finfo(kind).eps
        forward = transform(signal.astype(kind), FORWARD)
        tally.close(f"{name} forward", forward, spectrum, limit * size**0.5)
        tally.close(f"{name} backward", transform(spectrum.astype(kind), BACKWARD), signal, limit)
call("clfftTeardown")
tally.finish()
