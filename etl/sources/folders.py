"""The files under a folder, and the paths that match a pattern. Links cannot make either loop."""

import glob
import os
import re
from collections.abc import Iterator
from functools import cache

from etl.fs.names import LEDGER
from etl.sources.compression import cause_of

DATASET_MARKS = (LEDGER, "_manifest.backup")
"""A folder with one of these files is a dataset, and is not searched for logs."""

WILDCARD = re.compile(r"[*?[]")

_SEPARATORS = re.escape(os.sep + (os.altsep or ""))
_ANY_DEPTH = re.compile(rf"(?:^|(?<=[{_SEPARATORS}]))\*\*(?:[{_SEPARATORS}]+|$)")


def files_in(folder: str) -> Iterator[tuple[str, str, str | None]]:
    """Each file's path and key, or a folder's with the reason why it cannot be listed."""
    seen: set[str] = set()
    waiting: list[tuple[str, str | None]] = [(folder, None)]  # a folder has no key yet
    while waiting:
        path, key = waiting.pop()
        if key is not None:
            yield path, key, None
        elif (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            try:
                names = _listing(path)
            except OSError as error:
                yield path, real, cause_of(error)
                continue
            if not any(mark in names for mark in DATASET_MARKS):
                prefix, real_prefix = os.path.join(path, ""), os.path.join(real, "")
                waiting += (
                    (prefix + name, None if names[name] else real_prefix + name)
                    for name in sorted(names, reverse=True)
                )


def _listing(folder: str) -> dict[str, bool]:
    """Whether each name is a folder's."""
    with os.scandir(folder) as entries:
        return {entry.name: _is_folder(entry) for entry in entries}


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # such as a link to itself
        return False


def matches_of(pattern: str) -> list[str]:
    """What `glob` finds, less what lies in a dataset or in a folder that matches too."""
    found = set(_expand(pattern))
    fixed = os.path.dirname(WILDCARD.split(pattern)[0])

    @cache
    def is_covered(folder: str) -> bool:
        if folder in found:
            return True
        if len(folder) <= len(fixed):
            return False
        is_dataset = any(os.path.exists(os.path.join(folder, mark)) for mark in DATASET_MARKS)
        return is_dataset or is_covered(os.path.dirname(folder))

    return sorted(p for p in found if not is_covered(os.path.dirname(p.rstrip(os.sep))))


def _expand(pattern: str) -> Iterator[str]:
    """`glob`'s own `**` follows links for ever."""
    before, *after = _ANY_DEPTH.split(pattern, maxsplit=1)
    if not after:
        yield from glob.iglob(pattern)
        return
    for root in glob.iglob(before) if before else [""]:
        if not after[0]:
            yield root or os.curdir
            continue
        for folder in _folders_from(root):
            yield from _expand(os.path.join(glob.escape(folder), after[0]))


def _folders_from(root: str) -> Iterator[str]:
    """Each folder once, however many links lead to it. Hidden ones are left out, as in a shell."""
    seen: set[str] = set()
    waiting = [root]
    while waiting:
        folder = waiting.pop()
        if (real := os.path.realpath(folder)) not in seen:
            seen.add(real)
            yield folder
            try:
                names = _listing(real)
            except OSError:
                continue
            inner = (name for name in names if names[name] and not name.startswith("."))
            waiting += (os.path.join(folder, name) for name in sorted(inner, reverse=True))
