"""The mean of any column by any groups, with an interval whose unit is the game."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype

from etl.analysis.intervals import Floats, Interval, mean_interval, rate_interval
from etl.analysis.sums import RunningSums, sums_of
from etl.errors import UsageError, unknown_name

Names = str | Iterable[str] | None

ENDS = ("", "_low", "_high")
_NUMBERS = ("boolean", "integer", "floating", "mixed-integer-float", "decimal", "empty")


def estimate(
    rows: pd.DataFrame | Iterable[pd.DataFrame], values: str | Iterable[str], by: Names = None
) -> pd.DataFrame:
    """The mean of each of `values` in each group, with its 95% interval.

    `rows` is a DataFrame with `game_id`, or an iterable of them such as `Dataset.batches`, with
    each game in one frame. `values` names boolean or numeric columns, whose nulls are left out.
    `by` names the groups; `num_players` and `site` come first, if the rows have them.

    The result has the groups, the counts `rows` and `games`, and for each value `x` its mean `x`
    with `x_low` and `x_high`. The rows of one game are not taken as independent: the game is the
    unit of the interval. A column of only true and false, or 0 and 1, is a rate.

        rows = etl.load(ds, "turns", ["game_id", "num_players", "turn", "tsumogiri"])
        etl.analysis.estimate(rows, "tsumogiri", by="turn")

    Raises `UsageError` for a column that is missing or holds no numbers.
    """
    names, groups = names_in(values), names_in(by)
    if not names:
        raise UsageError("values names the columns to take the mean of, and it is empty.")
    running, rates = RunningSums(), names
    keys: list[str] | None = None
    for frame in _frames(rows):
        if keys is None:
            first = [key for key in apart_keys(frame) if key not in names]
            keys = list(dict.fromkeys([*first, *groups]))
        _check_columns(frame, keys, names)
        rates = [name for name in rates if _is_rate(frame[name])]
        running.add(sums_of(frame, keys, names))
    if keys is None:
        return estimate(pd.DataFrame(columns=["game_id", *groups, *names]), names, groups)
    sums = running.total()
    columns = {"rows": sums.rows, "games": sums.games}
    for name in names:
        interval = rate_interval if name in rates else mean_interval
        columns |= columns_of(name, interval(sums.moments(name)))  # type: ignore[arg-type]
    table = in_order(
        pd.concat([sums.groups, pd.DataFrame(columns, sums.groups.index)], axis=1), keys
    )
    table.attrs = {"rates": rates}
    return table


def apart_keys(rows: pd.DataFrame) -> list[str]:
    """The groups that no figure pools."""
    return [key for key in ("num_players", "site") if key in rows]


def columns_of(name: str, interval: Interval) -> dict[str, Floats]:
    return {name + end: numbers for end, numbers in zip(ENDS, interval, strict=True)}


def in_order(table: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """By its groups, with four players before three and the player before the rest."""
    ascending = [key not in ("num_players", "is_player") for key in keys]
    return table.sort_values(list(keys), ascending=ascending, kind="stable").reset_index(drop=True)


def names_in(given: Names, without: str | None = None) -> list[str]:
    """One name or several, as a list."""
    if given is None:
        return []
    if isinstance(given, pd.Series):
        raise UsageError("Give a column's name, not its values. rows.assign(x=...) adds a column.")
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for name in names:
        if not isinstance(name, str):
            raise UsageError(f"A column name is a string, not {name!r}.")
    return [name for name in dict.fromkeys(names) if name != without]


def _frames(rows: object) -> Iterator[pd.DataFrame]:
    """Remembering every game would take memory, so of a stream only neighbours are compared."""
    is_several = isinstance(rows, Iterable) and not isinstance(rows, pd.DataFrame | pd.Series | str)
    seen: set[object] = set()
    for frame in rows if is_several else [rows]:  # type: ignore[attr-defined]
        if not isinstance(frame, pd.DataFrame):
            raise UsageError(
                "rows is a pandas DataFrame, or an iterable of them such as ds.batches(...), "
                f"not {type(frame).__name__}."
            )
        if "game_id" not in frame:
            raise UsageError(
                "The rows need the column game_id, since the game is the unit of the interval."
            )
        if frame["game_id"].hasnans:
            raise UsageError("Every row needs a game_id, and some are null.")
        if is_several and (games := set(frame["game_id"].unique().tolist())):
            if twice := seen & games:
                raise UsageError(
                    f"Each game must lie in one frame, and {min(twice, key=str)} lies in two. "
                    "pd.concat makes one frame of them."
                )
            if not isinstance(rows, Sequence):
                seen.clear()
            seen |= games
        yield frame


def _check_columns(frame: pd.DataFrame, keys: list[str], values: list[str]) -> None:
    for name in ("game_id", *keys, *values):
        if name not in frame:
            raise unknown_name("column", name, map(str, frame.columns))
        if isinstance(frame[name], pd.DataFrame):
            raise UsageError(f"The rows have several columns named {name!r}.")
    result = pd.Index([*keys, "rows", "games", *(name + end for name in values for end in ENDS)])
    if result.has_duplicates:
        twice = result[result.duplicated()][0]
        raise UsageError(f"The result would have two columns named {twice!r}. Rename one.")
    for name in values:
        if infer_dtype(frame[name]) not in _NUMBERS:
            raise UsageError(
                f"{name} holds neither numbers nor booleans. For the share of one value, "
                f"compare: rows.assign(x=rows[{name!r}] == ...)."
            )


def _is_rate(column: "pd.Series") -> bool:
    if is_bool_dtype(column):
        return True
    samples = (part.dropna().to_numpy(float) for part in (column.iloc[:100], column))
    return all(np.isin(numbers, (0, 1)).all() for numbers in samples)
