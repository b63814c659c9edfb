"""Structured records, the data of compiled code, declared as annotated classes.

A record class is never instantiated. It gives numpy a layout, and mypy the field names.
`int` is int64. `Annotated[int, "i1"]` narrows it, and `Annotated[Array[int], 34, "i1"]` is a
fixed array. A field must not be named like an attribute of `numpy.void` (`round`, `size`).
"""

from typing import Annotated, Any, Protocol, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


class Array(Protocol[T]):
    """An array as compiled code sees it."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...
    def __len__(self) -> int: ...


class Record:
    """The base of record classes."""

    @classmethod
    def layout(cls) -> list[tuple[str, Any]]:
        hints = get_type_hints(cls, include_extras=True)
        return [(name, _field_type(hint)) for name, hint in hints.items()]


class _Item(np.void):  # type: ignore[misc]
    """A record in Python, with its fields as attributes. `numpy.record` copies nested ones."""

    def __getattr__(self, name: str) -> Any:
        if name not in (self.dtype.names or ()):
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def dtype_with(fields: list[tuple[str, Any]]) -> np.dtype[Any]:
    """Fields at their natural alignment, which numpy forgets for a nested `_Item`."""
    if hidden := [name for name, _ in fields if hasattr(np.void, name)]:
        raise TypeError(f"numpy's own attributes would hide the fields {hidden}")
    formats = [np.dtype(type_) for _, type_ in fields]
    alignments = [8 if format_.base.names else format_.alignment for format_ in formats]
    offsets, end = [], 0
    for format_, alignment in zip(formats, alignments, strict=True):
        offsets.append(end + -end % alignment)
        end = offsets[-1] + format_.itemsize
    layout: Any = {"names": [name for name, _ in fields], "formats": formats, "offsets": offsets}
    return np.dtype((_Item, layout | {"itemsize": end + -end % max(alignments)}))


_dtypes: dict[type[Record], np.dtype[Any]] = {}


def dtype_of(record: type[Record]) -> np.dtype[Any]:
    if record not in _dtypes:
        _dtypes[record] = dtype_with(record.layout())
    return _dtypes[record]


def offset_of(record: type[Record], *path: str) -> int:
    """Where a field starts, in bytes. `path` leads to it through nested records."""
    dtype: Any = dtype_of(record)
    offset = 0
    for name in path:
        dtype, start = dtype.fields[name]
        offset += start
    return offset


def _field_type(hint: Any) -> Any:
    if get_origin(hint) is not Annotated:
        scalars = {int: "i8", bool: "?", float: "f8"}
        return scalars.get(hint) or dtype_of(hint)
    base, *details = get_args(hint)
    if get_origin(base) is not Array:
        return details[0]
    length, *item = details
    return (item[0] if item else _field_type(get_args(base)[0]), (length,))


R = TypeVar("R", bound=Record)


def new_array(record: type[Record], length: int) -> NDArray[Any]:
    """`length` zeroed records."""
    return np.zeros(length, dtype_of(record))


def new(record: type[R]) -> R:
    """One zeroed record."""
    return cast(R, new_array(record, 1)[0])


def boxed(record: R) -> Array[R]:
    """A record from `new` as an array of one, which is how a kernel should be given it.

    Passed bare, a record has its whole layout described anew on every call: up to 2 ms.
    """
    item: Any = record
    box = item.base
    if not isinstance(box, np.ndarray) or box.shape != (1,) or box.itemsize != item.itemsize:
        raise TypeError("only a record from `new` can be boxed; this one is part of something")
    return cast(Array[R], box)


def clear(record: Record) -> None:
    """Zero a record. Compiled code can call this too."""
    item: Any = record
    for name in item.dtype.names:
        item[name] = np.zeros((), item.dtype[name])


def prefetch(record: Record) -> None:
    """Start to load a record into the processor's cache. Only compiled code does anything."""


def copy_block(target: Array[int], at: int, source: Array[int], start: int, length: int) -> None:
    """Copy between two byte arrays. In compiled code this is one memcpy, with no bounds check."""
    for index in range(length):
        target[at + index] = source[start + index]
