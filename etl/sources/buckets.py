"""Logs in object storage: which objects an address stands for, and reading them."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, NamedTuple

from etl.fs.folder import Folder, Stored, folder_of
from etl.fs.remote import NoAnswerError, StoreError, explained
from etl.parallel import on_threads
from etl.sources.folders import DATASET_MARKS, WILDCARD
from etl.sources.log import MAX_LOG_BYTES, Item, key_of_folder, stamp_of

_THREADS = 24  # the AWS library keeps 25 connections
_REQUEST_BYTES = 4 << 20


class Objects(NamedTuple):
    """An object is located by its name under this prefix."""

    folder: Folder

    def open(self, name: str) -> IO[bytes]:
        return io.BufferedReader(_LargeObject(self.folder, name), _REQUEST_BYTES)

    def read(self, locators: Sequence[str]) -> Iterator[bytes]:
        return on_threads(self._read, locators, _THREADS)

    def _read(self, name: str) -> bytes:
        with _losing_only(self.folder, name):
            return self.folder.read(name, MAX_LOG_BYTES + 1)


class _LargeObject(io.RawIOBase):
    """pyarrow's file, but a store that goes down is not mistaken for damage."""

    def __init__(self, folder: Folder, name: str) -> None:
        self._guard = partial(_losing_only, folder, name)
        with self._guard():
            self._file = folder.open(name)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._file.tell(), self._file.size())[whence]
        if not 0 <= position <= self._file.size():
            raise OSError("it points outside itself")
        return int(self._file.seek(position))

    def readinto(self, buffer: Any) -> int:
        with self._guard():
            return int(self._file.readinto(buffer))


@contextmanager
def _losing_only(folder: Folder, name: str) -> Iterator[None]:
    """An object may be archived, or gone, or have a name that pyarrow refuses."""
    if "//" in f"/{name}":
        raise OSError("its key has two slashes in a row; rename it")
    try:
        with explained(folder.where(name)):
            yield
    except NoAnswerError:
        raise
    except StoreError as error:  # the cause goes into the dataset, and the full path must not
        cause = str(error).removeprefix(f"{folder.where(name)}: ")
        raise OSError(re.sub(r"key '.*' in bucket '.*?'", "it", cause)) from None


def objects_at(address: str) -> list[Item]:
    """The object at an address, or else all under that prefix, or else all that match."""
    parent, _, name = address.rpartition("/")
    wildcard = WILDCARD.search(address)
    try:
        if address.count("/") > 2 and (stored := folder_of(parent).info(name)):
            return _items(parent, "", [stored], named=True)
    except NoAnswerError:
        raise
    except StoreError:  # keys that are limited to a prefix; listing says more about wrong ones
        if not wildcard and not folder_of(address).files():
            raise
    if (under := folder_of(address).files()) or not wildcard:
        return _items(address, f"{name}/", _outside_datasets(under))

    from wcmatch import glob

    prefix = address[: wildcard.start()].rpartition("/")[0]
    pattern, listed = address[len(prefix) + 1 :], _outside_datasets(folder_of(prefix).files())
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
    names = set(glob.globfilter([s.name for s in listed], [pattern, f"{pattern}/**"], flags=flags))
    source = f"{prefix.rpartition('/')[2]}/"
    return _items(prefix, source, [stored for stored in listed if stored.name in names])


def _items(prefix: str, source: str, objects: list[Stored], named: bool = False) -> list[Item]:
    holder, items = Objects(folder_of(prefix)), []
    for name, size, mtime_ns in objects:
        folder, _, own_name = f"{prefix}/{name}".rpartition("/")
        key, stamp = f"{key_of_folder(folder)}/{own_name}", stamp_of(size, mtime_ns, named)
        items.append(Item(source + name, key, stamp, named, size, holder, name))
    return items


def _outside_datasets(objects: list[Stored]) -> list[Stored]:
    names = (stored.name.rpartition("/") for stored in objects)
    datasets = tuple({folder + slash for folder, slash, name in names if name in DATASET_MARKS})
    return [stored for stored in objects if not stored.name.startswith(datasets)]
