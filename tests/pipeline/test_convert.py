"""Runs into one dataset: what is added, what is kept, and what is refused."""

import csv
import json
import os
import re
from urllib.parse import quote

import pandas as pd
import pytest

import etl
from etl.pipeline.options import make_options
from etl.store.write.writer import open_writer
from etl.tables.names import DEFAULT_TABLES, TABLE_NAMES
from tests.logs import FOUR, SAMPLES, THREE, assert_same_contents, convert, made_up_id, write_logs
from tests.paths import ROOT, SAMPLE_LOGS
from tests.varied import write_varied_logs

CUT = FOUR[: FOUR.rindex("<INIT")]


@pytest.fixture
def logs(tmp_path):
    return write_logs(tmp_path / "logs", [THREE, FOUR])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "data"


def column(out, name, table="games"):
    return etl.load(out, table)[name].tolist()


def files_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".sqlite")
    return {path: path.read_bytes() for path in files}


def test_a_second_run_reads_only_what_is_new(logs, out, monkeypatch):
    convert(logs, out)
    before = files_of(out)
    with monkeypatch.context() as patch:
        patch.delattr("etl.pipeline.shard.open_log")
        assert convert(logs, out) == {"already_done": 2}
    assert files_of(out) == before
    write_logs(logs, [SAMPLES[1]], "new.xml")
    assert convert(logs, out) == {"already_done": 2, "converted": 1}


def test_a_refused_file_is_tried_again_once_it_has_changed(logs, out):
    write_logs(logs, [THREE, CUT])
    assert convert(logs, out) == {"converted": 1, "refused": 1}
    assert convert(logs, out) == {"already_done": 1, "refused": 1}
    assert column(out, "code", "errors") == ["truncated"]
    (logs / "001.xml").write_text(FOUR)
    assert convert(logs, out) == {"already_done": 1, "converted": 1}
    assert column(out, "code", "errors") == []


def test_a_touched_file_is_not_stored_twice(logs, out):
    convert(logs, out)
    os.utime(logs / "000.xml", (1, 1))
    assert convert(logs, out) == {"already_done": 2}


@pytest.mark.parametrize("shard_logs", [1, 1000])
@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_of_copies_the_one_with_an_id_and_then_the_least_source_is_kept(
    shard_logs, format, logs, out, tmp_path, monkeypatch
):
    monkeypatch.setattr("etl.pipeline.batching.SHARD_LOGS", shard_logs)
    kept = [logs / "000.xml", logs / f"{made_up_id()}&tw=1.mjlog"]
    copies = [logs / "001.xml", logs / f"{made_up_id()}&tw=3.mjlog", kept[1]]
    for path in copies:
        path.write_text(FOUR.replace("><", ">\n<"))
    assert convert([kept[0], *copies], out, format=format) == {"converted": 2, "duplicates": 2}
    convert(kept, tmp_path / "expected")
    assert_same_contents(out, tmp_path / "expected")
    assert convert(logs, out, format=format) == {"already_done": 2, "duplicates": 2}


def test_another_game_under_a_known_id_is_refused(tmp_path, out):
    logs = write_logs(tmp_path / "logs", [FOUR, THREE], f"{made_up_id()}.{{}}")
    assert convert(logs, out) == {"converted": 1, "refused": 1}
    assert column(out, "code", "errors") == ["id_conflict"]
    assert set(column(out, "num_players", "turns")) == {4}


@pytest.mark.parametrize("order", [[CUT, FOUR], [FOUR, CUT]])
def test_a_game_is_never_there_both_partial_and_complete(order, tmp_path, out):
    for number, log in enumerate(order):
        convert(write_logs(tmp_path / str(number), [log]), out, keep_partial=True)
    convert(write_logs(tmp_path / "whole", [FOUR]), tmp_path / "expected")
    assert_same_contents(out, tmp_path / "expected", without=["source", "game_id"])


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"players": 3}, 8),
        ({"room": "houou"}, 8),
        ({"room": "houou,tokujou", "players": 4}, 11),
        ({"since": "2031-02-01"}, 8),
        ({"until": "2031-01-05"}, 2),
        ({"since": "2031-01-05", "until": "2031-01-05"}, 1),
    ],
)
def test_filters(options, kept, tmp_path, out):
    logs = write_varied_logs(tmp_path / "logs")
    assert convert(logs, out, **options) == {"converted": kept, "filtered": 24 - kept}
    assert len(etl.load(out, "games")) == kept


@pytest.mark.parametrize("options", [{"tables": "all"}, {"format": "csv"}, {"players": 4}])
def test_other_options_stop_the_run_unless_it_overwrites(options, logs, out, tmp_path):
    convert(logs, out)
    (out / "notes.txt").write_text("mine")
    before = files_of(out)
    with pytest.raises(etl.DatasetError, match=f"--{next(iter(options))}.*--overwrite"):
        convert(logs, out, **options)
    assert files_of(out) == before
    convert(logs, out, overwrite=True, **options)
    convert(logs, tmp_path / "expected", **options)
    assert_same_contents(out, tmp_path / "expected")
    assert len(list((out / "turns").iterdir())) == 1
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["thesis.txt", "_manifest.json"])
def test_a_folder_that_is_not_ours_is_left_alone(name, logs, out):
    out.mkdir()
    (out / name).write_text("{}")
    with pytest.raises(etl.DatasetError):
        convert(logs, out, overwrite=True)
    assert os.listdir(out) == [name]


def test_a_wrong_input_path_does_not_overwrite(logs, out, tmp_path):
    convert(logs, out)
    for wrong in (tmp_path / "missing", write_logs(tmp_path / "none", ["notes"], "a.txt")):
        with pytest.raises(etl.UsageError, match=wrong.name):
            convert(wrong, out, overwrite=True)
    assert len(etl.load(out, "games")) == 2


def test_a_dataset_inside_the_input_is_not_read(logs):
    convert(logs, logs / "data")
    assert convert(logs, logs / "data") == {"already_done": 2}


def test_a_second_writer_is_turned_away(logs, out):
    first = open_writer(out, lambda stored: make_options({}).of_dataset())
    with first, pytest.raises(etl.DatasetError, match="Another run"):
        convert(logs, out)
    assert convert(logs, out) == {"converted": 2}


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_a_table_with_no_rows_opens_with_its_columns(format, tmp_path, out, sample_dataset):
    convert(write_logs(tmp_path / "logs", [CUT]), out, format=format, tables="all")
    for table in set(TABLE_NAMES) - {"errors"}:
        assert list(etl.load(out, table)) == list(etl.load(sample_dataset, table))
        [part] = (out / table).iterdir()
        assert getattr(pd, f"read_{format}")(part).empty


def test_plain_pandas_keeps_nullable_types(sample_dataset):
    wins = pd.read_parquet(sample_dataset / "wins")
    assert wins.dtypes[["from_seat", "points", "tile"]].map(str).tolist() == [
        *("Int8", "int32", "category")
    ]


def test_csv_loads_like_parquet(sample_dataset, out):
    convert(SAMPLE_LOGS, out, format="csv", tables="all")
    assert_same_contents(out, sample_dataset)


@pytest.mark.parametrize(
    "name", ["NA", "null", "007", "", 'a,"b"', "a\nb", "=1+1", "+1", "-1", "@a", "'a", "\ta", "\ra"]
)
def test_a_name_in_csv_stays_text_and_comes_back(name, tmp_path, out):
    log = re.sub(r'n0="[^"]*"', f'n0="{quote(name, safe="")}"', FOUR)
    convert(write_logs(tmp_path / "logs", [log]), out, format="csv", tables="players")
    with next((out / "players").iterdir()).open(newline="", encoding="utf-8") as file:
        saved = next(csv.DictReader(file))["name"]
    assert saved == ("'" + name if name and name[0] in "=+-@'\t\r" else name)
    assert column(out, "name", "players")[0] == name


def test_games_and_errors_are_always_written(logs, out):
    convert(logs, out, tables="turns")
    assert list(etl.Dataset(out).tables) == ["games", "turns", "errors"]
    assert make_options({"tables": "default,waits"}).tables == (*DEFAULT_TABLES, "waits")


def test_arguments_override_the_config(logs, out, tmp_path):
    config = tmp_path / "my.toml"
    config.write_text('format = "csv"\nplayers = 3\nkeep-partial = true', "utf-8-sig")
    convert(logs, out, config=config, players=4)
    options = json.loads((out / "_manifest.json").read_text())["options"]
    assert (options["format"], options["players"]) == ("csv", 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wokers = 2", "Did you mean 'workers'"),
        ('tables = ["truns"]', "Did you mean 'turns'"),
        ("players = 5", "3 or 4"),
        ('since = "yesterday"', "a date"),
        ("format = csv", "line 1"),
    ],
)
def test_a_bad_config_is_named_with_its_fault(text, message, logs, out, tmp_path):
    (tmp_path / "my.toml").write_text(text)
    with pytest.raises(etl.UsageError, match=f"my.toml: .*{message}"):
        convert(logs, out, config=tmp_path / "my.toml")
    assert not out.exists()


@pytest.mark.parametrize("name", ["default", "houou-4p", "sanma", "spreadsheet", "training"])
def test_a_preset_converts(name, tmp_path, out):
    logs = write_varied_logs(tmp_path / "logs")
    assert convert(logs, out, config=ROOT / "configs" / f"{name}.toml")["converted"] > 0
