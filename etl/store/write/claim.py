"""Taking hold of a folder for writing, and clearing away what an earlier writer left.

A file of games is deleted only when a stopped writer had noted it as replaced, or as not yet
committed. Any other may hold the only copy of a game, however old its number is.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from etl.errors import DatasetError
from etl.fs.folder import STAGING, Folder
from etl.fs.lock import LOCK, locked
from etl.fs.names import LEDGER
from etl.store.card import CARD
from etl.store.ledger.file import is_damage
from etl.store.manifest import (
    BACKUP,
    MANIFEST,
    Manifest,
    NoManifestError,
    number_of,
    read_manifest,
    repair_command,
)
from etl.store.write.transaction import orphans_of_a_stop
from etl.tables.names import TABLE_NAMES

SET_ASIDE = "_set_aside"

_LEFT_BY_SYSTEMS = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}
_BOOKKEEPING = {LOCK, STAGING, LEDGER, f"{LEDGER}-journal"}


@contextmanager
def claimed(folder: Folder) -> Iterator[Callable[[], None]]:
    """Makes the folder if need be, and locks it. Faults of the disk become DatasetError."""
    try:
        with _made(folder), locked(folder) as confirm:
            yield confirm
    except (OSError, sqlite3.Error) as error:
        mend = "this is mended"
        if is_damage(error):
            mend = f"you have deleted {LEDGER}, which is rebuilt"
        raise DatasetError(
            f"Cannot write to {folder}: {error}. What was committed is safe; "
            f"once {mend}, the same command finishes the job."
        ) from None


@contextmanager
def _made(folder: Folder) -> Iterator[None]:
    """A run that fails before it has made a dataset leaves no folder behind."""
    if not folder.is_local:
        yield
        return
    root = Path(folder.root)
    new = [path for path in (root, *root.parents) if not path.exists()]
    was_empty = not folder.entries() - _LEFT_BY_SYSTEMS
    root.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        if was_empty and folder.entries() - _LEFT_BY_SYSTEMS <= _BOOKKEEPING:
            with suppress(OSError, DatasetError):
                with locked(folder):  # or they are another writer's
                    folder.remove([LEDGER, f"{LEDGER}-journal"])
                    folder.clear(STAGING)
                folder.remove([LOCK])
                for path in new:
                    path.rmdir()
        raise


def require_ours(folder: Folder) -> None:
    """Raises DatasetError unless the folder is new, empty, or a dataset."""
    if folder.is_local and folder.exists() and not Path(folder.root).is_dir():
        raise DatasetError(f"{folder} is a file. The output is a folder.")
    try:
        entries = folder.entries() - _LEFT_BY_SYSTEMS
    except OSError as error:
        raise DatasetError(f"Cannot write to {folder}: {error.strerror}.") from None
    if entries <= {*_BOOKKEEPING, CARD} or entries & {LEDGER, BACKUP}:
        return
    if MANIFEST in entries or any(map(number_of, folder.sizes("games"))):
        read_manifest(folder)
        return
    raise DatasetError(
        f"{folder} is not empty, and is not a dataset of mjlog-etl, so it is left alone. "
        "Choose a new or empty folder."
    )


def files_in_tables(folder: Folder) -> dict[str, int]:
    """The size of every file in the table folders that another tool would read, by path."""
    return {
        f"{table}/{name}": size
        for table in sorted(folder.entries() & set(TABLE_NAMES))
        for name, size in folder.sizes(table).items()
        if name[0] not in "._" and name not in _LEFT_BY_SYSTEMS
    }


def parts_in(folder: Folder) -> dict[str, int]:
    """Those that are named as parts, listed or not."""
    files = files_in_tables(folder)
    others = {name for name in _names_in(files) if number_of(name) is None}
    return {path: size for path, size in files.items() if path.partition("/")[2] not in others}


def number_after(paths: Iterable[str]) -> int:
    """The first part number above all of these."""
    return max((number_of(name) or 0 for name in _names_in(paths)), default=0) + 1


def _names_in(paths: Iterable[str]) -> set[str]:
    return {path.partition("/")[2] for path in paths}


def number_in(path: str) -> int:
    return number_of(path.partition("/")[2]) or 0


def unlisted(manifest: Manifest, paths: Iterable[str]) -> list[str]:
    listed = {f"{table}/{name}" for table, names in manifest.parts.items() for name in names}
    return [path for path in paths if path not in listed]


def require_listed_parts(folder: Folder, manifest: Manifest, sizes: dict[str, int]) -> None:
    """Raises DatasetError for the first part that is lost or cut."""
    for table, names in manifest.parts.items():
        for name in names:
            size, checksum = sizes.get(path := f"{table}/{name}"), manifest.checksums.get(path)
            if checksum is None or size != checksum[0]:  # its size; making a Part of each is slow
                from etl.store.files.parts import verify_size

                verify_size(folder, table, manifest.part(table, name), size)


def sort_unlisted(
    folder: Folder, manifest: Manifest, paths: Iterable[str]
) -> tuple[list[str], list[str]]:
    """Of the parts that the manifest does not list: a stopped writer's orphans, and all others."""
    noted = orphans_of_a_stop(folder)
    orphans: list[str] = []
    unknown: list[str] = []
    for path in unlisted(manifest, paths):
        is_old_refusals = path.startswith("errors/") and number_in(path) < manifest.next_part
        (orphans if path in noted or is_old_refusals else unknown).append(path)
    return orphans, unknown


def clear_unlisted(folder: Folder, manifest: Manifest, paths: Iterable[str]) -> list[str]:
    """Leaves just the listed parts, and returns the stray files that it has set aside.

    Raises DatasetError if there are games that the manifest does not list.
    """
    orphans, unknown = sort_unlisted(folder, manifest, paths)
    if games := [path for path in unknown if path.startswith("games/")]:
        raise NoManifestError(
            f"{folder} holds {games[0]}, which its {MANIFEST} does not list. Was an old manifest "
            f"or an old file put back? {repair_command(folder)} lists every part again."
        )
    folder.remove(orphans)
    set_aside(folder, unknown)
    return unknown


def set_aside(folder: Folder, paths: Iterable[str]) -> None:
    """A file that was set aside before keeps its place, and the new one gets another name."""
    moves = {}
    for path in paths:
        names = chain([f"{SET_ASIDE}/{path}"], (f"{SET_ASIDE}/{path}.{n}" for n in count(2)))
        moves[next(name for name in names if folder.info(name) is None)] = path
    folder.move(moves)
