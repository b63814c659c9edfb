"""The members of a tar, through `tarfile`, with the checks for damage that it lacks."""

import tarfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from etl.sources.compression import PIECE_BYTES, fast_zlib, file_of, pieces_of
from etl.sources.log import (
    DAMAGE,
    SMALL_BYTES,
    DamageError,
    Member,
    Place,
    Reopen,
    cause_of,
    printable,
)

_END_MARK = bytes(tarfile.BLOCKSIZE)
_MOST_AT_ONCE = 1 << 20
_FAULTS = (*DAMAGE, tarfile.TarError, ValueError, IndexError, RecursionError)


class PlainTar(NamedTuple):
    """A member is located by its offset, its size and its checksum."""

    reopen: Reopen

    def read(self, locators: Sequence[tuple[int, int, int]]) -> Iterator[bytes]:
        with self.reopen() as file:
            for offset, size, crc in locators:
                file.seek(offset)
                if fast_zlib.crc32(data := file.read(size)) != crc:
                    raise OSError("the tar changed while it was being read")
                yield data


def is_tar(head: bytes) -> bool:
    if head.startswith((b"ustar\0", b"ustar  \0"), 257):
        return True
    if head.startswith(bytes(8), 257):  # the first form of tar has no mark, only its checksum
        with suppress(tarfile.HeaderError):
            return bool(tarfile.TarInfo.frombuf(head, "utf-8", "surrogateescape"))
    return False


class _Onward:
    """Pieces as the file that `tarfile` reads."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._file, self._position = file_of(pieces), 0
        self.last_read = b""

    def tell(self) -> int:
        return self._position

    def seekable(self) -> bool:
        return False

    def seek(self, position: int) -> None:
        if position < self._position:
            raise OSError("a tar header is damaged: its size is negative")
        while position > self._position and self.read(min(position - self._position, PIECE_BYTES)):
            pass

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _MOST_AT_ONCE:  # `tarfile` would read a name of any length
            raise OSError("a tar header is damaged: it is far too long")
        self.last_read = self._file.read(size)
        self._position += len(self.last_read)
        return self.last_read

    def require_end(self) -> None:
        """`tarfile` takes a damaged header for the end of the archive."""
        if len(self.last_read) < len(_END_MARK):
            raise EOFError("it ends without an end mark")
        if self.last_read != _END_MARK:
            raise OSError("a tar header is damaged")
        if any(piece.strip(b"\0") for piece in pieces_of(self._file)):
            raise OSError("there is data after an end mark or a zeroed header")


def members(pieces: Iterable[bytes], archive: Place, is_cut: bool) -> Iterator[Member]:
    """Raises DamageError after the last sound member, if the tar is damaged.

    `is_cut` says that the tar's compression ends early. A flipped bit near the end can look like
    that, so then a member counts only if a sound header follows it.
    """
    file: Any = _Onward(pieces)
    found, last = 0, ""
    try:
        tar: Any = tarfile.TarFile(fileobj=file, encoding="utf-8")
        following = tar.next()
        while info := following:
            tar.members.clear()
            name = info.name.removeprefix("./")
            member = _member(tar, info, name, archive) if info.isfile() else None
            if is_early := is_cut and info.size <= SMALL_BYTES and not info.issparse():
                following = tar.next()
                if following is None and file.last_read != _END_MARK:
                    break
            if member:
                yield member
                found, last = found + 1, name
            following = following if is_early else tar.next()
        file.require_end()
    except _FAULTS as error:
        where = f"after {found} files, the last {last}" if found else "before its first file"
        message = f"the tar is damaged {where}, and what follows is lost: {cause_of(error)}"
        raise DamageError(printable(message)) from None


def _member(tar: Any, info: tarfile.TarInfo, name: str, archive: Place) -> Member:
    if info.size > SMALL_BYTES or info.issparse():
        size = max(info.size, SMALL_BYTES + 1)
        return Member(archive.inside(name, ""), size, None, partial(_pieces, tar, info))
    data: bytes = tar.fileobj.read(info.size)
    if len(data) < info.size:
        raise EOFError(f"it ends inside {name}")
    crc = fast_zlib.crc32(data)
    place = archive.inside(name, f"{crc}:{info.size}")
    return Member(place, info.size, (info.offset_data, info.size, crc), data.__bytes__)


def _pieces(tar: tarfile.TarFile, info: tarfile.TarInfo) -> Iterator[bytes]:
    try:
        yield from pieces_of(tar.extractfile(info))
    except tarfile.TarError:
        raise EOFError("the tar ends inside it") from None
