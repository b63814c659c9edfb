"""The batches as a PyTorch dataset, which can be stopped and resumed."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from etl.encoding.inputs import Batch
from etl.errors import UsageError, import_extra, whole_number
from etl.mahjong.tiles import NONE
from etl.ml.data.feed import Feed
from etl.ml.data.handover import TensorBatch
from etl.ml.data.passes import Passes, accelerates_loader
from etl.ml.data.request import Keep, Names, checked_rank
from etl.ml.data.selection import Selection, Source
from etl.store.read.query import Where

torch: Any = import_extra("torch", "torch")

_OF_THE_PLACE = ("epoch", "batch", "workers", "stride")
_GIVE_BATCHES_DONE = "Call the dataset's state_dict(batches_done=n)"


class TorchDataset(torch.utils.data.IterableDataset):  # type: ignore[misc]
    """`etl.ml.batches` as dicts of tensors, shared out over ranks and DataLoader workers.

    It yields whole batches, so give the DataLoader `batch_size=None`. Each pass is a new epoch.
    Every rank gets the same number of batches, `len(dataset)`. For that, making one counts the
    decisions, unless the cache has their numbers.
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
        exclude: Where | None = None,
        kinds: Names | None = None,
        keep: Keep | None = None,
        include: Names = (),
        hidden: Names = (),
        columns: Names = (),
        drop_last: bool = False,
        rank: int | None = None,
        world_size: int | None = None,
        history: int | None = None,
        start_batch: int = 0,
    ) -> None:
        self._given, self._passes = checked_rank(rank, world_size), Passes()
        self._passes.plan(0, whole_number("start_batch", start_batch, 0))
        self._feed = Feed(
            Selection(dataset, split, num_players, where, exclude),
            seed=seed,
            shuffle=shuffle,
            augment=augment,
            kinds=kinds,
            keep=keep,
            include=include,
            hidden=hidden,
            columns=columns,
            history=history,
            batch_size=batch_size,
            drop_last=drop_last,
        )
        self._feed.prepare()
        self._epoch = self._next_batch = NONE  # of this process's own pass
        self._own_state: Mapping[str, Any] | None = None  # which torchdata's loader has loaded
        self._was_sent_by_accelerate = False

    def set_epoch(self, epoch: int) -> None:
        """Choose the epoch of the next pass; later ones count on. Call it on every rank."""
        epoch, passes = whole_number("epoch", epoch, 0), self._passes
        if (loader := accelerates_loader("__iter__")) is not None:
            self._announce_pass(loader)  # its own count knows nothing of a loaded state
        elif passes.has_begun or epoch != passes.epoch:
            is_fresh = not passes.has_begun and not passes.current.is_loaded
            passes.plan(epoch, passes.current.start_step * is_fresh).is_chosen = True

    def state_dict(self, batches_done: int | None = None) -> dict[str, int]:
        """The epoch and the next `batch`, for `load_state_dict`. It is the same on every rank.

        batches_done: how many of this epoch's batches this rank's loop has used, those before a
            resume included. Raises UsageError without it, if workers or Accelerate read ahead.
        """
        if self._own_state is not None and batches_done is None:
            return dict(self._own_state)
        passes, running = self._passes, self._passes.current
        epoch, readers = passes.epoch, (max(running.workers, 1), running.stride)
        batch = running.start_step if epoch == running.start_epoch else 0
        if batches_done is not None:
            batch = self._checked_steps(batches_done, batch)
        elif torch.utils.data.get_worker_info() or self._is_accelerated():
            # torchdata's loader asks whoever reads. Accelerate asks it halfway through a step.
            epoch, batch = self._epoch, self._next_batch if running.stride < 2 else NONE
        elif not running.workers and not running.stride:
            epoch, batch = self._epoch, self._next_batch
        elif passes.has_begun:
            raise UsageError(f"This loader reads ahead of your loop. {_GIVE_BATCHES_DONE}.")
        if running.workers == NONE:  # a worker that is spawned may be slower than the loop
            readers = running.saved_workers, running.saved_stride
        place = dict(zip(_OF_THE_PLACE, (epoch, batch, *readers), strict=True))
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
        if state["batch"] == NONE:
            raise UsageError(
                "On several ranks, Accelerate's own state of the loader lies between two steps. "
                f"{_GIVE_BATCHES_DONE}, and save that."
            )
        # torchdata loads a state only as a pass begins, which is after the loop's `set_epoch`.
        is_past = state["batch"] >= len(self) and self._passes.is_chosen_after(state["epoch"])
        if torch.utils.data.get_worker_info() or self._is_accelerated() or is_past:
            self._own_state = state
            return
        coming = self._passes.plan(state["epoch"], state["batch"])
        coming.saved_workers, coming.saved_stride = state["workers"], state.get("stride", 0)
        coming.is_loaded, self._own_state = True, None

    def __len__(self) -> int:
        return self._feed.batches_per_rank(self._rank_and_world_size()[1])

    def __iter__(self) -> Iterator[dict[str, Any]]:
        info = torch.utils.data.get_worker_info()
        worker, workers, seed = (
            (info.id, info.num_workers, info.seed - info.id) if info else (0,) * 3
        )
        self._epoch, self._next_batch = self._begin_pass(worker, workers, seed)
        step, (rank, ranks) = max(workers, 1), self._rank_and_world_size()
        return self._count(self._feed.shard(self._epoch, rank, ranks, self._next_batch, step), step)

    def __getstate__(self) -> dict[str, Any]:
        """A spawned worker is in no process group, so it has to be told its rank."""
        known = {"_given": self._known_rank(), "_was_sent_by_accelerate": self._is_accelerated()}
        return vars(self) | known

    def _announce_pass(self, loader: Any) -> None:
        passes = self._passes
        coming = passes.plan(passes.epoch + 1) if passes.current.is_announced else passes.current
        ranks = import_extra("accelerate", "torch").PartialState().num_processes
        coming.stride = 1 if getattr(loader, "split_batches", False) else ranks
        coming.is_announced = True
        if coming.saved_workers == NONE:
            coming.saved_workers, coming.saved_stride = max(loader.num_workers, 1), coming.stride

    def _begin_pass(self, worker: int, workers: int, seed: int) -> tuple[int, int]:
        """The epoch, and the number of this worker's first batch."""
        passes, running = self._passes, self._passes.current
        state, self._own_state = self._own_state, None
        running.stride *= self._is_accelerated()
        if state is not None:
            running.workers = workers
            # torchdata drops a pass that had ended and begins another, so the plan must stay.
            if passes.is_chosen_after(state["epoch"]):
                return passes.epoch, worker
            return passes.join(worker, seed, state["epoch"]), state["batch"]
        if running.workers == NONE:
            self._check_readers(max(workers, 1))
        epoch, running.workers = passes.join(worker, seed), workers
        first = running.start_step * max(running.stride, 1) if epoch == running.start_epoch else 0
        return epoch, int(first) + worker

    def _check_readers(self, workers: int) -> None:
        coming = self._passes.current
        if coming.saved_workers == NONE or not coming.start_step:
            return
        if max(coming.saved_stride, 1) != max(coming.stride, 1):
            raise UsageError("Resume with Accelerate just if, and just as, the state was saved.")
        is_inside = coming.start_step * max(coming.stride, 1) < len(self)
        if is_inside and self._feed.shuffle and coming.saved_workers != workers:
            raise UsageError(
                f"The order depends on the number of workers, and the state was saved with "
                f"{coming.saved_workers}. Resume with num_workers={coming.saved_workers}."
            )

    def _checked_steps(self, batches_done: int, first: int) -> int:
        if whole_number("batches_done", batches_done, 0) < first:
            raise UsageError(
                f"batches_done counts from the start of the epoch, and this pass began at {first}."
            )
        return batches_done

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

    def _is_accelerated(self) -> bool:
        return self._was_sent_by_accelerate or accelerates_loader() is not None

    def _known_rank(self) -> tuple[int, int] | None:
        """Accelerate deals batches out to the ranks itself, so it must be given all of them."""
        return self._given or ((0, 1) if self._is_accelerated() else _of_process_group())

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
