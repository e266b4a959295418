import numpy as np
import pyopencl as cl
import pyopencl.array

SOURCE = "kernel void square(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }"

platform = next(platform for platform in cl.get_platforms() if platform.name == "Heddle")
queue = cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
values = cl.array.to_device(queue, np.arange(1, 5, dtype=np.int32))
cl.Program(queue.context, SOURCE).build().square(queue, values.shape, None, values.data)
print(*values.get())
