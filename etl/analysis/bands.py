"""The groups that a statistic works out itself, beside the stored columns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from etl.mahjong.labels import CLASS_OF_KIND, TILE_CLASSES
from etl.mahjong.tiles import FACES, kind_of_face

# Each band under its least value. Points come in hundreds.
_DAMA_VALUES = {0: "no yaku", 1: "<2600", 2600: "2600-5100", 5200: "5200-7600", 7700: "7700+"}
_GAPS = {0: "<2000", 2000: "2000-3900", 4000: "4000-7900", 8000: "8000-11900", 12000: "12000+"}
_CLASS_OF_FACE = np.array([CLASS_OF_KIND[kind_of_face(face)] for face in range(FACES)])


def tile_class(tiles: "pd.Series") -> "pd.Categorical[str]":
    """As the column of that name, which a dataset of format 1 lacks."""
    return pd.Categorical.from_codes(_CLASS_OF_FACE[tiles.cat.codes], pd.Index(TILE_CLASSES))


def dama_value_band(points: "pd.Series") -> "pd.Categorical[str]":
    return _banded(points.fillna(0), _DAMA_VALUES)


def gap_band(points: "pd.Series") -> "pd.Categorical[str]":
    return _banded(points, _GAPS)


def _banded(points: "pd.Series", bands: Mapping[int, str]) -> "pd.Categorical[str]":
    """Null stays null."""
    codes = np.searchsorted(list(bands), points.fillna(-1).to_numpy(int), side="right") - 1
    return pd.Categorical.from_codes(codes, pd.Index(bands.values()))
