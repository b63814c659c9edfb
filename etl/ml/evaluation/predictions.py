"""`etl.ml.predictions`: what a policy would have done at each of a dataset's decisions."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from etl.mahjong.actions import ACTIONS
from etl.mahjong.tiles import NONE
from etl.ml.data.pool import join
from etl.ml.data.selection import Selection, Source
from etl.ml.evaluation.answers import Answers, answers_of
from etl.referee.seating import Player
from etl.store.read.query import Where

_TYPES = {
    **dict.fromkeys(("game", "round_index", "event_index", "seat", "discard_event_index"), "i4"),
    **dict.fromkeys(("action", "policy_action", "policy_discard"), "i2"),
    "probability": "f8",
}
_ROUNDING = 0.01  # by which probabilities in 16 bits may miss a sum of 1


def predictions(
    policy: Player,
    dataset: Source,
    split: str = "test",
    *,
    num_players: int | None = None,
    where: Where | None = None,
    exclude: Where | None = None,
    history: int | None = None,
) -> pd.DataFrame:
    """A row for each decision that `batches` gives, with the person's action and the policy's.

        rows = etl.ml.predictions(policy, "data/")
        etl.view("data/", rows.nsmallest(50, "probability"))

    `game_id`, `num_players`, `round_index`, `event_index`, `seat`, `discard_event_index` and
    `action` are as in the `decisions` table. Then come `policy_action`, `agrees`, and:

    - `policy_discard`: where the person discarded, the policy's best discard.
    - `probability`: the policy's, of the person's action, among the legal ones. Scores count as
      logits, unless they are probabilities already. It is NaN for a CPU player, and for a policy
      that gives no scores.

    policy: a function from a batch to actions or scores, `module:function`, or a CPU player's name.

    The other arguments are those of `batches`. So are the errors, and it raises UsageError for
    an illegal action, a NaN or a wrong shape in the policy's answer.
    """
    selection = Selection(dataset, split, num_players, where, exclude)
    empty = {name: np.zeros(0, type_) for name, type_ in _TYPES.items()}
    found = join([empty, *map(_columns_of, answers_of(policy, selection, history))])
    games = selection.dataset.load("games", ["game_id", "num_players"])
    rows = games.iloc[found.pop("game")].reset_index(drop=True).assign(**found)
    rows["game_id"] = rows["game_id"].cat.remove_unused_categories()
    discards = found["discard_event_index"]
    rows["discard_event_index"] = pd.arrays.IntegerArray(discards, discards == NONE)
    rows.insert(rows.shape[1] - 1, "agrees", found["action"] == found["policy_action"])
    for name in ("action", "policy_action", "policy_discard"):
        rows[name] = pd.Categorical.from_codes(found[name], pd.Index(ACTIONS))
    return rows


def _columns_of(answers: Answers) -> dict[str, NDArray[Any]]:
    labels = answers.labels
    columns = {
        "game": answers.games,
        "round_index": answers.pool.of_round["round_index"][labels["job"]],
        **{name: labels[name] for name in ("event_index", "seat", "discard_event_index", "action")},
        "policy_action": answers.actions,
        "policy_discard": answers.discards,
        "probability": _probabilities(answers),
    }
    return {name: columns[name].astype(type_) for name, type_ in _TYPES.items()}


def _probabilities(answers: Answers) -> NDArray[np.float64]:
    if answers.scores is None:
        return np.full(len(answers.labels), np.nan)
    rows, actions = np.nonzero(answers.legal)
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    scores = answers.scores[rows, actions].astype(np.float64)
    with np.errstate(invalid="ignore"):  # equal scores may be infinite
        if answers.scores.min() < 0 or (abs(answers.scores.sum(axis=1) - 1) > _ROUNDING).any():
            top = np.maximum.reduceat(scores, starts)[rows]
            scores = np.where(scores == top, 1, np.exp(scores - top))
        taken = scores[actions == answers.labels["action"][rows]]
        return np.asarray(taken / np.add.reduceat(scores, starts))
