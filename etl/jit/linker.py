"""The fast way to build a kernel. It rests on numba's private parts; `fallback` does not.

Left to itself, numba links every callee into every caller and optimises the lot again at
each level, and compiles a function anew for each constant that it is called with. Here a
function is compiled once, alone, and only a kernel links and optimises its whole call tree.
"""

import dis
import gc
import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable

from etl.jit import cache as disk
from etl.jit import intrinsics  # noqa: F401

types: Any = numba.core.types

# Nothing allocates, so reference counting would be all cost.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# A call that is not inlined is an indirect one, which some processors cannot predict. Inlining
# everything takes LLVM many minutes, so a function above this many bytecodes stays a call.
_INLINE_LIMIT = 300

_registered: set[Callable[..., Any]] = set()

_callees: dict[Any, dict[Any, None]] = {}
"""For the code library of each `@compiled` function, all that it needs, callees first."""

_being_compiled: list[dict[Any, None]] = []


def make_dispatcher(function: Callable[..., Any], folder: Path | None) -> Any:
    """The numba dispatcher of a kernel."""
    dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    if folder is not None:
        dispatcher._cache = _Cache(folder)
        compile_ = dispatcher.compile

        def compile_once(signature: Any) -> Any:
            with disk.one_at_a_time(folder), global_compiler_lock, _collecting_rarely():
                return compile_(signature)

        dispatcher.compile = compile_once
    return dispatcher


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """The compiler makes millions of objects that stay alive, and each collection visits them."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


class _Cache(caching.NullCache):  # type: ignore[misc]
    """Numba's own cache would need write access, and trusts whatever a file holds."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        saved = disk.load(self._path(signature))
        return saved and compiler.CompileResult._rebuild(context, *pickle.loads(saved))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses, which hold in this process only
            disk.save(self._path(signature), serialize.dumps(result._reduce()))

    def _path(self, signature: Any) -> Path:
        key = repr((*map(str, signature), cpu_target.target_context.codegen().magic_tuple()))
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.code"


def register(function: Callable[..., Any]) -> None:
    """Teach numba to call a `@compiled` function."""
    _registered.add(function)
    versions: dict[tuple[Any, ...], Any] = {}

    def signature_for(*given: Any) -> Any:
        arguments = tuple(_widen(argument) for argument in given)
        if arguments not in versions:
            versions[arguments] = _compile_alone(function, arguments)
        return versions[arguments].signature.replace(pysig=None)

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        version = versions[signature.args]
        needed = {**_callees[version.library], version.library: None}
        if _being_compiled:
            _being_compiled[-1].update(needed)
        else:
            # Callers go first: LLVM drops a function that nothing refers to yet.
            context.add_linking_libs(reversed(needed))
        return context.call_internal(builder, version.fndesc, signature, arguments)

    signature_for.pysig = numba.core.utils.pysignature(function)  # type: ignore[attr-defined]
    type_callable(function)(lambda context: signature_for)
    lower_builtin(function, types.VarArg(types.Any))(call)


def _widen(argument: Any) -> Any:
    return types.int64 if isinstance(argument, types.Integer) else types.unliteral(argument)


def _is_inlined(function: Callable[..., Any]) -> bool:
    return "never_inlined" not in vars(function) and _size(function) <= _INLINE_LIMIT


@cache
def _size(function: Callable[..., Any]) -> int:
    """The bytecodes of a function, with those of the callees that are inlined into it."""
    size = 0
    for instruction in dis.get_instructions(function):
        size += 1
        if instruction.opname == "LOAD_GLOBAL":
            callee = function.__globals__.get(instruction.argval)
            if callable(callee) and callee in _registered and _is_inlined(callee):
                size += _size(callee)
    return size


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """It never becomes machine code, which a kernel would call in place of its optimised copy."""

    def _optimize_functions(self, module: Any) -> None:
        """The passes over the whole module, which follow, do the same work again."""
        module.data_layout = self._codegen._data_layout

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _compile_alone(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    inline = _is_inlined(function)
    options = {"nopython": True, "no_cpython_wrapper": True, "forceinline": inline, **_OPTIONS}
    flags = cpu_target.options.parse_as_flags(compiler.Flags(), options)
    flags.no_compile = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    library = _LinkOnlyLibrary(cpu_target.target_context.codegen(), function.__qualname__)
    _being_compiled.append({})
    try:
        version = compiler.compile_extra(*contexts, function, arguments, None, flags, {}, library)
    finally:
        _callees[library] = _being_compiled.pop()
    return version
