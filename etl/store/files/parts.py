"""One file of one table, as Parquet or as CSV. Nothing is decoded before it has been verified."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from etl.errors import DatasetError
from etl.formats.ids import find_log_id
from etl.fs.folder import Folder
from etl.store.files import checksums
from etl.store.files.parquet import write_parquet
from etl.store.manifest import Manifest, Part, read_manifest, repair_command
from etl.tables.schema import keep_rows, schema_of

_SMALL_FILE = 1 << 18  # cheaper to read whole than column by column


class DamagedPartError(DatasetError):
    """A part is missing, or is not what the manifest says."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


def encode(rows: pa.Table, format_: str, with_hashes: bool) -> bytes:
    if format_ == "csv":
        from etl.store.files.csv_text import write_csv

        return write_csv(rows)
    data = write_parquet(rows)
    return checksums.with_column_hashes(data) if with_hashes else bytes(data)


def decode(table: str, path: str, data: Any, columns: Sequence[str]) -> pa.Table:
    if path.endswith(".csv"):
        from etl.store.files.csv_text import read_csv

        if bytes(data[-1:]) != b"\n":
            raise checksums.MismatchError("it ends in the middle of a row")
        return read_csv(table, data, list(columns))
    return pq.ParquetFile(pa.BufferReader(data), pre_buffer=False).read(columns)


def read_part(folder: Folder, table: str, part: Part, columns: Sequence[str]) -> pa.Table:
    """These columns of a part. Raises DamagedPartError sooner than return other values."""
    checksum, is_parquet = part.checksum, part.path.endswith(".parquet")

    def read(file: Any) -> pa.Table:
        if is_parquet and checksum is None:
            return pq.ParquetFile(file).read(columns)
        is_narrow = len(columns) <= max(4, len(schema_of(table)) // 4)
        if is_parquet and checksum and is_narrow and checksum.size > _SMALL_FILE:
            return checksums.read_columns(file, checksum, columns).read(columns)
        return decode(table, part.path, checksums.read_whole(file, checksum), columns)

    with reading(folder, part.path):
        rows = folder.with_file(part.path, read)
        if rows.num_columns != len(set(columns)):
            raise checksums.MismatchError("it lacks a column")
        _require_rows(len(rows), part)
    return rows


def read_table(folder: Folder, manifest: Manifest, table: str, name: str) -> pa.Table:
    """Every column of one part's games in a table, which may have no row for them."""
    columns = manifest.columns[table]
    if name not in manifest.parts[table]:
        return schema_of(table, tuple(columns)).empty_table()
    return read_part(folder, table, manifest.part(table, name), columns)


def verify_part(folder: Folder, table: str, part: Part) -> pa.Buffer:
    """The bytes of a part, held against its checksum or, in format 1, its count of rows."""
    with reading(folder, part.path):
        data = folder.with_file(part.path, lambda file: checksums.read_whole(file, part.checksum))
        if part.checksum is None:
            _require_rows(len(decode(table, part.path, data, ["game_id"])), part)
    return data


def verify_size(folder: Folder, table: str, part: Part, size: int | None) -> None:
    """The quick check, which finds a part that was lost or cut. `size` is None if it is lost."""
    with reading(folder, part.path):
        if size is None:
            raise FileNotFoundError
        if part.checksum is not None:
            checksums.require_size(size, part.checksum)
        elif part.path.endswith(".parquet"):
            _require_rows(folder.with_file(part.path, pq.read_metadata).num_rows, part)
        else:
            last_byte = folder.with_file(part.path, lambda file: file.read_at(1, max(size - 1, 0)))
            if last_byte != b"\n" or size < 2 * part.rows:
                raise checksums.MismatchError("it ends in the middle of a row")


def _require_rows(rows: int, part: Part) -> None:
    if rows != part.rows:
        raise checksums.MismatchError(f"it has {rows:,} rows, and had {part.rows:,}")


@contextmanager
def reading(folder: Folder, path: str) -> Iterator[None]:
    """Turns whatever goes wrong with a part into an error that names it, and says what to do."""
    advice = f"Put a good copy back, or run {repair_command(folder)}."
    try:
        yield
    except FileNotFoundError:
        table, _, name = path.partition("/")
        with suppress(DatasetError):
            if name not in read_manifest(folder).parts.get(table, ()):
                advice = "A run has replaced it since the dataset was opened. Open it again."
        raise DamagedPartError(f"{folder} has lost {path}. {advice}", "it is missing") from None
    except (PermissionError, MemoryError) as error:
        raise DatasetError(f"{folder.where(path)} cannot be read: {error}") from None
    except checksums.MismatchError as error:
        message = f"{folder.where(path)} has been changed: {error}. It was damaged or edited."
        raise DamagedPartError(f"{message} {advice}", str(error)) from None
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        cause = f"it cannot be read: {str(error).strip().rstrip('.')}"
        raise DamagedPartError(f"{folder.where(path)}: {cause}. {advice}", cause) from None


def select_columns(table: str, rows: pa.Table, columns: Sequence[str]) -> pa.Table:
    """Rows of this release, with just the columns that a dataset has."""
    metadata = schema_of(table, tuple(columns)).metadata
    return rows.select(columns).replace_schema_metadata(metadata)


def change_games(table: str, rows: pa.Table, new_ids: Mapping[str, str | None]) -> pa.Table:
    """Give these games another id, or with None take them out."""
    import pyarrow.compute as pc

    dropped = pa.array([old for old, new in new_ids.items() if new is None], pa.string())
    rows = keep_rows(rows, pc.invert(pc.is_in(rows["game_id"], dropped)))
    if len(dropped) == len(new_ids) or not len(rows):
        return rows
    ids = rows["game_id"].combine_chunks()
    names = [new_ids.get(old) or old for old in ids.dictionary.to_pylist()]
    renamed = pa.DictionaryArray.from_arrays(ids.indices, pa.array(names, pa.string()))
    rows = rows.set_column(0, rows.schema.field(0), renamed)
    if table == "games":  # a log id brings its time
        found = map(find_log_id, renamed.to_pylist())
        index = rows.schema.get_field_index("started_at")
        field = rows.schema.field(index)
        times = pa.array([log_id and log_id.started_at for log_id in found], field.type)
        rows = rows.set_column(index, field, pc.coalesce(times, rows[index]))
    return rows


def join_parts(parts: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables(parts).unify_dictionaries().combine_chunks()
