"""gzip, bz2, xz and zstd, recognised by content and unpacked a bounded piece at a time."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import chain
from typing import IO, Any

from etl.sources.log import DAMAGE, MAX_LOG_BYTES

zstd: Any = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
try:  # nearly twice as fast, but not built for every processor
    fast_zlib: Any = import_module("isal.isal_zlib")
except ImportError:
    fast_zlib = zlib

PIECE_BYTES = 1 << 18

HEAD_BYTES = 512
"""Enough of a file's start to tell what kind it is."""

GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_ZSTD_NOTES = [bytes([0x50 + kind, 0x2A, 0x4D, 0x18]) for kind in range(16)]  # as of pzstd
_OPENERS: dict[bytes, Callable[[Any], Any]] = {
    GZIP: gzip.open,
    b"\xfd7zXZ\0": partial(lzma.open, format=lzma.FORMAT_XZ),
    **dict.fromkeys([_ZSTD, *_ZSTD_NOTES], zstd.open),
    **{b"BZh%d" % level: bz2.open for level in range(10)},
}
_MAGICS = tuple(_OPENERS)
_MAX_LAYERS = 5
BAD_DATA = (zlib.error, fast_zlib.error, lzma.LZMAError, zstd.ZstdError)


class _TrailingDataError(EOFError):
    """Compressed files may be joined end to end, so this can be one whose start is damaged."""

    def __str__(self) -> str:
        return "something else follows the compressed data"


class _Pieces(io.RawIOBase):
    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces, self._held = filter(None, pieces), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        held = self._held or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(held))
        buffer[:size], self._held = held[:size], held[size:]
        return size


class _Source(io.BufferedReader):
    """What a codec reads. bz2 and lzma stop in silence at data that is not theirs."""

    _last_read = b""

    def read(self, size: int | None = -1) -> bytes:
        self._last_read = super().read(size)
        return self._last_read

    def is_used_up(self) -> bool:
        """Tapes and some tar programs pad with zeros."""
        rest = chain([self._last_read[-4:]], pieces_of(self))
        return not any(piece.strip(b"\0") for piece in rest)


def file_of(pieces: Iterable[bytes]) -> IO[bytes]:
    """Large files are passed on as pieces, so that memory does not grow with them."""
    return io.BufferedReader(_Pieces(pieces))


def pieces_of(file: Any) -> Iterator[bytes]:
    """From where the file stands to its end. `read` would drop what it had when it met damage."""
    return iter(partial(file.read1, PIECE_BYTES), b"")


def is_compressed(head: bytes) -> bool:
    return head.startswith(_MAGICS)


def unpack(data: bytes, strict: bool = False) -> bytes:
    """The bytes under all layers of compression, cut off just past MAX_LOG_BYTES.

    Raises one of DAMAGE; with `strict`, also if other data follows the compressed data.
    """
    for _ in range(_MAX_LAYERS):
        if not is_compressed(data) or len(data) > MAX_LOG_BYTES:
            break
        data = _in_one_call(data) or _in_pieces(data, strict)
    return data


def _in_one_call(data: bytes) -> bytes | None:
    """The usual log, a single whole frame of gzip or zstd, in half the time of a file object."""
    if data.startswith((GZIP, _ZSTD)):
        codec = fast_zlib.decompressobj(31) if data.startswith(GZIP) else zstd.ZstdDecompressor()
        with suppress(*BAD_DATA):
            content: bytes = codec.decompress(data, MAX_LOG_BYTES + 1)
            if codec.eof and not codec.unused_data:
                return content
    return None


def _in_pieces(data: bytes, strict: bool) -> bytes:
    content = bytearray()
    with suppress(*(() if strict else [_TrailingDataError])):
        for piece in _layer(data, [], lambda size: None):
            content += piece
            if len(content) > MAX_LOG_BYTES:
                break
    return bytes(content[: MAX_LOG_BYTES + 1])


def head_of(start: bytes) -> bytes:
    """The first bytes under all layers of compression. Raises one of DAMAGE."""
    return file_of(unpacked([start])).read(HEAD_BYTES)


def unpacked(
    pieces: Iterable[bytes], spend: Callable[[int], None] = lambda size: None
) -> Iterator[bytes]:
    """What lies under all layers of compression. `spend` hears of every piece of every layer."""
    for _ in range(_MAX_LAYERS):
        file = file_of(pieces)
        head = file.read(max(map(len, _MAGICS)))
        if not is_compressed(head):
            pieces = chain([head], pieces_of(file))
            break
        pieces = _layer(head, pieces_of(file), spend)
    yield from pieces


def _layer(head: bytes, rest: Iterable[bytes], spend: Callable[[int], None]) -> Iterator[bytes]:
    source = _Source(_Pieces(chain([head], rest)))
    open_ = next(open_ for magic, open_ in _OPENERS.items() if head.startswith(magic))
    try:
        for piece in pieces_of(open_(source)):
            spend(len(piece))
            yield piece
    except EOFError:
        raise EOFError("the compressed data is cut off") from None
    except (*DAMAGE, *BAD_DATA) as error:
        if "too much memory" in str(error):
            raise OSError("it was packed with zstd --long above 27; unpack it first") from None
        if "Not a gzipped file" in str(error) or "Unknown frame descriptor" in str(error):
            raise _TrailingDataError from None
        raise OSError(f"the compressed data is damaged ({error})") from None
    if not source.is_used_up():
        raise _TrailingDataError
