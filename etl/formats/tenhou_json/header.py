"""All but the rounds: the site, the rules, the players and their results."""

import re
from typing import Any

from etl.formats.ids import MAJSOUL_ID, find_log_id, majsoul_date
from etl.formats.reconstruct.sketch import (
    Sketch,
    bad_value,
    decimal,
    integer,
    items,
    players_named,
    scores_of,
)
from etl.mahjong.events import SEXES
from etl.mahjong.rules import AGAINST_HUMANS, FAST, JOUKYUU, TOKUJOU

_TENHOU_TYPE = re.compile(r"[三四]?([般上特鳳])([東南])(喰?)(赤?)(速?)")
_MAJSOUL_TYPE = re.compile(r"の間|之间|大会戦|友人戦|Room|Tournament|Friendly")
_EAST_ONLY, _EAST_SOUTH = re.compile("[東东]|East"), re.compile("南|South")

# Private lobbies show 般 too, so without an id it is no sign of a ranked game.
_ROOM_BITS = {
    "般": 0,
    "上": AGAINST_HUMANS | JOUKYUU,
    "特": AGAINST_HUMANS | TOKUJOU,
    "鳳": AGAINST_HUMANS | JOUKYUU | TOKUJOU,
}
_DAN_NAMES = (
    "新人",
    *(f"{chr(0xFF10 + kyu)}級" for kyu in range(9, 0, -1)),  # in full-width digits
    *(f"{dan}段" for dan in "初二三四五六七八九十"),
    "天鳳",
)
_DANS = {name: dan for dan, name in enumerate(_DAN_NAMES)} | {"天鳳位": 20}


def read_header(log: dict[str, Any], players: int) -> Sketch:
    sketch = Sketch("tenhou_json", players_named(log.get("name"), players))
    read_rules(log, sketch)
    if sketch.site == "tenhou":
        _read_ratings(log, sketch)
    if log.get("sc"):
        results = items(log["sc"], "a final score and a result for each seat", 2 * players)
        sketch.says_it_ended = True
        for seat, score in enumerate(scores_of(results[:8:2], players)[:players]):
            sketch.players[seat].final_score = score
            sketch.players[seat].final_points = decimal(results[2 * seat + 1], "a result")
    for change in items(log.get("connection") or [], "a list of disconnections"):
        if not isinstance(change, dict):
            raise bad_value(change, "a disconnection")
        seat = integer(change.get("who"), "a seat", 0, 3)
        round_index = integer(change.get("log"), "the index of a round", -1, 999)
        step = integer(change.get("step"), "a count of moves", 0, 999)
        if seat < players:
            sketch.connections.append((round_index, step, seat, not change.get("what")))
    return sketch


def read_rules(log: dict[str, Any], sketch: Sketch) -> None:
    rule = log["rule"] if isinstance(log.get("rule"), dict) else {}
    shown, ref = str(rule.get("disp", "")), str(log.get("ref", ""))
    sketch.log_id = find_log_id(ref)
    if _EAST_ONLY.search(shown) or _EAST_SOUTH.search(shown):
        sketch.east_only = not _EAST_SOUTH.search(shown)
    if flags := [flag for key, flag in rule.items() if key.startswith("aka")]:
        sketch.red_fives = any(flags)
    is_majsoul = MAJSOUL_ID.match(ref) or _MAJSOUL_TYPE.search(shown) or "★" in str(log.get("dan"))
    if is_majsoul and sketch.log_id is None:
        sketch.site, sketch.date = "majsoul", majsoul_date(ref)
        return
    if type_ := _TENHOU_TYPE.match(shown):
        room, _, open_tanyao, red_fives, fast = type_.groups()
        sketch.type_bits = _ROOM_BITS[room] | (FAST if fast else 0)
        sketch.open_tanyao = bool(open_tanyao)
        sketch.red_fives = bool(red_fives) if sketch.red_fives is None else sketch.red_fives
    if type_ or sketch.log_id:
        sketch.site = "tenhou"
        if log.get("lobby") is not None:
            sketch.lobby = integer(log["lobby"], "a lobby", 0, (1 << 31) - 1)


def _read_ratings(log: dict[str, Any], sketch: Sketch) -> None:
    dans, rates, sexes = (
        [*(log[key] if isinstance(log.get(key), list) else ()), *[None] * 4]
        for key in ("dan", "rate", "sx")
    )
    for player, dan, rate, sex in zip(sketch.players, dans, rates, sexes, strict=False):
        player.dan = _DANS.get(str(dan))
        player.rate = None if rate in (None, "") else decimal(rate, "a rating")
        player.sex = sex if sex in SEXES else None
