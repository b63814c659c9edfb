"""The formats that are read: which one a text is in, and the game that it holds."""

import datetime
import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from etl.errors import LogError
from etl.formats.foreign import refuse_foreign_record
from etl.formats.ids import MAJSOUL_ID, LogId, find_log_id, majsoul_date
from etl.formats.mjai import read as mjai
from etl.formats.mjlog import read as mjlog
from etl.formats.mjlog.spelling import NOT_UTF8
from etl.formats.reconstruct.completion import complete_game
from etl.formats.reconstruct.sketch import Sketch
from etl.formats.tenhou_json import read as tenhou_json
from etl.formats.text import as_utf8
from etl.mahjong.events import Game
from etl.mahjong.rules import players_of, room_of

_SNIFFERS = {"mjai": mjai.sniff, "tenhou_json": tenhou_json.sniff, "mjlog": mjlog.sniff}
"""In the order of asking: a review in mjai's events may quote Tenhou's JSON too."""

_PREFACE = re.compile(rb"(?:.{0,200}\n){1,3}?(?=[\[{])")  # a comment, or a Markdown fence


class Header(NamedTuple):
    """What the filters ask about a game."""

    log_id: LogId | None
    players: int
    room: str | None
    date: datetime.date | None = None  # of a Mahjong Soul id


class OpenLog(NamedTuple):
    """A log whose header has been read.

    `read(keep_partial)` raises LogError for a game that is illegal, or that is not whole and not
    to be kept. Call it before opening the next log.
    """

    log_format: str
    header: Header
    read: Callable[[bool], Game]


class LogReader:
    """Opens one log after another. `length` and `site` stand in where a log settles neither."""

    def __init__(self, length: str | None = None, site: str | None = None) -> None:
        self.unknown_tags: Counter[str] = Counter()
        self._length, self._site = length, site
        self._mjlog = mjlog.MjlogReader(self.unknown_tags)

    def open(self, data: bytes, file_name: str) -> OpenLog:
        """Raises LogError if the text is broken, hides tiles, or is no log that is read."""
        openers: dict[str, Callable[[bytes, str], OpenLog]] = {
            "mjai": partial(self._open_sketch, mjai.read),
            "tenhou_json": partial(self._open_sketch, tenhou_json.read),
            "mjlog": self._open_mjlog,
        }  # not kept, or the cycle would hold each shard's buffers until a collection
        try:
            return openers[format_of(data)](data, file_name)
        except LogError:
            _refuse_lookalike(data)
            raise

    def _open_mjlog(self, data: bytes, file_name: str) -> OpenLog:
        log_id = find_log_id(file_name)
        rule_bits, lobby = self._mjlog.scan(data)
        if lobby is None and log_id:
            lobby = log_id.lobby

        def read(keep_partial: bool) -> Game:
            game = self._mjlog.game(keep_partial)
            game.lobby = lobby
            return game

        header = Header(log_id, players_of(rule_bits), room_of(rule_bits, lobby))
        return OpenLog("mjlog", header, read)

    def _open_sketch(self, read: Callable[[bytes], Sketch], data: bytes, file_name: str) -> OpenLog:
        sketch = read(as_utf8(data))
        _add_what_the_id_says(sketch, file_name)
        sketch.site = sketch.site or self._site
        room = room_of(sketch.type_bits, sketch.lobby)
        header = Header(sketch.log_id, len(sketch.players), room, sketch.date)
        return OpenLog(sketch.log_format, header, partial(complete_game, sketch, self._length))


def format_of(data: bytes) -> str:
    """The format that a text is meant to be in. mjlog's reader says why any other is no log."""
    return "mjlog" if data.startswith(b"<") else _sniffed(as_utf8(data)) or "mjlog"


def _sniffed(text: bytes) -> str | None:
    return next((name for name, sniff in _SNIFFERS.items() if sniff(text)), None)


def may_be_log(head: bytes) -> bool:
    """Whether a file that starts with these bytes could be a log, in any encoding."""
    text = head.replace(b"\0", b"")
    return not text.strip() or _sniffed(text) is not None


def check_is_log(data: bytes) -> None:
    """Raises ForeignFileError or another LogError for a text in no format. It compiles nothing."""
    if format_of(data) == "mjlog":
        from etl.formats.mjlog.document import load_root  # most runs never load lxml

        _refuse_lookalike(data)
        load_root(data)


def _refuse_lookalike(data: bytes) -> None:
    """Raise a better error than a reader's, for a text that holds a game which none can reach."""
    text = as_utf8(data)
    refuse_foreign_record(text)
    if text[:8].count(0) >= 4 and _sniffed(text[: 1 << 16].replace(b"\0", b"")):
        raise LogError("malformed", NOT_UTF8) from None  # UTF-16 or UTF-32, with no BOM
    preface = None if _sniffed(text) else _PREFACE.match(text)
    if preface and _sniffed(text[preface.end() :]):
        cause = "other text stands before the JSON of the log; remove it"
        raise LogError("malformed", cause) from None


def _add_what_the_id_says(sketch: Sketch, file_name: str) -> None:
    """A Tenhou id holds the game's type and lobby. What the log itself says comes first."""
    if sketch.log_id is None and sketch.site != "majsoul" and (log_id := find_log_id(file_name)):
        sketch.log_id = log_id
        sketch.add_game_type(log_id.rule_bits)
    if sketch.log_id:
        sketch.site = "selfplay" if sketch.site == "selfplay" else "tenhou"
        sketch.lobby = sketch.log_id.lobby or sketch.lobby or 0
    elif MAJSOUL_ID.search(file_name):
        sketch.site, sketch.date = "majsoul", sketch.date or majsoul_date(file_name)
