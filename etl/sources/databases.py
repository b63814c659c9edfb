"""The SQLite files of houou-logs, phoenix-logs and tenhou-to-mjai, opened read-only.

A downloader may be writing to the file, and cannot while a query runs. So every query is short,
and is finished before its rows are handed on.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

from etl.errors import EtlError
from etl.sources.compression import fast_zlib
from etl.sources.log import MAX_LOG_BYTES, DamageError, Member, Place

MAGIC = b"SQLite format 3\0"

_PAGE_ROWS = 500
_BUSY_SECONDS = 60


class _Layout(NamedTuple):
    """The columns of a downloader's table `logs`."""

    id: str
    content: str
    state: dict[str, int]  # their values in a row that has been downloaded
    order: str = "rowid"  # what the rows are stored by

    @property
    def is_downloaded(self) -> str:
        return " AND ".join(f"{column} = {value}" for column, value in self.state.items())


_LAYOUTS = (
    _Layout("id", "log", {"is_processed": 1, "was_error": 0}),  # houou-logs
    _Layout("log_id", "log_content", {"is_processed": 1, "was_error": 0}),  # phoenix-logs
    _Layout("id", "xml_data", {"is_downloaded": 1}),  # tenhou-to-mjai
)


class NotLogsError(OSError):
    """The database is some other program's."""


class Database(NamedTuple):
    """A row is located by its place in the table's order, and by its id."""

    path: str

    def read(self, locators: Sequence[tuple[object, object]]) -> Iterator[bytes]:
        with _explained(self.path), closing(_connect(self.path)) as database:
            layout = _layout(database)
            yield from (_read(database, layout, locator) for locator in locators)


def members(path: str, archive: Place) -> Iterator[Member]:
    """The rows that have been downloaded. Raises NotLogsError, or DamageError after the last."""

    def read(locator: tuple[object, object]) -> bytes:
        with _explained(path):
            return _read(database, layout, locator)

    def stamp_of(locator: tuple[object, object], length: int) -> str:
        try:
            return f"{fast_zlib.crc32(_read(database, layout, locator))}:{length}"
        except (sqlite3.Error, OSError) as error:
            if "locked" in str(error):
                raise
            return ""  # whoever reads this row says what is wrong with it

    found = 0
    try:
        with closing(_connect(path)) as database:
            layout = _layout(database)
            size = f"CASE WHEN {layout.is_downloaded} THEN length({layout.content}) END"
            for row, name, length in _rows(database, layout.order, f"{layout.id}, {size}"):
                if length:
                    place = archive.inside(str(name), stamp_of((row, name), length))
                    yield Member(place, length, (row, name), partial(read, (row, name)))
                    found += 1
    except sqlite3.Error as error:
        message = f"the database cannot be read beyond its first {found} logs: {error}"
        raise DamageError(message) from None


def _rows(database: sqlite3.Connection, order: str, columns: str) -> Iterator[Any]:
    """Every row, a page at a time. A WHERE could make one query read the whole table."""
    query = f"SELECT {order}, {columns} FROM logs {{}} ORDER BY {order} LIMIT {_PAGE_ROWS}"
    after: tuple[object, ...] = ()
    while True:
        page: list[Any] = []
        try:
            page.extend(
                database.execute(query.format(f"WHERE {order} > ?" if after else ""), after)
            )
        except sqlite3.Error:
            yield from page
            raise
        yield from page
        if len(page) < _PAGE_ROWS:
            return
        after = (page[-1][0],)


def _read(database: sqlite3.Connection, layout: _Layout, locator: tuple[object, object]) -> bytes:
    bounded = f"substr(CAST({layout.content} AS BLOB), 1, {MAX_LOG_BYTES + 1})"
    query = f"SELECT {bounded} FROM logs WHERE {layout.order} = ? AND {layout.id} IS ?"
    found = database.execute(query, locator).fetchall()
    if not found or found[0][0] is None:
        raise OSError("the row is gone from the database")
    return bytes(found[0][0])


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if "locked" in str(error):  # waiting as long again for every other row would be a hang
            raise EtlError(f"Another program kept {path} locked for {_BUSY_SECONDS} s.") from None
        raise OSError(f"SQLite: {error}") from None


def uri_of(path: PurePath) -> str:
    """SQLite takes no host, so `\\\\nas\\logs` has to be file:////nas/logs, not file://nas/logs."""
    text = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{text}" if text.startswith("/") else f"file:///{text}"


def _connect(path: str) -> sqlite3.Connection:
    uri = uri_of(Path(path).absolute())
    # The scan may be taken up, or dropped, by another thread than the one that began it.
    connect = partial(sqlite3.connect, uri=True, timeout=_BUSY_SECONDS, check_same_thread=False)
    connection = connect(f"{uri}?mode=ro")
    try:
        connection.execute("PRAGMA schema_version").fetchall()
    except sqlite3.Error as error:
        connection.close()
        if not isinstance(error, sqlite3.OperationalError) or "locked" in str(error):
            raise
        # A database in WAL mode needs side files, which a read-only folder cannot take.
        return connect(f"{uri}?immutable=1")
    return connection


def _layout(database: sqlite3.Connection) -> _Layout:
    columns = {row[1] for row in database.execute("PRAGMA table_info(logs)")}
    for layout in _LAYOUTS:
        if {layout.id, layout.content, *layout.state} <= columns:
            try:
                database.execute("SELECT rowid FROM logs LIMIT 0")
            except sqlite3.OperationalError:  # a table WITHOUT ROWID
                return layout._replace(order=layout.id)
            return layout
    raise NotLogsError("it is another program's database")
