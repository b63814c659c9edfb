"""All that the page knows of a game, ready for JSON."""

from collections.abc import Collection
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

_LENGTHS = {"east": "East only", "south": "East-South"}
_SITES = {"majsoul": "Mahjong Soul", "selfplay": "Self-play"}
_DANS = (
    "Newcomer",
    *(f"{kyu} kyu" for kyu in range(9, 0, -1)),
    *(f"{dan} dan" for dan in range(1, 11)),
    "Tenhou-i",
)


def describe_game(tables: GameTables, only: Collection[int] | None = None) -> Json:
    """`tables` holds one game. `only` names the rounds to describe, if not all."""
    rows = checked_rows(tables)
    game = rows["games"][0]
    indexes = [index for index in range(game["num_rounds"]) if only is None or index in only]
    try:
        rounds = [_round_of(rows, tables.played, index) for index in indexes]
    except IllegalMoveError as error:
        raise _edited(game, error) from None
    if game["complete"] and game["num_rounds"] - 1 in indexes:
        steps = rounds[-1]["steps"]
        steps.append(standings_step(steps[-1]["event"] + 1, rows["players"]))
    return {
        "id": game["game_id"],
        "title": _title_of(game),
        "players": [_player_of(row) for row in rows["players"]],
        "roundCount": game["num_rounds"],
        "rounds": rounds,
    }


def checked_rows(tables: GameTables) -> dict[str, list[Json]]:
    """All tables of one game but `events`. Raises DatasetError if they do not fit together."""
    rows = {name: table.to_pylist() for name, table in tables.items() if name != "events"}
    game, played = rows["games"][0], tables.played
    seats, rounds = range(game["num_players"]), range(game["num_rounds"])
    wins = np.flatnonzero(np.isin(played.events["type"], (TSUMO, RON)))
    rounds_won = np.searchsorted(played.rounds["end_event"], wins, side="right")
    expected = {
        "players": [(None, seat) for seat in seats],
        "rounds": [(round_, None) for round_ in rounds],
        "player_rounds": list(product(rounds, seats)),
        "wins": list(zip(rounds_won, played.events["seat"][wins], strict=True)),
    }
    for table, places in expected.items():
        if list(map(_place_of, rows[table])) != places:
            raise _edited(game, f"{table} does not have the rows that it should")
    return rows


def _edited(game: Json, cause: object) -> DatasetError:
    return DatasetError(
        f"{game['game_id']} cannot be replayed, as {cause}; were its tables edited?"
    )


def _place_of(row: Json) -> tuple[int | None, int | None]:
    return row.get("round_index"), row.get("seat")


def _round_of(rows: dict[str, list[Json]], played: Played, index: int) -> Json:
    round_, row = played.rounds[index : index + 1], rows["rounds"][index]
    events = played.events[round_["first_event"][0] : round_["end_event"][0]]
    states, frames = new_array(RoundState, len(events)), new_array(Frame, len(events))
    fill_frames(round_, events, new_array(RoundState, 1), states, frames)
    dealt = int(np.count_nonzero(events["type"] == DEAL))
    play = RoundWriter(events[dealt:], states[dealt:], frames[dealt:]).write(dealt)
    ending = describe_ending(rows, row, states[-1])
    settle(play["steps"], ending)
    name = f"{row['round_wind'].title()} {row['round_number']}"
    heading = {"index": index, "name": name, "honba": row["honba"], "result": row["result"]}
    return heading | play | {"ending": ending}


def _title_of(game: Json) -> str:
    started_at = game["started_at"]
    parts: list[Any] = [
        f"{game['num_players']} players",
        _LENGTHS.get(game["length"]),
        _SITES.get(game.get("site", "")),
        game["room"] and game["room"].title(),
        started_at and f"{started_at.astimezone(JAPAN):%Y-%m-%d}",
        not game["complete"] and "unfinished",
    ]
    return " · ".join(filter(None, parts))


def _player_of(row: Json) -> Json:
    dan, rate = row["dan"], row["rate"]
    rank: list[Any] = [dan in range(len(_DANS)) and _DANS[dan], rate and f"R{rate:.0f}"]
    return {"name": row["name"] or f"Seat {row['seat']}", "rank": " · ".join(filter(None, rank))}
