"""A hash of a function as it is in memory, with all the functions and constants that it uses.

It is the key of a kernel in the cache. Source files would not do: one may have been edited since
it was imported. Comments, docstrings and line numbers are left out, so they cost no compiling.
"""

import dis
import hashlib
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LOAD_CONST, _LOAD_GLOBAL = dis.opmap["LOAD_CONST"], dis.opmap["LOAD_GLOBAL"]


def code_hash(function: Callable[..., Any]) -> str:
    digest = hashlib.sha256()
    for piece in _describe(function, {}):
        digest.update(b"%d:%b" % (len(piece), piece))
    return digest.hexdigest()


def _describe(value: Any, seen: dict[int, int]) -> Iterator[bytes]:
    if isinstance(value, FunctionType | np.ndarray):
        if id(value) in seen:
            yield b"again %d" % seen[id(value)]
            return
        seen[id(value)] = len(seen)
    if isinstance(value, FunctionType):
        cells = tuple(cell.cell_contents for cell in value.__closure__ or ())
        yield f"{value.__module__}.{value.__qualname__}".encode()
        yield from _describe((value.__defaults__, cells, "never_inlined" in vars(value)), seen)
        yield from _describe_code(value.__code__, value.__globals__, seen)
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape, value.strides)).encode()
        yield value.tobytes()
    elif isinstance(value, tuple):
        yield b"tuple %d" % len(value)
        for item in value:
            yield from _describe(item, seen)
    else:
        yield (value.__name__ if isinstance(value, ModuleType) else repr(value)).encode()


def _describe_code(code: CodeType, names: dict[str, Any], seen: dict[int, int]) -> Iterator[bytes]:
    yield code.co_code
    yield repr((code.co_argcount, code.co_names)).encode()
    for operation, argument in _instructions(code):
        if operation == _LOAD_CONST and isinstance(code.co_consts[argument], CodeType):
            yield from _describe_code(code.co_consts[argument], names, seen)
        elif operation == _LOAD_CONST:
            yield repr(code.co_consts[argument]).encode()
        elif operation == _LOAD_GLOBAL:
            value = names.get(code.co_names[argument >> 1])  # None for a built-in
            yield from _describe(value, seen)
            if isinstance(value, ModuleType) and value is not np:
                yield from _describe(tuple(map(vars(value).get, code.co_names)), seen)


def _instructions(code: CodeType) -> Iterator[tuple[int, int]]:
    """Those that load a constant or a global. `dis` would take ten times as long."""
    high = 0
    for operation, low in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        if operation in dis.hasconst:
            yield _LOAD_CONST, high | low
        elif operation == _LOAD_GLOBAL:
            yield operation, high | low
        high = (high | low) << 8 if operation == dis.EXTENDED_ARG else 0
