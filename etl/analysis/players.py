"""The statistic of players: their placements, their play and their stable dan."""

import numpy as np
import pandas as pd

from etl.analysis.row_intervals import ratio
from etl.analysis.selection import By, GroupedRows, Source, names_in
from etl.analysis.tally import Tally, in_order, joined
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
    *("dama_rate", "mean_deal_in", "stable_dan"),
]


def player_stats(
    dataset: Source, *, by: By = "name", where: Where | None = None, player: str | None = None
) -> pd.DataFrame:
    """Each player's placements, stable dan, rates of play, and mean win and deal-in.

    `by` and `where` name columns of `players` and `games`; `by=None` pools all seats, and each
    then counts its own game. With `player`, all other names are pooled. An unfinished game has
    no placement. The names with the most games come first. Raises `UsageError` for an unknown
    column, value or player.
    """
    groups = names_in(by, without=None if player is None else "name")
    selection = GroupedRows(dataset, "players", groups, where, player)
    keys = selection.keys
    table = joined(joined(_of_games(selection), _of_rounds(selection)), _of_wins(selection))
    figures = [name + end for name in _FIGURES for end in ("", "_low", "_high")]
    table = in_order(table[[*keys, "games", "rounds", "wins", *figures, "deal_ins"]])
    if "name" in keys:
        table = table.sort_values(["num_players", "games"], ascending=False, kind="stable")
    return table.reset_index(drop=True)


def _of_games(selection: GroupedRows) -> pd.DataFrame:
    games, points = Tally(selection.keys, "games"), Tally(selection.keys, "games")
    for rows in selection.batches("placement", "final_score", "room", "length"):
        place = rows["placement"]
        games.add(
            rows,
            mean_placement=place,
            first_rate=place == 1,
            second_rate=place == 2,
            third_rate=place == 3,
            last_rate=place == rows["num_players"],
            bust_rate=rows["final_score"] < 0,
        )
        points.add(rows, **_rank_points(rows))
    sums = points.sums()
    gain, step = (
        (sums[f"{name} sum"].to_numpy(float), sums[f"{name} squares"].to_numpy(float))
        for name in ("gain", "step")
    )
    # The stable dan d is where the gains equal the losses, which are the steps times d + 2.
    dan, low, high = (value - 2 for value in ratio(*gain, *step))
    return games.table().assign(stable_dan=dan, stable_dan_low=low, stable_dan_high=high)


def _rank_points(rows: pd.DataFrame) -> dict[str, "pd.Series"]:
    """What each seat gained, and for a last place how much more it costs with each dan."""
    place, players = rows["placement"].fillna(0).to_numpy(int), rows["num_players"].to_numpy(int)
    room = rows["room"].cat.codes.to_numpy()
    weight = np.where(rows["length"] == "south", _SOUTH_FACTOR, 1) * (room >= 0)
    by_place = np.array([[(0, *top, 0, 0) for top in _RANK_POINTS[size]] for size in (3, 4)])
    gain, step = weight * by_place[players - 3, room, place], weight * 10 * (place == players)
    return {"gain": pd.Series(gain), "step": pd.Series(step)}


def _of_rounds(selection: GroupedRows) -> pd.DataFrame:
    rounds, keys = Tally(selection.keys, "rounds"), ["game_id", "round_index"]
    rons = Query("wins", [*keys, "points"], {"is_tsumo": False})
    columns = [*keys, "won", "dealt_in", "riichi", "open_melds"]
    for rows, wins in selection.batches_beside(rons, *columns, table="player_rounds"):
        of_round = wins.groupby(keys, observed=True, as_index=False)["points"].sum()
        paid = rows[keys].merge(of_round, how="left", on=keys)["points"]
        rounds.add(
            rows,
            win_rate=rows["won"],
            deal_in_rate=rows["dealt_in"],
            riichi_rate=rows["riichi"],
            call_rate=rows["open_melds"] > 0,
            mean_deal_in=paid.where(rows["dealt_in"]),
        )
    return rounds.table(deal_ins="mean_deal_in")


def _of_wins(selection: GroupedRows) -> pd.DataFrame:
    wins = Tally(selection.keys, "wins")
    for rows in selection.batches("points", "is_tsumo", "riichi", "open_melds", table="wins"):
        is_dama = ~rows["riichi"] & (rows["open_melds"] == 0)
        wins.add(rows, mean_win=rows["points"], tsumo_rate=rows["is_tsumo"], dama_rate=is_dama)
    return wins.table()
