"""Wins at the table: their situation comes from the replay, never from the log."""

from etl.engine.move_rules import is_first_turn
from etl.engine.state import Board, Concealed, in_riichi, seat_wind
from etl.hand.points import pay_win
from etl.hand.score import ONE_YAKUMAN, HandValue, count_yakuman, score_hand
from etl.hand.situation import count_dora, count_indicated
from etl.jit.compiler import compiled
from etl.jit.records import Array
from etl.mahjong.bits import count_bits, lowest
from etl.mahjong.rules import STICK
from etl.mahjong.tiles import KINDS, NONE, Indicators, kind_of
from etl.mahjong.yaku import (
    CHANKAN,
    CHIIHOU,
    DAISANGEN,
    DAISUUSHII,
    DOUBLE_RIICHI,
    HAITEI,
    HOUTEI,
    IPPATSU,
    RIICHI_YAKU,
    RINSHAN,
    TENHOU,
)


@compiled
def riichi_yaku(board: Board, seat: int) -> int:
    if not in_riichi(board.seats[seat]):
        return 0
    return DOUBLE_RIICHI if board.seats[seat].double_riichi else RIICHI_YAKU


@compiled
def yaku_of_moment(board: Board, seat: int) -> int:
    """The yaku that a seat gets for winning right now, whatever its tiles."""
    yaku = riichi_yaku(board, seat) | (IPPATSU if board.seats[seat].ippatsu else 0)
    tsumo = seat == board.actor
    if board.replacing and tsumo:
        yaku |= RINSHAN
    elif board.replacing:
        yaku |= CHANKAN if board.robbing_kan else 0
    elif board.tiles_left == 0:
        yaku |= HAITEI if tsumo else HOUTEI
    if tsumo and is_first_turn(board, seat):
        yaku |= TENHOU if seat == board.dealer else CHIIHOU
    return yaku


@compiled
def score_complete(
    board: Board,
    seat: int,
    hand: Concealed,
    kind: int,
    tsumo: bool,
    yaku: int,
    ura: int,
    out: HandValue,
) -> None:
    """Score a hand that already holds its winning tile."""
    melds, situation = board.seats[seat].melds, out.situation
    situation.kind = kind
    situation.tsumo = tsumo
    situation.open_tanyao = board.rules.open_tanyao
    situation.double_yakuman = board.rules.double_yakuman
    situation.seat_wind = seat_wind(board, seat)
    situation.round_wind = board.round_wind
    situation.yaku = yaku
    situation.dora = count_dora(hand.counts, melds, board.indicators, board.rules.players)
    situation.ura = ura
    situation.red = count_bits(hand.reds | melds.reds)
    score_hand(hand.counts, melds, out)


@compiled
def score_wait(
    board: Board, seat: int, hand: Concealed, kind: int, tsumo: bool, yaku: int, out: HandValue
) -> None:
    """Score a tenpai hand as if a plain tile of this kind completed it, without ura."""
    hand.counts[kind] += 1
    score_complete(board, seat, hand, kind, tsumo, yaku, 0, out)
    hand.counts[kind] -= 1


@compiled
def settle_win(
    board: Board, seat: int, hand: Concealed, ura: Indicators, out: HandValue, deltas: Array[int]
) -> None:
    """Score the win that the tracker has just applied, and set what it pays."""
    settle_with_ura(board, seat, hand, count_ura(board, seat, hand, ura), out, deltas)


@compiled
def count_ura(board: Board, seat: int, hand: Concealed, ura: Indicators) -> int:
    public, players = board.seats[seat], board.rules.players
    return count_indicated(hand.counts, public.melds, ura, players) if in_riichi(public) else 0


@compiled
def settle_with_ura(
    board: Board, seat: int, hand: Concealed, ura_count: int, out: HandValue, deltas: Array[int]
) -> None:
    players, tsumo = board.rules.players, seat == board.actor
    kind = kind_of(hand.drawn if tsumo else board.offered)
    yaku = yaku_of_moment(board, seat)
    if yaku & TENHOU and board.rules.dealt_fourteen:
        kind = _best_winning_kind(board, seat, hand, kind, out)
    score_complete(board, seat, hand, kind, tsumo, yaku, ura_count, out)
    for other in range(4):
        deltas[other] = 0
    honba = board.honba if is_first_win(board) else 0
    from_seat = NONE if tsumo else board.actor
    liable, base = pao_seat(board, seat), out.basic
    if liable != NONE and not board.rules.pao_covers_all:
        fed = out.yaku & (DAISANGEN | DAISUUSHII)
        base = ONE_YAKUMAN * count_yakuman(fed, board.rules.double_yakuman)
        pay_win(deltas, out.basic - base, seat, from_seat, NONE, board.dealer, 0, players)
    pay_win(deltas, base, seat, from_seat, liable, board.dealer, honba, players)
    deltas[seat] += sticks_won(board)


@compiled
def _best_winning_kind(
    board: Board, seat: int, hand: Concealed, drawn: int, scratch: HandValue
) -> int:
    """Of a dealer's complete deal, none of whose 14 tiles was drawn."""
    best, most = drawn, 0
    for kind in range(KINDS):
        if hand.counts[kind]:
            score_complete(board, seat, hand, kind, True, TENHOU, 0, scratch)
            worth = 2 * scratch.yakuman + (kind == drawn)
            if worth > most:
                best, most = kind, worth
    return best


@compiled
def is_first_win(board: Board) -> bool:
    """Of several rons, only the first gets honba and sticks."""
    return count_bits(board.winners) == 1


@compiled
def sticks_won(board: Board) -> int:
    return board.sticks * STICK if is_first_win(board) else 0


@compiled
def pao_seat(board: Board, seat: int) -> int:
    liable = board.seats[seat].pao_by
    return lowest(liable) if liable else NONE
