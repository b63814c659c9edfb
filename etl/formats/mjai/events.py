"""Single mjai events, in any of the dialects, as the parts of a sketch."""

from functools import partial
from typing import Any

from etl.formats.mjai.spelling import FACE_OF, HIDDEN, RESULT_OF_REASON
from etl.formats.reconstruct.sketch import (
    Ending,
    Lookup,
    bad_value,
    integer,
    items,
    pack_meld,
    pack_move,
    scores_of,
)
from etl.mahjong.events import ANKAN, DAIMINKAN, DEAL, DISCARD, DORA, DRAW, KAKAN, KITA, NO_WIN
from etl.mahjong.rules import HAND_SIZE
from etl.mahjong.tiles import NONE, NORTH

_URA_KEYS = ("ura_markers", "uradora_markers", "uradora_marker")


class HiddenTileError(Exception):
    """A tile that the game cannot be replayed without is `?`."""


def face_of_name(name: Any) -> int:
    if name == HIDDEN:
        raise HiddenTileError
    if not isinstance(name, str) or name not in FACE_OF:
        raise bad_value(name, "a tile")
    return FACE_OF[name]


def seat_of(value: Any, players: int = 4) -> int:
    return integer(value, "a seat", 0, players - 1)


def _deal(seat: int, name: Any) -> bytes:
    return pack_move(DEAL, seat, face_of_name(name))


_DEALS = [Lookup(partial(_deal, seat)) for seat in range(4)]


def deal_of(seat: int, hand: Any) -> bytes:
    return b"".join(_DEALS[seat].each(hand, "a hand of 13 tiles", HAND_SIZE, HAND_SIZE))


def move_of(event: dict[str, Any], type_: int) -> bytes:
    if type_ == DORA:
        return pack_move(DORA, face=face_of_name(event.get("dora_marker")))
    seat = seat_of(event.get("actor"))
    if type_ == DRAW or type_ == KAKAN:
        return pack_move(type_, seat, face_of_name(event.get("pai")))
    if type_ == DISCARD:
        tsumogiri = event.get("tsumogiri")
        if tsumogiri not in (None, False, True):
            raise bad_value(tsumogiri, "true or false")
        said = NONE if tsumogiri is None else int(tsumogiri)
        return pack_move(DISCARD, seat, face_of_name(event.get("pai")), said)
    if type_ == KITA:
        if face_of_name(event.get("pai") or "N") != NORTH:
            raise bad_value(event["pai"], "a North")
        return pack_move(KITA, seat, NORTH)
    if type_ > ANKAN:
        return pack_move(type_, seat)
    faces = list(map(face_of_name, items(event.get("consumed"), "a list of consumed tiles")))
    if type_ > DAIMINKAN:
        return pack_meld(type_, seat, faces)
    target = seat if event.get("target") is None else seat_of(event["target"])
    # One converter gives the caller itself as the target.
    from_seat = NONE if target == seat else target
    return pack_meld(type_, seat, [face_of_name(event.get("pai")), *faces], from_seat)


def ending_of(event: dict[str, Any], type_: int, players: int) -> Ending:
    ending = Ending()
    if event.get("deltas") is not None:
        ending.deltas = scores_of(event["deltas"], players)
    elif event.get("scores") is not None:
        ending.scores = scores_of(event["scores"], players)
    if type_ == NO_WIN:
        ending.result = RESULT_OF_REASON.get(str(event.get("reason")), NONE)
        if event.get("tenpais") is not None:
            tenpais = items(event["tenpais"], "a flag for each seat", players, 4)[:players]
            ending.tenpai = sum(bool(flag) << seat for seat, flag in enumerate(tenpais))
        return ending
    ending.winner = seat_of(event.get("actor"), players)
    if event.get("target") is not None:
        ending.from_seat = seat_of(event["target"], players)
    if event.get("pai") not in (None, HIDDEN):
        ending.face = face_of_name(event["pai"])
    return ending


def ura_of(event: dict[str, Any]) -> list[int]:
    listed: Any = next(filter(None, map(event.get, _URA_KEYS)), [])
    names = items([listed] if isinstance(listed, str) else listed, "a list of ura indicators", 0, 5)
    return [face_of_name(name) for name in names if name != HIDDEN]
