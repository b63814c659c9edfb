"""One writer at a time."""

import hashlib
import json
import os
import socket
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from etl.errors import DatasetError
from etl.fs.folder import Bucket, Disk, Folder
from etl.fs.remote import StoreError

LOCK = "_lock"

LEASE_SECONDS = 120.0
"""How long a bucket stays closed to other machines after its writer was last heard of."""


def busy(folder: Folder) -> DatasetError:
    return DatasetError(f"Another run is writing to {folder}. Wait for it to end.")


@contextmanager
def locked(folder: Folder) -> Iterator[Callable[[], None]]:
    """Holds the folder. What it yields raises DatasetError if another writer has taken over."""
    if isinstance(folder, Disk):
        with _locked_file(folder.path / LOCK, folder):
            yield lambda: None
        return
    digest = hashlib.sha256(f"{Path.home()} {folder}".encode()).hexdigest()[:24]
    path = Path(tempfile.gettempdir(), f"mjlog-etl-{digest}.lock")
    with _locked_file(path, folder), _leased(folder, f"{socket.gethostname()}:{path}") as confirm:
        yield confirm


@contextmanager
def _locked_file(path: Path, folder: Folder) -> Iterator[None]:
    """The lock ends with the process, and not when other code in it closes the same file."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise busy(folder) from None
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _leased(folder: Bucket, machine: str) -> Iterator[Callable[[], None]]:
    """A bucket has no locks, so the writer keeps an object fresh that says who it is.

    A lease of this machine is a dead run's, since we hold the machine's own lock.
    """
    token, ended = uuid.uuid4().hex, threading.Event()

    def holder() -> tuple[str, str, float]:
        try:
            other_token, other_machine, until = json.loads(folder.read(LOCK))
            return other_token, other_machine, float(until)
        except (FileNotFoundError, ValueError, TypeError):
            return "", "", 0.0

    def renew() -> None:
        folder.write(LOCK, json.dumps([token, machine, time.time() + LEASE_SECONDS]).encode())

    def confirm() -> None:
        with one_request:
            if holder()[0] != token:
                raise DatasetError(f"Another run has taken over {folder}, so this one stops.")

    def keep_fresh() -> None:
        while not ended.wait(LEASE_SECONDS / 4):
            with suppress(DatasetError, OSError):  # the next commit tells of it
                confirm()
                with one_request:
                    renew()

    one_request = threading.Lock()
    _, other_machine, until = holder()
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
