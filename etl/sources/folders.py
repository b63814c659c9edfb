"""The files under a folder, and the paths that match a pattern. Links cannot make either loop."""

import errno
import os
import re
import stat
from collections.abc import Iterator, Sequence
from functools import cache
from typing import IO

from etl.fs.names import LEDGER
from etl.sources.log import (
    MAX_LOG_BYTES,
    SMALL_BYTES,
    InMemory,
    Item,
    Listed,
    Log,
    Place,
    cause_of,
    key_of_folder,
    printable,
    stamp_of,
)

DATASET_MARKS = (LEDGER, "_manifest.backup")
"""A folder with one of these files is a dataset, and is not searched for logs."""

WILDCARD = re.compile(r"[*?[]")

_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class LocalFiles:
    """A file is located by its full path."""

    def open(self, path: str) -> IO[bytes]:
        return open(path, "rb", buffering=1 << 16)

    def read(self, locators: Sequence[str]) -> Iterator[bytes]:
        """With half the system calls of a file object."""
        for path in locators:
            descriptor = os.open(path, _READ_ONLY)
            try:
                data = os.read(descriptor, SMALL_BYTES)
                while len(data) <= MAX_LOG_BYTES and (more := os.read(descriptor, SMALL_BYTES)):
                    data += more
            finally:
                os.close(descriptor)
            yield data


_FILES = LocalFiles()


def file_at(path: str, source: str, key: str, named: bool) -> Listed | None:
    """None for a link in a folder that leads back to itself."""
    try:
        status = os.stat(path)
    except OSError as error:
        is_loop = error.errno == errno.ELOOP and not named
        return None if is_loop else Place(source, key, "", named).unreadable(error)
    if not stat.S_ISREG(status.st_mode):  # a pipe or a device could block for ever
        return Log(source, key, "", named, InMemory(b""))
    size = status.st_size
    return Item(source, key, stamp_of(size, status.st_mtime_ns, named), named, size, _FILES, path)


def files_in(folder: str, source: str) -> Iterator[Listed]:
    """Each folder's own files by name, and then its folders."""
    for real, inner, names in _walk(folder, source):
        key, prefix = key_of_folder(real), os.path.join(real, "")
        if isinstance(names, OSError):
            yield Place(inner, key, "", False).end(f"it cannot be listed: {cause_of(names)}")
            continue
        for name in sorted(names):
            shown = printable(name)
            if found := file_at(prefix + name, f"{inner}/{shown}", f"{key}/{shown}", False):
                yield found


def count_in(folder: str) -> int:
    return sum(1 if isinstance(names, OSError) else len(names) for *_, names in _walk(folder, ""))


def _walk(folder: str, source: str) -> Iterator[tuple[str, str, list[str] | OSError]]:
    """Each folder's real path, its source, and the names of its files."""
    seen: set[str] = set()
    waiting = [(folder, source)]
    while waiting:
        path, source = waiting.pop()
        if (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        errors: list[OSError] = []
        _, folders, files = next(os.walk(real, onerror=errors.append), (real, [], []))
        if not any(mark in files for mark in DATASET_MARKS):
            yield real, source, errors[0] if errors else files
            waiting += (
                (os.path.join(real, name), f"{source}/{printable(name)}")
                for name in sorted(folders, reverse=True)
            )


def has_dataset_mark(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, mark)) for mark in DATASET_MARKS)


def fixed_part(pattern: str) -> str:
    """The folders before the first wildcard."""
    return os.path.dirname(WILDCARD.split(pattern)[0])


def matches_of(pattern: str) -> list[str]:
    """What a shell finds, less what lies in a dataset or in a folder that matches too."""
    from wcmatch import glob

    matches = glob.iglob(pattern.replace(os.sep, "/"), flags=glob.GLOBSTAR)
    found = {path.replace("/", os.sep).rstrip(os.sep) for path in matches}
    fixed = fixed_part(pattern)

    @cache
    def is_covered(folder: str) -> bool:
        if folder in found:
            return True
        if len(folder) <= len(fixed):
            return False
        return has_dataset_mark(folder) or is_covered(os.path.dirname(folder))

    return sorted(path for path in found if not is_covered(os.path.dirname(path)))
