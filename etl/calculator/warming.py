"""Functions that run as plain Python for a few hands, and as machine code for many."""

from collections.abc import Callable
from typing import Generic, ParamSpec

from etl.jit import compiler

P = ParamSpec("P")

PLAIN_CALLS = 200
"""By then plain Python has cost about as much time as loading numba would."""


class CompiledWhenBusy(Generic[P]):
    """A decorator for a kernel that a single question should not have to wait for."""

    def __init__(self, function: Callable[P, None]) -> None:
        self._plain, self._kernel, self._calls = function, compiler.kernel(function), 0

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> None:
        self._calls += 1
        if self._calls <= PLAIN_CALLS:
            self._plain(*args, **kwargs)
        elif self._calls == PLAIN_CALLS + 1:
            with compiler.silence():  # it compiles in seconds, in the midst of the caller's output
                self._kernel(*args, **kwargs)
        else:
            self._kernel(*args, **kwargs)
