"""Two queues that wait for each other, with awkward text, and as many more calls as are asked for."""

import sys

import numpy as np
import pyopencl as cl

context = cl.create_some_context(interactive=False)
first, second = cl.CommandQueue(context), cl.CommandQueue(context)
program = cl._cl._Program(context, "kernel void größe(global int *v) { *v += sizeof NOTE; }")
program._build(options=r'-D "NOTE=\"é x\""'.encode(), devices=None)
kernel = cl.Kernel(program, "größe")
value = np.zeros(1, np.int32)
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=value)
kernel.set_arg(0, buffer)
done = cl.enqueue_nd_range_kernel(first, kernel, (1,), None)
cl.enqueue_copy(second, value, buffer, wait_for=[done])
for _ in range(int(sys.argv[1])):
    first.flush()
print(value[0])
