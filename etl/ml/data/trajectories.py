"""Episodes: one seat's decisions in the order of play, with their rewards."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from etl.encoding.inputs import Batch
from etl.errors import unknown_name, whole_number
from etl.ml.data.feed import EPISODES, Feed
from etl.ml.data.pool import Pool, join
from etl.ml.data.request import Names
from etl.ml.data.samples import Samples
from etl.ml.data.selection import Selection, Source
from etl.store.read.query import Where

_AT_A_TIME = 2048  # decisions


def episodes(
    dataset: Source,
    split: str = "train",
    per: str = "round",
    *,
    num_players: int | None = None,
    seed: int = 0,
    epoch: int = 0,
    shuffle: bool = True,
    augment: bool = False,
    where: Where | None = None,
    exclude: Where | None = None,
    include: Names = (),
    hidden: Names = (),
    columns: Names = (),
    history: int | None = None,
) -> Iterator[Batch]:
    """One epoch of episodes. Each holds one seat's decisions in a round or a game, in order.

    An episode has the arrays of a batch, and these too. `reward` is the seat's change of points,
    at its last decision of each round, with any sticks that the game's end gives it.
    `done` marks the last row. `rounds` lists the rounds that
    the episode covers, and `scores` has a row for each: all seats' points after it.

    A round in which the seat had no choice is covered together with its last round before that,
    or else with its first after. So no episode is empty. Only a round that the server
    played for a seat that had dropped out is in no episode, and its points in no reward.

    per: `round` or `game`.
    shuffle: false orders the episodes by game, seat and round.

    The other arguments, and the errors, are those of `etl.ml.batches`.
    """
    if per not in ("round", "game"):
        raise unknown_name("value of per", per, ("round", "game"))
    feed = Feed(
        Selection(dataset, split, num_players, where, exclude),
        seed=seed,
        shuffle=shuffle,
        augment=augment,
        include=include,
        hidden=hidden,
        columns=columns,
        history=history,
        with_scores=True,
    )
    return _episodes(feed, per, whole_number("epoch", epoch, 0))


class _Stints(NamedTuple):
    """Each selected seat's part in each round, ordered by game, seat and round."""

    job: NDArray[Any]
    seat: NDArray[Any]
    decisions: NDArray[Any]
    reward: NDArray[Any]  # with that of the rounds without a choice that are covered with it


def _episodes(feed: Feed, per: str, epoch: int) -> Iterator[Batch]:
    samples, found = feed.new_samples(_AT_A_TIME), False
    for number, (_, pool) in enumerate(feed.pools(epoch)):
        stints, edges = _stints_of(pool, samples, per, "disconnected" in feed.include)
        spans = np.column_stack([edges[:-1], edges[1:]])
        spans = spans[feed.order(len(spans), epoch, EPISODES, number)]
        before = np.append(0, np.cumsum(stints.decisions))
        chunks = np.cumsum(before[spans[:, 1]] - before[spans[:, 0]]) // _AT_A_TIME
        for chunk in np.split(spans, np.flatnonzero(np.diff(chunks)) + 1) if len(spans) else ():
            found = True
            yield from _encode(feed, samples, pool, stints, chunk)
    if not found:
        feed.warn_of_nothing()


def _stints_of(
    pool: Pool, samples: Samples, per: str, with_server: bool
) -> tuple[_Stints, NDArray[Any]]:
    """The stints of the seats that ever choose, and where each episode starts among them."""
    counts = np.zeros((len(pool.jobs), 4), np.int64)
    for held in samples.fill(pool.jobs, pool.events):
        np.add.at(counts, (samples.labels["job"][:held], samples.labels["seat"][:held]), 1)
    selected = pool.jobs["seats"][:, None] >> np.arange(4) & 1
    if not with_server:
        selected &= (counts > 0) | ~_were_offline(pool)
    job, seat = np.nonzero(selected)
    player = 4 * pool.of_round["game"][job].astype(np.int64) + seat
    order = np.lexsort((pool.of_round["round_index"][job], player))
    order = order[np.isin(player[order], player[counts[job, seat] > 0])]
    job, seat, player = job[order], seat[order], player[order]

    chose = np.flatnonzero(counts[job, seat])
    game_starts = np.flatnonzero(np.diff(player, prepend=-1))
    round_starts = chose.copy()
    round_starts[np.flatnonzero(np.diff(player[chose], prepend=-1))] = game_starts
    reward = np.zeros(len(job), np.int32)
    changes = pool.of_round["scores"] - pool.jobs["start"]["scores"]
    reward[chose] = np.add.reduceat(changes[job, seat], round_starts)
    edges = np.append(round_starts if per == "round" else game_starts, len(job))
    return _Stints(job, seat, counts[job, seat], reward), edges


def _were_offline(pool: Pool) -> NDArray[np.bool_]:
    """By job and seat, whether it was disconnected at any time in the round."""
    starts, seats = pool.jobs["start"], 1 << np.arange(4)
    offline = np.flatnonzero(pool.events["offline"])
    before = np.zeros((len(offline) + 1, 4), np.int64)
    np.cumsum(pool.events["offline"][offline, None] & seats > 0, axis=0, out=before[1:])
    first, end = (np.searchsorted(offline, starts[name]) for name in ("first_event", "end_event"))
    return np.asarray(before[end] > before[first])


def _encode(
    feed: Feed, samples: Samples, pool: Pool, stints: _Stints, spans: NDArray[Any]
) -> Iterator[Batch]:
    """Each round is replayed once for each seat, so that an episode's samples lie together."""
    rows = np.concatenate([np.arange(start, end) for start, end in spans])
    pool, decisions = pool.take(stints.job[rows]), stints.decisions[rows]
    pool.jobs["seats"] = 1 << stints.seat[rows]
    of_rounds = {"rounds": pool.of_round["round_index"], "scores": pool.of_round.pop("scores")}
    bufferfuls = samples.fill(pool.jobs, pool.events)
    batch = join([feed.assemble(pool, samples, np.arange(held)) for held in bufferfuls])

    stint_edges = np.append(0, np.cumsum(spans[:, 1] - spans[:, 0]))
    before = np.append(0, np.cumsum(decisions))
    edges, chose = before[stint_edges], decisions > 0
    batch["reward"], batch["done"] = np.zeros(before[-1], np.int32), np.zeros(before[-1], bool)
    batch["reward"][before[1:][chose] - 1] = stints.reward[rows][chose]
    batch["done"][edges[1:] - 1] = True
    for (start, end), (first, last) in zip(pairwise(edges), pairwise(stint_edges), strict=True):
        episode = {name: values[start:end].copy() for name, values in batch.items()}
        yield episode | {name: values[first:last].copy() for name, values in of_rounds.items()}
