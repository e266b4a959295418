"""Drives OpenCL through PyOpenCL: its generated kernels, its binary cache and its callbacks."""

import threading
import warnings

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl.algorithm import RadixSort

# PyOpenCL only warns of a noisy compiler, and of a stored binary that does not load.
warnings.simplefilter("error", UserWarning)

(platform,) = cl.get_platforms()
assert platform.name == "Heddle"
context = cl.Context(platform.get_devices())
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
assert queue.context == context

host = np.random.default_rng(1).integers(0, 1000, 10_007, dtype=np.int32)
values = cla.to_device(queue, host)
assert np.array_equal((3 * values + 1).get(), 3 * host + 1)
assert cla.sum(values).get() == host.sum()
assert np.array_equal(cla.cumsum(values).get(), host.cumsum())
sort = RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
(ordered,), _ = sort(values, key_bits=10)
assert np.array_equal(ordered.get(), np.sort(host))

source = "kernel void negate(global int *v) { v[get_global_id(0)] *= -1; }"
binaries = cl.Program(context, source).build().binaries
stored = cl.Program(context, context.devices, binaries).build()
launch = stored.negate(queue, host.shape, None, values.data)
called = threading.Event()
launch.set_callback(cl.command_execution_status.COMPLETE, lambda status: called.set())
queue.flush()
called.wait()
assert launch.profile.queued <= launch.profile.start <= launch.profile.end
assert np.array_equal(values.get(), -host)
print("done")
