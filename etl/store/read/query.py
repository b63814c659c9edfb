"""One table, filtered and joined to its parents, a part at a time.

Files of one name hold the same games in every table, so no join looks beyond one part.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl.errors import DatasetError, UsageError, unknown_name
from etl.store.read.cautions import account_for_undated, refuse_another_sense, require_players
from etl.store.read.conditions import Condition, condition_for
from etl.store.read.relations import KEYS, PARENTS, Reference, columns_of, resolve
from etl.tables.column import GameRow
from etl.tables.schema import labels_array, schema_of

Where = Mapping[str, Any]
ReadColumns = Callable[[str, Sequence[str]], pa.Table]
"""Reads these columns of one part of a table."""

_PER_GAME = ("games", "players")
_NULLABLE = {
    "bool": "boolean",
    "int8": "Int8",
    "int16": "Int16",
    "int32": "Int32",
    "int64": "Int64",
}


class Query:
    """What a load asks for. Making one checks every name and value."""

    def __init__(
        self,
        table: str,
        columns: Iterable[str] | None,
        where: Where | None,
        as_if: str | None = None,
    ) -> None:
        """`as_if` is the table whose rows the user has in mind, where that is not `table`."""
        if not isinstance(table, str):
            raise unknown_name("table", table, PARENTS)
        self.table = table
        names = _column_names(table, columns)
        self._outputs = dict(zip(names, [resolve(table, name) for name in names], strict=True))
        self._conditions: dict[str, list[tuple[str, Condition]]] = {}  # by table
        if not isinstance(where, Mapping | None):
            raise UsageError(f"where is a dict, such as {{'room': 'houou'}}, not {where!r}.")
        for name in names:
            refuse_another_sense(table, name, resolve(table, name))
        for name, wanted in (where or {}).items():
            reference = resolve(table, name)
            refuse_another_sense(as_if or table, name, reference)
            condition = condition_for(name, reference.column, wanted)
            owner = reference.table
            if reference.name in GameRow.columns() and PARENTS[table]:
                owner = "games"  # which can rule out a part before a large file is opened
            self._conditions.setdefault(owner, []).append((reference.name, condition))
        self._needed = self._columns_to_read()
        self.schema = self._result_schema()

    @property
    def needed(self) -> dict[str, list[str]]:
        """The columns that it reads, by table."""
        return self._needed

    @property
    def tables(self) -> list[str]:
        """Those that it reads."""
        return list(self._needed)

    @property
    def filters(self) -> bool:
        return bool(self._conditions)

    def narrowed(self) -> "Query":
        """The same rows with one small column, for counting them."""
        narrow = Query(self.table, list(columns_of(self.table))[1:2], None)
        narrow._conditions = self._conditions
        narrow._needed = narrow._columns_to_read()
        return narrow

    def conditions_on(self, table: str) -> list[tuple[str, Condition]]:
        return self._conditions.get(table, [])

    def check_players(self, parts: Iterable[pa.Table]) -> None:
        """Raise UsageError if `where` names a player who is in none of these parts of `players`.

        Give a generator: nothing is read unless `where` has a name.
        """
        tests = (test for column, test in self.conditions_on("players") if column == "name")
        if wanted := [name for test in tests for name in test.values]:
            names = (part["name"].drop_null().to_numpy().tolist() for part in parts)
            require_players(wanted, names)

    def check_dates(self, count_nulls: Callable[[str], int], games: int) -> None:
        """Say how many games a filter on time cannot judge. `count_nulls` counts in `games`."""
        for column, test in self.conditions_on("games"):
            if column in ("started_at", "date", "year") and not test.null:
                account_for_undated(column, count_nulls(column), games)
                return

    def run(self, read: ReadColumns) -> pa.Table | None:
        """The result for one part, or None if no row matches."""
        found: dict[str, pa.Table] = {}
        # The smallest tables come first, so that a part without a match costs little.
        for table in (*reversed(PARENTS[self.table]), self.table):
            if table in self._conditions:
                found[table] = self._matching(table, read(table, self._needed[table]))
                if not len(found[table]):
                    return None
        for table, names in self._needed.items():
            if table not in found:
                found[table] = read(table, names)
        rows = found.pop(self.table)
        places: dict[str, pa.Array] = {}  # of each row in its parent
        for parent in sorted(found, key=lambda table: table not in self._conditions):
            places[parent] = _find_parents(rows, found[parent], KEYS[parent])
            if parent in self._conditions and places[parent].null_count:
                matched = places[parent].is_valid()
                rows = rows.filter(matched)
                places = {table: place.filter(matched) for table, place in places.items()}
        return self._assemble(rows, found, places) if len(rows) else None

    def frame(self, results: Iterable[pa.Table | None]) -> pd.DataFrame:
        """The results of `run` as one DataFrame. Its types do not depend on which rows matched."""
        parts = [rows for rows in results if rows is not None]
        frame: pd.DataFrame = pa.concat_tables(parts or [self._no_rows()]).to_pandas()
        for field, reference in zip(self.schema, self._outputs.values(), strict=True):
            if pa.types.is_dictionary(field.type) and not reference.column.type.labels:
                # pandas sorts by the order of the categories, so ids and names need theirs.
                values = frame[field.name].cat
                if not values.categories.is_monotonic_increasing:
                    frame[field.name] = values.reorder_categories(values.categories.sort_values())
        return frame

    def _no_rows(self) -> pa.Table:
        arrays = [
            pa.DictionaryArray.from_arrays(
                pa.array([], field.type.index_type), labels_array(reference.column.type.labels)
            )
            if pa.types.is_dictionary(field.type)
            else pa.array([], field.type)
            for field, reference in zip(self.schema, self._outputs.values(), strict=True)
        ]
        return pa.Table.from_arrays(arrays, schema=self.schema)

    def _matching(self, table: str, rows: pa.Table) -> pa.Table:
        masks = (test(rows[name].combine_chunks()) for name, test in self._conditions[table])
        return rows.filter(reduce(pc.and_, masks))

    def _assemble(
        self, rows: pa.Table, parents: dict[str, pa.Table], places: dict[str, pa.Array]
    ) -> pa.Table:
        arrays = []
        for field, reference in zip(self.schema, self._outputs.values(), strict=True):
            if reference.table == self.table:
                values = rows[reference.name]
            else:
                values = parents[reference.table][reference.name].combine_chunks()
                if values.type != field.type:
                    values = values.dictionary_encode()
                values = values.take(places[reference.table])
                if values.null_count and not field.nullable:
                    raise DatasetError(f"{reference.table} lacks rows that {self.table} needs.")
            if pa.types.is_dictionary(field.type) and not reference.column.type.labels:
                values = _without_unused_categories(values)
            arrays.append(values)
        return pa.Table.from_arrays(arrays, schema=self.schema)

    def _columns_to_read(self) -> dict[str, list[str]]:
        needed: dict[str, list[str]] = {self.table: []}
        for table, name in self._outputs.values():
            needed.setdefault(table, []).append(name)
        for table, conditions in self._conditions.items():
            needed.setdefault(table, []).extend(name for name, _ in conditions)
        for parent in needed.keys() - {self.table}:
            for table in (parent, self.table):
                needed[table] += ["game_id", *KEYS[parent]]
        return {table: list(dict.fromkeys(names)) for table, names in needed.items()}

    def _result_schema(self) -> pa.Schema:
        fields, described = [], []
        for name, reference in self._outputs.items():
            field, description = self._describe(reference)
            fields.append(field.with_name(name))
            described.append(description | {"name": name, "field_name": name})
        pandas = schema_of(self.table).pandas_metadata | {"columns": described}
        return pa.schema(fields, {"pandas": json.dumps(pandas)})

    def _describe(self, reference: Reference) -> tuple[pa.Field, dict[str, Any]]:
        """A column's Arrow field and pandas metadata, as a join leaves them."""
        field, description = _stored_as(reference)
        if reference.table == self.table:
            return field, description
        if reference.table in _PER_GAME and field.type == pa.string():
            category, description = _stored_as(Reference("games", "game_id"))
            field = field.with_type(category.type)  # since each value repeats on many rows
        own = columns_of(self.table)
        if any(own[key].nullable for key in KEYS[reference.table]):  # an event without a seat
            field = field.with_nullable(True)
            plain = description["numpy_type"]
            if description["pandas_type"] != "categorical":
                description = description | {"numpy_type": _NULLABLE.get(plain, plain)}
        return field, description


def _stored_as(reference: Reference) -> tuple[pa.Field, dict[str, Any]]:
    schema = schema_of(reference.table)
    index = schema.get_field_index(reference.name)
    return schema.field(index), _descriptions(reference.table)[index]


@cache
def _descriptions(table: str) -> list[dict[str, Any]]:
    return list(schema_of(table).pandas_metadata["columns"])


def _column_names(table: str, columns: Iterable[str] | None) -> list[str]:
    known = columns_of(table)
    if columns is None:
        return list(known)
    if isinstance(columns, Mapping):
        raise UsageError(f"columns is a list of names. To filter, pass where={columns!r}.")
    several = isinstance(columns, Iterable) and not isinstance(columns, str)
    names: list[Any] = list(columns) if several else [columns]
    if not names:
        raise UsageError("columns is empty. Leave it out to load every column.")
    return names


def _find_parents(rows: pa.Table, parent: pa.Table, keys: Sequence[str]) -> pa.Array:
    """For each row, the index of its row in `parent`, or null."""
    own, theirs = rows["game_id"].combine_chunks(), parent["game_id"].combine_chunks()
    games = pc.index_in(own.dictionary, theirs.dictionary)
    if not keys:
        return pc.index_in(games, theirs.indices).take(own.indices)
    return pc.index_in(
        _packed(games.take(own.indices), rows, keys), _packed(theirs.indices, parent, keys)
    )


def _packed(games: pa.Array, rows: pa.Table, keys: Sequence[str]) -> pa.Array:
    """A game's number and up to two 16-bit keys as one integer; null if any of them is."""
    packed = games.cast(pa.int64())
    for key in keys:
        packed = pc.add(pc.multiply(packed, 1 << 16), rows[key].combine_chunks())
    return packed


def _without_unused_categories(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """So that a game or a name that was filtered out does not show up with a count of 0."""
    if isinstance(values, pa.ChunkedArray):
        values = values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    used = np.zeros(len(values.dictionary), bool)
    used[values.indices.drop_null().to_numpy()] = True
    if used.all():
        return values
    renumbered = pa.array(np.cumsum(used, dtype=np.int32) - 1).take(values.indices)
    return pa.DictionaryArray.from_arrays(renumbered, values.dictionary.filter(pa.array(used)))
