"""Sums by group and game, a frame at a time. Memory grows with the groups, never with the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from etl.analysis.intervals import Floats, Moments

Codes = NDArray[Any]

_SPARSENESS = 2  # up to this many possible codes a row, an array is quicker than a hash table
_FIELDS = len(Moments._fields)


@dataclass(frozen=True)
class Sums:
    """For each row of `groups`: its number of rows and of games, and each value's moments."""

    groups: pd.DataFrame
    values: tuple[str, ...]
    numbers: Floats  # a line for `rows`, one for `games`, then the moments of each value

    @property
    def rows(self) -> NDArray[np.int64]:
        return self.numbers[0].astype(np.int64)

    @property
    def games(self) -> NDArray[np.int64]:
        return self.numbers[1].astype(np.int64)

    def count(self, value: str) -> NDArray[np.int64]:
        """Of the rows in which it is not null."""
        return self.moments(value).rows.astype(np.int64)

    def total(self, value: str) -> NDArray[np.int64]:
        """Of whole numbers, or of a boolean: the rows in which it is true."""
        return self.moments(value).total.astype(np.int64)

    def moments(self, value: str) -> Moments:
        start = 2 + _FIELDS * self.values.index(value)
        return Moments(*self.numbers[start : start + _FIELDS])


def sums_of(
    rows: pd.DataFrame,
    keys: Sequence[str],
    values: Sequence[str],
    weights: Mapping[str, str] | None = None,
) -> Sums:
    """`weights` names, for a value that is a ratio, the column to sum in place of its rows."""
    group, groups = _grouped(rows, keys)
    game, games = _coded(rows["game_id"])
    cell, cells = _compact(np.multiply(group, games, dtype=np.intp) + game, len(groups) * games)
    sizes = np.bincount(cell, minlength=len(cells))
    used = np.flatnonzero(sizes)
    group_of_cell, sizes = cells[used] // games, sizes[used].astype(float)

    def by_cell(numbers: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(cell, numbers, len(cells))[used]

    terms = [sizes, np.ones_like(sizes)]
    for name in values:
        numbers, is_known = _numbers(rows[name])
        if weights and name in weights:
            counts = by_cell(_numbers(rows[weights[name]])[0])
        else:
            counts = sizes if is_known is None else by_cell(is_known)
        terms += Moments.terms(by_cell(numbers), counts)
    sums = _added(terms, group_of_cell, len(groups))
    return Sums(groups[sums[0] > 0], tuple(values), sums[:, sums[0] > 0])


class RunningSums:
    """Adds up the sums of frames that share no game."""

    def __init__(self) -> None:
        self._sums: list[Sums] = []
        self._waiting = 0

    def add(self, sums: Sums) -> None:
        self._sums.append(sums)
        self._waiting += len(sums.groups) + 1
        # Merging only when the newcomers outweigh the total keeps the work linear.
        if self._waiting > 2 * len(self._sums[0].groups) + 256:
            self._sums = [self.total()]
            self._waiting = 0

    def total(self) -> Sums:
        first, *others = [sums for sums in self._sums if len(sums.groups)] or self._sums[:1]
        if not others:
            return first
        stacked = pd.concat([sums.groups for sums in (first, *others)], ignore_index=True)
        group, groups = _grouped(stacked, list(stacked.columns))
        numbers = _added(np.hstack([sums.numbers for sums in (first, *others)]), group, len(groups))
        return Sums(groups[numbers[0] > 0], first.values, numbers[:, numbers[0] > 0])


def _added(terms: Sequence[Floats] | Floats, group: Codes, groups: int) -> Floats:
    return np.array([np.bincount(group, term, groups) for term in terms], float)


def _numbers(column: "pd.Series") -> tuple[Floats, NDArray[np.bool_] | None]:
    """With 0 for null, and which are not null, unless all are."""
    if not column.hasnans:
        return column.to_numpy(float), None
    return column.to_numpy(float, na_value=0), column.notna().to_numpy()


def _grouped(rows: pd.DataFrame, keys: Sequence[str]) -> tuple[Codes, pd.DataFrame]:
    """Each row's group, and the keys of each group. Null is a group, and some may have no row."""
    group, size = np.zeros(len(rows), np.intp), 1
    for key in keys:
        codes, count = _coded(rows[key])
        if count > 1:
            group *= count
            group += codes
            group, distinct = _compact(group, size * count)
            size = len(distinct)
    example = np.full(size, -1)
    example[group] = np.arange(len(rows))
    if len(rows) and (example < 0).mean() > 0.5:  # or most cells of group and game would be empty
        group, example = (np.cumsum(example >= 0) - 1)[group], example[example >= 0]
    examples = example if len(rows) else example[:0]
    return group, rows[list(keys)].take(examples).reset_index(drop=True)


def _coded(column: "pd.Series") -> tuple[Codes, int]:
    """A whole number from 0 for each value, and a bound on them."""
    if not len(column):
        return np.zeros(0, np.intp), 1
    if isinstance(column.dtype, pd.CategoricalDtype):
        numbers = column.array.codes  # type: ignore[attr-defined]
    elif isinstance(column.dtype, np.dtype) and column.dtype.kind in "bi":
        numbers = column.to_numpy()
    else:
        numbers = pd.factorize(column)[0]
    least, most = int(numbers.min()), int(numbers.max())
    if most - least >= len(numbers):
        codes, distinct = pd.factorize(numbers)
        return codes, len(distinct)
    return np.subtract(numbers, least, dtype=np.intp) if least else numbers, most - least + 1


def _compact(codes: Codes, bound: int) -> tuple[Codes, Codes]:
    """Codes with a bound near the number of rows, and the old code behind each new one."""
    if bound <= _SPARSENESS * len(codes):
        return codes, np.arange(bound)
    return pd.factorize(codes)
