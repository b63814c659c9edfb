"""The ledger's index of the stored games, in which a new game finds its other copies."""

import socket
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from etl.store.copies import Copy, KeptCopies, Standings, rounds_in
from etl.store.ledger.queries import among

_FIELDS = Copy._fields.index("fingerprint")  # those before it are stored

LAYOUT = """
CREATE TABLE games (game_id TEXT PRIMARY KEY, play_id TEXT, complete INT, rounds INT,
    round_hashes BLOB, format_rank INT, source TEXT, key TEXT, digest BLOB, has_lent_id INT,
    outdone_rounds BLOB, part INT, first_part INT);
CREATE INDEX games_by_play ON games (play_id);
CREATE INDEX games_by_part ON games (part);
CREATE TABLE rounds (hash INT, game INT, PRIMARY KEY (hash, game)) WITHOUT ROWID;
"""


class StoredCopy(NamedTuple):
    copy: Copy
    part: int
    first_part: int  # where it was first stored, which tells in which run


class Contest(NamedTuple):
    """Those games of a batch that may have a copy, held against each other and the stored ones."""

    places: list[int]  # in the batch
    standings: Standings
    rivals: dict[str, StoredCopy]  # by id
    kept: KeptCopies


class GameIndex:
    """Rounds are indexed only once a partial game has come, since whole ones do not need it."""

    def __init__(self, db: sqlite3.Connection, first_part_of_run: int = 0) -> None:
        self._db, self.first_part_of_run = db, first_part_of_run

    def contest(self, copies: Sequence[Copy]) -> Contest:
        """It changes nothing."""
        ids, plays = [copy.game_id for copy in copies], [copy.play_id for copy in copies]
        query = "SELECT * FROM games WHERE {} IN ({{}})"
        rows = among(self._db, query.format("game_id"), ids)
        rows += among(self._db, query.format("play_id"), plays)
        if self._knows_some_only_by_fingerprint():
            rows += among(self._db, query.format("play_id"), [copy.fingerprint for copy in copies])
        are_all_whole = not self._has_rounds() and all(copy.complete for copy in copies)
        if not are_all_whole:
            hashes = rounds_in(b"".join(copy.round_hashes for copy in copies))
            query = (
                "SELECT * FROM games WHERE rowid IN (SELECT game FROM rounds WHERE hash IN ({}))"
            )
            rows += among(self._db, query, list(hashes))
        rivals = {row[0]: self.stored_copy(row) for row in {row[0]: row for row in rows}.values()}
        places = list(range(len(copies)))
        if are_all_whole:  # nearly all have no copy, which a count shows
            marks = Counter([*ids, *plays, *rivals, *(row[1] for row in rows)])
            places = [
                place
                for place, copy in enumerate(copies if len(marks) < 2 * len(copies) or rows else ())
                if marks[copy.game_id] > 1
                or marks[copy.play_id] > 1
                or (copy.has_log_id and copy.fingerprint in marks)
            ]
        kept = KeptCopies((rival.copy for rival in rivals.values()), are_all_whole)
        return Contest(places, kept.add_all([copies[place] for place in places]), rivals, kept)

    def stored_copy(self, row: Sequence[Any]) -> StoredCopy:
        part, first_part = row[_FIELDS:]
        copy = Copy._make((*row[:_FIELDS], "", first_part < self.first_part_of_run, False))
        return StoredCopy(copy, part, first_part)

    def store(self, games: Sequence[tuple[Copy, int, int]]) -> None:
        """Each with the fields of a StoredCopy."""
        (last,) = self._db.execute("SELECT coalesce(max(rowid), 0) FROM games").fetchone()
        self._db.executemany(
            "INSERT OR IGNORE INTO games VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)",
            [_row_of(*game) for game in games],
        )
        if self._has_rounds():
            self._index_rounds(after=last)
        else:
            self.expect(copy for copy, _, _ in games)

    def expect(self, copies: Iterable[Copy]) -> None:
        """Make ready for these to be looked up."""
        if not all(copy.complete for copy in copies) and not self._has_rounds():
            self._db.execute("INSERT INTO rounds VALUES (0, 0)")  # marks the index as in use
            self._index_rounds(after=0)

    def remove(self, game_ids: Iterable[str]) -> None:
        """Their rounds stay indexed, which at worst brings up a game that proves to be another."""
        self._db.executemany("DELETE FROM games WHERE game_id = ?", zip(game_ids))

    def renumber(self, old: int, new: int) -> None:
        self._db.execute("UPDATE games SET part = ? WHERE part = ?", (new, old))

    def _has_rounds(self) -> bool:
        return self._db.execute("SELECT 1 FROM rounds LIMIT 1").fetchone() is not None

    def _knows_some_only_by_fingerprint(self) -> bool:
        query = "SELECT 1 FROM games WHERE play_id BETWEEN 'fp-' AND 'fp.' LIMIT 1"
        return self._db.execute(query).fetchone() is not None

    def _index_rounds(self, after: int) -> None:
        query = "SELECT rowid, round_hashes, outdone_rounds FROM games WHERE rowid > ?"
        rows = (
            (round_hash, game)
            for game, own, outdone in self._db.execute(query, (after,))
            for round_hash in rounds_in(own + outdone)
        )
        self._db.executemany("INSERT OR IGNORE INTO rounds VALUES (?, ?)", rows)


def _row_of(copy: Copy, part: int, first_part: int) -> tuple[Any, ...]:
    """sqlite3 binds a bytearray or an int much faster than bytes or a bool."""
    return (
        copy.game_id,
        copy.play_id,
        int(copy.complete),
        copy.rounds,
        bytearray(copy.round_hashes),
        copy.format_rank,
        copy.source,
        copy.key,
        bytearray(copy.digest),
        int(copy.has_lent_id),
        bytearray(copy.outdone_rounds),
        part,
        first_part,
    )


def ids_after(contest: Contest, copies: Sequence[Copy]) -> list[str | None]:
    """For each game of the batch, the id that it is kept under, or None."""
    ids: list[str | None] = [copy.game_id for copy in copies]
    for place, game_id in zip(contest.places, contest.standings.ids, strict=True):
        ids[place] = game_id
    return ids


class LedgerView(NamedTuple):
    """What a ledger has committed, for workers on the same machine. It only saves them work."""

    path: Path
    machine: str
    first_part_of_run: int

    def likely_ids(self, copies: Sequence[Copy]) -> list[str | None] | None:
        """What `Ledger.record` would decide by now, or None if the ledger is out of reach."""
        if self.machine == socket.gethostname():
            address = f"{self.path.as_uri()}?mode=ro"
            with (
                suppress(sqlite3.Error),
                closing(sqlite3.connect(address, timeout=1, uri=True)) as db,
            ):
                db.execute("BEGIN")
                return ids_after(GameIndex(db, self.first_part_of_run).contest(copies), copies)
        return None
