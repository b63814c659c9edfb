"""The groups that a statistic works out itself, beside the stored columns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

GAP_BANDS = {"gap_above_band": "gap_above", "gap_below_band": "gap_below"}

# Each band under its least value. Points come in hundreds.
_DAMA_VALUES = {0: "no yaku", 1: "<2600", 2600: "2600-5100", 5200: "5200-7600", 7700: "7700+"}
_GAPS = {0: "<2000", 2000: "2000-3900", 4000: "4000-7900", 8000: "8000-11900", 12000: "12000+"}


def dama_value_band(points: "pd.Series") -> "pd.Categorical[str]":
    return _banded(points, _DAMA_VALUES)


def gap_band(points: "pd.Series") -> "pd.Categorical[str]":
    return _banded(points, _GAPS)


def _banded(points: "pd.Series", bands: Mapping[int, str]) -> "pd.Categorical[str]":
    """Null stays null."""
    codes = np.searchsorted(list(bands), points.fillna(-1).to_numpy(int), side="right") - 1
    return pd.Categorical.from_codes(codes, pd.Index(bands.values()))
