"""Which columns a dataset has. The registry grows, and a stored dataset keeps its own."""

from collections.abc import Iterable, Mapping, Sequence

Columns = Mapping[str, Sequence[str]]
"""The names of each table's columns, in order."""


def columns_in_version(tables: Iterable[str], version: int) -> dict[str, list[str]]:
    """The columns that the registry gives these tables, up to that format version."""
    from etl.tables.registry import row_of

    return {
        table: [name for name, column in row_of(table).columns().items() if column.since <= version]
        for table in tables
    }
