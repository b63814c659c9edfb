"""Converting a dataset gives the rows of converting its logs."""

import shutil

import pytest

import etl
from tests.logs import FOUR, assert_same_contents, contents, convert, write_logs
from tests.paths import ROOT, SAMPLE_LOGS
from tests.varied import write_varied_logs


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    """Three folders of logs, and two datasets that share the games of the second."""
    folder = tmp_path_factory.mktemp("varied")
    logs = sorted(write_varied_logs(folder / "logs").iterdir())
    convert(logs[:2], folder / "first")
    for each in logs[1:]:
        convert(each, folder / "second", format="csv")
    return logs, [folder / "first", folder / "second"]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "data"


@pytest.mark.parametrize(
    "options",
    [{}, {"room": "houou"}, {"format": "csv", "players": 3}, {"until": "2031-01-10"}],
)
def test_merging_and_cutting(options, varied, out, tmp_path):
    logs, datasets = varied
    expected = convert(logs, tmp_path / "expected", **options)
    counts = convert(datasets, out, **options)
    assert counts["converted"] == expected["converted"] and sum(counts.values()) == 32
    assert_same_contents(out, tmp_path / "expected")
    again = convert(datasets, out)
    assert "converted" not in again and sum(again.values()) == 32


def test_a_pattern_means_datasets_only_if_it_matches_nothing_else(varied, out, tmp_path):
    folder = varied[1][0].parent
    assert convert(folder / "[fs]*", out) == {"converted": 24, "duplicates": 8}
    assert convert(folder / "*", tmp_path / "of logs") == {"converted": 24}


def test_every_table_comes_across_beside_logs_and_on_workers(
    sample_dataset, varied, out, tmp_path, monkeypatch
):
    monkeypatch.setattr("etl.pipeline.batching.SHARD_LOGS", 8)
    options = {"tables": "all", "players": 4}
    convert([varied[0][0], sample_dataset], out, workers=2, **options)
    convert([varied[0][0], SAMPLE_LOGS], tmp_path / "expected", **options)
    assert len(etl.load(out, "walls")) > 50
    assert_same_contents(out, tmp_path / "expected")


def test_games_without_walls_are_added_and_counted(varied, out, caplog):
    assert etl.convert(varied[1][0], out, tables="all")["converted"] == 16
    assert "no walls for 16 games" in caplog.text


def test_a_partial_game_needs_keep_partial_as_its_log_does(tmp_path, out):
    logs = write_logs(tmp_path / "logs", [FOUR[: FOUR.rindex("<INIT")]])
    convert(logs, tmp_path / "partial", keep_partial=True)
    assert convert(tmp_path / "partial", out) == {"refused": 1}
    assert convert(tmp_path / "partial", out, keep_partial=True) == {"converted": 1}
    assert_same_contents(out, tmp_path / "partial")


@pytest.mark.parametrize(
    "old", sorted((ROOT / "tests/datasets").glob("v*")), ids=lambda old: old.name
)
def test_a_dataset_of_any_version_gives_what_its_upgrade_does(old, out, tmp_path):
    upgraded = shutil.copytree(old, tmp_path / "upgraded")
    etl.upgrade(upgraded, workers=1, quiet=True)
    convert(old, out, tables=etl.Dataset(upgraded).tables, keep_partial=True)
    found, expected = contents(out), contents(upgraded)
    assert len(found["games"]) > 0
    assert {table for table in found if not found[table].equals(expected[table])} <= {"errors"}


def test_a_damaged_input_is_named_and_the_output_loses_nothing(varied, out, tmp_path):
    first, second = varied[1]
    convert(second, out)
    before, broken = contents(out), shutil.copytree(first, tmp_path / "broken")
    [part] = (broken / "events").iterdir()
    part.write_bytes(part.read_bytes().replace(b"PAR1", b"PAR2", 1))
    with pytest.raises(etl.DatasetError, match=f"broken.events.{part.name}"):
        convert(broken, out)
    assert all(frame.equals(before[table]) for table, frame in contents(out).items())
    assert convert(first, out) == {"converted": 8, "duplicates": 8}


def test_one_that_lacks_the_tables_for_a_replay_says_so(varied, out, tmp_path):
    convert(varied[0][0], tmp_path / "few", tables="wins")
    with pytest.raises(etl.DatasetError, match=r"few cannot be an input: it lacks .*events"):
        convert(tmp_path / "few", out)
    assert not out.exists()


def test_the_output_itself_is_skipped_and_never_overwritten(varied, out):
    logs, (first, second) = varied
    convert(first, out)
    assert convert([out / "games" / "..", second], out) == {"converted": 8, "duplicates": 8}
    with pytest.raises(etl.UsageError, match="would destroy the input"):
        convert([out, logs[0]], out, overwrite=True)
    assert len(etl.load(out, "games")) == 24


def test_read_does_not_pass_over_a_dataset_in_silence(varied):
    with pytest.raises(etl.UsageError, match=r"first is a dataset.*etl\.load"):
        etl.read([varied[0][0], varied[1][0]], "games")
