"""What players read from a river. docs/hands.md defines the terms."""

from etl.engine.state import Seat, in_riichi
from etl.jit.compiler import compiled
from etl.mahjong.bits import has
from etl.mahjong.tiles import EAST, NONE, kind_of

_EARLY_DISCARDS = 6


@compiled
def tsumogiri_streak(seat: Seat) -> int:
    """How many of the last discards, in a row, were tsumogiri."""
    place = seat.river_count
    while place > 0 and has(seat.tsumogiri, place - 1):
        place -= 1
    return seat.river_count - place


@compiled
def last_tedashi(seat: Seat) -> int:
    """The last tile that was discarded from the hand, or NONE."""
    place = seat.river_count - tsumogiri_streak(seat)
    return int(seat.river[place - 1]) if place > 0 else NONE


@compiled
def early_outside_kinds(seat: Seat) -> int:
    """The mask of the kinds further from the 5 than an early discard on their side of the suit."""
    kinds = 0
    before_riichi = seat.riichi_turn - 1 if in_riichi(seat) else seat.river_count
    for place in range(min(before_riichi, _EARLY_DISCARDS)):
        kind = kind_of(seat.river[place])
        rank = kind % 9
        if kind < EAST and rank < 4:
            kinds |= (1 << kind) - (1 << (kind - rank))
        elif kind < EAST and rank > 4:
            kinds |= (1 << (kind - rank + 9)) - (2 << kind)
    return kinds


@compiled
def matagi_kinds(seat: Seat) -> int:
    """The mask of the waits of the two-sided shapes that hold the riichi tile or last tedashi."""
    tile = int(seat.river[seat.riichi_turn - 1]) if in_riichi(seat) else last_tedashi(seat)
    if tile == NONE or kind_of(tile) >= EAST:
        return 0
    kind, kinds = kind_of(tile), 0
    if 1 <= kind % 9 <= 6:  # with the next tile up, from 23 to 78
        kinds |= 0b1001 << (kind - 1)
    if 2 <= kind % 9 <= 7:
        kinds |= 0b1001 << (kind - 2)
    return kinds
