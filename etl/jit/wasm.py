"""A kernel as WebAssembly. Kernels neither allocate nor call out, so no linker is needed.

The kernel takes one record and then integers. The module imports `env.__linear_memory` and
`env.__stack_pointer`, keeps its constants from address 0, and exports

    run(result_address, error_address, record_address, *integers)

which stores the kernel's int64 result and returns 0, or returns another number if it raised.
"""

import importlib
import inspect
import logging
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any, get_type_hints

from etl.errors import EtlError
from etl.jit import cache, compiler
from etl.jit.code_hash import code_hash
from etl.jit.records import dtype_of
from etl.jit.toolchain import builder_name, numba_version, toolchain

# Numba must not optimise: it would build this machine's pointer size and vectors into the code.
_SETTINGS = {"NUMBA_OPT": "0", "NUMBA_DISABLE_JIT": "0", "NUMBA_BOUNDSCHECK": "0"}

# The fallback builder counts references to arrays. None is ever allocated, so that can go.
_COUNTING = re.compile(r"(?ms)^(define [^\n]*@NRT_(?:in|de)cref\([^\n]*\n).*?^}")
_HEADER_BYTES, _CUSTOM_SECTION = 8, 0


def to_wasm(function: Callable[..., int]) -> bytes:
    """The module for a function at the top level of its file, from the cache if it is there.

    Raises EtlError if it cannot be compiled.
    """
    own_source = (files("etl.jit") / "wasm.py").read_bytes()
    made_from = (toolchain(), own_source, _record_of(function))
    folder = cache.cache_folder("wasm", *made_from, code_hash(function))
    if folder is None:
        return _build_in_subprocess(function)
    with cache.one_at_a_time(folder):
        module = cache.load(folder / "wasm.code")
        if module is None:
            module = _build_in_subprocess(function)
            cache.save(folder / "wasm.code", module)
    return module


def _record_of(function: Callable[..., int]) -> Any:
    first = next(iter(inspect.signature(function).parameters))
    return dtype_of(get_type_hints(function)[first])


def _build_in_subprocess(function: Callable[..., int]) -> bytes:
    """Numba reads its settings once in a process."""
    if numba_version().startswith("0.60."):  # its llvmlite lacks `create_pass_builder`
        raise EtlError("This needs numba 0.61 or later. Run: pip install --upgrade numba")
    if compiler.announce:
        logging.getLogger(__name__).warning("compiling to WebAssembly, a minute or two, once.")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "module.wasm"
        done = subprocess.run(
            [sys.executable, "-m", __name__, function.__module__, function.__name__, out],
            env=os.environ | _SETTINGS | {"PYTHONPATH": os.pathsep.join(sys.path)},
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            cause = done.stderr.strip()[-2000:] or f"exit status {done.returncode}"
            raise EtlError(f"Compiling to WebAssembly failed: {cause}")
        return out.read_bytes()


def _llvm_code(function: Callable[..., int]) -> str:
    """The function with all that it calls, marked for export as `run`."""
    import numba

    integers = len(inspect.signature(function).parameters) - 1
    signature = (numba.from_dtype(_record_of(function)), *[numba.int64] * integers)
    dispatcher = compiler.make_dispatcher(function, None)
    if builder_name() == "fallback":  # it registers the callees, but hides its dispatcher
        dispatcher = numba.njit(error_model="numpy")(function)
    dispatcher.compile(signature)
    name = re.escape(dispatcher.overloads[signature].fndesc.mangled_name)
    code = re.sub(rf'@"?{name}"?(?=[(, ])', "@run", dispatcher.inspect_llvm(signature))
    return re.sub(r"(?m)^(define .*@run\(.*\)[^#{\n]*)", r'\1 "wasm-export-name"="run" ', code)


def _compile(code: str) -> bytes:
    llvm = importlib.import_module("llvmlite.binding")
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple("wasm32-unknown-unknown").create_target_machine(
        features="+bulk-memory,+nontrapping-fptoint", opt=2, reloc="static", codemodel="default"
    )
    # This machine's data layout would give pointers and their alignment eight bytes.
    code = re.sub(r"(?m)^target (datalayout|triple) = .*$", "", code)
    target = f'target datalayout = "{machine.target_data}"\ntarget triple = "{machine.triple}"\n'
    module = llvm.parse_assembly(target + _COUNTING.sub(r"\1ret void\n}", code))
    for value in (*module.global_variables, *module.functions):
        if not value.is_declaration and value.name != "run":
            value.linkage = "internal"  # so that what only Python would call is dropped
    tuning = llvm.create_pipeline_tuning_options(speed_level=1)
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return _without_custom_sections(machine.emit_object(module))


def _without_custom_sections(module: bytes) -> bytes:
    """They hold symbols and relocations, which only a linker reads."""
    kept, start = [module[:_HEADER_BYTES]], _HEADER_BYTES
    while start < len(module):
        at, length, shift = start + 1, 0, 0
        while True:  # the section's length, seven bits at a time
            length |= (module[at] & 0x7F) << shift
            at, shift = at + 1, shift + 7
            if module[at - 1] < 0x80:
                break
        if module[start] != _CUSTOM_SECTION:
            kept.append(module[start : at + length])
        start = at + length
    return b"".join(kept)


if __name__ == "__main__":
    _module, _name, _out = sys.argv[1:]
    Path(_out).write_bytes(_compile(_llvm_code(getattr(importlib.import_module(_module), _name))))
