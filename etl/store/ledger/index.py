"""The ledger: which inputs are done, which games are stored, and in which parts.

It is an SQLite file, so that millions of logs cost no memory. It is only an index of what the
manifest lists, plus a memory of the inputs: `catching_up.py` rebuilds it. Readers never need it.
"""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from etl.errors import LogError
from etl.store.ledger.entries import (
    ALREADY_DONE,
    CONVERTED,
    DUPLICATE,
    FILTERED,
    IGNORED,
    INTACT,
    POSTPONED,
    REFUSED,
    Copy,
    Entry,
    copy_of,
)
from etl.store.ledger.rivals import Rivals, Stored, among

COUNTED = (CONVERTED, DUPLICATE, FILTERED, REFUSED, IGNORED, POSTPONED)
ERROR_COLUMNS = ("source", "game_id", "code", "round_index", "event_index", "message")
NO_KEY = "?"  # with its source, stands for the key of a refusal that was read back from a part
STORE_GAME = "INSERT OR IGNORE INTO stored VALUES (?,?,?,?,?,?,?,?,?,?,?)"

_TABLES = {
    "settings": "(name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID",
    "done": f"""(key TEXT PRIMARY KEY, stamp TEXT, is_archive INT,
        {", ".join(f"{outcome} INT" for outcome in COUNTED)}) WITHOUT ROWID""",
    "stored": """(game_id TEXT PRIMARY KEY, play TEXT, opening TEXT, complete INT, rounds INT,
        format_rank INT, source TEXT, lent_id INT, key TEXT, part INT, first_part INT)""",
    "refusals": """(key TEXT, part INT, source TEXT, game_id TEXT, code TEXT,
        round_index INT, event_index INT, message TEXT)""",
    "indexed": "(path TEXT PRIMARY KEY, part INT, mark TEXT) WITHOUT ROWID",
}
_INDEXES = {
    # All that decides between copies is in an index, where SQLite's own check covers it.
    "by_opening": "stored (opening, play, complete, rounds, format_rank)",
    "by_part": "stored (part)",
    "refusals_by_key": "refusals (key)",
    "refusals_by_id": "refusals (game_id)",
    "refusals_by_part": "refusals (part)",
}
_ZEROS = (0,) * len(COUNTED)


@dataclass
class Changes:
    """What recording a batch of entries asks of the files."""

    ids: list[str | None]  # for each game of the batch, its id in the dataset; None if not kept
    counts: Counter[str] = field(default_factory=Counter)
    edits: list[tuple[int, str, str | None]] = field(default_factory=list)
    """Of older parts, in order: the part, a game's id, and its new id or None to take it out."""

    error_parts: set[int] = field(default_factory=set)  # the parts of `errors` that have changed
    refusals: list[LogError] = field(default_factory=list)

    @property
    def kept(self) -> list[bool]:
        return [game_id is not None for game_id in self.ids]

    def renamed(self, entries: list[Entry]) -> dict[str, str]:
        """The games of the batch that are kept under the id of a copy, by their own id."""
        own_ids = (entry.game.game_id for entry in entries if entry.game)
        return {own: new for own, new in zip(own_ids, self.ids, strict=True) if new and new != own}


@dataclass
class _Batch:
    part: int
    changes: Changes
    places: dict[str, int] = field(default_factory=dict)  # in `changes.ids`, by game id

    def keep(self, game: Copy, entry: Entry, place: int) -> tuple[Any, ...]:
        """Returns the game's row in the ledger."""
        self.changes.ids[place], self.places[game.game_id] = game.game_id, place
        return (*game, entry.key, self.part, self.part)


class Ledger:
    def __init__(self, path: str = ":memory:") -> None:
        self.any_format = True  # or else mjlog alone
        self._first_counted_part = 0
        self._lock = threading.Lock()
        self.db = sqlite3.connect(path, timeout=0.2, isolation_level=None, check_same_thread=False)
        self.rivals = Rivals(self.db)
        try:
            self.db.execute("PRAGMA synchronous = OFF")  # what a power cut spoils is rebuilt
            self.db.execute("PRAGMA cache_size = -64000")
            self.db.execute("BEGIN IMMEDIATE")
            self.db.execute("PRAGMA busy_timeout = 60000")  # from here on, only for our workers
            for name, layout in _TABLES.items():
                self.db.execute(f"CREATE TABLE IF NOT EXISTS {name} {layout}")
            for name, index in _INDEXES.items():
                self.db.execute(f"CREATE INDEX IF NOT EXISTS {name} ON {index}")
        except BaseException:
            self.close()
            raise

    def commit(self) -> None:
        with self._lock:
            self.db.execute("COMMIT")
            self.db.execute("BEGIN IMMEDIATE")

    def close(self) -> None:
        """What is not committed is dropped."""
        with self._lock:
            self.db.close()

    def reset(self) -> None:
        for name in _TABLES:
            self.db.execute(f"DELETE FROM {name}")

    def get(self, name: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return default if row is None else json.loads(row[0])

    def set(self, name: str, value: Any) -> None:
        self.db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def start_run(self, next_part: int) -> None:
        """A run that was interrupted goes on, so that it keeps the copies that it would have."""
        self._first_counted_part = next_part
        self.rivals.first_part_of_run = min(self.get("unfinished_run") or next_part, next_part)
        self.set("unfinished_run", self.rivals.first_part_of_run)

    def finish_run(self) -> None:
        self.set("unfinished_run", None)

    def renumber(self, table: str, old: int, new: int) -> None:
        """The rows of a part of `games` or of `errors` have moved to another."""
        own = "refusals" if table == "errors" else "stored"
        self.db.execute(f"UPDATE {own} SET part = ? WHERE part = ?", (new, old))

    def error_rows(self, part: int) -> list[tuple[Any, ...]]:
        query = f"SELECT {', '.join(ERROR_COLUMNS)} FROM refusals WHERE part = ? ORDER BY rowid"
        return self.db.execute(query, (part,)).fetchall()

    def earlier_outcomes(self, key: str, stamp: str, retry_truncated: bool) -> Counter[str] | None:
        """How an unchanged input fared, member by member for an archive; None if it is to do."""
        row = self.db.execute("SELECT * FROM done WHERE key = ?", (key,)).fetchone()
        if row is None or not stamp or row[1] != stamp:
            return None
        found, within = row[3:], (f"{key}/", f"{key}0")  # "0" follows "/"
        if row[2]:
            sums = ", ".join(f"coalesce(sum({outcome}), 0)" for outcome in COUNTED)
            query = f"SELECT {sums} FROM done WHERE key = ? OR key BETWEEN ? AND ?"
            found = self.db.execute(query, (key, *within)).fetchone()
        names = (ALREADY_DONE, *COUNTED[1:])
        counts = Counter({name: count for name, count in zip(names, found, strict=True) if count})
        if retry_truncated and counts[REFUSED]:
            query = """SELECT 1 FROM refusals
                WHERE code = 'truncated' AND (key = ? OR key BETWEEN ? AND ?)"""
            if self.db.execute(query, (key, *within)).fetchone():
                return None
        return counts

    def would_lose(self, games: Sequence[Copy]) -> list[bool]:
        """For each game, whether a copy that is as good is stored. Any thread may ask."""
        with self._lock:
            return self.rivals.would_lose(games)

    def record(self, entries: list[Entry], part: int, unwritten: Collection[int] = ()) -> Changes:
        """Decide which of a batch's games are stored, and note every input as done.

        `unwritten` are the places, among the batch's games, of those whose rows were not kept
        because they were sure to lose to another copy.
        """
        with_game = [index for index, entry in enumerate(entries) if entry.game is not None]
        batch = _Batch(part, Changes([None] * len(with_game)))
        decided = list(entries)
        with self._lock:
            self._forget_refusals(entries, batch.changes)
            games = [copy_of(entry.game, self.any_format) for entry in entries if entry.game]
            alone, rows = self.rivals.alone(games), []
            for place in sorted(range(len(games)), key=unwritten.__contains__):
                entry, game = entries[with_game[place]], games[place]
                if not (self.any_format or entry.is_mjlog):
                    continue
                if alone[place] and place not in unwritten:  # as nearly all are: one query for all
                    rows.append(batch.keep(game, entry, place))
                else:
                    decided[with_game[place]] = self._admit(
                        game, entry, place, place in unwritten, batch
                    )
            self.db.executemany(STORE_GAME, rows)
            for place, index in enumerate(with_game):  # a later copy in this batch may have won
                if decided[index].outcome == CONVERTED and batch.changes.ids[place] is None:
                    decided[index] = decided[index]._replace(outcome=DUPLICATE)
            self._note(decided, batch)
            if self._has_refusals():
                query = "SELECT rowid FROM refusals WHERE game_id IN ({})"
                mended = [row for (row,) in among(self.db, query, list(batch.places))]
                batch.changes.error_parts.update(self.drop_mended_refusals(mended))
        return batch.changes

    def drop_mended_refusals(self, rows: Iterable[int] | None = None) -> Collection[int]:
        """Take out the refusals of logs whose game is stored. Returns the parts that held them."""
        query = """SELECT refusals.rowid, refusals.key, refusals.part FROM refusals
            CROSS JOIN stored USING (game_id) WHERE code != 'id_conflict'"""
        if rows is None:
            mended = self.db.execute(query).fetchall()
        else:
            mended = among(self.db, query + " AND refusals.rowid IN ({})", list(rows))
        for row, key, _ in mended:
            self.db.execute("DELETE FROM refusals WHERE rowid = ?", (row,))
            self._count_as_duplicate(key, REFUSED)
        return {part for _, _, part in mended}

    def _admit(
        self, game: Copy, entry: Entry, place: int, is_unwritten: bool, batch: _Batch
    ) -> Entry:
        rival, holder = self.rivals.of(game)
        if holder is not None and holder is not rival:
            return _in_conflict(
                entry, f"another game has this id: the one from {holder.game.source}"
            )
        if rival is not None and not self.rivals.beats(game, rival):
            if self.rivals.is_of_this_run(rival) and game.has_log_id and not rival.game.has_log_id:
                self._change(rival, game.game_id, batch)
            is_again = rival.key in (entry.key, None) and rival.game.source == game.source
            is_again |= rival.key == entry.key and rival.part != batch.part
            return entry._replace(outcome=ALREADY_DONE if is_again else DUPLICATE)
        if is_unwritten:  # the copy that it was to lose to has been refused; try it next time
            return _in_conflict(entry._replace(stamp=""), "a better copy has another game's id")
        if rival is not None:
            self._change(rival, None, batch)
            # Users may have noted the id of a game from an earlier run.
            if not game.has_log_id and (
                rival.game.has_log_id or not self.rivals.is_of_this_run(rival)
            ):
                game = game._replace(game_id=rival.game.game_id, lent_id=True)
        self.db.execute(STORE_GAME, batch.keep(game, entry, place))
        return entry

    def _change(self, stored: Stored, new_id: str | None, batch: _Batch) -> None:
        """Give a stored game another id, or with None take it out."""
        old_id, changes = stored.game.game_id, batch.changes
        if new_id is None:
            self.db.execute("DELETE FROM stored WHERE game_id = ?", (old_id,))
        else:
            query = "UPDATE stored SET game_id = ?, lent_id = 1 WHERE game_id = ?"
            self.db.execute(query, (new_id, old_id))
        if stored.part == batch.part:
            place = batch.places.pop(old_id)
            changes.ids[place] = new_id
            if new_id is not None:
                batch.places[new_id] = place
            return
        changes.edits.append((stored.part, old_id, new_id))
        if new_id is None:
            self._count_as_duplicate(stored.key, CONVERTED)
            if stored.first_part >= self._first_counted_part:
                changes.counts.update({CONVERTED: -1, DUPLICATE: 1})

    def _count_as_duplicate(self, key: str | None, was: str) -> None:
        change = f"{was} = {was} - 1, {DUPLICATE} = {DUPLICATE} + 1"
        self.db.execute(f"UPDATE done SET {change} WHERE key = ? AND {was} > 0", (key,))

    def _has_refusals(self) -> bool:
        return self.db.execute("SELECT 1 FROM refusals LIMIT 1").fetchone() is not None

    def _forget_refusals(self, entries: list[Entry], changes: Changes) -> None:
        """Those of inputs that have been read again."""
        if self._has_refusals():
            named = (entry.game or entry.error for entry in entries)
            keys = [entry.key for entry in entries] + [f"{NO_KEY}{e.source}" for e in named if e]
            rows = among(self.db, "SELECT rowid, part FROM refusals WHERE key IN ({})", keys)
            self.db.executemany("DELETE FROM refusals WHERE rowid = ?", (row[:1] for row in rows))
            changes.error_parts.update(part for _, part in rows)

    def _note(self, entries: list[Entry], batch: _Batch) -> None:
        changes = batch.changes
        done: dict[str, list[Any]] = {}
        columns = {outcome: 3 + index for index, outcome in enumerate(COUNTED)}
        columns[ALREADY_DONE] = columns[CONVERTED]
        for entry in entries:
            row = done.setdefault(entry.key, [entry.key, entry.stamp, entry.is_archive, *_ZEROS])
            if not entry.stamp:
                row[1] = ""
            outcome = entry.outcome if self.any_format or entry.is_mjlog else POSTPONED
            if outcome != INTACT:
                changes.counts[outcome] += 1
                row[columns[outcome]] += 1
            if outcome == REFUSED and (error := entry.error) is not None:
                place = (error.round_index, error.event_index)
                values = (error.source, entry.log_id, error.code, *place, error.message)
                query = "INSERT INTO refusals VALUES (?,?,?,?,?,?,?,?)"
                self.db.execute(query, (entry.key, batch.part, *values))
                changes.error_parts.add(batch.part)
                changes.refusals.append(error)
        self.db.executemany("REPLACE INTO done VALUES (?,?,?,?,?,?,?,?,?)", done.values())


def _in_conflict(entry: Entry, message: str) -> Entry:
    source = entry.game and entry.game.source
    error = LogError("id_conflict", message, source=source)
    return entry._replace(outcome=REFUSED, error=error)
