"""Matching the rows of two tables of one part, several times as fast as pandas' merge."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TURN = ("round_index", "event_index")
SEAT = ("round_index", "seat")


def places_in(table: pd.DataFrame, rows: pd.DataFrame, keys: Sequence[str]) -> NDArray[np.intp]:
    """For each of `rows`, the row of `table` with its `game_id` and `keys`, or -1."""
    theirs, own = table["game_id"].cat, rows["game_id"].cat
    games = theirs.categories.get_indexer(own.categories)[own.codes]
    index = pd.Index(_packed(theirs.codes, table, keys))
    return np.asarray(index.get_indexer(_packed(games, rows, keys)), np.intp)


def gathered(
    combine: np.ufunc, start: float, values: NDArray[Any], places: NDArray[Any], size: int
) -> NDArray[np.float64]:
    """For each of `size` rows, the values that `places` sends to it, combined."""
    result = np.full(size + 1, start, float)  # the last takes those sent to -1
    combine.at(result, places, values.astype(float))
    return result[:-1]


def _packed(games: Any, rows: pd.DataFrame, keys: Sequence[str]) -> Any:
    """A game's number and up to two keys of 16 bits as one integer."""
    packed = np.array(games, np.int64)
    for key in keys:
        packed <<= 16
        packed += rows[key].to_numpy()
    return packed
