"""CLBlast and clFFT through their C interfaces: milliseconds for one call, to its finish."""

from collections.abc import Callable
from ctypes import CDLL, byref, c_float, c_size_t, c_void_p
from typing import Any

import numpy as np
import pyopencl as cl

from .. import timing
from ..launch import upload
from ..platforms import open_queue
from .reference import BUDGET_MS, check, normal

CLBLAST, CLFFT = "libclblast.so.1", "libclFFT.so.2"
ROW_MAJOR, NOT_TRANSPOSED = 101, 111
FORWARD, OUT_OF_PLACE = -1, 2


def sgemm() -> float:
    size, queue = 1024, open_queue()
    a, b = normal(size, size), normal(size, size)
    buffers = [upload(queue, values) for values in (a, b, np.zeros_like(a))]
    left, right, product = (operand(buffer, size) for buffer in buffers)
    shape = ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, *[c_size_t(size)] * 3
    arguments = *shape, c_float(1), *left, *right, c_float(0), *product, byref(handle(queue)), None
    return measure(queue, bind(CLBLAST, "CLBlastSgemm", *arguments), buffers[2], a @ b)


def sgemv() -> float:
    size, queue = 2048, open_queue()
    a, x = normal(size, size), normal(size)
    buffers = [upload(queue, values) for values in (a, x, np.zeros_like(x))]
    left, right, product = map(operand, buffers, (size, 1, 1))
    shape = ROW_MAJOR, NOT_TRANSPOSED, *[c_size_t(size)] * 2
    arguments = *shape, c_float(1), *left, *right, c_float(0), *product, byref(handle(queue)), None
    return measure(queue, bind(CLBLAST, "CLBlastSgemv", *arguments), buffers[2], a @ x)


def fft() -> float:
    count, length, queue = 1024, 1024, open_queue()
    signals = normal(count, 2 * length).view(np.complex64)
    source, target = upload(queue, signals), upload(queue, np.zeros_like(signals))
    plan, points, queues = c_size_t(), c_size_t(length), byref(handle(queue))
    bind(CLFFT, "clfftSetup", None)()
    bind(CLFFT, "clfftCreateDefaultPlan", byref(plan), handle(queue.context), 1, byref(points))()
    bind(CLFFT, "clfftSetResultLocation", plan, OUT_OF_PLACE)()
    bind(CLFFT, "clfftSetPlanBatchSize", plan, c_size_t(count))()
    bind(CLFFT, "clfftSetPlanDistance", plan, points, points)()
    bind(CLFFT, "clfftBakePlan", plan, 1, queues, None, None)()
    no_events, buffers = (0, None, None), (byref(handle(source)), byref(handle(target)), None)
    transform = bind(CLFFT, "clfftEnqueueTransform", plan, FORWARD, 1, queues, *no_events, *buffers)
    return measure(queue, transform, target, np.fft.fft(signals).astype(np.complex64))


def handle(owner: Any) -> c_void_p:
    return c_void_p(owner.int_ptr)


def operand(buffer: cl.Buffer, stride: int) -> tuple[c_void_p, c_size_t, c_size_t]:
    """CLBlast takes a buffer, an offset, and the distance between rows or elements."""
    return handle(buffer), c_size_t(0), c_size_t(stride)


def bind(library: str, name: str, *arguments: object) -> Callable[[], None]:
    function = CDLL(library)[name]

    def call() -> None:
        if status := function(*arguments):
            raise RuntimeError(f"{name} returned {status}")

    return call


def measure(
    queue: cl.CommandQueue, enqueue: Callable[[], None], result: cl.Buffer, expected: np.ndarray
) -> float:
    def call() -> None:
        enqueue()
        queue.finish()

    call()
    milliseconds = timing.steady(call, BUDGET_MS)
    actual = np.empty_like(expected)
    cl.enqueue_copy(queue, actual, result)
    check(actual, expected)
    return milliseconds
