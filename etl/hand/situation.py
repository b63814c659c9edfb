"""All that a win's value depends on besides its tiles."""

from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.melds import Melds
from etl.mahjong.tiles import NORTH, Indicators, dora_after, kind_of


class Situation(Record):
    kind: int  # of the winning tile
    tsumo: bool
    open_tanyao: bool
    double_yakuman: int  # the mask of the yakuman that count twice
    seat_wind: int  # 0 is East, the dealer
    round_wind: int
    yaku: int  # those that tiles do not show: riichi, ippatsu, haitei and the like
    dora: int  # kita included
    ura: int
    red: int


@compiled
def count_indicated(counts: Array[int], melds: Melds, indicators: Indicators, players: int) -> int:
    """How many dora these indicators give a hand, its melds and its kita."""
    total = 0
    for index in range(indicators.count):
        kind = dora_after(kind_of(indicators.tiles[index]), players)
        total += counts[kind] + melds.counts[kind] + (melds.kita if kind == NORTH else 0)
    return total


@compiled
def count_dora(counts: Array[int], melds: Melds, indicators: Indicators, players: int) -> int:
    """Dora as Tenhou lists them: the indicated ones, and one for each kita."""
    return count_indicated(counts, melds, indicators, players) + melds.kita
