"""Exact chances and expected points for one player who draws alone.

A draw that lowers shanten is kept, with the best discard that keeps the new shanten, and any other
is let go. Each hand that can come up is solved once, for all turns, working back from the last.
The search keeps its own stack, since compiled code cannot call itself.
"""

from typing import Annotated

import numpy as np

from etl.hand.lookahead import spare_kinds
from etl.hand.points import win_points
from etl.hand.score import HandValue, score_hand
from etl.hand.shanten import TENPAI, shanten_and_ukeire_mask, shanten_of
from etl.hand.situation import count_dora
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import count_bits, has, lowest
from etl.mahjong.melds import Melds
from etl.mahjong.tiles import (
    EAST,
    FACES,
    KINDS,
    NONE,
    Counts,
    Indicators,
    kind_of_face,
    plain_copies,
    red_face,
)
from etl.mahjong.yaku import RIICHI_YAKU

MAX_SHANTEN = 4
MAX_DRAWS = 24

_FIGURES = 3  # tenpai chance, win chance and expected points, side by side for each turn
_Figures = Annotated[Array[float], _FIGURES * (MAX_DRAWS + 1)]
_HALF = KINDS // 2
# Of equal discards the outer one is listed first, since the inner one is likelier to find a use.
_SUITED = sorted(range(EAST), key=lambda kind: -abs(kind % 9 - 4))
_OUTSIDE_IN = np.array([*range(EAST, KINDS), *_SUITED, *range(KINDS, FACES)])


class AdviceQuestion(Record):
    counts: Counts  # the concealed tiles, with one to discard
    reds: int  # mask of kinds
    melds: Melds
    copies: Counts  # of each kind, those concealed or unseen
    barred: int  # mask of the kinds that may not be the first discard
    indicators: Indicators
    players: int
    open_tanyao: bool
    seat_wind: int
    round_wind: int
    draws: int  # up to MAX_DRAWS
    unseen: int  # the tiles that the first draw is one of


class Answer(Record):
    face: int
    tenpai_chance: float
    win_chance: float
    expected_points: float


class Slot(Record):
    """An entry of the hash table of solved hands."""

    low: int  # the two halves of a hand's key
    high: int
    place: int  # where its figures start; 0 in a free slot


class _Frame(Record):
    """A hand being solved, and the draw and discard being tried on it."""

    place: int
    shanten: int
    draws_left: int  # masks of the kinds not yet tried
    discards_left: int
    drawn: int
    discarded: int
    useful: int  # the copies of the draws tried so far
    best: _Figures  # over the discards after this draw
    sums: _Figures  # over the draws, each times its copies


class Search(Record):
    """Fill in `question` and call `solve`."""

    question: AdviceQuestion
    count: int
    answers: Annotated[Array[Answer], 14]  # by falling points
    # Scratch:
    low: int
    high: int
    solved: int
    frames: Annotated[Array[_Frame], MAX_SHANTEN + 1]
    score: HandValue


@compiled
def figures_per_hand(draws: int) -> int:
    """The room that each hand takes in `figures`."""
    return _FIGURES * (draws + 1)


@compiled
def solve(search: Search, slots: Array[Slot], figures: Array[float]) -> bool:
    """Answer for each discard that keeps shanten. The length of `slots` is a power of two.

    Returns False, with no answers and the question spoilt, if the hand is beyond MAX_SHANTEN
    or the buffers are too small. A hand takes two slots, and `figures_per_hand` figures.
    """
    question = search.question
    search.count = search.solved = search.low = search.high = 0
    shanten = max(shanten_of(question.counts, question.players), TENPAI)
    if shanten > MAX_SHANTEN:
        return False
    for index in range(len(slots)):
        slots[index].place = 0
    spare = spare_kinds(question.counts, shanten, question.players) & ~question.barred
    for face in _OUTSIDE_IN:
        kind = kind_of_face(face)
        plain = plain_copies(question.counts, question.reds, kind)
        if has(spare, kind) and (plain > 0 if face < KINDS else has(question.reds, kind)):
            _move(search, face, -1)
            place = _solve_hand(search, slots, figures)
            if place == NONE:
                search.count = 0
                return False
            _move(search, face, 1)
            _add_answer(search, face, figures, place)
    return True


@compiled
def _add_answer(search: Search, face: int, figures: Array[float], place: int) -> None:
    tenpai, win, points = figures[place], figures[place + 1], figures[place + 2]
    index = search.count
    while index > 0:
        above = search.answers[index - 1]
        gap = points - above.expected_points
        gap = gap if abs(gap) > 1e-7 else tenpai - above.tenpai_chance
        if gap < 1e-12:  # ties keep their order, whatever the rounding
            break
        search.answers[index] = above
        index -= 1
    answer = search.answers[index]
    answer.face, answer.tenpai_chance = face, tenpai
    answer.win_chance, answer.expected_points = win, points
    search.count += 1


@compiled
def _move(search: Search, face: int, change: int) -> None:
    """Add a tile to the hand or take one out. The key sums what has changed since the start."""
    kind = kind_of_face(face)
    search.question.counts[kind] += change
    if face >= KINDS:
        search.question.reds ^= 1 << kind
        search.low += change * (1 << 3 * _HALF + face - KINDS)
    if kind < _HALF:
        search.low += change * (1 << 3 * kind)
    else:
        search.high += change * (1 << 3 * (kind - _HALF))


@compiled
def _solve_hand(search: Search, slots: Array[Slot], figures: Array[float]) -> int:
    """The place of the figures of the hand, which awaits a draw; NONE if room runs out."""
    size, depth = figures_per_hand(search.question.draws), -1
    room = min(len(slots) // 2, (len(figures) - 1) // size)
    while True:
        slot = _slot_of(search, slots)
        place = slot.place
        if place == 0:
            if search.solved == room:
                return NONE
            slot.low, slot.high, slot.place = search.low, search.high, 1 + search.solved * size
            search.solved += 1
            depth += 1
            _begin(search, search.frames[depth], slot.place)
        while depth >= 0:
            frame = search.frames[depth]
            if place != 0:
                for index in range(size):
                    frame.best[index] = max(frame.best[index], figures[place + index])
                _move(search, frame.discarded, 1)
            if _try_next(search, frame):
                break
            _finish(search.question, frame, figures)
            place, depth = frame.place, depth - 1
        if depth < 0:
            return place


@compiled
def _slot_of(search: Search, slots: Array[Slot]) -> Slot:
    index = search.low % 2147483647 * 1103515245 + search.high % 2147483629 * 1566083941
    index = (index >> 20) & (len(slots) - 1)
    while slots[index].place and (
        slots[index].low != search.low or slots[index].high != search.high
    ):
        index = (index + 1) & (len(slots) - 1)
    return slots[index]


@compiled
def _begin(search: Search, frame: _Frame, place: int) -> None:
    question = search.question
    frame.shanten, frame.draws_left = shanten_and_ukeire_mask(question.counts, question.players)
    frame.place, frame.drawn = place, NONE
    frame.discards_left = frame.useful = points = 0
    while frame.shanten == TENPAI and frame.draws_left:
        kind = lowest(frame.draws_left)
        frame.draws_left ^= 1 << kind
        copies = question.copies[kind] - question.counts[kind]
        won = _points_of_win(search, kind) if copies > 0 else 0
        frame.useful += copies if won else 0
        points += copies * won
    for index in range(0, figures_per_hand(question.draws), _FIGURES):
        frame.sums[index] = frame.sums[index + 1] = frame.useful
        frame.sums[index + 2] = points


@compiled
def _points_of_win(search: Search, kind: int) -> int:
    """Of a tsumo, with riichi if the hand is closed. 0 without a yaku."""
    question, score, situation = search.question, search.score, search.score.situation
    counts, melds = question.counts, question.melds
    counts[kind] += 1
    situation.kind, situation.tsumo, situation.open_tanyao = kind, True, question.open_tanyao
    situation.seat_wind, situation.round_wind = question.seat_wind, question.round_wind
    situation.yaku = 0 if melds.open_count else RIICHI_YAKU
    situation.dora = count_dora(counts, melds, question.indicators, question.players)
    situation.ura, situation.red = 0, count_bits(question.reds | melds.reds)
    score_hand(counts, melds, score)
    counts[kind] -= 1
    return win_points(score.basic, question.seat_wind == 0, True, question.players)


@compiled
def _try_next(search: Search, frame: _Frame) -> bool:
    """Make the next draw and discard, if any is left."""
    question, size = search.question, figures_per_hand(search.question.draws)
    while frame.discards_left == 0:
        if frame.drawn != NONE:
            _move(search, frame.drawn, -1)
            copies = question.copies[frame.drawn] - question.counts[frame.drawn]
            frame.useful += copies
            for index in range(size):
                frame.sums[index] += copies * frame.best[index]
            frame.drawn = NONE
        if frame.draws_left == 0:
            return False
        kind = lowest(frame.draws_left)
        frame.draws_left ^= 1 << kind
        if question.copies[kind] > question.counts[kind]:
            frame.drawn = kind
            _move(search, kind, 1)
            frame.discards_left = spare_kinds(question.counts, frame.shanten - 1, question.players)
            for index in range(size):
                frame.best[index] = 0.0
    kind = lowest(frame.discards_left)
    frame.discards_left ^= 1 << kind
    has_plain = plain_copies(question.counts, question.reds, kind) > 0
    frame.discarded = kind if has_plain else red_face(kind)
    _move(search, frame.discarded, -1)
    return True


@compiled
def _finish(question: AdviceQuestion, frame: _Frame, figures: Array[float]) -> None:
    """Work back from the last draw."""
    tenpai, win, points = 1.0 if frame.shanten == TENPAI else 0.0, 0.0, 0.0
    for draw in range(question.draws, -1, -1):
        at = _FIGURES * draw
        figures[frame.place + at] = tenpai
        figures[frame.place + at + 1] = win
        figures[frame.place + at + 2] = points
        # With no more tiles left than the useful ones, the draw before is sure to be useful.
        each = 1 / max(question.unseen - (draw - 1), frame.useful, 1)
        miss = 1 - frame.useful * each
        tenpai = miss * tenpai + each * frame.sums[at]
        win = miss * win + each * frame.sums[at + 1]
        points = miss * points + each * frame.sums[at + 2]
