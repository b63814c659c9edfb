"""`estimate` against pandas, against simulated truths, and against a bootstrap by game."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import etl
from etl.analysis import estimate
from etl.analysis.intervals import Moments, mean_interval, ratio_interval, student_quantile
from tests.paths import THOROUGH

COLUMNS = ["game_id", "num_players", "name", "room", "safety", "tsumogiri", "ukeire", "gap_above"]
MANY = ["hand", "river", "score", "tiles_left"]  # more combinations than a code has room for
COLUMNS += MANY


def simulated(games, trials, random):
    """Each trial is a group. A game's luck moves its rows alike, and also how many it has."""
    luck = random.beta(2, 8, games * trials)
    game = np.repeat(np.arange(len(luck)), random.poisson(1 + 10 * luck))
    hit = random.random(len(game)) < luck[game]
    points = 9000 * luck[game] + random.exponential(1000, len(game))
    rare = hit & (random.random(len(game)) < 0.1)
    rows = {"game_id": game, "trial": game // games, "hit": hit, "rare": rare, "points": points}
    rate = (0.2 + 10 * 6 / 110) / (1 + 10 * 0.2)  # the beta's moments are 0.2 and 6 / 110
    return pd.DataFrame(rows), {"hit": rate, "rare": rate / 10, "points": 9000 * rate + 1000}


@pytest.mark.parametrize(("games", "trials"), [(80, 3000), (1000, 1000)])
def test_the_interval_holds_the_truth_19_times_in_20(games, trials):
    rows, truths = simulated(games, trials, np.random.default_rng(0))
    table = estimate(rows, list(truths), by="trial")
    for name, truth in truths.items():
        holds = (table[f"{name}_low"] <= truth) & (truth <= table[f"{name}_high"])
        assert 0.93 <= holds.mean() <= 0.97, name
    by_rows = estimate(rows.assign(game_id=rows.index), "points", by="trial")
    truth = truths["points"]
    assert ((by_rows.points_low <= truth) & (truth <= by_rows.points_high)).mean() < 0.85


@pytest.mark.parametrize(
    ("table", "values", "by"),
    [
        ("turns", ["tsumogiri", "score_delta", "dealt_in"], "riichi_opponents"),
        ("player_rounds", ["won", "placement"], "start_rank"),
        ("player_rounds", ["won", "start_shanten"], "num_players"),
    ],
)
def test_on_real_logs_it_is_as_wide_as_a_bootstrap_by_game(real_dataset, table, values, by):
    rows = etl.load(real_dataset, table, {"game_id", by, *values}, where={"num_players": 4})
    found, random = estimate(rows, values, by).set_index(by), np.random.default_rng(0)
    for group in found.index[found.games >= 200]:
        games = rows[rows[by] == group].groupby("game_id", observed=True)[values]
        totals, counts = games.sum().to_numpy(float), games.count().to_numpy(float)
        chances = np.full(len(totals), 1 / len(totals))
        draws = random.multinomial(len(totals), chances, 10_000 if THOROUGH else 2000)
        low, high = np.quantile(draws @ totals / (draws @ counts), [0.025, 0.975], axis=0)
        ours = [found.at[group, f"{x}_high"] - found.at[group, f"{x}_low"] for x in values]
        assert ours == pytest.approx(high - low, rel=0.1), group


@pytest.mark.parametrize("by", [[], ["safety", "room"], ["name"], ["game_id", "ukeire"], MANY])
def test_counts_and_means_are_those_of_pandas_whole_or_in_batches(ds, by):
    rows, values = ds.load("turns", COLUMNS), ["tsumogiri", "gap_above"]
    table = estimate(rows, values, by)
    groups = rows.groupby(["num_players", *by], observed=True, dropna=False)
    expected = groups.agg(rows=("ukeire", "size"), games=("game_id", "nunique"))
    expected = expected.join(groups[values].mean().astype(float)).reset_index()
    expected = expected.sort_values("num_players", ascending=False, kind="stable")
    assert_frame_equal(table[expected.columns], expected.reset_index(drop=True))
    streamed = estimate(ds.batches("turns", COLUMNS), values, by)
    assert_frame_equal(streamed.astype(table.dtypes), table)


def test_sites_are_never_mixed_and_a_table_may_have_no_group():
    rows = pd.DataFrame({"game_id": [*"abcd"], "site": ["x", "x", None, "y"], "n": [1, 2, 4, 8]})
    assert estimate(rows, "n").n.tolist() == [1.5, 8, 4]
    whole = estimate(rows.drop(columns="site"), "n")
    assert list(whole) == ["rows", "games", "n", "n_low", "n_high"]
    reach = 3.1824 * rows.n.std() / 2
    assert whole.iloc[0].tolist() == pytest.approx([4, 4, 3.75, 3.75 - reach, 3.75 + reach])
    halves = estimate([rows[:2][["game_id", "n"]], rows[2:][["game_id", "n"]]], "n")
    assert_frame_equal(halves, whole)
    assert list(estimate([], "n", "site")) == list(estimate(rows[:0], "n")) == ["site", *whole]


def test_repeating_a_games_rows_adds_no_certainty(ds):
    rows = ds.load("turns", COLUMNS).assign(never=False)
    once, often = (
        estimate(pd.concat([rows] * n), ["tsumogiri", "ukeire", "never"]) for n in (1, 5)
    )
    assert_frame_equal(once.drop(columns="rows"), often.drop(columns="rows"))


@pytest.mark.parametrize("dtype", [bool, "boolean", object, int, float])
def test_one_row_a_game_gives_wilsons_interval_even_at_0_cases(dtype):
    def bounds(hits, games):
        rows = pd.DataFrame({"game_id": range(games), "x": np.arange(games) < hits})
        return estimate(rows.astype({"x": dtype}), "x").iloc[0, -2:].tolist()

    # From table II of Newcombe's "Two-sided confidence intervals for the single proportion".
    assert bounds(81, 263) == pytest.approx([0.2553, 0.3662], abs=1e-4)
    assert bounds(0, 20) == pytest.approx([0, 0.1611], abs=1e-4)
    assert bounds(1, 29) == pytest.approx([0.0061, 0.1718], abs=1e-4)
    assert bounds(1, 1) == pytest.approx([1 / (1 + 1.96**2), 1], abs=1e-4)


def test_one_game_or_equal_games_give_a_mean_no_interval():
    rows = pd.DataFrame({"game_id": [1, 1, 2, 3], "by": [0, 0, 1, 1], "x": [2, 5, 0.1, 0.1]})
    table = estimate(rows, "x", "by")
    assert table.x.tolist() == [3.5, 0.1]
    assert table[["x_low", "x_high"]].isna().all(axis=None)


def test_memory_does_not_grow_with_the_batches():
    def peak(batches):
        games, groups = np.arange(2000), np.arange(2000) % 100
        frames = (
            pd.DataFrame({"game_id": games + 2000 * n, "by": groups, "x": games})
            for n in range(batches)
        )
        tracemalloc.start()
        assert estimate(frames, "x", "by").games.sum() == 2000 * batches
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(100) < 1.5 * peak(10)


ROWS = pd.DataFrame({"game_id": [1, 1, 2], "won": [True, False, True], "name": [*"abc"]})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((ROWS.drop(columns="game_id"), "won"), "need the column game_id"),
        ((ROWS.assign(game_id=None), "won"), "some are null"),
        (([ROWS[:1], ROWS[1:]], "won"), "1 lies in two"),
        ((iter([ROWS[ROWS.won], ROWS[~ROWS.won]]), "won"), "1 lies in two"),
        (([ROWS[:1], ROWS[2:], ROWS[1:2]], "won"), "1 lies in two"),
        ((ROWS, "wonn"), "Did you mean 'won'"),
        ((ROWS, "won", "nam"), "Did you mean 'name'"),
        ((ROWS, "name"), "neither numbers nor booleans"),
        ((ROWS, "won", "won"), "two columns named 'won'"),
        ((ROWS, "won", ROWS.name), "not its values"),
        ((ROWS, []), "is empty"),
        (("data", "won"), "not str"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(etl.UsageError, match=message):
        estimate(*arguments)


def test_students_t_is_that_of_the_tables():
    tabled = {1: 12.706, 2: 4.303, 4: 2.776, 5: 2.571, 10: 2.228, 30: 2.042, 1000: 1.962}
    assert student_quantile(list(tabled)) == pytest.approx(list(tabled.values()), abs=1e-3)


@pytest.mark.parametrize("games", [2, 3, 5, 10])
def test_the_interval_of_a_mean_holds_for_few_games(games):
    samples = np.random.default_rng(0).normal(7, 3, (40_000, games))
    _, low, high = mean_interval(Moments.of_games(samples, np.ones_like(samples)))
    assert np.mean((low <= 7) & (high >= 7)) == pytest.approx(0.95, abs=0.004)


def test_the_interval_of_a_ratio_holds_the_truth_19_times_in_20():
    places = np.random.default_rng(0).integers(4, size=(10_000, 100))
    gains, steps = np.array([90, 45, 0, 0])[places], 15 * (places == 3)
    _, low, high = ratio_interval(Moments.of_games(gains, steps))
    assert np.mean((low <= 9) & (high >= 9)) == pytest.approx(0.95, abs=0.01)
