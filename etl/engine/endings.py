"""The ways in which a round ends without a win. The referee and the checks both ask here."""

from etl.engine.move_rules import (
    can_declare_nine_terminals,
    count_riichi,
    is_four_kans,
    offer_completes,
)
from etl.engine.state import DISCARDED, Board, RoundState, is_furiten
from etl.hand.shanten import TENPAI
from etl.jit.compiler import compiled
from etl.mahjong.bits import count_bits
from etl.mahjong.events import (
    EXHAUSTIVE,
    FOUR_KANS,
    FOUR_RIICHI,
    FOUR_WINDS,
    NAGASHI,
    NINE_TERMINALS,
    PENALTY,
    TRIPLE_RON,
)
from etl.mahjong.tiles import NONE, ORPHANS, WINDS

_BY_PRECEDENCE = (FOUR_RIICHI, FOUR_WINDS, FOUR_KANS, NAGASHI, EXHAUSTIVE)


@compiled
def can_end(state: RoundState, result: int) -> bool:
    """Whether the round may end now with this result, which is not a win."""
    board = state.board
    if result == PENALTY:
        return not board.rules.enforced
    if result == NINE_TERMINALS:
        return can_declare_nine_terminals(board, state.hands[board.actor])
    if result == TRIPLE_RON:
        return rons_abort(count_possible_rons(state))
    if board.phase != DISCARDED:
        return False
    if result == FOUR_WINDS:
        return _is_four_winds(board)
    if result == FOUR_RIICHI:
        return count_riichi(board) == 4
    if result == FOUR_KANS:
        return is_four_kans(board)
    return board.tiles_left == 0 and (result == EXHAUSTIVE or nagashi_seats(board) != 0)


@compiled
def ending_after_discard(state: RoundState) -> int:
    """The result that a discard which nobody took brings about, or NONE if play goes on."""
    for result in _BY_PRECEDENCE:
        if can_end(state, result):
            return result
    return NONE


@compiled
def rons_abort(rons: int) -> bool:
    return rons == 3


@compiled
def count_possible_rons(state: RoundState) -> int:
    """How many seats the tile on offer completes without furiten, winners included."""
    board, count = state.board, 0
    for seat in range(board.rules.players):
        hand = state.hands[seat]
        if board.can_be_won and seat != board.actor and offer_completes(board, hand):
            count += not is_furiten(board.seats[seat], hand)
    return count


@compiled
def seats_shown(state: RoundState, result: int) -> int:
    """The mask of the seats that show their hand when the round ends with this result."""
    board = state.board
    if result == NINE_TERMINALS:
        return 1 << board.actor
    if result == TRIPLE_RON:
        return 0b1111 ^ 1 << board.actor
    tenpai = 0
    if result <= NAGASHI or result == FOUR_RIICHI:
        for seat in range(board.rules.players):
            tenpai |= (1 if state.hands[seat].shanten == TENPAI else 0) << seat
    return tenpai


@compiled
def nagashi_seats(board: Board) -> int:
    """The mask of the seats that have discarded only terminals and honours, none of them called."""
    seats = 0
    for seat in range(board.rules.players):
        public = board.seats[seat]
        seats |= (1 if public.river_kinds & ~ORPHANS == 0 and public.called == 0 else 0) << seat
    return seats


@compiled
def _is_four_winds(board: Board) -> bool:
    kinds = 0
    for seat in range(4):
        if board.seats[seat].river_count != 1:
            return False
        kinds |= board.seats[seat].river_kinds
    return not board.interrupted and count_bits(kinds) == 1 and kinds & WINDS != 0
