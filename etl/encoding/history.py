"""A round's events as one seat saw them, with one token for each.

The tokens depend on the play alone, not on how a log spells it: the seat's deal is sorted, and
an open kan's indicator stands where the players first saw it.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from etl.encoding.layout import PLACES, place_of
from etl.engine.moves import action_of
from etl.engine.state import MAX_EVENTS
from etl.errors import UsageError, whole_number
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array, Record, new_array
from etl.mahjong.actions import ACTIONS, DO_TSUMO
from etl.mahjong.events import DISCARD, DORA, DRAW, RIICHI, RIICHI_ACCEPTED, Event
from etl.mahjong.rules import HAND_SIZE, NO_RED_FIVES, players_of
from etl.mahjong.tiles import FACE_NAMES, NONE, face_of

MOVES = (
    *ACTIONS[:DO_TSUMO],
    *(f"tsumogiri:{face}" for face in FACE_NAMES),
    "draw",
    "riichi_accepted",
)
"""What everyone can see a seat do. A `discard` here is one from the hand."""

TOKENS = (
    "padding",
    *(f"{verb}:{face}" for verb in ("deal", "draw", "dora") for face in FACE_NAMES),
    *(f"{place}:{move}" for place in PLACES for move in MOVES),
)
"""The name of each value in `tokens`."""

_DEALT, _DRAWN, _INDICATOR = (TOKENS.index(f"{verb}:1m") for verb in ("deal", "draw", "dora"))
_FIRST_MOVE, _MOVES = TOKENS.index("self:discard:1m"), len(MOVES)
_TSUMOGIRI, _HIDDEN_DRAW, _ACCEPTED = map(MOVES.index, ("tsumogiri:1m", "draw", "riichi_accepted"))


class Moment(Record):
    """A seat's decision, as a place in an array of events."""

    first_event: int  # the first of the round
    end_event: int  # one past the event that offers the choice
    seat: int
    rule_bits: int


class History(Record):
    count: int
    tokens: Annotated[Array[int], MAX_EVENTS, "i2"]


def history_size(history: object) -> int:
    """The checked argument `history`, where None or 0 asks for no tokens."""
    size = 0 if history is None else whole_number("history", history, 0)
    if size > 16 * MAX_EVENTS:
        raise UsageError(f"history={size} is too long: no round has over {MAX_EVENTS} events.")
    return size


def history_of(events: NDArray[Any], moments: NDArray[Any], size: int) -> dict[str, NDArray[Any]]:
    """`tokens` and `history_length` for an array of `Moment`."""
    history = new_history(len(moments), size)
    _write_histories(events, moments, new_array(History, 1), *history.values())
    return history


def new_history(rows: int, size: int) -> dict[str, NDArray[Any]]:
    return {"tokens": np.empty((rows, size), np.int32), "history_length": np.empty(rows, np.int32)}


@kernel
def _write_histories(
    events: Array[Event],
    moments: Array[Moment],
    scratch_box: Array[History],
    tokens: Array[Array[int]],
    lengths: Array[int],
) -> None:
    for row in range(len(moments)):
        lengths[row] = write_history(events, moments[row], scratch_box[0], tokens[row])


@compiled
def write_history(events: Array[Event], moment: Moment, scratch: History, out: Array[int]) -> int:
    """Fill `out` with the last tokens that fit, oldest first, then padding. Returns their count."""
    _list_deal(events, moment, scratch)
    _list_play(events, moment, scratch)
    length = min(scratch.count, len(out))
    for index in range(length):
        out[index] = scratch.tokens[scratch.count - length + index]
    for index in range(length, len(out)):
        out[index] = 0
    return length


@compiled
def _list_deal(events: Array[Event], moment: Moment, out: History) -> None:
    first = moment.first_event
    while events[first].seat != moment.seat:
        first += HAND_SIZE
    for index in range(first, first + HAND_SIZE):
        tile, lower = events[index].tile, 0
        for other in range(first, first + HAND_SIZE):
            lower += events[other].tile < tile
        out.tokens[lower] = _DEALT + face_of(tile, moment.rule_bits & NO_RED_FIVES == 0)
    out.count = HAND_SIZE


@compiled
def _list_play(events: Array[Event], moment: Moment, out: History) -> None:
    players, red_fives = players_of(moment.rule_bits), moment.rule_bits & NO_RED_FIVES == 0
    drawn = unseen = NONE  # `unseen` is an indicator that is logged, but not yet shown
    for index in range(moment.first_event + players * HAND_SIZE, moment.end_event):
        event = events[index]
        face = face_of(event.tile, red_fives)
        moves = _FIRST_MOVE + _MOVES * place_of(event.seat, moment.seat, players)
        if event.type == DRAW:
            drawn = event.tile
            _add(out, _DRAWN + face if event.seat == moment.seat else moves + _HIDDEN_DRAW)
            continue
        if event.type == DISCARD:
            _add(out, moves + face + (_TSUMOGIRI if event.tile == drawn else 0))
        elif event.type == RIICHI_ACCEPTED:
            _add(out, moves + _ACCEPTED)
        elif event.type != DORA:
            _add(out, moves + action_of(event, red_fives))
        if event.type == RIICHI:
            continue
        if unseen != NONE:
            _add(out, _INDICATOR + unseen)
            unseen = NONE
        if event.type != DORA:
            drawn = NONE
        elif drawn == NONE:
            _add(out, _INDICATOR + face)
        else:
            unseen = face


@compiled
def _add(out: History, token: int) -> None:
    out.tokens[out.count] = token
    out.count += 1
