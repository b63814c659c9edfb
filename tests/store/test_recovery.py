"""No slip costs a stored game: not a wrong input, nor any mishap to the ledger or the manifest."""

import os
import random
import shutil
import sqlite3
from contextlib import closing
from functools import partial

import pytest

import etl
from etl.fs.folder import Folder
from etl.pipeline.maintain.upgrade import upgrade
from etl.store.write.writer import open_writer
from tests.datasets.make import DATASETS
from tests.logs import FOUR, SAMPLES, THREE, convert, made_up_id, write_logs
from tests.paths import ROOT, THOROUGH
from tests.store.slips import (
    Killed,
    command,
    fingerprints,
    flip_a_bit,
    killed_after,
    parts_of,
    usual_options,
)

LEDGER, MANIFEST, BACKUP = "_ledger.sqlite", "_manifest.json", "_manifest.backup"
CUT = FOUR[: FOUR.rindex("<INIT")]


@pytest.fixture
def logs(tmp_path):
    return sorted(write_logs(tmp_path / "logs", SAMPLES[1:4]).iterdir())


@pytest.fixture(params=[1, 2, 3] if THOROUGH else [1, 3])
def out(request, tmp_path):
    """A dataset of two games, in each format version."""
    return shutil.copytree(DATASETS / f"v{request.param}-parquet", tmp_path / "data")


def test_an_overwrite_that_brings_no_game_leaves_the_dataset(out, logs, tmp_path):
    (tmp_path / "link").symlink_to("nowhere")
    (tmp_path / "empty").touch()
    before = parts_of(out)
    wrong = [(ROOT / "README.md", {}), (tmp_path / "link", {}), (tmp_path / "empty", {})]
    for inputs, options in [*wrong, (logs, {"since": "2202-01-01"})]:
        with pytest.raises(etl.UsageError, match="was not overwritten"):
            convert(inputs, out, overwrite=True, **options)
        assert parts_of(out) == before
    assert convert(logs, out) == {"converted": 3}
    assert convert(logs[0], out, overwrite=True, format="csv") == {"converted": 1}
    assert len(fingerprints(out)) == 1
    assert len(parts_of(out)) == len(etl.Dataset(out).tables) == 10


def test_a_run_that_finds_no_log_makes_no_folder(tmp_path):
    notes = write_logs(tmp_path / "notes", ["notes"], "a.txt")
    with pytest.raises(etl.UsageError, match="No log was found"):
        convert(notes, tmp_path / "new" / "data")
    assert os.listdir(tmp_path) == ["notes"]


def test_an_older_ledger_costs_no_part(out, logs):
    older = (out / LEDGER).read_bytes()
    convert(logs[0], out)
    (out / LEDGER).write_bytes(older)
    assert convert(logs[:2], out) == {"converted": 1, "already_done": 1}
    assert len(set(fingerprints(out))) == len(fingerprints(out)) == 4


def empty_the_tables(path):
    with closing(sqlite3.connect(path)) as db, db:
        for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            db.execute(f"DELETE FROM {name}")


@pytest.mark.parametrize(
    "slip",
    [
        os.unlink,
        empty_the_tables,
        lambda path: path.write_bytes(b"garbage" * 999),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"fp-", b"fq-", 1)),
    ],
)
def test_a_ledger_is_rebuilt_from_the_parts(slip, out, tmp_path):
    convert(write_logs(tmp_path / "first", [CUT]), out, keep_partial=True)
    slip(out / LEDGER)
    assert convert(write_logs(tmp_path / "later", [FOUR, THREE]), out) == {"converted": 2}
    games = etl.load(out, "games")
    assert (len(games), games["complete"].all(), len(etl.load(out, "errors"))) == (4, True, 1)


@pytest.mark.parametrize(
    ("old", "new"), [(b'{"format"', b"{!format!"), (b"name TEXT", b"nome TEXT")]
)
def test_a_ledger_without_its_checksum_is_rebuilt_too(old, new, logs, tmp_path):
    convert(logs, out := tmp_path / "data")
    data = (out / LEDGER).read_bytes()
    assert old in data
    (out / LEDGER).write_bytes(
        data[:60] + bytes(4) + data[64:].replace(old, new)
    )  # as after a kill
    assert convert(logs, out) == {"already_done": 3}


def test_a_full_disk_is_named_and_costs_no_ledger(logs, tmp_path, monkeypatch):
    out, connect = tmp_path / "data", sqlite3.connect

    class OnAFullDisk(sqlite3.Connection):
        def execute(self, query, *more):
            if query == "COMMIT":
                super().execute("PRAGMA max_page_count = 1")
                super().execute("INSERT INTO settings VALUES ('large', zeroblob(1000000))")
            return super().execute(query, *more)

    convert(logs, out)
    before = (out / LEDGER).read_bytes()
    monkeypatch.setattr(sqlite3, "connect", partial(connect, factory=OnAFullDisk))
    with pytest.raises(etl.DatasetError, match="disk is full") as raised:
        convert(logs, out)
    assert "damaged" not in str(raised.value)
    assert (out / LEDGER).read_bytes() == before


def test_new_names_are_synced_before_the_commit_and_before_old_files_go(out, logs, monkeypatch):
    if not os.path.isdir("/proc/self/fd"):
        pytest.skip("it needs /proc, to tell what is synced")
    unsynced, steps, fsync, replace = set(), [], os.fsync, os.replace

    def watch_replace(old, new):
        if new.name == BACKUP or old.name.startswith("part-"):
            steps.append(new.name == BACKUP)
            assert not unsynced
        if new.parent.name != "_staging":
            unsynced.add(str(new.parent))
        replace(old, new)

    def watch_fsync(descriptor):
        unsynced.discard(os.readlink(f"/proc/self/fd/{descriptor}"))
        fsync(descriptor)

    monkeypatch.setattr("os.replace", watch_replace)
    monkeypatch.setattr("os.fsync", watch_fsync)
    convert(logs, out.resolve(), overwrite=True)
    assert steps[0] and steps.count(False) >= 14


def test_a_file_that_was_set_aside_before_is_not_written_over(logs, tmp_path):
    convert(logs, out := tmp_path / "data")
    for text in ("first", "second"):
        (out / "turns" / "mine.parquet").write_text(text)
        assert (command("check", out), command("check", out, "--repair")) == (1, 0)
    assert {path.read_text() for path in out.glob("_set_aside/turns/*")} == {"first", "second"}


def test_a_moved_folder_leaves_one_row_for_each_bad_log(tmp_path):
    out, first = tmp_path / "data", write_logs(tmp_path / "2019" / "logs", [CUT, "<mjloggm"])
    convert(first, out)
    assert convert(first.rename(tmp_path / "moved"), out) == {"refused": 2}
    assert etl.load(out, "errors")["source"].str.contains("moved").tolist() == [True, True]
    other = write_logs(tmp_path / "2020" / "moved", [CUT])
    os.utime(other / "000.xml", (0, 0))
    convert(other, out)
    assert len(etl.load(out, "errors")) == 3


def test_the_ledger_of_another_dataset_hides_no_log(out, logs, tmp_path):
    convert(logs, tmp_path / "other")
    shutil.copy(tmp_path / "other" / LEDGER, out)
    assert convert(logs, out) == {"converted": 3}


@pytest.mark.parametrize("slip", [os.unlink, lambda path: path.write_bytes(b"")])
def test_a_lost_manifest_comes_back_from_its_backup(slip, out, logs):
    convert(logs[0], out)
    slip(out / MANIFEST)
    with pytest.raises(etl.DatasetError, match=r"check .* --repair"):
        etl.Dataset(out)
    assert command("check", out) == 1
    assert convert(logs[0], out) == {"already_done": 1}
    assert len(fingerprints(out)) == 3


def test_no_flipped_bit_in_a_manifest_goes_unnoticed(tmp_path):
    out, rng = shutil.copytree(DATASETS / "v2-csv", tmp_path / "data"), random.Random(0)
    original = (out / MANIFEST).read_bytes()
    for _ in range(200):
        flip_a_bit(out / MANIFEST, rng)
        with pytest.raises(etl.DatasetError, match="--repair"):
            etl.Dataset(out)
        (out / MANIFEST).write_bytes(original)


@pytest.mark.parametrize("format", ["parquet", "csv"])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_parts_with_no_manifest_are_refused_and_then_repaired(version, format, logs, tmp_path):
    out = shutil.copytree(DATASETS / f"v{version}-{format}", tmp_path / "data")
    before, manifest = parts_of(out), etl.Dataset(out)
    for name in (MANIFEST, BACKUP):
        (out / name).unlink(missing_ok=True)
    (out / LEDGER).write_bytes(b"")
    with pytest.raises(etl.DatasetError, match=r"check .* --repair"):
        convert(logs, out, format=format)
    assert command("check", out, "--repair") == 0
    assert parts_of(out) == before
    assert etl.load(out, "turns").equals(manifest.load("turns"))
    assert convert(logs, out, format=format, players=3) == {"converted": 3}


def test_an_older_manifest_hides_no_game(out, logs, tmp_path):
    convert(write_logs(tmp_path / "first", [CUT, THREE]), out, keep_partial=True)
    older = (out / MANIFEST).read_bytes()
    convert([*logs, write_logs(tmp_path / "later", [FOUR])], out)
    games = fingerprints(out)
    (out / MANIFEST).write_bytes(older)
    assert fingerprints(out) == games
    (out / BACKUP).write_bytes(older)
    with pytest.raises(etl.DatasetError, match=r"check .* --repair"):
        convert(logs, out)
    assert command("check", out, "--repair") == 0
    assert fingerprints(out) == games
    assert convert(logs, out) == {"already_done": 3}


def test_repair_keeps_only_the_newer_copy_of_a_game_that_was_replaced(tmp_path):
    out = tmp_path / "data"
    convert(write_logs(tmp_path / "first", [CUT, THREE]), out, keep_partial=True)
    replaced = parts_of(out)
    convert(write_logs(tmp_path / "later", [FOUR], f"{made_up_id()}.xml"), out)
    games = fingerprints(out)
    for path, data in replaced.items():  # as a run that was killed before it removed them
        (out / path).write_bytes(data)
    for name in (MANIFEST, BACKUP):
        (out / name).unlink()
    assert command("check", out, "--repair") == 0
    assert fingerprints(out) == games


def test_a_kill_and_then_the_loss_of_both_manifests_cost_no_game(logs, tmp_path):
    convert(logs[0], tmp_path / "data", tables="games")
    seen = set()
    for steps in range(14):
        out = shutil.copytree(tmp_path / "data", tmp_path / str(steps))
        with killed_after(steps):
            convert(logs[1], out, tables="games")
        games = fingerprints(out)
        for name in (MANIFEST, BACKUP):
            (out / name).unlink()
        assert command("check", out, "--repair") == 0
        assert fingerprints(out) == games
        seen.add(len(games))
    assert seen == {1, 2}


def test_a_killed_upgrade_and_then_the_loss_of_the_manifest_cost_no_game(tmp_path, monkeypatch):
    out, move = shutil.copytree(DATASETS / "v1-parquet", tmp_path / "data"), Folder.move
    games = fingerprints(out)

    def move_but_commit(folder, moves):
        if BACKUP in moves:
            raise Killed
        move(folder, moves)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Folder, "move", move_but_commit)
        upgrade(out, quiet=True)
    (out / MANIFEST).unlink()
    assert command("check", out, "--repair") == 0
    assert fingerprints(out) == games


def test_games_of_another_layout_are_not_set_aside_unasked(logs, tmp_path):
    out = shutil.copytree(DATASETS / "v2-csv", tmp_path / "data")
    convert(logs, tmp_path / "other")
    shutil.copytree(tmp_path / "other", out, dirs_exist_ok=True)
    with pytest.raises(etl.DatasetError, match="2 games would leave"):
        command("check", out, "--repair")


def test_a_manifest_that_is_newer_than_the_parts_costs_no_game(out, logs, tmp_path):
    """As in a backup whose refresh was stopped after the manifests."""
    convert(logs[0], out)
    games, before = sorted(fingerprints(out)), parts_of(out)
    upgrade(later := shutil.copytree(out, tmp_path / "later"), quiet=True)
    for name in (MANIFEST, BACKUP):
        shutil.copy(later / name, out)
    with pytest.raises(etl.UsageError, match="was not overwritten"):
        convert(ROOT / "README.md", out, overwrite=True)
    assert {path for path in before if "errors" not in str(path)} <= set(parts_of(out))
    assert command("check", out, "--repair") == 0
    assert sorted(fingerprints(out)) == games


def test_a_part_that_is_put_back_after_a_repair_is_listed_again(out, logs, tmp_path):
    games = sorted(fingerprints(out))
    (file,) = (out / "games").iterdir()
    copy = file.rename(tmp_path / "copy")
    assert command("check", out, "--repair", "--allow-loss") == 0
    assert not fingerprints(out)
    shutil.copytree(out / "_set_aside", out, dirs_exist_ok=True)
    shutil.rmtree(out / "_set_aside")
    copy.rename(file)
    assert command("check", out) == 1
    with pytest.raises(etl.DatasetError, match="does not list"):
        convert(logs, out)
    assert command("check", out, "--repair") == 0
    assert sorted(fingerprints(out)) == games
    assert convert(logs, out) == {"converted": 3}


def test_a_backup_that_kept_replaced_files_gives_each_game_once(out, logs, tmp_path):
    convert(logs[0], out)
    backup = shutil.copytree(out, tmp_path / "backup")
    upgrade(out, quiet=True)
    shutil.copytree(out, backup, dirs_exist_ok=True)
    assert command("check", backup, "--repair") == 0
    for table in etl.Dataset(out).tables:
        assert etl.load(backup, table).equals(etl.load(out, table))


def test_overwrite_replaces_a_dataset_whatever_its_state(out, logs):
    (out / LEDGER).write_bytes(b"garbage" * 999)
    for name in (MANIFEST, BACKUP):
        (out / name).write_bytes(b"")
    assert convert(logs, out, overwrite=True) == {"converted": 3}
    assert len(parts_of(out)) == 10


def test_reading_our_own_files_does_not_let_a_second_writer_in(logs, tmp_path):
    out = tmp_path / "data"
    with open_writer(out, usual_options):
        for path in filter(os.path.isfile, out.iterdir()):
            path.read_bytes()
        for second in (lambda: convert(logs, out), lambda: convert(logs, out, overwrite=True)):
            with pytest.raises(etl.DatasetError, match="Another run"):
                second()
        assert (out / "_staging").exists()
    with open_writer(out, None), pytest.raises(etl.DatasetError, match="Another run"):
        upgrade(out)


def test_a_file_that_another_program_holds_is_tried_again(logs, tmp_path, monkeypatch):
    out, tried = tmp_path / "data", set()
    convert(logs[0], out)

    def held_once(change):
        def call(path, *more, **keywords):
            if not keywords and str(path) not in tried and str(path).startswith(str(out)):
                tried.add(str(path))
                raise PermissionError(13, "The file is being used by another process")
            return change(path, *more, **keywords)

        return call

    with monkeypatch.context() as patch:
        patch.setattr("os.replace", held_once(os.replace))
        patch.setattr("os.unlink", held_once(os.unlink))
        assert convert(logs[1:], out, overwrite=True) == {"converted": 2}
    assert len(tried) > 20
    assert len(parts_of(out)) == 10


def test_known_files_are_not_opened_on_a_rerun(logs, tmp_path, monkeypatch):
    folder = write_logs(logs[0].parent, ["notes"] * 5, "0-{}.txt")
    convert(folder, tmp_path / "data")
    opened = []

    def spying(real_open):
        def spy(path, *more, **keywords):
            if os.path.dirname(str(path)) == str(folder):
                opened.append(os.path.basename(path))
            return real_open(path, *more, **keywords)

        return spy

    monkeypatch.setattr("builtins.open", spying(open))
    monkeypatch.setattr("os.open", spying(os.open))
    assert convert(folder, tmp_path / "data") == {"already_done": 3, "ignored": 5}
    assert not opened
    os.utime(logs[0], (0, 0))
    assert convert(folder, tmp_path / "data") == {"already_done": 3, "ignored": 5}
    assert set(opened) == {logs[0].name}


def test_what_another_release_refused_or_ignored_is_tried_once_more(tmp_path, monkeypatch):
    logs, out = write_logs(tmp_path / "logs", [THREE, FOUR, SAMPLES[1]]), tmp_path / "data"
    shutil.make_archive(tmp_path / "more", "gztar", write_logs(tmp_path / "in", [SAMPLES[2], FOUR]))
    inputs = [logs, tmp_path / "more.tar.gz"]
    with monkeypatch.context() as older:
        older.setattr(etl, "__version__", "0.0")
        older.setattr("etl.tables.builder.MAX_ROUNDS", 0)
        assert convert(inputs, out) == {"refused": 5}
    assert convert(inputs, out) == {"converted": 4, "duplicates": 1}
    assert etl.load(out, "errors").empty


@pytest.mark.parametrize("order", [[CUT, FOUR], [FOUR, CUT]])
def test_a_refusal_goes_when_a_game_with_its_id_is_stored(order, tmp_path):
    out = tmp_path / "data"
    for number, log in enumerate(order):
        convert(write_logs(tmp_path / "logs", [log], f"{made_up_id()}.{number}"), out)
    assert len(etl.load(out, "errors")) == (order[1] == CUT)  # until the next run
    assert convert(tmp_path / "logs", out) == {"already_done": 1, "duplicates": 1}
    assert etl.load(out, "errors").empty


def test_games_with_a_seed_of_early_2009_are_counted(tmp_path, caplog):
    seed = FOUR[FOUR.index("<SHUFFLE") : FOUR.index("<GO")]
    old = FOUR.replace(seed, "").replace("<INIT ", '<INIT shuffle="mt19937ar,1,2,3,4,5,6,7,8" ')
    etl.convert(write_logs(tmp_path / "logs", [old, THREE]), tmp_path / "data", tables="walls")
    assert "no walls for 1 of the games" in caplog.text
