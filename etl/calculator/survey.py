"""All that `Hand` tells of its concealed tiles, worked out in one call."""

from typing import Any, NamedTuple

import numpy as np

from etl.calculator.warming import CompiledWhenBusy
from etl.hand.readings import Readings, find_readings, shapes_of_wait, wait_shape_of
from etl.hand.shanten import COMPLETE, TENPAI, after_discarding, shanten_and_ukeire_mask, shanten_of
from etl.jit.records import Array, new_array
from etl.mahjong.bits import has
from etl.mahjong.tiles import KINDS

# The places in one array of numbers, which Python reads far faster than a record.
_SHANTEN, _UKEIRE_MASK, _WAIT_SHAPE, _PER_KIND = range(4)
_MASKS = _PER_KIND + KINDS


class Survey(NamedTuple):
    shanten: int
    ukeire_mask: int  # 0 with a tile to discard
    wait_shape: int
    by_kind: list[int]  # the mask of a wait's shapes, or the shanten that a discard leaves
    ukeire_masks: list[int]  # by the kind discarded
    readings: Readings  # of a complete hand


def survey(counts: list[int], players: int) -> Survey:
    readings: Any = new_array(Readings, 1)
    numbers: Any = np.zeros(_MASKS + KINDS, np.int64)
    _survey(np.array(counts), sum(counts) % 3 == 1, players, readings, numbers)
    found = numbers.tolist()
    return Survey(*found[:_PER_KIND], found[_PER_KIND:_MASKS], found[_MASKS:], readings[0])  # type: ignore[call-arg]


@CompiledWhenBusy
def _survey(
    counts: Any, awaits_draw: bool, players: int, readings: Array[Readings], out: Array[int]
) -> None:
    if awaits_draw:
        shanten, ukeire_mask = shanten_and_ukeire_mask(counts, players)
        out[_SHANTEN], out[_UKEIRE_MASK] = shanten, ukeire_mask
        if shanten == TENPAI and ukeire_mask:
            out[_WAIT_SHAPE] = wait_shape_of(counts, ukeire_mask, readings[0])
            for kind in range(KINDS):
                if has(ukeire_mask, kind):
                    out[_PER_KIND + kind] = shapes_of_wait(counts, kind, readings[0])
        return
    out[_SHANTEN] = shanten_of(counts, players)
    for kind in range(KINDS):
        if counts[kind]:
            out[_PER_KIND + kind], out[_MASKS + kind] = after_discarding(counts, kind, players)
    if out[_SHANTEN] == COMPLETE:
        find_readings(counts, readings[0])
