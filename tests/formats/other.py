"""Games in the other formats, to test with."""

import gzip
import json
from functools import cache

import pytest

from etl.export import mjai
from etl.formats.mjlog.read import read_mjlog
from etl.mahjong.events import (
    ANKAN,
    CHI,
    DAIMINKAN,
    DEAL,
    DISCARD,
    DORA,
    DRAW,
    KAKAN,
    KITA,
    NO_WIN,
    PON,
    RIICHI,
    RON,
    TSUMO,
)
from etl.mahjong.melds import meld_size, meld_tile
from tests.logs import Tables
from tests.paths import NO_REAL_LOGS, REAL_LOGS

OTHER_LOGS = REAL_LOGS.parent / "other_logs"
needs_other_logs = pytest.mark.skipif(not OTHER_LOGS.is_dir(), reason=NO_REAL_LOGS)

_DRAW_NAMES = ("流局", "流し満貫", "九種九牌", "四風連打", "四家立直", "四槓散了", "三家和了")


def unpacked(path):
    data = path.read_bytes()
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


@cache
def as_mjai(log):
    """Our own export of an mjlog."""
    [text] = mjai.texts(Tables(log).arrow)
    return text


def events_of(text):
    return [json.loads(line) for line in text.splitlines()]


def lines_of(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def dumped(log):
    return json.dumps(log, ensure_ascii=False)


def as_json(log):
    return json_of(read_mjlog(log.encode() if isinstance(log, str) else log))


def json_of(game):
    """Tenhou's JSON form of a `Game`, as an editor writes it: wins have no yaku."""
    wins, no_wins, red_fives = iter(game.wins), iter(game.no_wins), not game.rule_bits & 2

    def number(tile):
        is_red = red_fives and tile in (16, 52, 88)
        return 51 + tile // 36 if is_red else 10 * (tile // 36 + 1) + tile // 4 % 9 + 1

    return {
        "name": [player.name for player in game.players],
        "rule": {"disp": "南" if game.rule_bits & 8 else "東", "aka": int(red_fives)},
        "log": [_round(game, round_, number, wins, no_wins) for round_ in game.rounds],
        "sc": [
            value
            for p in game.players
            if game.complete
            for value in (p.final_score, p.final_points)
        ],
    }


def _round(game, round_, number, wins, no_wins):
    lists, dora, ura, result = [[] for _ in range(12)], [], [], ["和了"]
    drawn = riichi = None
    for type_, seat, tile, meld, from_seat, _ in game.events[
        round_.first_event : round_.end_event
    ].tolist():
        deal, takes, gives = lists[3 * max(seat, 0) :][:3]
        if type_ == DEAL or type_ == DRAW:
            (deal if type_ == DEAL else takes).append(number(drawn := tile))
        elif type_ == DISCARD:
            given = 60 if tile == drawn else number(tile)
            gives.append(f"r{given}" if riichi else given)
            drawn = riichi = None
        elif type_ <= KITA:
            (takes if type_ <= DAIMINKAN else gives).append(_call(type_, tile, meld, number))
            gives += [0] * (type_ == DAIMINKAN)
        elif type_ == RIICHI:
            riichi = True
        elif type_ == DORA:
            dora.append(number(tile))
        elif type_ == TSUMO or type_ == RON:
            win = next(wins)
            ura = ura or list(map(number, win.ura.tiles[: win.ura.count].tolist()))
            result += [win.settlement.deltas.tolist(), [seat, from_seat if type_ == RON else seat]]
        elif type_ == NO_WIN:
            result = [_DRAW_NAMES[round_.result - 2], next(no_wins).settlement.deltas.tolist()]
    start = [int(round_[name]) for name in ("number", "honba", "sticks")]
    return [start, round_.scores.tolist(), dora, ura, *lists, result]


def _call(type_, tile, meld, number):
    tiles = [meld_tile(meld, index) for index in range(meld_size(meld))]
    tile = tiles[0] if type_ == ANKAN else tile
    parts = [str(number(other)) for other in tiles if other != tile]
    letter = {CHI: "c", PON: "p", DAIMINKAN: "m", ANKAN: "a", KAKAN: "k", KITA: "f"}[type_]
    parts.insert({3: 0, 2: 1}.get(meld & 3, 3), f"{letter}{number(tile)}")
    return "".join(parts)


def differences(some, others, tables=("turns", "calls", "wins", "rounds", "player_rounds"), but=()):
    """The columns in which two sets of Arrow tables differ, tile ids and the like apart."""
    skipped = {"game_id", "discard_id", "draw_id", "meld_code", "scored_by", *but}
    columns = [(table, name) for table in tables for name in some[table].column_names]
    return [
        f"{table}.{name}"
        for table, name in [*columns, ("players", "final_score"), ("games", "play_id")]
        if name not in skipped and not some[table][name].equals(others[table][name])
    ]
