"""Sums by group and game, a frame at a time. Memory grows with the groups, never with the rows."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from etl.analysis.intervals import Floats, Moments

Codes = NDArray[Any]

_SPARSENESS = 2  # up to this many possible codes a row, an array is quicker than a hash table
_MOST_CODES = 1 << 40  # leaves room in 64 bits for digits that do not start at 0
_FIELDS = len(Moments._fields)


@dataclass(frozen=True)
class Sums:
    """For each row of `groups`: its number of rows and of games, and each value's moments."""

    groups: pd.DataFrame
    values: tuple[str, ...]
    numbers: Floats  # a line for `rows`, one for `games`, then the moments of each value

    @property
    def rows(self) -> NDArray[np.int64]:
        return np.asarray(self.numbers[0], np.int64)

    @property
    def games(self) -> NDArray[np.int64]:
        return np.asarray(self.numbers[1], np.int64)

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
    cell, cells, groups_of = _cells(rows, keys)
    starts = _runs(cell)
    if starts is None:
        sizes = np.bincount(cell, minlength=len(cells))
    else:
        cell = cell[starts]
        sizes = np.bincount(cell, np.diff(starts, append=len(rows)), len(cells))
    used = np.flatnonzero(sizes)
    group_of_cell, groups = groups_of(cells[used])
    sizes = sizes[used].astype(float)

    def by_cell(numbers: NDArray[Any]) -> NDArray[Any]:
        if starts is not None:
            numbers = np.add.reduceat(numbers, starts, dtype=float)
        return np.bincount(cell, numbers, len(cells))[used]

    terms = [sizes, np.ones_like(sizes)]
    for name in values:
        numbers, is_known = _numbers(rows[name])
        if weights and name in weights:
            counts = by_cell(_numbers(rows[weights[name]])[0])
        else:
            counts = sizes if is_known is None else by_cell(is_known)
        terms += Moments.terms(by_cell(numbers), counts)
    return Sums(groups, tuple(values), _added(terms, group_of_cell, len(groups)))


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
        group, groups = _grouped(stacked)
        numbers = np.hstack([sums.numbers for sums in (first, *others)])
        return Sums(groups, first.values, _added(numbers, group, len(groups)))


def _runs(cell: Codes) -> Codes | None:
    """Where each run of one cell starts, if the runs look long enough to be worth summing first."""
    sample = cell[:1000]
    if 10 * np.count_nonzero(np.diff(sample, prepend=-1)) >= len(sample):
        return None
    return np.append(0, np.flatnonzero(cell[1:] != cell[:-1]) + 1)


def _added(terms: Iterable[NDArray[Any]], group: Codes, groups: int) -> Floats:
    return np.array([np.bincount(group, term, groups) for term in terms], float)


def _numbers(column: "pd.Series") -> tuple[Floats, NDArray[np.bool_] | None]:
    """With 0 for null, and which are not null, unless all are."""
    if not column.hasnans:
        return column.to_numpy(float), None
    return column.to_numpy(float, na_value=0), column.notna().to_numpy()


def _grouped(keys: pd.DataFrame) -> tuple[Codes, pd.DataFrame]:
    """Each row's group, and the keys of each group. Null is a group."""
    if keys.columns.empty:
        return np.zeros(len(keys), np.intp), keys[:1]
    group = keys.groupby(list(keys), observed=True, dropna=False, sort=False).ngroup().to_numpy()
    return group, keys.take(np.unique(group, return_index=True)[1]).reset_index(drop=True)


def _cells(
    rows: pd.DataFrame, keys: Sequence[str]
) -> tuple[Codes, Codes, Callable[[Codes], tuple[Codes, pd.DataFrame]]]:
    """A cell is one game's rows in one group. Its code has a digit for each key and the game.

    Gives each row's cell, each cell's code, and a function from codes to their groups.
    """
    digits = [_digit(rows[key]) for key in keys]
    game = _digit(rows["game_id"])
    if math.prod(len(digit.values) for digit in (*digits, game)) > _MOST_CODES:
        group, groups = _grouped(rows[list(keys)])
        digits = [_Digit(group, 0, groups.index)]
    else:
        groups = None
    sizes = [max(len(digit.values), 1) for digit in digits]

    def groups_of(codes: Codes) -> tuple[Codes, pd.DataFrame]:
        group, distinct = pd.factorize(codes % math.prod(sizes))
        if groups is not None:
            return group, groups.take(distinct).reset_index(drop=True)
        places = np.unravel_index(distinct, sizes) if keys else ()
        columns = {k: d.values.take(at) for k, d, at in zip(keys, digits, places, strict=True)}
        return group, pd.DataFrame(columns, pd.RangeIndex(len(distinct)), copy=False)

    codes, least = game.numbers.astype(np.intp), game.least
    for digit, size in zip(digits, sizes, strict=True):
        if size > 1:
            codes *= size
            codes += digit.numbers
            least = least * size + digit.least
    if least:
        codes -= least
    bound = len(game.values) * math.prod(sizes)
    if bound <= _SPARSENESS * len(codes):
        return codes, np.arange(bound), groups_of
    return *pd.factorize(codes), groups_of


class _Digit(NamedTuple):
    """A column as small whole numbers. `values` has what each stands for, from `least` on."""

    numbers: Codes
    least: int
    values: Any


def _digit(column: "pd.Series") -> _Digit:
    values: Any = column.array
    if isinstance(values, pd.Categorical) and len(values):
        least, most = int(values.codes.min()), int(values.codes.max())
        every = pd.Categorical.from_codes(np.arange(least, most + 1), dtype=values.dtype)
        return _Digit(values.codes, least, every)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "bi" and len(values):
        numbers = column.to_numpy()
        least, most = int(numbers.min()), int(numbers.max())
        if max(most, 0) - min(least, 0) <= len(numbers):
            return _Digit(numbers, least, np.arange(least, most + 1).astype(column.dtype))
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    return _Digit(codes, 0, distinct)
