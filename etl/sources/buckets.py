"""Logs in object storage: which objects an address stands for, and reading them."""

import io
import re
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from fnmatch import fnmatchcase
from typing import Any

from etl.sources.address import Address, NoAnswerError, Stored, StoreError
from etl.sources.folders import DATASET_MARKS, WILDCARD
from etl.sources.log import MAX_LOG_BYTES

_THREADS = 24  # the AWS library keeps 25 connections
_AHEAD = 2 * _THREADS
_LEAST_READ, _MOST_READ = 1 << 16, 16 << 20


def objects_at(address: Address) -> tuple[list[Stored], bool]:
    """The object at an address, or all under a prefix or a pattern; and whether it is the first."""
    wildcard = WILDCARD.search(address.path)
    try:
        if address.path != address.bucket and (stored := address.info()):
            return [stored], True
    except NoAnswerError:
        raise
    except StoreError:  # keys that are limited to a prefix; listing says more about wrong ones
        if not wildcard and not address.objects():
            raise
    if (under := address.objects()) or not wildcard:
        return _outside_datasets(under), False
    prefix = address.path[: wildcard.start()].rpartition("/")[0]
    pattern = re.sub(r"(/\*\*)+(?=/|$)", "/**", address.path).split("/")
    listed = _outside_datasets(Address(address.scheme, prefix).objects())
    return [each for each in listed if _matches(pattern, each.address.path.split("/"))], False


def _outside_datasets(objects: list[Stored]) -> list[Stored]:
    marks = (each.address for each in objects if each.address.name in DATASET_MARKS)
    datasets = tuple({mark.path.removesuffix(mark.name) for mark in marks})
    return [each for each in objects if not each.address.path.startswith(datasets)]


def _matches(pattern: list[str], parts: list[str]) -> bool:
    """Whether the pattern matches this object, or a prefix that it is under."""
    for at, wanted in enumerate(pattern):
        if wanted == "**":
            return any(_matches(pattern[at + 1 :], parts[n:]) for n in range(at, len(parts)))
        if at >= len(parts) or not fnmatchcase(parts[at], wanted):
            return False
    return True


def fetched(objects: Iterable[Stored]) -> Iterator[tuple[Stored, Future[bytes] | None]]:
    """Each object in order. A small one comes with its bytes, which are read many at a time."""
    waiting: deque[tuple[Stored, Future[bytes] | None]] = deque()
    threads, abandoned = ThreadPoolExecutor(_THREADS), threading.Event()
    try:
        for stored in objects:
            data = None
            if stored.size <= MAX_LOG_BYTES:
                data = threads.submit(stored.address.read, MAX_LOG_BYTES + 1, abandoned)
            waiting.append((stored, data))
            if len(waiting) >= _AHEAD:
                yield waiting.popleft()
        while waiting:
            yield waiting.popleft()
    finally:
        abandoned.set()
        threads.shutdown(wait=False, cancel_futures=True)


class LargeObject(io.BufferedIOBase):
    """An object as a seekable file. The longer it is read in order, the more each request gets."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._file: Any = address.call(lambda store: store.open_input_file(address.path))
        self._size: int = self._file.size()
        self._position = self._start = 0
        self._held, self._step = b"", _LEAST_READ

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("it points before its own start")
        self._position = position
        return position

    def read(self, size: int | None = -1) -> bytes:
        start, held_end = self._position, self._start + len(self._held)
        end = self._size if size is None or size < 0 else min(start + size, self._size)
        if end <= start:
            return b""
        if start < self._start or end > held_end:
            is_onward = self._start <= start <= held_end + _LEAST_READ
            self._step = min(4 * self._step, _MOST_READ) if is_onward else _LEAST_READ
            wanted = min(max(end - start, self._step), self._size - start)
            self._held = self._address.call(lambda _: self._file.read_at(wanted, start))
            self._start = start
        data = self._held[start - self._start : end - self._start]
        self._position += len(data)
        return data
