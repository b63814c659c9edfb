"""The disk cache of compiled code and lookup tables.

An entry is a folder, named after a hash of all that its content was made from. So an entry is
never stale, and installs with the same code share it.
"""

import hashlib
import os
import re
import shutil
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs

_KEPT_SECONDS = 30 * 24 * 3600  # since an entry was last used
_ENTRY_NAME = re.compile(r"\w+-[0-9a-f]{16}")
_OWN_SUFFIXES = {".code", ".counts", ".lock", ".part", ".npz", ".nbc", ".nbi"}
_CHECKSUM_BYTES = 32


def cache_folder(name: str, *made_from: object) -> Path | None:
    """The entry for what is made from these values, or None if there can be none."""
    return entry(entry_name(name, *made_from))


def entry_name(name: str, *made_from: object) -> str:
    return f"{name}-{hashlib.sha256(repr((sys.version, *made_from)).encode()).hexdigest()[:16]}"


def entry(name: str) -> Path | None:
    """An entry that exists is returned even if it cannot be written to."""
    folder = cache_root() / name
    try:
        if folder.is_dir():
            with suppress(OSError):
                os.utime(folder)
        else:
            folder.mkdir(parents=True, exist_ok=True)
            _prune(folder.parent)
    except OSError:
        return None
    return folder


def cache_root() -> Path:
    chosen = os.environ.get("MJLOG_ETL_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("mjlog-etl", appauthor=False)


def is_writable(folder: Path | None) -> bool:
    if folder is not None:
        with suppress(OSError), tempfile.TemporaryFile(dir=folder):
            return True
    return False


def load(path: Path) -> bytes | None:
    """What `save` wrote, or None if the file is missing or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return data if hashlib.sha256(data).digest() == checksum else None


def save(path: Path, data: bytes) -> None:
    """A cache that is full or read-only only costs time, so this never fails."""
    draft = path.with_name(f"{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(hashlib.sha256(data).digest() + data)
        draft.replace(path)
    except OSError:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def one_at_a_time(folder: Path) -> Iterator[None]:
    """Wait while another process fills this entry. Where locks fail, both do the work."""
    from filelock import FileLock

    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):
            held.enter_context(FileLock(folder / "filling.lock"))
        yield


@cache  # once in a process is enough
def _prune(root: Path) -> None:
    """Remove the entries that have not been used for long. The root may hold other files too."""
    for folder in root.iterdir():
        with suppress(OSError):
            is_old = time.time() - folder.stat().st_mtime > _KEPT_SECONDS
            if is_old and _ENTRY_NAME.fullmatch(folder.name) and _holds_only_our_files(folder):
                shutil.rmtree(folder)


def _holds_only_our_files(folder: Path) -> bool:
    return all(path.is_dir() or path.suffix in _OWN_SUFFIXES for path in folder.rglob("*"))
