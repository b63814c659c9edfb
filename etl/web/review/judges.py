"""What a judge makes of each decision, and what each legal action loses against its choice."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from etl.mahjong.actions import ACTIONS
from etl.ml.evaluation.judging import Situations, ask_player
from etl.referee.seating import Player

POINTS, SCORE, DISAGREEMENT = "points", "score", "disagreement"
"""The units of a loss: the expert's, a policy's own, and 0 or 1 where a judge only chooses."""


class Verdicts(NamedTuple):
    best: NDArray[Any]  # an action for each decision
    losses: NDArray[Any]  # for each decision and action, against the best; NaN if it is illegal
    unit: str


def judge(situations: Situations, player: Player, history: int) -> Verdicts:
    legal = situations.legal
    best, merits = ask_player(player, situations, history)
    if merits is None:
        return Verdicts(
            best, np.where(legal, np.arange(len(ACTIONS)) != best[:, None], np.nan), DISAGREEMENT
        )
    merits = merits.astype(np.float64)
    top = np.take_along_axis(merits, best[:, None], axis=1)
    # Equal scores may be infinite, and their difference is then no number.
    losses = np.subtract(top, merits, out=np.zeros_like(merits), where=legal & (merits != top))
    return Verdicts(
        best, np.where(legal, losses, np.nan), POINTS if isinstance(player, str) else SCORE
    )
