"""Swapping suits. A round's events are rewritten before the replay, so all else follows."""

from itertools import permutations
from typing import Annotated

import numpy as np

from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array, Record, clear
from etl.mahjong.bits import has, mask_of
from etl.mahjong.events import CHI, DAIMINKAN, DISCARD, KAKAN, KITA, PON, RON, Event
from etl.mahjong.melds import called_tile, chi_code, kakan_code, kan_code, meld_tile, pon_code
from etl.mahjong.rules import players_of
from etl.mahjong.tiles import EAST, FACES, NONE, TILES, WHITE, face_of, kind_of, kind_of_face
from etl.ml.data.replay import Job

SUIT_ORDERS = tuple(permutations(range(3)))
"""The first changes nothing, and the second only swaps pin and sou."""

_TILE_AFTER = np.array(
    [
        [order[tile // 36] * 36 + tile % 36 if tile < 4 * EAST else tile for tile in range(TILES)]
        for order in SUIT_ORDERS
    ]
)


def _a_tile_of(face: int) -> int:
    return 4 * kind_of_face(face) + (face == kind_of_face(face))


FACE_AFTER = np.array(
    [
        [*(face_of(int(after[_a_tile_of(face)]), True) for face in range(FACES)), NONE]
        for after in _TILE_AFTER
    ],
    np.int8,
)
"""By suit order, what each face becomes. NONE, as the last index, stays NONE."""

_GREEN_RANKS, _GREEN_DRAGON = mask_of(1, 2, 3, 5, 7), WHITE + 1
_NEARLY_ALL_GREEN = 11  # tiles


class Greens(Record):
    held: Annotated[Array[int], 4 * 3]  # by seat and suit


@kernel
def swap_suits(
    jobs: Array[Job], events: Array[Event], orders: Array[int], scratch_box: Array[Greens]
) -> None:
    """Rewrite each round by its index into SUIT_ORDERS, which is first cut to what is allowed."""
    for at in range(len(jobs)):
        start = jobs[at].start
        if players_of(start.rule_bits) == 3:  # man has no 2 to 8
            orders[at] %= 2
        if _nears_all_green(events, start.first_event, start.end_event, scratch_box[0]):
            orders[at] = 0
        for index in range(start.first_event, start.end_event):
            event = events[index]
            if CHI <= event.type < KITA:
                event.meld = _swapped_meld(event, orders[at])
            if event.tile != NONE:
                event.tile = _TILE_AFTER[orders[at], event.tile]


@compiled
def _nears_all_green(events: Array[Event], first: int, end: int, greens: Greens) -> bool:
    """Ryuuiisou is the one yaku that tells suits apart. A swap must neither make nor break one."""
    clear(greens)
    for index in range(first, end):
        event = events[index]
        if event.type > DAIMINKAN and event.type != RON:
            continue
        kind = kind_of(event.tile)
        for suit in range(3):
            if kind == _GREEN_DRAGON or (kind // 9 == suit and has(_GREEN_RANKS, kind % 9)):
                cell = 3 * event.seat + suit
                greens.held[cell] += -1 if event.type == DISCARD else 1
                if greens.held[cell] >= _NEARLY_ALL_GREEN:
                    return True
    return False


@compiled
def _swapped_meld(event: Event, order: int) -> int:
    code, offset = event.meld, event.meld & 3
    if event.type != CHI and event.type != PON and event.type != KAKAN:
        return kan_code(_TILE_AFTER[order, code >> 8], offset)
    pon_or_chi = code - kakan_code(0) if event.type == KAKAN else code
    called = called_tile(pon_or_chi)
    low = meld_tile(pon_or_chi, 1 if meld_tile(pon_or_chi, 0) == called else 0)
    high = meld_tile(pon_or_chi, 1 if meld_tile(pon_or_chi, 2) == called else 2)
    shift = _TILE_AFTER[order, called] - called
    if event.type == CHI:
        return chi_code(called + shift, low + shift, high + shift)
    pon = pon_code(called + shift, low + shift, high + shift, offset)
    return kakan_code(pon) if event.type == KAKAN else pon
