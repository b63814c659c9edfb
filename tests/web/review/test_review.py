"""The table of a review, against the `decisions` table, the feed and self-play."""

import re
import shutil

import numpy as np
import pytest

import etl
from etl.cli import main
from etl.ml import ACTIONS
from tests.paths import ROOT, SAMPLE_LOGS

FOUR, THREE = (min(SAMPLE_LOGS.glob(f"*{players}p*.xml")) for players in (4, 3))
PLACE = ["round_index", "event_index"]


def by_number(batch):
    """Scores the later actions higher, and the illegal ones highest of all."""
    return np.where(batch["mask"], np.arange(len(ACTIONS)) / 2, 1e9)


@pytest.mark.parametrize("log", [FOUR, THREE], ids=["four", "three"])
def test_each_free_decision_has_a_row(log):
    where = {"seat": 1, "forced": False, "preempted": False}
    decisions = etl.read(log, "decisions", where=where)
    table = etl.review(log, seat=1)
    columns = ["game_id", *PLACE, "seat", "action"]
    assert table[columns].to_numpy().tolist() == decisions[columns].to_numpy().tolist()
    discards = table.merge(
        etl.read(log, "turns"), left_on=["round_index", "discard_event_index"], right_on=PLACE
    )
    assert discards["action"].tolist() == [f"discard:{tile}" for tile in discards["discard"]]
    assert len(discards) == table["action"].str.startswith("discard").sum()
    assert all(
        best in legal.split() for best, legal in zip(table["best"], decisions["legal"], strict=True)
    )
    assert (table["agrees"] == (table["action"] == table["best"])).all()
    assert (table["loss"][table["agrees"]] == 0).all() and table["loss"].min() == 0
    assert table["loss"].max() > 100 and table.attrs["unit"] == "points"


def test_what_the_server_chose_for_a_disconnected_player_is_left_out(real_dataset):
    dataset = etl.Dataset(real_dataset)
    absent = dataset.load("decisions", where={"disconnected": True, "forced": False}).iloc[0]
    table = etl.review(dataset, game=absent["game_id"], seat=absent["seat"], policy=by_number)
    places = table[PLACE].to_numpy().tolist()
    assert places and absent[PLACE].tolist() not in places


def test_the_expert_agrees_with_its_own_play_and_not_with_a_weak_players(tmp_path):
    etl.simulate(tmp_path, 1, styles=["expert", "fast:weak"], length="east", quiet=True)
    assert etl.review(tmp_path, seat=0)["agrees"].all()
    assert etl.review(tmp_path, seat=1)["agrees"].mean() < 0.8


def test_a_policy_is_shown_what_the_feed_shows_and_its_scores_give_the_loss(tmp_path):
    etl.convert(FOUR, tmp_path, workers=1, quiet=True)
    seen = {}
    table = etl.review(
        tmp_path, seat=2, history=40, policy=lambda batch: seen.update(batch) or by_number(batch)
    )
    (fed,) = etl.ml.batches(tmp_path, "all", batch_size=5000, shuffle=False, history=40)
    assert set(seen) == {"obs", "scalars", "mask", "seat", "tokens", "history_length"}
    for name, values in seen.items():
        assert np.array_equal(values, fed[name][fed["seat"] == 2]), name
    last_legal = [np.flatnonzero(mask)[-1] for mask in seen["mask"]]
    assert table["best"].tolist() == [ACTIONS[action] for action in last_legal]
    losses, is_charged = (last_legal - table["action"].cat.codes) / 2, table["best"] != "riichi"
    assert table["loss"][is_charged].tolist() == losses[is_charged].tolist()
    assert table.attrs["unit"] == "score"


@pytest.mark.parametrize("policy", ["fast", lambda batch: batch["mask"].argmax(axis=1)])
def test_a_judge_without_scores_counts_disagreements(policy):
    table = etl.review(FOUR, seat=0, policy=policy)
    charged = table[table["best"] != "riichi"]
    assert charged["loss"].tolist() == (~charged["agrees"]).tolist()
    assert 0 < table["loss"].mean() < 1 and table.attrs["unit"] == "disagreement"


def always_riichi(batch):
    return by_number(batch) + 1000 * (np.array(ACTIONS) == "riichi")


def test_a_hand_kept_dama_is_charged_once(sample_dataset):
    decisions = etl.load(sample_dataset, "decisions")
    turns = etl.load(sample_dataset, "turns", ["game_id", *PLACE, "shanten"])
    dama = decisions[decisions["legal"].str.contains("riichi")].merge(
        turns[turns["shanten"] == 0].rename(columns={"event_index": "discard_event_index"}),
        on=["game_id", "round_index", "discard_event_index"],
    )
    hand = ["game_id", "seat", "round_index"]
    kept = max((turns for _, turns in dama.groupby(hand, observed=True)), key=len)
    game, seat = kept["game_id"].iloc[0], kept["seat"].iloc[0]
    table = etl.review(sample_dataset, game=game, seat=seat, policy=always_riichi)
    table = table.merge(kept[PLACE])
    assert len(table) > 2 and set(table["best"]) == {"riichi"}
    assert (table["loss"] > 0).sum() == 1


def test_no_page_is_built_unless_one_is_asked_for(monkeypatch):
    monkeypatch.delattr("etl.web.viewer.game.RoundWriter")
    assert len(etl.review(FOUR, seat=0)) > 0


def test_the_seat_comes_from_the_players_name_or_the_files(tmp_path):
    name = etl.read(FOUR, "players")["name"].iloc[2]
    assert set(etl.review(FOUR, player=name)["seat"]) == {2}
    assert set(etl.review(shutil.copy(FOUR, tmp_path / "game&tw=3.mjlog"))["seat"]) == {3}
    twins = FOUR.read_text().replace(' n0="', ' n0="Twin" a="').replace(' n1="', ' n1="Twin" b="')
    (tmp_path / "twins.xml").write_text(twins)
    with pytest.raises(etl.UsageError, match="More than one player is named 'Twin'"):
        etl.review(tmp_path / "twins.xml", player="Twin")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say whom to review .* 0 is "),
        ({"seat": 0, "player": "fast"}, "not both"),
        ({"seat": 3}, "seats 0 to 2"),
        ({"player": "Nobody"}, "No player is named 'Nobody'"),
        ({"seat": 0, "policy": "exprt"}, "expert"),
        ({"seat": 0, "policy": lambda batch: np.zeros(len(batch["mask"]), int)}, "illegal"),
        ({"seat": 0, "history": -1}, "history"),
    ],
)
def test_a_mistake_is_explained_and_no_page_is_written(tmp_path, options, message):
    with pytest.raises(etl.UsageError, match=message):
        etl.review(THREE, out=tmp_path / "review.html", **options)
    assert not list(tmp_path.iterdir())


def test_the_command_writes_the_page_for_a_policy_in_a_file(tmp_path, capsys):
    (tmp_path / "reviewing.py").write_text("def first(batch):\n    return batch['mask'].argmax(1)")
    policy, out = f"{tmp_path / 'reviewing.py'}:first", tmp_path / "review.html"
    assert main(["review", str(THREE), "--seat", "1", "--policy", policy, "-o", str(out)]) == 0
    table = etl.review(THREE, seat=1, policy=policy, out=tmp_path / "again.html")
    assert (
        f"agrees with {table['agrees'].sum()} of {len(table)} decisions" in capsys.readouterr().out
    )
    assert out.read_bytes() == (tmp_path / "again.html").read_bytes()
    assert "strength is not known" in out.read_text("utf-8")


def test_the_page_and_the_manual_agree_on_the_experts_strength(tmp_path):
    manual = (ROOT / "docs" / "policies.md").read_text("utf-8")
    (share,) = re.findall(r"^\| `all` \|.* ([\d.]+) \| \|$", manual, re.MULTILINE)
    assert 1 / 3 < 1 - float(share) / 100 < 2 / 5
    etl.review(FOUR, seat=1, out=tmp_path / "review.html")
    assert "a little over one decision in three" in (tmp_path / "review.html").read_text("utf-8")
