"""A round as the page steps through it. Each step holds only what its event changed."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etl.engine.state import CALLED, DECLARED, DRAWN, IN_HAND
from etl.mahjong.bits import has
from etl.mahjong.events import DEAL, DORA, EVENT_TYPES
from etl.mahjong.labels import SAFETIES, WAIT_SHAPES
from etl.mahjong.meld_layout import POSES, laid_tile
from etl.mahjong.melds import meld_size
from etl.mahjong.notation import format_sequence
from etl.mahjong.tiles import (
    FACE_NAMES,
    FACES,
    KIND_NAMES,
    NONE,
    NORTH,
    TILES,
    face_of,
    kind_of_face,
)

Json = dict[str, Any]
_Field = tuple[str, NDArray[Any], Callable[[Any], Any]]
"""A name, its value at each step, and how the page spells such a value."""


class RoundWriter:
    """Takes a round's events from the end of the deal, with the state and the frame of each.

    It works on whole columns: reading records field by field takes ten times as long.
    """

    def __init__(self, events: NDArray[Any], states: NDArray[Any], frames: NDArray[Any]) -> None:
        self._events, self._states, self._frames = events, states, frames
        self._boards = states["board"]
        rules = self._boards["rules"][0]
        self._seats = range(rules["players"])
        self._tile_names = _tile_names(bool(rules["red_fives"]))

    def write(self, first_event: int) -> Json:
        """`first_event` is the `event_index` of the first."""
        steps = list(self._bare_steps(first_event))
        _note_changes([step["board"] for step in steps], self._board_fields())
        for seat in self._seats:
            _note_changes([step["seats"][seat] for step in steps], self._seat_fields(seat))
        rivers = [self._river_of(seat, steps) for seat in self._seats]
        return {"steps": steps, "rivers": rivers, "choices": self._choices_of(steps)}

    def _bare_steps(self, first_event: int) -> Iterator[Json]:
        events = self._events[["type", "seat", "from_seat", "tile"]].tolist()
        for index, (type_, seat, from_seat, tile) in enumerate(events):
            step: Json = {
                "event": first_event + index,
                "type": EVENT_TYPES[type_ if index else DEAL],
            }
            step |= {"board": {}, "seats": [{} for _ in self._seats]}
            if seat != NONE:
                step["seat"] = seat
            if from_seat != NONE:
                step["from"] = from_seat
            if tile != NONE:
                step["tile"] = self._tile_names[tile]
            if type_ == DORA and self._states["unseen_indicator"][index] != NONE:
                step["withheld"] = True
            yield step

    def _board_fields(self) -> list[_Field]:
        boards = self._boards
        return [
            ("actor", boards["actor"], int),
            ("tilesLeft", boards["tiles_left"], int),
            ("sticks", boards["sticks"], int),
            ("indicators", _listed(boards["indicators"], "tiles"), self._names),
            ("dora", self._frames["dora"], _faces_of_kinds),
        ]

    def _seat_fields(self, seat: int) -> list[_Field]:
        boards, hands = self._boards, self._states["hands"][:, seat]
        public, outlooks = boards["seats"][:, seat], self._frames["outlooks"][:, seat]
        is_held = self._states["place"] == IN_HAND + seat
        is_held &= np.arange(TILES) != hands["drawn"][:, None]
        in_riichi = public["riichi_turn"] > 0
        is_wait = outlooks["waits"][:, None] >> np.arange(len(KIND_NAMES)) & 1
        return [
            ("wind", self._frames["winds"][:, seat], int),
            ("score", boards["scores"][:, seat], int),
            ("hand", is_held, lambda held: self._names(held.nonzero()[0])),
            ("drawn", hands["drawn"][:, None], self._names),
            ("melds", _listed(public["melds"], "codes"), self._melds),
            ("kita", public["melds"]["kita"], lambda count: KIND_NAMES[NORTH] * int(count)),
            ("riichi", in_riichi, bool),
            ("stick", in_riichi & ~(boards["stick_due"] & (boards["actor"] == seat)), bool),
            ("offline", self._events["offline"] >> seat & 1, bool),
            ("shanten", hands["shanten"], int),
            ("ukeire", np.where(outlooks["known"], outlooks["ukeire"], NONE), _count_or_none),
            ("waits", np.where(is_wait, outlooks["unseen"], NONE), _waits),
            ("shape", np.where(outlooks["waits"], outlooks["wait_shape"], NONE), _shape),
            ("furiten", outlooks["furiten"], bool),
        ]

    def _river_of(self, seat: int, steps: list[Json]) -> list[Json]:
        public = self._boards["seats"][:, seat]
        last, river = public[-1], list[Json]()
        discards = (step for step in steps if step["type"] == "discard" and step["seat"] == seat)
        for place, step in enumerate(discards):
            discard = {"event": step["event"], "tile": step["tile"]}
            if has(int(last["tsumogiri"]), place):
                discard["tsumogiri"] = step["tsumogiri"] = True
            if last["riichi_turn"] == place + 1:
                discard["riichi"] = True
            if has(int(last["called"]), place):
                discard["calledAt"] = steps[np.argmax(public["called"] >> place & 1)]["event"]
            river.append(discard)
        return river

    def _choices_of(self, steps: list[Json]) -> list[Json]:
        """Each discard among its candidates. The steps that lead up to it are marked with it."""
        choices: list[Json] = []
        choosing: list[Json] = []  # the steps since a seat got the tile that it will act on
        is_choosing = np.isin(self._boards["phase"], (DRAWN, CALLED, DECLARED))
        for index, step in enumerate(steps):
            if is_choosing[index]:
                choosing.append(step)
                continue
            if step["type"] == "discard":
                for each in (*choosing, step):
                    each["choice"] = len(choices)
                choices.append(self._choice_at(index, step))
            elif choosing:  # a kan, a kita or a win took the place of a discard
                choosing[0]["candidates"] = _ranked(self._frames["candidates"][index])
            choosing = []
        return choices

    def _choice_at(self, index: int, step: Json) -> Json:
        seat, candidates = step["seat"], _ranked(self._frames["candidates"][index])
        turn = int(self._boards["seats"]["river_count"][index, seat])
        choice = {"seat": seat, "turn": turn, "chosen": step["tile"], "event": step["event"]}
        # An open kan's indicator is turned with the discard, and may be one of the useful tiles.
        before = next(row[3] for row in candidates if row[1] == step["tile"])
        if (after := int(self._frames["outlooks"]["ukeire"][index, seat])) != before:
            choice["ukeireAfterIndicator"] = after
        return choice | {"candidates": candidates}

    def _names(self, tiles: NDArray[Any]) -> str:
        return "".join([self._tile_names[tile] for tile in tiles.tolist() if tile != NONE])

    def _melds(self, codes: NDArray[Any]) -> list[list[list[str]]]:
        def laid(code: int) -> Iterable[tuple[int, int]]:
            return (laid_tile(code, place) for place in range(meld_size(code)))

        return [
            [[self._tile_names[tile], POSES[pose]] for tile, pose in laid(code)]
            for code in codes[codes != NONE].tolist()
        ]


def _note_changes(changes: list[Json], fields: list[_Field]) -> None:
    """Write each value into the first of `changes`, and wherever it differs from the one before."""
    for name, values, spell in fields:
        differs = (values[1:] != values[:-1]).reshape(len(values) - 1, -1).any(axis=1)
        for index in (0, *(differs.nonzero()[0] + 1).tolist()):
            changes[index][name] = spell(values[index])


def _listed(lists: NDArray[Any], items: str) -> NDArray[Any]:
    """The items of records that have a `count`, with NONE past it."""
    is_listed = np.arange(lists[items].shape[1]) < lists["count"][:, None]
    return np.where(is_listed, lists[items].astype(np.int64), NONE)


@lru_cache
def _tile_names(red_fives: bool) -> list[str]:
    return [FACE_NAMES[face_of(tile, red_fives)] for tile in range(TILES)]


def _faces_of_kinds(kinds: int) -> str:
    return format_sequence(face for face in range(FACES) if has(int(kinds), kind_of_face(face)))


def _count_or_none(count: int) -> int | None:
    return None if count == NONE else int(count)


def _waits(unseen: NDArray[Any]) -> list[list[Any]]:
    return [[KIND_NAMES[kind], left] for kind, left in enumerate(unseen.tolist()) if left != NONE]


def _shape(shape: int) -> str | None:
    return None if shape == NONE else WAIT_SHAPES[shape]


def _ranked(found: Any) -> list[list[Any]]:
    """Rank, tile, shanten, ukeire, mask of useful kinds and safety, best first. Equals tie."""
    columns = ["face", "shanten", "ukeire_mask", "ukeire", "safety"]
    items = found["items"][: found["count"]][columns].tolist()
    costs = sorted((shanten, -ukeire) for _, shanten, _, ukeire, _ in items)
    rows = [
        [
            1 + costs.index((shanten, -ukeire)),
            FACE_NAMES[face],
            shanten,
            ukeire,
            useful,
            None if safety == NONE else SAFETIES[safety],
        ]
        for face, shanten, useful, ukeire, safety in items
    ]
    return sorted(rows, key=lambda row: row[0])
