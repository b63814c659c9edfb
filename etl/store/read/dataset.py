"""Reading a dataset."""

import html
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from etl.errors import DatasetError
from etl.fs.folder import Folder, folder_of
from etl.parallel import on_threads
from etl.progress import with_progress
from etl.store.files.parts import read_part
from etl.store.manifest import Checksum, read_manifest
from etl.store.read.memory import available_memory
from etl.store.read.overview import format_size
from etl.store.read.query import Query, Where
from etl.store.read.skipping import count_undated, may_match
from etl.tables.registry import row_of
from etl.tables.schema import schema_of

if TYPE_CHECKING:
    import pyarrow.dataset

_MOST_BYTES_A_VALUE = 400  # a wall, the longest, has 272
_ASK_FOR_LESS = (
    "Ask for less with columns= or where=, stream it with Dataset.batches(), "
    "or aggregate it with Dataset.sql()."
)


class Dataset:
    """The tables that a conversion wrote, as they stood when this was opened.

    `path` is a folder, or an `s3://` or `gs://` address. Opening raises DatasetError if there
    is no dataset there, and so does any method that meets a lost or damaged file.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._folder = folder_of(path)
        self.path = self._folder.path
        self._manifest = read_manifest(self._folder)

    @property
    def tables(self) -> list[str]:
        """The names of its tables."""
        return list(self._manifest.parts)

    def columns(self, table: str) -> list[str]:
        """The names of the columns that `table` has here. An older dataset lacks newer ones."""
        self._files(table)
        return list(self._manifest.columns[table])

    def load(
        self, table: str, columns: Iterable[str] | None = None, *, where: Where | None = None
    ) -> pd.DataFrame:
        """One table as a DataFrame. `etl.load` explains `columns` and `where`."""
        query = checked_query(self, table, columns, where)
        try:
            self._check_memory(query)
            parts = parts_for(self, query)
            results = on_threads(partial(self._run, query), parts)
            return query.frame(with_progress(results, len(parts), f"loading {table}"))
        except MemoryError:
            raise DatasetError(f"Loading {table} ran out of memory. {_ASK_FOR_LESS}") from None

    def batches(
        self, table: str, columns: Iterable[str] | None = None, *, where: Where | None = None
    ) -> Iterator[pd.DataFrame]:
        """The rows of `load`, one file at a time. A batch holds whole games, and is never empty."""
        query = checked_query(self, table, columns, where)
        return (query.frame([rows]) for rows in self._parts(query))

    def sql(
        self, query: str, *, parameters: Sequence[Any] | Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """Run a DuckDB query, with each table as a view. `parameters` fill its `?` or `$name`."""
        from etl.store.read.sql import run_query

        return run_query(self._folder, self._manifest, query, parameters)

    def files(self, table: str, where: Where | None = None) -> list[str]:
        """The paths of the table's files that can hold a row of `where`, for Spark or Dask.

        They may hold other rows too, so filter again.
        """
        parts = parts_for(self, checked_query(self, table, None, where))
        return [self._folder.where(f"{table}/{name}") for name in parts]

    def arrow(self, table: str) -> "pyarrow.dataset.Dataset":
        """The table as a lazy Arrow dataset, for DuckDB or Polars. No checksum is verified."""
        from etl.store.read.arrow import arrow_dataset

        schema = schema_of(table, tuple(self.columns(table)))
        return arrow_dataset(self._folder, self._manifest, table, schema)

    def __repr__(self) -> str:
        lines = [f"  {table:<14}{self._rows(table):>15,} rows" for table in self.tables]
        return "\n".join([f"Dataset({str(self.path)!r})", *lines])

    def _repr_html_(self) -> str:
        left = '<td style="text-align:left">'
        rows = "".join(
            f"<tr>{left}<b>{table}</b></td><td>{self._rows(table):,}</td>"
            f"{left}{', '.join(self.columns(table))}</td></tr>"
            for table in self.tables
        )
        return (
            f"<p>Dataset <code>{html.escape(str(self.path))}</code></p><table><thead><tr>"
            '<th style="text-align:left">table</th><th>rows</th>'
            f'<th style="text-align:left">columns</th></tr></thead><tbody>{rows}</tbody></table>'
        )

    def _files(self, table: str) -> dict[str, int]:
        row_of(table)
        if table not in self._manifest.parts:
            advice = f"`mjlog-etl upgrade {self.path} --tables default,{table}` adds it"
            if table == "walls" or "events" not in self._manifest.parts:
                advice = f"Convert the logs again, with --tables default,{table} --overwrite"
            raise DatasetError(f"{self.path} has no table {table!r}. {advice}.")
        return self._manifest.parts[table]

    def _filled(self, table: str) -> list[str]:
        return [name for name, rows in self._files(table).items() if rows]

    def _rows(self, table: str) -> int:
        return sum(self._files(table).values())

    def _count_undated(self, column: str) -> int:
        def count(part: str) -> int:
            if summary := self._manifest.summary(part):
                return count_undated(summary, column)
            return int(self._read("games", part, [column])[column].null_count)

        return sum(map(count, self._filled("games")))

    def _read(self, table: str, part: str, columns: Sequence[str] | None = None) -> pa.Table:
        """One part of a table, which is empty if those games gave the table no row."""
        columns = columns or self.columns(table)
        require_columns(self, table, columns)
        if part not in self._files(table):
            return schema_of(table).empty_table().select(columns)
        return read_part(self._folder, table, self._manifest.part(table, part), columns)

    def _run(self, query: Query, part: str) -> pa.Table | None:
        return query.run(lambda table, names: self._read(table, part, names))

    def _parts(self, query: Query) -> Iterator[pa.Table]:
        results = (self._run(query, part) for part in parts_for(self, query))
        return (rows for rows in results if rows is not None)

    def _check_memory(self, query: Query) -> None:
        """Refuse a load that would get the process killed. Only a doubtful one costs a look."""
        free, files = available_memory(), self._files(query.table)
        rows = sum(files[part] for part in parts_for(self, query))
        if free is None or rows * len(query.schema) * _MOST_BYTES_A_VALUE < free:
            return
        sample = next(self._parts(query), None)
        if sample is None:
            return
        bytes_a_row = _peak_bytes(sample) / len(sample)
        if rows * bytes_a_row > free and query.filters:
            rows = sum(map(len, self._parts(query.narrowed())))
        if rows * bytes_a_row > free:
            raise DatasetError(
                f"Loading {rows:,} rows of {query.table} needs about "
                f"{format_size(rows * bytes_a_row)} of memory, and {format_size(free)} is free. "
                + _ASK_FOR_LESS
            )


def _peak_bytes(rows: pa.Table) -> int:
    """While a frame is made, its Arrow source is alive too. The two share only the characters."""
    total: int = rows.nbytes
    for name, size in rows.to_pandas().memory_usage(index=False).items():
        total += 8 * len(rows) if rows[name].type == pa.string() else size
    return total


def checked_query(
    dataset: Dataset,
    table: str,
    columns: Iterable[str] | None,
    where: Where | None,
    as_if: str | None = None,
) -> Query:
    """A query whose columns, players and dates have been held against this dataset."""
    if columns is None and isinstance(table, str):
        columns = dataset.columns(table)
    query = Query(table, columns, where, as_if)
    for needed, names in query.needed.items():
        require_columns(dataset, needed, names)
    if query.conditions_on("players"):
        read_names = partial(dataset._read, "players", columns=["name"])
        query.check_players(on_threads(read_names, dataset._filled("players")))
    query.check_dates(dataset._count_undated, dataset._rows("games"))
    return query


def parts_for(dataset: Dataset, query: Query) -> list[str]:
    """The names of the parts that may have rows for a query, in order."""
    parts = dataset._filled(query.table)
    if conditions := query.conditions_on("games"):
        allowed = may_match(dataset._manifest, conditions)
        return [name for name in parts if name in allowed]
    return parts


def checksum_of_part(dataset: Dataset, table: str, part: str) -> Checksum | None:
    return dataset._manifest.part(table, part).checksum


def require_tables(dataset: Dataset, tables: Iterable[str]) -> None:
    for table in tables:
        dataset._files(table)


def require_columns(dataset: Dataset, table: str, names: Iterable[str]) -> None:
    """Raise a DatasetError that names `upgrade` if the dataset is older than one of these."""
    stored = dataset.columns(table)
    if missing := [f"{table}.{name}" for name in names if name not in stored]:
        raise DatasetError(
            f"{dataset.path} was written by an older mjlog-etl, and has no {', '.join(missing)}. "
            f"`mjlog-etl upgrade {dataset.path}` adds the newer columns, and needs no logs."
        )


def games_by_part(dataset: Dataset) -> dict[str, int]:
    """The name of each part that holds games, and how many."""
    return {name: games for name, games in dataset._files("games").items() if games}


def read_rows(dataset: Dataset, table: str, part: str, columns: Sequence[str]) -> pa.Table:
    return dataset._read(table, part, columns)


def game_batches(dataset: Dataset, tables: Sequence[str]) -> Iterator[dict[str, pa.Table]]:
    """These tables, part by part. A batch holds whole games, in the same order in each table."""
    for name in games_by_part(dataset):
        yield {table: dataset._read(table, name) for table in tables}


def folder_of_dataset(dataset: object) -> Folder:
    return dataset._folder if isinstance(dataset, Dataset) else folder_of(dataset)


def as_dataset(dataset: str | os.PathLike[str] | Dataset) -> Dataset:
    return dataset if isinstance(dataset, Dataset) else Dataset(dataset)


def load(
    dataset: str | os.PathLike[str] | Dataset,
    table: str,
    columns: Iterable[str] | None = None,
    *,
    where: Where | None = None,
) -> pd.DataFrame:
    """One table of a dataset as a DataFrame.

    `columns` and `where` may name a column of a parent table, such as `room` or `name`, and the
    join is done for you. A bare name means the nearest table that has it; `player_rounds.kita`
    names another.

    `where` maps names to a value, to a list of values, or to an inclusive range `(low, high)`
    that is open at a `None`. A bare `None` matches null. A row must match every entry.
    A time without a zone is Japan's, and "2020-01" is that whole month.

        etl.load("data/", "turns", ["turn", "shanten"], where={"room": "houou", "turn": (1, 6)})

    `dataset` is a folder, an `s3://` or `gs://` address, or a `Dataset`. An unknown name or value
    raises UsageError. A damaged file, or a column that the dataset lacks, raises DatasetError.
    """
    return as_dataset(dataset).load(table, columns, where=where)
