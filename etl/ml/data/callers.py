"""Two things that a PyTorch dataset needs to know, and is not told by the code that reads it."""

import inspect
import os
import weakref
from collections.abc import Iterator
from types import FrameType
from typing import Any


def is_read_by_accelerate() -> bool:
    """Accelerate deals batches out to the ranks itself, so it must be given all of them."""
    return any(_frames_in("accelerate.data_loader"))


class BatchCounter:
    """How many batches a DataLoader has given to the loop. Its workers are always ahead of that."""

    def __init__(self) -> None:
        self._fields: dict[str, Any] = {}
        _counters.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        _watch_starting_loader()  # it is pickled for a worker that is spawned
        return BatchCounter, ()

    @property
    def count(self) -> int | None:
        """None if no DataLoader with workers was seen, or if PyTorch has changed its own."""
        return self._fields.get("_num_yielded")

    def watch(self, iterator: object) -> None:
        if self._fields is not vars(iterator):
            self._fields = vars(iterator)
            weakref.finalize(iterator, self._keep_count, self._fields)

    def _keep_count(self, fields: dict[str, Any]) -> None:
        if self._fields is fields:
            self._fields = {"_num_yielded": self.count}


_counters: weakref.WeakSet[BatchCounter] = weakref.WeakSet()


def _watch_starting_loader() -> None:
    for frame in _frames_in("torch.utils.data.dataloader") if _counters else ():
        iterator = frame.f_locals.get("self") if frame.f_code.co_name == "__init__" else None
        counter = getattr(getattr(iterator, "_dataset", None), "_counter", None)
        if isinstance(counter, BatchCounter):
            counter.watch(iterator)


def _frames_in(module: str) -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_globals.get("__name__") == module:
            yield frame
        frame = frame.f_back


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_watch_starting_loader)
