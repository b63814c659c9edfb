"""The parts of formats 1 and 2, read as format 3 would have them. A file shows which it is."""

import codecs
import re
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from etl.mahjong.labels import TILE_CLASSES
from etl.tables.schema import as_declared

_TILE_CLASSES = dict(zip(("1/9", "2/8", "3/7", "4/6", "5", "honor"), TILE_CLASSES, strict=True))


def is_older_csv(data: Any) -> bool:
    return bytes(data[: len(codecs.BOM_UTF8)]) != codecs.BOM_UTF8


def is_older_parquet(schema: pa.Schema) -> bool:
    return not any(b"description" in (field.metadata or ()) for field in schema)


def in_newest_form(table: str, rows: pa.Table) -> pa.Table:
    """The same columns, in the types and spellings of today."""
    for index, name in enumerate(rows.column_names):
        if respell := _RESPELLINGS.get(name):
            values = rows[index].combine_chunks().dictionary_encode()
            words = pa.array(list(map(respell, values.dictionary.to_pylist())), pa.string())
            rows = rows.set_column(index, name, words.take(values.indices))
    if {"yakuman", "limit_name"} <= {*rows.column_names}:
        rows = _with_counted_yakuman(rows)
    return as_declared(table, rows)


def _with_counted_yakuman(wins: pa.Table) -> pa.Table:
    """One counted from 13 han was stored as 0."""
    is_yakuman = pc.equal(wins["limit_name"].cast(pa.string()), "yakuman").fill_null(False)
    counts = pc.max_element_wise(wins["yakuman"], is_yakuman.cast(wins["yakuman"].type))
    return wins.set_column(wins.column_names.index("yakuman"), "yakuman", counts)


def _tile_by_tile(kinds: str) -> str:
    suits = re.findall(r"(\d+)(\D)", kinds)
    return "".join(number + suit for numbers, suit in suits for number in numbers)


_RESPELLINGS: dict[str, Callable[[str], str]] = {
    "waits": _tile_by_tile,
    "tile_class": lambda label: _TILE_CLASSES.get(label, label),
}
