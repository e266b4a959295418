"""How a call is timed."""

import time
from collections.abc import Callable

import numpy as np

FEWEST_CALLS = 5


def once(action: Callable[[], object]) -> float:
    """Milliseconds for one call."""
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1e3


def steady(action: Callable[[], object], budget_ms: float) -> float:
    """Milliseconds for a call. Noise only adds time, so this is a low percentile of many."""
    times: list[float] = []
    spent = 0.0
    while len(times) < FEWEST_CALLS or spent < budget_ms:
        times.append(once(action))
        spent += times[-1]
    return float(np.percentile(times, 20))
