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
from etl.mahjong.sites import SITES

_TENHOU_TYPE = re.compile(r"[三四]?([般上特鳳])([東南])(喰?)(赤?)(速?)")
_MAJSOUL_TYPE = re.compile(r"の間|之间|大会戦|友人戦|Room|Tournament|Friendly")
_EAST_ONLY, _EAST_SOUTH = re.compile("[東东]|East"), re.compile("南|South")

# Private lobbies show 般 too, so without an id it is no sign of a ranked game.
ROOM_BITS = {
    "般": 0,
    "上": AGAINST_HUMANS | JOUKYUU,
    "特": AGAINST_HUMANS | TOKUJOU,
    "鳳": AGAINST_HUMANS | JOUKYUU | TOKUJOU,
}
DAN_NAMES = (
    "新人",
    *(f"{chr(0xFF10 + kyu)}級" for kyu in range(9, 0, -1)),  # in full-width digits
    *(f"{dan}段" for dan in "初二三四五六七八九十"),
    "天鳳",
)
_DANS = {name: dan for dan, name in enumerate(DAN_NAMES)} | {"天鳳位": 20}
_WITH_LOBBIES = ("tenhou", "selfplay")
_LARGEST = (1 << 31) - 1


def read_header(log: dict[str, Any], players: int) -> Sketch:
    sketch = Sketch("tenhou_json", players_named(log.get("name"), players))
    read_rules(log, sketch)
    if sketch.site in _WITH_LOBBIES:
        _read_ratings(log, sketch)
    if log.get("sc"):
        results = items(log["sc"], "a final score and a result for each seat", 2 * players)
        sketch.says_it_ended = True
        for seat, score in enumerate(scores_of(results[:8:2], players)[:players]):
            sketch.players[seat].final_score = score
            if (points := results[2 * seat + 1]) is not None:
                sketch.players[seat].final_points = decimal(points, "a result")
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
    if log.get("site") in SITES:  # our own writer's key
        sketch.site = log["site"]
    is_majsoul = MAJSOUL_ID.match(ref) or _MAJSOUL_TYPE.search(shown) or "★" in str(log.get("dan"))
    if is_majsoul and sketch.log_id is None:
        sketch.site, sketch.date = "majsoul", majsoul_date(ref)
        return
    if type_ := _TENHOU_TYPE.match(shown):
        room, _, open_tanyao, red_fives, fast = type_.groups()
        sketch.type_bits = ROOM_BITS[room] | (FAST if fast else 0)
        sketch.open_tanyao = bool(open_tanyao)
        sketch.red_fives = bool(red_fives) if sketch.red_fives is None else sketch.red_fives
    if (bits := _game_type(log, sketch)) is not None:
        sketch.add_game_type(bits)
    if type_ or sketch.log_id or (bits is not None and "type" not in log):
        sketch.site = sketch.site or "tenhou"
    if sketch.site in _WITH_LOBBIES and log.get("lobby") is not None:
        sketch.lobby = integer(log["lobby"], "a lobby", 0, _LARGEST)


def _game_type(log: dict[str, Any], sketch: Sketch) -> int | None:
    """Tenhou's rule bits: from our own writer's key, the id, or a tournament's list of rules."""
    if "type" in log and type(log["type"]) is int:
        return integer(log["type"], "a game type", 0, 0xFFFF)
    if sketch.log_id:
        return sketch.log_id.rule_bits
    rule = log.get("rule")
    if isinstance(rule, list) and len(rule) > 2 and re.fullmatch("[0-9a-fA-F]{4}", str(rule[2])):
        return int(str(rule[2]), 16) & ~(0 if log.get("lobby") else AGAINST_HUMANS)
    return None


def _read_ratings(log: dict[str, Any], sketch: Sketch) -> None:
    dans, rates, sexes = (
        [*(log[key] if isinstance(log.get(key), list) else ()), *[None] * 4]
        for key in ("dan", "rate", "sx")
    )
    for player, dan, rate, sex in zip(sketch.players, dans, rates, sexes, strict=False):
        player.dan = _DANS.get(str(dan))
        player.rate = None if rate in (None, "") else decimal(rate, "a rating")
        player.sex = sex if sex in SEXES else None
        if "sx" in log:  # a full export, which lists every disconnection
            player.disconnected = False
