"""`Env`: what it shows is what the feed shows, and what it plays is a legal game."""

import copy
import pickle
import re

import numpy as np
import pytest

import etl
from etl.jit.records import new
from etl.ml.env import shuffle
from etl.referee.match import Wall
from tests.logs import convert
from tests.ml.epochs import assert_same, gathered, load
from tests.ml.policies import (
    INPUTS,
    asked_by_feed,
    eager_policy,
    first_legal,
    random_policy,
    without_wins,
)
from tests.paths import THOROUGH

HISTORY = 40


def play(env, policy, games):
    """The steps, until the games up to this number are over."""
    steps = [env.reset()]
    while steps[-1]["game"].min() < games:
        steps.append(env.step(policy(steps[-1])))
    return steps


def numbers_of(dataset):
    """For each game of a dataset, its number in the environment."""
    sources = etl.load(dataset, "games", ["source"])["source"]
    return np.array([int(re.search(r"-(\d{6})-\w+\.xml", source)[1]) for source in sources])


@pytest.fixture(scope="module", params=[(3, None), (4, None), (4, "fast,value:weak")], ids=str)
def played(request, tmp_path_factory):
    (players, opponents), folder = request.param, tmp_path_factory.mktemp("env")
    env = etl.ml.Env(
        12,
        players,
        "east",
        0,
        opponents=opponents,
        logs=folder / "logs",
        history=HISTORY,
        threads=2,
    )
    steps = play(env, eager_policy(0), 240 if THOROUGH else 24)
    convert(folder / "logs", folder / "data")
    return steps, folder / "data", opponents


def test_every_observation_is_the_feeds(played):
    steps, dataset, opponents = played
    numbers = numbers_of(dataset)
    expected = asked_by_feed(dataset, HISTORY, where={"name": "policy"})
    expected["game"] = numbers[expected["game"]]
    shown = gathered(steps)
    rows = np.flatnonzero(np.isin(shown["game"], numbers))
    rows, order = (
        rows[np.argsort(shown["game"][rows], kind="stable")],
        expected["game"].argsort(kind="stable"),
    )
    names = [*INPUTS, "game", "round_index", "event_index"]
    assert_same({n: shown[n][rows] for n in names}, {n: expected[n][order] for n in names})
    assert all(shown[name].dtype == expected[name].dtype for name in INPUTS)
    verbs = {etl.ml.ACTIONS[a].partition(":")[0] for a in np.flatnonzero(shown["mask"].any(axis=0))}
    assert {"ron", "tsumo", "riichi", "pon", "ankan", "kakan", "daiminkan"} <= verbs or opponents


def test_the_rewards_are_those_of_the_logs(played):
    steps, dataset, _ = played
    numbers, (before, after) = numbers_of(dataset), (gathered(steps[:-1]), gathered(steps[1:]))
    assert (after["reward_seat"] == before["seat"]).all() and (steps[0]["reward_seat"] == -1).all()
    assert (after["done"] == (after["game"] != before["game"])).all()
    assert after["round_done"][after["done"]].all()
    assert not after["score_delta"][~after["round_done"]].any()
    assert not after["placement"][~after["done"]].any()
    start = load(dataset, "player_rounds")["start_score"][0]
    for game, players in load(dataset, "players").groupby("game"):
        rows = before["game"] == numbers[game]
        assert (start + after["score_delta"][rows].sum(axis=0) == players["final_score"]).all()
        assert after["placement"][rows][-1].tolist() == players["placement"].tolist()
        assert after["final_points"][rows][-1] == pytest.approx(players["final_points"].tolist())


def test_the_seat_among_opponents_rotates():
    steps = gathered(play(etl.ml.Env(4, length="east", seed=0, opponents="fast"), first_legal, 16))
    for table in range(4):
        seats = [set(steps["seat"][steps["game"] == game]) for game in range(table, 16, 4)]
        assert sorted(map(tuple, seats)) == [(0,), (1,), (2,), (3,)]


@pytest.mark.parametrize("players", [3, 4])
def test_random_play_converts_with_every_win_verified(players, tmp_path):
    games = 1000 if THOROUGH else 32
    for seed, policy in enumerate([random_policy(0), eager_policy(0)]):
        env = etl.ml.Env(min(games, 100), players, seed=seed, logs=tmp_path / "logs")
        step, done = env.reset(), 0
        while done < games:
            step = env.step(policy(step))
            done += step["done"].sum()
    convert(tmp_path / "logs", tmp_path / "data")
    assert len(etl.load(tmp_path / "data", "games")) == len(list((tmp_path / "logs").iterdir()))
    verified = etl.load(tmp_path / "data", "wins")["verified"]
    assert len(verified) > games and verified.all()


def test_the_seed_fixes_the_games_whatever_the_threads():
    def run(**options):
        env = etl.ml.Env(7, opponents="fast:weak", **{"seed": 0} | options)
        steps = [env.reset()]
        return gathered(steps + [env.step(first_legal(steps[0]))])

    assert_same(run(threads=1), run(threads=3))
    assert (run(seed=1)["obs"] != run()["obs"]).any()


def test_a_reset_deals_new_walls_unless_it_has_a_seed():
    env = etl.ml.Env(3, seed=5)
    first, second = env.reset(), env.reset()
    assert second["game"].tolist() == [3, 4, 5] and (first["obs"] != second["obs"]).any()
    assert_same(env.reset(seed=5), first)


def test_without_a_seed_each_env_has_its_own_walls():
    assert (etl.ml.Env(3).reset()["obs"] != etl.ml.Env(3).reset()["obs"]).any()


@pytest.mark.parametrize("players", [3, 4])
def test_the_arena_has_none_of_an_envs_walls(players):
    def deals(step):
        return {tokens[:15].tobytes() for tokens in step["tokens"][step["history_length"] == 15]}

    def policy(batch):
        tested.update(deals(batch))
        return first_legal(batch)

    tested = set()
    trained = deals(etl.ml.Env(16, players, seed=0, history=16).reset())
    etl.ml.arena(policy, policy, 4 * players, players, 0, length="east", history=16, quiet=True)
    assert len(trained) == 16 and len(tested) >= 16 and not trained & tested


def test_sticks_left_at_a_games_end_are_in_the_reward():
    steps = play(etl.ml.Env(1, 3, "east", seed=0), without_wins(eager_policy(0)), 1)
    deltas = gathered(steps)["score_delta"]
    assert deltas[:-1].sum() < 0 and deltas.sum() == 0


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alike_and_apart(twin_of, tmp_path):
    env = etl.ml.Env(4, length="east", opponents="fast", logs=tmp_path, history=8, threads=2)
    start, runs = env.reset(), []
    for each in (twin_of(env), env):
        steps = [start]
        while steps[-1]["game"].min() < 4:
            steps.append(each.step(first_legal(steps[-1])))
        runs.append(gathered(steps))
    assert_same(*runs)


def test_walls_are_even():
    key, generator, wall = new(shuffle.Generator), new(shuffle.Generator), new(Wall)
    generator.words[:] = [1, 2, 3, 4]  # the authors' reference code starts with these numbers
    assert [shuffle.next_word(generator) for _ in range(4)] == [11520, 0, 5927040, 70819200]
    key.words[:] = shuffle.key_of(0)
    shuffle.start_generator(generator, key, 0)
    shuffle.shuffle_wall(generator, 3, wall)
    assert sorted(wall.tiles[:108]) == [*range(4), *range(32, 136)]
    hands = etl.ml.Env(4000, seed=0).reset()["obs"][:, :4].sum(axis=(0, 1))
    expected = 4000 * 14 / 34
    assert 10 < ((hands - expected) ** 2 / expected).sum() < 60  # chi-squared, with 33 degrees


def illegal(step):
    return np.append(first_legal(step)[:-1], etl.ml.ACTIONS.index("ron"))


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (illegal, r"\(ron\) is illegal in row 2. Legal: discard:"),
        (lambda step: [-1, 0, 0], "no such action"),
        (lambda step: [206, 0, 0], "no such action"),
        (lambda step: np.where(step["mask"], np.nan, 0), "NaN, first in row 0"),
        (lambda step: np.zeros((3, 37)), r"shape \(3, 37\). It must be \(3,\).* or \(3, 206\)"),
        (lambda step: 5, r"shape \(\)"),
        (lambda step: first_legal(step) * 1.0, "Actions are integers"),
        (lambda step: None, "must be an array"),
        (lambda step: [[1], [1, 2], 3], "must be an array"),
    ],
)
def test_a_bad_answer_is_refused_and_changes_nothing(policy, message):
    env, twin = etl.ml.Env(3, seed=0), etl.ml.Env(3, seed=0)
    step = env.reset()
    with pytest.raises(etl.UsageError, match=message):
        env.step(policy(step))
    assert_same(env.step(first_legal(step)), twin.step(first_legal(twin.reset())))


def test_the_best_legal_score_is_played_even_if_it_is_minus_infinity():
    env, twin = etl.ml.Env(3, seed=0), etl.ml.Env(3, seed=0)
    step = env.reset()
    scores = np.where(step["mask"], -np.inf, 1)
    step["mask"][:] = True  # the step is the caller's to spoil
    assert_same(env.step(scores), twin.step(first_legal(twin.reset())))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_tables": 0}, "num_tables must be"),
        ({"num_tables": 10**9}, r"num_tables=1,000,000,000 needs [\d.,]+ T"),
        ({"num_players": 2}, "3 or 4"),
        ({"length": "west"}, "Unknown length"),
        ({"opponents": "balance"}, "Did you mean 'balanced'"),
        ({"opponents": first_legal}, "CPU players' names"),
        ({"opponents": ["fast"] * 4}, "1 to 3 opponents"),
        ({"history": -1}, "history must be"),
        ({"threads": 0}, "threads must be"),
        ({"logs": __file__}, "cannot hold the logs"),
    ],
)
def test_a_bad_argument_is_refused(options, message):
    with pytest.raises(etl.UsageError, match=message):
        etl.ml.Env(**{"num_tables": 1} | options)


def test_a_step_needs_a_reset():
    with pytest.raises(etl.UsageError, match=r"reset\(\) first"):
        etl.ml.Env(1).step([0])


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")  # its advice against dicts
@pytest.mark.parametrize("options", [{}, {"num_players": 3, "history": 8}, {"opponents": "fast"}])
def test_pettingzoos_own_tests_pass(options):
    checks = pytest.importorskip("pettingzoo.test", reason="PettingZoo is not installed")
    checks.api_test(etl.ml.aec_env(length="east", **options), num_cycles=400)
    checks.seed_test(lambda: etl.ml.aec_env(length="east", **options), num_cycles=100)


def test_pettingzoo_shows_and_pays_what_env_does():
    pytest.importorskip("pettingzoo", reason="PettingZoo is not installed")
    steps = play(etl.ml.Env(1, length="east", seed=3), eager_policy(0), 1)
    table, policy, earned = etl.ml.aec_env(length="east"), eager_policy(0), np.zeros(4)
    table.reset(seed=3)
    for number, agent in enumerate(table.agent_iter()):
        seen, reward, is_over, _, info = table.last()
        earned[info["seat"]] += reward
        if is_over:
            assert info["placement"] == steps[-1]["placement"][0, info["seat"]]
            table.step(None)
            continue
        step = steps[number]
        assert agent == f"player_{step['seat'][0]}"
        assert (seen["observation"]["obs"] == step["obs"][0]).all()
        assert (seen["action_mask"] == step["mask"][0]).all()
        table.step(np.where(step["mask"], policy(step), -1).argmax())
    assert earned.any() and (earned == gathered(steps)["score_delta"].sum(axis=0)).all()


def test_pettingzoo_asks_for_a_reset_before_and_after_a_game():
    pytest.importorskip("pettingzoo", reason="PettingZoo is not installed")
    table = etl.ml.aec_env(length="east", opponents="fast")
    for _ in range(2):
        for call in (table.last, table.agent_iter, lambda: table.step(0)):
            with pytest.raises(etl.UsageError, match=r"Call reset\(\) first"):
                call()
        table.reset()
        for _ in table.agent_iter():
            seen, _, is_over, _, _ = table.last()
            table.step(None if is_over else seen["action_mask"].argmax())
