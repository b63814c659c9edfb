"""95% confidence intervals from sums. Without enough rows, a bound is NaN."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_Z = 1.959963984540054
_SMALL_T = np.array([np.nan, 12.7062, 4.3027, 3.1824, 2.7764])  # by degrees of freedom


def wilson(hits: Floats, count: Floats) -> tuple[Floats, Floats]:
    """Of a proportion. Unlike the normal interval, it holds up near 0 and 1 and for few rows."""
    with np.errstate(invalid="ignore", divide="ignore"):
        middle = (hits + _Z**2 / 2) / (count + _Z**2)
        half = _Z * np.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
        # Rounding must not leave a rate of 0 or 1 outside its own interval.
        return np.clip(middle - half, 0, hits / count), np.clip(middle + half, hits / count, 1)


def student(total: Floats, squares: Floats, count: Floats) -> tuple[Floats, Floats]:
    """Of a mean. Values that are all alike tell nothing of the spread, so they give none."""
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = total / count
        variance = np.where(squares > total * mean, squares - total * mean, np.nan) / (count - 1)
        half = _t_quantile(count - 1) * np.sqrt(variance / count)
    return mean - half, mean + half


def ratio(
    above: Floats, above_squares: Floats, below: Floats, below_squares: Floats
) -> tuple[Floats, Floats, Floats]:
    """A ratio of two sums, and its bounds. No row may add to both sums, or be negative.

    The interval is the delta method's, on the logarithm, since such a ratio is skewed.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        value = np.where(below > 0, above / below, np.nan)
        factor = np.exp(_Z * np.sqrt(above_squares / above**2 + below_squares / below**2))
    return value, value / factor, value * factor


def is_apart(own: tuple[float, float, float], other: tuple[float, float, float]) -> bool:
    """Whether the 95% interval of the difference leaves out 0, by Newcombe's method.

    Each figure comes with its low and high bound. One without an interval is never apart.
    """
    (lower, _, lower_high), (upper, upper_low, _) = sorted([own, other])
    return bool(upper - lower > np.hypot(lower_high - lower, upper - upper_low))


def _t_quantile(freedom: Floats) -> Floats:
    """Fisher's expansion, which is within 0.001 from 5 degrees of freedom on."""
    z = _Z
    series = (
        z
        + (z**3 + z) / (4 * freedom)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * freedom**3)
        + (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / (92160 * freedom**4)
    )
    exact = _SMALL_T[np.clip(freedom, 0, len(_SMALL_T) - 1).astype(int)]
    return np.where(freedom < len(_SMALL_T), exact, series)
