"""The entries of `where`: checked once, then applied to the rows of each file."""

import datetime as dt
import itertools
import numbers
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl.errors import UsageError, unknown_name
from etl.mahjong.notation import format_sequence, format_set, in_order, parse_faces
from etl.mahjong.sites import JAPAN
from etl.mahjong.tiles import FACES, KINDS, kind_of_face
from etl.tables.column import BOOL, DATE, FLOAT, TEXT, TIME, Column, ColumnType

_INT64 = np.iinfo(np.int64)
_RED_OF = {kind_of_face(face): face for face in range(KINDS, FACES)}
_PLAIN_FIVE = re.compile(r"5(?=\d*[mps])")


@dataclass(frozen=True)
class Condition:
    """What one entry lets through. Called with a column, it gives a mask without nulls."""

    values: tuple[Any, ...] = ()
    ranges: tuple[tuple[Any, Any], ...] = ()  # inclusive, and open at None
    null: bool = False
    pattern: str = ""  # a regular expression for more texts

    def __call__(self, column: pa.Array) -> pa.Array:
        masks = [_between(low, high, column) for low, high in self.ranges]
        if self.pattern:
            masks.append(pc.match_substring_regex(column, self.pattern).fill_null(False))
        if self.values or not masks:
            masks.append(_among(self.values, column))
        return reduce(pc.or_, [*masks, pc.is_null(column)] if self.null else masks)

    def takes(self, value: Any) -> bool:
        return self.null if value is None else self.takes_any(value, value)

    def takes_any(self, first: Any, last: Any) -> bool:
        """Whether it lets some value from `first` to `last` through."""
        return any(first <= value <= last for value in self.values) or any(
            (low is None or low <= last) and (high is None or first <= high)
            for low, high in self.ranges
        )


def condition_for(name: str, column: Column, wanted: object) -> Condition:
    """A tuple is an inclusive range, any other collection is membership, and None is null."""
    type_ = column.type
    if isinstance(wanted, tuple):
        return _range(name, type_, wanted)
    given = _listed(wanted)
    present = [value for value in given if not _is_null(value)]
    null = len(present) < len(given)
    if type_ in (TIME, DATE):
        return Condition(ranges=tuple(_period(name, type_, value) for value in present), null=null)
    values = [_checked(name, type_, value) for value in present]
    if type_.is_tile_set:
        values = [spelling for tiles in values for spelling in _spellings(tiles)]
    elif type_.labels:
        values += [label for label in type_.labels if _with_plain_fives(label) in values]
    elif type_ is TEXT:
        return Condition(tuple(values), null=null, pattern=_with_any_fives(values))
    return Condition(tuple(values), null=null)


def _with_any_fives(texts: Iterable[str]) -> str:
    """A pattern for those sequences, melds or lists of actions in which a five could be red."""
    patterns = [_PLAIN_FIVE.sub("[05]", re.escape(t)) for t in texts if _PLAIN_FIVE.search(t)]
    return f"^(?:{'|'.join(patterns)})$" if patterns else ""


def _with_plain_fives(label: str) -> str:
    """`5p` for `0p`, and `chi:45p` for `chi:40p`."""
    return re.sub(r"0(?=\d?[mps]$)", "5", label)


def _spellings(tiles: str) -> set[str]:
    """How the tables may spell a set: short or tile by tile, and with any five red."""
    faces = [{face, _RED_OF.get(face, face)} for face in parse_faces(tiles)]
    sets = map(in_order, itertools.product(*faces))
    return {spell(each) for each in sets for spell in (format_set, format_sequence)}


def _listed(wanted: Any) -> list[Any]:
    if isinstance(wanted, np.ndarray) and not wanted.ndim:
        wanted = wanted[()]
    several = isinstance(wanted, Iterable) and not isinstance(wanted, str | bytes | Mapping)
    return list(wanted) if several else [wanted]


def _range(name: str, type_: ColumnType, bounds: tuple[Any, ...]) -> Condition:
    advice = f"To match any of several values, give a list: {list(bounds)!r}."
    if len(bounds) != 2:
        raise UsageError(f"where[{name!r}]: a tuple is a range (low, high). {advice}")
    if (type_.name in ("string", "category")) and not type_.ordered:
        raise UsageError(f"where[{name!r}]: a tuple is a range, and {name} has no order. {advice}")

    def limit(end: int) -> Any:
        if _is_null(bounds[end]):
            return None
        if type_ in (TIME, DATE):
            return _period(name, type_, bounds[end])[end]
        value = _checked(name, type_, bounds[end])
        return type_.labels.index(value) if type_.labels else value

    low, high = limit(0), limit(1)
    if low is not None and high is not None and low > high:
        raise UsageError(f"where[{name!r}]: the range {bounds!r} runs backwards. {advice}")
    if type_.labels:
        return Condition(type_.labels[low : None if high is None else high + 1])
    return Condition(ranges=((low, high),))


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


def _number(value: Any, type_: ColumnType) -> int | float:
    """One that Arrow can compare with the column."""
    if not isinstance(value, numbers.Integral):
        return float(value)
    if type_ is not FLOAT and _INT64.min <= int(value) <= _INT64.max:
        return int(value)
    return float(max(-sys.float_info.max, min(int(value), sys.float_info.max)))


def _period(name: str, type_: ColumnType, value: Any) -> tuple[Any, Any]:
    """The first and last instant or day of a time. "2020-01" is a whole month, in Japan."""
    try:
        if not isinstance(value, str | dt.date | np.datetime64) or _is_null(pd.Timestamp(value)):
            raise ValueError
        ends = [pd.Timestamp(value)] * 2
        if ends[0].tz is None and not isinstance(value, dt.datetime):
            period = pd.Period(str(value))
            ends = [period.start_time, period.end_time]
        first, last = (
            (end.tz_convert(JAPAN) if end.tz else end.tz_localize(JAPAN)).as_unit("us")
            for end in ends
        )
        return (first.date(), last.date()) if type_ is DATE else (first, last)
    except ValueError:
        raise UsageError(
            f"where[{name!r}]: this column holds times, such as '2020-01-31', not {value!r}."
        ) from None


def _among(wanted: Sequence[Any], values: pa.Array) -> pa.Array:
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
    if isinstance(low, float) or isinstance(high, float):
        values = values.cast(pa.float64(), safe=False)
    mask = pc.is_valid(values)
    for compare, bound in ((pc.greater_equal, low), (pc.less_equal, high)):
        if bound is not None:
            if isinstance(bound, dt.date):  # a zone of its own would be looked up in a database
                bound = pa.scalar(bound, values.type)
            mask = pc.and_kleene(mask, compare(values, bound))
    return mask
