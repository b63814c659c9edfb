"""The members of a zip, found by its directory or, if that is damaged, by their own headers."""

import mmap
import shutil
import struct
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import IO, Any, NamedTuple

from etl.sources.compression import BAD_DATA, GZIP, file_of, pieces_of
from etl.sources.log import (
    DAMAGE,
    MAX_LOG_BYTES,
    SMALL_BYTES,
    DamageError,
    Member,
    Place,
    Reopen,
    cause_of,
)

zipfile: Any = import_module("zipfile" if sys.version_info >= (3, 14) else "backports.zstd.zipfile")

MAGIC = b"PK\x03\x04"

_LOCAL_HEADER = struct.Struct("<4s2xHH4xIIIHH")
_ENCRYPTED, _SIZES_FOLLOW, _UTF8_NAME = 0x1, 0x8, 0x800
_DESCRIPTOR = b"PK\x07\x08"
_ENTRY, _ENTRY_BYTES = b"PK\x01\x02", 46
_UNKNOWN_SIZE = 1 << 62
_GZIP_HEADER = GZIP + b"\x08" + bytes(7)
_SIP_BYTES = 64
_FAULTS = (*DAMAGE, zipfile.BadZipFile, NotImplementedError, ValueError, struct.error)

_Locator = tuple[str, int, int, int, int, int]
"""A member's name, offset, method, checksum, packed size and size."""


class Zip(NamedTuple):
    """Reads members without the directory, which a `ZipFile` would parse in every job."""

    reopen: Reopen

    def read(self, locators: Sequence[_Locator]) -> Iterator[bytes]:
        with self.reopen() as file:
            yield from (_read(file, locator) for locator in locators)


def members(file: IO[bytes], archive: Place) -> Iterator[Member]:
    """Raises DamageError after the last member, if the directory is damaged."""
    damage = None
    try:
        locators = _directory(file)
    except _FAULTS as error:
        locators = _salvage(file)
        damage = (
            f"the zip's directory is damaged or cut off ({cause_of(error)}); "
            f"{len(locators)} members were found without it, and any others are lost"
        )
    seen: set[str] = set()
    for locator in locators:
        name, offset, _, crc, _, size = locator
        if crc or not name.endswith("/"):
            place = archive.inside(name, f"{crc}:{size}")
            if name in seen:  # a zip can hold one name twice
                place = place._replace(key=f"{place.key}@{offset}")
            seen.add(name)
            read = _read if size <= SMALL_BYTES else _pieces
            yield Member(place, size, locator, partial(read, file, locator))
    if damage:
        raise DamageError(damage)


def _directory(file: IO[bytes]) -> list[_Locator]:
    """With checks for the damage that makes `zipfile` list too few members and raise nothing."""
    with zipfile.ZipFile(file) as listed:
        infos = listed.infolist()
    # In a zip that is cut off, it may find the directory of a zip inside.
    if min((info.header_offset for info in infos), default=None) != 0:
        raise zipfile.BadZipFile("it does not list the first member")
    locators = []
    for info in infos:
        if len(rest := info.extra + info.comment) >= _ENTRY_BYTES and _ENTRY in rest:
            raise zipfile.BadZipFile("one of its entries runs over the next")
        name = info.orig_filename.encode("utf-8" if info.flag_bits & _UTF8_NAME else "cp437")
        sizes = info.compress_size, info.file_size
        locators.append((_decoded(name), info.header_offset, info.compress_type, info.CRC, *sizes))
    return locators


def _read(file: IO[bytes], locator: _Locator) -> bytes:
    name, offset, method, crc, packed, size = locator
    if method == zipfile.ZIP_DEFLATED and packed <= MAX_LOG_BYTES // 2:
        _go_to_data(file, name, offset)  # as gzip, it is inflated and checked twice as fast
        return b"".join((_GZIP_HEADER, file.read(packed), struct.pack("<II", crc, size)))
    return file_of(_pieces(file, locator)).read(MAX_LOG_BYTES + 1)


def _pieces(file: IO[bytes], locator: _Locator) -> Iterator[bytes]:
    info = zipfile.ZipInfo()
    name, offset, info.compress_type, info.CRC, info.compress_size, info.file_size = locator
    _go_to_data(file, name, offset)
    source: Any = file
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Older releases of `zipfile` unpack all that they read, with no bound on memory.
        source = SimpleNamespace(read=lambda size: file.read(min(size, _SIP_BYTES)))
    try:
        yield from pieces_of(zipfile.ZipExtFile(source, "r", info))
    except NotImplementedError:
        method = zipfile.compressor_names.get(info.compress_type, info.compress_type)
        raise OSError(f"the zip method {method} is not supported; unpack the zip first") from None
    except (zipfile.BadZipFile, EOFError):
        raise OSError("it is damaged or cut off: its checksum in the zip does not match") from None
    except (*BAD_DATA, MemoryError) as error:
        raise OSError(f"the compressed data is damaged ({error})") from None


def _go_to_data(file: IO[bytes], name: str, offset: int) -> None:
    header = b""
    if offset < _UNKNOWN_SIZE:
        file.seek(offset)
        header = file.read(_LOCAL_HEADER.size)
    if len(header) < _LOCAL_HEADER.size or not header.startswith(MAGIC):
        raise OSError("its zip header is damaged")
    _, flags, _, _, _, _, name_size, extra_size = _LOCAL_HEADER.unpack(header)
    if flags & _ENCRYPTED:
        raise OSError("it is encrypted")
    # No checksum covers the name, and a game's id is taken from it.
    if _decoded(file.read(name_size + extra_size)[:name_size]) != name:
        raise OSError("the zip gives it two different names, so one of them is damaged")


def _decoded(name: bytes) -> str:
    """Names are UTF-8, but Japanese Windows writes Shift_JIS and marks it in no way."""
    for encoding in ("utf-8", "cp932"):
        with suppress(UnicodeError):
            return name.decode(encoding).replace("\\", "/")
    return name.decode("cp437").replace("\\", "/")


def _salvage(file: IO[bytes]) -> list[_Locator]:
    with ExitStack() as stack:
        try:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except (OSError, ValueError):  # it is in memory, or in a bucket
            copy = stack.enter_context(tempfile.TemporaryFile())
            file.seek(0)
            shutil.copyfileobj(file, copy)
            copy.flush()
            data = mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ)
        return list(_local_headers(stack.enter_context(data)))


def _local_headers(data: Any) -> Iterator[_Locator]:
    at, descriptor = data.find(MAGIC, 0), 0
    while 0 <= at <= len(data) - _LOCAL_HEADER.size:
        _, flags, method, crc, packed, size, name_size, extra = _LOCAL_HEADER.unpack_from(data, at)
        name_start = at + _LOCAL_HEADER.size
        body = name_start + name_size + extra
        if flags & _SIZES_FOLLOW:
            if 0 <= descriptor < body:
                descriptor = data.find(_DESCRIPTOR, body)
            if 0 <= descriptor <= len(data) - 8:
                (crc,) = struct.unpack_from("<I", data, descriptor + 4)
                packed, size = descriptor - body, _UNKNOWN_SIZE
        yield _decoded(data[name_start : name_start + name_size]), at, method, crc, packed, size
        # A whole member is stepped over, or a zip inside it would be found twice.
        is_whole = data[body + packed : body + packed + 2] == b"PK"
        at = data.find(MAGIC, body + packed if is_whole and size != _UNKNOWN_SIZE else body)
