"""A match's rounds, gathered into its mjlog."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from etl.formats.mjlog.write import write_game
from etl.jit.records import Record, dtype_of
from etl.mahjong.events import Event, Game, LoggedNoWin, LoggedWin, Player, Round
from etl.referee.match import Match
from etl.referee.record import RoundRecord

_RECORDS: tuple[type[Record], ...] = (Round, Event, LoggedWin, LoggedNoWin)


class MatchLog:
    def __init__(self) -> None:
        self._dice: list[tuple[int, int]] = []
        self._bytes = {record: bytearray() for record in _RECORDS}  # numpy joins records slowly

    def add_round(self, finished: RoundRecord, dice: tuple[int, int]) -> None:
        record: Any = finished
        self._dice.append(dice)
        self._bytes[Round] += record.start.tobytes()
        self._bytes[Event] += record.events[: record.start.end_event].tobytes()
        if record.win_count:
            self._bytes[LoggedWin] += record.wins[: record.win_count].tobytes()
        else:
            self._bytes[LoggedNoWin] += record.no_win.tobytes()

    def mjlog(self, match: Match, names: Sequence[str], wall_seed: str | None) -> bytes:
        """The log of a match that is over. `names` has one for each seat."""
        rounds, events, wins, no_wins = (
            np.frombuffer(self._bytes[record].copy(), dtype_of(record)) for record in _RECORDS
        )
        ends = np.cumsum(rounds["end_event"])
        rounds["first_event"], rounds["end_event"] = ends - rounds["end_event"], ends
        players = [
            Player(
                name,
                0,
                1500.0,
                "C",
                int(match.final_scores[seat]),
                int(match.final_tenths[seat]) / 10,
            )
            for seat, name in enumerate(names)
        ]
        rule_bits = int(match.upcoming.rule_bits)
        game = Game(rule_bits, 0, wall_seed, players, rounds, events, wins, no_wins)
        return write_game(game, self._dice)
