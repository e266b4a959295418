"""Inputs for the libraries, and the check of their results against NumPy's."""

import numpy as np

from ..platforms import Failure

BUDGET_MS = 500
RANDOM = np.random.default_rng(7)


def normal(*shape: int) -> np.ndarray:
    return RANDOM.standard_normal(shape, np.float32)


def check(actual: np.ndarray, expected: np.ndarray) -> None:
    if not np.allclose(actual, expected, rtol=0, atol=1e-3 * np.abs(expected).mean()):
        raise Failure("wrong")
