"""The entries of `where`: checked once, then applied to the rows of each file."""

import datetime as dt
import numbers
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl.errors import UsageError, unknown_name
from etl.mahjong.notation import format_set, parse_faces
from etl.tables.column import BOOL, FLOAT, TIME, Column, ColumnType

Condition = Callable[[pa.Array], pa.Array]
"""From a column's values to a mask without nulls."""

_INT64 = np.iinfo(np.int64)


def condition_for(name: str, column: Column, wanted: object) -> Condition:
    """A tuple is an inclusive range, any other collection is membership, and None is null."""
    type_ = column.type
    if isinstance(wanted, tuple):
        return _range(name, type_, wanted)
    given = _listed(wanted)
    present = [value for value in given if not _is_null(value)]
    options: list[Condition]
    if type_ is TIME:
        options = [partial(_between, *_period(name, value)) for value in present]
    else:
        values = [_checked(name, type_, value) for value in present]
        values = list(map(_as_stored, values)) if column.type.is_tile_set else values
        options = [partial(_among, values)] if values else []
    if len(present) < len(given):
        options.append(pc.is_null)
    return partial(_any_of, options)


def texts_in(wanted: object) -> list[str]:
    """The texts that an entry asks for by value. A range has none."""
    values = [] if isinstance(wanted, tuple) else _listed(wanted)
    return [str(value) for value in values if isinstance(value, str)]


def _listed(wanted: Any) -> list[Any]:
    if isinstance(wanted, np.ndarray) and not wanted.ndim:
        wanted = wanted[()]
    several = isinstance(wanted, Iterable) and not isinstance(wanted, str | bytes | Mapping)
    return list(wanted) if several else [wanted]


def _range(name: str, type_: ColumnType, bounds: tuple[Any, ...]) -> Condition:
    advice = f"To match any of several values, give a list: {list(bounds)!r}."
    if len(bounds) != 2:
        raise UsageError(f"where[{name!r}]: a tuple is a range (low, high). {advice}")
    if type_.labels:
        raise UsageError(f"where[{name!r}]: a tuple is a range, and {name} has no order. {advice}")
    low, high = (
        None
        if _is_null(bound)
        else _period(name, bound)[end]
        if type_ is TIME
        else _checked(name, type_, bound)
        for end, bound in enumerate(bounds)
    )
    if low is not None and high is not None and low > high:
        raise UsageError(f"where[{name!r}]: the range {bounds!r} runs backwards. {advice}")
    return partial(_between, low, high)


def _is_null(value: object) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _checked(name: str, type_: ColumnType, value: Any) -> Any:
    if type_.labels:
        if isinstance(value, str) and value in type_.labels:
            return str(value)
        raise unknown_name(name, value, type_.labels)
    if type_.name in ("string", "category"):
        if isinstance(value, str):
            # Undecodable bytes from a command line match no name; Arrow would refuse them.
            return value.encode("utf-8", "replace").decode()
        expected = "text"
    elif type_ is BOOL:
        if isinstance(value, numbers.Integral | np.bool_) and value in (0, 1):
            return bool(value)
        expected = "True or False"
    elif isinstance(value, numbers.Real) and not isinstance(value, bool):
        return _number(value, type_)
    else:
        expected = "numbers"
    raise UsageError(f"where[{name!r}]: this column holds {expected}, not {value!r}.")


def _as_stored(tiles: str) -> str:
    """A set of tiles has many spellings, and the tables use one."""
    return format_set(parse_faces(tiles))


def _number(value: Any, type_: ColumnType) -> int | float:
    """One that Arrow can compare with the column."""
    if not isinstance(value, numbers.Integral):
        return float(value)
    if type_ is not FLOAT and _INT64.min <= int(value) <= _INT64.max:
        return int(value)
    return float(max(-sys.float_info.max, min(int(value), sys.float_info.max)))


def _period(name: str, value: Any) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and last instant of a time: "2020-01" is a whole month, and a date a whole day."""
    try:
        if not isinstance(value, str | dt.date | np.datetime64) or _is_null(pd.Timestamp(value)):
            raise ValueError
        first = last = pd.Timestamp(value)
        if first.tz is None and not isinstance(value, dt.datetime):
            period = pd.Period(str(value))
            first, last = period.start_time, period.end_time
        if first.tz is None:
            first, last = first.tz_localize("UTC"), last.tz_localize("UTC")
        return first.tz_convert("UTC").as_unit("us"), last.tz_convert("UTC").as_unit("us")
    except ValueError:
        raise UsageError(
            f"where[{name!r}]: this column holds times, such as '2020-01-31', not {value!r}."
        ) from None


def _any_of(options: list[Condition], values: pa.Array) -> pa.Array:
    if not options:
        return pa.array(np.zeros(len(values), bool))
    return reduce(pc.or_, (option(values) for option in options))


def _among(wanted: list[Any], values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        return _among(wanted, values.dictionary).take(values.indices).fill_null(False)
    if pa.types.is_integer(values.type):
        limits = np.iinfo(values.type.to_pandas_dtype())
        wanted = [int(v) for v in wanted if limits.min <= v <= limits.max and v == int(v)]
    choices = pa.array(wanted, values.type)
    if len(choices) == 1:  # several times faster than a hash table
        return pc.equal(values, choices[0]).fill_null(False)
    return pc.is_in(values, choices)


def _between(low: Any, high: Any, values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        return _between(low, high, values.dictionary).take(values.indices).fill_null(False)
    if isinstance(low, float) or isinstance(high, float):
        values = values.cast(pa.float64(), safe=False)
    mask = pc.is_valid(values)
    for compare, bound in ((pc.greater_equal, low), (pc.less_equal, high)):
        if bound is not None:
            mask = pc.and_kleene(mask, compare(values, bound))
    return mask
