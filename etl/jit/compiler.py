"""The two decorators of compiled code. Numba is loaded only when a kernel first runs.

`@kernel` marks an entry point from Python. `@compiled` marks what kernels call; from Python
it stays a plain function. Neither may allocate, so callers pass in every record and array.

A kernel is built by `linker` on the numba versions that it was tested with, and by `fallback`
on any other, or with MJLOG_ETL_LINKER=0. With NUMBA_DISABLE_JIT=1, `interpreter` runs it.
"""

import importlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, update_wrapper
from importlib.resources import files
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

from etl.jit import interpreter
from etl.jit.cache import cache_folder, is_writable
from etl.jit.code_hash import code_hash

P = ParamSpec("P")
R = TypeVar("R")

LINKER_VERSIONS = tuple(f"0.{minor}" for minor in range(60, 69))
"""The numba releases whose private parts `linker` is known to fit."""

announce = True
"""Whether a kernel says so on stderr when it has to compile."""

_INTERPRETED = os.environ.get("NUMBA_DISABLE_JIT", "") not in ("", "0")
_CODE_SETTINGS = (
    "BOUNDSCHECK",
    "OPT",
    "CPU_NAME",
    "CPU_FEATURES",
    "LOOP_VECTORIZE",
    "SLP_VECTORIZE",
)

_unregistered: list[Callable[..., Any]] = []
_loading = threading.RLock()


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call this function, with every argument. Integers are widened to int64."""
    if _INTERPRETED:
        return interpreter.with_plain_numbers(function)
    _unregistered.append(function)
    return function


def never_inlined(function: Callable[P, R]) -> Callable[P, R]:
    """`compiled`, but always a call. That shortens compiling, if it is called from many places."""
    vars(function)["never_inlined"] = True
    return compiled(function)


class Kernel(Generic[P, R]):
    """A function that is compiled on its first call, and then cached on disk."""

    def __init__(self, function: Callable[P, R]) -> None:
        update_wrapper(self, function)
        self._function = function
        self._dispatcher: Callable[P, R] | None = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._dispatcher is None:
            with _loading:
                self._dispatcher = self._dispatcher or self._load()
        return self._dispatcher(*args, **kwargs)

    @property
    def is_cached(self) -> bool:
        if _INTERPRETED:
            return True
        saved = self._folder.rglob("*") if self._folder else ()
        return any(path.suffix in (".code", ".nbc") for path in saved)

    @cached_property
    def _folder(self) -> Path | None:
        return cache_folder(self._function.__name__, _toolchain(), code_hash(self._function))

    def _load(self) -> Callable[P, R]:
        if _INTERPRETED:
            return interpreter.as_kernel(self._function)
        if not self.is_cached:
            _announce_once(is_writable(self._folder))
        dispatcher: Callable[P, R] = make_dispatcher(self._function, self._folder)
        return dispatcher


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Compile this function as an entry point. A call costs microseconds: enter per game."""
    return Kernel(function)


def make_dispatcher(function: Callable[..., Any], folder: Path | None) -> Any:
    """What compiles and calls a kernel, with its cache in `folder`."""
    with _loading:
        builder = importlib.import_module(f"etl.jit.{builder_name()}")
        while _unregistered:
            builder.register(_unregistered.pop())
        return builder.make_dispatcher(function, folder)


@cache
def builder_name() -> str:
    is_tested = ".".join(_numba_version().split(".")[:2]) in LINKER_VERSIONS
    return "linker" if is_tested and os.environ.get("MJLOG_ETL_LINKER") != "0" else "fallback"


@cache
def _numba_version() -> str:
    from importlib.metadata import version

    return version("numba")


@cache
def _toolchain() -> tuple[object, ...]:
    """All that shapes a kernel besides its own code. These modules are imported just after."""
    sources = [files("etl.jit") / f"{name}.py" for name in (builder_name(), "intrinsics")]
    settings = [os.environ.get(f"NUMBA_{name}") for name in _CODE_SETTINGS]
    return _numba_version(), *settings, *(source.read_bytes() for source in sources)


@contextmanager
def silence() -> Iterator[None]:
    """Compile without saying so."""
    global announce
    before, announce = announce, False
    try:
        yield
    finally:
        announce = before


def _announce_once(can_cache: bool) -> None:
    global announce
    if announce:
        announce = False
        time = "about half a minute" if builder_name() == "linker" else "a minute or two"
        later = "later runs reuse it" if can_cache else "set MJLOG_ETL_CACHE to keep the result"
        print(f"mjlog-etl: compiling, {time}; {later}.", file=sys.stderr, flush=True)
