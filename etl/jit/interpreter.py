"""Kernels run as plain Python, for NUMBA_DISABLE_JIT=1: slow, but open to a debugger.

Compiled code widens a small integer to int64 before it computes, while numpy would let
`1 << np.int8(33)` overflow. So here every number that a kernel reads becomes a Python one.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")


def as_kernel(function: Callable[P, R]) -> Callable[P, R]:
    return _converting(function, _widened)


def with_plain_numbers(function: Callable[P, R]) -> Callable[P, R]:
    return _converting(function, _plain_number)


def _converting(function: Callable[..., Any], convert: Callable[[Any], Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        return _plain_number(function(*map(convert, arguments), **named))

    return call


def _plain_number(value: Any) -> Any:
    return value.item() if isinstance(value, (np.number, np.bool_)) else value


def _widened(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.void)):
        return _Widening(np.asarray(value))
    return _plain_number(value)


class _Widening:
    """An array or a record whose items and fields read as Python numbers."""

    __slots__ = ("_data", "_parts")
    _data: Any
    _parts: dict[Any, Any]  # views of it, which numpy is slow to make

    def __init__(self, data: Any) -> None:
        object.__setattr__(self, "_data", data)
        object.__setattr__(self, "_parts", {})

    def __len__(self) -> int:
        return len(self._data)

    def __getitem__(self, key: Any) -> Any:
        part = self._part(key)
        return part if type(part) is _Widening else part.item()

    def __setitem__(self, key: Any, value: Any) -> None:
        part = self._part(key)
        if type(part) is _Widening:
            part._data[...] = value._data if type(value) is _Widening else value
            return
        try:
            part[...] = value
        except OverflowError:  # compiled code keeps the low bits
            part[...] = np.array(value).astype(part.dtype)

    def __getattr__(self, name: str) -> Any:
        if name in self._parts or name in (self._data.dtype.names or ()):
            return self[name]
        return getattr(self._data, name)

    __setattr__ = __setitem__

    def _part(self, key: Any) -> Any:
        if type(key) is slice:
            return _Widening(self._data[key])
        part = self._parts.get(key)
        if part is None:
            view = self._data[key if type(key) is str else (*np.index_exp[key], ...)]
            part = self._parts[key] = _Widening(view) if view.ndim or view.dtype.names else view
        return part
