"""From one file to the logs in it: through compression, archives, databases and joined games."""

import io
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from itertools import chain, islice
from typing import IO, Any

from etl.formats.splitting import may_hold_many, split_games
from etl.sources import databases, tars, zips
from etl.sources.allowance import Allowance, BombError
from etl.sources.compression import (
    HEAD_BYTES,
    fast_zlib,
    file_of,
    head_of,
    is_compressed,
    pieces_of,
    unpack,
    unpacked,
)
from etl.sources.folders import LocalFiles
from etl.sources.log import (
    DAMAGE,
    HELD,
    MAX_LOG_BYTES,
    DamageError,
    Holder,
    Item,
    Listed,
    Log,
    Member,
    Oversized,
    Reopen,
    cause_of,
)

MAX_DEPTH = 3
"""How many archives a log may be inside. A database counts as one; compression does not."""

KEPT_BYTES = 32 << 20
"""A tar or an inner archive up to this size is held in memory, not read twice or put on disk."""

_START_BYTES = 1 << 16


class _Kind(Enum):
    ZIP = auto()
    DATABASE = auto()
    TAR = auto()
    GAMES = auto()


def _kind_of(head: bytes) -> _Kind | None:
    """None for a single log, or for something that holds none."""
    if tars.is_tar(head):
        return _Kind.TAR
    if head.startswith(b"<"):
        return None
    if head.startswith(zips.MAGIC):
        return _Kind.ZIP
    if head.startswith(databases.MAGIC):
        return _Kind.DATABASE
    return _Kind.GAMES if may_hold_many(head) else None


class Pipe:
    """The holder of an input that can be read only once, and here. Its locator is its pieces."""

    def read(self, locators: Sequence[Iterable[bytes]]) -> Iterator[bytes]:
        return (file_of(pieces).read(MAX_LOG_BYTES + 1) for pieces in locators)


def list_large(item: Item, in_place: bool, verify: bool = True) -> Iterator[Listed]:
    """All that lies in a large file or object, at any depth, as small items.

    With `in_place`, the members of a zip, a plain tar or a database stay where they are, for any
    process to read. All others come with their bytes. `verify` is that of `Scanner`.
    """
    holder: Any = item.holder
    opener = _Opener(item, in_place, verify)
    if isinstance(holder, Pipe):
        return opener.guarded(opener.stream(opener.allowance.earning(item.locator)))
    return opener.guarded(opener.stored(partial(holder.open, item.locator)))


def list_small(item: Item, stored: bytes) -> Iterator[Listed]:
    """The same for a small one that has been read."""
    opener = _Opener(item, in_place=isinstance(item.holder, LocalFiles))
    return opener.guarded(opener.data(stored))


def single_log(stored: bytes) -> bytes | None:
    """The usual case, with one unpacking. None if it needs a closer look."""
    with suppress(*DAMAGE):
        data = unpack(stored, strict=True)
        kind = _kind_of(data[:HEAD_BYTES])
        if kind is None and len(data) <= MAX_LOG_BYTES:
            return data
        if kind is _Kind.GAMES and len(data) <= MAX_LOG_BYTES:
            games = list(islice(split_games([data], MAX_LOG_BYTES), 2))
            return None if len(games) > 1 else b"".join(games)
    return None


class _Opener:
    """Lists one item. Each large member gets an opener of its own."""

    def __init__(self, item: Item, in_place: bool, verify: bool = True) -> None:
        self._item, self._place = item, item.place
        self._in_place, self._verify = in_place, verify
        self.allowance = Allowance(item.size, item.allowance)

    def guarded(self, listed: Iterator[Listed]) -> Iterator[Listed]:
        """A failure loses this item alone."""
        try:
            yield from listed
        except DAMAGE as error:
            yield self._place.unreadable(error)
        except BombError as error:
            yield self._place.end(str(error), "too_large")

    def stored(self, reopen: Reopen) -> Iterator[Listed]:
        with reopen() as file:
            start = file.read(MAX_LOG_BYTES + 1)
            if kind := self._kind(start):
                yield from self._container(kind, file, reopen if self._in_place else None)
            else:
                yield self._whole(start)

    def data(self, data: bytes) -> Iterator[Listed]:
        if kind := self._kind(data):
            yield from self._container(kind, io.BytesIO(data), None)
        else:
            yield self._whole(data)

    def stream(self, pieces: Iterable[bytes]) -> Iterator[Listed]:
        """Something that can be read only once."""
        file = file_of(pieces)
        start = file.read(MAX_LOG_BYTES + 1)
        pieces = chain([start], pieces_of(file))
        if len(start) <= MAX_LOG_BYTES or (kind := self._kind(start)) is None:
            yield from self.data(start)
        elif kind in (_Kind.TAR, _Kind.GAMES) and not (self._item.depth or is_compressed(start)):
            yield from self._in_order(kind, pieces, False, None)  # no checksum follows
        else:
            with tempfile.SpooledTemporaryFile(KEPT_BYTES) as copy:
                self._copy(pieces, copy)
                yield from self._container(kind, copy, None)

    def _kind(self, start: bytes) -> _Kind | None:
        try:
            kind = _kind_of(head_of(start))
        except DAMAGE as error:
            if len(start) > MAX_LOG_BYTES and isinstance(error, OSError):
                raise
            return None  # opening it as a log says what is wrong
        if kind not in (None, _Kind.GAMES) and self._item.depth >= MAX_DEPTH:
            raise OSError(f"it is an archive inside {MAX_DEPTH} others; unpack the outer one first")
        return kind

    def _whole(self, data: bytes) -> Listed:
        """The item as one log."""
        if len(data) > MAX_LOG_BYTES:
            return Log(*self._place, Oversized(data[:_START_BYTES]))
        return Item(*self._place, len(data), HELD, data, is_log=True)

    def _container(self, kind: _Kind, file: IO[bytes], reopen: Reopen | None) -> Iterator[Listed]:
        file.seek(0)
        is_packed = is_compressed(file.read(8))
        file.seek(0)
        is_local = isinstance(self._item.holder, LocalFiles)
        if kind in (_Kind.TAR, _Kind.GAMES) and is_packed:
            yield from self._in_order(kind, *self._verified(file), None)
        elif kind in (_Kind.TAR, _Kind.GAMES):
            yield from self._in_order(kind, pieces_of(file), False, reopen)
        elif kind is _Kind.ZIP and not is_packed:
            yield from self._members(zips.members(file, self._place), reopen and zips.Zip(reopen))
        elif is_local and not is_packed:
            # It is never skipped whole, since a database in WAL mode changes under one stamp.
            self._place = self._place._replace(stamp="")
            yield from self._rows(self._item.locator, self._in_place)
        else:
            with tempfile.TemporaryDirectory(prefix="mjlog-etl-") as folder:
                with open(path := os.path.join(folder, "copy"), "w+b") as copy:
                    self._copy(unpacked(pieces_of(file), self.allowance.spend_unpacking), copy)
                    if kind is _Kind.ZIP:
                        yield from self._members(zips.members(copy, self._place), None)
                if kind is _Kind.DATABASE:
                    yield from self._rows(path, in_place=False)

    def _copy(self, pieces: Iterable[bytes], copy: IO[bytes]) -> None:
        for piece in self.allowance.spending(pieces):
            try:
                copy.write(piece)
            except OSError as error:
                why = cause_of(error)
                raise OSError(f"copying it to the temporary folder failed: {why}") from None
        copy.flush()

    def _verified(self, file: IO[bytes]) -> tuple[Iterator[bytes], bool]:
        """The pieces, and whether they are cut off.

        A checksum comes last, so a file is unpacked to its end before any of it is used.
        """
        pieces = unpacked(pieces_of(file), self.allowance.spend_unpacking)
        if not self._verify:
            return pieces, False
        kept: list[bytes] = []
        size, cut = 0, None
        try:
            for piece in pieces:
                size += len(piece)
                if size <= KEPT_BYTES:
                    kept.append(piece)
        except EOFError as error:
            cut = str(error)
        except OSError as error:
            why = "any log in it may have been altered, so none was used"
            raise OSError(f"{cause_of(error)}; {why}") from None
        file.seek(0)
        pieces = _replayed(kept, cut) if size <= KEPT_BYTES else unpacked(pieces_of(file))
        return pieces, cut is not None

    def _in_order(
        self, kind: _Kind, pieces: Iterable[bytes], is_cut: bool, reopen: Reopen | None
    ) -> Iterator[Listed]:
        if kind is _Kind.TAR:
            members = tars.members(pieces, self._place, is_cut)
            return self._members(members, reopen and tars.PlainTar(reopen))
        return self._games(self.allowance.spending(pieces))

    def _rows(self, path: str, in_place: bool) -> Iterator[Listed]:
        try:
            rows = databases.members(path, self._place)
            yield from self._members(rows, databases.Database(path) if in_place else None, True)
        except databases.NotLogsError:
            yield self._whole(b"another program's database")

    def _members(
        self, members: Iterator[Member], holder: Holder | None, are_logs: bool = False
    ) -> Iterator[Listed]:
        """Small ones are left in the holder, if there is one."""
        damage, depth = None, self._item.depth + 1
        try:
            for place, size, locator, read in members:
                share = self.allowance.share_for(size)
                item = Item(*place, size, holder or HELD, locator, depth, share, are_logs)
                if holder and not item.is_large:
                    yield item
                    continue
                try:
                    content = read()
                except DAMAGE as error:
                    yield place.unreadable(error)
                    continue
                if isinstance(content, bytes):
                    yield Item(*place, size, HELD, content, depth, share, are_logs)
                else:
                    inner = _Opener(item, False, self._verify)
                    yield from inner.guarded(inner.stream(content))
                    self.allowance.spend(min(inner.allowance.spent, share))
        except DamageError as error:
            damage = str(error)
        yield self._place.end(damage)

    def _games(self, pieces: Iterable[bytes]) -> Iterator[Listed]:
        faults: list[Exception] = []
        games = split_games(_until_damage(pieces, faults), MAX_LOG_BYTES)
        first = list(islice(games, 2))
        if len(first) > 1:
            yield from self._members(self._numbered(chain(first, games), faults), None, True)
        elif faults:
            raise faults[0]
        else:
            yield self._whole(b"".join(first))

    def _numbered(self, games: Iterator[bytes], faults: list[Exception]) -> Iterator[Member]:
        """Each game waits for the next, since the last one before any damage may be spoilt."""
        game: bytes | None = next(games)
        found = 0
        while game is not None:
            following = next(games, None)
            if following is None and faults:
                why = cause_of(faults[0])
                raise DamageError(f"what follows its first {found} games is lost: {why}")
            found += 1
            place = self._place.inside(str(found), f"{fast_zlib.crc32(game)}:{len(game)}")
            yield Member(place, len(game), None, game.__bytes__)
            game = following


def _replayed(pieces: list[bytes], cut: str | None) -> Iterator[bytes]:
    yield from pieces
    if cut is not None:
        raise EOFError(cut)


def _until_damage(pieces: Iterable[bytes], faults: list[Exception]) -> Iterator[bytes]:
    try:
        yield from pieces
    except DAMAGE as error:
        faults.append(error)
