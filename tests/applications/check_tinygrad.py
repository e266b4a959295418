"""A back end of tinygrad, CL unless one is named, against NumPy. A small network must learn."""

import os
import sys

import numpy as np
from checks import Tally
from numpy.lib.stride_tricks import sliding_window_view

os.environ["DEV"] = sys.argv[1] if sys.argv[1:] else "CL"
from tinygrad import Context, Device, Tensor, nn  # noqa: E402 (it reads the environment on import)

assert Device.DEFAULT == os.environ["DEV"]
tally = Tally()
random = np.random.default_rng(1)


def normal(*shape):
    return random.normal(size=shape).astype(np.float32)


def softmax(values):
    powers = np.exp(values - values.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def compare(name, on_device, on_host, *inputs, limit=1e-3):
    tally.close(name, on_device(*map(Tensor, inputs)).numpy(), on_host(*inputs), limit)


compare(
    "arithmetic", lambda a: (a * a + 1).sqrt().log(), lambda a: np.log(a * a + 1) / 2, normal(9999)
)
compare("sine", Tensor.sin, np.sin, 100 * normal(4097))
compare("sum", Tensor.sum, lambda a: a.sum(dtype=float), normal(1 << 20), limit=0.05)
compare("prefix sum", Tensor.cumsum, np.cumsum, normal(3000))
compare("argmax", lambda a: a.argmax(1), lambda a: a.argmax(1), normal(77, 513), limit=0)
compare("softmax", Tensor.softmax, softmax, normal(64, 1000), limit=1e-6)
compare("sort", lambda a: a.sort()[0], np.sort, normal(100), limit=0)
compare("integers", lambda a: a * a // 7 % 13, lambda a: a * a // 7 % 13, np.arange(999), limit=0)
for rows, inner, columns in (256, 256, 256), (67, 129, 31), (1, 1024, 512):
    inputs = normal(rows, inner), normal(inner, columns)
    compare(f"matmul {rows}x{inner}x{columns}", Tensor.matmul, np.matmul, *inputs)
compare(
    "convolution",
    Tensor.conv2d,
    lambda x, w: np.einsum("nchwij,ocij->nohw", sliding_window_view(x, (3, 3), (2, 3)), w),
    normal(2, 8, 34, 34),
    normal(16, 8, 3, 3),
)
compare(
    "attention",
    Tensor.scaled_dot_product_attention,
    lambda q, k, v: softmax(q @ k.swapaxes(-1, -2) / 8) @ v,
    *(normal(4, 48, 64) for _ in range(3)),
)

Tensor.manual_seed(1)
points = normal(256, 2)
inputs, labels = Tensor(points), Tensor((points.prod(1) > 0).astype(np.int32))
layers = [nn.Linear(2, 32), Tensor.relu, nn.Linear(32, 2)]
optimizer = nn.optim.Adam(nn.state.get_parameters(layers), lr=0.05)
with Context(TRAINING=1):
    for _ in range(40):
        optimizer.zero_grad()
        inputs.sequential(layers).sparse_categorical_crossentropy(labels).backward()
        optimizer.step()
accuracy = (inputs.sequential(layers).argmax(1) == labels).mean().item()
tally.check("training", accuracy > 0.95, f"accuracy {accuracy}")
tally.finish()
