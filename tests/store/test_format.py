"""Datasets keep opening. Those in tests/datasets/ are never remade: each is a released format."""

import json
import shutil

import pandas as pd
import pytest

import etl
from etl.fs.folder import folder_of
from etl.pipeline.maintain.check import check_dataset
from etl.store.columns import columns_in_version
from etl.store.manifest import FORMAT_VERSION, FORMATS, read_manifest
from etl.store.read.overview import overview_of
from etl.tables.names import TABLE_NAMES
from tests.datasets.make import DATASETS, stored_logs
from tests.logs import FOUR, convert, write_logs

ROWS = {
    "games": 2,
    "players": 7,
    "rounds": 7,
    "player_rounds": 25,
    "turns": 257,
    "calls": 16,
    "wins": 7,
    "yaku": 20,
    "events": 880,
    "errors": 1,
    "waits": 48,
    "candidates": 2766,
    "decisions": 339,
    "walls": 7,
}
each_dataset = pytest.mark.parametrize(
    "name", [f"v{v}-{kind}" for v in range(1, FORMAT_VERSION + 1) for kind in ("parquet", "csv")]
)


@each_dataset
def test_a_released_dataset_opens_whole(name):
    dataset = etl.Dataset(DATASETS / name)
    assert {table: len(dataset.load(table)) for table in ROWS} == ROWS
    for table in dataset.tables:
        stored = pd.read_parquet(DATASETS / f"{name[:2]}-parquet" / table)
        loaded = dataset.load(table)
        if name < "v3":  # which spelled these differently
            respelled = list({"waits", "tile_class", "started_at"} & {*stored})
            stored, loaded = stored.drop(columns=respelled), loaded.drop(columns=respelled)
        assert loaded.astype(str).equals(stored.astype(str)), table


@each_dataset
def test_a_released_dataset_replays(name):
    dataset = etl.Dataset(DATASETS / name)
    row = dataset.load("turns").iloc[-1]
    assert etl.view(dataset, row).game_id == row["game_id"]
    batches = etl.ml.batches(dataset, "all", include=["forced", "preempted", "disconnected"])
    assert sum(len(batch["action"]) for batch in batches) == ROWS["decisions"]


@each_dataset
def test_games_can_be_added_to_a_released_dataset(name, tmp_path):
    out = shutil.copytree(DATASETS / name, tmp_path / "data")
    logs = write_logs(tmp_path / "logs", [FOUR])
    assert convert(logs, out) == {"converted": 1}
    before, after = etl.Dataset(DATASETS / name), etl.Dataset(out)
    assert len(after.load("games")) == ROWS["games"] + 1
    assert after.tables == before.tables
    read = pd.read_csv if name.endswith("csv") else pd.read_parquet
    for table in after.tables:
        for part in (out / table).iterdir():
            assert list(read(part)) == columns_in_version([table], FORMAT_VERSION)[table]
    assert check_dataset(folder_of(out))["ok"]


@each_dataset
def test_a_released_dataset_knows_its_games(name, tmp_path):
    out = shutil.copytree(DATASETS / name, tmp_path / "data")
    copies = [(log, log[: log.rindex("<INIT")]) for log in stored_logs()]
    logs = write_logs(tmp_path / "logs", [log for pair in copies for log in pair])
    counts = convert(logs, out, keep_partial=True)
    assert counts == {"duplicates": 4}


def test_the_newest_stored_datasets_have_every_column():
    """If this fails before a release, run `python -m tests.datasets.make`."""
    for format_ in FORMATS:
        manifest = read_manifest(DATASETS / f"v{FORMAT_VERSION}-{format_}")
        assert manifest.columns == columns_in_version(TABLE_NAMES, FORMAT_VERSION)


def test_a_newer_column_or_table_names_the_upgrade():
    dataset = etl.Dataset(DATASETS / "v1-parquet")
    for table, names in columns_in_version(TABLE_NAMES, FORMAT_VERSION).items():
        for name in set(names) - set(dataset.columns(table) if table in ROWS else ()):
            with pytest.raises(etl.DatasetError, match="mjlog-etl upgrade"):
                dataset.load(table, [name])
    with pytest.raises(etl.DatasetError, match=r"games.site.*mjlog-etl upgrade"):
        dataset.load("turns", where={"site": "tenhou"})


def test_sql_names_the_upgrade_only_for_what_that_would_add():
    dataset = etl.Dataset(DATASETS / "v1-parquet")
    for query in ("SELECT is_dora FROM turns", "SELECT t.is_dora FROM turns t", "FROM opponents"):
        with pytest.raises(etl.UsageError, match="mjlog-etl upgrade"):
            dataset.sql(query)
    with pytest.raises(etl.UsageError, match="nonsense") as raised:
        dataset.sql("SELECT nonsense FROM turns")
    assert "mjlog-etl upgrade" not in str(raised.value)


@each_dataset
def test_reading_writes_nothing(name, tmp_path):
    out = shutil.copytree(DATASETS / name, tmp_path / "data")
    before = {path: path.stat().st_mtime_ns for path in [out, *out.rglob("*")]}
    assert etl.Dataset(out).sql("SELECT count(*) FROM turns").iloc[0, 0] == ROWS["turns"]
    assert overview_of(folder_of(out))["tables"]["wins"]["rows"] == ROWS["wins"]
    assert check_dataset(folder_of(out))["checksums"] == (name[:2] != "v1")
    assert {path: path.stat().st_mtime_ns for path in [out, *out.rglob("*")]} == before


def test_a_newer_format_gets_a_clear_message(tmp_path):
    out = shutil.copytree(DATASETS / "v1-parquet", tmp_path / "data")
    manifest = json.loads((out / "_manifest.json").read_text())
    (out / "_manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    logs = write_logs(tmp_path / "logs", [FOUR])
    for use in (etl.Dataset, lambda out: convert(logs, out, overwrite=True)):
        with pytest.raises(etl.DatasetError, match=r"format version 99.*Upgrade"):
            use(out)
