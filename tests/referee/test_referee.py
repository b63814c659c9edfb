"""The referee, driven from outside one choice at a time."""

import zlib

import numpy as np
import pytest

import etl
from etl.engine.state import IllegalMoveError
from etl.jit.compiler import kernel
from etl.jit.records import boxed, new, new_array
from etl.mahjong.actions import ACTIONS, DO_PASS
from etl.mahjong.rules import EAST_SOUTH, THREE_PLAYERS
from etl.mahjong.wall import seed_text, walls
from etl.players.styles import style_fields
from etl.referee.cpu import CpuPlayer, cpu_choice
from etl.referee.log import MatchLog
from etl.referee.match import (
    CHOOSING,
    GAME_OVER,
    NEEDS_WALL,
    ROUND_OVER,
    Match,
    add_wall,
    start_match,
)
from etl.referee.referee import advance, submit

ADVANCE, SUBMIT, ASK = range(3)


@kernel
def referee(command, action, match_box, cpus):
    """One kernel for the three, so that the engine is compiled once."""
    match = match_box[0]
    if command == ADVANCE:
        return advance(match)
    if command == SUBMIT:
        submit(match, action)
        return action
    return cpu_choice(match, cpus[match.seat])


class Table:
    def __init__(self, players, key):
        self.match, self.cpus = new(Match), new_array(CpuPlayer, players)
        self.cpus["style"] = [style_fields("balanced")] * players
        start_match(self.match, EAST_SOUTH | THREE_PLAYERS * (players == 3), zlib.crc32(key))
        self.seed, self.log = seed_text(key), MatchLog()
        self._walls = walls(self.seed, players)

    def do(self, command, action=0):
        return referee(command, action, boxed(self.match), self.cpus)

    def choices(self):
        """Pauses at each choice, with its legal actions."""
        while (status := self.do(ADVANCE)) != GAME_OVER:
            if status == NEEDS_WALL:
                wall, dice = next(self._walls)
                add_wall(self.match, wall)
            elif status == ROUND_OVER:
                self.log.add_round(self.match.record, dice)
            else:
                yield self.match.legal.ids[: self.match.legal.count].tolist()


@pytest.mark.parametrize("players", [4, 3])
def test_a_game_played_one_submit_at_a_time_is_simulates(players, tmp_path):
    [path] = etl.simulate(tmp_path, 1, players=players, quiet=True)
    table, claims = Table(players, path.stem.encode()), 0
    for legal in table.choices():
        assert len(legal) > 1
        claims += DO_PASS in legal
        table.do(SUBMIT, table.do(ASK))
    assert claims > 10
    assert table.log.mjlog(table.match, ["balanced"] * players, table.seed) == path.read_bytes()


def test_an_illegal_action_raises_and_waiting_changes_nothing():
    table, rng = Table(4, b"any"), np.random.default_rng(0)
    with pytest.raises(IllegalMoveError, match="no seat has a choice"):
        table.do(SUBMIT, 0)
    for _, legal in zip(range(200), table.choices(), strict=False):
        before = table.match.tobytes()
        with pytest.raises(IllegalMoveError, match="not legal"):
            table.do(SUBMIT, rng.choice(np.setdiff1d(np.arange(-1, len(ACTIONS) + 1), legal)))
        assert table.do(ADVANCE) == CHOOSING and table.match.tobytes() == before
        table.do(SUBMIT, rng.choice(legal))
