"""Runs into one dataset: what is added, what is kept, and what is refused."""

import csv
import json
import os
import re
import shutil
import sys
from urllib.parse import quote

import pandas as pd
import pytest

import etl
from etl.pipeline.options import make_options
from etl.store.manifest import read_manifest
from etl.store.write.writer import open_writer
from etl.tables.names import DEFAULT_TABLES, TABLE_NAMES
from tests.logs import FOUR, SAMPLES, THREE, assert_same_contents, convert, made_up_id, write_logs
from tests.paths import ROOT, SAMPLE_LOGS
from tests.varied import bare_mjai, write_varied_logs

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


@pytest.mark.parametrize(
    "options",
    [
        {"format": "csv", "tables": "wins"},
        {"players": 4, "room": "houou,tokujou"},
        {"since": "2031-01-05", "until": "2031-02-09T12:00+09:00"},
    ],
)
def test_a_dataset_remembers_its_options_until_it_is_overwritten(options, tmp_path, out):
    logs = write_varied_logs(tmp_path / "logs")
    assert convert(logs / "1", out, **options)["converted"] > 0
    assert convert(logs / "2", out)["converted"] > 0
    convert([logs / "1", logs / "2"], tmp_path / "expected", **options)
    assert_same_contents(out, tmp_path / "expected")
    assert "converted" not in convert(logs / "2", out, **options)
    assert convert(logs, out, overwrite=True) == {"converted": 24}
    assert read_manifest(out).options == make_options({}).of_dataset()


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"tables": "default,waits"}, "upgrade .*data --tables waits`"),
        ({"tables": "wins"}, "leave --tables out"),
        ({"format": "csv"}, "made with --format parquet, and this run has --format csv"),
        ({"since": "2031-01-05"}, "made with no --since, and this run has --since 2031-01-05\\."),
    ],
)
def test_other_options_stop_the_run_unless_it_overwrites(options, advice, tmp_path, out):
    logs = write_logs(tmp_path / "logs", [FOUR], f"{made_up_id(hour='2031020212')}.xml")
    convert(logs, out)
    (out / "notes.txt").write_text("mine")
    before = files_of(out)
    with pytest.raises(etl.DatasetError, match=advice) as raised:
        convert(logs, out, **options)
    assert "--overwrite" not in str(raised.value)
    assert files_of(out) == before
    convert(logs, out, overwrite=True, **options)
    convert(logs, tmp_path / "expected", **options)
    assert_same_contents(out, tmp_path / "expected")
    assert len(list((out / "wins").iterdir())) == 1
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


def test_no_file_of_a_dataset_holds_more_of_a_path_than_its_last_name(tmp_path, out):
    for year, log in (("2019", THREE), ("2020", FOUR)):
        logs = write_logs(tmp_path / "secret" / year / "logs", [log, log[:-900]])
        os.utime(logs / "000.xml", (1, 1))
        assert convert(logs, out, format="csv") == {"converted": 1, "refused": 1}
    assert column(out, "source") == ["logs/000.xml"] * 2
    assert column(out, "source", "errors") == ["logs/001.xml"] * 2
    assert not any(b"secret" in path.read_bytes() for path in out.rglob("*") if path.is_file())


def test_a_moved_folder_keeps_one_row_for_each_bad_log(logs, out, tmp_path):
    write_logs(logs, [CUT], "cut.xml")
    convert(logs, out)
    assert convert(logs.rename(tmp_path / "moved"), out)["refused"] == 1
    assert column(out, "source", "errors") == ["moved/cut.xml"]
    assert len(column(out, "source")) == 2


@pytest.mark.skipif(os.name == "nt", reason="no such name exists there")
def test_escape_codes_in_a_refused_name_do_not_reach_the_terminal(logs, out, caplog):
    write_logs(logs, [CUT], "\x1b[2J\n.xml")
    etl.convert(logs, out)
    assert "refused logs/\\x1b[2J\\n.xml" in caplog.records[-1].getMessage()


def test_it_can_be_stepped_through_in_a_debugger(logs, out):
    """Up to Python 3.12, a tracer that looks at the variables changes what `locals()` gave."""

    def look(frame, event, argument):
        return look if frame.f_locals and frame.f_code is etl.convert.__code__ else None

    before = sys.gettrace()
    sys.settrace(look)
    try:
        assert convert(logs, out) == {"converted": 2}
    finally:
        sys.settrace(before)


def test_length_and_site_fill_in_what_a_log_leaves_open_and_are_not_remembered(tmp_path, out):
    def stored(folder=out):
        games = etl.load(folder, "games").sort_values("source").astype(object).fillna("null")
        return games[["length", "site"]].values.tolist()

    logs = tmp_path / "logs"
    write_logs(logs, [FOUR], "b.xml")
    write_logs(logs, [bare_mjai(THREE, tmp_path)], "a.jsonl")
    convert(logs, out)
    unknown, known = stored()
    assert unknown[1] == "null"
    convert(out, tmp_path / "told", length="east", site="majsoul")
    convert(logs, out, length="east", site="majsoul")
    assert_same_contents(tmp_path / "told", out)
    assert stored() == [["east", "majsoul"], known]
    assert convert(logs, out) == {"already_done": 2}
    assert stored() == [["east", "majsoul"], known]
    assert not {"length", "site"} & set(read_manifest(out).options)


def test_all_tables_of_format_1_are_still_all(logs, out):
    shutil.copytree(ROOT / "tests/datasets/v1-parquet", out)
    assert "refused" not in convert(logs, out, tables="all")
    assert set(TABLE_NAMES) - set(etl.Dataset(out).tables) == {"opponents"}


def test_a_dataset_inside_the_input_is_not_read(logs):
    convert(logs, logs / "data")
    assert convert(logs, logs / "data") == {"already_done": 2}


def test_a_second_writer_is_turned_away(logs, out):
    first = open_writer(out, make_options({}).of_dataset)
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
        *("Int32", "int64", "category")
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


def test_a_config_that_is_not_utf_8_is_refused(logs, out, tmp_path):
    (tmp_path / "my.toml").write_text("players = 3", "utf-16")
    with pytest.raises(etl.UsageError, match=r"my\.toml: .*Save it as UTF-8"):
        convert(logs, out, config=tmp_path / "my.toml")


@pytest.mark.parametrize("name", ["default", "houou-4p", "sanma", "spreadsheet", "training"])
def test_a_preset_converts(name, tmp_path, out):
    logs = write_varied_logs(tmp_path / "logs")
    assert convert(logs, out, config=ROOT / "configs" / f"{name}.toml")["converted"] > 0
