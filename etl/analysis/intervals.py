"""95% confidence intervals whose independent unit is the game, not the row.

A figure is a ratio of two sums over games: of each game's total, and of its count of rows. Its
variance comes from how far each game's total lies from what the figure predicts for that game.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Interval = tuple[Floats, Floats, Floats]
"""A figure, its low bound and its high bound. What the games cannot tell is NaN."""

_Z = 1.959963984540054
_SMALL_T = np.array([np.nan, 12.7062, 4.3027, 3.1824, 2.7764])  # by degrees of freedom
_ROUNDING = 1e-12


class Moments(NamedTuple):
    """Sums over games, which add up across batches. Each has one element for each group."""

    rows: Floats
    total: Floats
    rows_squared: Floats
    total_squared: Floats
    product: Floats

    @classmethod
    def of_games(cls, totals: ArrayLike, counts: ArrayLike) -> "Moments":
        """The last axis runs over the games, or over whatever else is independent."""
        terms = cls.terms(np.asarray(totals, float), np.asarray(counts, float))
        return cls(*(term.sum(axis=-1) for term in terms))

    @staticmethod
    def terms(totals: NDArray[Any], counts: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        """What each game adds to the five sums."""
        return counts, totals, counts * counts, totals * totals, counts * totals

    @property
    def mean(self) -> Floats:
        return self.total / self.rows

    @property
    def games(self) -> Floats:
        """How many games of equal size would weigh as evenly: Kish's effective number."""
        return self.rows**2 / self.rows_squared

    @property
    def variance(self) -> Floats:
        """Of the mean, as a bootstrap by game finds it. Games that all agree tell nothing of it."""
        mean = self.mean
        residuals = self.total_squared - 2 * mean * self.product + mean**2 * self.rows_squared
        is_known = residuals > _ROUNDING * self.total_squared
        return np.where(is_known, residuals, np.nan) / self.rows**2

    @property
    def reach(self) -> Floats:
        """Half the width of Student's interval."""
        freedom = self.games - 1
        return student_quantile(np.maximum(freedom, 1)) * np.sqrt(
            self.variance * self.games / freedom
        )


def mean_interval(moments: Moments) -> Interval:
    """Student's. One game gives no bounds, and nor do games whose means are all alike."""
    with np.errstate(invalid="ignore", divide="ignore"):
        mean, reach = moments.mean, moments.reach
    return mean, mean - reach, mean + reach


def rate_interval(moments: Moments) -> Interval:
    """Wilson's, for as many independent trials as would be as precise as these games.

    Where the games show no spread, as at 0 cases, each game counts as one trial. With one row a
    game, it is Wilson's own.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        rate = moments.mean
        spread = rate * (1 - rate)
        at_least = np.fmin(moments.games, spread / moments.variance)
        trials = np.fmax(at_least, spread * (_Z / moments.reach) ** 2)
        middle = (rate * trials + _Z**2 / 2) / (trials + _Z**2)
        half = _Z * np.sqrt(trials * spread + _Z**2 / 4) / (trials + _Z**2)
        # Rounding must not leave a rate of 0 or 1 outside its own interval.
        return rate, np.clip(middle - half, 0, rate), np.clip(middle + half, rate, 1)


def ratio_interval(moments: Moments) -> Interval:
    """Of two positive sums: the delta method's, on the logarithm, since a ratio is skewed."""
    with np.errstate(invalid="ignore", divide="ignore"):
        ratio = np.where(moments.rows > 0, moments.mean, np.nan)
        factor = np.exp(_Z * np.sqrt(moments.variance) / ratio)
    return ratio, ratio / factor, ratio * factor


def student_quantile(freedom: ArrayLike) -> Floats:
    """The t that 2.5% lie above. Fisher's expansion is within 0.001 from 5 degrees on."""
    z, freedom = _Z, np.asarray(freedom, float)
    series = (
        z
        + (z**3 + z) / (4 * freedom)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * freedom**3)
        + (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / (92160 * freedom**4)
    )
    tabled = np.interp(freedom, np.arange(1, len(_SMALL_T)), _SMALL_T[1:])
    quantiles: Floats = np.where(freedom < len(_SMALL_T), tabled, series)
    return quantiles
