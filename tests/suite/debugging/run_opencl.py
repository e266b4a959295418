"""Runs every kernel of a file twice, with the arguments that `faulty.cl` describes."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
program = cl._cl._Program(queue.context, Path(sys.argv[1]).read_text())
program._build(options=b"-cl-std=CL3.0", devices=None)

ones = np.ones(128, np.int32)
flags = cl.mem_flags
out = cl.Buffer(queue.context, flags.COPY_HOST_PTR, hostbuf=ones)
fixed = cl.Buffer(queue.context, flags.COPY_HOST_PTR | flags.READ_ONLY, hostbuf=ones * 7)
for kernel in program.all_kernels() * 2:
    gone = cl.SVMAllocation(queue.context, 512, 0, 0)
    kernel.set_args(out, fixed, gone, cl.LocalMemory(256), np.int32(1))
    gone.release()
    cl.enqueue_nd_range_kernel(queue, kernel, (128,), (64,))
cl.enqueue_copy(queue, ones, fixed)
assert (ones == 7).all(), "a bad write was made"
print("done")
