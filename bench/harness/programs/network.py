"""A small convolutional network in tinygrad, of the shape that reads handwritten digits."""

import os
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .. import timing
from .reference import BUDGET_MS, check, normal

BATCH = 128


def infer() -> float:
    """Milliseconds for one batch."""
    # tinygrad reads its device and its cache's place on import.
    os.environ["DEV"] = "CL"
    from tinygrad import Tensor, TinyJit

    images = normal(BATCH, 1, 28, 28)
    filters, dense = [normal(32, 1, 5, 5), normal(64, 32, 3, 3)], normal(64 * 5 * 5, 10)
    batch, last, *layers = (Tensor(values).realize() for values in (images, dense, *filters))

    def forward(x: Any) -> Any:
        for layer in layers:
            x = x.conv2d(layer).relu().max_pool2d()
        return (x.flatten(1) @ last).realize()

    # The first call builds, the second is recorded, and the rest replay it with little Python.
    replay = TinyJit(forward)
    for _ in range(2):
        replay(batch)
    milliseconds = timing.steady(lambda: replay(batch).numpy(), BUDGET_MS)
    check(replay(batch).numpy(), forward_in_numpy(images, filters, dense))
    return milliseconds


def forward_in_numpy(x: np.ndarray, filters: list[np.ndarray], dense: np.ndarray) -> np.ndarray:
    for layer in filters:
        windows = sliding_window_view(x, layer.shape[2:], (2, 3))
        x = np.einsum("nchwij,ocij->nohw", windows, layer, optimize=True).clip(min=0)
        half = x.shape[2] // 2
        x = x.reshape(BATCH, -1, half, 2, half, 2).max((3, 5))
    return np.asarray(x.reshape(BATCH, -1) @ dense)
