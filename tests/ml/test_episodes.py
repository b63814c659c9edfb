"""Episodes and event tokens, held against the tables."""

import re
from collections import Counter

import numpy as np
import pytest

import etl
from etl.mahjong.tiles import FACE_NAMES, face_of
from etl.ml.data import feed
from tests.logs import FOUR, convert, write_logs
from tests.ml.epochs import assert_same, epoch, gathered, load, places
from tests.ml.policies import eager_policy, without_wins
from tests.scripted import Script


@pytest.mark.parametrize("per", ["round", "game"])
def test_episodes_hold_each_decision_once_and_every_point(parts, little_memory, per):
    episodes = list(etl.ml.episodes(parts, "all", per, history=4))
    expected, found = epoch(parts, history=4), gathered(episodes, ["rounds", "scores"])
    row_of = {place: row for row, place in enumerate(places(found))}
    rows = [row_of[place] for place in places(expected)]
    assert_same({name: found[name][rows] for name in expected}, expected)
    assert len(found["seat"]) == len(rows)

    table = load(parts, "player_rounds")
    keys = list(zip(table["game"], table["round_index"], table["seat"], strict=True))
    deltas = dict(zip(keys, table["score_delta"], strict=True))
    after = dict(zip(keys, table["start_score"] + table["score_delta"], strict=True))
    finals = load(parts, "players").set_index(["game", "seat"])["final_score"]
    for game, last in table.groupby("game")["round_index"].max().items():
        for seat, final in finals[game].items():  # which has the leftover sticks
            deltas[game, last, seat] += final - after[game, last, seat]
            after[game, last, seat] = final
    for episode in episodes:
        [game], [seat] = set(episode["game"]), set(episode["seat"])
        assert places(episode) == sorted(places(episode))
        assert episode["done"].tolist() == [False] * (len(episode["done"]) - 1) + [True]
        assert len(set(episode["round_index"])) == 1 or per == "game"
        assert not episode["reward"][:-1][np.diff(episode["round_index"]) == 0].any()
        assert episode["reward"].sum() == sum(
            deltas.pop((game, n, seat)) for n in episode["rounds"]
        )
        scores = [[after.get((game, n, other), 0) for other in range(4)] for n in episode["rounds"]]
        assert episode["scores"].tolist() == scores
    assert not deltas
    assert len(episodes) == len(load(parts, "players")) or per == "round"


@pytest.mark.parametrize("per", ["round", "game"])
def test_a_round_without_a_choice_keeps_its_reward(parts, monkeypatch, per):
    """Such rounds are rare, so here only claims count as choices."""
    wanted_of = feed.wanted_of
    monkeypatch.setattr(feed, "wanted_of", lambda _, *rest: wanted_of(["call"], *rest))
    earned, covered = Counter(), 0
    for episode in etl.ml.episodes(parts, "all", per):
        earned[episode["game"][0], episode["seat"][0]] += episode["reward"].sum()
        covered += len(episode["rounds"]) - len(set(episode["round_index"]))
    finals = load(parts, "players").set_index(["game", "seat"])["final_score"]
    totals = finals - load(parts, "player_rounds").groupby(["game", "seat"])["start_score"].first()
    assert covered > 50 and dict(earned) == totals.loc[list(earned)].to_dict()


@pytest.mark.parametrize("per", ["round", "game"])
def test_the_servers_rounds_are_in_no_reward(tmp_path, per):
    def earned(**options):
        episodes = list(etl.ml.episodes(data, "all", per, where={"seat": seat}, **options))
        return sum(one["reward"].sum() for one in episodes), gathered(episodes)["rounds"].tolist()

    third, data = [match.start() for match in re.finditer("<INIT", FOUR)][2], tmp_path / "data"
    seat = 1
    convert(write_logs(tmp_path / "logs", [f'{FOUR[:third]}<BYE who="1"/>{FOUR[third:]}']), data)
    deltas = etl.load(data, "player_rounds", where={"seat": seat})["score_delta"]
    assert deltas[2:].sum() and earned(shuffle=False) == (deltas[:2].sum(), [0, 1])
    assert len(earned(include="disconnected")[1]) == len(deltas)


def test_sticks_left_at_a_games_end_are_in_the_reward(tmp_path):
    never_wins = without_wins(eager_policy(0))
    etl.ml.arena(never_wins, never_wins, 1, 3, length="east", logs=tmp_path / "logs", quiet=True)
    convert(tmp_path / "logs", data := tmp_path / "data")
    assert etl.load(data, "player_rounds")["score_delta"].sum() < 0
    episodes = list(etl.ml.episodes(data, "all", "game", shuffle=False))
    finals = etl.load(data, "players")["final_score"].tolist()
    assert [35000 + episode["reward"].sum() for episode in episodes] == finals
    assert [episode["scores"][-1, episode["seat"][0]] for episode in episodes] == finals


def test_seed_and_epoch_order_the_episodes(parts):
    def order(**options):
        return [places(episode)[0] for episode in etl.ml.episodes(parts, num_players=3, **options)]

    assert order() == order() != order(epoch=1)
    assert order(shuffle=False) == sorted(order(), key=lambda place: (place[0], place[3], place[1]))
    with pytest.raises(etl.UsageError, match="Choose from: round, game"):
        order(per="match")


def names_of(samples, row):
    return [
        etl.ml.TOKENS[token] for token in samples["tokens"][row, : samples["history_length"][row]]
    ]


def test_tokens_tell_the_round_as_the_seat_saw_it(tmp_path):
    script = Script(
        {1: "055p1z123m456m789s"}, "0=5p 1kan:055p 1+2z dora:3s 1-1z 2=7z 3=6z 0=9m 1=4z"
    )
    convert(write_logs(tmp_path / "logs", [script.run_out().no_win().log()]), tmp_path / "data")
    samples = epoch(tmp_path / "data", history=100, where={"seat": 1})
    row = np.flatnonzero(samples["action"] == etl.ml.ACTIONS.index("discard:4z"))[0]
    told = names_of(samples, row)
    deal = "1m 2m 3m 4m 5m 6m 0p 5p 5p 7s 8s 9s 1z"
    assert told[:13] == [f"deal:{face}" for face in deal.split()] and told[13].startswith("dora:")
    assert told[14:] == [
        *("left:draw", "left:tsumogiri:5p", "self:daiminkan", "draw:2z", "self:discard:1z"),
        *("dora:3s", "right:draw", "right:tsumogiri:7z", "across:draw", "across:tsumogiri:6z"),
        *("left:draw", "left:tsumogiri:9m", "draw:4z"),
    ]
    assert names_of(samples, 1) == told[:18]  # the kan's indicator is not shown yet
    assert not samples["tokens"][row, len(told) :].any()
    assert names_of(epoch(tmp_path / "data", history=5, where={"seat": 1}), row) == told[-5:]


def test_the_last_token_is_the_event_that_offers_the_choice(parts):
    columns = ["game_id", "round_index", "event_index", "type", "tile_id", "red_fives"]
    samples, events = epoch(parts, history=3), load(parts, "events", columns)
    events = events.set_index(["game", "round_index", "event_index"])
    events = events.loc[[place[:3] for place in places(samples)]]
    for tokens, event in zip(samples["tokens"], events.itertuples(), strict=True):
        names = [name for token in tokens if "dora" not in (name := etl.ml.TOKENS[token])]
        last = names[-1].replace("tsumogiri", "discard")
        assert event.type in last
        if event.type in ("draw", "discard"):
            assert last.endswith(FACE_NAMES[face_of(event.tile_id, event.red_fives)])
