"""The viewer's kernel: it drives the tracker, and keeps the table as it stood after each event."""

from typing import Annotated

from etl.engine.candidates import CandidateList, weigh_turn
from etl.engine.state import (
    DEALING,
    DECLARED,
    DRAWN,
    RoundState,
    count_unseen,
    in_riichi,
    is_furiten,
    seat_wind,
    unseen_copies,
    waits_of,
)
from etl.engine.tracker import apply_event, start_round
from etl.hand.readings import wait_shape_of
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array, Record
from etl.mahjong.events import Event, Round
from etl.mahjong.tiles import KINDS, Counts, dora_after, kind_of


class HandOutlook(Record):
    """What a seat's hand is waiting for. A hand that is about to change has none."""

    known: bool
    ukeire: int
    waits: int
    wait_shape: int
    furiten: bool
    unseen: Counts


class Frame(Record):
    """What the engine makes of the table after one event."""

    winds: Annotated[Array[int], 4]
    dora: int  # mask of kinds
    outlooks: Annotated[Array[HandOutlook], 4]
    candidates: CandidateList  # the discards that were possible just before the event


@kernel
def fill_frames(
    round_box: Array[Round],
    events: Array[Event],
    state_box: Array[RoundState],
    states: Array[RoundState],
    frames: Array[Frame],
) -> None:
    """`events` are the round's own. `states` and `frames` have one place for each."""
    state = state_box[0]
    start_round(state, round_box[0])
    for index in range(len(events)):
        if DRAWN <= state.board.phase <= DECLARED:
            weigh_turn(state.board, state.hands[state.board.actor], frames[index].candidates)
        apply_event(state, events[index])
        if state.board.phase != DEALING:
            _read_table(state, frames[index - 1], frames[index])
            states[index] = state


@compiled
def _read_table(state: RoundState, before: Frame, frame: Frame) -> None:
    board = state.board
    for index in range(board.indicators.count):
        frame.dora |= 1 << dora_after(kind_of(board.indicators.tiles[index]), board.rules.players)
    for seat in range(board.rules.players):
        frame.winds[seat] = seat_wind(board, seat)
        hand, public, outlook = state.hands[seat], board.seats[seat], frame.outlooks[seat]
        is_resting = hand.tile_count % 3 == 1
        outlook.known = is_resting or (in_riichi(public) and hand.shanten == hand.resting_shanten)
        if not outlook.known:
            continue
        outlook.ukeire = count_unseen(board, hand, hand.ukeire_mask)
        outlook.waits = waits_of(hand)
        outlook.furiten = is_furiten(public, hand)
        for kind in range(KINDS):
            outlook.unseen[kind] = unseen_copies(board, hand, kind)
        if outlook.waits and is_resting:
            outlook.wait_shape = wait_shape_of(hand.counts, outlook.waits, state.score.readings)
        else:
            outlook.wait_shape = before.outlooks[seat].wait_shape
