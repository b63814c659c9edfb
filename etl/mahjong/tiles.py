"""Tiles, in three degrees of detail.

A *tile* is Tenhou's id, 0-135. Its *kind* is 0-33: man, pin, sou, winds, dragons.
Its *face* is what a player sees: the kind, or 34-36 for a red five.
"""

from typing import Annotated

from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import has, mask_of

NONE = -1
"""No tile, no seat, no value. Tables store it as null."""

TILES = 136
KINDS = 34
FACES = 37
EAST, NORTH, WHITE = 27, 30, 31

SUIT_LETTERS = "mpsz"
KIND_NAMES = tuple(f"{kind % 9 + 1}{SUIT_LETTERS[kind // 9]}" for kind in range(KINDS))
FACE_NAMES = (*KIND_NAMES, "0m", "0p", "0s")

# Masks of kinds.
ALL_KINDS = (1 << KINDS) - 1
ONE_SUIT = (1 << 9) - 1
WINDS = mask_of(27, 28, 29, 30)
DRAGONS = mask_of(31, 32, 33)
HONORS = WINDS | DRAGONS
TERMINALS = mask_of(0, 8, 9, 17, 18, 26)
ORPHANS = TERMINALS | HONORS
MIDDLE_MAN = mask_of(*range(1, 8))

Counts = Annotated[Array[int], KINDS, "i1"]
"""How many tiles there are of each kind."""


class Indicators(Record):
    """Dora or ura indicators, in order."""

    count: int
    tiles: Annotated[Array[int], 5]


@compiled
def kind_of(tile: int) -> int:
    return tile >> 2


@compiled
def is_red(tile: int, red_fives: bool) -> bool:
    return red_fives and (tile == 16 or tile == 52 or tile == 88)


@compiled
def red_face(five: int) -> int:
    """The face of the red tile of this kind."""
    return KINDS + five // 9


@compiled
def face_of(tile: int, red_fives: bool) -> int:
    return red_face(kind_of(tile)) if is_red(tile, red_fives) else kind_of(tile)


@compiled
def kind_of_face(face: int) -> int:
    return face if face < KINDS else (face - KINDS) * 9 + 4


@compiled
def plain_copies(counts: Array[int], reds: int, kind: int) -> int:
    """How many tiles of a kind are not red, where `reds` is the mask of kinds with a red one."""
    return counts[kind] - (1 if has(reds, kind) else 0)


@compiled
def kinds_in_play(players: int) -> int:
    return ALL_KINDS if players == 4 else ALL_KINDS & ~MIDDLE_MAN


@compiled
def kinds_held(counts: Array[int], at_least: int) -> int:
    """The mask of the kinds with that many copies or more."""
    mask = 0
    for kind in range(KINDS):
        mask |= (1 if counts[kind] >= at_least else 0) << kind
    return mask


@compiled
def dora_after(indicator: int, players: int) -> int:
    """The kind that an indicator of this kind makes dora."""
    if indicator >= WHITE:
        return WHITE + (indicator - WHITE + 1) % 3
    if indicator >= EAST:
        return EAST + (indicator - EAST + 1) % 4
    if indicator == 0 and players == 3:
        return 8
    return indicator - 8 if indicator % 9 == 8 else indicator + 1


@compiled
def add_indicator(indicators: Indicators, tile: int) -> None:
    indicators.tiles[indicators.count] = tile
    indicators.count += 1
