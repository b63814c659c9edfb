"""When each move is allowed. The tracker enforces these, and `legal` lists by them."""

from etl.engine.state import DRAWN, Board, Concealed, in_riichi, waits_of
from etl.hand.shanten import TENPAI, shanten_and_ukeire_mask
from etl.jit.compiler import compiled
from etl.mahjong.bits import count_bits, has
from etl.mahjong.melds import find_pon
from etl.mahjong.rules import MAX_KANS, STICK
from etl.mahjong.tiles import NONE, NORTH, ORPHANS, kind_of, kinds_held


@compiled
def is_first_turn(board: Board, seat: int) -> bool:
    return board.seats[seat].river_count == 0 and not board.interrupted


@compiled
def riichi_is_possible(board: Board) -> bool:
    """Whether any rules at all could let the actor declare riichi."""
    seat = board.seats[board.actor]
    return board.phase == DRAWN and seat.melds.open_count == 0 and not in_riichi(seat)


@compiled
def hand_allows_riichi(board: Board, hand: Concealed) -> bool:
    has_time = board.tiles_left >= board.rules.players
    return hand.shanten <= TENPAI and has_time and riichi_is_possible(board)


@compiled
def can_riichi(board: Board, hand: Concealed) -> bool:
    return hand_allows_riichi(board, hand) and board.scores[board.actor] >= STICK


@compiled
def kan_is_possible(board: Board) -> bool:
    return board.tiles_left > 0 and board.kans < MAX_KANS


@compiled
def can_ankan(board: Board, hand: Concealed, kind: int) -> bool:
    """In riichi it takes the drawn tile, and must leave the waits as they are."""
    if hand.counts[kind] < 4 or not kan_is_possible(board):
        return False
    if not in_riichi(board.seats[board.actor]):
        return True
    hand.counts[kind] = 0
    shanten, ukeire_mask = shanten_and_ukeire_mask(hand.counts, board.rules.players)
    hand.counts[kind] = 4
    return kind == kind_of(hand.drawn) and shanten == TENPAI and ukeire_mask == waits_of(hand)


@compiled
def can_kakan(board: Board, hand: Concealed, kind: int) -> bool:
    melds = board.seats[board.actor].melds
    return hand.counts[kind] > 0 and kan_is_possible(board) and find_pon(melds, kind) != NONE


@compiled
def can_kita(board: Board, hand: Concealed) -> bool:
    if board.rules.players != 3 or board.tiles_left == 0 or hand.counts[NORTH] == 0:
        return False
    return not in_riichi(board.seats[board.actor]) or kind_of(hand.drawn) == NORTH


@compiled
def can_declare_nine_terminals(board: Board, hand: Concealed) -> bool:
    if board.phase != DRAWN or not is_first_turn(board, board.actor):
        return False
    return count_bits(kinds_held(hand.counts, 1) & ORPHANS) >= 9


@compiled
def can_call(board: Board, seat: int) -> bool:
    """Whether a seat may take the discard for a meld, if it has the tiles."""
    return call_is_possible(board, seat) and board.tiles_left > 0 and not is_four_kans(board)


@compiled
def call_is_possible(board: Board, seat: int) -> bool:
    return seat != board.actor and not in_riichi(board.seats[seat])


@compiled
def can_chi_from(board: Board, seat: int) -> bool:
    return board.rules.players == 4 and seat == (board.actor + 1) % 4


@compiled
def barred_after_chi(called: int, lowest_kind: int) -> int:
    """Kuikae: the called kind, and the other end of the run."""
    barred = 1 << called
    if called == lowest_kind and called % 9 < 6:
        barred |= 1 << (called + 3)
    if called == lowest_kind + 2 and called % 9 > 2:
        barred |= 1 << (called - 3)
    return barred


@compiled
def is_four_kans(board: Board) -> bool:
    """Four kans abort the round, unless they are all one seat's."""
    if board.kans < MAX_KANS:
        return False
    for seat in range(board.rules.players):
        if count_bits(board.seats[seat].melds.kans) == MAX_KANS:
            return False
    return True


@compiled
def count_riichi(board: Board) -> int:
    count = 0
    for seat in range(board.rules.players):
        count += in_riichi(board.seats[seat])
    return count


@compiled
def offer_completes(board: Board, hand: Concealed) -> bool:
    """Only thirteen orphans can take a tile from an ankan."""
    if not has(waits_of(hand), kind_of(board.offered)):
        return False
    return not board.fresh_ankan or count_bits(kinds_held(hand.counts, 1) & ORPHANS) >= 12
