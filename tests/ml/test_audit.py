"""`mjlog-etl audit` passes the encoder, and fails leaks that are planted in it."""

import json

import numpy as np
import pytest

import etl
from etl.cli import main
from etl.mahjong.actions import DO_PASS, DO_RIICHI
from etl.mahjong.events import DORA, DRAW
from etl.ml.data import samples
from tests.logs import FOUR, write_logs
from tests.paths import SAMPLE_LOGS, THOROUGH
from tests.scripted import Script


def audit(capsys, *inputs):
    status = main(["audit", *map(str, inputs), "--json"])
    return status, json.loads(capsys.readouterr().out)


def test_no_real_log_leaks(real_logs, capsys):
    paths = sorted(path for path in real_logs.rglob("*gm-*") if path.is_file())[::12]
    status, found = audit(capsys, *([real_logs] if THOROUGH else paths))
    assert status == 0 and found["decisions"] > 400 * found["games"] > 40_000
    assert found["other_hands_changed"] > 0.999 * found["decisions"]
    assert found["observations_changed"] == found["masks_changed"] == 0


def test_logs_and_their_dataset_are_audited_alike(sample_dataset, capsys):
    status, found = audit(capsys, SAMPLE_LOGS)
    assert (status, found) == audit(capsys, sample_dataset)
    assert status == 0 and found["decisions"] == len(etl.load(sample_dataset, "decisions"))


def tenpai_next_door(view, label, opponents, future):
    view["board"]["honba"] = opponents["shanten"][0] == 0


def a_wait_of_a_riichi(view, label, opponents, future):
    if view["board"]["seats"]["riichi_turn"][(label["seat"] + 1) % 4]:
        view["board"]["honba"] = np.argmax(opponents["waits"][0])


def one_tile_of_another_hand(view, label, opponents, future):
    view["board"]["face_up"][33] += opponents["hand"][2, 33]


def the_next_draw(view, label, opponents, future):
    view["board"]["honba"] = future["tile"][future["type"] == DRAW][:1].sum()


def an_open_kans_indicator(view, label, opponents, future):
    if DORA in future["type"][:1]:
        view["board"]["indicators"]["tiles"][0] = future["tile"][0]


def only_the_claim_that_was_taken(view, label, opponents, future):
    if label["action"] > DO_RIICHI:
        legal = np.unpackbits(label["legal"], bitorder="little")
        legal[:DO_PASS] = np.arange(DO_PASS) == label["action"]
        label["legal"] = np.packbits(legal, bitorder="little")


@pytest.fixture
def plant(monkeypatch, tmp_path):
    """Lets a function meddle with each sample on its way to the encoder, and gives logs."""
    collect = samples.collect

    def plant_leak(leak):
        def leaky(jobs, events, replay, views, labels, opponents):
            collect(jobs, events, replay, views, labels, opponents)
            for row in range(replay["held"][0]):
                start, label = jobs["start"][labels["job"][row]], labels[row]
                future = events[
                    start["first_event"] + label["event_index"] + 1 : start["end_event"]
                ]
                leak(views[row], label, opponents["places"][row], future)

        monkeypatch.setattr(samples, "collect", leaky)
        kan = Script({1: "055p1z123m456m789s"}, "0=5p 1kan:055p 1+2z dora:3s 1-2z")
        return write_logs(tmp_path, [FOUR, kan.run_out().no_win().log()])

    return plant_leak


@pytest.mark.parametrize(
    ("leak", "count", "changed"),
    [
        (tenpai_next_door, "observations_changed", "honba"),
        (a_wait_of_a_riichi, "observations_changed", "honba"),
        (one_tile_of_another_hand, "observations_changed", "unseen"),
        (the_next_draw, "observations_changed", "honba"),
        (an_open_kans_indicator, "observations_changed", "dora"),
        (only_the_claim_that_was_taken, "masks_changed", None),
    ],
)
def test_a_planted_leak_is_caught(plant, capsys, leak, count, changed):
    status, found = audit(capsys, plant(leak))
    assert status == 1 and found[count] > 0
    assert found["observations_changed"] + found["masks_changed"] == found[count]
    names = found["first_leaks"][0]["changed"]
    assert changed in names if changed else set(names) <= set(etl.ml.ACTIONS)


def test_a_token_that_shows_too_much_is_caught(monkeypatch, tmp_path, capsys):
    history_of = samples.history_of

    def of_the_next_seat(events, moments, size):
        moments["seat"] = (moments["seat"] + 1) % 4
        return history_of(events, moments, size)

    monkeypatch.setattr(samples, "history_of", of_the_next_seat)
    status, found = audit(capsys, write_logs(tmp_path, [FOUR]))
    assert status == 1 and found["first_leaks"][0]["changed"] == ["tokens"]


def test_meddling_with_what_the_seat_sees_is_no_leak(plant, capsys):
    def own_shanten(view, label, opponents, future):
        view["board"]["honba"] = view["hand"]["shanten"]

    assert audit(capsys, plant(own_shanten))[0] == 0


def test_the_report_says_where_a_leak_is(plant, capsys):
    assert main(["audit", str(plant(an_open_kans_indicator) / "001.xml")]) == 1
    out = capsys.readouterr().out
    assert "observations changed: 1\nmasks changed: 0\n" in out
    assert "round 0, event 56, seat 1: dora, dora_indicators" in out


def test_a_refused_log_is_named_and_the_rest_audited(tmp_path, capsys):
    logs = write_logs(tmp_path, [FOUR, FOUR[:9000]])
    assert main(["audit", str(logs)]) == 1
    out, errors = capsys.readouterr()
    assert "in 1 games" in out and "001.xml: truncated" in errors
    assert main(["audit", str(logs / "001.xml")]) == 2
    assert main(["audit", str(logs), "--seed", "-1"]) == 2
    assert main(["audit", str(logs / "missing")]) == 2
