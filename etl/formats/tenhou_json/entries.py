"""The entries of a seat's deal, takes and gives, as packed moves."""

import re
from functools import partial
from typing import Any

from etl.formats.reconstruct.sketch import (
    BadValueError,
    Lookup,
    bad_value,
    integer,
    pack_meld,
    pack_move,
)
from etl.mahjong.events import (
    ANKAN,
    CHI,
    DAIMINKAN,
    DEAL,
    DISCARD,
    DORA,
    DRAW,
    KAKAN,
    KITA,
    PON,
    RIICHI,
)
from etl.mahjong.tiles import KINDS, NONE, NORTH, kind_of_face

FACES = {10 * (kind // 9 + 1) + kind % 9 + 1: kind for kind in range(KINDS)}
FACES |= {51 + suit: KINDS + suit for suit in range(3)}
TSUMOGIRI, FILLER = 60, 0

_MARKED = re.compile(r"((?:[0-9]{2}){0,3})([cpmakfr])((?:[0-9]{2}){1,4})")
_CLAIMS = {"c": CHI, "p": PON, "m": DAIMINKAN}


def _face(value: Any) -> int:
    number = integer(value, "a tile", 0, 99)
    if number not in FACES:
        raise bad_value(value, "a tile")
    return FACES[number]


def _deal(seat: int, entry: Any) -> bytes:
    return pack_move(DEAL, seat, _face(entry))


def _take(seat: int, entry: Any) -> bytes:
    marked = _MARKED.fullmatch(entry) if isinstance(entry, str) else None
    if marked is None or marked[2] not in _CLAIMS:
        return pack_move(DRAW, seat, _face(entry))
    # The letter stands before the called tile: first for the left seat, then across, then right.
    offset = max(3 - len(marked[1]) // 2, 1)
    return pack_meld(_CLAIMS[marked[2]], seat, _faces_in(marked), (seat + offset) % 4)


def _give(seat: int, entry: Any) -> bytes:
    marked = _MARKED.fullmatch(entry) if isinstance(entry, str) else None
    if marked is None:
        is_filler = integer(entry, "a tile", 0, 99) == FILLER  # it stands by a daiminkan
        return b"" if is_filler else _discard(DISCARD, seat, entry)
    if marked[2] == "r" and not marked[1]:
        return _discard(RIICHI, seat, marked[3])
    faces = _faces_in(marked)
    if marked[2] == "a":
        return pack_meld(ANKAN, seat, faces)
    if marked[2] == "k" and len(faces) == 4 and len(set(map(kind_of_face, faces))) == 1:
        return pack_move(KAKAN, seat, faces[0])
    if marked[2] == "f" and faces == [NORTH]:
        return pack_move(KITA, seat, NORTH)
    raise bad_value(entry, "a discard, a kan or a kita")


def _discard(type_: int, seat: int, value: Any) -> bytes:
    if integer(value, "a tile", 0, 99) == TSUMOGIRI:
        return pack_move(type_, seat, NONE, 1)
    return pack_move(type_, seat, _face(value), 0)


def _faces_in(marked: re.Match[str]) -> list[int]:
    """The one after the letter first."""
    digits = marked[3] + marked[1]
    return [_face(int(digits[at : at + 2])) for at in range(0, len(digits), 2)]


TILES = Lookup(_face)
INDICATORS = Lookup(lambda entry: pack_move(DORA, face=_face(entry)))

_LISTS = [Lookup(partial(read, seat)) for seat in range(4) for read in (_deal, _take, _give)]


def pack_lists(lists: list[Any]) -> list[bytes]:
    """The moves in each seat's deal, takes and gives."""
    try:
        if set(map(type, lists)) == {list}:
            pairs = zip(_LISTS, lists, strict=False)
            return [b"".join(map(known.__getitem__, entries)) for known, entries in pairs]
    except TypeError:  # a list or an object among the entries
        pass
    raise BadValueError("a deal, or a list of takes or gives, is not a list of tiles and calls")
