"""Which way kernels are built, and all that shapes their machine code besides their source."""

import os
from functools import cache
from importlib.resources import files

LINKER_VERSIONS = tuple(f"0.{minor}" for minor in range(60, 69))
"""The numba releases whose private parts `linker` is known to fit."""

_SOURCES = {"linker": ("linker", "units", "intrinsics"), "fallback": ("fallback", "intrinsics")}
_SETTINGS = ("BOUNDSCHECK", "OPT", "CPU_NAME", "CPU_FEATURES", "LOOP_VECTORIZE", "SLP_VECTORIZE")


@cache
def builder_name() -> str:
    is_tested = ".".join(numba_version().split(".")[:2]) in LINKER_VERSIONS
    return "linker" if is_tested and os.environ.get("MJLOG_ETL_LINKER") != "0" else "fallback"


@cache
def numba_version() -> str:
    from importlib.metadata import version

    return version("numba")


@cache
def toolchain() -> tuple[object, ...]:
    """A part of every key in the cache. The builder's modules are imported just after."""
    sources = [files("etl.jit") / f"{name}.py" for name in _SOURCES[builder_name()]]
    settings = [os.environ.get(f"NUMBA_{name}") for name in _SETTINGS]
    return numba_version(), *settings, *(source.read_bytes() for source in sources)
