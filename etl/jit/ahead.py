"""Compiling on several cores, before the kernels are needed."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from etl.jit import compiler
from etl.jit.cache import cache_root, is_writable
from etl.jit.toolchain import builder_name
from etl.parallel import cores, process_pool
from etl.progress import with_progress

_MOST_HELPERS = 5  # each must load numba first, so more would not be done sooner


def compile_ahead(
    kernels: Sequence[compiler.Kernel[Any, Any]], first_calls: Sequence[Callable[[], object]]
) -> None:
    """Fill the cache with these kernels, by making `first_calls`, which must be picklable.

    The kernels' functions are compiled first: from the start of their list by this process, and
    backwards from later places by its helpers. Then this process makes the first of the calls,
    which should be the longest, and the helpers make the others.
    """
    missing = [kernel.function for kernel in kernels if not kernel.is_cached]
    helpers = min(cores() - 1, _MOST_HELPERS)
    if not missing or not helpers or not is_writable(cache_root()):
        for call in first_calls if missing else ():
            call()
        return
    is_shown = compiler.announce
    compiler.announce_once(can_cache=True)
    builder = compiler.load_builder()
    functions = builder.reached_by(missing) if builder_name() == "linker" else []
    with process_pool(helpers) as pool:
        for helper in range(helpers):
            end = len(functions) * (helper + 2) // (helpers + 1)
            pool.submit(_compile_each, functions[:end][::-1])
        elsewhere = [pool.submit(_call_silently, call) for call in first_calls[1:]]
        steps: list[Callable[[], object]] = [
            *(partial(_compile_each, [function]) for function in functions),
            *first_calls[:1],
            *(future.result for future in elsewhere),
        ]
        for step in with_progress(steps, len(steps), "compiling", "step") if is_shown else steps:
            step()


def _compile_each(functions: list[Callable[..., Any]]) -> None:
    for function in functions:
        compiler.load_builder().compile_as_annotated(function)


def _call_silently(call: Callable[[], object]) -> None:
    with compiler.silence():
        call()
