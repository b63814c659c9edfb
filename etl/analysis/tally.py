"""Sums by group, a batch at a time. Memory grows with the groups, never with the rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from etl.analysis.measures import COUNTS, MEASURES, keys_of
from etl.analysis.row_intervals import Floats, student, wilson


class Tally:
    """Counts rows under the name `count`, and gathers what their measures need."""

    def __init__(self, keys: Sequence[str], count: str) -> None:
        self._keys, self._count = list(keys), count
        self._measures: list[str] = []
        self._sums: list[pd.DataFrame] = []

    def add(self, rows: pd.DataFrame, **values: "pd.Series") -> None:
        """`values` has each measure for these rows. A null does not count towards its measure."""
        self._measures = list(values)
        terms: dict[str, Any] = {self._count: np.ones(len(rows), np.int64)}
        for name in self._measures:
            value = values[name].to_numpy(np.float64, na_value=np.nan)
            terms |= {f"{name} count": ~np.isnan(value), f"{name} sum": value}
            if name not in MEASURES or not MEASURES[name].is_rate:
                terms[f"{name} squares"] = value * value
        self._sums.append(self._summed(rows[self._keys].assign(**terms)))
        # Merging only when the newcomers outweigh the total keeps the work linear.
        if sum(map(len, self._sums[1:])) > len(self._sums[0]):
            self._sums = [self.sums()]

    def table(self, **counts: str) -> pd.DataFrame:
        """The keys, the count, and each measure with its interval.

        `counts` adds columns, each with the number of rows that have the measure it names.
        """
        sums = self.sums()
        table = sums[[*self._keys, self._count]]
        for column, name in counts.items():
            table = table.assign(**{column: sums[f"{name} count"].astype("int64")})
        for name in self._measures:
            count, total = sums[f"{name} count"], sums[f"{name} sum"]
            table = table.assign(**estimate(name, count, total, sums.get(f"{name} squares")))
        if "mean_placement" in self._measures:
            table["mean_placement_high"] = table["mean_placement_high"].clip(upper=sums.num_players)
        return table

    def sums(self) -> pd.DataFrame:
        """By group, in the order of `table`: for each measure x, `x count`, `x sum` and so on."""
        return self._summed(pd.concat(self._sums, ignore_index=True))

    def _summed(self, terms: pd.DataFrame) -> pd.DataFrame:
        return terms.groupby(self._keys, observed=True, dropna=False, as_index=False).sum()


def estimate(
    name: str, count: "pd.Series", total: "pd.Series", squares: "pd.Series | None" = None
) -> dict[str, Floats]:
    """A measure's three columns. A mean comes with the sum of its `squares`, a rate without."""
    counts, totals = count.to_numpy(np.float64), total.to_numpy(np.float64)
    if squares is None:
        low, high = wilson(totals, counts)
    else:
        interval = student(totals, squares.to_numpy(np.float64), counts)
        low, high = np.clip(interval, *MEASURES[name].bounds)
    with np.errstate(invalid="ignore"):
        return {name: totals / counts, f"{name}_low": low, f"{name}_high": high}


def joined(table: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """A group that `more` lacks has a count of 0 there."""
    counts = [name for name in more.columns if name in COUNTS]
    table = table.merge(more, how="left", on=keys_of(more))
    return table.fillna(dict.fromkeys(counts, 0)).astype(dict.fromkeys(counts, "int64"))


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """By its groups, with four players before three and the player before the rest."""
    keys = keys_of(table)
    ascending = [key not in ("num_players", "is_player") for key in keys]
    return table.sort_values(keys, ascending=ascending, ignore_index=True)
