"""Who pays what. With three players the absent seat's share of a tsumo is lost."""

from etl.jit.compiler import compiled
from etl.jit.records import Array
from etl.mahjong.tiles import NONE

_HONBA_EACH = 100


@compiled
def _round_up(points: int) -> int:
    return (points + 99) // 100 * 100


@compiled
def ron_points(base: int, is_dealer: bool) -> int:
    return _round_up(base * (6 if is_dealer else 4))


@compiled
def tsumo_share(base: int, dealer_involved: bool) -> int:
    return _round_up(base * (2 if dealer_involved else 1))


@compiled
def win_points(base: int, is_dealer: bool, tsumo: bool, players: int) -> int:
    """All the payments for a win, without honba and sticks."""
    if not tsumo:
        return ron_points(base, is_dealer)
    return tsumo_share(base, True) + (players - 2) * tsumo_share(base, is_dealer)


@compiled
def _transfer(deltas: Array[int], payer: int, winner: int, points: int) -> None:
    deltas[payer] -= points
    deltas[winner] += points


@compiled
def pay_win(
    deltas: Array[int],
    base: int,
    winner: int,
    from_seat: int,
    pao_seat: int,
    dealer: int,
    honba: int,
    players: int,
) -> None:
    """Add a win's payments to `deltas`. `from_seat` is NONE on tsumo."""
    points = win_points(base, winner == dealer, from_seat == NONE, players)
    bonus = honba * _HONBA_EACH * (players - 1)
    if pao_seat != NONE and from_seat != NONE:
        _transfer(deltas, from_seat, winner, points // 2)
        _transfer(deltas, pao_seat, winner, points // 2 + bonus)
    elif pao_seat != NONE or from_seat != NONE:
        _transfer(deltas, max(pao_seat, from_seat), winner, points + bonus)
    else:
        for payer in range(players):
            share = tsumo_share(base, winner == dealer or payer == dealer)
            _transfer(deltas, payer, winner, share + honba * _HONBA_EACH)
