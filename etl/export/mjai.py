"""Games as mjai: one JSON object a line, with every hand in sight.

Three players have no standard. As riichienv reads them, lists have three items, and a North
that is set aside is a `kita` event.
"""

import json
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from etl.formats.mjai.spelling import EVENT_NAMES, FACE_OF, TILE_NAMES
from etl.mahjong.events import (
    ANKAN,
    DAIMINKAN,
    DEAL,
    DISCARD,
    DORA,
    DRAW,
    KAKAN,
    KITA,
    NO_WIN,
    RIICHI,
    RIICHI_ACCEPTED,
    RON,
    TSUMO,
)
from etl.mahjong.melds import meld_size, meld_tile
from etl.mahjong.rules import HAND_SIZE, STICK
from etl.mahjong.tiles import EAST, NONE, face_of
from etl.tables.played import REPLAY_TABLES, GameTables

TABLES = (*REPLAY_TABLES, "players", "wins")

Row = dict[str, Any]
Event = tuple[int, int, int, int, int]  # type, seat, tile, meld, from_seat


def texts(tables: GameTables) -> Iterator[str]:
    played = tables.played
    rounds = iter(played.rounds)
    events = played.events[["type", "seat", "tile", "meld", "from_seat"]]
    names = iter(tables["players"]["name"].to_pylist())
    uras = iter(tables["rounds"]["ura_indicators"].to_pylist())
    changes = iter(tables["player_rounds"]["score_delta"].to_pylist())
    wins = iter(tables["wins"].select([f"delta_{seat}" for seat in range(4)]).to_pylist())
    for game in (
        tables["games"].select(["num_players", "length", "red_fives", "num_rounds"]).to_pylist()
    ):
        players, red_fives = game["num_players"], game["red_fives"]
        text = _line(
            "start_game",
            names=[name or "" for name in islice(names, players)],
            kyoku_first=4 if game["length"] == "east" else 0,
            aka_flag=red_fives,
        )
        for round_ in islice(rounds, game["num_rounds"]):
            play = events[round_["first_event"] : round_["end_event"]].tolist()
            text += _opening(round_, play, players, red_fives)
            text += "".join(_moves(play[players * HAND_SIZE + 1 :], red_fives))
            text += "".join(_ending(play, list(islice(changes, players)), next(uras) or "", wins))
        yield text + _line("end_game")


def _line(type_: str, **fields: Any) -> str:
    return json.dumps({"type": type_, **fields}, ensure_ascii=False, separators=(",", ":")) + "\n"


def _name(tile: int, red_fives: bool) -> str:
    return TILE_NAMES[face_of(tile, red_fives)]


def _opening(round_: Any, play: list[Event], players: int, red_fives: bool) -> str:
    wind, dealer = divmod(int(round_["number"]), 4)
    hands: list[list[str]] = [[] for _ in range(players)]
    for tile, seat in sorted((tile, seat) for type_, seat, tile, _, _ in play if type_ == DEAL):
        hands[seat].append(_name(tile, red_fives))
    return _line(
        "start_kyoku",
        bakaze=TILE_NAMES[EAST + wind],
        dora_marker=_name(play[players * HAND_SIZE][2], red_fives),
        kyoku=dealer + 1,
        honba=int(round_["honba"]),
        kyotaku=int(round_["sticks"]),
        oya=dealer,
        scores=round_["scores"][:players].tolist(),
        tehais=hands,
    )


def _moves(play: list[Event], red_fives: bool) -> list[str]:
    lines: list[str] = []
    drawn = previous = NONE
    owed = 0  # indicators
    for event in play:
        type_, _, tile, _, _ = event
        if type_ >= TSUMO:
            break
        # Tenhou logs an open kan's indicator after an ankan that follows it; mjai has it before.
        early = type_ == DORA and previous == ANKAN and owed > 1
        lines.insert(
            len(lines) - early, _move(event, red_fives, type_ == DISCARD and tile == drawn)
        )
        owed += (DAIMINKAN <= type_ <= KAKAN) - (type_ == DORA)
        if type_ == DRAW or type_ == DISCARD:
            drawn = tile if type_ == DRAW else NONE
        previous = type_
    return lines


@cache
def _move(event: Event, red_fives: bool, tsumogiri: bool) -> str:
    type_, actor, tile, meld, target = event
    if type_ == RIICHI or type_ == RIICHI_ACCEPTED:
        return _line(EVENT_NAMES[type_], actor=actor)
    pai = _name(tile, red_fives)
    if type_ == DRAW or type_ == KITA:
        return _line(EVENT_NAMES[type_], actor=actor, pai=pai)
    if type_ == DISCARD:
        return _line("dahai", actor=actor, pai=pai, tsumogiri=tsumogiri)
    if type_ == DORA:
        return _line("dora", dora_marker=pai)
    tiles = (meld_tile(meld, index) for index in range(meld_size(meld)))
    consumed = [_name(other, red_fives) for other in tiles if other != tile]
    if type_ == ANKAN:
        return _line("ankan", actor=actor, consumed=consumed)
    if type_ == KAKAN:
        return _line("kakan", actor=actor, pai=pai, consumed=consumed)
    return _line(EVENT_NAMES[type_], actor=actor, target=target, pai=pai, consumed=consumed)


def _ending(play: list[Event], changes: list[int], ura: str, wins: Iterator[Row]) -> Iterator[str]:
    """`changes` are those of the whole round; mjai's deltas leave out the riichi sticks paid."""
    in_riichi = {seat for type_, seat, *_ in play if type_ == RIICHI_ACCEPTED}
    markers = [TILE_NAMES[FACE_OF[ura[at : at + 2]]] for at in range(0, len(ura), 2)]
    for type_, seat, _, _, from_seat in play[-3:]:
        if type_ == NO_WIN:
            deltas = [change + STICK * (other in in_riichi) for other, change in enumerate(changes)]
            yield _line("ryukyoku", deltas=deltas)
        elif type_ == TSUMO or type_ == RON:
            yield _line(
                "hora",
                actor=seat,
                target=from_seat if type_ == RON else seat,
                deltas=list(next(wins).values())[: len(changes)],
                ura_markers=markers if seat in in_riichi else [],
            )
    yield _line("end_kyoku")
