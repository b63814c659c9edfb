"""Habits of other writers that are put right in a sketch, before it is played."""

from typing import Any

import numpy as np

from etl.formats.reconstruct.course import leaves
from etl.formats.reconstruct.sketch import MOVE_BYTES, Move, RoundSketch, Sketch
from etl.jit.records import dtype_of
from etl.mahjong.events import DEAL, DORA, DRAW, PENALTY
from etl.mahjong.rules import HAND_SIZE
from etl.mahjong.tiles import FACES, KINDS, NONE, kind_of_face

_RED_FACES = range(KINDS, FACES)
_AS_PLAIN = bytes.maketrans(bytes(_RED_FACES), bytes(map(kind_of_face, _RED_FACES)))


def turn_seats(sketch: Sketch) -> None:
    """So that seat 0 deals first, as in every table."""
    players, first = len(sketch.players), sketch.first_dealer

    def seat_of(logged: int) -> int:
        return (logged - first) % players if 0 <= logged < players else logged

    def turned(by_seat: Any) -> Any:
        return by_seat and [*by_seat[first:players], *by_seat[:first], *by_seat[players:]]

    sketch.players, sketch.first_dealer = turned(sketch.players), 0
    seats = np.array([*map(seat_of, range(4)), NONE], np.int8)
    for round_ in sketch.rounds:
        moves = np.frombuffer(bytearray(round_.moves), dtype_of(Move))
        moves["seat"], moves["from_seat"] = seats[moves["seat"]], seats[moves["from_seat"]]
        deals = moves[: players * HAND_SIZE]
        deals[:] = np.roll(deals, -first * HAND_SIZE)
        round_.moves, round_.scores = moves.tobytes(), turned(round_.scores)
        for said in round_.endings:
            said.winner, said.from_seat = seat_of(said.winner), seat_of(said.from_seat)
            said.pao_seat = seat_of(said.pao_seat)
            said.deltas, said.scores = turned(said.deltas), turned(said.scores)
            if said.tenpai != NONE:
                said.tenpai = sum((said.tenpai >> at & 1) << seat_of(at) for at in range(players))


def make_reds_plain(sketch: Sketch) -> None:
    for round_ in sketch.rounds:
        round_.moves = round_.moves.translate(_AS_PLAIN)  # no other field has such a value
        round_.ura = list(map(kind_of_face, round_.ura))


def has_red_fives(sketch: Sketch) -> bool:
    """The tiles decide if they can, since some converters always set the flag."""
    for round_ in sketch.rounds:
        faces = round_.moves[2::MOVE_BYTES]
        if any(face in faces or face in round_.ura for face in _RED_FACES):
            return True
    if sketch.red_fives is False:
        return False
    for round_ in sketch.rounds:
        moves = np.frombuffer(round_.moves, dtype_of(Move))
        seen = [*moves["face"][np.isin(moves["type"], (DEAL, DRAW, DORA))].tolist(), *round_.ura]
        if any(seen.count(kind_of_face(red)) > 3 for red in _RED_FACES):
            return False
    return True


def weigh_payments(sketch: Sketch, gaps: list[bool]) -> None:
    """Hold the payments against the rounds around them, where they are missing or suspect."""
    finals: list[Any] = [player.final_score for player in sketch.players]
    following = [None if gap else r.scores for r, gap in zip(sketch.rounds, gaps, strict=True)][1:]
    following.append(None if None in finals or sketch.is_cut_off else [*finals, 0][:4])
    last = None
    for round_, scores in zip(sketch.rounds, following, strict=True):
        for index, said in enumerate(round_.endings):
            if said.deltas is None:
                if said.scores is None and (said.winner != NONE or said.result == PENALTY):
                    said.scores = scores
            elif index or said.winner == NONE:
                said.repeats_last = last is not None and said.deltas in _payments_of(last)
                said.borne_out = leaves(round_, scores)
        last = round_


def _payments_of(round_: RoundSketch) -> list[list[int]]:
    """Each ending's, and their sum."""
    each = [said.deltas for said in round_.endings if said.deltas]
    return [*each, list(map(sum, zip(*each, strict=True)))]
