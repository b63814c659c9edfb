"""From a `Game` to Tenhou's JSON, in Tenhou's own order of keys and tiles."""

import json
from collections.abc import Iterator
from typing import Any

from etl.formats.ids import find_log_id
from etl.formats.tenhou_json.header import DAN_NAMES, ROOM_BITS
from etl.formats.tenhou_json.write_round import round_items
from etl.mahjong.bits import members
from etl.mahjong.events import Game, Player
from etl.mahjong.rules import (
    AGAINST_HUMANS,
    FAST,
    HAND_SIZE,
    JOUKYUU,
    NO_OPEN_TANYAO,
    NO_RED_FIVES,
    TOKUJOU,
    length_of,
)

_ROOM_NAMES = {bits: name for name, bits in ROOM_BITS.items()}
_LENGTH_NAMES = {"east": "東", "south": "南", None: ""}
_EMPTY_SEAT = Player(name="", dan=0, rate=1500.0, sex="C", final_score=0, final_points=0)


def dumps(log: dict[str, Any]) -> str:
    return json.dumps(log, ensure_ascii=False, separators=(",", ":"))


def game_json(game: Game, log_id: str | None) -> dict[str, Any]:
    """The whole game. What is unknown is left out.

    Two keys are ours, for a game whose id does not say as much: `site`, and `type`, the rule bits.
    """
    seats, parsed = _four_seats(game), find_log_id(log_id or "")
    has_details = any(player.sex for player in game.players)
    has_ranks = any(player.rate is not None for player in game.players)
    reds = int(not game.rule_bits & NO_RED_FIVES)
    lacks_type = game.lobby is not None or game.site == "tenhou"
    lacks_type &= parsed is None or parsed.rule_bits != game.rule_bits
    log = {
        "ver": 2.3,
        "ref": parsed.text if parsed else "",
        "log": list(round_items(game)),
        "connection": list(_connections(game)) or None,
        "ratingc": f"PF{len(game.players)}",
        "rule": {"disp": _shown_rules(game), "aka53": reds, "aka52": reds, "aka51": reds},
        "lobby": game.lobby,
        "dan": [_dan_name(player) for player in seats] if has_ranks else None,
        "rate": [_number(player.rate) for player in seats] if has_ranks else None,
        "sx": [player.sex for player in seats] if has_details else None,
        "sc": _results(seats) if game.complete else None,
        "name": [player.name or "" for player in seats],
        "site": None if game.site == "tenhou" else game.site,
        "type": game.rule_bits if lacks_type and length_of(game.rule_bits) else None,
    }
    return {key: value for key, value in log.items() if value is not None}


def round_json(game: Game, round_index: int) -> dict[str, Any]:
    """One round, as Tenhou's editor exports it and its viewer takes it in an address."""
    return {
        "title": ["", ""],
        "name": [player.name or "" for player in _four_seats(game)],
        "rule": {"disp": _shown_rules(game), "aka": int(not game.rule_bits & NO_RED_FIVES)},
        "log": [list(round_items(game))[round_index]],
    }


def _four_seats(game: Game) -> list[Player]:
    return [*game.players, _EMPTY_SEAT][:4]


def _shown_rules(game: Game) -> str:
    bits, is_tenhous = game.rule_bits, game.site == "tenhou"
    room = _ROOM_NAMES.get(bits & (AGAINST_HUMANS | JOUKYUU | TOKUJOU), "般")
    words = {
        "三": len(game.players) == 3,
        room: is_tenhous,
        _LENGTH_NAMES[length_of(bits)]: True,
        "喰": not bits & NO_OPEN_TANYAO,
        "赤": not bits & NO_RED_FIVES,
        "速": bits & FAST,
    }
    return "".join(word for word, holds in words.items() if holds)


def _dan_name(player: Player) -> str:
    return "" if player.dan is None else DAN_NAMES[player.dan]


def _number(value: float | None) -> float | None:
    """As JavaScript writes it: 21, not 21.0."""
    return int(value) if value is not None and value == int(value) else value


def _results(seats: list[Player]) -> list[float | None]:
    return [_number(each) for player in seats for each in (player.final_score, player.final_points)]


def _connections(game: Game) -> Iterator[dict[str, int]]:
    """`step` counts the events of a round after its deal."""
    offline = ever_offline = index = step = 0
    for index, (first, end) in enumerate(game.rounds[["first_event", "end_event"]].tolist()):
        masks = game.events["offline"][first + HAND_SIZE * len(game.players) + 1 : end].tolist()
        at_deal = int(game.events["offline"][first])
        for step, mask in enumerate([at_deal, *masks], -1):
            for seat in members(mask ^ offline) if mask != offline else ():
                place = (index, step) if step >= 0 else (index - 1, _steps_of(game, index - 1))
                yield {"what": offline >> seat & 1, "log": place[0], "who": seat, "step": place[1]}
            offline, ever_offline = mask, ever_offline | mask
    for seat, player in enumerate(game.players):
        if player.disconnected and not ever_offline >> seat & 1:  # and missed no event
            yield {"what": 0, "log": index, "who": seat, "step": step + 1}


def _steps_of(game: Game, round_index: int) -> int:
    if round_index < 0:
        return 0
    first, end = game.rounds[["first_event", "end_event"]][round_index].tolist()
    return int(end - first - HAND_SIZE * len(game.players) - 1)
