"""From what the user named to single logs, in the same order every time."""

import hashlib
import io
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from typing import IO

from etl.errors import EtlError, UsageError
from etl.fs.folder import folder_of
from etl.fs.paths import path_text
from etl.fs.remote import address_of
from etl.sources import buckets
from etl.sources.compression import pieces_of
from etl.sources.containers import Pipe, list_large
from etl.sources.folders import (
    count_in,
    file_at,
    files_in,
    fixed_part,
    has_dataset_mark,
    matches_of,
)
from etl.sources.log import (
    HELD,
    MAX_LOG_BYTES,
    SMALL_BYTES,
    Found,
    Item,
    Listed,
    Place,
    key_of_folder,
    printable,
)
from etl.sources.reading import read_small

Inputs = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

STDIN = "-"


class Matched(str):
    """A path that a pattern gave. Like a file in a folder, it need not be a log."""

    source: str  # from the last folder before the wildcards on


class _InBucket(str):
    """An address. It is listed once, however often it is counted or scanned."""

    @cached_property
    def items(self) -> list[Item]:
        return buckets.objects_at(str(self))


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
        elif matches := _matched(name):
            # One that matches nothing but datasets can only mean them.
            paths += map(str, matches) if all(map(has_dataset_mark, matches)) else matches
        else:
            raise UsageError(f"{printable(name[:300])}: no such file or folder.")
    return paths


def _matched(pattern: str) -> list[Matched]:
    fixed, matches = fixed_part(pattern), list(map(Matched, matches_of(pattern)))
    start = fixed and _name_of(fixed)
    for path in matches:
        rest = printable(path[len(fixed) :]).replace(os.sep, "/").strip("/")
        path.source = f"{start}/{rest}".strip("/")
    return matches


def _name_of(path: str) -> str:
    return printable(os.path.basename(os.path.abspath(path)))


def is_stream(path: str) -> bool:
    """Whether it can be read only once, as standard input and a pipe can."""
    if isinstance(path, _InBucket | Matched):
        return False
    return path == STDIN or not (os.path.isfile(path) or os.path.isdir(path))


def count_files(paths: Iterable[str]) -> int:
    """A first guess at the number of logs. Archives correct it as they are opened."""

    def count(path: str) -> int:
        if isinstance(path, _InBucket):
            return len(path.items)
        return count_in(path) if os.path.isdir(path) else 1

    return sum(map(count, paths))


def look_at(paths: list[str], working_folder: str) -> list[object]:
    """What this machine sees of the inputs. One that sees the same can read them too."""

    def look(path: str) -> object:
        try:
            if address := address_of(path):
                return folder_of(address).info() is None
            status = os.stat(os.path.join(working_folder, path))
        except (OSError, EtlError):
            return None
        return status.st_size, status.st_mtime_ns

    return [look(path) for path in paths]


def items_of(paths: Iterable[str]) -> Iterator[Listed]:
    """The files and objects, unread. Raises StoreError if a bucket cannot be listed."""
    real_folder = lru_cache(1)(os.path.realpath)
    for path in paths:
        source = path.source if isinstance(path, Matched) else _name_of(path)
        if isinstance(path, _InBucket):
            yield from path.items
        elif path == STDIN:
            yield _piped(sys.stdin.buffer, "<stdin>")
        elif os.path.isdir(path):
            yield from files_in(path, source)
        else:
            folder, name = real_folder(os.path.dirname(path)), os.path.basename(path)
            key = f"{key_of_folder(folder)}/{printable(name)}"
            if is_stream(path) and os.path.exists(path):
                try:
                    yield _piped(open(path, "rb"), source)  # noqa: SIM115  # read to its end later
                except OSError as error:
                    yield Place(source, key, "", True).unreadable(error)
            elif found := file_at(
                os.path.join(folder, name), source, key, not isinstance(path, Matched)
            ):
                yield found


def _piped(file: IO[bytes], source: str) -> Item:
    start = file.read(MAX_LOG_BYTES + 1)
    key = f"{source}:{hashlib.sha256(start).hexdigest()[:16]}"
    stamp = "hashed" if len(start) <= MAX_LOG_BYTES else ""
    if len(start) <= SMALL_BYTES:
        return Item(source, key, stamp, True, len(start), HELD, start)
    return Item(source, key, stamp, True, len(start), Pipe(), chain([start], pieces_of(file)))


class Scanner:
    """Finds and reads logs, all in this process.

    Without `verify`, the first logs of a compressed tar come at once, but may be damaged: that is
    for a look at what is there, not for converting.
    """

    def __init__(self, verify: bool = True) -> None:
        self._verify = verify

    def scan(self, paths: Iterable[str]) -> Found:
        """`paths` are from `resolve_inputs`."""
        return read_small(chain.from_iterable(map(self._listed, items_of(paths))))

    def _listed(self, found: Listed) -> Iterable[Listed]:
        if isinstance(found, Item) and found.is_large:
            return list_large(found, in_place=False, verify=self._verify)
        return [found]
