"""Self-play games are legal by our converter and by jansou, and look like mahjong."""

import re
import shlex

import pytest
from jansou.io.mjlog import parse_mjlog
from jansou.validation.check import check_paifu

import etl
from benchmarks.plain_replay import log_files, read_log
from benchmarks.styles import rates
from etl.cli import main
from etl.players.styles import STYLES
from tests.engine.jansou_replay import rons_that_only_jansou_offers
from tests.logs import Tables, convert
from tests.paths import SAMPLE_LOGS, THOROUGH

GAMES = 2000 if THOROUGH else 300


@pytest.mark.parametrize("players", [4, 3])
def test_games_convert_and_jansou_accepts_them(players, tmp_path):
    styles = [*STYLES, "fast:weak"]
    paths = etl.simulate(tmp_path / "logs", GAMES, players=players, styles=styles, quiet=True)
    assert convert(paths, tmp_path / "data", tables="default,walls") == {"converted": GAMES}
    dataset = etl.Dataset(tmp_path / "data")
    assert dataset.load("wins")["verified"].all()
    assert len(dataset.load("walls")) == len(dataset.load("rounds"))
    for path in paths[:: 1 if THOROUGH else 8]:
        log = path.read_bytes()
        rons_that_only_jansou_offers(log, Tables(log))
        assert all(verdict.passed for verdict in check_paifu(parse_mjlog(log))), path


def test_balanced_players_have_the_rates_of_mahjong(tmp_path):
    found = rates(tmp_path, ["balanced"], games=150)
    assert 0.18 <= found["wins"] <= 0.24
    assert 0.12 <= found["riichi"] <= 0.28
    assert 0.20 <= found["open"] <= 0.45
    assert 0.08 <= found["draws"] <= 0.25


def test_styles_differ_as_their_names_promise(tmp_path):
    found = {
        name: rates(tmp_path / str(at), [name, "balanced"], games=120)
        for at, name in enumerate([*STYLES, "fast:weak"])
    }

    def ranked(rate):
        return sorted(STYLES, key=lambda name: found[name][rate])

    assert ranked("open")[-1] == "fast" and found["closed"]["open"] == 0
    assert ranked("deal-ins")[0] == "defensive"
    assert found["aggressive"]["deal-ins"] > found["balanced"]["deal-ins"]
    assert found["value"]["mean win"] > found["balanced"]["mean win"] > found["fast"]["mean win"]
    assert found["fast:weak"]["place"] > found["fast"]["place"]


def test_the_readme_of_the_samples_remakes_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"^mjlog-etl (.*)", (SAMPLE_LOGS / "README.md").read_text(), re.M):
        assert main(shlex.split(command)) == 0
    made, kept = (
        {path.name: read_log(path) for path in log_files(folder)}
        for folder in (tmp_path / "sample_logs", SAMPLE_LOGS)
    )
    assert made == kept


def test_the_samples_hold_every_call_and_the_common_endings(sample_dataset):
    assert etl.load(sample_dataset, "calls")["type"].value_counts().min() > 0
    rounds = etl.load(sample_dataset, "rounds")
    assert {"ron", "tsumo", "exhaustive", "nine_terminals", "four_winds"} <= {*rounds["result"]}
    assert rounds["num_winners"].max() == 2
    assert etl.load(sample_dataset, "games")["started_at"].isna().all()


def test_another_game_is_never_overwritten(tmp_path):
    [path] = etl.simulate(tmp_path, 1, quiet=True)
    log = path.read_bytes()
    assert etl.simulate(tmp_path, 1, quiet=True) == [path]
    with pytest.raises(etl.UsageError, match="holds something else"):
        etl.simulate(tmp_path, 1, styles="fast", quiet=True)
    assert path.read_bytes() == log != etl.simulate(tmp_path, 1, seed=1)[0].read_bytes()


@pytest.mark.parametrize(
    ("options", "fault"),
    [({"styles": "fats"}, "'fast'"), ({"players": 2}, "3 or 4"), ({"games": 0}, "1 or more")],
)
def test_bad_arguments(options, fault, tmp_path):
    with pytest.raises(etl.UsageError, match=fault):
        etl.simulate(tmp_path, **{"games": 1} | options)
