"""An Arrow column as the bodies of Parquet pages, with next to no work for each value.

Parquet's bit packing, at a width of 1, 8 or 16, is the very layout of an Arrow bitmap or array.
So nulls, booleans, categories and small integers go to the compressor nearly as they are.
"""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from etl.jit.compiler import kernel
from etl.jit.records import Array, copy_block
from etl.store.files.thrift import varint

PAGE_ROWS = 1 << 16
_BLOCK = 32


class Encoded(NamedTuple):
    dictionary: tuple[int, bytes] | None  # its number of values, and its page
    pages: Iterator[tuple[int, bytes]]  # likewise; with a dictionary they hold indices


def encode_column(column: pa.Array, nullable: bool) -> Encoded:
    if column.null_count and not nullable:
        raise ValueError("a column that may not be null has nulls")
    valid = _bits(column, 0) if column.null_count else None
    dictionary = None
    values: Any
    if pa.types.is_dictionary(column.type):
        dictionary = len(column.dictionary), _plain_strings(*_strings(column.dictionary, None))
        values = _as_indices(_numbers(column.indices, valid), len(column.dictionary))
    elif pa.types.is_string(column.type):
        values, characters = _strings(column, valid)
    elif pa.types.is_boolean(column.type):
        values = _bits(column, 1) if valid is None else _bits(column, 1)[valid]
    else:
        values = _numbers(column, valid)
        if values.itemsize < 4 and len(values):  # Parquet has no integer this narrow
            low, high = int(values.min()), int(values.max())
            dictionary = high + 1 - low, np.arange(low, high + 1, dtype="<i4").tobytes()
            values = _as_indices(values - values.dtype.type(low), high + 1 - low)

    def body(start: int, end: int) -> bytes:
        if dictionary is not None:
            return bytes([8 * values.itemsize]) + _packed_run(values[start:end])
        if pa.types.is_string(column.type):
            return _plain_strings(values[start : end + 1], characters)
        chunk: NDArray[Any] = values[start:end]
        return (np.packbits(chunk, bitorder="little") if chunk.dtype == bool else chunk).tobytes()

    def pages() -> Iterator[tuple[int, bytes]]:
        end = 0
        for first in range(0, len(column), PAGE_ROWS):
            rows = min(PAGE_ROWS, len(column) - first)
            if valid is None:
                start, end, levels = end, end + rows, varint(rows << 1) + b"\1"
            else:
                present = valid[first : first + rows]
                start, end, levels = end, end + int(np.count_nonzero(present)), _packed_run(present)
            yield rows, (struct.pack("<I", len(levels)) + levels) * nullable + body(start, end)

    return Encoded(dictionary, pages())


def _packed_run(values: NDArray[Any]) -> bytes:
    """One bit-packed run, which is a whole number of groups of eight."""
    if not len(values):
        return b""
    header = varint((len(values) + 7) // 8 << 1 | 1)
    if values.dtype == bool:
        return header + np.packbits(values, bitorder="little").tobytes()
    return b"".join([header, values.data, bytes(-len(values) % 8 * values.itemsize)])


def _as_indices(codes: NDArray[Any], count: int) -> NDArray[Any]:
    return codes.astype("u1" if count <= 1 << 8 else "<u2" if count <= 1 << 16 else "<u4")


def _bits(array: pa.Array, buffer: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(array.buffers()[buffer], np.uint8)
    bits = np.unpackbits(packed, count=array.offset + len(array), bitorder="little")
    return bits[array.offset :].view(bool)


def _numbers(array: pa.Array, valid: NDArray[np.bool_] | None) -> NDArray[Any]:
    dtype = np.dtype(f"<i{array.type.byte_width}")
    values = np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)
    return values if valid is None else values[valid]


def _strings(array: pa.Array, valid: NDArray[np.bool_] | None) -> tuple[NDArray[Any], NDArray[Any]]:
    """The offsets and the characters of the strings that are not null."""
    if valid is not None:
        array = array.drop_null()
    _, offsets, characters = array.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(array) + 1, 4 * array.offset)
    return bounds, np.frombuffer(characters or b"", np.uint8)


def _plain_strings(offsets: NDArray[Any], characters: NDArray[Any]) -> bytes:
    size = int(offsets[-1] - offsets[0]) + 4 * (len(offsets) - 1)
    page = np.empty(size + _BLOCK, np.uint8)
    offsets.flags.writeable = characters.flags.writeable = False  # or numba compiles for both
    _put_lengths_first(offsets, characters, page)
    return page[:size].tobytes()


@kernel
def _put_lengths_first(offsets: Array[int], characters: Array[int], page: Array[int]) -> None:
    at = 0
    for index in range(len(offsets) - 1):
        start = offsets[index]
        length = offsets[index + 1] - start
        for byte in range(4):
            page[at + byte] = length >> 8 * byte & 0xFF
        if length <= _BLOCK and start + _BLOCK <= len(characters):
            copy_block(page, at + 4, characters, start, _BLOCK)  # a fixed size copies faster
        else:
            copy_block(page, at + 4, characters, start, length)
        at += 4 + length
