"""One `@compiled` function as LLVM bitcode, which `linker` joins into kernels.

Units are cached on disk one by one. So kernels share the work on the tracker, an edit recompiles
only the functions that reach it, and several processes can work on one kernel.
"""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target

from etl.jit import cache as disk
from etl.jit.code_hash import code_hash
from etl.jit.toolchain import toolchain

# Nothing allocates, so reference counting would be all cost.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# For array expressions, `with`, closures and inlining by numba, none of which we use.
_NEEDLESS_PASSES = (
    typed_passes.NopythonRewrites,
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.InlineInlinables,
    untyped_passes.RewriteSemanticConstants,
)


@dataclass(eq=False)
class Unit:
    signature: Any
    descriptor: Any  # numba's, from which a caller declares the function
    bitcode: bytes
    needs: list[str]  # the names of all the units that it reaches, callees first

    @property
    def name(self) -> str:
        """Of its function in the bitcode, and of its entry in the cache."""
        return str(self.descriptor.mangled_name)

    # The rest is what numba asks of a library that it links in.

    _reload_init = ()

    def _ensure_finalized(self) -> None:
        pass

    def _get_module_for_linking(self) -> Any:
        return self._module

    @cached_property
    def _module(self) -> Any:
        return llvm.parse_bitcode(self.bitcode)


known: dict[str, Unit] = {}
"""By name. With a unit, all that it needs is here too."""

being_compiled: list[dict[str, None]] = []
"""The needs so far of each function that is being compiled, the innermost last."""


def unit_of(function: Callable[..., Any], arguments: tuple[Any, ...], inline: bool) -> Unit:
    machine = cpu_target.target_context.codegen().magic_tuple()
    made_from = toolchain(), code_hash(function), *map(str, arguments), inline, machine
    name = disk.entry_name(function.__name__, *made_from).replace("-", "_")
    if not _load(name):
        known[name] = unit = _compile(function, arguments, inline, name)
        if b"numba.dynamic.globals" not in unit.bitcode:  # addresses in this process
            _save(unit)
    return known[name]


def _load(name: str) -> bool:
    if name not in known and (path := _path(name)) and (saved := disk.load(path)):
        unit = pickle.loads(saved)
        if all(map(_load, unit.needs)):
            known[name] = unit
    return name in known


def _save(unit: Unit) -> None:
    if path := _path(unit.name):
        disk.save(path, pickle.dumps(unit))


def _path(name: str) -> Path | None:
    folder = disk.entry("-".join(name.rsplit("_", 1)))
    return folder and folder / "unit.code"


def _compile(
    function: Callable[..., Any], arguments: tuple[Any, ...], inline: bool, name: str
) -> Unit:
    options = {"nopython": True, "no_cpython_wrapper": True, "forceinline": inline, **OPTIONS}
    flags = cpu_target.options.parse_as_flags(compiler.Flags(), options)
    flags.no_compile = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    library = _BitcodeLibrary(cpu_target.target_context.codegen(), function.__qualname__)
    being_compiled.append({})
    try:
        result = _LeanCompiler(*contexts, library, arguments, None, flags, {}).compile_extra(
            function
        )
    finally:
        needs = list(being_compiled.pop())
    library.finalize()
    descriptor = result.fndesc
    bitcode = _with_one_name(library._final_module, descriptor.mangled_name, name).as_bitcode()
    descriptor.mangled_name = name
    descriptor.typemap = descriptor.calltypes = descriptor.global_dict = None
    return Unit(result.signature.replace(pysig=None), descriptor, bitcode, needs)


def _with_one_name(module: Any, old: str, new: str) -> Any:
    """Numba's names hold counters, so in another process the same name is another function."""
    for value in (*module.functions, *module.global_variables):
        if value.name == old:
            value.name, value.linkage = new, "linkonce_odr"
        elif not value.is_declaration and not value.name.startswith("llvm."):
            value.linkage = "internal"
    return module


class _LeanCompiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [each for each in manager.passes if each[0] not in _NEEDLESS_PASSES]
        manager.finalize()
        return [manager]


class _BitcodeLibrary(JITCodeLibrary):  # type: ignore[misc]
    """It never becomes machine code, which a kernel would call in place of its optimised copy."""

    def _optimize_functions(self, module: Any) -> None:
        """The passes over the whole module, which follow, do the same work again."""
        module.data_layout = self._codegen._data_layout

    def _finalize_final_module(self) -> None:
        self._finalized = True
