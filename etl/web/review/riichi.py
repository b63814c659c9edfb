"""Where a judge would have declared riichi, and the player did not."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from etl.encoding.encoder import View
from etl.engine.legal import legal_discards
from etl.engine.state import DECLARED
from etl.jit.compiler import kernel
from etl.jit.records import Array, new_array
from etl.mahjong.actions import DO_RIICHI
from etl.mahjong.bits import members
from etl.mahjong.events import RIICHI, Event
from etl.mahjong.tiles import FACE_NAMES, NONE
from etl.ml.evaluation.judging import Situations, ask_player
from etl.referee.seating import Player


class MissedRiichi:
    """Those decisions, as they would have stood just after the declaration."""

    def __init__(self, situations: Situations, actions: NDArray[Any], best: NDArray[Any]) -> None:
        self._rows = np.flatnonzero((best == DO_RIICHI) & (actions != DO_RIICHI))
        self._declared = _declared(situations.take(self._rows))
        keeps_tenpai = self._declared.legal[np.arange(len(self._rows)), actions[self._rows]]
        self._dama_rows = self._rows[keeps_tenpai]

    def repeats(self, table: pd.DataFrame) -> list[int]:
        """The rows of a review at which a hand stays dama, but for the costliest of each round."""
        dama = table.iloc[self._dama_rows].sort_values("loss", ascending=False, kind="stable")
        return list(dama.index[dama.duplicated("round_index")])

    def discards(self, player: Player, history: int) -> dict[int, str]:
        """By row, the tile that the judge would have declared with."""
        faces, _ = ask_player(player, self._declared, history)
        return {int(row): FACE_NAMES[face] for row, face in zip(self._rows, faces, strict=True)}


def _declared(situations: Situations) -> Situations:
    views, legal, moments, events = situations
    faces = np.zeros(len(views), np.int64)
    _declare(views, faces)
    legal[:] = False
    rounds, start = [events[:0]], 0
    for row, moment in enumerate(moments):
        legal[row, members(faces[row])] = True
        declaration = new_array(Event, 1)
        declaration[["type", "seat", "tile", "from_seat"]] = (RIICHI, moment["seat"], NONE, NONE)
        rounds += [events[moment["first_event"] : moment["end_event"]], declaration]
        end = start + len(rounds[-2]) + 1
        moment["first_event"], moment["end_event"], start = start, end, end
    joined = np.frombuffer(bytearray().join(each.tobytes() for each in rounds), events.dtype)
    return Situations(views, legal, moments, joined)


@kernel
def _declare(views: Array[View], faces: Array[int]) -> None:
    for row in range(len(views)):
        views[row].board.phase = DECLARED
        faces[row] = legal_discards(views[row].board, views[row].hand)
