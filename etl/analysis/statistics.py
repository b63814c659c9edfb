"""The statistics of turns, wins and rounds. The package's docstring explains their options."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from etl.analysis import bands
from etl.analysis.selection import By, GroupedRows, Source, names_in
from etl.analysis.tally import Tally, estimate, in_order, joined
from etl.errors import UsageError, unknown_name
from etl.mahjong.events import RESULTS
from etl.mahjong.yaku import YAKU_NAMES
from etl.store.read.query import Query, Where
from etl.store.read.relations import resolve

_THREATS: dict[str, tuple[str, str, Where]] = {
    "riichi": ("turns", "riichi", {"riichi_opponents": (1, None)}),
    "open": ("opponents", "open hands", {"opponent_open_melds": (1, None)}),
    "dama": (
        "opponents",
        "dama",
        {"opponent_open_melds": 0, "opponent_in_riichi": False, "opponent_shanten": 0},
    ),
}
"""For `deal_ins`: the table, the words of a plot's title, and the rows that count."""

_GAP_BANDS = {"gap_above_band": "gap_above", "gap_below_band": "gap_below"}


def shanten_by_turn(
    dataset: Source, *, by: By = None, where: Where | None = None, player: str | None = None
) -> pd.DataFrame:
    """Mean shanten, the rate of tenpai and mean ukeire after a seat's nth discard.

    A turn's figures are over the rounds that lasted that long. `by` and `where` name columns of
    `turns` and its parents, and `player` sets one name apart. Raises `UsageError` for an unknown
    column, value or player.
    """
    selection = GroupedRows(dataset, "turns", ["turn", *names_in(by)], where, player)
    tally = Tally(selection.keys, "turns")
    for rows in selection.batches("shanten", "ukeire"):
        shanten = rows["shanten"]
        tally.add(rows, mean_shanten=shanten, tenpai_rate=shanten == 0, mean_ukeire=rows["ukeire"])
    return in_order(tally.table())


def riichi_outcomes(
    dataset: Source,
    *,
    by: By = ("turn", "wait_shape"),
    where: Where | None = None,
    player: str | None = None,
) -> pd.DataFrame:
    """How often a riichi wins or deals in, and the mean change of score over its round.

    `by` and `where` name columns of `turns` and its parents, at the declaring discard, and
    `player` sets one name apart. Raises `UsageError` for an unknown column, value or player.
    """
    selection = GroupedRows(dataset, "turns", names_in(by), where, player)
    tally = Tally(selection.keys, "riichis")
    for rows in selection.batches("outcome", "score_delta", only={"riichi_declared": True}):
        tally.add(
            rows,
            win_rate=rows["outcome"].isin(["tsumo", "ron"]),
            deal_in_rate=rows["outcome"] == "deal_in",
            mean_score_delta=rows["score_delta"],
        )
    return in_order(tally.table())


def deal_ins(
    dataset: Source,
    *,
    by: By = ("tile_class", "safety"),
    where: Where | None = None,
    player: str | None = None,
    against: str = "riichi",
) -> pd.DataFrame:
    """How often a discard is ronned, `against` one kind of opponent.

    - "riichi": the discards made while an opponent is in riichi, and a ron by anyone.
    - "open": each discard against each opponent with an open meld, and a ron by that opponent.
    - "dama": likewise, against each closed hand that is in tenpai without riichi.

    `by` and `where` name columns of `turns`, or for "open" and "dama" of `opponents`, and of
    their parents. `player` sets one discarder apart. Raises `UsageError` for an unknown column,
    value or player, and `DatasetError` if it needs `opponents` and the dataset lacks it.
    """
    if not isinstance(against, str) or against not in _THREATS:
        raise unknown_name("kind of opponent", against, _THREATS)
    table, words, only = _THREATS[against]
    selection = GroupedRows(dataset, table, names_in(by), where, player, ["tile_class"])
    tally, ronned = Tally(selection.keys, "discards"), "dealt_in" if table == "turns" else "ronned"
    advice = ' Choose the opponents with against="riichi", "open" or "dama".'
    for rows in selection.batches("discard", ronned, only=only, advice=advice):
        rows = rows.assign(tile_class=bands.tile_class(rows["discard"]))
        tally.add(rows, deal_in_rate=rows[ronned])
    return _titled(in_order(tally.table()), f"Deal-ins against {words}")


def yaku_frequency(
    dataset: Source, *, by: By = None, where: Where | None = None, player: str | None = None
) -> pd.DataFrame:
    """The share of wins that have each yaku, the commonest first. Dora count as yaku.

    `by` and `where` name columns of `wins` and its parents, and `player` sets one winner apart.
    Raises `UsageError` for an unknown column, value or player.
    """
    selection = GroupedRows(dataset, "wins", names_in(by, without="yaku"), where, player)
    wins, found = Tally(selection.keys, "wins"), Tally([*selection.keys, "yaku"], "count")
    for rows in selection.batches():
        wins.add(rows)
    for rows in selection.batches("yaku", table="yaku"):
        found.add(rows)
    table = _shares(wins, found, "yaku", pd.Categorical(YAKU_NAMES, YAKU_NAMES))
    totals = table.groupby(["num_players", "yaku"], observed=True)["count"].transform("sum")
    order = np.lexsort([table["yaku"].cat.codes, -totals, -table["num_players"]])
    return table.take(order).reset_index(drop=True)


def round_endings(
    dataset: Source, *, by: By = None, where: Where | None = None, player: str | None = None
) -> pd.DataFrame:
    """The share of rounds that end in each `result`.

    `by` and `where` name columns of `rounds` and `games`. `player` sets the games of one name
    apart. Raises `UsageError` for an unknown column, value or player.
    """
    selection = GroupedRows(dataset, "rounds", names_in(by, without="result"), where, player)
    rounds, found = Tally(selection.keys, "rounds"), Tally([*selection.keys, "result"], "count")
    for rows in selection.batches("result"):
        rounds.add(rows)
        found.add(rows)
    return _shares(rounds, found, "result", pd.Categorical(RESULTS, RESULTS))


def placement_odds(
    dataset: Source,
    *,
    by: By = "start_rank",
    where: Where | None = None,
    player: str | None = None,
    at: str = "all_last",
) -> pd.DataFrame:
    """The share of seats that end in each `placement`, from where they stood at a deal.

    `at="all_last"` counts each game's first all-last deal, and `at="any"` every deal. An
    unfinished game does not count. `by` and `where` name columns of `player_rounds` and its
    parents, and `player` sets one name apart. `by` may also name `gap_above_band` and
    `gap_below_band`. Raises `UsageError` for an unknown column, value or player, and if `where`
    asks only for deals that `at` leaves out.
    """
    if not isinstance(at, str) or at not in ("all_last", "any"):
        raise unknown_name("value of at", at, ("all_last", "any"))
    groups = names_in(by, without="placement")
    selection = GroupedRows(dataset, "player_rounds", groups, where, player, _GAP_BANDS)
    seats, found = Tally(selection.keys, "seats"), Tally([*selection.keys, "placement"], "count")
    gaps = {band: gap for band, gap in _GAP_BANDS.items() if band in groups}
    keys, could_count = ["game_id", "round_index"], False
    all_last, columns = Query("rounds", keys, {"is_all_last": True}), ["placement", *gaps.values()]
    for rows, rounds in selection.batches_beside(all_last, *keys, *columns):
        rows = rows[rows["placement"].notna()]
        could_count |= len(rows) > 0
        if at == "all_last":
            rows = rows.merge(rounds.drop_duplicates("game_id"), on=keys)
        banded: dict[str, Any] = {band: bands.gap_band(rows[gap]) for band, gap in gaps.items()}
        rows = rows.assign(**banded)
        seats.add(rows)
        found.add(rows)
    table = _shares(seats, found, "placement", pd.array([1, 2, 3, 4], "Int8"))
    of_rounds = any(resolve("player_rounds", name).table == "rounds" for name in where or ())
    if table.empty and could_count and (of_rounds or "round_index" in (where or ())):
        raise UsageError(
            f"where={where!r} matches no game's first all-last deal, and placement_odds counts "
            'only those by default. Pass at="any" to count from any round.'
        )
    table = table[table["placement"] <= table["num_players"]].reset_index(drop=True)
    return _titled(table, "Final placement" + " from all-last" * (at == "all_last"))


def _titled(table: pd.DataFrame, title: str) -> pd.DataFrame:
    """For a plot, which could not tell these tables apart by their columns."""
    table.attrs["title"] = title
    return table


def _shares(whole: Tally, found: Tally, key: str, values: ExtensionArray) -> pd.DataFrame:
    """Every value's share of each group, a value that never came up included."""
    totals = whole.table()
    *groups, total = totals.columns
    table = totals.merge(pd.DataFrame({key: values}), how="cross")
    table = joined(table[[*groups, key, total]], found.table())
    # What is shared out comes before `is_player`, so that a player's row lies beside the rest's.
    keys = sorted([*groups, key], key=lambda name: name == "is_player")
    share = estimate("share", table[total], table["count"])
    return in_order(table[[*keys, total, "count"]].assign(**share))
