"""The arena: fair walls, figures that its logs bear out, and honest intervals."""

import json
import sys
from pathlib import Path

import pytest

import etl
from etl.cli import main
from etl.referee.policy import load_policy
from tests.logs import convert
from tests.ml.policies import asked_by_feed, eager_policy, random_policy, rows_of
from tests.paths import THOROUGH


@pytest.mark.parametrize(("players", "against"), [(3, "fast"), (4, eager_policy(1))])
def test_the_logs_bear_out_the_figures_and_the_batches(players, against, tmp_path):
    shown, eager = [], eager_policy(0)

    def policy(batch):
        shown.extend(rows_of(batch))
        return eager(batch)

    logs, data = tmp_path / "logs", tmp_path / "data"
    games = etl.ml.arena(policy, against, 10, players, logs=logs, history=16, per_game=True)
    found = games.attrs["summary"]
    convert(logs, data)
    assert sorted(shown) == sorted(rows_of(asked_by_feed(data, 16, where={"name": "policy"})))
    seats = etl.load(data, "players", where={"name": "policy"})
    rounds = etl.load(data, "player_rounds", where={"name": "policy"})
    assert found["games"] == len(seats) == 12
    expected = {
        "mean_placement": seats["placement"],
        "mean_points": seats["final_points"],
        "first_rate": seats["placement"] == 1,
        "second_rate": seats["placement"] == 2,
        "third_rate": seats["placement"] == 3,
        "last_rate": seats["placement"] == players,
        "win_rate": rounds["won"],
        "deal_in_rate": rounds["dealt_in"],
        "riichi_rate": rounds["riichi"],
        "call_rate": rounds["open_melds"] > 0,
    }
    for name, values in expected.items():
        low, value, high = (found[name + end] for end in ("_low", "", "_high"))
        assert low <= value <= high and low < high and value == pytest.approx(values.mean())

    own = ["seat", "placement", "final_points"]
    logged = etl.load(data, "players", ["source", *own], where={"name": "policy"})
    by_file = {Path(source).name: rest for source, *rest in logged.itertuples(index=False)}
    assert [by_file[Path(log).name] for log in games["log"]] == games[own].to_numpy().tolist()
    assert games["set"].tolist() == [game // players for game in range(12)]

    hands = etl.load(data, "player_rounds", where={"round_index": 0})
    deals = hands.groupby("game_id", observed=True)["start_hand"].agg(" ".join)
    seats_by_deal = seats.groupby(seats["game_id"].map(deals), observed=True)["seat"].agg(sorted)
    assert seats_by_deal.tolist() == [list(range(players))] * (12 // players)
    assert "policy" in etl.view(min(logs.iterdir())).html


def test_a_random_policy_against_itself_is_even_within_its_interval():
    seeds, misses = 400 if THOROUGH else 20, 0
    for seed in range(seeds):
        players, policy = 3 + seed % 2, random_policy(seed)
        [found] = etl.ml.arena(
            policy, policy, 6 * players, players, seed, length="east", quiet=True
        ).itertuples()
        misses += not found.mean_placement_low <= (players + 1) / 2 <= found.mean_placement_high
    print(f"{misses} misses in {seeds} seeds")
    assert 8 <= misses <= 34 if THOROUGH else misses <= 4


def test_a_strong_player_beats_weak_ones_and_threads_change_nothing():
    one, two = (
        etl.ml.arena("balanced", "fast:weak", 520, length="east", threads=n) for n in (1, 2)
    )
    assert one.equals(two) and one["mean_placement_high"][0] < 2.5 < 2.5 + one["mean_points_low"][0]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The command, in a folder with a module of policies."""
    (tmp_path / "my_policies.py").write_text(
        "import numpy as np\n"
        "def first(batch): print('hm'); return batch['mask'].argmax(1)\n"
        "def nan(batch): return np.full(batch['mask'].shape, np.nan)\n"
        "def short(batch): return batch['mask'][:, :37]\n"
        "def ron(batch): return [203] * len(batch['mask'])\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return lambda *words: (main(["arena", *words, "--games", "1"]), *capsys.readouterr())


def test_the_command(run):
    status, out, _ = run("my_policies:first", "--against", "fast,my_policies:first", "--json")
    found = json.loads(out)
    assert status == 0 and found["games"] == 4 and found["mean_points_low"] is None
    assert "fast:weak against balanced, 3 games\n" in run("fast:weak", "--players", "3")[1]


def test_the_command_saves_a_row_for_each_game_but_over_no_other_file(run):
    assert (
        run("fast", "--per-game", "games.csv")[0] == run("fast", "--per-game", "games.csv")[0] == 0
    )
    header, *rows = Path("games.csv").read_text().splitlines()
    assert header == "set,seat,placement,final_points,log"
    assert [row[:3] for row in rows] == ["0,0", "0,1", "0,2", "0,3"]
    assert run("fast", "--per-game", "my_policies.py")[0] == 2


def test_the_games_do_not_depend_on_how_many_are_played_at_once(monkeypatch):
    together = etl.ml.arena("fast", games=8, length="east", per_game=True)
    monkeypatch.setattr("etl.ml.env.arena._MOST_AT_ONCE", 2)
    assert etl.ml.arena("fast", games=8, length="east", per_game=True).equals(together)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("my_policies:nan", "The scores hold NaN"),
        ("my_policies:short", "The answer has the shape (4, 37)"),
        ("my_policies:ron", "is illegal in row 0"),
        ("my_policies:none", "has no attribute 'none'"),
        ("my_policies:np", "is a module, not a function"),
        ("nobody:first", "No module named 'nobody'"),
        ("nobody.py:first", "there is no file"),
        ("balance", "Did you mean 'balanced'"),
        ("my_policies.py", "module:function or file.py:function"),
    ],
)
def test_a_bad_policy_gets_a_clear_error(run, policy, message):
    status, _, errors = run(policy)
    assert status == 2 and message in errors


def test_policies_in_files_of_one_name_are_kept_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for age in ("old", "new"):
        (tmp_path / age).mkdir()
        (tmp_path / age / "twin_net.py").write_text(f"AGE = {age!r}")
        source = f"import twin_net\ndef policy(batch): return {age!r}, twin_net.AGE"
        (tmp_path / age / "twin_model.py").write_text(source)
    ages = ["new", "old", "new"]
    policies = [load_policy(f"{tmp_path / age}/twin_model.py:policy") for age in ages]
    assert [policy({}) for policy in policies] == [(age, age) for age in ages]

    (tmp_path / "json.py").write_text("def loads(batch): pass")
    with pytest.raises(etl.UsageError, match=r"its name is taken by .*json.* Rename the file"):
        load_policy(f"{tmp_path}/json.py:loads")
