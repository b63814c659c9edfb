"""Thrift's compact encoding, as far as Parquet's page headers and footer need it.

A struct is a dict from field numbers, ascending, to values. A plain `int` is an i32 or an enum.
"""

from typing import Any

_TRUE, _FALSE, _BYTE, _I32, _I64, _BINARY, _LIST, _STRUCT = 1, 2, 3, 5, 6, 8, 9, 12


class Byte(int):
    pass


class Long(int):
    pass


_TYPES = {
    bool: _TRUE,
    Byte: _BYTE,
    int: _I32,
    Long: _I64,
    bytes: _BINARY,
    list: _LIST,
    dict: _STRUCT,
}


def encode_struct(fields: dict[int, Any]) -> bytes:
    """Fields whose value is None are left out."""
    _add(out := bytearray(), _STRUCT, fields)
    return bytes(out)


def varint(number: int) -> bytes:
    _add_varint(out := bytearray(), number)
    return bytes(out)


def _add_varint(out: bytearray, number: int) -> None:
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    out.append(number)


def _add(out: bytearray, type_: int, value: Any) -> None:
    if type_ == _I32 or type_ == _I64:
        _add_varint(out, value << 1 ^ value >> 63)
    elif type_ == _STRUCT:
        previous = 0
        for number, item in value.items():
            if item is not None:
                item_type = _FALSE if item is False else _TYPES[type(item)]
                out.append(number - previous << 4 | item_type)  # which is all there is to a bool
                _add(out, item_type, item)
                previous = number
        out.append(0)
    elif type_ == _BINARY:
        _add_varint(out, len(value))
        out += value
    elif type_ == _LIST:
        item_type = _TYPES[type(value[0])]
        out.append(min(len(value), 15) << 4 | item_type)
        if len(value) >= 15:
            _add_varint(out, len(value))
        for item in value:
            _add(out, item_type, item)
    elif type_ == _BYTE:
        out.append(value)
