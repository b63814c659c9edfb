"""Tables as CSV, safe to open in a spreadsheet, and back with their types."""

import codecs
import io
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from etl.mahjong.sites import JAPAN
from etl.tables.schema import schema_of

FREE_TEXT = ("name", "source", "message")  # CSV may put a quote before these
_FORMULA_START = r"^(['\t\r\n]|\s*[=+\-@\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}])"  # also in full width
_MOST_DECIMALS = 6


def write_csv(rows: pa.Table) -> bytes:
    for index, field in enumerate(rows.schema):
        if field.type == pa.float64():
            rows = rows.set_column(index, field.name, _with_a_point(rows[index]))
        elif pa.types.is_timestamp(field.type):
            rows = rows.set_column(index, field.name, _as_text(rows[index]))
    sink = io.BytesIO()
    sink.write(codecs.BOM_UTF8)  # or Excel reads the names in the system's code page
    csv.write_csv(_replace_in_free_text(rows, _FORMULA_START, r"'\1"), sink)
    return sink.getvalue()


def _as_text(times: pa.ChunkedArray) -> pa.Array:
    """Arrow would look the zone up in a database, which Windows lacks."""
    seconds = times.cast(pa.timestamp("s")).cast(pa.int64()).to_pylist()
    texts = [None if each is None else str(datetime.fromtimestamp(each, JAPAN)) for each in seconds]
    return pa.array(texts, pa.string())


def _with_a_point(floats: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow writes 1500.0 as `1500`, and readers that guess types then take it for an integer."""
    values = floats.drop_null().to_numpy()
    if np.all(np.abs(values) < 1e9):
        for decimals in range(1, _MOST_DECIMALS + 1):
            if np.array_equal(values.round(decimals), values):
                return floats.cast(pa.decimal128(18, decimals))
    return floats


def read_csv(table: str, data: pa.Buffer, columns: list[str]) -> pa.Table:
    """Categories come as plain text."""
    schema = schema_of(table)
    plain = {f.name: pa.string() if pa.types.is_dictionary(f.type) else f.type for f in schema}
    conversion = csv.ConvertOptions(
        column_types=plain,
        include_columns=columns,
        null_values=[""],  # a player may be called NA or null
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    parsing = csv.ParseOptions(newlines_in_values=any(name in plain for name in FREE_TEXT))
    rows = csv.read_csv(pa.BufferReader(data), parse_options=parsing, convert_options=conversion)
    return _replace_in_free_text(rows, "^'", "")


def _replace_in_free_text(rows: pa.Table, pattern: str, replacement: str) -> pa.Table:
    """A quote before a name keeps a spreadsheet from running it as a formula."""
    for index, field in enumerate(rows.schema):
        if field.name in FREE_TEXT:
            values = pc.replace_substring_regex(
                rows[index], pattern, replacement, max_replacements=1
            )
            rows = rows.set_column(index, field, values)
    return rows
