"""A game as a log without tile ids tells it. Readers make a `Sketch`, and `completion` a `Game`.

Tiles are faces here. Whatever passes the checks of this module is safe for compiled code.
"""

import datetime
import math
import re
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from etl.formats.ids import LogId
from etl.jit.records import Array, Record, dtype_of
from etl.mahjong.events import ANKAN, CHI, DAIMINKAN, PON, Player
from etl.mahjong.rules import EAST_SOUTH, NO_OPEN_TANYAO, NO_RED_FIVES, THREE_PLAYERS
from etl.mahjong.tiles import EAST, NONE, kind_of_face
from etl.mahjong.yaku import YAKU_NAMES

T = TypeVar("T")

UNSAID = -2
"""The log does not say, where NONE would be an answer."""

SEAT_WIND_YAKU, ROUND_WIND_YAKU = len(YAKU_NAMES), len(YAKU_NAMES) + 1
"""For a log that does not say which wind it was."""

_MAX_SCORE = 4_000_000  # the sum of the most rounds still fits a column
_MOST_REMEMBERED = 10_000
_TILES_NAMED = {CHI: 3, PON: 3, DAIMINKAN: 4, ANKAN: 4}


class Move(Record):
    """An `Event` by faces. The deals and the first indicator open a round, as there."""

    type: Annotated[int, "i1"]
    seat: Annotated[int, "i1"]
    face: Annotated[int, "i1"]  # of a call: the tile taken or added, or any of an ankan
    from_seat: Annotated[int, "i1"]  # NONE if the log does not say
    tsumogiri: Annotated[int, "i1"]  # 0 or 1; NONE if the log does not say
    used: Annotated[Array[int], 3, "i1"]  # the other faces of a meld


MOVE_BYTES = dtype_of(Move).itemsize
_pack = struct.Struct("8b").pack


def pack_move(type_: int, seat: int = NONE, face: int = NONE, tsumogiri: int = NONE) -> bytes:
    """The bytes of a `Move`."""
    return _pack(type_, seat, face, NONE, tsumogiri, NONE, NONE, NONE)


def pack_meld(type_: int, seat: int, faces: Sequence[int], from_seat: int = NONE) -> bytes:
    """The bytes of a chi, a pon, a daiminkan or an ankan. The called tile comes first."""
    kinds = sorted(map(kind_of_face, faces))
    if len(kinds) != _TILES_NAMED[type_]:
        raise BadValueError(f"the meld has {len(kinds)} tiles")
    low = kinds[0]
    is_run = low < EAST and low % 9 < 7 and kinds == [low, low + 1, low + 2]
    if not (is_run if type_ == CHI else low == kinds[-1]):
        raise BadValueError("these tiles make no such meld")
    return _pack(type_, seat, faces[0], from_seat, NONE, *(*faces[1:], NONE)[:3])


@dataclass(slots=True)
class Ending:
    """One win, or the end of a round that nobody won."""

    winner: int = NONE
    from_seat: int = NONE  # the winner on a tsumo; NONE if the log does not say
    face: int = NONE
    result: int = NONE  # if there is no winner
    tenpai: int = NONE  # a mask of seats
    deltas: list[int] | None = None
    scores: list[int] | None = None  # after the payments
    yaku: dict[int, int] = field(default_factory=dict)  # the han of each; NONE for a yakuman
    fu: int = NONE
    points: int = NONE
    limit: int = NONE
    pao_seat: int = UNSAID
    other_han: int = 0  # of the yaku that have no id; NONE for a yakuman
    # No reader sets these:
    repeats_last: bool = False  # the payments are the last round's
    borne_out: bool | None = None  # by the scores that follow


@dataclass(slots=True)
class RoundSketch:
    number: int
    honba: int
    sticks: int  # NONE if the log does not say
    scores: list[int] | None
    moves: bytes = b""
    ura: list[int] = field(default_factory=list)
    endings: list[Ending] = field(default_factory=list)
    dealt_fourteen: bool = False  # so the dealer's first draw is a fiction


@dataclass(slots=True)
class Sketch:
    """A rule is None if the log does not state it."""

    log_format: str
    players: list[Player]
    rounds: list[RoundSketch] = field(default_factory=list)
    is_cut_off: bool = False  # the text stops before the log does
    says_it_ended: bool = False
    log_id: LogId | None = None
    date: datetime.date | None = None
    site: str | None = None
    first_dealer: int = 0  # the log's seat that deals East 1; `completion` turns it to seat 0
    lobby: int | None = None
    type_bits: int = 0  # the rule bits other than those for the players and the next three
    east_only: bool | None = None
    red_fives: bool | None = None
    open_tanyao: bool | None = None
    reds_are_plain: bool = False  # Tenhou's JSON shows red fives in a tournament without them
    # Round, count of events after the deal, seat, and whether it is offline from then on.
    connections: list[tuple[int, int, int, bool]] = field(default_factory=list)

    def add_game_type(self, bits: int) -> None:
        """Take Tenhou's rule bits. A rule that the log has stated in words stands."""
        self.type_bits = bits & ~(THREE_PLAYERS | EAST_SOUTH | NO_RED_FIVES | NO_OPEN_TANYAO)
        self.reds_are_plain = bool(bits & NO_RED_FIVES)
        if self.east_only is None:
            self.east_only = not bits & EAST_SOUTH
        if self.red_fives is None or self.reds_are_plain:
            self.red_fives = not bits & NO_RED_FIVES
        if self.open_tanyao is None:
            self.open_tanyao = not bits & NO_OPEN_TANYAO


class BadValueError(Exception):
    """A value is not one that its format has. The reader knows where it stands."""


def bad_value(value: Any, what: str) -> BadValueError:
    return BadValueError(f"{what} is missing" if value is None else f"{value!r:.60} is not {what}")


def integer(value: Any, what: str, low: int, high: int) -> int:
    """Some writers put `3.0` or `"3"` for 3."""
    if type(value) is int and low <= value <= high:
        return value
    is_whole = isinstance(value, float | str) and re.fullmatch(r"-?\d{1,9}(\.0)?", str(value))
    if is_whole and low <= float(value) <= high:
        return int(float(value))
    raise bad_value(value, what)


def decimal(value: Any, what: str) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise bad_value(value, what)
    return number


def items(value: Any, what: str, least: int = 0, most: int = 1 << 30) -> list[Any]:
    if not isinstance(value, list) or not least <= len(value) <= most:
        raise bad_value(value, what)
    return value


class Lookup(dict[Any, T]):
    """Reads single values, and remembers them: a lookup is far quicker than a call."""

    def __init__(self, read: Callable[[Any], T]) -> None:
        self._read = read

    def __missing__(self, value: Any) -> T:
        result = self._read(value)
        if len(self) < _MOST_REMEMBERED:
            self[value] = result
        return result

    def each(self, values: Any, what: str, least: int = 0, most: int = 1 << 30) -> list[T]:
        try:
            if type(values) is list and least <= len(values) <= most:
                return list(map(self.__getitem__, values))
        except TypeError:  # a list or an object among them
            pass
        raise bad_value(values, what)


def _score(value: Any) -> int:
    score = integer(value, "a score", -_MAX_SCORE, _MAX_SCORE)
    if score % 100:
        raise bad_value(value, "a score in hundreds")
    return score


_SCORES = Lookup(_score)


def scores_of(values: Any, players: int) -> list[int]:
    """One for each of four seats. What follows, a dummy seat or chips, is dropped."""
    listed = values[:players] if type(values) is list else values
    return _SCORES.each(listed, "a score for each seat", players) + [0] * (4 - players)


def players_named(names: Any, count: int) -> list[Player]:
    listed = [*(names if isinstance(names, list) else ()), *[None] * count][:count]
    return [
        Player(None if name in (None, "") else _as_text(name), disconnected=None) for name in listed
    ]


def _as_text(name: Any) -> str:
    """JSON can spell half of a surrogate pair, which is no text."""
    return str(name).encode(errors="replace").decode()
