"""From a buffer of rows to Arrow columns. They own copies, so the buffer can be used again."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from etl.jit.compiler import kernel
from etl.jit.records import Array, copy_block
from etl.mahjong.tiles import NONE
from etl.tables.column import BOOL, Column
from etl.tables.schema import labels_array

_SLACK = 32


def column_to_arrow(
    field: NDArray[Any], column: Column, type_: pa.DataType, text: NDArray[Any]
) -> pa.Array:
    values = field.astype(column.type.name) if pa.types.is_integer(type_) else field.copy()
    buffers = [_bitmap(values != NONE) if column.nullable else None]
    if column.type.name == "string":
        offsets = np.empty(len(values) + 1, np.int32)
        characters = np.empty(_measure(values, offsets) + _SLACK, np.uint8)
        _gather(values, text, characters)
        buffers += [pa.py_buffer(offsets), pa.py_buffer(characters)]
    else:
        buffers.append(_bitmap(values) if column.type is BOOL else pa.py_buffer(values))
    if column.type.labels:
        labels = labels_array(column.type.labels)
        return pa.DictionaryArray.from_buffers(type_, len(values), buffers, labels)
    return pa.Array.from_buffers(type_, len(values), buffers)


def repeated(column: pa.ChunkedArray, counts: NDArray[Any]) -> pa.Array:
    """Each value as often as `counts` says. None may be null."""
    values = column.combine_chunks()
    if not pa.types.is_dictionary(values.type):
        return pa.array(np.repeat(values.to_numpy(), counts))
    codes = np.repeat(values.indices.to_numpy(), counts)
    return pa.DictionaryArray.from_arrays(codes, values.dictionary, safe=False)


def _bitmap(flags: NDArray[Any]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


@kernel
def _measure(spans: Array[int], offsets: Array[int]) -> int:
    """The length of all the strings. `offsets` gets where each one starts and ends."""
    total = offsets[0] = 0
    for index in range(len(spans)):
        total += 0 if spans[index] == NONE else spans[index] & 0xFFFF
        offsets[index + 1] = total
    return total


@kernel
def _gather(spans: Array[int], text: Array[int], out: Array[int]) -> None:
    at = 0
    for index in range(len(spans)):
        start, length = max(spans[index], 0) >> 16, max(spans[index], 0) & 0xFFFF
        # Whole blocks copy faster than exact lengths; the next string overwrites the excess.
        copy_block(out, at, text, start, _SLACK)
        for step in range(_SLACK, length, _SLACK):
            copy_block(out, at + step, text, start + step, _SLACK)
        at += length
