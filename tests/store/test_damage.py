"""A damaged part never loads as other values, and `check` names it and mends it."""

import json
import random
import shutil
from collections import Counter

import numpy as np
import polars
import pyarrow.parquet as pq
import pytest

import etl
from etl.store.manifest import FORMATS
from tests.datasets.make import DATASETS
from tests.logs import SAMPLES, assert_same_contents, convert, write_logs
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


def test_sql_notices_damage_that_came_after_an_earlier_query(out, monkeypatch):
    monkeypatch.setattr("etl.store.read.sql._SETTLED_SECONDS", 0)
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
        lambda: convert(logs, out, tables="all", format=name[3:]),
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
