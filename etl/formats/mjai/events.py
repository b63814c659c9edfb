"""The one parser of mjai's events, in any dialect: for logs, for the bot and for its answers.

A move comes as the bytes of a `Move`. A tile of a deal or a draw that is hidden has the face NONE.
"""

import datetime
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from etl.formats.ids import majsoul_date
from etl.formats.mjai.spelling import FACE_OF, HIDDEN, RESULT_OF_REASON, TYPE_OF
from etl.formats.reconstruct.sketch import (
    MOVE_BYTES,
    BadValueError,
    Ending,
    Move,
    bad_value,
    decimal,
    integer,
    items,
    pack_meld,
    pack_move,
    scores_of,
)
from etl.jit.records import offset_of
from etl.mahjong.events import (
    ANKAN,
    DAIMINKAN,
    DEAL,
    DISCARD,
    DORA,
    DRAW,
    KAKAN,
    KITA,
    NO_WIN,
    PENALTY,
    RON,
)
from etl.mahjong.rules import HAND_SIZE, STICK
from etl.mahjong.sites import SITES
from etl.mahjong.tiles import NONE, NORTH

_FACE_AT = offset_of(Move, "face")
_WINDS = {wind: index for index, wind in enumerate("ESWN")}
_LENGTHS = {  # the first key that says one counts
    "game_length": {"east": "east", "south": "south"},
    "kyoku_first": {"4": "east", "4.0": "east", "0": "south", "0.0": "south"},
    "gametype": {"tonpu": "east", "tonnan": "south"},
}
_FLAGS = {"True": True, "1": True, "False": False, "0": False}
_URA_KEYS = ("ura_markers", "uradora_markers", "uradora_marker")
_POINTS_OF_THREE = 3 * 35_000


class GameStart(NamedTuple):
    """None is what it does not say."""

    names: Any = None
    seat: int | None = None  # of the bot that is told
    site: str | None = None
    length: str | None = None
    red_fives: bool | None = None
    date: datetime.date | None = None


class RoundStart(NamedTuple):
    players: int
    wind: int
    rotation: int  # from 0: how often the deal has moved on in this wind
    dealer: int
    honba: int
    sticks: int  # NONE if it does not say
    scores: list[int] | None
    indicator: int
    deal: bytes  # as from `pack_deal`; empty if each hand follows as a `Haipai`


class Haipai(NamedTuple):
    seat: int
    tiles: Any


class Outcome(NamedTuple):
    ending: Ending
    ura: list[int]


class RoundEnd(NamedTuple):
    pass


class GameEnd(NamedTuple):
    scores: list[int] | None
    points: list[float] | None


class Chatter(NamedTuple):
    """An event that is no part of the game, such as `hello` or `none`."""

    name: str


Said = bytes | GameStart | RoundStart | Haipai | Outcome | RoundEnd | GameEnd | Chatter


class HiddenTileError(BadValueError):
    """A tile is `?` where it must be known."""


def loads(line: str | bytes) -> Any:
    """Raises BadValueError, as all here does."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BadValueError(f"broken JSON: {getattr(error, 'msg', 'unreadable')}") from None


def parse_event(event: Any, players: int) -> Said:
    """`players` is as the last `RoundStart` had it."""
    name = event.get("type") if isinstance(event, dict) else None
    if not isinstance(name, str):
        raise bad_value(event, "an event with a type")
    name = name.strip().lower()
    type_ = TYPE_OF.get(name)
    if type_ == RON or type_ == NO_WIN:
        return Outcome(_ending(event, type_, players), _ura(event))
    if type_ is not None:
        return _move(event, type_)
    if name == "start_game":
        return _game_start(event)
    if name == "start_kyoku":
        return _round_start(event)
    if name == "haipai":
        return Haipai(_seat(event.get("actor")), event.get("pais"))
    if name == "end_kyoku":
        return RoundEnd()
    if name == "end_game":
        return _game_end(event, players)
    if name != "none" and ("actor" in event or "dora_marker" in event):
        raise bad_value(name, "a type of move")
    return Chatter(name)


def pack_deal(hands: Sequence[Any], dealer: int, indicator: int) -> bytes:
    """The moves that open a round. If the dealer is dealt 14 tiles, the last counts as drawn."""
    deals, first_draw = [], b""
    for seat, hand in enumerate(hands):
        names = items(hand, "a hand of 13 tiles", HAND_SIZE, HAND_SIZE + (seat == dealer))
        faces = list(map(_face_or_hidden, names))
        deals += [pack_move(DEAL, seat, face) for face in faces[:HAND_SIZE]]
        if len(faces) > HAND_SIZE:
            first_draw = pack_move(DRAW, seat, faces[-1])
    return b"".join([*deals, pack_move(DORA, face=indicator), first_draw])


def faces_of(moves: bytes) -> Sequence[int]:
    return memoryview(moves).cast("b")[_FACE_AT::MOVE_BYTES]


def _face(name: Any) -> int:
    if name == HIDDEN:
        raise HiddenTileError(f"{HIDDEN!r} is not a tile")
    if not isinstance(name, str) or name not in FACE_OF:
        raise bad_value(name, "a tile")
    return FACE_OF[name]


def _face_or_hidden(name: Any) -> int:
    return NONE if name == HIDDEN else _face(name)


def _seat(value: Any, players: int = 4) -> int:
    return integer(value, "a seat", 0, players - 1)


def _game_start(event: dict[str, Any]) -> GameStart:
    site, date = event.get("site") if event.get("site") in SITES else None, None
    if isinstance(majsoul := event.get("majsoul"), dict):
        site, date = "majsoul", majsoul_date(str(majsoul.get("uuid")))
        event = event | {"game_length": majsoul.get("game_length")}
    lengths = (words.get(str(event.get(key))) for key, words in _LENGTHS.items())
    seat = event.get("id")  # some logs have the game's id there
    return GameStart(
        event.get("names"),
        seat if type(seat) is int and 0 <= seat < 4 else None,
        site,
        next(filter(None, lengths), None),
        _FLAGS.get(str(event.get("aka_flag"))),
        date,
    )


def _round_start(event: dict[str, Any]) -> RoundStart:
    hands = items(event.get("tehais", [None] * 4), "a hand for each seat", 3, 4)
    sticks, scores = event.get("kyotaku"), event.get("scores")
    sticks = NONE if sticks is None else integer(sticks, "a count of sticks", 0, 999)
    players = _players(hands, scores, sticks) if "tehais" in event else 4
    wind = _WINDS.get(str(event.get("bakaze")))
    if wind is None:
        raise bad_value(event.get("bakaze"), "a round wind")
    if "kyoku" in event:
        rotation = integer(event["kyoku"], "the number of a round", 1, players) - 1
        dealer = _seat(event.get("oya", rotation), players)
    else:
        rotation = dealer = _seat(event.get("oya"), players)
    indicator = _face(event.get("dora_marker"))
    return RoundStart(
        players,
        wind,
        rotation,
        dealer,
        integer(event.get("honba"), "a count of honba", 0, 999),
        sticks,
        None if scores is None else scores_of(scores, players),
        indicator,
        pack_deal(hands[:players], dealer, indicator) if "tehais" in event else b"",
    )


def _players(hands: list[Any], scores: Any, sticks: int) -> int:
    """Some writers give three players a fourth seat, with no tiles or with hidden ones."""
    hidden = [HIDDEN] * HAND_SIZE
    if len(hands) == 3 or not hands[3]:
        return 3
    if hands[3] != hidden:
        return 4
    if hidden not in hands[:3]:
        return 3
    points = [] if scores is None else scores_of(scores, 4)
    is_dummy = points[3:] == [0] and sum(points) + STICK * max(sticks, 0) == _POINTS_OF_THREE
    return 3 if is_dummy else 4


def _move(event: dict[str, Any], type_: int) -> bytes:
    if type_ == DORA:
        return pack_move(DORA, face=_face(event.get("dora_marker")))
    seat = _seat(event.get("actor"))
    if type_ == DRAW:
        return pack_move(DRAW, seat, _face_or_hidden(event.get("pai")))
    if type_ == KAKAN:
        return pack_move(KAKAN, seat, _face(event.get("pai")))
    if type_ == DISCARD:
        tsumogiri = event.get("tsumogiri")
        if tsumogiri not in (None, False, True):
            raise bad_value(tsumogiri, "true or false")
        said = NONE if tsumogiri is None else int(tsumogiri)
        return pack_move(DISCARD, seat, _face(event.get("pai")), said)
    if type_ == KITA:
        if _face(event.get("pai") or "N") != NORTH:
            raise bad_value(event["pai"], "a North")
        return pack_move(KITA, seat, NORTH)
    if type_ > ANKAN:
        return pack_move(type_, seat)
    faces = list(map(_face, items(event.get("consumed"), "a list of consumed tiles")))
    if type_ > DAIMINKAN:
        return pack_meld(type_, seat, faces)
    target = seat if event.get("target") is None else _seat(event["target"])
    # One converter gives the caller itself as the target.
    from_seat = NONE if target == seat else target
    return pack_meld(type_, seat, [_face(event.get("pai")), *faces], from_seat)


def _ending(event: dict[str, Any], type_: int, players: int) -> Ending:
    ending = Ending()
    if event.get("deltas") is not None:
        ending.deltas = scores_of(event["deltas"], players)
    elif event.get("scores") is not None:
        ending.scores = scores_of(event["scores"], players)
    if type_ == NO_WIN:
        reason = str(event.get("reason"))
        is_penalty = reason.startswith("Error")  # riichienv goes on to say whose
        ending.result = PENALTY if is_penalty else RESULT_OF_REASON.get(reason, NONE)
        if event.get("tenpais") is not None:
            tenpais = items(event["tenpais"], "a flag for each seat", players, 4)[:players]
            ending.tenpai = sum(bool(flag) << seat for seat, flag in enumerate(tenpais))
        return ending
    ending.winner = _seat(event.get("actor"), players)
    if event.get("target") is not None:
        ending.from_seat = _seat(event["target"], players)
    if event.get("pai") is not None:
        ending.face = _face_or_hidden(event["pai"])
    return ending


def _ura(event: dict[str, Any]) -> list[int]:
    listed: Any = next(filter(None, map(event.get, _URA_KEYS)), [])
    names = items([listed] if isinstance(listed, str) else listed, "a list of ura indicators", 0, 5)
    return [_face(name) for name in names if name != HIDDEN]


def _game_end(event: dict[str, Any], players: int) -> GameEnd:
    scores, points = event.get("scores"), event.get("final_points")
    if points is not None:
        listed = items(points, "a result for each seat", players)[:players]
        points = [decimal(value, "a result") for value in listed]
    return GameEnd(None if scores is None else scores_of(scores, players), points)
