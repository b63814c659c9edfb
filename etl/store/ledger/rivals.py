"""Looking in the ledger for the stored copy of a game, in the writer's process or a worker's."""

import socket
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from etl.store.ledger.entries import Copy

_MOST_PARAMETERS = 900


class Stored(NamedTuple):
    game: Copy
    key: str | None  # of its input; None if the game was read back from its part
    part: int
    first_part: int  # where it was first stored, which tells in which run


@dataclass
class Rivals:
    db: sqlite3.Connection
    first_part_of_run: int = 0
    may_replace_earlier_runs: bool = True

    def of(self, game: Copy) -> tuple[Stored | None, Stored | None]:
        """The stored copy of this game, and the stored game that has its id."""
        query = "SELECT * FROM stored WHERE opening IN (?, ?) OR game_id = ?"
        rows = self.db.execute(query, (game.opening, game.play, game.game_id)).fetchall()
        if not rows:
            return None, None
        found = [Stored(Copy(*row[:8]), *row[8:]) for row in rows]
        found.sort(
            key=lambda each: (each.game.game_id != game.game_id, each.game.play != game.play)
        )
        rival = next((each for each in found if game.is_same_game(each.game)), None)
        return rival, found[0] if found[0].game.game_id == game.game_id else None

    def alone(self, games: Sequence[Copy]) -> list[bool]:
        """For each game: no stored game, and no other of these, may be its copy or has its id."""
        ids = self._counted("game_id", [game.game_id for game in games])
        hashes = self._counted("opening", [h for game in games for h in (game.opening, game.play)])
        return [
            ids[game.game_id] == hashes[game.opening] == hashes[game.play] == 1 for game in games
        ]

    def _counted(self, column: str, values: list[str]) -> Counter[str]:
        query = f"SELECT {column} FROM stored WHERE {column} IN ({{}})"
        return Counter(values + [value for (value,) in among(self.db, query, values)])

    def is_of_this_run(self, stored: Stored) -> bool:
        return stored.first_part >= self.first_part_of_run

    def beats(self, game: Copy, rival: Stored) -> bool:
        in_same_run = self.is_of_this_run(rival)
        return (in_same_run or self.may_replace_earlier_runs) and game.beats(
            rival.game, in_same_run
        )

    def would_lose(self, games: Sequence[Copy]) -> list[bool]:
        """A stored game only ever gives way to a better copy, so a True stays true."""
        query = "SELECT opening FROM stored WHERE opening IN ({})"
        known = {row[0] for row in among(self.db, query, [game.opening for game in games])}
        rivals = (self.of(game)[0] if game.opening in known else None for game in games)
        return [
            rival is not None and not self.beats(game, rival)
            for game, rival in zip(games, rivals, strict=True)
        ]


class LedgerView(NamedTuple):
    """What a ledger has committed, for workers on the same machine. It only saves them work."""

    path: Path
    machine: str
    first_part_of_run: int

    def would_lose(self, games: Sequence[Copy]) -> list[bool]:
        if self.machine == socket.gethostname():
            address = f"{self.path.as_uri()}?mode=ro"
            with (
                suppress(sqlite3.Error),
                closing(sqlite3.connect(address, timeout=0.2, uri=True)) as db,
            ):
                db.execute("BEGIN")
                return Rivals(db, self.first_part_of_run).would_lose(games)
        return [False] * len(games)


def among(db: sqlite3.Connection, query: str, values: Sequence[Any]) -> list[Any]:
    """The rows of a query whose `IN ({})` is to hold these values."""
    rows = []
    for start in range(0, len(values), _MOST_PARAMETERS):
        some = values[start : start + _MOST_PARAMETERS]
        rows += db.execute(query.format(",".join("?" * len(some))), some).fetchall()
    return rows
