"""The ledger: which inputs are done, which games are stored, and in which parts.

It is an SQLite file, so that millions of logs cost no memory. It is only an index of what the
manifest lists, plus a memory of the inputs: `catching_up.py` rebuilds it. Readers never need it.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from etl.errors import LogError
from etl.store.copies import Copy
from etl.store.ledger import games, refusals
from etl.store.ledger.entries import (
    ALREADY_DONE,
    CONVERTED,
    DUPLICATE,
    FILTERED,
    IGNORED,
    INTACT,
    REFUSED,
    Entry,
    copies_in,
    in_conflict,
    with_verdict,
)
from etl.store.ledger.games import Contest, GameIndex, ids_after
from etl.store.ledger.queries import among
from etl.store.ledger.refusals import RefusalIndex

LAYOUT_ID = 3
"""SQLite's `application_id`. A ledger with another is of another layout, and is made anew."""

_COUNTED = (CONVERTED, DUPLICATE, FILTERED, REFUSED, IGNORED)
_COLUMN_OF = {outcome: 3 + index for index, outcome in enumerate(_COUNTED)} | {ALREADY_DONE: 3}
_MEMBERS = "key > ?1 || '/' AND key < ?1 || '0'"  # "0" follows "/"
_LAYOUT = f"""
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE inputs (key TEXT PRIMARY KEY, stamp TEXT, is_archive INT,
    {", ".join(f"{outcome} INT" for outcome in _COUNTED)}) WITHOUT ROWID;
CREATE TABLE indexed (path TEXT PRIMARY KEY, part INT, mark TEXT) WITHOUT ROWID;
{games.LAYOUT}{refusals.LAYOUT}
PRAGMA application_id = {LAYOUT_ID};
"""


@dataclass
class Changes:
    """What recording a batch of entries asks of the files."""

    ids: list[str | None]  # for each game of the batch, its id in the dataset; None if not kept
    counts: Counter[str] = field(default_factory=Counter)
    edits: list[tuple[int, str, str | None]] = field(default_factory=list)
    """Of older parts: the part, a game's id, and its new id or None to take it out."""

    refusals: list[LogError] = field(default_factory=list)

    @property
    def kept(self) -> list[bool]:
        return [game_id is not None for game_id in self.ids]


class Ledger:
    def __init__(self, path: str) -> None:
        self.db = sqlite3.connect(path, timeout=60, isolation_level=None)
        self.games, self.refusals = GameIndex(self.db), RefusalIndex(self.db)
        self.knows_no_input = True  # as the run began
        self._first_counted_part = 0
        self._unseen: set[str] = set()  # the keys of what changed archives used to hold
        try:
            self.db.execute("PRAGMA synchronous = OFF")  # what a power cut spoils is rebuilt
            self.db.execute("PRAGMA cache_size = -64000")
            if self.db.execute("PRAGMA application_id").fetchone() != (LAYOUT_ID,):
                self.db.executescript(f"BEGIN; {_LAYOUT} COMMIT;")
            self.db.execute("BEGIN IMMEDIATE")
        except BaseException:
            self.close()
            raise

    def commit(self) -> None:
        self.db.execute("COMMIT")
        self.db.execute("BEGIN IMMEDIATE")

    def close(self) -> None:
        """What is not committed is dropped."""
        self.db.close()

    def reset(self) -> None:
        for table in ("settings", "inputs", "indexed", "games", "rounds", "refusals"):
            self.db.execute(f"DELETE FROM {table}")

    def get(self, name: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return default if row is None else json.loads(row[0])

    def set(self, name: str, value: Any) -> None:
        self.db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def start_run(self, next_part: int) -> None:
        """A run that was interrupted goes on, so that it keeps the copies that it would have."""
        if not (unfinished := self.get("unfinished_run")):
            self._count_as_duplicates(self.refusals.drop_mended(), were=REFUSED)
        self._first_counted_part = next_part
        self.games.first_part_of_run = min(unfinished or next_part, next_part)
        self.set("unfinished_run", self.games.first_part_of_run)
        self.refusals.start_run()
        self.knows_no_input = not self.db.execute("SELECT 1 FROM inputs LIMIT 1").fetchone()

    def forget_vanished_members(self) -> None:
        """Once all inputs are recorded. Or else their archives would count them in every run."""
        self.db.executemany("DELETE FROM inputs WHERE key = ?", zip(self._unseen))
        self.refusals.drop_those_of(list(self._unseen))

    def finish_run(self) -> None:
        self.set("unfinished_run", None)

    def earlier_outcomes_of(
        self, inputs: Sequence[tuple[str, str]], retry_truncated: bool
    ) -> list[Counter[str] | None]:
        """For each key and stamp: how that input fared, or None if it is new or has changed.

        An archive is counted member by member.
        """
        if self.knows_no_input:
            return [None] * len(inputs)
        keys = [key for key, _ in inputs]
        rows = among(self.db, "SELECT * FROM inputs WHERE key IN ({})", keys)
        # What follows a "|" are options that the input was read with, and need not be repeated.
        stamps = ((row, stamp) for row in rows for stamp in (row[1], row[1].partition("|")[0]))
        unchanged = {(row[0], stamp): row for row, stamp in stamps if stamp}
        retried = ("unreadable", "truncated") if retry_truncated else ("unreadable",)
        found = [
            self._outcomes(row, retried) if row else None for row in map(unchanged.get, inputs)
        ]
        self._unseen.difference_update(keys)
        archives = {key for key, stamp, is_archive, *_ in rows if is_archive and stamp}
        for (key, stamp), counts in zip(inputs, found, strict=True) if archives else ():
            if key in archives and stamp and counts is None:
                self._unseen |= self._members_of(key)
            elif key in archives and stamp and self._unseen:  # it is skipped, inside a changed one
                self._unseen -= self._members_of(key)
        return found

    def _members_of(self, archive: str) -> frozenset[str]:
        rows = self.db.execute(f"SELECT key FROM inputs WHERE {_MEMBERS}", (archive,))
        return frozenset(key for (key,) in rows)

    def _outcomes(self, row: Sequence[Any], retried: Sequence[str]) -> Counter[str] | None:
        key, _, is_archive, *found = row
        if is_archive:
            sums = ", ".join(f"sum({outcome})" for outcome in _COUNTED)
            within = f"key = ?1 OR {_MEMBERS}"
            found = self.db.execute(f"SELECT {sums} FROM inputs WHERE {within}", (key,)).fetchone()
        names = (ALREADY_DONE, *_COUNTED[1:])
        counts = Counter({name: count for name, count in zip(names, found, strict=True) if count})
        if REFUSED in counts and any(self.refusals.has(key, code) for code in retried):
            return None
        return counts

    def forget_inputs(self, *outcomes: str) -> None:
        """Have those with these outcomes, or all, read once more; and the archives they are in."""
        matches = " OR ".join(f"member.{outcome} > 0" for outcome in outcomes) or "1"
        self.db.execute(
            f"""DELETE FROM inputs WHERE is_archive AND EXISTS (SELECT 1 FROM inputs AS member
            WHERE member.key > inputs.key || '/' AND member.key < inputs.key || '0'
            AND ({matches}))"""
        )
        self.db.execute(f"DELETE FROM inputs AS member WHERE {matches}")

    def record(
        self,
        entries: Sequence[Entry],
        part: int,
        digests: Sequence[bytes],
        written_ids: Sequence[str | None],
    ) -> Changes:
        """Decide which of a batch's games are stored, and note every input as done.

        For each game, `written_ids` has None if its rows were left out as sure to lose.
        """
        indexes = [index for index, entry in enumerate(entries) if entry.game]
        copies = copies_in(entries, digests)
        self.games.expect(copies)
        contest, entries = self.games.contest(copies), list(entries)
        changes = Changes(ids_after(contest, copies))
        for place, (game_id, written) in enumerate(zip(changes.ids, written_ids, strict=True)):
            if game_id and not written:  # what it was to lose to is refused; try it next time
                entry = entries[indexes[place]]._replace(stamp="")
                refused = in_conflict(entry, "a better copy has another game's id")
                entries[indexes[place]] = refused._replace(game=None)
                digests = [*digests[:place], *digests[place + 1 :]]
                written_ids = [*written_ids[:place], *written_ids[place + 1 :]]
                changes = self.record(entries, part, digests, written_ids)
                changes.ids.insert(place, None)
                return changes
        verdicts, ids, _ = contest.standings
        for place, verdict, game_id in zip(contest.places, verdicts, ids, strict=True):
            entry = entries[indexes[place]]
            entries[indexes[place]] = with_verdict(entry, copies[place], verdict, bool(game_id))
            if game_id:
                copies[place] = contest.kept[game_id]
        self._change_rivals(contest, changes)
        kept = [copy for copy, game_id in zip(copies, changes.ids, strict=True) if game_id]
        self.games.store([(copy, part, part) for copy in kept])
        self._note_inputs(entries, changes)
        self.refusals.record(entries, part)
        mended = self.refusals.drop_mended([copy.game_id for copy in kept])
        self._count_as_duplicates(mended, were=REFUSED)
        return changes

    def _change_rivals(self, contest: Contest, changes: Changes) -> None:
        """Take out the stored games that have lost, and rename those that have won an id."""
        changed: list[tuple[Copy, int, int]] = []
        keys_of_losers = []
        for old_id, new_id in contest.standings.earlier_ids.items():
            copy, part, first_part = contest.rivals[old_id]
            if new_id != old_id:
                changes.edits.append((part, old_id, new_id))
            if new_id is not None:
                changed.append((contest.kept[new_id], part, first_part))
                continue
            keys_of_losers.append(copy.key)
            if first_part >= self._first_counted_part:
                changes.counts.update({CONVERTED: -1, DUPLICATE: 1})
        self.games.remove(contest.standings.earlier_ids)
        self.games.store(changed)
        self._count_as_duplicates(keys_of_losers, were=CONVERTED)

    def _count_as_duplicates(self, keys: Iterable[str | None], were: str) -> None:
        change = f"{were} = {were} - 1, {DUPLICATE} = {DUPLICATE} + 1"
        self.db.executemany(f"UPDATE inputs SET {change} WHERE key = ? AND {were} > 0", zip(keys))

    def _note_inputs(self, entries: list[Entry], changes: Changes) -> None:
        rows: dict[str, list[Any]] = {}
        for key, stamp, outcome, _, error, _, is_archive, _ in entries:
            row = rows.setdefault(key, [key, stamp, int(is_archive), 0, 0, 0, 0, 0])
            if not stamp:
                row[1] = ""
            if outcome != INTACT:
                row[_COLUMN_OF[outcome]] += 1
            if error is not None:
                changes.refusals.append(error)
        self._unseen.difference_update(rows)
        changes.counts.update([entry.outcome for entry in entries if entry.outcome != INTACT])
        self.db.executemany("REPLACE INTO inputs VALUES (?,?,?,?,?,?,?,?)", rows.values())
