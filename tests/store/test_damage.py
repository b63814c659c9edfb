"""A damaged part never loads as other values, and `check` names it and mends it."""

import errno
import json
import random
import re
import shutil
from collections import Counter
from unittest import mock

import numpy as np
import polars
import pyarrow.parquet as pq
import pytest

import etl
from etl.fs.folder import Folder
from etl.store.manifest import FORMAT_VERSION, FORMATS, read_manifest
from etl.store.write.writer import open_writer
from tests.datasets.make import DATASETS
from tests.logs import FOUR, SAMPLES, assert_same_contents, convert, write_logs
from tests.paths import THOROUGH
from tests.store.slips import command, cut, fingerprints, flip_a_bit

TRIALS = 500 if THOROUGH else 20  # for each format


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    return write_logs(tmp_path_factory.mktemp("logs"), [*SAMPLES[:2], *SAMPLES[8:10], "<mjloggm"])


@pytest.fixture(scope="module")
def whole(logs, tmp_path_factory):
    """Two parts of two games each, in each format."""
    folders = {format: tmp_path_factory.mktemp(format) for format in FORMATS}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("etl.pipeline.batching.SHARD_LOGS", 2)
        for format, out in folders.items():
            convert(logs, out, format=format, tables="default,walls")
    return folders


@pytest.fixture
def out(whole, tmp_path):
    return shutil.copytree(whole["parquet"], tmp_path / "data")


def feed(dataset):
    batches = etl.ml.batches(dataset, "all", shuffle=False)
    return [np.asarray(values).tobytes() for batch in batches for values in batch.values()]


@pytest.mark.parametrize("format", FORMATS)
def test_no_flipped_bit_or_cut_loads_as_other_values(format, whole, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "etl.store.files.parts._SMALL_FILE", 0
    )  # so that columns are verified singly
    rng, sound = random.Random(0), etl.Dataset(whole[format])
    out = shutil.copytree(whole[format], tmp_path / "data")
    dataset, parts, outcomes = etl.Dataset(out), sorted(out.glob("*/part-*")), Counter()
    fed = feed(sound)
    for _ in range(TRIALS):
        part = rng.choice(parts)
        table, original = part.parent.name, part.read_bytes()
        rng.choice([flip_a_bit, flip_a_bit, cut])(part, rng)
        for read in (dataset.load, lambda table: dataset.sql(f"FROM {table}")):
            with pytest.raises(etl.DatasetError, match=part.name):
                read(table)
        few = rng.sample(sound.columns(table), 3)
        try:
            assert dataset.load(table, few).equals(sound.load(table, few))
            outcomes["other columns load"] += 1
        except etl.DatasetError:
            outcomes["columns refused"] += 1
        try:
            assert feed(dataset) == fed
        except etl.DatasetError:
            outcomes["feed refused"] += 1
        part.write_bytes(original)
    assert outcomes["columns refused"] and outcomes["feed refused"]
    assert bool(outcomes["other columns load"]) == (format == "parquet")


def test_every_byte_of_a_column_is_under_its_checksum(out, monkeypatch):
    monkeypatch.setattr("etl.store.files.parts._SMALL_FILE", 0)
    part = min((out / "turns").iterdir())
    original, metadata = part.read_bytes(), pq.read_metadata(part)
    for index, name in enumerate(metadata.schema.names):
        chunk = metadata.row_group(0).column(index)
        start = chunk.dictionary_page_offset or chunk.data_page_offset
        for at in (start, start + chunk.total_compressed_size - 1):
            part.write_bytes(original[:at] + bytes([original[at] ^ 4]) + original[at + 1 :])
            with pytest.raises(etl.DatasetError, match=f"its column {name} differs"):
                etl.load(out, "turns", [name])


def test_sql_notices_damage_that_came_after_an_earlier_query(out):
    dataset = etl.Dataset(out)
    dataset.sql("SELECT count(*) FROM Turns")
    flip_a_bit(min((out / "turns").iterdir()), random.Random(0))
    for query in ('FROM "TURNS"', "FROM query_table('tur' || 'ns')"):
        with pytest.raises(etl.DatasetError, match="checksum"):
            dataset.sql(query)
    assert dataset.sql("SELECT count(*) FROM games").iloc[0, 0] == 4


@pytest.mark.parametrize("keep", [lambda size: size - 2, lambda size: size // 2])
def test_a_cut_csv_of_format_1_is_noticed_too(keep, tmp_path):
    out = shutil.copytree(DATASETS / "v1-csv", tmp_path / "data")
    [part] = (out / "turns").iterdir()
    part.write_bytes(part.read_bytes()[: keep(part.stat().st_size)])
    for read in (lambda: etl.load(out, "turns"), lambda: etl.Dataset(out).sql("FROM turns")):
        with pytest.raises(etl.DatasetError, match=part.name):
            read()
    assert command("check", out) == 1


@pytest.mark.parametrize("name", ["v1-parquet", "v1-csv", "v2-parquet", "v2-csv"])
def test_info_and_a_rerun_name_a_part_that_was_cut(name, logs, tmp_path):
    out = shutil.copytree(DATASETS / name, tmp_path / "data")
    [part] = (out / "turns").iterdir()
    part.write_bytes(part.read_bytes()[:1000])
    for run in (
        lambda: command("info", out),
        lambda: convert(logs, out),
    ):
        with pytest.raises(etl.DatasetError, match=f"{part.name}.*--repair"):
            run()


def test_check_names_each_file_that_differs(out, capsys):
    assert command("check", out) == 0
    flipped, lost = min((out / "calls").iterdir()), max((out / "wins").iterdir())
    flip_a_bit(flipped, random.Random(0))
    lost.unlink()
    capsys.readouterr()
    assert command("check", out, "--json") == 1
    assert json.loads(capsys.readouterr().out)["problems"] == [
        {"file": f"calls/{flipped.name}", "problem": "it differs from its checksum"},
        {"file": f"wins/{lost.name}", "problem": "it is missing"},
    ]
    assert command("check", DATASETS / "v1-csv") == 0
    assert "only the row counts" in capsys.readouterr().out


def test_repair_makes_a_damaged_file_again_from_the_events(out, whole, logs):
    flip_a_bit(min((out / "turns").iterdir()), random.Random(0))
    max((out / "calls").iterdir()).unlink()
    assert command("check", out, "--repair") == 0
    assert_same_contents(out, whole["parquet"])
    assert convert(logs, out, tables="default,walls") == {"already_done": 4, "refused": 1}


@pytest.mark.parametrize("table", ["games", "events"])
def test_repair_sets_aside_what_it_cannot_make_and_a_rerun_brings_it_back(
    table, out, whole, logs, capsys
):
    part = min((out / table).iterdir())
    flip_a_bit(part, random.Random(0))
    assert command("check", out, "--repair", "--allow-loss") == 0
    assert "convert the logs of its 2 games again" in capsys.readouterr().out
    assert len(fingerprints(out)) == 2
    assert (out / "_set_aside" / "turns" / part.name).exists()
    counts = convert(logs, out, tables="default,walls")
    assert counts == {"converted": 2, "already_done": 2, "refused": 1}
    assert_same_contents(out, whole["parquet"])


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("tables", [["yaku"], ["wins"], ["wins", "yaku", "turns"]])
def test_repair_scores_lost_wins_and_yaku_again(tables, format, whole, tmp_path):
    out = shutil.copytree(whole[format], tmp_path / "data")
    for table in tables:
        shutil.rmtree(out / table)
    assert command("check", out, "--repair") == 0
    assert_same_contents(out, whole[format])


@pytest.mark.parametrize("name", ["v1-csv", "v2-parquet"])
def test_repair_upgrades_an_older_dataset_that_needs_a_new_file(name, tmp_path):
    out, expected = (shutil.copytree(DATASETS / name, tmp_path / each) for each in "ab")
    shutil.rmtree(out / "yaku")
    assert command("check", out, "--repair") == 0
    etl.upgrade(expected, quiet=True)
    assert_same_contents(out, expected)
    assert read_manifest(out).format_version == FORMAT_VERSION


@pytest.mark.parametrize("table", ["wins", "yaku"])
def test_repair_does_not_put_our_scoring_in_place_of_a_logs_own(table, tmp_path):
    yaku = re.search(r'yaku="(\d+),(\d+)', FOUR)
    odd = FOUR.replace(yaku[0], f'yaku="{yaku[1]},{int(yaku[2]) + 1}', 1)
    odd = odd if table == "yaku" else re.sub(r'ten="\d\d,(\d+,\d")', r'ten="110,\1', FOUR, count=1)
    convert(write_logs(tmp_path / "logs", [odd]), out := tmp_path / "data")
    assert not etl.load(out, "wins")["verified"].all()
    shutil.rmtree(out / table)
    with pytest.raises(etl.DatasetError, match="1 game would leave"):
        command("check", out, "--repair")


@pytest.mark.parametrize("table", ["players", "games", "rounds", "player_rounds", "events"])
def test_repair_changes_nothing_if_a_game_would_leave(table, out):
    flip_a_bit(min((out / table).iterdir()), random.Random(0))
    max((out / "turns").iterdir()).unlink()  # which alone could be made again
    before = files_in(out)
    with pytest.raises(etl.DatasetError, match=rf"^2 games would leave.*{table}/.*--allow-loss"):
        command("check", out, "--repair")
    assert files_in(out) == before


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_failed_read_is_no_damage(out, monkeypatch):
    before, real_open, failures = files_in(out), Folder.open, [OSError(errno.EIO, "I/O error")]

    def open_(folder, name):
        if name.startswith("events/") and failures:
            raise failures.pop()
        return real_open(folder, name)

    monkeypatch.setattr(Folder, "open", open_)
    with pytest.raises(etl.DatasetError, match="I/O error"):
        command("check", out, "--repair", "--allow-loss")
    assert files_in(out) == before


@pytest.mark.parametrize("loses_ledger", [False, True])
def test_walls_come_back_when_their_logs_are_converted_again(loses_ledger, logs, whole, tmp_path):
    convert(logs, out := tmp_path / "data", tables="default,walls")
    flip_a_bit(min((out / "walls").iterdir()), random.Random(0))
    assert command("check", out, "--repair") == 0
    assert (len(fingerprints(out)), len(etl.load(out, "walls"))) == (4, 0)
    if loses_ledger:
        (out / "_ledger.sqlite").unlink()
    assert convert(logs, out, tables="default,walls") == {"converted": 4, "refused": 1}
    assert_same_contents(out, whole["parquet"])


def test_check_says_that_a_run_is_writing(out, capsys):
    with open_writer(out, None):
        shutil.copy(min((out / "turns").iterdir()), arriving := out / "turns/part-000099.parquet")
        assert command("check", out) == 0
        assert "A run is writing" in capsys.readouterr().out
    assert command("check", out) == 1
    assert f"{arriving.name}: _manifest.json does not list it" in capsys.readouterr().out


def test_check_fails_into_a_closed_pipe_too(out, monkeypatch):
    shutil.rmtree(out / "calls")
    monkeypatch.setattr("sys.stdout", mock.Mock(**{"write.side_effect": BrokenPipeError}))
    assert command("check", out) == 1


def test_repair_brings_back_a_damaged_list_of_refusals(out, whole, logs):
    flip_a_bit(min((out / "errors").iterdir()), random.Random(0))
    assert command("check", out, "--repair") == 0
    convert(logs, out, tables="default,walls")
    assert_same_contents(out, whole["parquet"])


def test_polars_reads_both_formats(whole):
    players = polars.read_csv(whole["csv"] / "players" / "*.csv")
    assert players["final_points"].dtype == polars.Float64
    assert (
        players["final_points"].to_list()
        == etl.load(whole["parquet"], "players")["final_points"].tolist()
    )
    turns = polars.read_parquet(whole["parquet"] / "turns" / "*.parquet")
    assert turns["hand"].to_list() == etl.load(whole["csv"], "turns")["hand"].tolist()
