"""One file of one table, as Parquet or as CSV. Nothing is decoded before it has been verified."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from etl.errors import DatasetError
from etl.formats.ids import find_log_id
from etl.fs.folder import Folder
from etl.mahjong.sites import JAPAN
from etl.store.files import checksums, older
from etl.store.files.parquet import write_parquet
from etl.store.manifest import Manifest, Part, read_manifest, repair_command
from etl.store.summary import summary_of_file
from etl.tables.schema import as_declared, keep_rows, schema_of

_SMALL_FILE = 1 << 18  # cheaper to read whole than column by column


class DamagedPartError(DatasetError):
    """A part is missing, or is not what the manifest says."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


def write_part(folder: Folder, path: str, table: str, rows: pa.Table, format_: str) -> Part:
    rows = pa.Table.from_arrays(rows.columns, schema=schema_of(table, tuple(rows.column_names)))
    data = encode(table, rows, format_)
    folder.write(path, data)
    return describe(path, table, data, rows)


def describe(path: str, table: str, data: bytes, rows: pa.Table) -> Part:
    """What the manifest says of the file that has these bytes and these rows."""
    checksum = checksums.checksum_of(data, path.endswith(".parquet"))
    return Part(path, len(rows), checksum, summary_of_file(table, rows))


def encode(table: str, rows: pa.Table, format_: str) -> bytes:
    if format_ == "csv":
        from etl.store.files.csv_text import write_csv

        return write_csv(rows)
    return checksums.with_column_hashes(write_parquet(table, rows))


def decode(table: str, path: str, data: Any, columns: Sequence[str]) -> pa.Table:
    if not path.endswith(".csv"):
        return _read_parquet(
            table, pq.ParquetFile(pa.BufferReader(data), pre_buffer=False), columns
        )
    from etl.store.files.csv_text import read_csv

    if bytes(data[-1:]) != b"\n":
        raise checksums.MismatchError("it ends in the middle of a row")
    rows = read_csv(table, data, list(columns))
    return (
        older.in_newest_form(table, rows) if older.is_older_csv(data) else as_declared(table, rows)
    )


def _read_parquet(table: str, file: pq.ParquetFile, columns: Sequence[str]) -> pa.Table:
    rows = file.read(columns)
    return older.in_newest_form(table, rows) if older.is_older_parquet(rows.schema) else rows


def read_part(folder: Folder, table: str, part: Part, columns: Sequence[str]) -> pa.Table:
    """These columns of a part. Raises DamagedPartError sooner than return other values."""
    if "yakuman" in columns and "limit_name" not in columns:  # an older file needs both
        return read_part(folder, table, part, [*columns, "limit_name"]).drop_columns("limit_name")
    checksum, is_parquet = part.checksum, part.path.endswith(".parquet")

    def read(file: Any) -> pa.Table:
        if is_parquet and checksum is None:
            return _read_parquet(table, pq.ParquetFile(file), columns)
        is_narrow = len(columns) <= max(4, len(schema_of(table)) // 4)
        if is_parquet and checksum and is_narrow and checksum.size > _SMALL_FILE:
            return _read_parquet(table, checksums.read_columns(file, checksum, columns), columns)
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


def verify_columns(folder: Folder, table: str, part: Part, columns: Sequence[str]) -> None:
    """As `verify_part`, but of a large Parquet file it reads just the footer and these columns."""
    checksum = part.checksum
    if checksum is None or not checksum.tail_size or checksum.size <= _SMALL_FILE:
        verify_part(folder, table, part)
        return
    with reading(folder, part.path):
        folder.with_file(part.path, lambda file: checksums.read_columns(file, checksum, columns))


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
    except MemoryError:
        raise
    except checksums.MismatchError as error:
        message = f"{folder.where(path)} has been changed: {error}. It was damaged or edited."
        raise DamagedPartError(f"{message} {advice}", str(error)) from None
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        if getattr(error, "errno", None):  # the system failed, and the file may well be sound
            raise DatasetError(f"{folder.where(path)} cannot be read: {error}") from None
        cause = f"it cannot be read: {str(error).strip().rstrip('.')}"
        raise DamagedPartError(f"{folder.where(path)}: {cause}. {advice}", cause) from None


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
    return _dated_by_id(rows) if table == "games" else rows


def _dated_by_id(games: pa.Table) -> pa.Table:
    import pyarrow.compute as pc

    found = map(find_log_id, games["game_id"].to_pylist())
    times = [log_id.started_at if log_id else None for log_id in found]
    days = [time and time.astimezone(JAPAN).date() for time in times]
    dated = {"started_at": times, "date": days, "year": [day and day.year for day in days]}
    for index, field in enumerate(games.schema):
        if field.name in dated:
            values = pc.coalesce(pa.array(dated[field.name], field.type), games[index])
            games = games.set_column(index, field, values)
    return games


def join_parts(parts: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables(parts).unify_dictionaries().combine_chunks()
