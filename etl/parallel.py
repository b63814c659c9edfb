"""Sharing work out over cores, with the results in the order of the work."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache
from typing import Protocol, TypeVar

T = TypeVar("T")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


@cache
def cores() -> int:
    """How many cores this process may use, within a container's quota."""
    from loky import cpu_count

    return int(cpu_count())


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
