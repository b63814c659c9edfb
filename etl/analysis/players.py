"""The statistic of players: their placements, their play and their stable dan."""

from typing import Any

import numpy as np
import pandas as pd

from etl.analysis.estimates import Names, columns_of, names_in
from etl.analysis.intervals import ratio_interval
from etl.analysis.joins import SEAT, gathered, places_in
from etl.analysis.questions import Cases, Question, largest_first, only_where, statistic, table_of
from etl.analysis.selection import GroupedRows, Source
from etl.analysis.sums import Sums
from etl.store.read.query import Query, Where

_RANK_POINTS = {
    4: [(20, 10), (40, 10), (50, 20), (60, 30)],
    3: [(30, 0), (50, 0), (70, 0), (90, 0)],
}
"""For first and second place in an east-only game, by room. A last place at dan d costs
10 * (d + 2). In an east-south game all of these are half as large again."""

_SOUTH_FACTOR = 1.5
_FIGURES = [
    *("mean_placement", "first_rate", "last_rate", "bust_rate", "win_rate", "deal_in_rate"),
    *("riichi_rate", "call_rate", "mean_win", "second_rate", "third_rate", "tsumo_rate"),
    *("dama_rate", "mean_deal_in"),
]
_OF_ROUNDS = [*SEAT, "won", "dealt_in", "outcome", "riichi", "open_melds"]
_OF_GAMES = ["placement", "final_score", "room", "length"]


@statistic
def player_stats(
    dataset: Source, *, by: Names = "name", where: Where | None = None, player: str | None = None
) -> Question:
    """Each player's placements, stable dan, rates of play, and mean win and deal-in.

    `by` and `where` name columns of `player_rounds` and its parents. If one of them tells a
    game's rounds apart, such as `is_dealer`, there are only the figures that are per round.
    `by=None` pools all seats, and each then counts its own game. With `player`, all other names
    are pooled. An unfinished game has no placement. The names with the most games come first.
    Raises `UsageError` for an unknown column, value or player.
    """
    groups = names_in(by, without=None if player is None else "name")
    selection = GroupedRows(dataset, "player_rounds", groups, where, player)
    wins = Query("wins", ["game_id", *SEAT, "from_seat", "points"], None)
    if selection.names_a_round:
        return Question(selection, _OF_ROUNDS, _of_rounds, _table_of_rounds, [wins])

    def cases(seats: pd.DataFrame, wins: pd.DataFrame) -> Cases:
        return seats, {**_of_games(seats), **_of_rounds(seats, wins)[1]}

    columns, weights = [*_OF_ROUNDS, *_OF_GAMES], {"rank_gain": "rank_step"}
    return Question(selection, columns, cases, _table_of_games, [wins], weights=weights)


def _of_rounds(seats: pd.DataFrame, wins: pd.DataFrame) -> Cases:
    def points_of(rows: pd.DataFrame) -> Any:
        places = places_in(seats, rows, SEAT)
        return gathered(np.add, 0, rows["points"].to_numpy(), places, len(seats)).astype(np.int64)

    rons = wins[wins["from_seat"].notna()]
    won, dealt_in, is_open = seats["won"], seats["dealt_in"], seats["open_melds"] > 0
    return seats, {
        "win_rate": won,
        "deal_in_rate": dealt_in,
        "riichi_rate": seats["riichi"],
        "call_rate": is_open,
        "mean_win": only_where(won, points_of(wins)),
        "tsumo_rate": only_where(won, seats["outcome"] == "tsumo"),
        "dama_rate": only_where(won, ~seats["riichi"] & ~is_open),
        "mean_deal_in": only_where(
            dealt_in, points_of(rons.assign(seat=rons["from_seat"].astype(int)))
        ),
    }


def _of_games(seats: pd.DataFrame) -> dict[str, Any]:
    """A game counts once for each seat, in the row of its first round."""
    game, rounds = seats["game_id"].cat.codes.to_numpy(np.intp), seats["round_index"].to_numpy()
    is_first = rounds == gathered(np.minimum, np.inf, rounds, game, len(seats))[game]
    place, players = seats["placement"].to_numpy(int, na_value=0), seats["num_players"].to_numpy()
    room, is_placed = seats["room"].cat.codes.to_numpy(), is_first & (place > 0)
    is_ranked, factor = (
        is_placed & (room >= 0),
        np.where(seats["length"] == "south", _SOUTH_FACTOR, 1),
    )
    gains = np.array([[(0, *top, 0, 0) for top in _RANK_POINTS[size]] for size in (3, 4)])
    return {
        "is_first_round": is_first,
        "mean_placement": only_where(is_placed, place),
        "first_rate": only_where(is_placed, place == 1),
        "second_rate": only_where(is_placed, place == 2),
        "third_rate": only_where(is_placed, place == 3),
        "last_rate": only_where(is_placed, place == players),
        "bust_rate": only_where(is_placed, seats["final_score"].to_numpy(int, na_value=0) < 0),
        # What the seat gained, and for a last place how much more it costs with each dan.
        "rank_gain": only_where(is_ranked, factor * gains[players - 3, room, place]),
        "rank_step": only_where(is_ranked, factor * 10 * (place == players)),
    }


def _table_of_rounds(sums: Sums) -> pd.DataFrame:
    return _commonest_first(table_of(sums, games=sums.games, **_counts(sums)))


def _table_of_games(sums: Sums) -> pd.DataFrame:
    # The stable dan d is where the gains equal the losses, which are the steps times d + 2.
    dan, low, high = (value - 2 for value in ratio_interval(sums.moments("rank_gain")))
    stable_dan = columns_of("stable_dan", (dan, low, high))
    table = table_of(
        sums,
        _FIGURES,
        games=sums.total("is_first_round"),
        **_counts(sums),
        finished_games=sums.count("mean_placement"),
        ranked_games=sums.count("rank_step"),
        **stable_dan,
    )
    table["mean_placement_high"] = table["mean_placement_high"].clip(upper=table["num_players"])
    return _commonest_first(table[[*table.columns.drop(list(stable_dan)), *stable_dan]])


def _counts(sums: Sums) -> dict[str, Any]:
    wins, deal_ins = sums.total("win_rate"), sums.total("deal_in_rate")
    return {"rounds": sums.rows, "wins": wins, "deal_ins": deal_ins}


def _commonest_first(table: pd.DataFrame) -> pd.DataFrame:
    return largest_first(table, table["games"]) if "name" in table else table
