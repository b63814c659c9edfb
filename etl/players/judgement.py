"""What a CPU player thinks of a hand and of a tile: routes to a yaku, value and danger."""

from etl.engine.safety import kabe_of, safety_of
from etl.engine.state import Board, Concealed, dora_held, seat_wind, unseen_copies
from etl.hand.yaku import yakuhai_han
from etl.jit.compiler import compiled
from etl.mahjong.bits import has
from etl.mahjong.labels import GENBUTSU, HONOR, NO_KABE, NON_SUJI, SUJI
from etl.mahjong.tiles import (
    ALL_KINDS,
    EAST,
    HONORS,
    KINDS,
    NONE,
    ONE_SUIT,
    ORPHANS,
    kinds_held,
)
from etl.players.styles import Style

NO_ROUTE = 99
_FLUSH_FROM = 4  # with this few other tiles, a flush is worth leaning to


@compiled
def yakuhai_of(board: Board, seat: int, kind: int) -> int:
    return yakuhai_han(kind, seat_wind(board, seat), board.round_wind)


@compiled
def _count_outside(hand: Concealed, kinds: int) -> int:
    total = 0
    for kind in range(KINDS):
        total += 0 if has(kinds, kind) else hand.counts[kind]
    return total


@compiled
def best_route(board: Board, seat: int, hand: Concealed, called_kinds: int) -> tuple[int, int]:
    """The nearest yaku that an open hand could have, with a meld of `called_kinds` added.

    Returns the kinds that the yaku allows, and how many other tiles the hand still holds.
    """
    melds = board.seats[seat].melds
    for kind in range(EAST, KINDS):
        has_triplet = hand.counts[kind] >= 3 or has(melds.triplets | called_kinds, kind)
        if has_triplet and yakuhai_of(board, seat, kind) > 0:
            return ALL_KINDS, 0
    melded = kinds_held(melds.counts, 1) | called_kinds
    best_kinds, fewest = 0, NO_ROUTE
    for route in range(4 if board.rules.open_tanyao else 3):
        kinds = ONE_SUIT << 9 * route | HONORS if route < 3 else ALL_KINDS & ~ORPHANS
        if melded & ~kinds == 0 and _count_outside(hand, kinds) < fewest:
            best_kinds, fewest = kinds, _count_outside(hand, kinds)
    return best_kinds, fewest


@compiled
def worth_of(board: Board, seat: int, hand: Concealed) -> float:
    """Roughly the han that a hand is heading for."""
    worth = float(dora_held(board, seat, hand))
    melds = board.seats[seat].melds
    for kind in range(EAST, KINDS):
        copies = min(hand.counts[kind] + melds.counts[kind], 3)
        if copies + unseen_copies(board, hand, kind) >= 3:
            worth += yakuhai_of(board, seat, kind) * copies * copies / 9
    for suit in range(3):
        kinds = ONE_SUIT << 9 * suit | HONORS
        if kinds_held(melds.counts, 1) & ~kinds == 0:
            worth += 0.6 * max(0, _FLUSH_FROM - _count_outside(hand, kinds))
    return worth


@compiled
def danger_of(board: Board, seat: int, hand: Concealed, kind: int, style: Style) -> float:
    """Roughly the percentage of dealing in to a riichi."""
    safety = safety_of(board, seat, kind)
    if safety == NONE or safety == GENBUTSU:
        return 0.0
    if not style.reads_table:
        return 8.0
    if safety == HONOR:
        return 0.5 + 1.5 * unseen_copies(board, hand, kind)
    if kabe_of(board, hand, kind) != NO_KABE:
        safety = min(safety + 1, SUJI)
    from_edge = min(kind % 9, 8 - kind % 9, 3)
    return (7.0 if safety == NON_SUJI else 2.0 if safety == SUJI else 4.0) + 1.3 * from_edge
