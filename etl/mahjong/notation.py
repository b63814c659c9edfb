"""Tiles as text: `123m406p11z` for a set, `1z9m0p` for a sequence."""

import re
import unicodedata
from collections.abc import Iterable

from etl.errors import HandError
from etl.mahjong.tiles import FACE_NAMES, KINDS, SUIT_LETTERS, kind_of_face

_FACES = {name: face for face, name in enumerate(FACE_NAMES)}
_KANJI = {"東": 1, "南": 2, "西": 3, "北": 4, "白": 5, "發": 6, "発": 6, "发": 6, "中": 7}
_FILLER = re.compile(r"[\s\[\](){}<>,、・|+\-_「」【】]")
_GROUP = re.compile(r"([0-9]+)([mpsz]?)|(.)")
_PLACE = [2 * kind_of_face(face) + (face < KINDS) for face in range(len(FACE_NAMES))]


def normalize(text: str) -> str:
    """Full-width and upper-case characters as plain ones."""
    return unicodedata.normalize("NFKC", text).lower()


def parse_faces(text: str) -> list[int]:
    """The faces in a set or a sequence, in the order written."""
    faces = []
    for digits, suit, other in _GROUP.findall(_FILLER.sub("", normalize(text))):
        if other in _KANJI:
            digits, suit = str(_KANJI[other]), "z"
        elif other and other in "mpsz":
            raise HandError(f"In {text!r}, the suit {other!r} has no digits before it.")
        elif other:
            raise HandError(f"In {text!r}, {other!r} is not a tile. Write tiles as 123m406p11z.")
        elif not suit:
            raise HandError(f"In {text!r}, {digits!r} lacks its suit: m, p, s or z.")
        for digit in digits:
            if digit + suit not in _FACES:
                raise HandError(f"There is no tile {digit}{suit}: honours are 1z to 7z.")
            faces.append(_FACES[digit + suit])
    return faces


def in_order(faces: Iterable[int]) -> list[int]:
    """By kind, a red five before the plain ones."""
    return sorted(faces, key=_PLACE.__getitem__)


def format_set(faces: Iterable[int]) -> str:
    text = "".join([FACE_NAMES[face] for face in in_order(faces)])
    for suit in SUIT_LETTERS:  # only the last letter of each suit stays
        text = text.replace(suit, "", text.count(suit) - 1)
    return text


def format_sequence(faces: Iterable[int]) -> str:
    return "".join(FACE_NAMES[face] for face in faces)
