"""The formats other than mjlog: which one a text is in, and the game that it holds."""

import re
from typing import NamedTuple

from etl.errors import LogError
from etl.formats.ids import LogId, find_log_id
from etl.formats.mjai import read as mjai
from etl.formats.reconstruct.completion import complete_game
from etl.formats.reconstruct.sketch import MAJSOUL_ID, Sketch
from etl.formats.tenhou_json import read as tenhou_json
from etl.formats.text import as_utf8, starts_as_json
from etl.mahjong.events import Game
from etl.mahjong.rules import EAST_SOUTH, NO_OPEN_TANYAO, NO_RED_FIVES, THREE_PLAYERS, room_of

_READERS = (mjai, tenhou_json)  # a review in mjai's events may quote Tenhou's JSON too

_PREFACE = re.compile(rb"(?:.{0,200}\n){1,3}?(?=[\[{])")  # a comment, or a Markdown fence
_MAJSOUL_PROTOBUF = re.compile(
    rb"[\0-\x1f]\.?lq\.(?:GameDetailRecords|RecordNewRound|ResGameRecord)"
)
_MAJSOUL_DUMP = re.compile(rb'"\.?(?:lq\.)?(?:GameDetailRecords|RecordNewRound|RecordDiscardTile)"')
_MAJSOUL_MESSAGE = (
    "this is one of Mahjong Soul's own records; save the game as Tenhou's JSON or as mjai instead"
)


class Header(NamedTuple):
    """What the filters ask about a game."""

    log_id: LogId | None
    players: int
    room: str | None


class OtherLog:
    """One game that has been read, and not yet replayed."""

    def __init__(self, sketch: Sketch) -> None:
        self._sketch = sketch
        self.log_format = sketch.log_format
        room = room_of(sketch.type_bits, sketch.lobby)
        self.header = Header(sketch.log_id, len(sketch.players), room)

    def read(self, keep_partial: bool) -> Game:
        """Raises LogError for a game that is illegal, or that is not whole and not to be kept."""
        return complete_game(self._sketch, keep_partial)


def sniff(head: bytes) -> bool:
    """Whether a file that starts with these bytes is in one of these formats."""
    text = head.replace(b"\0", b"")
    return any(reader.sniff(text) for reader in _READERS)


def format_of(data: bytes) -> str:
    """The format that a text is meant to be in, though it cannot be read."""
    text = as_utf8(data)
    return "mjai" if mjai.sniff(text) else "tenhou_json" if sniff(text) else "mjlog"


def open_other(data: bytes, file_name: str) -> OtherLog | None:
    """The game in a text, or None if it is in none of these formats.

    Raises LogError if the text is broken, hides tiles, or is one of Mahjong Soul's own records.
    """
    if data.startswith(b"<"):
        return None
    text = as_utf8(data)
    for reader in _READERS:
        if reader.sniff(text):
            sketch = reader.read(text)
            _add_what_the_id_says(sketch, file_name)
            return OtherLog(sketch)
    if (preface := _PREFACE.match(text)) and sniff(text[preface.end() :]):
        raise LogError("malformed", "other text stands before the JSON of the log; remove it")
    if (_MAJSOUL_DUMP if starts_as_json(text) else _MAJSOUL_PROTOBUF).search(text):
        raise LogError("not_mjlog", _MAJSOUL_MESSAGE)
    return None


def _add_what_the_id_says(sketch: Sketch, file_name: str) -> None:
    """A Tenhou id holds the game's type and lobby. What the log itself says comes first."""
    if sketch.log_id is None and sketch.site != "majsoul":
        sketch.log_id = find_log_id(file_name)
    if sketch.log_id is None:
        sketch.site = "majsoul" if MAJSOUL_ID.search(file_name) else sketch.site
        return
    bits = sketch.log_id.rule_bits
    sketch.site, sketch.lobby = "tenhou", sketch.log_id.lobby or sketch.lobby or 0
    sketch.type_bits = bits & ~(THREE_PLAYERS | EAST_SOUTH | NO_RED_FIVES | NO_OPEN_TANYAO)
    if sketch.east_only is None:
        sketch.east_only = not bits & EAST_SOUTH
    if sketch.red_fives is None:
        sketch.red_fives = not bits & NO_RED_FIVES
    if sketch.open_tanyao is None:
        sketch.open_tanyao = not bits & NO_OPEN_TANYAO
