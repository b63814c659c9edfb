"""Fu."""

from etl.hand.readings import Reading
from etl.hand.situation import Situation
from etl.hand.yaku import concealed_triplets, honor_han
from etl.jit.compiler import compiled
from etl.mahjong.bits import has
from etl.mahjong.labels import PENCHAN
from etl.mahjong.melds import Melds
from etl.mahjong.tiles import KINDS, ORPHANS

SEVEN_PAIRS_FU = 25


@compiled
def fu_of_reading(reading: Reading, melds: Melds, situation: Situation, shape: int) -> int:
    """The fu of one reading, completed by a wait of this shape, rounded up."""
    fu = 20 + 2 * honor_han(reading.pair, situation)
    if shape <= PENCHAN:  # a wait on one kind
        fu += 2
    concealed = concealed_triplets(reading, melds, situation, shape)
    for kind in range(KINDS):
        if has(reading.triplets | melds.triplets, kind):
            triplet = 4 if has(ORPHANS, kind) else 2
            fu += triplet * (2 if has(concealed, kind) else 1) * (4 if has(melds.kans, kind) else 1)
    closed = melds.open_count == 0
    if closed and not situation.tsumo:
        fu += 10
    elif fu > 20 or not closed:  # pinfu gets none for tsumo, and an open hand has at least 30
        fu += 2 if situation.tsumo or fu == 20 else 0
    return (fu + 9) // 10 * 10
