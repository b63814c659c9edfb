"""Which yaku a complete hand has. Each function returns a mask, as if the hand were closed."""

from etl.hand.readings import Reading
from etl.hand.situation import Situation
from etl.jit.compiler import compiled
from etl.jit.records import Array
from etl.mahjong.bits import count_bits, has, lowest, mask_of
from etl.mahjong.labels import RYANMEN, SHANPON, TANKI
from etl.mahjong.melds import Melds
from etl.mahjong.tiles import (
    DRAGONS,
    EAST,
    HONORS,
    ONE_SUIT,
    ORPHANS,
    TERMINALS,
    WHITE,
    WINDS,
    kinds_held,
)
from etl.mahjong.yaku import (
    CHANTA,
    CHINITSU,
    CHINROUTOU,
    CHUUREN,
    DAISANGEN,
    DAISUUSHII,
    HAKU,
    HONITSU,
    HONROUTOU,
    IIPEIKOU,
    ITTSU,
    JUNCHAN,
    JUNSEI_CHUUREN,
    MENZEN_TSUMO,
    PINFU,
    ROUND_EAST,
    RYANPEIKOU,
    RYUUIISOU,
    SANANKOU,
    SANKANTSU,
    SANSHOKU_DOUJUN,
    SANSHOKU_DOUKOU,
    SEAT_EAST,
    SHOUSANGEN,
    SHOUSUUSHII,
    SUUANKOU,
    SUUANKOU_TANKI,
    SUUKANTSU,
    TANYAO,
    TOITOI,
    TSUUIISOU,
)

_GREEN = mask_of(19, 20, 21, 23, 25, 32)
_OUTER_RUNS = mask_of(0, 6, 9, 15, 18, 24)
_STRAIGHT = mask_of(0, 3, 6)


@compiled
def yaku_of_tiles(counts: Array[int], melds: Melds, situation: Situation) -> int:
    """The yaku that hold however the hand is read."""
    kinds = kinds_held(counts, 1) | kinds_held(melds.counts, 1)
    yaku = situation.yaku | (MENZEN_TSUMO if situation.tsumo else 0)
    if kinds & ORPHANS == 0 and (situation.open_tanyao or melds.open_count == 0):
        yaku |= TANYAO
    if kinds & ~ORPHANS == 0:
        yaku |= HONROUTOU
    if kinds & ~HONORS == 0:
        yaku |= TSUUIISOU
    if kinds & ~TERMINALS == 0:
        yaku |= CHINROUTOU
    if kinds & ~_GREEN == 0:
        yaku |= RYUUIISOU
    for first in (0, 9, 18):
        if kinds & ~(ONE_SUIT << first) == 0:
            yaku |= CHINITSU | _nine_gates(counts, first, situation.kind)
        elif kinds & ~(ONE_SUIT << first | HONORS) == 0:
            yaku |= HONITSU
    return yaku


@compiled
def _nine_gates(counts: Array[int], first: int, winning_kind: int) -> int:
    yaku = CHUUREN
    for rank in range(9):
        spare = counts[first + rank] - (3 if rank == 0 or rank == 8 else 1)
        if spare < 0:
            return 0
        if spare > 0 and first + rank == winning_kind:
            yaku = JUNSEI_CHUUREN
    return yaku


@compiled
def yaku_of_reading(reading: Reading, melds: Melds, situation: Situation, shape: int) -> int:
    """The yaku of one reading, completed by a wait of this shape."""
    runs, triplets = reading.runs | melds.runs, reading.triplets | melds.triplets
    yaku = _honor_yaku(triplets, reading.pair, situation)
    if triplets == 0 and shape == RYANMEN and honor_han(reading.pair, situation) == 0:
        yaku |= PINFU
    if reading.twin_runs:
        yaku |= RYANPEIKOU if reading.twin_runs == 2 else IIPEIKOU
    if _in_all_suits(runs):
        yaku |= SANSHOKU_DOUJUN
    if _in_all_suits(triplets):
        yaku |= SANSHOKU_DOUKOU
    for first in (0, 9, 18):
        if (runs >> first) & _STRAIGHT == _STRAIGHT:
            yaku |= ITTSU
    triplets_and_pair = triplets | 1 << reading.pair
    if runs == 0:
        yaku |= TOITOI
    elif runs & ~_OUTER_RUNS == 0 and triplets_and_pair & ~ORPHANS == 0:
        yaku |= CHANTA if triplets_and_pair & HONORS else JUNCHAN
    concealed = count_bits(concealed_triplets(reading, melds, situation, shape))
    if concealed == 4:
        yaku |= SUUANKOU_TANKI if shape == TANKI else SUUANKOU
    elif concealed == 3:
        yaku |= SANANKOU
    if count_bits(melds.kans) >= 3:
        yaku |= SUUKANTSU if count_bits(melds.kans) == 4 else SANKANTSU
    return yaku


@compiled
def _honor_yaku(triplets: int, pair: int, situation: Situation) -> int:
    yaku = (triplets >> WHITE) << lowest(HAKU)
    if has(triplets, EAST + situation.seat_wind):
        yaku |= SEAT_EAST << situation.seat_wind
    if has(triplets, EAST + situation.round_wind):
        yaku |= ROUND_EAST << situation.round_wind
    with_pair = triplets | 1 << pair
    if with_pair & DRAGONS == DRAGONS:
        yaku |= SHOUSANGEN if has(DRAGONS, pair) else DAISANGEN
    if with_pair & WINDS == WINDS:
        yaku |= SHOUSUUSHII if has(WINDS, pair) else DAISUUSHII
    return yaku


@compiled
def _in_all_suits(sets: int) -> bool:
    return sets & sets >> 9 & sets >> 18 & ONE_SUIT != 0


@compiled
def concealed_triplets(reading: Reading, melds: Melds, situation: Situation, shape: int) -> int:
    """A triplet that a ron completes counts as open."""
    by_ron = 1 << situation.kind if shape == SHANPON and not situation.tsumo else 0
    return (reading.triplets & ~by_ron) | melds.closed_kans


@compiled
def honor_han(kind: int, situation: Situation) -> int:
    """What a triplet of this kind is worth as yakuhai."""
    return yakuhai_han(kind, situation.seat_wind, situation.round_wind)


@compiled
def yakuhai_han(kind: int, seat_wind: int, round_wind: int) -> int:
    if kind >= WHITE:
        return 1
    return (1 if kind == EAST + seat_wind else 0) + (1 if kind == EAST + round_wind else 0)
