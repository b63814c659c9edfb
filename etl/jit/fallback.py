"""The safe way to build a kernel: numba's documented calls only, at a longer compile time."""

import pickle
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.extending import overload

from etl.jit import intrinsics  # noqa: F401
from etl.jit.cache import is_writable

_copies: list[tempfile.TemporaryDirectory[str]] = []  # removed when the process ends


def register(function: Callable[..., Any]) -> None:
    """Teach numba to call a `@compiled` function, with its integers widened."""
    body = numba.njit(error_model="numpy")(function)

    def caller_for(*given: Any) -> Any:
        names = [f"a{index}" for index in range(len(given))]
        passed = (
            f"int64({name})" if isinstance(type_, numba.types.Integer) else name
            for name, type_ in zip(names, given, strict=True)
        )
        source = f"lambda {', '.join(names)}: body({', '.join(passed)})"
        return eval(source, {"body": body, "int64": numba.int64, "__name__": __name__})

    overload(function, strict=False)(caller_for)


def make_dispatcher(function: Callable[..., Any], folder: Path | None) -> Any:
    if folder is not None and not is_writable(folder):
        folder = _writable_copy(folder)
    config: Any = numba.config
    users_folder, config.CACHE_DIR = config.CACHE_DIR, str(folder or "")
    try:
        dispatcher = numba.njit(cache=folder is not None, nogil=True, error_model="numpy")(function)
    finally:
        config.CACHE_DIR = users_folder

    def call(*arguments: Any, **named: Any) -> Any:
        try:
            return dispatcher(*arguments, **named)
        except (pickle.UnpicklingError, EOFError):  # a file of the cache is cut off
            for path in folder.rglob("*.nb[ci]") if folder else ():
                path.unlink(missing_ok=True)
            return dispatcher(*arguments, **named)

    return call


def _writable_copy(folder: Path) -> Path | None:
    """Numba reads no cache that it cannot write to."""
    with suppress(OSError):
        _copies.append(tempfile.TemporaryDirectory())
        copy = Path(_copies[-1].name)
        for path in folder.glob("*/*.nb[ci]"):
            (copy / path.parent.name).mkdir(exist_ok=True)
            shutil.copyfile(path, copy / path.parent.name / path.name)
        return copy
    return None
