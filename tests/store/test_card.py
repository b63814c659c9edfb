"""A dataset stands alone: its card is enough to get right answers with other programs."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import yaml

import etl
from etl.fs.folder import folder_of
from etl.store.card import CARD, write_card
from etl.store.manifest import FORMATS, read_manifest
from etl.tables.registry import TABLES
from tests.logs import FOUR, SAMPLES, THREE, convert, made_up_id, write_logs

HOURS = ("2019123123", "2020010100", "2020123123", "2021010108", "2021010109")


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The samples in each format. One part has no dates, and one has them around New Year."""
    root = tmp_path_factory.mktemp("card")
    write_logs(root / "undated", SAMPLES[:6])
    for number, log in enumerate(SAMPLES[6:]):
        write_logs(root / "dated", [log], made_up_id(number, HOURS[number % len(HOURS)]) + ".xml")
    for format_ in FORMATS:
        for logs in ("undated", "dated"):
            convert(root / logs, root / format_, format=format_)
    return [root / format_ for format_ in FORMATS]


def answers_of_load(folder):
    wins = etl.load(folder, "wins", ["fu", "han"]).dropna()
    masks = etl.load(folder, "turns", ["waits_mask"], where={"riichi_declared": True})["waits_mask"]
    assert any(mask & 1 and mask & 0b111111110 for mask in masks)  # `14m` would hide this one
    return [
        len(etl.load(folder, "turns", where={"split": "test"})),
        len(etl.load(folder, "games", where={"year": 2020})),
        sum(mask & 1 for mask in masks),
        sum(fu * 2 ** (han + 2) for fu, han in wins.to_numpy(object)),
    ]


def test_four_readers_answer_as_load_does(folders, tmp_path):
    namesake = tmp_path / folders[0].name  # with the same file names too, but other games
    for number, logs in enumerate([SAMPLES[:1], SAMPLES[1:2]]):
        convert(write_logs(tmp_path / str(number), logs), namesake)
    offline = {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    script = Path(__file__).with_name("by_the_card.py")
    run = subprocess.run(
        [sys.executable, "-I", script, *folders, namesake],
        env=os.environ | offline,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    expected = answers_of_load(folders[0])
    assert all(expected) and expected[1] == 8
    readers = dict.fromkeys(["pandas", "polars", "duckdb", "datasets"], expected)
    *answers, other = json.loads(run.stdout)
    assert answers == [readers] * len(folders)
    assert other["datasets"] == other["pandas"] != expected


def test_the_card_lists_each_file_with_rows_and_describes_each_column(folders):
    for folder in folders:
        _, front_matter, text = (folder / CARD).read_text("utf-8").split("---\n", 2)
        configs = {each["config_name"]: each for each in yaml.safe_load(front_matter)["configs"]}
        dataset = etl.Dataset(folder)
        assert list(configs) == [table for table in dataset.tables if table != "errors"]
        for table, config in configs.items():
            files = sorted(f"{table}/{path.name}" for path in (folder / table).iterdir())
            assert config["data_files"] == [{"split": "full", "path": files}]
        sections = {each.split("\n")[0]: each for each in text.split("\n## ")}
        for table in dataset.tables:
            assert all(f"| `{name}` |" in sections[table] for name in dataset.columns(table))
        assert "24 games" in text and "Tenhou forbids" in text and str(folder.parent) not in text


def test_the_keys_of_a_table_tell_its_rows_apart(sample_dataset):
    for table, row in TABLES.items():
        if row.keys:
            assert not etl.load(sample_dataset, table, row.keys).duplicated().any(), table


def test_a_readme_of_someone_else_is_left_alone(tmp_path):
    out = tmp_path / "out"
    convert(write_logs(tmp_path / "three", [THREE]), out)
    edited = "".join(line for line in (out / CARD).open() if "Delete this line" not in line)
    for readme in (edited, ""):
        (out / CARD).write_text(readme)
        write_card(folder_of(out), read_manifest(out))
        assert (out / CARD).read_text() == readme
    convert(write_logs(tmp_path / "four", [FOUR]), out)
    assert (out / CARD).read_text() == ""


def test_the_files_say_what_their_columns_mean_and_have_wide_integers(sample_dataset):
    for table, row in TABLES.items():
        for field in pq.read_schema(next((sample_dataset / table).iterdir())):
            column = row.columns()[field.name]
            assert field.metadata[b"description"].decode() == column.meaning
            assert field.metadata[b"visibility"].decode() == column.visibility
            if {"points", "score", "delta", "gap", "han", "fu"} & set(field.name.split("_")):
                assert field.type in ("int64", "double"), (table, field.name)
            elif table not in ("events", "walls"):
                assert field.type not in ("int8", "int16"), (table, field.name)
