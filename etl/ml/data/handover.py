"""Handing a batch from a DataLoader's worker to the training loop.

Left to itself, PyTorch puts each tensor in new shared memory, and the loop has to fetch, map and
free each piece, which limits a loader with many workers. Here a worker copies a batch into one
of a few blocks, and uses the block again once the loop has dropped every tensor in it.
"""

import multiprocessing
import os
import secrets
import weakref
from functools import cache
from multiprocessing.reduction import ForkingPickler
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from etl.errors import import_extra

torch: Any = import_extra("torch", "torch")

_MOST_BLOCKS = 8  # that one worker keeps; if the loop holds more batches, those get their own
_ALIGNMENT = 64

# A block starts with two flags. The sender sets the first, and the receiver clears it.
_IN_USE, _RECEIVER_HAS_IT = 0, 1

_received: weakref.WeakKeyDictionary[Any, dict[int, Any]] = weakref.WeakKeyDictionary()
"""The blocks of each worker process, by key. They go when the DataLoader drops its workers."""


class TensorBatch(dict[str, Any]):
    """A dict that goes to another process in one block, and arrives there as a plain dict."""


class _Place(NamedTuple):
    start: int
    end: int
    dtype: str
    shape: tuple[int, ...]

    def array_in(self, memory: NDArray[np.uint8]) -> NDArray[Any]:
        return memory[self.start : self.end].view(self.dtype).reshape(self.shape)


@cache
def _own_blocks(process: int) -> dict[int, Any]:
    """By key. A forked process must not use its parent's."""
    return {}


def _send(batch: TensorBatch) -> tuple[Any, ...]:
    arrays = {name: array for name, value in batch.items() if (array := _array(value)) is not None}
    places, end = {}, _ALIGNMENT
    for name, array in arrays.items():
        places[name] = _Place(end, end + array.nbytes, array.dtype.str, array.shape)
        end += array.nbytes + -array.nbytes % _ALIGNMENT
    key, block = _free_block(end)
    memory = block.numpy()
    memory[_IN_USE] = True
    for name, array in arrays.items():
        places[name].array_in(memory)[...] = array
    return _receive, (os.getpid(), key, None if memory[_RECEIVER_HAS_IT] else block, batch | places)


def _array(value: Any) -> NDArray[Any] | None:
    """None for anything odd that a collate function may have put in. PyTorch sends that."""
    try:
        return value.numpy() if type(value) is torch.Tensor else None
    except (TypeError, RuntimeError):
        return None


def _free_block(size: int) -> tuple[int | None, Any]:
    blocks = _own_blocks(os.getpid())
    for key, block in blocks.items():
        if len(block) >= size and not block.numpy()[_IN_USE]:
            return key, block
    block = torch.empty(size, dtype=torch.uint8).share_memory_()
    block.numpy()[:_ALIGNMENT] = 0
    if len(blocks) == _MOST_BLOCKS:
        return None, block
    key = secrets.randbits(63)
    blocks[key] = block
    return key, block


def _receive(sender: int, key: int | None, block: Any, batch: dict[str, Any]) -> dict[str, Any]:
    if block is None:
        block = next(blocks[key] for blocks in _received.values() if key in blocks)
    elif key is not None:
        for process in multiprocessing.active_children():
            if process.pid == sender:
                _received.setdefault(process, {})[key] = block
                block.numpy()[_RECEIVER_HAS_IT] = True
    memory = block.numpy()  # every tensor below keeps this array alive
    weakref.finalize(memory, _release, block, os.getpid()).atexit = False
    return {
        name: torch.from_numpy(value.array_in(memory)) if isinstance(value, _Place) else value
        for name, value in batch.items()
    }


def _release(block: Any, process: int) -> None:
    if os.getpid() == process:  # a forked child drops only its own copy of the batch
        block.numpy()[_IN_USE] = False


ForkingPickler.register(TensorBatch, _send)
