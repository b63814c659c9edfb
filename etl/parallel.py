"""Sharing work out over cores, with the results in the order of the work."""

import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, Protocol, TypeVar

T = TypeVar("T")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


@cache
def cores() -> int:
    """How many cores this process may use, within a container's quota."""
    from loky import cpu_count

    return int(cpu_count())


@contextmanager
def process_pool(count: int, initializer: Callable[[], object] | None = None) -> Iterator[Executor]:
    """loky's processes, which need no `__main__` guard. None outlives the block or this process."""
    from multiprocessing import Pipe

    from loky import ProcessPoolExecutor

    theirs, ours = Pipe(duplex=False)
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    pool = ProcessPoolExecutor(
        count, initializer=_start_worker, initargs=(theirs, initializer), env=one_thread
    )
    with theirs, ours:
        try:
            yield pool
        finally:
            with warnings.catch_warnings():
                # Without psutil or pgrep it finds no children of workers. The pipe ends those.
                warnings.filterwarnings("ignore", "Failed to kill subprocesses")
                pool.shutdown(kill_workers=True)


def _start_worker(parent: Any, initializer: Callable[[], object] | None) -> None:
    from multiprocessing.connection import wait

    from loky import process_executor

    def end_with_parent() -> None:
        wait([parent])  # the pipe closes when the parent ends, even by kill -9
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    threading.Thread(target=end_with_parent, daemon=True).start()
    # loky takes the libraries and buffers of a worker's second job for a leak, and restarts it.
    process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")
    if initializer:
        initializer()


class Pending(Protocol[R_co]):
    """A future."""

    def result(self) -> R_co: ...
    def cancel(self) -> bool: ...


def in_order(futures: Iterable[Pending[R]], ahead: int | Callable[[], int]) -> Iterator[R]:
    """Each result in turn. Given a generator that submits, at most `ahead` more are under way."""
    waiting: deque[Pending[R]] = deque()
    try:
        for future in futures:
            waiting.append(future)
            while len(waiting) > (ahead() if callable(ahead) else ahead):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


def map_ahead(
    executor: Executor, function: Callable[[T], R], items: Iterable[T], ahead: int
) -> Iterator[R]:
    """`executor.map`, but it takes items only as results are used, so memory stays bounded."""
    return in_order((executor.submit(function, item) for item in items), ahead)


def on_threads(
    function: Callable[[T], R], items: Iterable[T], threads: int | None = None
) -> Iterator[R]:
    """`map` on threads, by default one for each core."""
    threads = threads or cores()
    with ThreadPoolExecutor(threads, "mjlog-etl") as pool:
        yield from map_ahead(pool, function, items, threads)
