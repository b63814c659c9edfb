"""Learning from parts themselves what a manifest would have said of them."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq

from etl.errors import DatasetError
from etl.fs.folder import Folder
from etl.store.columns import columns_in_version
from etl.store.files import checksums, older
from etl.store.files.parts import DamagedPartError, decode, describe, reading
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
    """One with no parts yet, in the layout of the newest games. Its filters are left open."""
    columns: dict[str, list[str]] = {}
    layout = None
    for path in sorted(paths, key=lambda path: (not path.startswith("games/"), -number_in(path))):
        table, _, name = path.partition("/")
        if table not in columns:
            with suppress(DamagedPartError), reading(folder, path):
                data = folder.read(path)
                found, own = _columns_in(table, name, data), _layout_of(name, data)
                if own == (layout := layout or own):
                    columns[table] = found
    if layout is None or "games" not in columns:
        raise DatasetError(f"{folder} has no manifest, and no part of `games` that can be read.")
    names = [table for table in TABLE_NAMES if table in columns or table == "errors"]
    format_, is_older = layout
    version = FORMAT_VERSION if not is_older else 2 if "play_id" in columns["games"] else 1
    options = {"format": format_, "tables": names}
    columns = columns_in_version(names, version) | columns
    return Manifest(options, columns, {table: {} for table in names}, {}, version)


def examine(folder: Folder, manifest: Manifest, table: str, name: str) -> Part:
    """An unlisted file as a part. Raises DamagedPartError if it is damaged or of another layout."""
    path, version = f"{table}/{name}", manifest.format_version
    with reading(folder, path):
        data = folder.read(path)
        if _layout_of(name, data) != (manifest.options["format"], version < FORMAT_VERSION):
            raise checksums.MismatchError("it has another format than the dataset")
        if _columns_in(table, name, data) != manifest.columns.get(table):
            raise checksums.MismatchError("it has other columns than the dataset")
        if name.endswith(".parquet") and version > 1:
            checksums.verify_by_itself(data)
        rows = decode(table, path, data, manifest.columns[table])
        rows.validate(full=True)
        if version == FORMAT_VERSION:
            return describe(path, table, data, rows)
        checksum = checksums.checksum_of(data, name.endswith(".parquet")) if version > 1 else None
    return Part(path, len(rows), checksum)


def ids_in(folder: Folder, table: str, name: str) -> set[str]:
    """The games that a file of any layout has rows for, if it can be read at all."""
    with suppress(DamagedPartError), reading(folder, path := f"{table}/{name}"):
        ids = decode(table, path, folder.read(path), ["game_id"])["game_id"]
        return set(ids.cast(pa.string()).unique().to_pylist())
    return set()


def _layout_of(name: str, data: bytes) -> tuple[str, bool]:
    """The file's format, and whether it is of an older format version."""
    if name.endswith(".csv"):
        return "csv", older.is_older_csv(data)
    return "parquet", older.is_older_parquet(pq.read_schema(pa.BufferReader(data)))


def _columns_in(table: str, name: str, data: bytes) -> list[str]:
    if name.endswith(".csv"):
        columns = next(csv.reader([data.partition(b"\n")[0].decode("utf-8-sig")]))
    else:
        columns = pq.read_schema(pa.BufferReader(data)).names
    if not columns or not set(columns) <= set(columns_in_version([table], FORMAT_VERSION)[table]):
        raise checksums.MismatchError("it has a column that is not ours")
    return list(columns)
