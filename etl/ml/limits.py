"""Refusing a size that cannot fit, before numpy fails on it or the system kills the process."""

from etl.encoding.inputs import new_inputs
from etl.errors import UsageError
from etl.store.read.memory import available_memory
from etl.store.read.overview import format_size


def require_memory(option: str, rows: int, history: int, more_a_row: int = 0) -> None:
    """For so many rows of a policy's inputs, each with some more bytes."""
    a_row = sum(array.nbytes for array in new_inputs(1).values()) + 4 * history + more_a_row
    free = available_memory()
    if free is not None and rows * a_row > free:
        raise UsageError(
            f"{option}={rows:,} needs {format_size(rows * a_row)} of memory, "
            f"and {format_size(free)} is free."
        )
