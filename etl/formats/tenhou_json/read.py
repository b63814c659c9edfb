"""From Tenhou's JSON, or from addresses that hold it, to a `Sketch`."""

from itertools import accumulate
from typing import Any

import numpy as np

from etl.errors import LogError
from etl.formats.reconstruct.sketch import (
    MOVE_BYTES,
    BadValueError,
    Lookup,
    Move,
    RoundSketch,
    Sketch,
    integer,
    items,
    scores_of,
)
from etl.formats.tenhou_json.entries import INDICATORS, TILES, pack_lists
from etl.formats.tenhou_json.header import read_header
from etl.formats.tenhou_json.marks import LOG_KEY, has_address, object_in
from etl.formats.tenhou_json.results import endings_of
from etl.formats.tenhou_json.turns import MAX_TURNS, Walk, order_turns
from etl.formats.text import json_values, starts_as_json
from etl.jit.records import dtype_of, new_array
from etl.mahjong.rules import HAND_SIZE, PARLOUR
from etl.mahjong.tiles import NONE

_MOVE = dtype_of(Move)
_COUNTS = Lookup(lambda value: integer(value, "a round, or a count of honba or sticks", 0, 999))
_MOST_MOVES = 3 * MAX_TURNS + 4  # a take, a riichi and a give each turn, and the indicators


def sniff(text: bytes) -> bool:
    return LOG_KEY.search(text) is not None if starts_as_json(text) else has_address(text)


def read(text: bytes) -> Sketch:
    """Raises LogError if the text is broken or its turns have no order. This checks no move."""
    round_index = None
    try:
        log = _the_log(text)
        first_round = items(log["log"][0], "a round", 14, 17)
        players = 4 if len(first_round) == 17 and first_round[13] else 3
        sketch = read_header(log, players)
        reader = _RoundReader(players, bool(sketch.type_bits & PARLOUR))
        for round_index, listed in enumerate(log["log"]):
            round_ = reader.read(listed, round_index)
            if round_.endings:
                sketch.rounds.append(round_)
            else:
                sketch.is_cut_off = True
    except BadValueError as error:
        raise LogError("malformed", str(error), round_index) from None
    return sketch


def _the_log(text: bytes) -> dict[str, Any]:
    """Addresses and objects may hold a round each, and are joined."""
    if starts_as_json(text):
        values = json_values(text)
        logs = [log for value in values for log in (value if isinstance(value, list) else [value])]
    else:
        logs = [object_in(line) for line in text.splitlines() if has_address(line)]
    if not logs or not all(isinstance(log, dict) and "log" in log for log in logs):
        raise BadValueError('the outermost object has no "log"')
    if any(log.get("name") != logs[0].get("name") for log in logs):
        raise BadValueError("there is more in the text than one game")
    rounds = [round_ for log in logs for round_ in items(log["log"], "a list of rounds", 1)]
    return {**logs[-1], "log": rounds}


class _RoundReader:
    def __init__(self, players: int, is_parlour: bool) -> None:
        self._players = players
        self._walk, self._ordered = new_array(Walk, 1), new_array(Move, _MOST_MOVES)
        self._walk["at_once"] = is_parlour
        self._ends = self._walk["ends"][0]

    def read(self, listed: Any, round_index: int) -> RoundSketch:
        players = self._players
        start, scores, dora, ura, *lists, result = items(listed, "a round", 5 + 3 * players, 17)
        number, honba, sticks = _COUNTS.each(start, "a round's number, honba and sticks", 3, 3)
        if number >= 16 or number % 4 >= players or any(lists[3 * players :]):
            raise BadValueError(f"this is no round of a game of {players}")
        round_ = RoundSketch(number, honba, sticks, scores_of(scores, players))
        round_.ura = TILES.each(ura, "a list of ura indicators", 0, 5) if ura else []
        round_.endings = endings_of(result, players)
        first, *later = INDICATORS.each(dora, "a list of indicators", 1, 5)
        packed = pack_lists(lists[: 3 * players]) + [b""] * (12 - 3 * players)
        if set(map(len, lists[: 3 * players : 3])) != {HAND_SIZE}:
            raise BadValueError("a seat is not dealt 13 tiles")
        if round_.endings:
            play = self._in_order(packed[1::3] + packed[2::3], later, number % 4, round_index)
            round_.moves = b"".join([*packed[::3], first, play])
        return round_

    def _in_order(
        self, lists: list[bytes], indicators: list[bytes], dealer: int, round_index: int
    ) -> bytes:
        self._ends[:] = [end // MOVE_BYTES for end in accumulate(map(len, lists))]
        entries = np.frombuffer(bytearray().join(lists + indicators), _MOVE)
        count = order_turns(entries, dealer, self._players, self._walk, self._ordered)
        if count == NONE:
            cause = "the tiles that the seats took and gave fit no order of turns"
            raise LogError("illegal", cause, round_index)
        return self._ordered[:count].tobytes()
