"""clpeak, which has no results to check."""

import re
from statistics import geometric_mean

from ..platforms import Failure, output_of

WIDTHS = 5


def rate(test: str) -> float:
    """The geometric mean of a test's figures for `float` to `float16`."""
    figures = re.findall(r"(?m)^\s*float\d*\s*: ([\d.]+)", output_of("clpeak", test))
    if len(figures) != WIDTHS:
        raise Failure("failed")
    return geometric_mean(map(float, figures))
