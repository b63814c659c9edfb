"""Opening the ledger's file, and noticing that it is damaged.

A run that ends well leaves a checksum of the file in SQLite's `user_version` field. After a
killed run there is none, and SQLite's own check, which is much slower, has to do.
"""

import socket
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_64

from etl.fs.folder import Folder, folder_of
from etl.fs.names import LEDGER
from etl.store.ledger.games import LedgerView
from etl.store.ledger.index import LAYOUT_ID, Ledger

_CHECKSUM, _LAYOUT_ID = slice(60, 64), slice(68, 72)  # of the header
_NO_CHECKSUM = bytes(4)
_SECONDS_BETWEEN_UPLOADS = 30


def is_damage(error: BaseException) -> bool:
    """Whether the file's content is to blame, and not, say, a full disk.

    SQLite's own check does not see a changed letter in a column's name or in a value.
    """
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    is_garbled = str(error).startswith("Could not decode")
    return is_garbled or code in (
        sqlite3.SQLITE_CORRUPT,
        sqlite3.SQLITE_NOTADB,
        sqlite3.SQLITE_ERROR,
    )


class LedgerFile:
    """A bucket's ledger is worked on in a temporary folder, and uploaded now and then."""

    def __init__(self, folder: Folder, prepare: Callable[[Ledger], None]) -> None:
        """`prepare` is run on the ledger, and again on an empty one if that proves damaged."""
        self._folder, self._next_upload = folder, 0.0
        self._scratch, self.was_damaged = None, False
        if not folder.is_local:
            self._scratch = tempfile.TemporaryDirectory(prefix="mjlog-etl-")
            self._path = Path(self._scratch.name, LEDGER)
            with suppress(FileNotFoundError):
                self._path.write_bytes(folder.read(LEDGER))
        else:
            self._path = Path(folder.where(LEDGER))
        try:
            self.ledger = self._open(prepare)
        except (sqlite3.Error, ValueError, TypeError) as error:
            if isinstance(error, sqlite3.Error) and not is_damage(error):
                raise
            self._discard()
            self.was_damaged = True
            self.ledger = self._open(prepare)

    def view(self) -> LedgerView:
        return LedgerView(self._path, socket.gethostname(), self.ledger.games.first_part_of_run)

    def save(self) -> None:
        self.ledger.commit()
        if self._scratch and (start := time.monotonic()) >= self._next_upload:
            self._upload()
            pause = max(_SECONDS_BETWEEN_UPLOADS, 20 * (time.monotonic() - start))
            self._next_upload = time.monotonic() + pause

    def finish(self) -> None:
        self.ledger.commit()
        self.ledger.close()
        with self._path.open("r+b") as file:
            checksum = self._checksum()
            file.seek(_CHECKSUM.start)
            file.write(checksum)
        if self._scratch:
            self._upload()

    def close(self) -> None:
        self.ledger.close()
        if self._scratch:
            self._scratch.cleanup()

    def _open(self, prepare: Callable[[Ledger], None]) -> Ledger:
        claimed = self._header(_CHECKSUM)
        if claimed != _NO_CHECKSUM:
            if claimed != self._checksum():
                raise ValueError("the ledger differs from its checksum")
            self._remove_journal()  # it could only be another ledger's
        if int.from_bytes(self._header(_LAYOUT_ID)) != LAYOUT_ID:
            self._discard()
        ledger = Ledger(str(self._path))
        try:
            check = "PRAGMA integrity_check(1)"
            if claimed == _NO_CHECKSUM and ledger.db.execute(check).fetchone() != ("ok",):
                raise ValueError("the ledger is damaged")
            ledger.db.execute("PRAGMA user_version = 0")
            ledger.commit()
            prepare(ledger)
        except BaseException:
            ledger.close()
            raise
        return ledger

    def _header(self, field: slice) -> bytes:
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            return file.read(field.stop)[field] or bytes(4)
        return bytes(4)

    def _checksum(self) -> bytes:
        with self._path.open("rb") as file:
            running = xxh3_64(file.read(_CHECKSUM.stop)[: _CHECKSUM.start])
            while block := file.read(1 << 20):
                running.update(block)
        return running.digest()[:4]

    def _remove_journal(self) -> None:
        folder_of(self._path.parent).remove([f"{LEDGER}-journal"])

    def _discard(self) -> None:
        self._remove_journal()
        self._path.write_bytes(b"")

    def _upload(self) -> None:
        self._folder.write(LEDGER, self._path.read_bytes())
