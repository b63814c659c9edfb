"""One writer at a time."""

import hashlib
import json
import socket
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from etl.errors import DatasetError
from etl.fs.folder import Folder
from etl.fs.remote import StoreError

LOCK = "_lock"

LEASE_SECONDS = 120.0
"""How long a bucket stays closed to other machines after its writer was last heard of."""

_SECONDS_OF_A_LOOK = 0.2  # `is_locked` holds the lock for a moment


@contextmanager
def locked(folder: Folder) -> Iterator[Callable[[], None]]:
    """Holds the folder. What it yields raises DatasetError if another writer has taken over."""
    lock = _lock_of(folder)
    try:
        lock.acquire(_SECONDS_OF_A_LOOK)
    except Timeout:
        raise DatasetError(f"Another run is writing to {folder}. Wait for it to end.") from None
    try:
        if folder.is_local:
            yield lambda: None
        else:
            with _leased(folder, _machine(lock)) as confirm:
                yield confirm
    finally:
        lock.release()


def is_locked(folder: Folder) -> bool:
    """Whether a run is writing to it at this moment."""
    lock = _lock_of(folder)
    try:
        if Path(lock.lock_file).exists():
            with suppress(PermissionError), lock.acquire(0):
                pass
    except Timeout:
        return True
    except OSError:  # nobody writes to a read-only disk
        return False
    if folder.is_local:
        return False
    _, machine, until = _lease_in(folder)
    return machine != _machine(lock) and until > time.time()


def _lock_of(folder: Folder) -> BaseFileLock:
    """A bucket's keeps out the other runs of this machine."""
    digest = hashlib.sha256(f"{Path.home()} {folder}".encode(errors="replace")).hexdigest()[:24]
    of_bucket = Path(tempfile.gettempdir(), f"mjlog-etl-{digest}.lock")
    return FileLock(folder.where(LOCK) if folder.is_local else of_bucket)


def _machine(lock: BaseFileLock) -> str:
    return f"{socket.gethostname()}:{Path(lock.lock_file).name}"


def _lease_in(folder: Folder) -> tuple[str, str, float]:
    """Its holder's token and machine, and its end."""
    try:
        token, machine, until = json.loads(folder.read(LOCK))
        return token, machine, float(until)
    except (FileNotFoundError, ValueError, TypeError):
        return "", "", 0.0


@contextmanager
def _leased(folder: Folder, machine: str) -> Iterator[Callable[[], None]]:
    """A bucket has no locks, so the writer keeps an object fresh that says who it is.

    A lease of this machine is a dead run's, since we hold the machine's own lock.
    """
    token, ended = uuid.uuid4().hex, threading.Event()

    def renew() -> None:
        folder.write(LOCK, json.dumps([token, machine, time.time() + LEASE_SECONDS]).encode())

    def confirm() -> None:
        with one_request:
            if _lease_in(folder)[0] != token:
                raise DatasetError(f"Another run has taken over {folder}, so this one stops.")

    def keep_fresh() -> None:
        while not ended.wait(LEASE_SECONDS / 4):
            with suppress(DatasetError, OSError):  # the next commit tells of it
                confirm()
                with one_request:
                    renew()

    one_request = threading.Lock()
    _, other_machine, until = _lease_in(folder)
    if other_machine != machine and until > time.time():
        raise DatasetError(
            f"Another run is writing to {folder}, from {other_machine.partition(':')[0]}. Wait for "
            f"it to end. If it was killed, try again in {until - time.time():.0f} seconds."
        )
    renew()
    thread = threading.Thread(target=keep_fresh, daemon=True)
    thread.start()
    try:
        yield confirm
    finally:
        ended.set()
        # A store that has just stopped the run is not waited for a second time.
        if not isinstance(sys.exception(), StoreError):
            thread.join()
            with suppress(DatasetError, OSError):
                confirm()
                folder.remove([LOCK])
