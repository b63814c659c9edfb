"""A seat's actions as answers in mjai, and back."""

from array import array
from typing import Any

from etl.engine.moves import event_of, held_tile
from etl.engine.state import DRAWN, in_riichi
from etl.formats.mjai import write
from etl.formats.mjai.events import Chatter, Outcome, Said
from etl.formats.mjai.spelling import REASONS
from etl.formats.mjai.write import Message
from etl.mahjong.actions import (
    DO_ANKAN,
    DO_DAIMINKAN,
    DO_KAKAN,
    DO_KITA,
    DO_NINE_TERMINALS,
    DO_PASS,
    DO_PON,
    DO_RIICHI,
    DO_RON,
    DO_TSUMO,
    chi_action,
)
from etl.mahjong.events import (
    ANKAN,
    CHI,
    DAIMINKAN,
    DISCARD,
    KAKAN,
    KITA,
    NINE_TERMINALS,
    PON,
    RIICHI,
)
from etl.mahjong.tiles import NONE, face_of, kind_of_face


def answer_for(state: Any, seat: int, action: int) -> Message:
    """The message that asks for a legal action."""
    if action == DO_PASS:
        return write.message("none")
    if action == DO_NINE_TERMINALS:
        return write.message("ryukyoku", actor=seat, reason=REASONS[NINE_TERMINALS][0])
    type_, _, tile, meld, from_seat = map(int, event_of(state, seat, action))
    is_drawn = type_ == DISCARD and tile == int(state.hands[seat].drawn)
    red_fives = bool(state.board.rules.red_fives)
    return write.move((type_, seat, tile, meld, from_seat), red_fives, is_drawn)


def action_asked(board: Any, seat: int, answer: Said) -> int:
    """What a seat's answer asks for, legal or not; NONE if it is none of this seat's actions."""
    actor = int(board.actor)
    if answer == Chatter("none"):
        return DO_PASS
    if isinstance(answer, Outcome):
        ending = answer.ending
        if ending.winner == NONE:
            return DO_NINE_TERMINALS
        is_own = ending.winner == seat and ending.from_seat in (NONE, actor)
        return NONE if not is_own else DO_TSUMO if seat == actor else DO_RON
    if not isinstance(answer, bytes):
        return NONE
    type_, mover, face, from_seat, _, first, second, _ = array("b", answer)
    if mover != seat:
        return NONE
    if CHI <= type_ <= DAIMINKAN:
        offered = face_of(int(board.offered), bool(board.rules.red_fives))
        if face != offered or from_seat not in (NONE, actor):
            return NONE
    if type_ == CHI:
        return chi_action(*sorted((first, second), key=kind_of_face))
    kind = kind_of_face(face)
    return {
        DISCARD: face,
        RIICHI: DO_RIICHI,
        PON: DO_PON + max(first, second),  # a red five, if it uses one
        DAIMINKAN: DO_DAIMINKAN,
        ANKAN: DO_ANKAN + kind,
        KAKAN: DO_KAKAN + kind,
        KITA: DO_KITA,
    }.get(type_, NONE)


def tile_picked(state: Any, seat: int, answer: Said) -> int:
    """The copy to discard, if a legal answer says that it is not the one just drawn; else NONE."""
    if not isinstance(answer, bytes):
        return NONE
    type_, _, face, _, tsumogiri, *_ = array("b", answer)
    is_locked = state.board.phase == DRAWN and in_riichi(state.board.seats[seat])
    if type_ != DISCARD or tsumogiri != 0 or is_locked:
        return NONE
    return held_tile(state, seat, face, NONE, False)
