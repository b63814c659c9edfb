"""All that the page knows of a game, ready for JSON."""

from itertools import product
from typing import Any

import numpy as np

from etl.engine.state import IllegalMoveError, RoundState
from etl.errors import DatasetError
from etl.formats.ids import JAPAN
from etl.jit.records import new_array
from etl.mahjong.events import DEAL, RON, TSUMO
from etl.tables.played import GameTables, Played
from etl.web.viewer.endings import describe_ending, settle, standings_step
from etl.web.viewer.frames import Frame, fill_frames
from etl.web.viewer.steps import Json, RoundWriter

_DANS = (
    "Newcomer",
    *(f"{kyu} kyu" for kyu in range(9, 0, -1)),
    *(f"{dan} dan" for dan in range(1, 11)),
    "Tenhou-i",
)


def describe_game(batch: GameTables) -> Json:
    """`batch` holds one game."""
    rows = {name: table.to_pylist() for name, table in batch.items() if name != "events"}
    game = rows["games"][0]
    try:
        _check_rows(rows, batch.played)
        rounds = _rounds_of(rows, batch.played)
    except (IllegalMoveError, _MisfitError) as error:
        raise DatasetError(
            f"{game['game_id']} cannot be replayed, as {error}; were its tables edited?"
        ) from None
    if game["complete"]:
        steps = rounds[-1]["steps"]
        steps.append(standings_step(steps[-1]["event"] + 1, rows["players"]))
    return {
        "id": game["game_id"],
        "title": _title_of(game),
        "players": [_player_of(row) for row in rows["players"]],
        "rounds": rounds,
    }


class _MisfitError(Exception):
    """The tables of a game disagree."""


def _check_rows(rows: dict[str, list[Json]], played: Played) -> None:
    game = rows["games"][0]
    plays = (played.events[each.first_event : each.end_event] for each in played.rounds)
    seats, rounds = range(game["num_players"]), range(game["num_rounds"])
    expected = {
        "players": [(None, seat) for seat in seats],
        "rounds": [(round_, None) for round_ in rounds],
        "player_rounds": list(product(rounds, seats)),
        "wins": [
            (index, int(seat))
            for index, events in enumerate(plays)
            for seat in events["seat"][np.isin(events["type"], (TSUMO, RON))]
        ],
    }
    for table, places in expected.items():
        if list(map(_place_of, rows[table])) != places:
            raise _MisfitError(f"{table} does not have the rows that it should")


def _place_of(row: Json) -> tuple[int | None, int | None]:
    return row.get("round_index"), row.get("seat")


def _rounds_of(rows: dict[str, list[Json]], played: Played) -> list[Json]:
    game = rows["games"][0]
    states, frames = new_array(RoundState, len(played.events)), new_array(Frame, len(played.events))
    fill_frames(played.rounds, played.events, new_array(RoundState, 1), states, frames)
    rounds = []
    for round_, row in zip(played.rounds, rows["rounds"], strict=True):
        writer = RoundWriter(game["num_players"], game["red_fives"])
        for index in range(round_.first_event, round_.end_event):
            event = played.events[index]
            if event.type != DEAL:
                writer.add(int(index - round_.first_event), event, states[index], frames[index])
        ending = describe_ending(rows, row, states[round_.end_event - 1])
        settle(writer.steps, ending)
        name = f"{row['round_wind'].title()} {row['round_number']}"
        rounds.append(
            {"name": name, "honba": row["honba"], "result": row["result"], "ending": ending}
            | {"steps": writer.steps, "rivers": writer.rivers, "choices": writer.choices}
        )
    return rounds


def _title_of(game: Json) -> str:
    started_at = game["started_at"]
    parts: list[Any] = [
        f"{game['num_players']} players",
        "East only" if game["length"] == "east" else "East-South",
        game.get("site") == "majsoul" and "Mahjong Soul",
        game["room"] and game["room"].title(),
        started_at and f"{started_at.astimezone(JAPAN):%Y-%m-%d}",
        not game["complete"] and "cut off",
    ]
    return " · ".join(filter(None, parts))


def _player_of(row: Json) -> Json:
    dan, rate = row["dan"], row["rate"]
    rank: list[Any] = [dan in range(len(_DANS)) and _DANS[dan], rate and f"R{rate:.0f}"]
    return {"name": row["name"] or f"Seat {row['seat']}", "rank": " · ".join(filter(None, rank))}
