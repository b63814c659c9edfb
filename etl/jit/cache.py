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
from contextlib import contextmanager, suppress
from pathlib import Path

_KEPT_SECONDS = 30 * 24 * 3600  # since an entry was last used
_ENTRY_NAME = re.compile(r"\w+-[0-9a-f]{16}")
_OWN_SUFFIXES = {".code", ".lock", ".part", ".npz", ".nbc", ".nbi"}
_CHECKSUM_BYTES = 32


def cache_folder(name: str, *made_from: object) -> Path | None:
    """The entry for what is made from these values, or None if there can be none.

    An entry that exists is returned even if it cannot be written to.
    """
    digest = hashlib.sha256(repr((sys.version, *made_from)).encode()).hexdigest()
    try:
        folder = _cache_root() / f"{name}-{digest[:16]}"
        if folder.is_dir():
            with suppress(OSError):
                os.utime(folder)
        else:
            folder.mkdir(parents=True, exist_ok=True)
            _prune(folder.parent)
    except (OSError, RuntimeError):  # RuntimeError: no home folder
        return None
    return folder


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
    lock = None
    with suppress(ImportError, OSError):
        import fcntl

        lock = (folder / "filling.lock").open("ab")
        fcntl.flock(lock, fcntl.LOCK_EX)
    try:
        yield
    finally:
        if lock is not None:
            with lock, suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_UN)  # closing is not enough after a fork


def _cache_root() -> Path:
    if chosen := os.environ.get("MJLOG_ETL_CACHE"):
        return Path(chosen)
    if shared := os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME"):
        return Path(shared) / "mjlog-etl"
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "mjlog-etl"


def _prune(root: Path) -> None:
    """Remove the entries that have not been used for long. The root may hold other files too."""
    for folder in root.iterdir():
        with suppress(OSError):
            is_old = time.time() - folder.stat().st_mtime > _KEPT_SECONDS
            if is_old and _ENTRY_NAME.fullmatch(folder.name) and _holds_only_our_files(folder):
                shutil.rmtree(folder)


def _holds_only_our_files(folder: Path) -> bool:
    return all(path.is_dir() or path.suffix in _OWN_SUFFIXES for path in folder.rglob("*"))
