"""Rivers, each with the shanten of the hand behind it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from etl.engine.state import MAX_RIVER
from etl.mahjong.tiles import FACES, NONE, kind_of_face
from etl.ml.data.selection import NumberedPart, Selection, Source, round_rows
from etl.store.read.query import Where
from etl.tables.played import values_of

_KIND_OF_FACE = np.array([kind_of_face(face) for face in range(FACES)], np.int8)


class ShantenSequences(NamedTuple):
    shanten: NDArray[np.int8]
    discards: NDArray[np.int8]


def shanten_sequences(
    dataset: Source,
    split: str = "train",
    *,
    num_players: int | None = None,
    where: Where | None = None,
    exclude: Where | None = None,
) -> ShantenSequences:
    """The lines of `export shanten-csv` as two arrays, ordered by game, round, seat and turn.

    `shanten[i]` is that of the hand after a discard. `discards[i]` holds the seat's discards up
    to that one as kinds 0-33, padded with -1 to 43 places, which no river can outgrow.
    The arguments and the errors are those of `batches`.
    """
    selection = Selection(dataset, split, num_players, where, exclude)
    selection.require("turns")
    empty = ShantenSequences(np.zeros(0, np.int8), np.zeros((0, MAX_RIVER), np.int8))
    pieces = [empty, *(_of_part(selection, part) for part in selection.parts)]
    return ShantenSequences(*map(np.concatenate, zip(*pieces, strict=True)))


def _of_part(selection: Selection, part: NumberedPart) -> ShantenSequences:
    columns = ["game_id", "round_index", "seat", "turn", "discard", "shanten"]
    tables = {"turns": selection.read(part, "turns", columns)}
    seat, turn, face, shanten = (values_of(tables, "turns", name) for name in columns[2:])
    round_ = round_rows(tables["turns"], selection.read(part, "games", ["game_id", "num_rounds"]))
    seats = selection.seats(part)
    rivers = np.full((len(seats), 4, MAX_RIVER), NONE, np.int8)
    rivers[round_, seat, turn - 1] = _KIND_OF_FACE[face]
    order = np.lexsort((turn, seat, round_))
    order = order[(seats[round_] >> seat)[order] & 1 == 1]
    discards = rivers[round_[order], seat[order]]
    discards[np.arange(MAX_RIVER) >= turn[order, None]] = NONE
    return ShantenSequences(shanten[order].astype(np.int8), discards)
