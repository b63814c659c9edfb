"""A hand with its melds, read from text and checked."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from etl.errors import HandError
from etl.jit.records import new
from etl.mahjong.bits import members
from etl.mahjong.melds import Melds, add_meld, chi_code, kan_code, pon_code
from etl.mahjong.notation import format_set, in_order, normalize, parse_faces
from etl.mahjong.tiles import ALL_KINDS, EAST, FACE_NAMES, FACES, KINDS, kind_of_face, kinds_in_play

_MELD = re.compile(r"(ankan|daiminkan|minkan|kakan|kan|chi|pon)\s*:\s*([^\s,、]*?)(?=$|[\s,、])")
_BRACKETED = re.compile(r"[(\[{<「【]([^(\[{<「【)\]}>」】]*)[)\]}>」】]")
_MARK = re.compile(r"[(\[{<「【+|]")
_JOINER = re.compile(r"[+|]")
_KIND_OF = [kind_of_face(face) for face in range(FACES)]
_OTHER_NAMES = {"kan": "daiminkan", "minkan": "daiminkan"}


class Meld(NamedTuple):
    type: str
    faces: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.type}:{format_set(self.faces)}"


def read_tiles(text: str) -> tuple[list[int], list[Meld]]:
    """The concealed faces and the melds."""
    if not isinstance(text, str):
        raise HandError(f"A hand is text, such as '123m406p11z', not {text!r}.")
    plain = normalize(text)
    if ":" not in plain:
        return in_order(parse_faces(plain.strip())), []
    concealed = _MELD.sub(" ", plain)
    if ":" in concealed:
        raise HandError(
            f"In {text!r}, a meld has no known name. "
            "Write chi:123m, pon:777z, daiminkan:, kakan: or ankan:9999m, with spaces between."
        )
    melds = [_meld(name, tiles) for name, tiles in _MELD.findall(plain)]
    return in_order(parse_faces(concealed.strip())), melds


def _meld(name: str, tiles: str) -> Meld:
    meld = Meld(_OTHER_NAMES.get(name, name), tuple(in_order(parse_faces(tiles))))
    kinds = [kind_of_face(face) for face in meld.faces]
    low = kinds[0] if kinds else 0
    if name == "chi":
        if not _is_run(kinds):
            raise HandError(f"{name}:{tiles} is not a run of three in one suit.")
    elif kinds != [low] * (3 if name == "pon" else 4):
        raise HandError(f"{name}:{tiles} is not {'three' if name == 'pon' else 'four'} of a kind.")
    return meld


def check_no_unnamed_melds(text: str) -> None:
    """Other tools set open melds apart with brackets or a `+`. Read as concealed, they would
    score as a closed hand. Marks that only divide a whole hand into groups are fine."""
    if not _MARK.search(plain := normalize(text)):
        return
    concealed = _MELD.sub(" ", plain)
    apart = []
    if (groups := _BRACKETED.findall(concealed)) and _tiles_in(_BRACKETED.sub("", concealed)) != []:
        apart = [faces for faces in map(_tiles_in, groups) if _are_sets(faces)]
    if not apart and _JOINER.search(concealed):
        first, *later = map(_tiles_in, _JOINER.split(concealed))
        apart = [faces for faces in later if faces is None or len(faces) > 1]  # not a last draw
        if not first or len(first) % 3 == 0 or not all(map(_are_sets, apart)):
            return
    if apart:
        faces = apart[0] or []
        meld = format_set(faces if len(faces) == 4 else faces[:3])
        kinds = {kind_of_face(face) for face in faces[:3]}
        name = "chi" if len(kinds) > 1 else "kan" if len(faces) == 4 else "pon"
        raise HandError(
            f"In {text!r}, {meld} is set apart as if it were a meld. If it is one, write "
            f"{name}:{meld} (melds are chi:, pon:, kan: and ankan:); if not, drop the marks."
        )


def _tiles_in(part: str) -> list[int] | None:
    """None where the part is no tiles by itself, as with the digits of `[123]m`."""
    try:
        return parse_faces(part)
    except HandError:
        return None


def _are_sets(faces: list[int] | None) -> bool:
    kinds = [kind_of_face(face) for face in faces or ()]
    if len(kinds) == 4:
        return len(set(kinds)) == 1
    sets = [sorted(kinds[start : start + 3]) for start in range(0, len(kinds), 3)]
    return bool(sets) and all(each == [each[0]] * 3 or _is_run(each) for each in sets)


def _is_run(kinds: list[int]) -> bool:
    low = kinds[0] if kinds else 0
    return kinds == [low, low + 1, low + 2] and low < EAST and low % 9 <= 6


def check_players(num_players: int) -> None:
    if not isinstance(num_players, int) and np.ndim(num_players):
        raise HandError("num_players is one number. Give the hands of each player count apart.")
    if num_players not in (3, 4):
        raise HandError(f"A game has 3 or 4 players, not {num_players!r}.")


def check_size(concealed: int, melds: int) -> None:
    """Melds may be left out, so 10 concealed tiles are a hand too."""
    total = concealed + 3 * melds
    if concealed % 3 == 0 or total > 14:
        counted = f"{concealed} concealed tiles and {melds} melds" if melds else f"{total} tiles"
        raise HandError(f"The hand has {counted}. It takes 13 or 14, less 3 for each meld.")


def check_copies(faces: Iterable[int], num_players: int, of: str = "The hand has") -> None:
    listed = list(faces)
    counts = counts_of(listed)
    if (count := max(counts)) > 4:
        name = FACE_NAMES[counts.index(count)]
        raise HandError(f"{of} {count} copies of {name}, and only four exist.")
    for kind in members(ALL_KINDS & ~kinds_in_play(num_players)):
        if counts[kind]:
            raise HandError(f"{of} {FACE_NAMES[kind]}, and three players use no 2m to 8m.")
    for face in range(KINDS, FACES):
        if (count := listed.count(face)) > 1:
            raise HandError(f"{of} {count} copies of {FACE_NAMES[face]}, and only one is red.")


def counts_of(faces: Iterable[int]) -> list[int]:
    counts = [0] * KINDS
    for face in faces:
        counts[_KIND_OF[face]] += 1
    return counts


def melds_record(melds: Iterable[Meld]) -> Melds:
    record = new(Melds)
    for meld in melds:
        tile = 4 * kind_of_face(meld.faces[0])  # first copies, which are the red ones
        if meld.type == "chi":
            code = chi_code(tile, tile + 4, tile + 8)
        elif meld.type == "pon":
            code = pon_code(tile, tile + 1, tile + 2, 1)
        else:
            code = kan_code(tile, 0 if meld.type == "ankan" else 1)
        add_meld(record, code, max(meld.faces) >= KINDS)
    return record
