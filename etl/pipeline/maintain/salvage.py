"""Learning from parts themselves what a manifest would have said of them."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq

from etl.errors import DatasetError
from etl.fs.folder import Folder
from etl.store.columns import FORMAT_1_TABLES, columns_in_version
from etl.store.files import checksums
from etl.store.files.parts import DamagedPartError, decode, reading
from etl.store.manifest import FORMAT_VERSION, Manifest, Part
from etl.store.write.claim import number_in
from etl.tables.names import TABLE_NAMES


def by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    """The tables that have a file of each name, with the newest name first."""
    tables = defaultdict(list)
    for path in sorted(paths, key=number_in, reverse=True):
        table, _, name = path.partition("/")
        tables[name].append(table)
    return tables


def guess_manifest(folder: Folder, paths: Iterable[str]) -> Manifest:
    """One with no parts yet, in the layout of the newest files. Its filters are left open."""
    columns: dict[str, list[str]] = {}
    format_ = None
    for name, tables in by_name(paths).items():
        for table in tables:
            if table not in columns and name.endswith(format_ or ""):
                with suppress(DamagedPartError), reading(folder, f"{table}/{name}"):
                    columns[table] = _columns_in(table, name, folder.read(f"{table}/{name}"))
                    format_ = name.rpartition(".")[2]
    if "games" not in columns:
        raise DatasetError(f"{folder} has no manifest, and no part of `games` that can be read.")
    names = [table for table in TABLE_NAMES if table in columns or table == "errors"]
    is_first = set(names) <= FORMAT_1_TABLES and columns["games"] == _first_columns("games")
    version = 1 if is_first else FORMAT_VERSION
    usual = columns_in_version(names, version)
    if version > 1:
        usual |= columns
    options = {"format": format_, "tables": names}
    return Manifest(options, usual, {table: {} for table in names}, {}, version)


def examine(folder: Folder, manifest: Manifest, table: str, name: str) -> Part:
    """An unlisted file as a part. Raises DamagedPartError if it is damaged or of another layout."""
    path, is_parquet = f"{table}/{name}", name.endswith(".parquet")
    with reading(folder, path):
        data = folder.read(path)
        if not name.endswith(manifest.options["format"]):
            raise checksums.MismatchError("it has another format than the dataset")
        if _columns_in(table, name, data) != manifest.columns.get(table):
            raise checksums.MismatchError("it has other columns than the dataset")
        if is_parquet and manifest.format_version > 1:
            checksums.verify_by_itself(data)
        rows = decode(table, path, data, manifest.columns[table])
        rows.validate(full=True)
        checksum = checksums.checksum_of(data, is_parquet) if manifest.format_version > 1 else None
    return Part(path, len(rows), checksum)


def _first_columns(table: str) -> list[str]:
    return columns_in_version([table], 1)[table]


def _columns_in(table: str, name: str, data: bytes) -> list[str]:
    if name.endswith(".csv"):
        columns = next(csv.reader([data.partition(b"\n")[0].decode("utf-8-sig")]))
    else:
        columns = pq.read_schema(pa.BufferReader(data)).names
    if not columns or not set(columns) <= set(columns_in_version([table], FORMAT_VERSION)[table]):
        raise checksums.MismatchError("it has a column that is not ours")
    return list(columns)
