"""Each statistic against the same question put to DuckDB, on a dataset of several parts."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import etl
from etl import analysis
from etl.analysis.measures import MEASURES, keys_of
from etl.analysis.row_intervals import is_apart, ratio, student, wilson
from etl.store.read import dataset as dataset_module
from tests.paths import ROOT, SAMPLE_LOGS
from tests.varied import SCRIPT

STATISTICS = [
    analysis.player_stats,
    analysis.shanten_by_turn,
    analysis.riichi_outcomes,
    analysis.deal_ins,
    analysis.yaku_frequency,
    analysis.round_endings,
    analysis.placement_odds,
    analysis.push_fold,
    analysis.riichi_or_dama,
]
OF_SEAT = "JOIN players USING (game_id, num_players, seat)"
OF_GAME = "JOIN games USING (game_id, num_players)"


def assert_same(table, expected):
    """`table` has the groups of `expected` and no other, and the same figures for them."""
    keys = keys_of(table)

    def by_key(frame):
        rows = frame[expected.columns].astype(object).to_dict("records")
        return {tuple(None if pd.isna(v := row.pop(k)) else v for k in keys): row for row in rows}

    ours, theirs = by_key(table), by_key(expected)
    assert len(table) == len(theirs) > 1
    assert ours.keys() == theirs.keys()
    for key, row in theirs.items():
        assert ours[key] == pytest.approx(row, nan_ok=True), key


def test_player_stats(ds):
    query = f"""
        WITH g AS (SELECT num_players, name, count(*) AS games, avg(placement) AS mean_placement,
                avg((placement = 1)::INT) AS first_rate, avg((final_score < 0)::INT) AS bust_rate,
                avg((placement = num_players)::INT) AS last_rate FROM players GROUP BY ALL),
            r AS (SELECT num_players, name, count(*) AS rounds, avg(won::INT) AS win_rate,
                avg(dealt_in::INT) AS deal_in_rate, avg(riichi::INT) AS riichi_rate,
                avg((open_melds > 0)::INT) AS call_rate, count(points) AS wins,
                avg(points) AS mean_win FROM player_rounds {OF_SEAT}
                LEFT JOIN wins USING (game_id, num_players, round_index, seat) GROUP BY ALL)
        FROM g JOIN r USING (num_players, name)"""
    table = analysis.player_stats(ds.path)
    assert_same(table, ds.sql(query))
    assert table[table.num_players == 4].games.is_monotonic_decreasing


def test_shanten_by_turn_with_a_group_that_may_be_null(ds):
    query = f"""SELECT num_players, turn, room, count(*) AS turns, avg(shanten) AS mean_shanten,
        avg((shanten = 0)::INT) AS tenpai_rate, avg(ukeire) AS mean_ukeire
        FROM turns {OF_GAME} WHERE is_dealer GROUP BY ALL"""
    assert_same(analysis.shanten_by_turn(ds, by="room", where={"is_dealer": True}), ds.sql(query))


def test_riichi_outcomes(ds):
    query = """SELECT num_players, turn, wait_shape, count(*) AS riichis, avg(won::INT) AS win_rate,
        avg(p.dealt_in::INT) AS deal_in_rate, avg(p.score_delta) AS mean_score_delta
        FROM player_rounds p JOIN turns USING (game_id, num_players, round_index, seat)
        WHERE turn = riichi_turn GROUP BY ALL"""
    assert_same(analysis.riichi_outcomes(ds), ds.sql(query))


def test_deal_ins_for_a_player_and_with_a_filter_on_its_own_column(ds):
    query = f"""SELECT num_players, safety, name = ? AS is_player, CASE
            WHEN discard LIKE '_z' THEN 'honor' WHEN discard[1] IN ('1', '9') THEN '1/9'
            WHEN discard[1] IN ('2', '8') THEN '2/8' WHEN discard[1] IN ('3', '7') THEN '3/7'
            WHEN discard[1] IN ('4', '6') THEN '4/6' ELSE '5' END AS tile_class,
        count(*) AS discards, avg(dealt_in::INT) AS deal_in_rate
        FROM turns {OF_SEAT} WHERE riichi_opponents = 1 GROUP BY ALL"""
    table = analysis.deal_ins(ds, where={"riichi_opponents": (0, 1)}, player=SCRIPT)
    assert_same(table, ds.sql(query, parameters=[SCRIPT]))


def test_yaku_frequency(ds):
    query = """WITH w AS (SELECT num_players, is_tsumo, count(*) AS wins FROM wins GROUP BY ALL)
        SELECT num_players, is_tsumo, yaku, w.wins, count(*) AS count, count(*) / w.wins AS share
        FROM yaku JOIN wins USING (game_id, num_players, round_index, seat)
        JOIN w USING (num_players, is_tsumo) GROUP BY num_players, is_tsumo, yaku, w.wins"""
    table = analysis.yaku_frequency(ds, by="is_tsumo")
    assert_same(table[table["count"] > 0], ds.sql(query))
    assert list(table[table.yaku == "tenhou"].share) == [0, 0, 0, 0]
    assert analysis.yaku_frequency(ds).query("num_players == 3").share.is_monotonic_decreasing


def test_round_endings_in_a_players_games(ds):
    query = """SELECT num_players, result, count(*) AS count,
            game_id IN (SELECT game_id FROM players WHERE name = 'NoName') AS is_player,
        FROM rounds GROUP BY ALL"""
    table = analysis.round_endings(ds, player="NoName")
    assert_same(table[table["count"] > 0], ds.sql(query))
    assert list(table.groupby(["num_players", "is_player"]).share.sum()) == pytest.approx([1] * 4)


@pytest.mark.parametrize(
    ("where", "sql"), [(None, "true"), ({"round_index": (5, None)}, "round_index >= 5")]
)
def test_placement_odds_count_the_first_all_last_deal_only(ds, where, sql):
    query = f"""SELECT num_players, start_rank, placement, count(*) AS count FROM player_rounds
        JOIN (SELECT game_id, min(round_index) AS round_index
            FROM rounds WHERE is_all_last GROUP BY ALL) USING (game_id, round_index)
        {OF_SEAT} WHERE {sql} GROUP BY ALL"""
    assert ds.load("rounds", where={"is_all_last": True}).game_id.duplicated().any()
    table = analysis.placement_odds(ds, where=where)
    assert_same(table[table["count"] > 0], ds.sql(query))
    assert (table.placement <= table.num_players).all()


def test_placement_odds_from_any_round_by_the_exact_gap(ds):
    query = f"""SELECT num_players, gap_above, placement, count(*) AS count
        FROM player_rounds {OF_SEAT} GROUP BY ALL"""
    table = analysis.placement_odds(ds, by="gap_above", at="any")
    assert_same(table[table["count"] > 0], ds.sql(query))


def test_push_fold_may_group_by_columns_that_candidates_has_too(ds):
    query = """WITH c AS (SELECT game_id, round_index, event_index, min(shanten) AS least
            FROM candidates GROUP BY ALL
            HAVING min(shanten) FILTER (safety = 'genbutsu') > min(shanten))
        SELECT num_players, safety, shanten, count(*) AS turns,
            sum((shanten > least)::INT) AS folds, avg((shanten > least)::INT) AS fold_rate
        FROM turns JOIN c USING (game_id, round_index, event_index) GROUP BY ALL"""
    table = analysis.push_fold(ds, by=["safety", "shanten"])
    assert_same(table, ds.sql(query))
    assert (table.pushes + table.folds == table.turns).all()


def test_the_stable_dan_of_all_houou_seats_is_7_and_unranked_games_have_none(ds):
    table = analysis.player_stats(ds, by="room").set_index(["room", "num_players"]).stable_dan
    assert table.dropna().to_dict() == pytest.approx(
        {("houou", 4): 7, ("houou", 3): 7, ("tokujou", 4): 5, ("tokujou", 3): 5}
    )
    seats = analysis.player_stats(ds, by="placement", where={"room": "houou", "num_players": 4})
    assert seats.stable_dan.isna().tolist() == [True, True, True, False]


def test_an_interval_stays_within_what_is_possible(ds):
    players = analysis.player_stats(ds).groupby("num_players").mean_placement_high.max()
    assert players[3] == 3 and players[4] <= 4
    assert analysis.shanten_by_turn(ds, by="game_id").mean_shanten_high.max() == 6


@pytest.mark.parametrize(
    ("statistic", "options", "message"),
    [
        (analysis.deal_ins, {"where": {"riichi_opponents": 0}}, 'is 1 or more.*against="riichi"'),
        (analysis.deal_ins, {"against": "dama", "where": {"opponent_in_riichi": True}}, "is False"),
        (analysis.deal_ins, {"against": "opne"}, "Did you mean 'open'"),
        (analysis.push_fold, {"where": {"turns.riichi_opponents": 0}}, "counts only rows"),
        (analysis.riichi_outcomes, {"where": {"riichi_declared": False}}, "counts only rows"),
        (analysis.riichi_or_dama, {"where": {"can_riichi": False}}, "counts only rows"),
        (analysis.placement_odds, {"where": {"round_wind": "east", "round_number": 1}}, 'at="any"'),
        (analysis.riichi_or_dama, {"where": {"dama_value": "7700+"}}, "Name it in by"),
        (analysis.placement_odds, {"where": {"gap_below_band": "<2000"}}, "Name it in by"),
        (analysis.placement_odds, {"at": "all-last"}, "Did you mean 'all_last'"),
    ],
)
def test_a_question_that_a_statistic_cannot_answer_is_an_error(ds, statistic, options, message):
    with pytest.raises(etl.UsageError, match=message):
        statistic(ds, **options)


def test_a_dataset_of_format_1_runs_all_but_what_needs_a_newer_column():
    old = etl.Dataset(ROOT / "tests" / "datasets" / "v1-parquet")
    for statistic in STATISTICS[:-1]:
        assert len(statistic(old))
    for needs_more in (
        lambda: analysis.riichi_or_dama(old),
        lambda: analysis.deal_ins(old, against="open"),
        lambda: analysis.placement_odds(old, by="gap_above_band"),
    ):
        with pytest.raises(etl.DatasetError, match="mjlog-etl upgrade"):
            needs_more()


def test_an_unfinished_game_has_rounds_but_no_placement(tmp_path):
    text = (SAMPLE_LOGS / "selfplay-4p-east-seed29-000000.xml").read_text()
    (tmp_path / "cut.xml").write_text(text[: text.rindex("<INIT")])
    etl.convert(tmp_path / "cut.xml", tmp_path / "out", keep_partial=True, workers=1, quiet=True)
    table = analysis.player_stats(tmp_path / "out")
    assert (table.rounds == text.count("<INIT") - 1).all()
    assert table[["mean_placement", "first_rate", "bust_rate"]].isna().all(axis=None)
    assert analysis.placement_odds(tmp_path / "out").empty


@pytest.mark.parametrize("statistic", STATISTICS)
def test_player_counts_stay_apart_and_figures_lie_in_their_intervals(ds, statistic):
    table = statistic(ds, by=None, player=SCRIPT)
    assert list(table.num_players.unique()) == [4, 3]
    three = statistic(ds, by=None, player=SCRIPT, where={"num_players": 3})
    assert_frame_equal(three, table[table.num_players == 3].reset_index(drop=True))
    for name in MEASURES.keys() & set(table):
        rows = table.dropna(subset=f"{name}_low")
        assert rows[name].between(rows[f"{name}_low"], rows[f"{name}_high"]).all()
        assert (rows[f"{name}_low"] < rows[f"{name}_high"]).sum() == len(rows) > 0


@pytest.mark.parametrize("statistic", STATISTICS)
def test_no_matching_row_gives_an_empty_table_of_the_same_types(ds, statistic):
    empty = statistic(ds, where={"room": "ippan"})
    assert empty.empty
    assert empty.dtypes.equals(statistic(ds).dtypes)


@pytest.mark.parametrize("statistic", STATISTICS)
def test_no_table_is_loaded_whole(ds, statistic, monkeypatch):
    expected = statistic(ds)
    monkeypatch.setattr(dataset_module, "available_memory", lambda: 0)
    assert_frame_equal(statistic(ds), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "roomm"}, "Did you mean 'room'"),
        ({"by": [["room"]]}, "A column name is a string"),
        ({"by": 3}, "A column name is a string"),
        ({"where": {"room": "houou", "games.room": None}}, "one column twice"),
        ({"where": "houou"}, "where is a dict"),
        ({"player": "NoNam"}, "no player named 'NoNam'. Did you mean 'NoName'"),
        ({"player": ["NA"]}, "player is a name"),
    ],
)
def test_a_mistake_is_named(ds, options, message):
    for statistic in STATISTICS:
        with pytest.raises(etl.UsageError, match=message):
            statistic(ds, **options)


@pytest.mark.parametrize("chance", [0.05, 0.21, 0.5])
def test_the_interval_of_a_rate_holds_the_truth_19_times_in_20(chance):
    hits = np.random.default_rng(0).binomial(400, chance, 20_000).astype(float)
    low, high = wilson(hits, np.full_like(hits, 400))
    assert np.mean((low <= chance) & (chance <= high)) == pytest.approx(0.95, abs=0.01)


@pytest.mark.parametrize("size", [2, 3, 4, 5, 6, 10, 100])
def test_the_interval_of_a_mean_holds_the_truth_19_times_in_20(size):
    samples = np.random.default_rng(0).normal(7, 3, (40_000, size))
    counts = np.full(len(samples), float(size))
    low, high = student(samples.sum(axis=1), (samples**2).sum(axis=1), counts)
    assert np.mean((low <= 7) & (high >= 7)) == pytest.approx(0.95, abs=0.004)


def test_the_interval_of_a_ratio_holds_the_truth_19_times_in_20():
    first, second, _, last = np.random.default_rng(0).multinomial(100, [0.25] * 4, 20_000).T
    _, low, high = ratio(
        90 * first + 45 * second, 8100 * first + 2025 * second, 15 * last, 225 * last
    )
    assert np.mean((low <= 9) & (high >= 9)) == pytest.approx(0.95, abs=0.01)


def test_equal_rates_are_marked_apart_once_in_20_and_unequal_ones_mostly():
    def marked(chance):
        random, figures = np.random.default_rng(0), []
        for size, rate in (200, chance), (5000, 0.2):
            hits = random.binomial(size, rate, 4000).astype(float)
            figures.append(zip(hits / size, *wilson(hits, np.full_like(hits, size)), strict=True))
        return np.mean(list(map(is_apart, *figures)))

    assert marked(0.2) == pytest.approx(0.05, abs=0.012)
    assert marked(0.3) > 0.85
    assert not is_apart((9, np.nan, np.nan), (1, 0.9, 1.1))


def test_no_wins_still_leave_doubt_and_equal_values_give_no_interval():
    low, high = wilson(np.array([0.0]), np.array([20.0]))
    assert (low[0], high[0]) == (0, pytest.approx(1.96**2 / (20 + 1.96**2), abs=1e-4))
    assert np.isnan(student(np.array([3.0, 6.0]), np.array([9.0, 18.0]), np.array([1, 2]))).all()
