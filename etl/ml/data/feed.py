"""Epochs of batches.

Only some of a dataset is in memory at a time, so an epoch is shuffled in three steps. The parts
are shuffled, and read in groups called pools. Each pool's rounds are shuffled, and replayed into
a buffer. Each bufferful of samples is shuffled, and encoded batch by batch.

After the second step every sample has a position in the epoch. Ranks and workers each take one
range of those positions, so none of them replays another's rounds.
"""

import logging
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etl.encoding.history import history_size
from etl.encoding.inputs import Batch
from etl.errors import DatasetError, UsageError, whole_number
from etl.jit.records import boxed, new_array
from etl.mahjong.events import Event
from etl.mahjong.tiles import NONE
from etl.ml.data.augment import FACE_AFTER, SUIT_ORDERS, Greens, swap_suits
from etl.ml.data.pool import Pool, PoolReader, join, join_pools, join_records
from etl.ml.data.replay import WHOLE, Job
from etl.ml.data.request import (
    HIDDEN,
    LEFT_OUT,
    OF_OPPONENTS,
    Keep,
    Names,
    checked_names,
    wanted_of,
)
from etl.ml.data.samples import Samples
from etl.ml.data.selection import NumberedPart, Selection
from etl.ml.data.weights import PartWeights, RoundWeights
from etl.ml.limits import require_memory

POOL_GAMES, POOL_PARTS = 4000, 64  # at most
BUFFER_SAMPLES = 1 << 16

_PARTS, _ROUNDS, _SUITS, _SAMPLES, EPISODES, _KEPT = range(6)  # each has its own random numbers
_ENDLESS = 1 << 62


class Feed:
    """A checked request for batches. `etl.ml.batches` explains the arguments."""

    def __init__(
        self,
        selection: Selection,
        *,
        seed: int = 0,
        shuffle: bool = False,
        augment: bool = False,
        kinds: Names | None = None,
        keep: Keep | None = None,
        include: Names = (),
        hidden: Names = (),
        columns: Names = (),
        with_scores: bool = False,
        history: int | None = None,
        batch_size: int = 1,
        drop_last: bool = False,
    ) -> None:
        self.batch_size = whole_number("batch_size", batch_size, 1)
        self.seed, self.shuffle = whole_number("seed", seed, 0), shuffle
        self._augment, self._drop_last, self._history = augment, drop_last, history_size(history)
        require_memory("batch_size", self.batch_size, self._history)
        self.include = checked_names("include", include, LEFT_OUT)
        self._hidden = checked_names("hidden", hidden, HIDDEN)
        opponents = not OF_OPPONENTS.keys().isdisjoint(self._hidden)
        self._wanted = boxed(wanted_of(kinds, keep, self.include, opponents))
        self._is_thinned = bool(keep)
        self.selection = selection
        self._reader = PoolReader(selection, columns, "wall" in self._hidden, with_scores)
        if "disconnected" in self.include and "disconnected" in self._reader.columns:
            raise UsageError("include adds a key 'disconnected'. Write 'players.disconnected'.")
        self._kept: dict[NumberedPart, Pool] | None = None

    def whole_epoch(self, epoch: int, first: int) -> Iterator[Batch]:
        """The batches from number `first` on. Unless `keep` thins them, nothing is counted."""
        found, positions = False, range(self.total) if self._is_thinned else None
        for batch in self._batches(epoch, positions, range(first, _ENDLESS)):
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
        if len(self.groups(0)) == 1:
            self._kept = self._reader.read(self.selection.parts)
        if not self.total:
            self.warn_of_nothing()
        self.new_samples(0).load_kernels()
        if self._augment:
            swap_suits(new_array(Job, 0), new_array(Event, 0), np.zeros(0, np.int64), _greens())

    @cached_property
    def total(self) -> int:
        """How many samples an epoch has."""
        return sum(self._weights.totals.values()) // WHOLE

    @cached_property
    def _weights(self) -> PartWeights:
        return PartWeights(self.selection, np.asarray(self._wanted).tobytes(), self._weigh)

    def _weigh(self, part: NumberedPart) -> RoundWeights:
        pool = self._read([part])
        return self.new_samples(0).weigh(pool.jobs, pool.events) if pool else np.zeros(0, np.uint32)

    def new_samples(self, capacity: int) -> Samples:
        return Samples(self._wanted[0], capacity, self._history)

    def warn_of_nothing(self) -> None:
        path = self.selection.dataset.path
        logging.getLogger(__name__).warning(f"{path} has too few matching decisions for one batch.")

    def order(self, length: int, *stream: int) -> NDArray[np.int64]:
        return self._random(*stream).permutation(length) if self.shuffle else np.arange(length)

    def _random(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=stream))

    def groups(self, epoch: int) -> list[list[NumberedPart]]:
        """The parts of each pool."""
        parts = self.selection.parts
        groups: list[list[NumberedPart]] = []
        games = POOL_GAMES
        for part in (parts[index] for index in self.order(len(parts), epoch, _PARTS)):
            if games + part.games > POOL_GAMES or len(groups[-1]) == POOL_PARTS:
                groups.append([])
                games = 0
            groups[-1].append(part)
            games += part.games
        return groups

    def _read(self, parts: list[NumberedPart]) -> Pool | None:
        pools = self._reader.read(parts) if self._kept is None else self._kept
        return join_pools([pools[part] for part in parts if part in pools])

    def pools(
        self, epoch: int, positions: range | None = None, first: int = 0
    ) -> Iterator[tuple[int, Pool]]:
        """The epoch's pools with their rounds shuffled, cut down to these positions.

        With each comes the position of its first sample. Those that end before the position
        `first` are not read. Without `positions` nothing is counted, and all positions are 0.
        """
        position, weight = 0, int(self._random(epoch, _KEPT).integers(WHOLE))
        for number, parts in enumerate(self.groups(epoch)):
            if positions is not None:
                before, weight = weight, weight + sum(self._weights.totals[part] for part in parts)
                position = max(before // WHOLE, positions.start)
                if max(position, first) >= min(weight // WHOLE, positions.stop):
                    continue
            if (pool := self._read(parts)) is None:
                continue
            order = self.order(len(pool.jobs), epoch, _ROUNDS, number)
            if self._augment:
                random = self._random(epoch, _SUITS, number)
                pool.of_round["suits"] = random.integers(len(SUIT_ORDERS), size=len(order))
            if positions is None:
                pool = pool.take(order)
            else:
                counts = self._allot(pool, parts, before, self._random(epoch, _KEPT, number))
                pool = _cut(pool.take(order), counts[order], before // WHOLE, positions)
            yield position, self._with_suits_swapped(pool) if self._augment else pool
            del pool  # before the next is read

    def _allot(
        self, pool: Pool, parts: list[NumberedPart], before: int, random: np.random.Generator
    ) -> NDArray[np.int64]:
        """Set each round's `phase`, and return how many samples it then gives.

        The rounds' weights are laid end to end in a random order, from `before` on. So each
        epoch keeps other decisions, but just as many.
        """
        weights = np.concatenate([self._weights.of_rounds(part) for part in parts]).astype(np.int64)
        if len(weights) != len(pool.jobs):
            raise DatasetError(f"{self.selection.dataset.path} changed while in use.")
        lots = random.permutation(len(weights))
        pool.jobs["phase"][lots] = (before + np.cumsum(weights[lots]) - weights[lots]) % WHOLE
        return np.asarray((pool.jobs["phase"] + weights) // WHOLE)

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
            samples.forget_rounds()
            del pool
        if pieces and not self._drop_last:
            yield join(pieces)

    def assemble(self, pool: Pool, samples: Samples, chosen: NDArray[np.int64]) -> Batch:
        labels = samples.labels.take(chosen)
        batch = samples.inputs(chosen, labels)
        job, seat = labels["job"].astype(np.int64), labels["seat"].copy()
        batch["action"] = labels["action"].astype(np.int64)
        batch["tsumogiri"] = labels["tsumogiri"].copy()
        place = 4 * job + seat
        batch |= {name: values.take(place) for name, values in pool.of_seat.items()}
        batch |= {name: values[job] for name, values in pool.of_round.items()}
        batch |= {name: labels[name].copy() for name in ("event_index", "discard_event_index")}
        batch["seat"] = seat
        for name in self.include:
            batch[name] = batch["action"] == NONE if name == "preempted" else labels[name].copy()
        for name in self._hidden:
            if name == "wall":
                batch["wall_position"] = labels["wall_position"].copy()
            else:
                batch[name] = samples.opponents["places"][OF_OPPONENTS[name]][chosen]
        return batch


def _greens() -> NDArray[Any]:
    return new_array(Greens, 1)


def _cut(pool: Pool, counts: NDArray[np.int64], position: int, wanted: range) -> Pool:
    """Keep the samples at the wanted positions, of a pool whose first is at `position`."""
    before = position + np.cumsum(counts) - counts
    pool.jobs["skip"] = np.clip(wanted.start - before, 0, counts)
    pool.jobs["limit"] = np.clip(wanted.stop - before, 0, counts) - pool.jobs["skip"]
    return pool.take(np.flatnonzero(pool.jobs["limit"]))
