"""What an observation holds. The names, the arrays and docs/encoding.md all come from here.

Any change to a name, a place or a value needs a new ENCODING_VERSION.
"""
# ruff: noqa: E501

from typing import Annotated, Any, NamedTuple

from etl.engine.state import MAX_RIVER
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.tiles import KINDS, TILES

ENCODING_VERSION = 1
"""Changes whenever `obs`, `scalars`, the tokens or the actions do. Store it with a trained model."""

PLACES = ("self", "right", "across", "left")
COPIES = 4

Plane = Annotated[Array[int], KINDS, "u1"]
PlanePerCopy = Annotated[Array[int], COPIES * KINDS, "u1"]  # indexed by copy * KINDS + kind
Scalar = Annotated[float, "f4"]


class Feature(NamedTuple):
    meaning: str
    most: int = 1  # of a plane
    per_copy: bool = False


def _feature(meaning: str, most: int = 1, *, per_copy: bool = False) -> Any:
    return Feature(meaning, most, per_copy)


# Records are padded to 8 bytes, so planes come in fours and scalars in twos.
# fmt: off
class SeatPlanes(Record):
    river_turn: PlanePerCopy = _feature("The turn on which the seat discarded the kind for the nth time", MAX_RIVER, per_copy=True)
    river_tsumogiri: PlanePerCopy = _feature("That discard was the tile just drawn", per_copy=True)
    river: Plane = _feature("Copies in its river, called ones included", 4)
    river_red: Plane = _feature("The turn on which it discarded the red five", MAX_RIVER)
    river_called: Plane = _feature("Copies that were called from its river", 4)
    riichi_tile: Plane = _feature("The turn of its riichi, at the kind that declared it", MAX_RIVER)
    melded: Plane = _feature("Copies in its melds, and at North its kita too", 4)
    melded_red: Plane = _feature("A meld holds the red five")
    chi: Plane = _feature("How many of its chi start at the kind", 4)
    pon: Plane = _feature("A pon")
    open_kan: Plane = _feature("A daiminkan or a kakan")
    ankan: Plane = _feature("An ankan")
    genbutsu: Plane = _feature("The seat cannot ron the kind: it is in its river, or has passed since its riichi")
    suji: Plane = _feature("Of the other number tiles: 2 if genbutsu rules out every two-sided wait on it, 1 if one of two", 2)


class Planes(Record):
    hand: PlanePerCopy = _feature("At least n concealed copies, the drawn tile included", per_copy=True)
    hand_red: Plane = _feature("The red five is among them")
    drawn: Plane = _feature("The tile just drawn")
    offered: Plane = _feature("The discard, kakan or kita tile that may be claimed")
    dora: Plane = _feature("How many visible indicators make the kind dora", 4)
    dora_indicators: Plane = _feature("Copies among the visible indicators", 4)
    unseen: Plane = _feature("Copies that the acting seat cannot see", 4)
    in_play: Plane = _feature("All kinds but, with three players, 2m to 8m")
    round_wind: Plane = _feature("The prevailing wind")
    seat_wind: Plane = _feature("The acting seat's wind")
    accepts: Plane = _feature("Kinds that lower the shanten of the hand without its drawn tile; in tenpai, its waits. Empty after chi or pon")
    can_discard: Plane = _feature("The kind is a legal discard. The next five planes are 0 elsewhere")
    discard_shanten: Plane = _feature("The shanten that discarding it would leave", 6)
    discard_ukeire: Plane = _feature("The ukeire that discarding it would leave", TILES)
    discard_lowest_shanten: Plane = _feature("No legal discard leaves a lower shanten")
    discard_widest_ukeire: Plane = _feature("Of those, none leaves a wider ukeire")
    discard_furiten: Plane = _feature("It would leave tenpai with a wait in the seat's own river")
    seats: Annotated[Array[SeatPlanes], 4]


class SeatScalars(Record):
    present: Scalar = _feature("1, but 0 for `across` with three players")
    score: Scalar = _feature("Points / 50,000, with riichi sticks paid")
    lead: Scalar = _feature("Its points less the acting seat's / 50,000")
    rank: Scalar = _feature("Its place, from 1, / 4")
    wind: Scalar = _feature("Its wind, from 0 for East, / 4")
    is_dealer: Scalar = _feature("It is the dealer")
    is_actor: Scalar = _feature("It is its turn: in a claim, the tile on offer is its")
    turns: Scalar = _feature("Its discards / 20")
    in_riichi: Scalar = _feature("From its declaring discard on")
    double_riichi: Scalar = _feature("Its riichi is a double one")
    ippatsu: Scalar = _feature("It can still get ippatsu")
    open_melds: Scalar = _feature("Melds other than ankan / 4")
    kita: Scalar = _feature("Norths set aside / 4")
    is_liable: Scalar = _feature("It has fed another seat's last dragon or wind set (pao)")


class Scalars(Record):
    three_players: Scalar = _feature("The game has three players")
    red_fives: Scalar = _feature("The game has red fives")
    open_tanyao: Scalar = _feature("Tanyao counts in an open hand")
    east_south: Scalar = _feature("The game is scheduled for two winds")
    round_wind: Scalar = _feature("From 0 for East, / 4")
    round_number: Scalar = _feature("From 1, / 4")
    is_all_last: Scalar = _feature("This is the last scheduled round, or later")
    honba: Scalar = _feature("Repeat counters / 4")
    riichi_sticks: Scalar = _feature("Sticks on the table / 4")
    tiles_left: Scalar = _feature("Live tiles / 70")
    kans: Scalar = _feature("Kans of all seats / 4")
    first_turn: Scalar = _feature("The acting seat has not discarded, and nobody has called")
    shanten: Scalar = _feature("Of its concealed tiles, the drawn one included, / 6; below 0 if complete")
    dora_count: Scalar = _feature("Its dora, red fives and kita, melds included, / 4")
    furiten: Scalar = _feature("The hand without its drawn tile is furiten; 0 after chi or pon")
    tile_is_red: Scalar = _feature("The drawn or offered tile is a red five")
    after_draw: Scalar = _feature("The seat has drawn, and may do anything")
    after_call: Scalar = _feature("It must discard after its chi or pon")
    after_riichi: Scalar = _feature("It must discard after saying riichi")
    discard_offered: Scalar = _feature("It may claim a discard")
    meld_offered: Scalar = _feature("It may ron a kakan or kita tile")
    replacement: Scalar = _feature("Its drawn tile is from the dead wall")
    seats: Annotated[Array[SeatScalars], 4]
# fmt: on


def features_of(record: type[Record]) -> dict[str, Feature]:
    return {name: value for name, value in vars(record).items() if isinstance(value, Feature)}


def _in_order(whole: type[Record], of_a_seat: type[Record]) -> dict[str, Feature]:
    groups = [("", whole), *((f"{place}_", of_a_seat) for place in PLACES)]
    return {
        f"{prefix}{name}{suffix}": feature
        for prefix, record in groups
        for name, feature in features_of(record).items()
        for suffix in ([f"_{n + 1}" for n in range(COPIES)] if feature.per_copy else [""])
    }


PLANES = tuple(_in_order(Planes, SeatPlanes))
"""The names of the planes of `obs`, in order."""

PLANE_MAXIMA = tuple(feature.most for feature in _in_order(Planes, SeatPlanes).values())
"""A bound on the values of each plane, to scale by."""

SCALARS = tuple(_in_order(Scalars, SeatScalars))
"""The names of the columns of `scalars`, in order."""


@compiled
def place_of(other: int, seat: int, players: int) -> int:
    """Where another seat sits, as an index into PLACES. Of three players, none is across."""
    steps = other - seat + (players if other < seat else 0)
    return 3 if steps == players - 1 else steps
