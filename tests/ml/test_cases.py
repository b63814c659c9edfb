"""Faults that other tools' training data has had."""

import pytest

import etl
from etl.cli import main
from tests.logs import FOUR, convert, made_up_id, write_logs
from tests.ml.epochs import LEFT_OUT, epoch, legal, places
from tests.scripted import Script

PINFU = "23m456p789p234s99s"  # waits on 1m and 4m
FIRST_DISCARD = 54  # its event_index


@pytest.fixture
def dataset_of(tmp_path):
    def dataset(log):
        assert convert(write_logs(tmp_path / "logs", [log]), tmp_path / "data") == {"converted": 1}
        return tmp_path / "data"

    return dataset


def played_out(script):
    return script.run_out().no_win().log()


def choices(samples, event_index):
    """By seat, what it did and what it could have done."""
    rows = zip(*(samples[name] for name in ("event_index", "seat", "action", "mask")), strict=True)
    return {
        seat: (etl.ml.ACTIONS[action] if action >= 0 else None, legal(mask))
        for index, seat, action, mask in rows
        if index == event_index
    }


def test_a_taken_claim_leaves_every_other_in_the_mask(dataset_of):
    log = played_out(Script({1: "340556p1234567z"}, "0=5p 1pon:05p 1-1z"))
    claims = ["chi:34p", "chi:46p", "pon:55p", "pon:05p", "daiminkan", "pass"]
    assert choices(epoch(dataset_of(log)), FIRST_DISCARD) == {1: ("pon:05p", claims)}


@pytest.mark.parametrize("taken_by", ["pon:44m", "ron"])
def test_a_chi_under_a_higher_claim_is_preempted_and_no_pass(dataset_of, taken_by):
    hands = {1: "23m1234567z19p19s", 2: PINFU if taken_by == "ron" else "4423m147p147s123z"}
    script = Script(hands, "0=4m")
    if taken_by == "ron":
        log = script.win(2, {"pinfu": 1}, 30, 1000, [-1000, 0, 1000, 0]).log()
    else:
        log = played_out(script.play("2pon:44m 2-1z"))
    dataset = dataset_of(log)
    assert list(choices(epoch(dataset), FIRST_DISCARD)) == [2]
    found = choices(epoch(dataset, include="preempted"), FIRST_DISCARD)
    assert found[1] == (None, ["chi:23m", "pass"]) and found[2][0] == taken_by


@pytest.mark.parametrize(
    "kan", ["0=5p 1kan:555p", "0=5p 1pon:55p 1-1z 2=9m 3=9m 0=9m 1+3z 1kakan:5p"]
)
def test_an_open_kans_indicator_is_not_shown_for_the_discard_after_it(dataset_of, kan):
    moves = f"{kan} 1+2z dora:3s 1-2z 2=6z"
    samples = epoch(dataset_of(played_out(Script({1: "055p1z123m456m789s"}, moves))))
    row = samples["action"].tolist().index(etl.ml.ACTIONS.index("discard:2z"))
    for plane, kind, values in (("dora", 21, [0, 1]), ("dora_indicators", 20, [0, 1])):
        assert samples["obs"][row : row + 2, etl.ml.PLANES.index(plane), kind].tolist() == values
    assert samples["obs"][row, etl.ml.PLANES.index("unseen"), 20] == 4


@pytest.mark.parametrize(
    ("hand", "call", "allowed"), [("12349m", "chi:23m", "9m"), ("14449m", "pon:44m", "1m 9m")]
)
def test_kuikae_is_masked(dataset_of, hand, call, allowed):
    samples = epoch(dataset_of(played_out(Script({1: f"{hand}1234567z1p"}, f"0=4m 1{call} 1-1z"))))
    _, mask = choices(samples, FIRST_DISCARD + 1)[1]
    assert [action[-2:] for action in mask if action.endswith("m")] == allowed.split()


def test_a_kuikae_that_a_lobby_allowed_is_no_sample(dataset_of, capsys):
    dataset = dataset_of(played_out(Script({1: "12349m1234567z1p"}, "0=4m 1chi:23m 1-1m")))
    samples = epoch(dataset, include=LEFT_OUT)
    assert choices(samples, FIRST_DISCARD)[1][0] == "chi:23m"
    assert not choices(samples, FIRST_DISCARD + 1)
    assert main(["audit", str(dataset)]) == 0


def test_each_winner_of_a_double_ron_has_its_decision(dataset_of):
    script = Script({0: "111z222z333z55z66z", 2: PINFU, 3: "23m123p567s789s88p"}, "0=1m")
    script.win(2, {"pinfu": 1}, 30, 1000, [-1000, 0, 1000, 0])
    log = script.win(3, {"pinfu": 1}, 30, 1000, [-1000, 0, 0, 1000]).log()
    found = choices(epoch(dataset_of(log), kinds="win"), FIRST_DISCARD)
    assert found == dict.fromkeys([2, 3], ("ron", ["ron", "pass"]))


def test_each_seat_of_a_triple_ron_has_its_decision(dataset_of):
    hands = {0: "111z222z333z55z66z", 1: PINFU, 2: "23m123p567s789s88p", 3: "23m123p123s345s77p"}
    log = Script(hands, "0=1m").no_win("ron3", [1, 2, 3]).log()
    found = choices(epoch(dataset_of(log)), FIRST_DISCARD)
    assert {seat: action for seat, (action, _) in found.items()} == dict.fromkeys([1, 2, 3], "ron")


def test_nine_terminals_is_a_sample(dataset_of):
    log = Script({0: "19m19p19s123z2345m"}, "0+5p").no_win("yao9", [0]).log()
    assert epoch(dataset_of(log))["action"].tolist() == [etl.ml.ACTIONS.index("nine_terminals")]


def test_a_disconnected_seat_is_flagged_and_left_out(dataset_of):
    last_round = FOUR.rindex("<INIT")
    dataset = dataset_of(f'{FOUR[:last_round]}<BYE who="2"/>{FOUR[last_round:]}')
    samples = epoch(dataset, include=LEFT_OUT)
    away = (samples["seat"] == 2) & (samples["round_index"] == samples["round_index"].max())
    assert away.any() and (samples["disconnected"] == away).all()
    kept = ~(away | samples["forced"] | samples["preempted"])
    assert places(epoch(dataset)) == places({name: rows[kept] for name, rows in samples.items()})


def test_a_game_saved_by_two_of_its_players_is_there_once(tmp_path):
    write_logs(tmp_path / "logs", [FOUR], f"{made_up_id()}&tw=0.mjlog")
    write_logs(tmp_path / "logs", [FOUR], f"{made_up_id()}&tw=2.mjlog")
    write_logs(tmp_path / "logs", [FOUR], "renamed.xml")
    assert convert(tmp_path / "logs", tmp_path / "data") == {"converted": 1, "duplicates": 2}
    assert len(etl.ml.splits(tmp_path / "data")) == 1
    assert set(epoch(tmp_path / "data")["game"]) == {0}
