"""`etl.ml.evaluate`: how often a policy agrees with people, for each kind of decision."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from etl.analysis.intervals import Moments, rate_interval
from etl.mahjong.actions import ACTIONS
from etl.mahjong.tiles import FACES, kind_of_face
from etl.ml.data.request import OFFERS
from etl.ml.data.selection import Selection, Source
from etl.ml.evaluation.answers import answers_of
from etl.referee.seating import Player
from etl.store.read.query import Where

_TAKEN_OR_NOT = ("riichi", "chi", "pon", "kan", "kita", "win")
_IS_OF_KIND = {kind: np.isin(np.arange(len(ACTIONS)), OFFERS[kind]) for kind in _TAKEN_OR_NOT}
_KIND_OF_FACE = np.array([kind_of_face(face) for face in range(FACES)])


def evaluate(
    policy: Player,
    dataset: Source,
    split: str = "test",
    *,
    num_players: int | None = None,
    where: Where | None = None,
    exclude: Where | None = None,
    history: int | None = None,
) -> pd.DataFrame:
    """How often a policy agrees with a dataset's players, with a row for each `kind` of decision.

    The kinds are `discard riichi chi pon kan kita win all`. `discard` covers the decisions where
    the person discarded, and takes the policy's best discard, a red five counting as a five.
    `all` asks for the very same action. The others are judged as taken or not, where legal.

    The columns are `kind`, `decisions`, `accuracy` with `accuracy_low` and `accuracy_high`, its
    95% interval by game, `baseline`, the share of people's commonest answer, and for the kinds
    that are taken or not, `precision` and `recall`. What no decision can tell is NaN.

    The arguments and the errors are those of `predictions`.
    """
    selection = Selection(dataset, split, num_players, where, exclude)
    kinds = {kind: _Agreement() for kind in ("discard", *_TAKEN_OR_NOT, "all")}
    for answers in answers_of(policy, selection, history):
        games, taken, chosen = answers.games, answers.labels["action"].copy(), answers.actions
        kinds["all"].add(games, taken, chosen)
        rows = np.flatnonzero(taken < FACES)
        discards = _KIND_OF_FACE[taken[rows]], _KIND_OF_FACE[answers.discards[rows]]
        kinds["discard"].add(games[rows], *discards)
        for kind, is_of_kind in _IS_OF_KIND.items():
            rows = np.flatnonzero(answers.legal[:, OFFERS[kind]].any(axis=1))
            kinds[kind].add(games[rows], is_of_kind[taken[rows]], is_of_kind[chosen[rows]])
    return pd.DataFrame(
        {"kind": kind} | agreement.figures(kind in _TAKEN_OR_NOT)
        for kind, agreement in kinds.items()
    )


class _Agreement:
    """Of one kind of decision. An answer is a small number, or true where it takes an action."""

    def __init__(self) -> None:
        self._decisions: defaultdict[int, int] = defaultdict(int)  # by game
        self._hits: defaultdict[int, int] = defaultdict(int)
        self._taken, self._chosen, self._agreed = np.zeros((3, len(ACTIONS)), np.int64)  # by answer

    def add(self, games: NDArray[Any], taken: NDArray[Any], chosen: NDArray[Any]) -> None:
        hits = taken == chosen
        for counts, answers in (
            (self._taken, taken),
            (self._chosen, chosen),
            (self._agreed, taken[hits]),
        ):
            counts += np.bincount(answers, minlength=len(counts))
        for by_game, rows in ((self._decisions, games), (self._hits, games[hits])):
            for game, count in zip(*np.unique(rows, return_counts=True), strict=True):
                by_game[int(game)] += int(count)

    def figures(self, is_taken_or_not: bool) -> dict[str, Any]:
        hits = [self._hits[game] for game in self._decisions]
        accuracy, low, high = rate_interval(Moments.of_games(hits, list(self._decisions.values())))
        both = self._agreed[1] if is_taken_or_not else np.nan
        with np.errstate(invalid="ignore"):
            return {
                "decisions": self._taken.sum(),
                "accuracy": accuracy,
                "accuracy_low": low,
                "accuracy_high": high,
                "baseline": self._taken.max() / self._taken.sum(),
                "precision": both / self._chosen[1],
                "recall": both / self._taken[1],
            }
