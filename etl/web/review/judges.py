"""Asking a CPU player, or a user's policy, what it would have done."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from etl.encoding.history import Moment, history_of
from etl.encoding.inputs import inputs_of
from etl.jit.compiler import kernel
from etl.jit.records import Array, new_array
from etl.mahjong.actions import ACTIONS
from etl.players.styles import style_fields
from etl.referee.cpu import CpuPlayer, cpu_choice
from etl.referee.match import Match
from etl.referee.policy import Policy, ask
from etl.referee.seating import Player
from etl.web.review.questions import Question, Questions

POINTS, SCORE, DISAGREEMENT = "points", "score", "disagreement"
"""The units of a loss: the expert's, a policy's own, and 0 or 1 where a judge only chooses."""


class Verdicts(NamedTuple):
    best: NDArray[Any]  # an action for each question
    losses: NDArray[Any]  # for each question and action, against the best; NaN if it is illegal
    unit: str


def judge(questions: Questions, player: Player, history: int) -> Verdicts:
    legal = questions.masks["allowed"].view(bool)
    if isinstance(player, str):
        best, merits = _ask_cpu(questions, player)
    else:
        best, merits = _ask_policy(questions, player, history)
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


def _ask_policy(
    questions: Questions, policy: Policy, history: int
) -> tuple[NDArray[Any], NDArray[Any] | None]:
    items, played = questions.items, questions.played
    if not len(items):
        return np.zeros(0, np.int64), None
    batch = inputs_of(questions.views, questions.masks)
    if history:
        rounds, moments = played.rounds[items["round_index"]], new_array(Moment, len(items))
        moments["first_event"], moments["rule_bits"] = rounds["first_event"], rounds["rule_bits"]
        moments["end_event"] = rounds["first_event"] + items["event_index"] + 1
        moments["seat"] = batch["seat"]
        batch |= history_of(played.events, moments, history)
    return ask(policy, batch)


def _ask_cpu(questions: Questions, name: str) -> tuple[NDArray[Any], NDArray[Any] | None]:
    count = len(questions.items)
    player, best = new_array(CpuPlayer, 1), np.zeros(count, np.int64)
    player["style"] = [style_fields(name)]
    merits: NDArray[Any] = np.zeros((count, len(ACTIONS)))
    _choose_each(questions.items, new_array(Match, 1), player, best, merits)
    return best, merits if player["style"]["is_expert"][0] else None


@kernel
def _choose_each(
    questions: Array[Question],
    match_box: Array[Match],
    player_box: Array[CpuPlayer],
    best: Array[int],
    merits: Array[Array[float]],
) -> None:
    """Seat the player at each question as the referee would, so that it sees no more."""
    match, player = match_box[0], player_box[0]
    for index in range(len(questions)):
        question = questions[index]
        match.state = question.state
        match.seat = question.decision.seat
        match.legal = question.decision.legal
        match.random_state = 1 + index
        best[index] = cpu_choice(match, player)
        for place in range(match.legal.count):
            merits[index][match.legal.ids[place]] = player.thoughts.merits[place]
