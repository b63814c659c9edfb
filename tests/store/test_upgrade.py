"""An upgrade needs no logs, and gives what a new conversion would."""

import codecs
import json
import os
import shutil
import sqlite3
from contextlib import closing
from itertools import count

import pyarrow as pa
import pytest

import etl
from etl.export.files import export
from etl.pipeline.maintain.short_sources import short_source
from etl.pipeline.maintain.upgrade import upgrade
from etl.store.manifest import FORMAT_VERSION, FORMATS, read_manifest
from etl.tables.names import DEFAULT_TABLES, TABLE_NAMES
from tests.datasets.make import DATASETS, convert_the_stored_logs, stored_logs, stored_members
from tests.logs import (
    FOUR,
    SAMPLES,
    assert_same_contents,
    contents,
    convert,
    edit_table,
    made_up_id,
    write_logs,
)
from tests.paths import SAMPLE_LOGS, THOROUGH
from tests.store.slips import command, fingerprints, killed_after, parts_of

REPLAYED = [table for table in TABLE_NAMES if table != "walls"]


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(DATASETS / "v1-parquet", tmp_path / "data")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("version", [1, 2])
def test_an_older_dataset_becomes_a_new_conversion(version, format, tmp_path):
    out = shutil.copytree(DATASETS / f"v{version}-{format}", tmp_path / "data")
    refusals = etl.load(out, "errors")
    figures = upgrade(out, tables="all", quiet=True)
    assert (figures["games"], figures["tables_added"]) == (2, 2 - version)
    new = convert_the_stored_logs(tmp_path / "new", format=format, tables="all")
    found, wanted = contents(out), contents(new)
    assert list(found) == list(TABLE_NAMES)
    for table in set(TABLE_NAMES) - {"errors"}:
        assert found[table].equals(wanted[table]), table
    assert etl.load(out, "errors").equals(refusals)
    assert command("check", out) == 0
    copies = write_logs(tmp_path / "logs", stored_logs())
    assert convert(copies, out, format=format, tables="all") == {"duplicates": 2}
    before = parts_of(out)
    assert upgrade(out, quiet=True)["columns_added"] == 0
    assert parts_of(out) == before


def test_real_games_come_out_of_a_replay_as_they_went_in(real_logs, tmp_path):
    logs = sorted(path for path in real_logs.rglob("*") if path.is_file())
    logs = [real_logs] if THOROUGH else logs[::40]
    convert(logs, tmp_path / "data")
    convert(logs, tmp_path / "new", tables="default,waits")
    assert upgrade(tmp_path / "data", tables="waits", workers=1, quiet=True)["games"] > 30
    assert_same_contents(tmp_path / "data", tmp_path / "new")


def with_values(name, value):
    def change(rows):
        field = rows.schema.field(name)
        values = pa.array([value] * len(rows), field.type)
        return rows.set_column(rows.schema.get_field_index(name), field, values)

    return change


def test_the_logs_own_figures_and_its_odd_games_are_kept(tmp_path):
    """A ranked game whose points are wrong is refused today, but the first release stored it."""
    out, log = tmp_path / "data", FOUR.replace('<GO type="0"', '<GO type="161"')
    assert log != FOUR
    convert(write_logs(tmp_path / "logs", [log]), out)

    edit_table(out, "players", with_values("final_points", 136.0))
    edit_table(out, "wins", with_values("fu", 110))
    upgrade(out, tables="waits", quiet=True)
    assert etl.load(out, "games")["room"].tolist() == ["houou"]
    assert set(etl.load(out, "players")["final_points"]) == {136.0}
    assert set(etl.load(out, "wins")[["fu", "verified"]].itertuples(index=False)) == {(110, False)}


@pytest.mark.parametrize("workers", [1, 2] if THOROUGH else [1])
def test_small_parts_are_merged_and_info_says_so(workers, tmp_path, monkeypatch, capsys):
    logs = write_logs(tmp_path / "logs", [*SAMPLES[:11], "<mjloggm", "<mjloggm>"])
    out, tables = tmp_path / "data", "turns,walls"  # with no events, which merging does not need
    for log in sorted(logs.iterdir()):
        convert(log, out, tables=tables)
    expected = shutil.copytree(out, tmp_path / "expected")
    command("info", out)
    assert "merge 11 small parts" in capsys.readouterr().out
    monkeypatch.setattr("etl.pipeline.batching.SHARD_LOGS", 6)
    assert command("upgrade", out, "--json", "--workers", workers) == 0
    assert json.loads(capsys.readouterr().out)["parts_after"] == 2
    assert [len(os.listdir(out / table)) for table in ("games", "turns", "errors")] == [2, 2, 1]
    assert_same_contents(out, expected)
    command("info", out)
    assert "upgrade" not in capsys.readouterr().out
    assert convert(sorted(logs.iterdir()), out, tables=tables) == {"already_done": 11, "refused": 2}
    (logs / "000.xml").rename(logs / f"{made_up_id()}.xml")
    assert convert(logs / f"{made_up_id()}.xml", out, tables=tables) == {"converted": 1}
    assert len(fingerprints(out)) == 11


def test_it_names_the_tables_that_it_lacks_or_cannot_make(tmp_path, caplog):
    few, usual = tmp_path / "few", tmp_path / "usual"
    convert(write_logs(tmp_path / "logs", [FOUR]), few, tables="rounds,player_rounds,wins,players")
    with pytest.raises(etl.DatasetError, match="lacks events, yaku"):
        upgrade(few, tables="turns")
    convert(tmp_path / "logs", usual)
    with pytest.raises(etl.DatasetError, match="`walls` cannot be added"):
        upgrade(usual, tables="walls")
    assert etl.Dataset(usual).tables == list(DEFAULT_TABLES)
    upgrade(etl.Dataset(usual), tables="all")
    assert etl.Dataset(usual).tables == REPLAYED
    assert "`walls` cannot be added" in caplog.text
    with pytest.raises(etl.DatasetError, match="is not a dataset"):
        upgrade(tmp_path / "missing")
    assert not (tmp_path / "missing").exists()


def test_it_refuses_events_that_were_changed(tmp_path):
    out = shutil.copytree(DATASETS / "v1-csv", tmp_path / "data")
    [part] = (out / "events").iterdir()
    header, first, *rest = part.read_text().splitlines(keepends=True)
    cells = first.split(",")
    cells[6] = str(int(cells[6]) ^ 1)
    part.write_text("".join([header, ",".join(cells), *rest]))
    before = parts_of(out)
    with pytest.raises(etl.DatasetError, match=r"differ from its fingerprint.*games/part-000001"):
        upgrade(out, quiet=True)
    assert parts_of(out) == before
    (out / "games" / part.name).unlink()
    assert command("check", out, "--repair", "--allow-loss") == 0
    assert upgrade(out, quiet=True)["games"] == 0


@pytest.mark.parametrize("name", ["v1-parquet", "v2-csv"] if THOROUGH else ["v2-parquet"])
def test_an_upgrade_can_be_killed_at_any_step(name, tmp_path, capsys):
    games, seen = fingerprints(DATASETS / name), set()
    for steps in count(0, 1 if THOROUGH else 19):
        out = shutil.copytree(DATASETS / name, tmp_path / str(steps))
        with killed_after(steps) as kills:
            upgrade(out, quiet=True)
        manifest = read_manifest(out)
        assert (fingerprints(out), len(etl.load(out, "turns"))) == (games, 257)
        has_orphans = len(parts_of(out)) > len(manifest.parts)
        assert command("check", out) == has_orphans
        said = capsys.readouterr().out
        assert ("a run was stopped" in said, "--repair" in said) == (has_orphans, False)
        seen.add((manifest.format_version == FORMAT_VERSION, has_orphans))
        upgrade(out, quiet=True)
        assert len(parts_of(out)) == len(manifest.parts)
        assert "format version 3" in (out / "README.md").read_text(encoding="utf-8")
        if not kills:
            break
    assert {(False, False), (True, False)} < seen


def as_a_release_stored_it(name, out, tables, folder="<stdin>"):
    """A stored dataset of CSV, with fewer tables and other sources."""
    for table in tables:
        shutil.copytree(DATASETS / name / table, out / table)
    for part in [*out.glob("games/*"), *out.glob("errors/*")]:
        text = part.read_text(encoding="utf-8").replace("<stdin>", folder)
        part.write_text(text, encoding="utf-8", newline="")
    assert command("check", out, "--repair") == 0
    return out


@pytest.mark.parametrize("version", [1, 2])
def test_a_dataset_with_few_tables_keeps_its_own_columns_and_takes_games(version, tmp_path):
    tables = ["games", "turns", "errors"]
    out = as_a_release_stored_it(f"v{version}-csv", tmp_path / "data", tables)
    before = contents(out)
    assert upgrade(out, quiet=True)["columns_added"] == 0
    assert read_manifest(out).format_version == FORMAT_VERSION
    assert all(rows.equals(before[table]) for table, rows in contents(out).items())
    [part] = (out / "turns").iterdir()
    assert part.read_bytes().startswith(codecs.BOM_UTF8)
    logs = write_logs(tmp_path / "logs", [*stored_logs(), FOUR])
    exported = list(export("mjai", logs / "002.xml", tmp_path / "mjai", []))
    assert convert([logs, *exported], out) == {"converted": 1, "duplicates": 3}
    assert list(etl.load(out, "turns")) == list(before["turns"])


def test_no_path_outlasts_an_upgrade_and_the_logs_give_the_full_source(tmp_path):
    logs, out = tmp_path / "logs", tmp_path / "data"
    as_a_release_stored_it("v2-csv", out, TABLE_NAMES, "/home/someone/logs")
    with closing(sqlite3.connect(out / "_ledger.sqlite")) as db, db:
        db.execute("CREATE TABLE done AS SELECT '/home/someone/logs/three.xml' AS key")
    upgrade(out, quiet=True)
    assert not [path for path in out.rglob("*.*") if b"someone" in path.read_bytes()]
    for name, log in stored_members().items():
        write_logs(logs, [log], name)
    options = {"format": "csv", "tables": "all"}
    assert convert(logs, out, **options) == {"already_done": 2, "refused": 1}
    convert(logs, tmp_path / "new", **options)
    assert_same_contents(out, tmp_path / "new")
    assert not [path for path in out.rglob("*.*") if bytes(tmp_path) in path.read_bytes()]


@pytest.mark.parametrize(
    ("stored", "short"),
    [
        ("/home/me/logs/a.mjlog", "a.mjlog"),
        (r"C:\Users\me\2019.zip/01/a.mjlog", "2019.zip/01/a.mjlog"),
        ("s3://mine/logs/2019.tar.zst/a.mjai.json", "2019.tar.zst/a.mjai.json"),
        ("../../me/logs.db/7", "logs.db/7"),
        ("/home/me/games.jsonl.gz/12", "games.jsonl.gz/12"),
        ("/home/a.name/12", "12"),
        ("./logs/a.mjlog", "logs/a.mjlog"),
    ],
)
def test_a_source_loses_its_path(stored, short):
    assert short_source(stored) == short


def test_values_that_need_the_log_are_corrected_by_converting_it_again(tmp_path):
    [log] = export("mjai", write_logs(tmp_path / "logs", [FOUR]), tmp_path / "mjai", [])
    convert(log, out := tmp_path / "data")
    expected = shutil.copytree(out, tmp_path / "expected")
    edit_table(out, "players", with_values("final_points", 136.0))
    assert convert(log, out) == {"converted": 1}
    assert_same_contents(out, expected)


def test_the_card_follows_every_commit_and_spares_a_readme_of_the_users(tmp_path):
    logs, out = sorted(write_logs(tmp_path / "logs", SAMPLES[:3]).iterdir()), tmp_path / "data"
    for games, log in enumerate(logs[:2], 1):
        convert(log, out)
        assert f"{games} games" in (out / "README.md").read_text(encoding="utf-8")
    write_logs(mine := tmp_path / "mine", ["My notes"], "README.md")
    convert(logs, mine)
    convert(logs, mine, overwrite=True)
    assert (mine / "README.md").read_text() == "My notes"


def test_a_reader_that_an_upgrade_overtook_is_told_to_open_again(old):
    dataset = etl.Dataset(old)
    upgrade(old, quiet=True)
    with pytest.raises(etl.DatasetError, match="Open it again"):
        dataset.load("turns")


def test_inputs_that_are_done_stay_done_when_parts_are_merged(old, monkeypatch):
    convert(log := SAMPLE_LOGS / "selfplay-4p-south-seed7-000000.mjlog", old)
    assert upgrade(old, quiet=True)["parts_before"] == 2
    monkeypatch.delattr("etl.pipeline.shard.open_log")
    assert convert(log, old) == {"already_done": 1}
