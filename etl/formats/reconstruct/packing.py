"""A sketch's rounds and endings as the records that the kernel reads."""

from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etl.formats.reconstruct.draft import (
    DELTAS,
    NO_AMOUNTS,
    SCORES_AFTER,
    SketchedEnding,
    SketchedRound,
)
from etl.formats.reconstruct.sketch import MOVE_BYTES, Ending, Sketch
from etl.jit.records import Record, dtype_of
from etl.mahjong.events import MAX_LISTED_YAKU
from etl.mahjong.tiles import NONE

_NO_SCORES = (0, 0, 0, 0)
# By the length of the list that ends the record. `x` is a zero byte.
_ROUNDS = [Struct(f"{13 + ura}q{8 * (5 - ura)}x").pack for ura in range(6)]
_ENDINGS = [
    Struct("18q" + 2 * f"{yaku}q{8 * (MAX_LISTED_YAKU - yaku)}x").pack
    for yaku in range(MAX_LISTED_YAKU + 1)
]


def zeroed(record: type[Record], count: int) -> NDArray[Any]:
    """Like `new_array`, which takes several times as long for a few nested records."""
    dtype = dtype_of(record)
    return np.frombuffer(bytearray(count * dtype.itemsize), dtype)


def pack_rounds(sketch: Sketch, gaps: list[bool]) -> NDArray[Any]:
    deals_fourteen = sketch.site == "majsoul"
    packed = [
        _ROUNDS[len(round_.ura)](
            round_.number,
            round_.honba,
            round_.sticks,
            round_.scores is not None,
            *(round_.scores or _NO_SCORES),
            gap,
            deals_fourteen or round_.dealt_fourteen,
            len(round_.moves) // MOVE_BYTES,
            len(round_.endings),
            len(round_.ura),
            *round_.ura,
        )
        for round_, gap in zip(sketch.rounds, gaps, strict=True)
    ]
    return np.frombuffer(bytearray().join(packed), dtype_of(SketchedRound))


def pack_endings(endings: list[Ending]) -> NDArray[Any]:
    packed = [
        _ENDINGS[len(said.yaku)](
            said.winner,
            said.from_seat,
            said.face,
            said.result,
            said.tenpai,
            DELTAS if said.deltas else SCORES_AFTER if said.scores else NO_AMOUNTS,
            *(said.deltas or said.scores or _NO_SCORES),
            said.fu,
            said.points,
            said.limit,
            said.pao_seat,
            said.other_han,
            said.repeats_last,
            NONE if said.borne_out is None else said.borne_out,
            len(said.yaku),
            *said.yaku,
            *said.yaku.values(),
        )
        for said in endings
    ]
    return np.frombuffer(bytearray().join(packed), dtype_of(SketchedEnding))
