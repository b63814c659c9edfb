"""95% intervals for the arena's figures, whose independent unit is a set of walls."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TAIL = 0.025


def ratio_with_interval(
    totals: NDArray[Any], counts: NDArray[Any], least: float, most: float
) -> tuple[float, float, float]:
    """The sum of `totals` over that of `counts`, and its bounds. Each array has a value a unit.

    The bounds stay within `least` and `most`, and are those two if there is only one unit.
    """
    units, value = len(totals), float(totals.sum() / counts.sum())
    if units < 2:
        return value, least, most
    residuals = (totals - value * counts) / counts.mean()
    reach = _student_quantile(units - 1) * float(residuals.std(ddof=1)) / math.sqrt(units)
    if value in (least, most):  # nothing else was seen, which does not make it impossible
        reach = (most - least) * (1 - _TAIL ** (1 / float(counts.sum())))
    return value, max(value - reach, least), min(value + reach, most)


def _student_quantile(freedom: int) -> float:
    """With t = sqrt(freedom) * tan(angle), the angle's density is a power of its cosine."""
    edges = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(freedom)), 4001)
    area = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(1 - 2 * _TAIL, area / area[-1], edges[1:]))
