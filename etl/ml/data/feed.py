"""Epochs of batches.

Only some of a dataset is in memory at a time, so an epoch is shuffled in three steps. The parts
are shuffled, and read in groups called pools. Each pool's rounds are shuffled, and replayed into
a buffer. Each bufferful of samples is shuffled, and encoded batch by batch.

After the second step every sample has a position in the epoch. Ranks and workers each take one
range of those positions, so none of them replays another's rounds.
"""

import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etl.encoding.history import history_size
from etl.encoding.inputs import Batch
from etl.errors import DatasetError, UsageError, whole_number
from etl.jit.records import new_array
from etl.mahjong.events import Event
from etl.mahjong.tiles import NONE
from etl.ml.data.augment import FACE_AFTER, SUIT_ORDERS, Greens, swap_suits
from etl.ml.data.pool import COLUMNS, Pool, join, join_pools, join_records, read_parts, read_pool
from etl.ml.data.replay import Job
from etl.ml.data.request import (
    HIDDEN,
    KINDS_OF_DECISION,
    LEFT_OUT,
    OF_OPPONENTS,
    Names,
    checked_names,
    checked_rank,
    wanted_of,
)
from etl.ml.data.samples import Samples
from etl.ml.data.selection import NumberedPart, Selection, Source
from etl.store.read.query import Where

POOL_GAMES = 4000
BUFFER_SAMPLES = 1 << 16

_PARTS, _ROUNDS, _SUITS, _SAMPLES, EPISODES = range(5)  # each has its own random numbers
_ENDLESS = 1 << 62


class Feed:
    """A checked request for batches. `etl.ml.batches` explains the arguments."""

    def __init__(
        self,
        dataset: Source,
        *,
        split: str,
        num_players: int | None,
        seed: int,
        shuffle: bool,
        augment: bool,
        where: Where | None,
        include: Names,
        hidden: Names,
        history: int | None,
        kinds: Names | None = None,
        batch_size: int = 1,
        drop_last: bool = False,
    ) -> None:
        self.batch_size = whole_number("batch_size", batch_size, 1)
        self.seed, self.shuffle = whole_number("seed", seed, 0), shuffle
        self._augment, self._drop_last, self._history = augment, drop_last, history_size(history)
        self._kinds = None if kinds is None else checked_names("kinds", kinds, KINDS_OF_DECISION)
        if self._kinds == []:
            raise UsageError("kinds is empty. Leave it out to get every decision.")
        self._include = checked_names("include", include, LEFT_OUT)
        self._hidden = checked_names("hidden", hidden, HIDDEN)
        self._selection = Selection(dataset, split, num_players, where)
        self._selection.require(*COLUMNS, *(["walls"] if "wall" in self._hidden else []))
        self._kept: dict[NumberedPart, Pool] | None = None

    def whole_epoch(self, epoch: int, first: int) -> Iterator[Batch]:
        """The batches from number `first` on, without counting the samples beforehand."""
        found = False
        for batch in self._batches(epoch, None, range(first, _ENDLESS)):
            found = True
            yield batch
        if not found and not first:
            self.warn_of_nothing()

    def shard(self, epoch: int, rank: int, ranks: int, first: int, step: int) -> Iterator[Batch]:
        """A rank's batches `first`, `first + step` and so on, for one of `step` workers."""
        share, batches = self.total // ranks, self.batches_per_rank(ranks)
        if not self.shuffle:  # the order of play leaves each worker nothing but to skip
            whole = range(rank * share, (rank + 1) * share)
            return self._batches(epoch, whole, range(first, batches, step))
        sizes = [len(range(worker, batches, step)) * self.batch_size for worker in range(step)]
        sizes[(batches - 1) % step] += share - batches * self.batch_size
        done, worker = divmod(first, step)
        start = rank * share + sum(sizes[:worker])
        wanted = range(done, len(range(worker, batches, step)))
        return self._batches(epoch, range(start, start + sizes[worker]), wanted)

    def batches_per_rank(self, ranks: int) -> int:
        full, rest = divmod(self.total // ranks, self.batch_size)
        return full + (rest > 0 and not self._drop_last)

    def prepare(self) -> None:
        """Read, count and compile now, so that no worker has to at the start of each epoch."""
        if sum(part.games for part in self._selection.parts) <= POOL_GAMES:
            self._kept = read_parts(self._selection, self._selection.parts, "wall" in self._hidden)
        if not self.total:
            self.warn_of_nothing()
        self.new_samples(0).inputs(np.zeros(0, np.int64))
        if self._augment:
            swap_suits(new_array(Job, 0), new_array(Event, 0), np.zeros(0, np.int64), _greens())

    @property
    def total(self) -> int:
        return sum(int(counts.sum()) for counts in self._counts.values())

    @cached_property
    def _counts(self) -> dict[NumberedPart, NDArray[np.uint16]]:
        """The samples of each selected round."""
        samples, counts = self.new_samples(0), {}
        for part in self._selection.parts:
            pool = self._read([part])
            counts[part] = samples.count(pool.jobs, pool.events) if pool else np.zeros(0, np.uint16)
        return counts

    def new_samples(self, capacity: int) -> Samples:
        opponents = not OF_OPPONENTS.keys().isdisjoint(self._hidden)
        return Samples(wanted_of(self._kinds, self._include, opponents), capacity, self._history)

    def warn_of_nothing(self) -> None:
        path = self._selection.dataset.path
        warnings.warn(f"{path} has too few matching decisions for one batch.", stacklevel=3)

    def order(self, length: int, *stream: int) -> NDArray[np.int64]:
        return self._random(*stream).permutation(length) if self.shuffle else np.arange(length)

    def _random(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=stream))

    def _groups(self, epoch: int) -> list[list[NumberedPart]]:
        parts = self._selection.parts
        groups: list[list[NumberedPart]] = []
        games = POOL_GAMES
        for part in (parts[index] for index in self.order(len(parts), epoch, _PARTS)):
            if games + part.games > POOL_GAMES:
                groups.append([])
                games = 0
            groups[-1].append(part)
            games += part.games
        return groups

    def _read(self, parts: list[NumberedPart]) -> Pool | None:
        if self._kept is None:
            return read_pool(self._selection, parts, "wall" in self._hidden)
        return join_pools([self._kept[part] for part in parts if part in self._kept])

    def pools(
        self, epoch: int, positions: range | None = None, first: int = 0
    ) -> Iterator[tuple[int, Pool]]:
        """The epoch's pools with their rounds shuffled, cut down to these positions.

        With each comes the position of its first sample. Those that end before the position
        `first` are not read. Without `positions` nothing is counted, and all positions are 0.
        """
        start = end = 0
        for number, parts in enumerate(self._groups(epoch)):
            if positions is not None:
                counts = np.concatenate([self._counts[part] for part in parts]).astype(np.int64)
                start, end = end, end + int(counts.sum())
                if max(start, positions.start, first) >= min(end, positions.stop):
                    continue
            if (pool := self._read(parts)) is None:
                continue
            order = self.order(len(pool.jobs), epoch, _ROUNDS, number)
            if self._augment:
                random = self._random(epoch, _SUITS, number)
                pool.of_round["suits"] = random.integers(len(SUIT_ORDERS), size=len(order))
            pool = pool.take(order)
            if positions is not None:
                if len(counts) != len(order):
                    raise DatasetError(f"{self._selection.dataset.path} changed while in use.")
                pool = _cut(pool, counts[order], positions.start - start, positions.stop - start)
            position = 0 if positions is None else max(start, positions.start)
            yield position, self._with_suits_swapped(pool) if self._augment else pool

    def _with_suits_swapped(self, pool: Pool) -> Pool:
        orders = pool.of_round.pop("suits")
        if self._kept is not None:
            pool = pool._replace(events=join_records([pool.events]))
        swap_suits(pool.jobs, pool.events, orders, _greens())
        if "wall" in pool.of_round:
            pool.of_round["wall"] = FACE_AFTER[orders[:, None], pool.of_round["wall"]]
        return pool

    def _batches(self, epoch: int, positions: range | None, wanted: range) -> Iterator[Batch]:
        """These positions make batches 0, 1 and so on. Only the wanted ones are encoded."""
        if not wanted:
            return
        size, samples = self.batch_size, self.new_samples(BUFFER_SAMPLES)
        start = position = 0 if positions is None else positions.start
        pieces: list[Batch] = []  # of a batch that spans two bufferfuls
        for pool_position, pool in self.pools(epoch, positions, start + wanted.start * size):
            position = max(position, pool_position)
            for held in samples.fill(pool.jobs, pool.events):
                order, before = self.order(held, epoch, _SAMPLES, position), position - start
                position += held
                for number in range(before // size, (before + held + size - 1) // size):
                    if number in wanted and held:
                        low, high = number * size - before, (number + 1) * size - before
                        pieces.append(self.assemble(pool, samples, order[max(low, 0) : high]))
                        if high <= held:
                            yield pieces[0] if len(pieces) == 1 else join(pieces)
                            pieces = []
        if pieces and not self._drop_last:
            yield join(pieces)

    def assemble(self, pool: Pool, samples: Samples, chosen: NDArray[np.int64]) -> Batch:
        labels = samples.labels.take(chosen)
        batch = samples.inputs(chosen, labels)
        job, seat = labels["job"].astype(np.int64), labels["seat"].copy()
        batch["action"] = labels["action"].astype(np.int64)
        batch["tsumogiri"] = labels["tsumogiri"].copy()
        batch |= {name: values.take(4 * job + seat) for name, values in pool.of_seat.items()}
        batch |= {name: values[job] for name, values in pool.of_round.items()}
        batch |= {"event_index": labels["event_index"].copy(), "seat": seat}
        for name in self._include:
            batch[name] = batch["action"] == NONE if name == "preempted" else labels[name].copy()
        for name in self._hidden:
            if name == "wall":
                batch["wall_position"] = labels["wall_position"].copy()
            else:
                batch[name] = samples.opponents["places"][OF_OPPONENTS[name]][chosen]
        return batch


def _greens() -> NDArray[Any]:
    return new_array(Greens, 1)


def _cut(pool: Pool, counts: NDArray[np.int64], start: int, stop: int) -> Pool:
    """Keep the pool's samples from `start` up to `stop`."""
    before = np.cumsum(counts) - counts
    pool.jobs["skip"] = np.clip(start - before, 0, counts)
    pool.jobs["limit"] = np.clip(stop - before, 0, counts) - pool.jobs["skip"]
    return pool.take(np.flatnonzero(pool.jobs["limit"]))


def batches(
    dataset: Source,
    split: str = "train",
    *,
    batch_size: int = 1024,
    num_players: int | None = None,
    seed: int = 0,
    epoch: int = 0,
    shuffle: bool = True,
    augment: bool = False,
    where: Where | None = None,
    kinds: Names | None = None,
    include: Names = (),
    hidden: Names = (),
    drop_last: bool = False,
    history: int | None = None,
    start_batch: int = 0,
    rank: int | None = None,
    world_size: int | None = None,
) -> Iterator[Batch]:
    """One epoch of a dataset's decisions, as dicts of numpy arrays with a row for each.

    A model may be shown `obs`, `scalars` and `mask`. The targets are `action`, `tsumogiri`,
    `score_delta`, `placement` and `final_points`. `game`, `round_index`, `event_index` and `seat`
    say where a sample is from.

    dataset: a dataset's folder, or an `etl.Dataset`.
    split: `train`, `valid`, `test` or `all`.
    batch_size: how many rows each batch has, but perhaps the last.
    num_players: 3 or 4; by default both.
    seed, epoch: together they fix the order, and the swaps of `augment`.
    shuffle: false gives the order of play.
    augment: swap the suits of each round at random, where the rules allow it.
    where: the acting players to keep, as in `etl.load`: `{"rate": (2000, None)}`.
    kinds: `discard` keeps decisions that ended in one; `riichi`, `call`, `kan`, `kita` and `win`
        keep those where such an action was legal, taken or not. By default, all.
    include: `forced`, `preempted` or `disconnected` decisions too; each adds its flag.
    hidden: more targets: `opponent_shanten`, `opponent_waits`, `opponent_hands`, `wall`.
    drop_last: leave out a last batch that is short.
    history: add the inputs `tokens` and `history_length`: the round's last so many events.
    start_batch: leave out this many batches at the start, to resume an epoch.
    rank, world_size: give only this share of the epoch. All shares have as many batches.

    Raises UsageError for a bad argument, and DatasetError if the dataset lacks a table or, once
    the batches are read, if a part is damaged.
    """
    epoch, first = whole_number("epoch", epoch, 0), whole_number("start_batch", start_batch, 0)
    share = checked_rank(rank, world_size)
    feed = Feed(
        dataset,
        split=split,
        num_players=num_players,
        seed=seed,
        shuffle=shuffle,
        augment=augment,
        where=where,
        include=include,
        hidden=hidden,
        history=history,
        kinds=kinds,
        batch_size=batch_size,
        drop_last=drop_last,
    )
    if share is None:
        return feed.whole_epoch(epoch, first)
    feed.prepare()
    return feed.shard(epoch, *share, first, 1)
