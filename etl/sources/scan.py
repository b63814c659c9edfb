"""From what the user named to single logs, in the same order every time."""

import errno
import hashlib
import io
import os
import stat
import sys
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import IO, cast

from etl.errors import UsageError
from etl.fs.paths import path_text
from etl.sources import buckets
from etl.sources.address import Address, NoAnswerError, Stored, StoreError, address_of
from etl.sources.compression import cause_of
from etl.sources.containers import Opener, Settings
from etl.sources.folders import files_in, matches_of
from etl.sources.log import MAX_LOG_BYTES, Found, InMemory, Place, Unreadable, printable
from etl.sources.pieces import Stream, pieces_of

Inputs = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

STDIN = "-"

_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class _Matched(str):
    """A path that a pattern gave. Like a file in a folder, it need not be a log."""


class _InBucket(str):
    """An address. It is listed once, however often it is counted or scanned."""

    @cached_property
    def listing(self) -> tuple[list[Stored], bool]:
        return buckets.objects_at(cast(Address, address_of(self)))


def resolve_inputs(inputs: Inputs) -> list[str]:
    """The paths and addresses that were given, with local patterns expanded.

    Raises UsageError if there are none, or if a local one matches nothing.
    """
    is_many = isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes | io.IOBase)
    names: list[object] = list(inputs) if is_many else [inputs]  # type: ignore[arg-type]
    if not names:
        raise UsageError("No input was given.")
    paths: list[str] = []
    for given in names:
        if address := address_of(given):
            paths.append(_InBucket(address))
        elif (name := path_text(given)) == STDIN or os.path.lexists(name):
            paths.append(name)
        elif matches := matches_of(name):
            paths += map(_Matched, matches)
        else:
            raise UsageError(f"{printable(name[:300])}: no such file or folder.")
    return paths


def is_stream(path: str) -> bool:
    """Whether it can be read only once, as standard input and a pipe can."""
    if isinstance(path, _InBucket | _Matched):
        return False
    return path == STDIN or not (os.path.isfile(path) or os.path.isdir(path))


def count_files(paths: Iterable[str]) -> int:
    """A first guess at the number of logs. Archives correct it as they are opened."""

    def count(path: str) -> int:
        if isinstance(path, _InBucket):
            return len(path.listing[0])
        return sum(1 for _ in files_in(path)) if os.path.isdir(path) else 1

    return sum(map(count, paths))


class Scanner:
    """Finds and reads logs. Single ones stay compressed, so that workers share the unpacking.

    An input for which `is_done(key, stamp)` is true is passed over unread. `expect(n)` hears that
    there are n more logs than was thought. Without `verify`, the first logs of a compressed tar
    come at once, but may be damaged: that is for a look at what is there, not for converting.
    """

    def __init__(
        self,
        is_done: Callable[[str, str], bool] = lambda key, stamp: False,
        expect: Callable[[int], None] | None = None,
        verify: bool = True,
    ) -> None:
        self._is_done, self._settings = is_done, Settings(is_done, expect, verify)

    def scan(self, paths: Iterable[str]) -> Found:
        """`paths` are from `resolve_inputs`. Raises StoreError if a bucket cannot be read."""
        real_folder = lru_cache(1)(os.path.realpath)
        for path in paths:
            if isinstance(path, _InBucket):
                yield from self._objects(*path.listing)
            elif path == STDIN:
                yield from self._pipe(sys.stdin.buffer, "<stdin>")
            elif os.path.isdir(path):
                yield from self._folder(path)
            else:
                folder, name = os.path.split(path)
                key = os.path.join(real_folder(folder), name)
                yield from self._file(str(path), key, named=not isinstance(path, _Matched))

    def _folder(self, folder: str) -> Found:
        for path, key, fault in files_in(folder):
            if fault is None:
                yield from self._file(path, key, named=False)
            else:
                place = Place(printable(path), printable(key), "", False)
                yield place.end(f"the folder cannot be listed: {fault}")

    def _file(self, path: str, key: str, named: bool) -> Found:
        source, key, stamp = printable(path), printable(key), ""
        try:
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode):
                stamp = _stamp(status.st_size, status.st_mtime_ns, named)
                if self._is_done(key, stamp):
                    return
                place = Place(source, key, stamp, named)
                opener = Opener(self._settings, status.st_size)
                if status.st_size <= MAX_LOG_BYTES:
                    yield from opener.data(place, _read_small(path, status.st_size), path)
                else:
                    with open(path, "rb", buffering=1 << 16) as file:
                        yield from opener.file(place, file, path)
            elif named:
                with open(path, "rb") as file:
                    yield from self._pipe(file, source)
            else:  # a pipe or a device could block for ever
                yield Place(source, key, "", False).log(InMemory(b""))
        except OSError as error:
            if error.errno == errno.ELOOP and not named:  # a link that leads back to itself
                if self._settings.expect:
                    self._settings.expect(-1)
            else:
                yield Place(source, key, stamp, named).log(Unreadable(cause_of(error)))

    def _pipe(self, file: IO[bytes], source: str) -> Found:
        stream = Stream(pieces_of(file))
        start = stream.peek(MAX_LOG_BYTES + 1)
        key = f"{source}:{hashlib.sha256(start).hexdigest()[:16]}"
        place = Place(source, key, "hashed" if len(start) <= MAX_LOG_BYTES else "", True)
        if not self._is_done(place.key, place.stamp):
            yield from Opener(self._settings, 0).pipe(place, stream)

    def _objects(self, objects: list[Stored], named: bool) -> Found:
        def place_of(stored: Stored) -> Place:
            address = str(stored.address)
            return Place(address, address, _stamp(stored.size, stored.mtime_ns, named), named)

        def is_new(stored: Stored) -> bool:
            place = place_of(stored)
            return not self._is_done(place.key, place.stamp)

        for stored, data in buckets.fetched(filter(is_new, objects)):
            place, opener = place_of(stored), Opener(self._settings, stored.size)
            try:
                if data is None:
                    file = cast(IO[bytes], buckets.LargeObject(stored.address))
                    yield from opener.file(place, file)
                else:
                    yield from opener.data(place, data.result())
            except NoAnswerError:
                raise
            except (OSError, StoreError) as error:  # such as an object that is archived or gone
                yield place.log(Unreadable(cause_of(error).removeprefix(f"{place.source}: ")))


def _stamp(size: int, mtime_ns: int, named: bool) -> str:
    """A file that was ignored in a folder is refused once it is named, so that counts too."""
    return f"{size}:{mtime_ns}{'!' * named}"


def _read_small(path: str, size: int) -> bytes:
    """With half the system calls of a file object."""
    descriptor = os.open(path, _READ_ONLY)
    try:
        data = os.read(descriptor, size + 1)
        if len(data) != size:  # it is changing, or the file system gives a little at a time
            with open(descriptor, "rb", closefd=False) as file:
                data += file.read(MAX_LOG_BYTES + 1 - len(data))
        return data
    finally:
        os.close(descriptor)
