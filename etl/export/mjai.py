"""Stored games as mjai: one event a line, with every hand in sight."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from etl.formats.mjai import write
from etl.formats.mjai.write import Message
from etl.mahjong.events import NO_WIN, RIICHI_ACCEPTED, RON, TSUMO
from etl.mahjong.notation import parse_faces
from etl.mahjong.rules import STICK
from etl.tables.played import REPLAY_TABLES, GameTables

TABLES = (*REPLAY_TABLES, "players", "wins")

Row = dict[str, Any]


def texts(tables: GameTables) -> Iterator[str]:
    played = tables.played
    rounds = iter(played.rounds)
    players = iter(tables["players"].select(["name", "final_score", "final_points"]).to_pylist())
    uras = iter(tables["rounds"]["ura_indicators"].to_pylist())
    changes = iter(tables["player_rounds"]["score_delta"].to_pylist())
    wins = iter(tables["wins"].select([f"delta_{seat}" for seat in range(4)]).to_pylist())
    for game in tables["games"].to_pylist():
        seated = list(islice(players, game["num_players"]))
        names = [player["name"] or "" for player in seated]
        site = game.get("site", "tenhou")
        messages = [write.game_start(names, game["rule_bits"], site=site)]
        for round_ in islice(rounds, game["num_rounds"]):
            events = played.events[round_["first_event"] : round_["end_event"]]
            messages += write.round_so_far(round_, events)
            by_seat = list(islice(changes, len(seated)))
            messages += _endings(int(round_["result"]), events, by_seat, next(uras) or "", wins)
        if game["complete"]:
            messages.append(_game_end(seated, site is not None or game["log_format"] != "mjai"))
        yield "".join([message.line for message in messages])


def _endings(
    result: int, events: Any, changes: list[int], ura: str, wins: Iterator[Row]
) -> Iterator[Message]:
    """`changes` are those of the whole round, with the riichi sticks paid."""
    in_riichi = events["seat"][events["type"] == RIICHI_ACCEPTED].tolist()
    for type_, seat, from_seat in events[-3:][["type", "seat", "from_seat"]].tolist():
        if type_ == NO_WIN:
            deltas = [change + STICK * (other in in_riichi) for other, change in enumerate(changes)]
            yield write.no_win(result, deltas)
        elif type_ == TSUMO or type_ == RON:
            deltas = list(next(wins).values())[: len(changes)]
            yield write.win(seat, from_seat, deltas, parse_faces(ura) if seat in in_riichi else [])
    yield write.message("end_kyoku")


def _game_end(players: list[Row], trusts_points: bool) -> Message:
    """Format 2 holds Tenhou's final points for mjai of no known site, which are a guess."""
    scores, points = ([row[name] for row in players] for name in ("final_score", "final_points"))
    is_known = trusts_points and None not in points
    return write.message("end_game", scores=scores, final_points=points if is_known else None)
