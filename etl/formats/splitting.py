"""Cutting a file of many games, in mjai or in Tenhou's JSON, into texts of one game each."""

import re
from collections.abc import Iterable, Iterator

from etl.formats.mjai.marks import game_starts, is_mjai
from etl.formats.tenhou_json.marks import LOG_KEY, continues, has_address
from etl.formats.text import as_utf8, starts_as_json, utf8_stream

_BRACE = re.compile(rb'"(?:[^"\\\n]|\\.)*"?|\n\{|[{}]')


def may_hold_many(head: bytes) -> bool:
    """Whether a file that starts with these bytes is worth giving to `split_games`."""
    head = as_utf8(head)
    return starts_as_json(head) or has_address(head)


def split_games(chunks: Iterable[bytes], limit: int) -> Iterator[bytes]:
    """The games in a stream of bytes. Anything that is not many games comes as one text.

    A text of more than `limit` bytes is cut off one byte after that.
    """
    rest, head = iter(chunks), b""
    for chunk in rest:
        head += chunk
        if len(head) > limit:
            break
    whole = head[: limit + 1]
    stream, head, is_short = utf8_stream(head, rest), as_utf8(head), len(whole) <= limit
    if not starts_as_json(head):
        games = _addresses(stream, limit) if has_address(head) else iter([whole])
    elif is_mjai(head):
        games = _mjai_games(stream, limit)
    elif len(LOG_KEY.findall(head)) > is_short:
        games = _objects(stream, limit)
    else:
        games = iter([whole])
    yield next(games, whole)
    yield from games


def _whole_lines(chunks: Iterable[bytes], limit: int) -> Iterator[bytes]:
    """The same bytes, cut at the ends of lines, unless a line is longer than `limit`."""
    pending = b""
    for chunk in chunks:
        pending += chunk
        end = pending.rfind(b"\n") + 1 or (len(pending) if len(pending) > limit else 0)
        yield pending[:end]
        pending = pending[end:]
    yield pending


def _mjai_games(chunks: Iterable[bytes], limit: int) -> Iterator[bytes]:
    game, has_started = b"", False
    for block in _whole_lines(chunks, limit):
        taken = 0
        for mark in game_starts(block):
            start = block.rfind(b"\n", 0, mark) + 1
            start = block.rfind(b"}{", start, mark) + 1 or start  # files joined by `cat`
            if has_started and start >= taken and starts_as_json(block[start:mark]):
                if game or start > taken:
                    yield (game + block[taken:start])[: limit + 1]
                game, taken = b"", start
            has_started = True
        game = (game + block[taken:])[: limit + 1]
    yield game


def _addresses(chunks: Iterable[bytes], limit: int) -> Iterator[bytes]:
    """Lines whose rounds follow one another make one game."""
    game = last = b""
    for block in _whole_lines(chunks, limit):
        for line in filter(has_address, block.splitlines()):
            if game and not continues(last, line):
                yield game
                game = b""
            game, last = (game + line + b"\n")[: limit + 1], line
    if game:
        yield game


def _objects(chunks: Iterable[bytes], limit: int) -> Iterator[bytes]:
    """The outermost objects. One that starts a line ends the last, even if that is broken."""
    pending, is_skipping = b"", False
    for chunk in chunks:
        pending += chunk
        if is_skipping:
            at = pending.find(b"\n{")
            pending, is_skipping = (pending[-1:], True) if at < 0 else (pending[at:], False)
        depth = start = 0
        for mark in _BRACE.finditer(pending):
            if mark[0] == b"\n{" and depth:
                yield pending[start : mark.start()][: limit + 1]
                depth = 0
            if mark[0] in (b"{", b"\n{"):
                start, depth = start if depth else mark.start(), depth + 1
            elif mark[0] == b"}" and depth:
                depth -= 1
                if depth == 0:
                    yield pending[start : mark.end()][: limit + 1]
        pending = pending[start:] if depth else pending[-1:].strip(b"}")
        if len(pending) > limit:
            yield pending[: limit + 1]
            pending, is_skipping = pending[-1:], True
    if not is_skipping and b"{" in pending:
        yield pending
