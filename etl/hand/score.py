"""The value of a win: its best reading, with yaku, han, fu and limit."""

from etl.hand.fu import SEVEN_PAIRS_FU, fu_of_reading
from etl.hand.readings import (
    Readings,
    find_readings,
    is_seven_pairs,
    is_thirteen_orphans,
    shapes_in,
)
from etl.hand.situation import Situation
from etl.hand.yaku import yaku_of_reading, yaku_of_tiles
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import count_bits, has
from etl.mahjong.labels import SHANPON
from etl.mahjong.melds import Melds
from etl.mahjong.tiles import NONE
from etl.mahjong.yaku import (
    CHIITOITSU,
    CLOSED_HAN,
    CLOSED_ONLY,
    DORA_ID,
    KOKUSHI,
    KOKUSHI_JUUSANMEN,
    OPEN_HAN,
    RED_ID,
    URA_ID,
    YAKUMAN,
)

MANGAN = 2000
ONE_YAKUMAN = 4 * MANGAN


class HandValue(Record):
    """Fill in `situation` and call `score_hand`. A hand with no `yaku` cannot win."""

    situation: Situation
    readings: Readings
    closed: bool
    yaku: int  # mask; dora are not in it
    yakuman: int
    han: int  # with dora; 0 for a yakuman
    fu: int
    limit: int  # 1 for mangan to 5 for yakuman, else 0
    basic: int  # the points that payments are multiples of


@compiled
def score_hand(counts: Array[int], melds: Melds, score: HandValue) -> None:
    """Score a complete hand, whose counts include the winning tile."""
    situation = score.situation
    score.closed = melds.open_count == 0
    score.yaku = score.yakuman = score.han = score.fu = 0
    common = yaku_of_tiles(counts, melds, situation)
    if is_thirteen_orphans(counts):
        _consider(
            score, common | (KOKUSHI_JUUSANMEN if counts[situation.kind] == 2 else KOKUSHI), 0
        )
    if is_seven_pairs(counts):
        _consider(score, common | CHIITOITSU, SEVEN_PAIRS_FU)
    find_readings(counts, score.readings)
    for index in range(score.readings.count):
        reading = score.readings.items[index]
        for shape in range(SHANPON + 1):
            if has(shapes_in(reading, situation.kind), shape):
                yaku = common | yaku_of_reading(reading, melds, situation, shape)
                _consider(score, yaku, fu_of_reading(reading, melds, situation, shape))
    if score.han > 0:
        score.han += situation.dora + situation.ura + situation.red
    score.limit, score.basic = _limit_and_base(score.yakuman, score.han, score.fu)


@compiled
def _consider(score: HandValue, yaku: int, fu: int) -> None:
    """Keep the reading with the most yakuman, then han, then fu."""
    if not score.closed:
        yaku &= ~CLOSED_ONLY
    if yaku & YAKUMAN:
        yaku &= YAKUMAN
    yakuman, han = count_yakuman(yaku, score.situation.double_yakuman), 0
    for yaku_id in range(len(CLOSED_HAN)):
        if has(yaku, yaku_id):
            han += _han_of_yaku(yaku_id, score.closed)
    if (yakuman, han, fu) > (score.yakuman, score.han, score.fu):
        score.yaku, score.yakuman, score.han, score.fu = yaku, yakuman, han, fu


@compiled
def count_yakuman(yaku: int, double_yakuman: int) -> int:
    return count_bits(yaku & YAKUMAN) + count_bits(yaku & double_yakuman)


@compiled
def _han_of_yaku(yaku_id: int, closed: bool) -> int:
    return int(CLOSED_HAN[yaku_id] if closed else OPEN_HAN[yaku_id])


@compiled
def listed_han(score: HandValue, yaku_id: int) -> int:
    """The han that Tenhou lists for one yaku or kind of dora: NONE for a yakuman, 0 if absent."""
    if score.han == 0:
        return NONE if has(score.yaku, yaku_id) else 0
    if yaku_id == DORA_ID:
        return score.situation.dora
    if yaku_id == URA_ID:
        return score.situation.ura
    if yaku_id == RED_ID:
        return score.situation.red
    return _han_of_yaku(yaku_id, score.closed) if has(score.yaku, yaku_id) else 0


@compiled
def _limit_and_base(yakuman: int, han: int, fu: int) -> tuple[int, int]:
    if yakuman > 0 or han >= 13:
        return 5, ONE_YAKUMAN * max(yakuman, 1)
    if han >= 11:
        return 4, 3 * MANGAN
    if han >= 8:
        return 3, 2 * MANGAN
    if han >= 6:
        return 2, 3 * MANGAN // 2
    base = fu << (han + 2) if han > 0 else 0
    return (1, MANGAN) if base >= MANGAN else (0, base)
