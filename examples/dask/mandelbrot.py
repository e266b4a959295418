"""Measures the area of the Mandelbrot set, in bands that Dask's workers count with PyOpenCL.

mandelbrot.py                 in this process
mandelbrot.py --workers 2     with workers on this machine
mandelbrot.py --scheduler A   on a cluster
"""

import argparse

import dask
import numpy as np
import pyopencl as cl
from dask.distributed import Client

SIDE, BAND = 2048, 256
SOURCE = """
kernel void inside(global uchar *out, float step) {
    float2 c = (float2)(get_global_id(0), get_global_id(1)) * step - (float2)(2, 1.25f), z = 0;
    for (int n = 0; n < 500 && dot(z, z) < 4; n++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    out[get_global_linear_id()] = dot(z, z) < 4;
}
"""


def area_in_band(first_row: int) -> float:
    platform = next(platform for platform in cl.get_platforms() if platform.name == "Heddle")
    queue = cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
    kernel = cl.Program(queue.context, SOURCE).build("-cl-std=CL3.0").inside
    flags, step = np.empty(SIDE * BAND, np.uint8), 2.5 / SIDE
    buffer = cl.Buffer(queue.context, cl.mem_flags.WRITE_ONLY, flags.nbytes)
    kernel(queue, (SIDE, BAND), None, buffer, np.float32(step), global_offset=(0, first_row))
    cl.enqueue_copy(queue, flags, buffer)
    return int(flags.sum()) * step**2


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--workers", type=int)
    parser.add_argument("--scheduler")
    options = parser.parse_args()
    bands = [dask.delayed(area_in_band)(row) for row in range(0, SIDE, BAND)]
    if options.scheduler:
        client = Client(options.scheduler)
    elif options.workers:
        client = Client(
            n_workers=options.workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
        )
    else:
        print(f"area {sum(dask.compute(*bands, scheduler='synchronous')):.6f}")
        return
    with client:
        print(f"area {sum(dask.compute(*bands)):.6f}")


if __name__ == "__main__":
    main()
