"""Reading a user's row of any table: which game it is in, and where."""

import operator
from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

import pandas as pd

from etl.errors import UsageError
from etl.web.viewer.sought import is_game_id
from etl.web.viewer.steps import Json

MOST_ROWS = 200
NUMBER_KEYS = ("round_index", "event_index", "seat", "turn")
KEYS = ("game_id", *NUMBER_KEYS)


class RowKeys(NamedTuple):
    """What a row says of its place.

    A Series or a tuple keeps the values of its table's index, but not their names.
    """

    named: Json  # less those that are null
    unnamed: tuple[int, ...] = ()  # the whole numbers in an index of several levels
    game_in_index: bool = False
    columns: Mapping[Any, Any] = {}

    @property
    def discard(self) -> str | None:
        discard = self.columns.get("discard")
        return discard if isinstance(discard, str) else None


def rows_of(given: Any) -> list[RowKeys]:
    """Of one row, or of a DataFrame or a list of them. Raises UsageError for anything else."""
    if not isinstance(given, pd.DataFrame | list):
        return [keys_of(given)]
    if not 0 < len(given) <= MOST_ROWS:
        hint = f" Try rows.head({MOST_ROWS}) or rows.sample({MOST_ROWS})." if len(given) else ""
        raise UsageError(f"A page holds 1 to {MOST_ROWS} rows, not {len(given):,}.{hint}")
    return list(map(keys_of, given if isinstance(given, list) else _records(given)))


def keys_of(row: Any) -> RowKeys:
    """Raises UsageError for anything but one row that has a key."""
    columns, label = _split(row)
    named = {
        name: _whole_number(name, columns[name]) if name in NUMBER_KEYS else str(columns[name])
        for name in KEYS
        if name in columns and not is_null(columns[name])
    }
    levels = label if isinstance(label, tuple) else (label,)
    ids = [level for level in levels if isinstance(level, str) and is_game_id(level)]
    if ids:
        named.setdefault("game_id", ids[0])
    # A number alone is the row's place in its table, as a rule.
    numbers = [int(level) for level in levels if isinstance(level, Integral) and len(levels) > 1]
    if not named and not numbers:
        raise UsageError("This row does not say where it is: it has no game_id or round_index.")
    return RowKeys(named, tuple(numbers), bool(ids), columns)


def _records(rows: pd.DataFrame) -> list[dict[Any, Any]]:
    """With the levels of the index that have names."""
    levels = [name for name in rows.index.names if name is not None and name not in rows.columns]
    unique = rows.loc[:, ~rows.columns.duplicated()]
    return unique.reset_index(levels).to_dict("records") if levels else unique.to_dict("records")


def _split(row: Any) -> tuple[Mapping[Any, Any], Any]:
    """A row's values by name, and what is left of its index without names."""
    if isinstance(row, pd.DataFrame):
        if len(row) != 1:
            raise UsageError(f"One row is needed, not {len(row):,}. Try rows.iloc[0].")
        return _records(row)[0], None
    if isinstance(row, pd.Series):
        return row.to_dict(), row.name
    if hasattr(row, "_asdict"):  # from itertuples
        return row._asdict(), getattr(row, "Index", None)
    if not isinstance(row, Mapping):
        hint = " Name a game with game=." if isinstance(row, str) else ""
        raise UsageError(f"A row is a Series, a dict or a named tuple, not {row!r}.{hint}")
    return row, None


def is_null(value: Any) -> bool:
    return bool(pd.api.types.is_scalar(value) and pd.isna(value))


def _whole_number(name: str, value: Any) -> int:
    try:
        # pandas makes floats of the integers in a row that also has floats.
        return operator.index(int(value) if float(value).is_integer() else value)
    except (TypeError, ValueError):
        raise UsageError(f"The row's {name} is {value!r}, not a whole number.") from None
