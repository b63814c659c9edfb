"""Arrow schemas, and Arrow tables from rows that Python builds."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

import pyarrow as pa

from etl.tables.column import DATE, GAME_ID, TIME, Column, ColumnType
from etl.tables.registry import row_of

TIME_ZONE = "Asia/Tokyo"


@cache
def schema_of(table: str, names: tuple[str, ...] | None = None) -> pa.Schema:
    """A table's schema, with the metadata that makes pandas keep nullable types.

    `names` limits it to those columns, for a dataset that was stored without the newer ones.
    """
    declared = row_of(table).columns()
    columns = declared if names is None else {name: declared[name] for name in names}
    fields = [_field(name, column) for name, column in columns.items()]
    described = [_pandas_column(name, column) for name, column in columns.items()]
    pandas = {"index_columns": [], "column_indexes": [], "columns": described}
    return pa.schema(fields, {"pandas": json.dumps(pandas)})


@cache
def labels_array(labels: tuple[str, ...]) -> pa.Array:
    return pa.array(labels, pa.string())


def table_from_rows(table: str, rows: Sequence[Sequence[Any]]) -> pa.Table:
    """Rows of plain values, in the order of the table's columns."""
    schema = schema_of(table)
    arrays = []
    for index, (field, column) in enumerate(
        zip(schema, row_of(table).columns().values(), strict=True)
    ):
        values = [row[index] for row in rows]
        if labels := column.type.labels:
            codes = [None if value is None else labels.index(value) for value in values]
            indices = pa.array(codes, field.type.index_type)
            arrays.append(pa.DictionaryArray.from_arrays(indices, labels_array(labels)))
        else:
            arrays.append(pa.array(values, field.type))
    return pa.Table.from_arrays(arrays, schema=schema)


def keep_rows(rows: pa.Table, mask: Any) -> pa.Table:
    """The chosen rows, with no trace of the other games in the dictionary of `game_id`."""
    rows = rows.filter(mask).unify_dictionaries().combine_chunks()
    ids = rows["game_id"].cast(pa.string()).combine_chunks().dictionary_encode()
    return rows.set_column(0, rows.schema.field(0), ids)


def as_declared(table: str, rows: pa.Table) -> pa.Table:
    """Some of a table's columns, cast to their types. Raises ArrowInvalid for an unknown label."""
    schema, declared = schema_of(table, tuple(rows.column_names)), row_of(table).columns()
    arrays = []
    for field, values in zip(schema, rows.columns, strict=True):
        if labels := declared[field.name].type.labels:
            values = _labelled(values.combine_chunks(), labels, field)
        arrays.append(values.cast(field.type))
    return pa.Table.from_arrays(arrays, schema=schema)


def _labelled(values: pa.Array, labels: tuple[str, ...], field: pa.Field) -> pa.Array:
    import pyarrow.compute as pc

    values = values.dictionary_encode()
    codes = pc.index_in(values.dictionary, labels_array(labels)).cast(field.type.index_type)
    if codes.null_count:
        raise pa.ArrowInvalid(f"the column {field.name} has an unknown value")
    return pa.DictionaryArray.from_arrays(codes.take(values.indices), labels_array(labels))


def _field(name: str, column: Column) -> pa.Field:
    metadata = {"description": column.meaning, "visibility": column.visibility}
    return pa.field(name, _arrow_type(column.type), column.nullable, metadata)


def _arrow_type(type_: ColumnType) -> pa.DataType:
    if type_.name == "category":
        index = pa.int32() if type_ is GAME_ID else pa.type_for_alias(type_.storage)
        return pa.dictionary(index, pa.string())
    if type_ is TIME:
        return pa.timestamp("us", TIME_ZONE)
    return pa.date32() if type_ is DATE else pa.type_for_alias(type_.name)


def _pandas_column(name: str, column: Column) -> dict[str, Any]:
    type_name = column.type.name
    pandas_type = numpy_type = type_name
    metadata: dict[str, Any] | None = None
    if type_name == "timestamp":
        pandas_type, numpy_type, metadata = "datetimetz", "datetime64[us]", {"timezone": TIME_ZONE}
    elif type_name == "date":
        numpy_type = "object"
    elif type_name in ("string", "category"):
        # Told of a category, fastparquet reads the codes of every file by one file's labels.
        # pyarrow goes by the Arrow type, and still gives one.
        pandas_type, numpy_type = "unicode", "object"
    elif column.nullable and type_name != "float64":
        numpy_type = "boolean" if type_name == "bool" else type_name.capitalize()
    names = {"name": name, "field_name": name}
    return {**names, "pandas_type": pandas_type, "numpy_type": numpy_type, "metadata": metadata}
