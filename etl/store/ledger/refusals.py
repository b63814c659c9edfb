"""The ledger's copy of the table `errors`, from which its parts are written."""

import posixpath
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from etl.store.copies import may_be_same_file
from etl.store.ledger.entries import REFUSED, Entry, error_row
from etl.store.ledger.queries import among

ERROR_COLUMNS = ("source", "game_id", "code", "round_index", "event_index", "message")

LAYOUT = """
CREATE TABLE refusals (number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT, stamp TEXT, name TEXT,
    part INT, source TEXT, game_id TEXT, code TEXT, round_index INT, event_index INT, message TEXT);
CREATE INDEX refusals_by_key ON refusals (key);
CREATE INDEX refusals_by_name ON refusals (name);
CREATE INDEX refusals_by_id ON refusals (game_id);
CREATE INDEX refusals_by_part ON refusals (part);
"""


class RefusalIndex:
    """A refusal that was read back from a part has no key and no stamp."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._last_of_earlier_runs = 0
        self.changed_parts: set[int] = set()

    def start_run(self) -> None:
        self._last_of_earlier_runs = self._last()

    def add(self, key: str | None, stamp: str | None, part: int, row: Sequence[Any]) -> None:
        values = (key, stamp, posixpath.basename(row[0]), part, *row)
        self._db.execute("INSERT INTO refusals VALUES (NULL,?,?,?,?,?,?,?,?,?,?)", values)

    def record(self, entries: Sequence[Entry], part: int) -> None:
        """Add the refusals among these, and take out the earlier ones of the same logs."""
        self.drop_those_of([entry.key for entry in entries])
        if self._last_of_earlier_runs:
            self._remove_those_under_another_key(entries)
        for entry in entries:
            if entry.outcome == REFUSED:
                self.add(entry.key, entry.stamp, part, error_row(entry))
                self.changed_parts.add(part)

    def drop_those_of(self, keys: Sequence[str]) -> None:
        if self._last():
            query = "SELECT number, part FROM refusals WHERE key IN ({})"
            self._remove(among(self._db, query, keys))

    def drop_mended(self, game_ids: Collection[str] | None = None) -> list[str]:
        """Take out the refusals of logs whose game is stored, and return their keys."""
        query = """SELECT number, refusals.part, refusals.key FROM refusals
            CROSS JOIN games USING (game_id) WHERE code != 'id_conflict'"""
        if game_ids is None:
            mended = self._db.execute(query).fetchall()
        elif self._last():
            mended = among(self._db, query + " AND refusals.game_id IN ({})", list(game_ids))
        else:
            return []
        self._remove(row[:2] for row in mended)
        return [key for _, _, key in mended]

    def has(self, key: str, code: str) -> bool:
        """Whether this input, or a member of it, was refused with this code."""
        query = """SELECT 1 FROM refusals
            WHERE code = ?2 AND (key = ?1 OR key > ?1 || '/' AND key < ?1 || '0')"""
        return self._db.execute(query, (key, code)).fetchone() is not None

    def rows_of(self, part: int) -> list[tuple[Any, ...]]:
        query = f"SELECT {', '.join(ERROR_COLUMNS)} FROM refusals WHERE part = ? ORDER BY number"
        return self._db.execute(query, (part,)).fetchall()

    def renumber(self, old: int, new: int) -> None:
        self._db.execute("UPDATE refusals SET part = ? WHERE part = ?", (new, old))

    def _last(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(number), 0) FROM refusals").fetchone()[0])

    def _remove(self, numbers_and_parts: Iterable[tuple[int, int]]) -> None:
        for number, part in numbers_and_parts:
            self._db.execute("DELETE FROM refusals WHERE number = ?", (number,))
            self.changed_parts.add(part)

    def _remove_those_under_another_key(self, entries: Sequence[Entry]) -> None:
        """A file that was moved keeps its name and its stamp. Each entry takes out one at most."""
        logs = [(log.source or "", e) for e in entries if (log := e.game or e.error)]
        names = [source.rpartition("/")[2] for source, _ in logs]
        query = "SELECT DISTINCT name FROM refusals WHERE name IN ({})"
        known = {name for (name,) in among(self._db, query, names)}
        query = (
            "SELECT number, part, stamp, source, code FROM refusals WHERE name = ? AND number <= ?"
        )
        for name, (source, entry) in zip(names, logs, strict=True):
            if name not in known:
                continue
            rows = self._db.execute(query, (name, self._last_of_earlier_runs)).fetchall()
            for number, part, stamp, old_source, code in rows:
                was_moved = entry.error and (entry.stamp, entry.error.code) == (stamp, code)
                if was_moved or (stamp is None and may_be_same_file(source, old_source)):
                    self._remove([(number, part)])
                    break
