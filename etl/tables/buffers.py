"""The buffers that compiled code fills with rows, sized for the longest legal rounds.

Memory that no row reaches is never touched.
"""

from typing import Annotated, Any, Generic, TypeVar

import numpy as np

from etl.engine.state import MAX_DISCARDS, MAX_EVENTS
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record, dtype_of, dtype_with
from etl.mahjong.events import MAX_LISTED_YAKU, MAX_ROUNDS
from etl.tables.column import RoundRow
from etl.tables.registry import (
    Calls,
    Candidates,
    Decisions,
    Events,
    Opponents,
    PlayerRounds,
    Rounds,
    Turns,
    Waits,
    Wins,
    Yaku,
)

_MAX_CALLS = 16 + 4 + 4  # melds, kakan, kita
_MAX_WINS = 3
_TEXT_BYTES_PER_ROUND = 96 * 1024

R = TypeVar("R", bound=RoundRow)


class RowBuffer(Record, Generic[R]):
    count: int
    rows: Array[R]


def _buffer(row: type[RoundRow], per_round: int) -> np.dtype[Any]:
    rows = (dtype_of(row), (per_round * MAX_ROUNDS,))
    return dtype_with([("count", "i8"), ("rows", rows)])


class Text(Record):
    """The strings of all rows. A row holds a *span* of it: start << 16 | length."""

    used: int
    bytes: Annotated[Array[int], _TEXT_BYTES_PER_ROUND * MAX_ROUNDS, "u1"]


class RowBuffers(Record):
    round_index: int  # these two say where the replay is, or where it failed
    event_index: int
    rounds: Annotated[RowBuffer[Rounds], _buffer(Rounds, 1)]
    player_rounds: Annotated[RowBuffer[PlayerRounds], _buffer(PlayerRounds, 4)]
    turns: Annotated[RowBuffer[Turns], _buffer(Turns, MAX_DISCARDS + 1)]
    calls: Annotated[RowBuffer[Calls], _buffer(Calls, _MAX_CALLS + 1)]
    wins: Annotated[RowBuffer[Wins], _buffer(Wins, _MAX_WINS)]
    yaku: Annotated[RowBuffer[Yaku], _buffer(Yaku, _MAX_WINS * MAX_LISTED_YAKU)]
    events: Annotated[RowBuffer[Events], _buffer(Events, MAX_EVENTS)]
    waits: Annotated[RowBuffer[Waits], _buffer(Waits, 13 * MAX_DISCARDS)]
    candidates: Annotated[RowBuffer[Candidates], _buffer(Candidates, 14 * MAX_DISCARDS)]
    decisions: Annotated[RowBuffer[Decisions], _buffer(Decisions, 4 * (MAX_DISCARDS + _MAX_CALLS))]
    opponents: Annotated[RowBuffer[Opponents], _buffer(Opponents, 3 * MAX_DISCARDS)]
    text: Text


@compiled
def add_row(buffer: RowBuffer[R], round_index: int) -> R:
    """The next row. It holds old data, so set every field."""
    row = buffer.rows[buffer.count]
    buffer.count += 1
    row.round_index = round_index
    return row
