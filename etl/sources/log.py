"""What scanning finds: items still to be read, single logs, and the end of each archive."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any, NamedTuple, Protocol

MAX_LOG_BYTES = 4 << 20

SMALL_BYTES = 256 << 10
"""A file up to this size is expected to be one log. A larger one is looked into first."""


class InMemory(NamedTuple):
    data: bytes  # it may be compressed

    def read(self) -> bytes:
        return self.data


class Oversized(NamedTuple):
    """A file too large to be a log. Its start is kept, to tell whether it was meant as one."""

    start: bytes

    def read(self) -> bytes:
        return self.start.ljust(MAX_LOG_BYTES + 1)


class Unreadable(NamedTuple):
    cause: str

    def read(self) -> bytes:
        raise OSError(self.cause)


class Log(NamedTuple):
    source: str  # as the tables show it: from the name of the input on
    key: str  # the same for this input in every run, from any working folder
    stamp: str  # changes when the content does; empty if there is no telling
    named: bool  # the user named this very file, so it is meant to be a log
    reader: InMemory | Oversized | Unreadable


class ArchiveEnd(NamedTuple):
    """Follows the logs of an archive, a database or a file of many games."""

    source: str
    key: str
    stamp: str  # empty unless an unchanged archive may be skipped whole
    damage: str | None  # what was lost, beyond single members
    code: str = "unreadable"  # of the damage


class Holder(Protocol):
    """What items lie in, such as a zip. It holds nothing open, so it can be sent to a worker."""

    def read(self, locators: Sequence[Any]) -> Iterator[bytes]:
        """The stored bytes of each, cut off just past MAX_LOG_BYTES. Raises one of DAMAGE."""


class Held:
    """The holder of items that carry their bytes as their locator."""

    def read(self, locators: Sequence[bytes]) -> Iterator[bytes]:
        return iter(locators)


HELD = Held()


class Item(NamedTuple):
    """A file, an object, a member or a row that has not been read. It starts as a Place does."""

    source: str
    key: str
    stamp: str
    named: bool
    size: int
    holder: Holder
    locator: Any  # where in the holder
    depth: int = 0  # how many archives it is inside
    allowance: int | None = None  # its share of what the archive around it may unpack to
    is_log: bool = False  # it is not to be opened as an archive

    @property
    def is_large(self) -> bool:
        return self.size > SMALL_BYTES and not self.is_log

    @property
    def place(self) -> "Place":
        return Place(*self[:4])


Found = Iterator[Log | ArchiveEnd]
Listed = Item | Log | ArchiveEnd

Reopen = Callable[[], IO[bytes]]
"""Opens a file or an object again, in any process."""


class Place(NamedTuple):
    """Where something was found, before it is known to be a log. The fields are those of Log."""

    source: str
    key: str
    stamp: str
    named: bool

    def inside(self, name: str, stamp: str) -> "Place":
        name = printable(name)
        return Place(f"{self.source}/{name}", f"{self.key}/{name}", stamp, False)

    def unreadable(self, error: BaseException) -> Log:
        return Log(*self, Unreadable(printable(cause_of(error))))

    def end(self, damage: str | None, code: str = "unreadable") -> ArchiveEnd:
        return ArchiveEnd(self.source, self.key, self.stamp, damage, code)


class Member(NamedTuple):
    """A file in an archive, or a row of a database."""

    place: Place
    size: int
    locator: Any
    # Whole if it is small, else in pieces. It must be called before the next member is asked for.
    read: Callable[[], bytes | Iterator[bytes]]


DAMAGE = (OSError, EOFError)
"""What reading a damaged or missing file raises. EOFError means that it is only cut off."""


class DamageError(Exception):
    """The rest of an archive is lost. The message says where and why."""


def key_of_folder(folder: str) -> str:
    """A dataset may be passed on, so it holds a hash in place of the user's full path."""
    return hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]


def stamp_of(size: int, mtime_ns: int, named: bool) -> str:
    """A file that was ignored in a folder is refused once it is named, so that counts too."""
    return f"{size}:{mtime_ns}!" if named else f"{size}:{mtime_ns}"


def cause_of(error: BaseException) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)


def printable(name: str) -> str:
    """A file name that UTF-8 can hold, whatever bytes it had on disk."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()
