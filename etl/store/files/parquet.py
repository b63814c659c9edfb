"""Writing a table as Parquet.

pyarrow's writer spends some 10 ns on each value, which for the tables of turns and events would
be two fifths of a conversion. So those get their pages from `pages`, and their headers and footer
from here, in the format's most common forms. The field numbers are those of `parquet.thrift`.
"""

import base64
import struct
from typing import Any, BinaryIO

import pyarrow as pa

from etl.store.files.pages import encode_column
from etl.store.files.thrift import Byte, Long, encode_struct

_MAGIC = b"PAR1"
_BOOLEAN, _INT32, _INT64, _BYTE_ARRAY = 0, 1, 2, 6
_PLAIN, _RLE, _RLE_DICTIONARY = 0, 3, 8
_DATA_PAGE, _DICTIONARY_PAGE = 0, 2
_UTF8, _INT_8, _INT_16 = 0, 15, 16
_ZSTD, _LEVEL = 6, 1

_DIRECT_FROM_ROWS = 10_000  # below that, our Python for each column costs more than it saves

_POOL = pa.system_memory_pool()  # Arrow's own pool holds on to what is freed

Struct = dict[int, Any]


def write_parquet(rows: pa.Table, file: BinaryIO) -> None:
    if len(rows) >= _DIRECT_FROM_ROWS and all(map(_physical_type_is_known, rows.schema.types)):
        _write_directly(rows, file)
    else:
        import pyarrow.parquet as pq

        pq.write_table(rows, file, compression="zstd", compression_level=_LEVEL)


def _physical_type_is_known(type_: pa.DataType) -> bool:
    """Times and decimals are in the small tables only, where pyarrow's statistics are of use."""
    type_ = type_.value_type if pa.types.is_dictionary(type_) else type_
    return type_ in (pa.string(), pa.bool_()) or bool(pa.types.is_signed_integer(type_))


def _write_directly(rows: pa.Table, file: BinaryIO) -> None:
    codec, chunks, at = pa.Codec("zstd", _LEVEL), [], file.write(_MAGIC)
    for field, column in zip(rows.schema, rows.columns, strict=True):
        array = (
            column.chunk(0) if column.num_chunks == 1 else pa.concat_arrays(column.chunks, _POOL)
        )
        chunk = _write_column(field, array, codec, file, at)
        chunks.append(chunk)
        at += chunk[7]
    size, count = Long(sum(chunk[6] for chunk in chunks)), Long(len(rows))
    metadata = {**(rows.schema.metadata or {})}
    metadata[b"ARROW:schema"] = base64.b64encode(rows.schema.serialize())
    footer = encode_struct(
        {
            1: 2,  # version
            2: [{4: b"schema", 5: len(chunks)}, *map(_schema_element, rows.schema)],
            3: count,
            4: [
                {1: [{2: Long(0), 3: chunk} for chunk in chunks], 2: size, 3: count}
            ],  # one row group
            5: [{1: key, 2: value} for key, value in metadata.items()],
            6: b"mjlog-etl",  # created_by
            7: [{1: {}}] * len(chunks),  # each column sorts as its type does
        }
    )
    file.write(footer + struct.pack("<I", len(footer)) + _MAGIC)


def _write_column(
    field: pa.Field, array: pa.Array, codec: pa.Codec, file: BinaryIO, start: int
) -> Struct:
    """Write a column's pages at `start`, and return its ColumnMetaData."""
    written = unpacked = 0

    def write_page(type_: int, body: bytes, details: Struct) -> None:
        nonlocal written, unpacked
        packed = codec.compress(body, asbytes=True)
        header = encode_struct({1: type_, 2: len(body), 3: len(packed), **details})
        written += file.write(header) + file.write(packed)
        unpacked += len(header) + len(body)

    dictionary, pages = encode_column(array, field.nullable)
    if dictionary:
        write_page(_DICTIONARY_PAGE, dictionary[1], {7: {1: dictionary[0], 2: _PLAIN}})
    data_start, encoding = start + written, _RLE_DICTIONARY if dictionary else _PLAIN
    for count, body in pages:
        write_page(_DATA_PAGE, body, {5: {1: count, 2: encoding, 3: _RLE, 4: _RLE}})
    return {
        1: _schema_element(field)[1],
        2: sorted({_PLAIN, _RLE, encoding}),
        3: [field.name.encode()],
        4: _ZSTD,
        5: Long(len(array)),
        6: Long(unpacked),
        7: Long(written),
        9: Long(data_start),
        11: Long(start) if dictionary else None,
    }


def _schema_element(field: pa.Field) -> Struct:
    """Its type, whether it is optional, its name, and its converted and logical types."""
    element: Struct = {1: _BOOLEAN, 3: int(field.nullable), 4: field.name.encode()}
    if pa.types.is_integer(field.type):
        width = field.type.bit_width
        element[1] = _INT64 if width == 64 else _INT32
        if width < 32:
            element |= {6: _INT_8 if width == 8 else _INT_16, 10: {10: {1: Byte(width), 2: True}}}
    elif field.type != pa.bool_():
        element |= {1: _BYTE_ARRAY, 6: _UTF8, 10: {1: {}}}
    return element
