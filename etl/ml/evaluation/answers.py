"""A policy's answer to each of a dataset's decisions, beside the person's."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from etl.encoding.history import history_size
from etl.mahjong.tiles import FACES, NONE
from etl.ml.data.feed import Feed
from etl.ml.data.pool import Pool
from etl.ml.data.selection import Selection
from etl.ml.evaluation.judging import Situations, ask_player, situations_of
from etl.progress import with_progress
from etl.referee.policy import read_answer
from etl.referee.seating import Player, player_of

_BATCH, _BUFFER = 1024, 8192  # decisions


class Answers(NamedTuple):
    """Of one batch, in the order of play."""

    pool: Pool
    labels: NDArray[Any]  # of Label
    legal: NDArray[np.bool_]
    actions: NDArray[np.int64]  # the policy's
    discards: NDArray[np.int64]  # its best discard, where the person discarded; else NONE
    scores: NDArray[Any] | None  # None if it only chooses, or counts in points as the expert does

    @property
    def games(self) -> NDArray[Any]:
        return self.pool.of_round["game"].take(self.labels["job"])


def answers_of(policy: Player, selection: Selection, history: int | None) -> Iterator[Answers]:
    """Each holds until the next is asked for."""
    player, size, feed = player_of(policy), history_size(history), Feed(selection)
    samples, found = feed.new_samples(_BUFFER), False
    for _, pool in with_progress(feed.pools(0), len(feed.groups(0)), "judging", "pool"):
        for held in samples.fill(pool.jobs, pool.events):
            for start in range(0, held, _BATCH):
                rows, found = slice(start, min(start + _BATCH, held)), True
                labels, situations = samples.labels[rows], situations_of(samples, rows, pool.events)
                actions, scores = ask_player(player, situations, size)
                discards = np.where(labels["action"] < FACES, actions, NONE)
                if len(others := np.flatnonzero(discards >= FACES)):
                    asked = situations.take(others)
                    known = None if scores is None else scores[others]
                    discards[others] = _best_discards(player, asked, known, size)
                shown = None if isinstance(player, str) else scores
                yield Answers(pool, labels, situations.legal, actions, discards, shown)
    if not found:
        feed.warn_of_nothing()


def _best_discards(
    player: Player, situations: Situations, scores: NDArray[Any] | None, history: int
) -> NDArray[np.int64]:
    """Where it would rather not discard. One that gave no scores is asked again."""
    situations.legal[:, FACES:] = False
    if scores is None:
        return ask_player(player, situations, history)[0]
    return read_answer(scores, situations.legal)[0]
