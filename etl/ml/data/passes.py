"""Which epoch a pass over a `TorchDataset` is, and where in it the pass starts.

A DataLoader's workers are separate processes, and nothing tells them that a pass has begun. So
they agree on it in shared memory: the first to begin a pass names its epoch, and the rest join.
"""

import inspect
from typing import Annotated, Any

from etl.errors import import_extra
from etl.jit.records import Array, Record, dtype_of
from etl.mahjong.tiles import NONE

torch: Any = import_extra("torch", "torch")

_MOST_WORKERS = 1024
_MARKS = 1 << 20


class Pass(Record):
    """The coming or the running pass."""

    stamp: int  # the epoch, times _MARKS, plus the mark of the running pass; one store sets both
    stamps_joined: Annotated[Array[int], _MOST_WORKERS]  # the last, by worker
    workers: int  # of the DataLoader that is reading; NONE until one is
    stride: int  # how many batches Accelerate takes for a step of the loop; 0 without it
    is_announced: bool  # Accelerate has said that it begins
    is_chosen: bool  # by `set_epoch`
    # Where to resume, and what had read up to there:
    start_epoch: int
    start_step: int
    saved_workers: int  # NONE if that is not known
    saved_stride: int
    is_loaded: bool


class Passes:
    def __init__(self) -> None:
        self._memory = torch.zeros(dtype_of(Pass).itemsize, dtype=torch.uint8).share_memory_()

    @property
    def current(self) -> Pass:
        return self._memory.numpy().view(dtype_of(Pass))[0]  # type: ignore[no-any-return]

    @property
    def epoch(self) -> int:
        return int(self.current.stamp) // _MARKS

    @property
    def has_begun(self) -> bool:
        return bool(self.current.workers != NONE or self.current.is_announced)

    def is_chosen_after(self, epoch: int) -> bool:
        """Whether `set_epoch` has asked for a later epoch, which no pass has taken yet."""
        stamp = self.current.stamp
        return bool(self.current.is_chosen and stamp % _MARKS == 0 and stamp // _MARKS > epoch)

    def plan(self, epoch: int, start_step: int = 0) -> Pass:
        stride = self.current.stride
        self._memory.zero_()
        coming = self.current
        coming.stamp, coming.stride = epoch * _MARKS, stride
        coming.start_epoch, coming.start_step = epoch, start_step
        coming.workers = coming.saved_workers = NONE
        return coming

    def join(self, worker: int, loader_seed: int, epoch: int | None = None) -> int:
        """The epoch of the pass that this worker begins, unless a saved state gives it."""
        stamp, mark = int(self.current.stamp), loader_seed % (_MARKS - 1) + 1
        if epoch is None:
            epoch, running = divmod(stamp, _MARKS)
            # Workers that persist keep their seed, so each also notes what it has joined.
            has_joined = self.current.stamps_joined[worker] == stamp
            epoch += running != 0 and (running != mark or has_joined)
        self.current.stamp = self.current.stamps_joined[worker] = epoch * _MARKS + mark
        return int(epoch)


def accelerates_loader(method: str | None = None) -> Any:
    """The loader of Accelerate's that is calling, perhaps from this method; or None."""
    frame = inspect.currentframe()
    while frame is not None:
        is_theirs = frame.f_globals.get("__name__") == "accelerate.data_loader"
        if is_theirs and method in (None, frame.f_code.co_name) and "self" in frame.f_locals:
            return frame.f_locals["self"]
        frame = frame.f_back
    return None
