"""A round as the page steps through it. Each step holds only what its event changed."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from etl.engine.state import CALLED, DECLARED, DRAWN, IN_HAND, RoundState
from etl.mahjong.bits import has, members
from etl.mahjong.events import DEAL, DISCARD, DORA, EVENT_TYPES, Event
from etl.mahjong.labels import SAFETIES, WAIT_SHAPES
from etl.mahjong.meld_layout import POSES, laid_tile
from etl.mahjong.melds import meld_size
from etl.mahjong.notation import format_sequence, in_order
from etl.mahjong.tiles import FACE_NAMES, FACES, KIND_NAMES, NONE, NORTH, face_of, kind_of_face
from etl.web.viewer.frames import Frame, Outlook

Json = dict[str, Any]


class RoundWriter:
    """Takes a round's events in order, each with the table and the frame that it left."""

    def __init__(self, players: int, red_fives: bool) -> None:
        self.steps: list[Json] = []
        self.rivers: list[list[Json]] = [[] for _ in range(players)]
        self.choices: list[Json] = []
        self._red_fives = red_fives
        self._board: Json = {}
        self._seats: list[Json] = [{} for _ in range(players)]
        self._choosing: list[Json] = []  # the steps since a seat got the tile that it will discard

    def add(self, event_index: int, event: Event, state: RoundState, frame: Frame) -> None:
        type_, seat = int(event.type), int(event.seat)
        step: Json = {
            "event": event_index,
            "type": EVENT_TYPES[type_ if self.steps else DEAL],
            "board": _changes(self._board, self._board_of(state, frame)),
            "seats": [
                _changes(known, self._seat_of(event, state, frame, each))
                for each, known in enumerate(self._seats)
            ],
        }
        if seat != NONE:
            step["seat"] = seat
        if event.from_seat != NONE:
            step["from"] = int(event.from_seat)
        if event.tile != NONE:
            step["tile"] = self._names([event.tile])
        if type_ == DORA and state.unseen_indicator != NONE:
            step["withheld"] = True
        self.steps.append(step)
        if type_ == DISCARD:
            self._add_discard(step, state, frame)
        for each, river in enumerate(self.rivers):
            if river and has(int(state.board.seats[each].called), len(river) - 1):
                river[-1].setdefault("calledAt", event_index)
        is_choosing = state.board.phase in (DRAWN, CALLED, DECLARED)
        self._choosing = [*self._choosing, step] if is_choosing else []

    def _board_of(self, state: RoundState, frame: Frame) -> Json:
        board, dora = state.board, int(frame.dora)
        return {
            "actor": int(board.actor),
            "tilesLeft": int(board.tiles_left),
            "sticks": int(board.sticks),
            "indicators": self._names(_listed(board.indicators.tiles, board.indicators.count)),
            "dora": format_sequence(face for face in range(FACES) if has(dora, kind_of_face(face))),
        }

    def _seat_of(self, event: Event, state: RoundState, frame: Frame, seat: int) -> Json:
        board, hand = state.board, state.hands[seat]
        public, drawn = board.seats[seat], int(hand.drawn)
        held = np.flatnonzero(np.asarray(state.place) == IN_HAND + seat).tolist()
        faces = (face_of(tile, self._red_fives) for tile in held if tile != drawn)
        return {
            "wind": int(frame.winds[seat]),
            "score": int(board.scores[seat]),
            "hand": format_sequence(in_order(faces)),
            "drawn": "" if drawn == NONE else self._names([drawn]),
            "melds": list(map(self._meld_of, _listed(public.melds.codes, public.melds.count))),
            "kita": KIND_NAMES[NORTH] * int(public.melds.kita),
            "riichi": bool(public.riichi_turn),
            "stick": bool(public.riichi_turn and not (board.stick_due and board.actor == seat)),
            "offline": bool(has(int(event.offline), seat)),
            "shanten": int(hand.shanten),
            **_outlook_of(frame.outlooks[seat]),
        }

    def _meld_of(self, code: int) -> list[list[str]]:
        laid = (laid_tile(code, place) for place in range(meld_size(code)))
        return [[self._names([tile]), POSES[pose]] for tile, pose in laid]

    def _add_discard(self, step: Json, state: RoundState, frame: Frame) -> None:
        public, river = state.board.seats[step["seat"]], self.rivers[step["seat"]]
        discard = {"event": step["event"], "tile": step["tile"]}
        if has(int(public.tsumogiri), len(river)):
            discard["tsumogiri"] = step["tsumogiri"] = True
        river.append(discard)
        if public.riichi_turn == len(river):
            discard["riichi"] = True
        for each in (*self._choosing, step):
            each["choice"] = len(self.choices)
        choice = {"seat": step["seat"], "turn": len(river), "chosen": step["tile"]}
        choice |= {"event": step["event"], "candidates": _ranked(frame)}
        # An open kan's indicator is turned with the discard, and may be one of the useful tiles.
        before = next(row[3] for row in choice["candidates"] if row[1] == step["tile"])
        if (after := int(frame.outlooks[step["seat"]].ukeire)) != before:
            choice["ukeireAfterIndicator"] = after
        self.choices.append(choice)

    def _names(self, tiles: Iterable[int]) -> str:
        return format_sequence(face_of(int(tile), self._red_fives) for tile in tiles)


def _listed(array: Any, count: int) -> list[int]:
    return list(array[:count].tolist())


def _changes(known: Json, now: Json) -> Json:
    """What differs from `known`, which is brought up to date."""
    changes = {key: value for key, value in now.items() if key not in known or known[key] != value}
    known.update(changes)
    return changes


def _outlook_of(outlook: Outlook) -> Json:
    waits = members(outlook.waits)
    return {
        "ukeire": int(outlook.ukeire) if outlook.known else None,
        "waits": [[KIND_NAMES[kind], int(outlook.unseen[kind])] for kind in waits],
        "shape": WAIT_SHAPES[outlook.wait_shape] if waits else None,
        "furiten": bool(outlook.furiten),
    }


def _ranked(frame: Frame) -> list[list[Any]]:
    """Rank, tile, shanten, ukeire, useful kinds and safety, best first. Equals share a rank."""
    found = frame.candidates
    items = [found.items[index] for index in range(found.count)]
    costs = [(int(item.shanten), -int(item.ukeire)) for item in items]
    rows = [
        [
            1 + sum(other < cost for other in costs),
            FACE_NAMES[item.face],
            int(item.shanten),
            int(item.ukeire),
            format_sequence(members(item.ukeire_mask)),
            None if item.safety == NONE else SAFETIES[item.safety],
        ]
        for item, cost in zip(items, costs, strict=True)
    ]
    return sorted(rows, key=lambda row: row[0])
