"""The batches as a PyTorch dataset, which can be stopped and resumed."""

import os
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import numpy as np

from etl.encoding.inputs import Batch
from etl.errors import UsageError, import_extra, whole_number
from etl.jit.records import Array, Record, dtype_of
from etl.mahjong.tiles import NONE
from etl.ml.data.callers import BatchCounter, is_read_by_accelerate
from etl.ml.data.feed import Feed
from etl.ml.data.handover import TensorBatch
from etl.ml.data.request import Names, checked_rank
from etl.ml.data.selection import Source
from etl.store.read.query import Where

torch: Any = import_extra("torch", "torch")

_MOST_WORKERS = 1024


class _Pass(Record):
    """The coming or the running pass. It lies in shared memory, so all workers see it."""

    epoch: int
    start_batch: int
    is_loaded: bool  # then `start_batch` holds for this epoch only
    saved_workers: int  # how many had read up to `start_batch`; NONE if that is not known
    workers: int  # of the DataLoader that is reading; NONE until one is
    has_begun: Annotated[Array[int], _MOST_WORKERS, "u1"]  # by worker


class TorchDataset(torch.utils.data.IterableDataset):  # type: ignore[misc]
    """`etl.ml.batches` as dicts of tensors, shared out over ranks and DataLoader workers.

    It yields whole batches, so give the DataLoader `batch_size=None`. Every rank gets the same
    number of batches, `len(dataset)`. For that, making one replays the selected rounds once.
    What `batches` gives as int16 is int32 here, because PyTorch cannot send int16 between ranks.

    The arguments and the errors are those of `batches`, with `set_epoch` in place of `epoch`.
    By default `rank` and `world_size` come from `torch.distributed`, or else from torchrun's
    environment. `start_batch` holds for the first pass only.
    """

    def __init__(
        self,
        dataset: Source,
        split: str = "train",
        *,
        batch_size: int = 1024,
        num_players: int | None = None,
        seed: int = 0,
        shuffle: bool = True,
        augment: bool = False,
        where: Where | None = None,
        kinds: Names | None = None,
        include: Names = (),
        hidden: Names = (),
        drop_last: bool = False,
        rank: int | None = None,
        world_size: int | None = None,
        history: int | None = None,
        start_batch: int = 0,
    ) -> None:
        self._given = checked_rank(rank, world_size)
        self._shared = torch.zeros(dtype_of(_Pass).itemsize, dtype=torch.uint8).share_memory_()
        self._plan_pass(0, whole_number("start_batch", start_batch, 0))
        self._feed = Feed(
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
        self._feed.prepare()
        self._counter = BatchCounter()
        self._next_batch = NONE  # of this process's own pass
        self._worker_state: Mapping[str, Any] | None = None

    def set_epoch(self, epoch: int) -> None:
        """Choose the order of the next pass. Call it on every rank, before iterating."""
        epoch, coming = whole_number("epoch", epoch, 0), self._pass
        if coming.workers != NONE or (coming.is_loaded and epoch != coming.epoch):
            self._plan_pass(epoch, 0)
        coming.epoch = epoch

    def state_dict(self, batches_done: int | None = None) -> dict[str, int]:
        """The epoch and the next `batch`, for `load_state_dict`. It is the same on every rank.

        batches_done: how many of this epoch's batches this rank has used. By default, all that
            the DataLoader has given out. Pass it if something reads ahead of the loop.
        """
        running, in_worker = self._pass, torch.utils.data.get_worker_info() is not None
        if batches_done is not None:
            batch = whole_number("batches_done", batches_done, 0)
        elif self._worker_state is not None:
            return dict(self._worker_state)
        elif running.workers == NONE:
            batch = running.start_batch
        elif in_worker or not running.workers:  # torchdata's loader asks each worker for its own
            batch = self._next_batch
        elif self._counter.count is not None:
            batch = running.start_batch + self._counter.count
        else:
            raise UsageError("This loader's workers read ahead. Give state_dict batches_done.")
        workers = running.saved_workers if running.workers == NONE else max(running.workers, 1)
        place = {"epoch": running.epoch, "batch": batch, "workers": workers}
        return {name: int(value) for name, value in (place | self._what_fixes_the_order()).items()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Let the next pass go on from where `state_dict` was called. Later passes are whole.

        Raises UsageError if the state is of other samples, another seed or batch size, or another
        number of ranks. So does the pass, if its DataLoader has another number of workers.
        """
        own = self._what_fixes_the_order()
        if not isinstance(state, Mapping) or {*own, "epoch", "batch", "workers"} - set(state):
            raise UsageError(f"This is no state_dict of a TorchDataset: {state!r:.80}")
        for name, value in own.items():
            if state[name] != value:
                raise UsageError(f"The state has {name} {state[name]}, but this dataset {value}.")
        if torch.utils.data.get_worker_info() is not None:
            self._worker_state = state
            return
        self._plan_pass(state["epoch"], state["batch"])
        self._pass.is_loaded, self._pass.saved_workers = True, state["workers"]

    def __len__(self) -> int:
        return self._feed.batches_per_rank(self._rank_and_world_size()[1])

    def __iter__(self) -> Iterator[dict[str, Any]]:
        info = torch.utils.data.get_worker_info()
        worker, workers = (0, 0) if info is None else (info.id, info.num_workers)
        self._next_batch, step = self._begin_pass(worker, workers), max(workers, 1)
        epoch, (rank, ranks) = int(self._pass.epoch), self._rank_and_world_size()
        return self._count(self._feed.shard(epoch, rank, ranks, self._next_batch, step), step)

    def __getstate__(self) -> dict[str, Any]:
        """A spawned worker is in no process group, so it has to be told its rank."""
        return vars(self) | {"_given": self._known_rank()}

    @property
    def _pass(self) -> _Pass:
        return self._shared.numpy().view(dtype_of(_Pass))[0]  # type: ignore[no-any-return]

    def _plan_pass(self, epoch: int, start_batch: int) -> None:
        self._shared.zero_()
        coming = self._pass
        coming.epoch, coming.start_batch = epoch, start_batch
        coming.workers = coming.saved_workers = NONE

    def _begin_pass(self, worker: int, workers: int) -> int:
        """The number of this worker's first batch."""
        running, state, self._worker_state = self._pass, self._worker_state, None
        if running.has_begun[worker] or running.workers not in (NONE, workers):
            running.start_batch = 0  # an earlier pass has used it
        is_inside = self._feed.shuffle and 0 < running.start_batch < len(self)
        if is_inside and running.saved_workers not in (NONE, max(workers, 1)):
            raise UsageError(
                f"The order depends on the number of workers, and the state was saved with "
                f"{running.saved_workers}. Resume with num_workers={running.saved_workers}."
            )
        running.workers, running.has_begun[worker] = workers, True
        if state is not None:
            running.epoch = state["epoch"]
            return int(state["batch"])
        return int(running.start_batch) + worker

    def _count(self, batches: Iterator[Batch], step: int) -> Iterator[dict[str, Any]]:
        # Without workers nothing is sent, and the caller gets the plain dict.
        form = dict if torch.utils.data.get_worker_info() is None else TensorBatch
        for batch in batches:
            self._next_batch += step
            yield form({name: _tensor(array) for name, array in batch.items()})

    def _what_fixes_the_order(self) -> dict[str, int]:
        feed, ranks = self._feed, self._rank_and_world_size()[1]
        sizes = {"samples": feed.total, "batch_size": feed.batch_size, "world_size": ranks}
        return sizes | {"seed": feed.seed, "shuffle": bool(feed.shuffle)}

    def _known_rank(self) -> tuple[int, int] | None:
        return self._given or ((0, 1) if is_read_by_accelerate() else _of_process_group())

    def _rank_and_world_size(self) -> tuple[int, int]:
        return self._known_rank() or _of_environment() or (0, 1)


def _tensor(array: Any) -> Any:
    return torch.from_numpy(array.astype(np.int32) if array.dtype == np.int16 else array)


def _of_process_group() -> tuple[int, int] | None:
    group = torch.distributed
    joined = group.is_available() and group.is_initialized()
    return (group.get_rank(), group.get_world_size()) if joined else None


def _of_environment() -> tuple[int, int] | None:
    rank, size = (os.environ.get(name, "") for name in ("RANK", "WORLD_SIZE"))
    return checked_rank(int(rank), int(size)) if rank.isdecimal() and size.isdecimal() else None
