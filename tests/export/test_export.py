"""The `export` command, and shanten-csv with its twin `etl.ml.shanten_sequences`."""

import gzip
import json
import re

import numpy as np
import pytest

import etl
from etl.cli import main
from tests.datasets.make import DATASETS
from tests.formats.other import differences
from tests.logs import FOUR, SAMPLES, THREE, Tables, convert, made_up_id, sample_with, write_logs
from tests.paths import SAMPLE_LOGS
from tests.scripted import Script
from tests.varied import convert_in_parts, write_varied_logs

SOUTH = sample_with('<GO type="[89]"')


def export(format_, source, out, *flags):
    return main(["export", format_, str(source), "-o", str(out), *flags])


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def expected_lines(dataset, **where):
    """By game, from the text of `turns.river`."""
    turns = etl.load(dataset, "turns", where=where)
    return {
        game_id: [
            [shanten, *(kind_of(river[at : at + 2]) for at in range(0, len(river), 2))]
            for shanten, river in zip(rows["shanten"], rows["river"], strict=True)
        ]
        for game_id, game in turns.groupby("game_id", sort=False)
        for rows in [game.sort_values(["round_index", "seat", "turn"])]
    }


def kind_of(tile):
    return 9 * "mpsz".index(tile[1]) + (int(tile[0]) or 5) - 1


def test_a_line_is_the_shanten_and_then_the_river(sample_dataset, tmp_path):
    assert export("shanten-csv", sample_dataset, tmp_path) == 0
    assert files_in(tmp_path) == {
        f"{game_id}.csv": "".join(",".join(map(str, line)) + "\n" for line in lines).encode()
        for game_id, lines in expected_lines(sample_dataset).items()
    }


@pytest.mark.parametrize("where", [{}, {"name": "NoName", "num_players": 4}])
def test_shanten_sequences_are_those_lines_padded(tmp_path, where):
    dataset = convert_in_parts(write_varied_logs(tmp_path / "logs"), tmp_path / "data")
    lines = [line for game in expected_lines(dataset, **where).values() for line in game]
    shanten, discards = etl.ml.shanten_sequences(dataset, "all", where=where)
    assert discards.shape == (len(lines), 43)
    padded = [line + [-1] * (44 - len(line)) for line in lines]
    assert np.column_stack([shanten, discards]).tolist() == padded


def test_a_game_without_a_discard_has_an_empty_file(tmp_path):
    aborted = Script({0: "19m19p19s123z2345m"}, "0+5p").no_win("yao9", [0]).log()
    logs = write_logs(tmp_path / "logs", [aborted])
    assert export("shanten-csv", logs, tmp_path / "out") == 0
    assert list(files_in(tmp_path / "out").values()) == [b""]
    convert(logs, tmp_path / "data")
    assert etl.ml.shanten_sequences(tmp_path / "data", "all").discards.shape == (0, 43)


@pytest.mark.parametrize("format_", ["mjai", "tenhou-json", "shanten-csv"])
def test_logs_and_datasets_give_the_same_files(format_, sample_dataset, tmp_path):
    convert(SAMPLE_LOGS, tmp_path / "csv", format="csv")
    for name, source in {"a": SAMPLE_LOGS, "b": sample_dataset, "c": tmp_path / "csv"}.items():
        assert export(format_, source, tmp_path / name) == 0
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b") == files_in(tmp_path / "c")
    assert len(files_in(tmp_path / "a")) == 24


def test_players_and_compress(tmp_path):
    logs = write_logs(tmp_path / "logs", [FOUR])
    write_logs(logs, [THREE], f"{made_up_id()}&tw=1.mjlog")
    assert export("mjai", logs, tmp_path / "all") == 0
    assert export("mjai", logs, tmp_path / "three", "--players", "3", "--compress") == 0
    [(name, data)] = files_in(tmp_path / "three").items()
    assert name == f"{made_up_id()}.jsonl.gz"
    assert gzip.decompress(data) == files_in(tmp_path / "all")[f"{made_up_id()}.jsonl"]


def test_a_refused_log_is_named_and_the_rest_written(tmp_path, capsys):
    logs = write_logs(tmp_path / "logs", [FOUR, THREE[:5000]])
    assert export("mjai", logs, tmp_path / "out") == 1
    out, errors = capsys.readouterr()
    assert "1 refused" in out and errors.count("001.xml: truncated") == 1
    assert len(files_in(tmp_path / "out")) == 1


def test_when_nothing_can_be_done(tmp_path, capsys):
    logs, out = write_logs(tmp_path / "logs", [FOUR]), tmp_path / "out"
    convert(logs, tmp_path / "data", tables="turns")
    for message, arguments in {
        "no game to export": (logs, out, "--players", "3"),
        "has no table": (tmp_path / "data", out),
        "missing": (tmp_path / "missing", out),
        "000.xml": (logs, logs / "000.xml"),
    }.items():
        assert export("mjai", *arguments) == 2
        assert message in capsys.readouterr().err
    assert not out.exists()


def test_for_mortal_writes_only_what_its_loader_takes(tmp_path, capsys):
    plain = Script({}, "").run_out().no_win().log()
    no_reds = re.sub(r'<GO type="(\d+)"', lambda go: f'<GO type="{int(go[1]) | 2}"', plain)
    east = Script({}, "0=1z", bits=1).run_out().no_win().log()
    kuikae = [
        Script({1: "2345m456p789s112z"}, f"0=2m 1chi:34m 1-{tile}", bits=9).run_out().no_win().log()
        for tile in ("2m", "5m")
    ]
    logs = write_logs(tmp_path / "logs", [SOUTH, THREE, no_reds, east, *kuikae])
    assert export("mjai", logs, tmp_path / "out", "--for", "mortal") == 0
    counts = "1 east only, 1 of three players, 2 with kuikae, 1 without red fives"
    assert f"Mortal: {counts}" in capsys.readouterr().out
    assert export("mjai", logs / "000.xml", tmp_path / "plain") == 0
    [(name, text)] = files_in(tmp_path / "plain").items()
    [(gz_name, packed)] = files_in(tmp_path / "out").items()
    assert gz_name == name.replace(".jsonl", ".json.gz") and gzip.decompress(packed) == text
    assert export("mjai", logs / "001.xml", tmp_path / "out", "--for", "mortal") == 2
    assert export("shanten-csv", logs, tmp_path / "out", "--for", "mortal") == 2


def test_tenhou_json_converts_to_the_same_game(tmp_path):
    logs = write_logs(tmp_path / "logs", [THREE])
    write_logs(logs, [FOUR], f"{made_up_id()}.mjlog")
    assert export("tenhou-json", logs, tmp_path / "out") == 0
    files = files_in(tmp_path / "out")
    assert json.loads(files.pop(f"{made_up_id()}.json"))["ref"] == made_up_id()
    [text] = files.values()
    assert differences(Tables(text).arrow, Tables(THREE).arrow) == []


def test_only_the_games_that_are_named(sample_dataset, tmp_path, capsys):
    first, second = etl.load(sample_dataset, "games")["game_id"][[3, 17]]
    assert export("mjai", sample_dataset, tmp_path / "all") == 0
    everything = files_in(tmp_path / "all")
    for name, source in {"stored": sample_dataset, "logs": SAMPLE_LOGS}.items():
        assert export("mjai", source, tmp_path / name, "--game", first, "--game", second) == 0
        names = f"{first}.jsonl", f"{second}.jsonl"
        assert files_in(tmp_path / name) == {name: everything[name] for name in names}
    assert export("mjai", sample_dataset, tmp_path / "none", "--game", first, "--game", "x") == 2
    assert "hold no game x" in capsys.readouterr().err and not (tmp_path / "none").exists()


@pytest.mark.parametrize("flags", [(), ("--compress",)])
def test_a_file_of_other_bytes_is_replaced_only_on_request(tmp_path, capsys, flags):
    logs, out = write_logs(tmp_path / "logs", [FOUR]), tmp_path / "out"
    assert export("mjai", logs, out, *flags) == export("mjai", logs, out, *flags) == 0
    [(name, text)] = files_in(out).items()
    (out / name).write_text("my notes")
    assert export("mjai", logs, out, *flags) == 2
    assert "--overwrite" in capsys.readouterr().err and files_in(out) == {name: b"my notes"}
    assert export("mjai", logs, out, "--overwrite", *flags) == 0
    assert files_in(out) == {name: text}


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("has_id", ["whole partial", "partial", ""])
def test_the_best_copy_is_kept(tmp_path, step, has_id):
    texts = {"whole": FOUR, "partial": FOUR[: [*re.finditer("<INIT", FOUR)][3].end()]}
    for name, text in texts.items():
        stem = made_up_id() if name in has_id else "game"
        logs = write_logs(tmp_path / f"{name}-logs", [text], f"{stem}.xml")
        convert(logs, tmp_path / name, keep_partial=True)
    for whole in ("whole", "whole-logs"):
        inputs = [str(tmp_path / name) for name in (whole, "partial")][::step]
        assert main(["export", "mjai", *inputs, "-o", str(tmp_path / f"from-{whole}")]) == 0
        [(name, text)] = files_in(tmp_path / f"from-{whole}").items()
        assert text.count(b"start_kyoku") == FOUR.count("<INIT")
        assert (name == f"{made_up_id()}.jsonl") == bool(has_id)


def test_two_games_of_one_id_are_not_taken_for_copies(tmp_path, capsys):
    for name, log in {"a": FOUR, "b": SAMPLES[9]}.items():
        convert(
            write_logs(tmp_path / name, [log], f"{made_up_id()}.xml"), tmp_path / f"data-{name}"
        )
    inputs = [str(tmp_path / f"data-{name}") for name in "ab"]
    assert main(["export", "mjai", *inputs, "-o", str(tmp_path / "out")]) == 1
    assert "id_conflict" in capsys.readouterr().err and len(files_in(tmp_path / "out")) == 1


@pytest.mark.parametrize("format_", ["mjai", "tenhou-json"])
def test_datasets_of_every_version_are_exported(format_, tmp_path):
    datasets = sorted(DATASETS.glob("v*-parquet"))
    for dataset in datasets:
        assert export(format_, dataset, tmp_path / dataset.name) == 0
        assert len(files_in(tmp_path / dataset.name)) == len(etl.load(dataset, "games")) > 0
    assert main(["export", format_, *map(str, datasets), "-o", str(tmp_path / "all")]) == 0
    assert len(datasets) >= 3
