"""From an action to the event that a log shows, with actual tiles, and back."""

from etl.engine.state import IN_HAND, IllegalMoveError, RoundState
from etl.jit.compiler import compiled
from etl.mahjong.actions import (
    DO_ANKAN,
    DO_DAIMINKAN,
    DO_KAKAN,
    DO_KITA,
    DO_NINE_TERMINALS,
    DO_PON,
    DO_RIICHI,
    DO_RON,
    DO_TSUMO,
    chi_action,
    faces_used,
)
from etl.mahjong.events import (
    ANKAN,
    CHI,
    DAIMINKAN,
    DISCARD,
    KAKAN,
    KITA,
    PON,
    RIICHI,
    RON,
    TSUMO,
    Event,
)
from etl.mahjong.melds import (
    call_fields,
    chi_code,
    find_pon,
    kakan_code,
    kan_code,
    kita_code,
    meld_kind,
    meld_tile,
    pon_code,
)
from etl.mahjong.tiles import FACES, NONE, NORTH, face_of, kind_of_face


@compiled
def event_of(state: RoundState, seat: int, action: int) -> tuple[int, int, int, int, int]:
    """The type, seat, tile, meld and from_seat of a legal action. A pass or an abort has none."""
    if action < FACES:
        return DISCARD, seat, held_tile(state, seat, action, NONE, True), 0, NONE
    if action == DO_RIICHI:
        return RIICHI, seat, NONE, 0, NONE
    if action == DO_TSUMO:
        return TSUMO, seat, state.hands[seat].drawn, 0, NONE
    if action == DO_RON:
        return RON, seat, state.board.offered, 0, state.board.actor
    return call_fields(seat, _meld_code_of(state, seat, action))


@compiled
def action_of(event: Event, red_fives: bool) -> int:
    type_, code = event.type, event.meld
    if type_ == DISCARD:
        return face_of(event.tile, red_fives)
    if type_ == CHI or type_ == PON:
        low = meld_tile(code, 1 if meld_tile(code, 0) == event.tile else 0)
        high = meld_tile(code, 1 if meld_tile(code, 2) == event.tile else 2)
        if type_ == PON:  # a red five is the lowest copy
            return DO_PON + face_of(low, red_fives)
        return chi_action(face_of(low, red_fives), face_of(high, red_fives))
    if type_ == DAIMINKAN:
        return DO_DAIMINKAN
    if type_ == ANKAN or type_ == KAKAN:
        return (DO_ANKAN if type_ == ANKAN else DO_KAKAN) + meld_kind(code)
    if type_ == KITA:
        return DO_KITA
    if type_ == RIICHI:
        return DO_RIICHI
    if type_ == TSUMO or type_ == RON:
        return DO_TSUMO if type_ == TSUMO else DO_RON
    return DO_NINE_TERMINALS


@compiled
def held_tile(state: RoundState, seat: int, face: int, other_than: int, drawn_first: bool) -> int:
    """A tile of the seat's that shows this face. The one just drawn is the first choice or last."""
    found, first, drawn = NONE, 4 * kind_of_face(face), state.hands[seat].drawn
    for tile in range(first, first + 4):
        is_held = state.place[tile] == IN_HAND + seat and tile != other_than
        fits = is_held and face_of(tile, state.board.rules.red_fives) == face
        if fits and (found == NONE or drawn == (tile if drawn_first else found)):
            found = tile
    if found == NONE:
        raise IllegalMoveError("the tile is not in the hand")
    return found


@compiled
def _meld_code_of(state: RoundState, seat: int, action: int) -> int:
    board = state.board
    if action == DO_KITA:
        return kita_code(held_tile(state, seat, NORTH, NONE, True))
    if action >= DO_KAKAN:
        melds = board.seats[seat].melds
        return kakan_code(melds.codes[find_pon(melds, action - DO_KAKAN)])
    if action >= DO_ANKAN:
        return kan_code(4 * (action - DO_ANKAN), 0)
    offset = (board.actor - seat) % 4
    if action == DO_DAIMINKAN:
        return kan_code(board.offered, offset)
    first_face, second_face = faces_used(action)
    first = held_tile(state, seat, first_face, NONE, True)
    second = held_tile(state, seat, second_face, first, True)
    if action >= DO_PON:
        return pon_code(board.offered, first, second, offset)
    return chi_code(board.offered, first, second)
