"""Asking a CPU player, or a user's policy, what it would have done at logged decisions."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from etl.encoding.encoder import View
from etl.encoding.history import history_of
from etl.encoding.inputs import encode_into, new_inputs
from etl.jit.compiler import kernel
from etl.jit.records import Array, new_array
from etl.mahjong.actions import ACTIONS, Actions, allow
from etl.ml.data.request import wanted_of
from etl.ml.data.samples import Samples, jobs_for, masks_of
from etl.referee.cpu import CpuPlayer, choice_among
from etl.referee.policy import ask
from etl.referee.seating import Player, cpu_players
from etl.tables.played import Played

Choices = tuple[NDArray[np.int64], NDArray[Any] | None]
"""An action for each row, and a score for each row and action unless the judge only chooses."""


class Situations(NamedTuple):
    """All that a judge may know of some decisions. But for `events`, each has a row for each."""

    views: NDArray[Any]  # of View
    legal: NDArray[np.bool_]  # by action
    moments: NDArray[Any]  # of Moment, which are places in `events`
    events: NDArray[Any]

    def take(self, rows: NDArray[np.int64]) -> "Situations":
        return Situations(
            self.views.take(rows), self.legal[rows], self.moments.take(rows), self.events
        )


def situations_of(samples: Samples, rows: slice, events: NDArray[Any]) -> Situations:
    """They hold until the buffer is filled again."""
    labels = samples.labels[rows]
    return Situations(samples.views[rows], masks_of(labels), samples.moments_of(labels), events)


def decisions_of_seat(played: Played, seat: int) -> tuple[NDArray[Any], Situations]:
    """A seat's free decisions in the order of play. The `job` of each `Label` is its round."""
    samples = Samples(wanted_of(), len(played.events), 0)
    [held] = samples.fill(jobs_for(played.rounds, 1 << seat), played.events)
    return samples.labels[:held], situations_of(samples, slice(held), played.events)


def ask_player(player: Player, situations: Situations, history: int) -> Choices:
    """Of the CPU players, only the experts give scores. Theirs are in points."""
    if isinstance(player, str):
        return _ask_cpu(player, situations)
    views, legal, moments, events = situations
    if not len(views):
        return np.zeros(0, np.int64), None
    batch = new_inputs(len(views))
    encode_into(views, np.arange(len(views)), batch["obs"], batch["scalars"])
    batch["mask"][:], batch["seat"][:] = legal, moments["seat"]
    return ask(player, batch | history_of(events, moments, history) if history else batch)


def _ask_cpu(name: str, situations: Situations) -> Choices:
    views, legal, moments, _ = situations
    player, best = cpu_players([name]), np.zeros(len(views), np.int64)
    merits: NDArray[Any] = np.zeros((len(views), len(ACTIONS)))
    chances = (4 * moments["end_event"] + moments["seat"]) * 2654435761 % (2**31 - 2) + 1
    allowed: NDArray[Any] = np.ascontiguousarray(legal).view(np.uint8)
    _choose_each(views, allowed, chances, player, new_array(Actions, 1), best, merits)
    return best, merits if player["style"]["is_expert"][0] else None


@kernel
def _choose_each(
    views: Array[View],
    allowed: Array[Array[int]],
    chances: Array[int],
    player_box: Array[CpuPlayer],
    legal_box: Array[Actions],
    best: Array[int],
    merits: Array[Array[float]],
) -> None:
    player, legal = player_box[0], legal_box[0]
    for row in range(len(views)):
        view, legal.count = views[row], 0
        for action in range(len(allowed[row])):
            if allowed[row][action]:
                allow(legal, action)
        best[row] = choice_among(legal, view.board, view.seat, view.hand, chances[row], player)
        for place in range(legal.count):
            merits[row][legal.ids[place]] = player.thoughts.merits[place]
