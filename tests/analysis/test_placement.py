"""The placement model: on games that it has not seen, and on what any odds must obey."""

import pickle

import numpy as np
import pandas as pd
import pytest

import etl
from etl import analysis
from etl.analysis import placement
from tests.paths import SAMPLE_LOGS

COLUMNS = ["game_id", "round_index", "seat", "start_score", "start_rank", "placement"]
COLUMNS += ["round_wind", "round_number", "honba", "riichi_sticks"]


def seats_of(dataset, players, length="south"):
    seats = etl.load(
        dataset, "player_rounds", COLUMNS, where={"num_players": players, "length": length}
    )
    return seats.assign(round=4 * seats.round_wind.cat.codes + seats.round_number - 1)


def odds_of(model, seats):
    """A row for each of `seats`, and a column for each place."""
    size = model.num_players
    deals, scores = seats[::size], seats.start_score.to_numpy().reshape(-1, size)
    return model.odds(scores, deals["round"], deals.honba, deals.riichi_sticks).reshape(-1, size)


def cross_validated(dataset, players):
    """Each seat and place, with its odds by the model and by round and rank, from other games."""
    seats, folds = seats_of(dataset, players), []
    places = pd.get_dummies(seats.placement).astype(float)
    situation = [seats["round"].clip(upper=players + 3), seats.start_rank]
    for fold in range(5):
        is_held_out = seats.game_id.cat.codes % 5 == fold
        others = {"game_id": set(seats.game_id[~is_held_out])}
        model = analysis.fit_placement(dataset, players, where=others)
        counts = places.mul(~is_held_out, axis=0).groupby(situation).transform("sum") + 0.5
        held_out = {
            "game_id": seats.game_id[is_held_out].repeat(players).to_numpy(),
            "odds": odds_of(model, seats[is_held_out]).ravel(),
            "by_rank": counts.div(counts.sum(axis=1), axis=0)[is_held_out].to_numpy().ravel(),
            "happened": places[is_held_out].to_numpy(bool).ravel(),
        }
        folds.append(pd.DataFrame(held_out))
    return pd.concat(folds, ignore_index=True)


@pytest.mark.parametrize("players", [4, 3])
def test_on_other_games_it_beats_round_and_rank_and_is_calibrated(real_dataset, players):
    rows = cross_validated(real_dataset, players)
    loss = -np.log(rows[rows.happened][["odds", "by_rank"]]).mean()
    print(f"log loss with {players} players: {loss.to_dict()}")
    assert loss.by_rank - loss.odds >= 0.04
    rows = rows.assign(error=rows.happened - rows.odds, tenth=rows.odds // 0.1)
    table = analysis.estimate(rows, "error", by="tenth")
    assert len(table) == 10 and table.error.abs().max() < (0.03 if players == 4 else 0.06)
    assert ((table.error_low <= 0) & (table.error_high >= 0)).sum() >= 8


@pytest.fixture(scope="module", params=[4, 3])
def model(sample_dataset, request):
    return analysis.fit_placement(sample_dataset, request.param, "east")


def test_each_seats_odds_and_each_places_add_up_to_1(model):
    size, random = model.num_players, np.random.default_rng(0)
    scores = 100 * random.integers(-200, 2000, (5, 1, size))
    odds = model.odds(scores, round=[0, 2, 4], honba=[[0], [1], [2], [3], [40]], sticks=2)
    assert odds.shape == (5, 3, size, size) and (odds >= 0).all()
    np.testing.assert_allclose([odds.sum(axis=-1), odds.sum(axis=-2)], 1)
    one = pickle.loads(pickle.dumps(model)).odds(list(scores[3, 0]), 2, 3, 2)
    np.testing.assert_allclose(one, odds[3, 1])
    assert model.odds(np.zeros((0, size))).shape == (0, size, size)


def test_a_lead_is_worth_more_the_larger_it_is_and_the_later(real_dataset):
    model = analysis.fit_placement(real_dataset)
    scores = 25_000 + np.arange(1, 60)[:, None, None] * np.array([-100, 300, -100, -100])
    first = model.odds(scores, round=[0, 4, 7])[..., 1, 0]
    assert (np.diff(first, axis=0) > 0).all() and (np.diff(first[10:], axis=1) > 0).all()
    np.testing.assert_allclose(model.odds([25_000] * 4), 0.25, atol=0.03)


def test_a_games_changes_lead_from_its_first_odds_to_its_result(sample_dataset, model):
    seats = seats_of(sample_dataset, model.num_players, "east")
    points = np.array([30, 10, -10, -30][: model.num_players])
    values = analysis.round_values(sample_dataset, model, points)
    assert list(values) == ["game_id", "round_index", "seat", "before", "after", "change"]
    assert values.iloc[:, :3].astype(str).equals(seats.iloc[:, :3].astype(str))
    np.testing.assert_allclose(values.before, odds_of(model, seats) @ points)
    games = values.assign(place=seats.placement).groupby(["game_id", "seat"], observed=True)
    np.testing.assert_allclose(games.after.last(), points[games.place.last().to_numpy(int) - 1])
    np.testing.assert_allclose(games.before.first() + games.change.sum(), games.after.last())
    assert analysis.round_values(sample_dataset, model, where={"room": "houou"}).empty


def test_an_unfinished_game_is_not_fitted_and_has_no_last_value(sample_dataset, tmp_path):
    text = (SAMPLE_LOGS / "selfplay-4p-east-seed29-000000.xml").read_text()
    (tmp_path / "cut.xml").write_text(text[: text.rindex("<INIT")])
    etl.convert(tmp_path / "cut.xml", tmp_path / "out", keep_partial=True, workers=1, quiet=True)
    with pytest.raises(etl.UsageError, match="no finished game"):
        analysis.fit_placement(tmp_path / "out", length="east")
    model = analysis.fit_placement(sample_dataset, length="east")
    values = analysis.round_values(tmp_path / "out", model)
    assert values.change.isna().equals(values.round_index == values.round_index.max())


def test_a_large_dataset_is_sampled_by_whole_games(ds, monkeypatch):
    assert analysis.fit_placement(ds, length="east").games == 12
    monkeypatch.setattr(placement, "_MOST_DEALS", 45)
    assert analysis.fit_placement(ds, length="east").games == 6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _, model: model.odds([25_000] * 5), "seats on its last axis"),
        (lambda _, model: model.odds([250] * model.num_players), "in points"),
        (lambda _, model: model.odds([np.nan] * model.num_players), "finite numbers"),
        (lambda _, model: model.odds([25_000] * model.num_players, "south"), "finite numbers"),
        (lambda _, model: model.odds([25_000] * model.num_players, 16), "in the east"),
        (lambda _, model: model.odds([25_000] * model.num_players, 0, -1), "honba holds whole"),
        (lambda _, model: model.odds([[25_000] * model.num_players] * 2, [0, 1, 2]), "do not fit"),
        (lambda ds, model: analysis.round_values(ds, model, (1, 0)), "one number for each"),
        (lambda ds, _: analysis.round_values(ds, None), "what fit_placement gives"),
        (lambda ds, _: analysis.fit_placement(ds, length="hanchan"), '"east" or "south"'),
        (lambda ds, _: analysis.fit_placement(ds, where={"start_rank": 1}), "not of rounds"),
    ],
)
def test_a_mistake_is_named(sample_dataset, model, call, message):
    with pytest.raises(etl.UsageError, match=message):
        call(sample_dataset, model)
