"""Writes to read-only SVM from two programs, each built twice, whose kernels share a name."""

import pyopencl as cl

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
fixed = cl.SVMAllocation(queue.context, 256, 0, cl.svm_mem_flags.READ_ONLY)
for statement in ["v[0] = 1", "v[1] += 1"] * 2:
    program = cl.Program(queue.context, f"kernel void k(global int *v) {{ {statement}; }}").build()
    program.k(queue, (1,), None, fixed).wait()
