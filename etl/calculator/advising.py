"""A request for advice, checked and handed to the solver."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from etl.calculator.scoring import check_counts, faces_of, indicators_of, wind_of
from etl.errors import HandError
from etl.hand.advice import MAX_DRAWS, Search, Slot, figures_per_hand, solve
from etl.hand.text import Meld, check_copies, counts_of, melds_record
from etl.jit.compiler import kernel
from etl.jit.records import Array, boxed, new, new_array
from etl.mahjong.bits import count_bits, mask_of
from etl.mahjong.tiles import FACE_NAMES, KINDS, NORTH, kind_of_face, kinds_in_play

_ROOM = (1 << 12, 1 << 15, 1 << 18)
"""In hands; each is tried if the one before was too little. The hardest hand found needs 68,448."""


@dataclass(frozen=True)
class Advice:
    """A `tile` to discard, and what the best play after it brings within the draws.

    `tenpai_chance` and `win_chance` are from 0 to 1. `expected_points` counts no win as 0.
    """

    tile: str
    tenpai_chance: float
    win_chance: float
    expected_points: float


def advise(
    faces: list[int],
    melds: list[Meld],
    players: int,
    *,
    draws: int,
    unseen: int | None,
    seen: str | Sequence[str],
    dora: str | Sequence[str],
    winds: tuple[str, str],
    kita: int,
) -> list[Advice]:
    search, indicators = new(Search), faces_of(dora)
    question: Any = search.question
    question.seat_wind, question.round_wind = map(wind_of, winds)
    check_counts(players, question.seat_wind, kita, 0, len(indicators))
    gone = [face for meld in melds for face in meld.faces] + [NORTH] * kita
    gone += indicators + faces_of(seen)
    check_copies(faces + gone, players, "With what is seen, the hand has")
    most = 4 * count_bits(kinds_in_play(players)) - len(faces) - len(gone)
    question.unseen = _within("unseen", most if unseen is None else unseen, 0, most)
    question.draws = _within("draws", draws, 0, MAX_DRAWS)
    if question.draws > question.unseen:
        raise HandError(f"{draws} draws need as many unseen tiles, not {question.unseen}.")

    question.counts, question.copies = counts_of(faces), [4 - count for count in counts_of(gone)]
    question.reds = mask_of(*(kind_of_face(face) for face in faces if face >= KINDS))
    question.melds, question.indicators = melds_record(melds), indicators_of(indicators)
    question.melds.kita, question.players, question.open_tanyao = kita, players, True
    return _answers(search)


def _within(name: str, value: Any, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise HandError(f"{name} is a whole number from {least} to {most} here, not {value!r}.")
    return int(value)


def _answers(asked: Search) -> list[Advice]:
    for room in _ROOM:
        box: Any = boxed(asked)
        box = box.copy()  # a search that runs out of room spoils its question
        figures: Any = np.empty(1 + room * figures_per_hand(int(asked.question.draws)))
        if _solve(box, new_array(Slot, 2 * room), figures):
            answers = box["answers"][0, : box["count"][0]].tolist()
            return [Advice(FACE_NAMES[face], *found) for face, *found in answers]
    raise HandError("The hand can turn into too many others for exact advice.")


@kernel
def _solve(searches: Array[Search], slots: Array[Slot], figures: Array[float]) -> bool:
    return solve(searches[0], slots, figures)
