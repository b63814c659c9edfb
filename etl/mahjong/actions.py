"""The one vocabulary of all that a seat can choose. An action is an index into `ACTIONS`."""

from typing import Annotated

import numpy as np

from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.notation import format_set
from etl.mahjong.tiles import FACE_NAMES, FACES, KIND_NAMES, KINDS, NONE, kind_of_face


def _completes_a_run(low: int, high: int) -> bool:
    low, high = kind_of_face(low), kind_of_face(high)
    return high < 27 and low // 9 == high // 9 and high - low in (1, 2)


_CHI_PAIRS = [(a, b) for a in range(FACES) for b in range(FACES) if _completes_a_run(a, b)]
_PON_PAIRS = [(face, kind_of_face(face)) for face in range(FACES)]

ACTIONS = (
    *(f"discard:{name}" for name in FACE_NAMES),
    "riichi",
    *(f"chi:{format_set(pair)}" for pair in _CHI_PAIRS),
    *(f"pon:{format_set(pair)}" for pair in _PON_PAIRS),
    "daiminkan",
    *(f"ankan:{name}" for name in KIND_NAMES),
    *(f"kakan:{name}" for name in KIND_NAMES),
    *("kita", "tsumo", "ron", "nine_terminals", "pass"),
)

# A discard is its face. A pon adds a face (red if it uses the red five), a kan its kind.
DO_RIICHI = FACES
DO_CHI = DO_RIICHI + 1
DO_PON = DO_CHI + len(_CHI_PAIRS)
DO_DAIMINKAN = DO_PON + FACES
DO_ANKAN = DO_DAIMINKAN + 1
DO_KAKAN = DO_ANKAN + KINDS
DO_KITA, DO_TSUMO, DO_RON, DO_NINE_TERMINALS, DO_PASS = range(DO_KAKAN + KINDS, len(ACTIONS))

_PAIR_FACES = np.array(_CHI_PAIRS + _PON_PAIRS)
_CHI_ACTION = np.full((FACES, FACES), NONE, np.int16)
_CHI_ACTION[tuple(np.array(_CHI_PAIRS).T)] = range(DO_CHI, DO_PON)


class Actions(Record):
    """A seat's legal actions, ascending."""

    count: int
    ids: Annotated[Array[int], 32]


@compiled
def chi_action(low_face: int, high_face: int) -> int:
    """The chi with these two faces from the hand."""
    return int(_CHI_ACTION[low_face, high_face])


@compiled
def faces_used(action: int) -> tuple[int, int]:
    """The two faces that a chi or a pon takes from the hand."""
    return int(_PAIR_FACES[action - DO_CHI, 0]), int(_PAIR_FACES[action - DO_CHI, 1])


@compiled
def includes(actions: Actions, action: int) -> bool:
    for index in range(actions.count):
        if actions.ids[index] == action:
            return True
    return False


@compiled
def allow(actions: Actions, action: int) -> None:
    index = actions.count
    while index > 0 and actions.ids[index - 1] > action:
        actions.ids[index] = actions.ids[index - 1]
        index -= 1
    actions.ids[index] = action
    actions.count += 1
