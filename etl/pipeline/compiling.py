"""The large kernels of a conversion, compiled on all cores before the first log is read."""

from collections.abc import Collection
from functools import partial

from etl.formats.mjlog.read import compile_reader
from etl.jit.ahead import compile_ahead
from etl.tables.builder import compile_kernels
from etl.tables.names import DEFAULT_TABLES
from etl.tables.optional_rows import fill_optional_tables
from etl.tables.replay import fill_default_tables


def compile_conversion(tables: Collection[str]) -> None:
    """With a full cache this costs a look, and numba is not loaded."""
    if set(tables) <= {*DEFAULT_TABLES, "walls"}:
        compile_ahead([fill_default_tables], [partial(compile_kernels, ()), compile_reader])
    else:
        calls = partial(compile_kernels, ()), compile_reader, partial(compile_kernels, tables)
        compile_ahead([fill_default_tables, fill_optional_tables], calls)
