"""A game is stored once whatever its formats, and a file may hold many games."""

import pickle
import shutil
from itertools import permutations

import pytest

import etl
from etl.export.files import export
from etl.mahjong.identity import Identity
from etl.store.copies import KeptCopies, copy_of
from etl.store.ledger.digests import DIGESTED_TABLES, rows_per_game_in
from etl.store.write.writer import Writer, open_writer
from tests.datasets.make import DATASETS
from tests.logs import (
    FOUR,
    SAMPLES,
    THREE,
    assert_same_contents,
    convert,
    made_up_id,
    run_in_memory,
    write_logs,
)
from tests.store.slips import usual_options

ID = made_up_id(7)


@pytest.fixture(scope="module")
def mjai(tmp_path_factory):
    """The texts of FOUR, THREE and one more game."""
    folder = tmp_path_factory.mktemp("mjai")
    logs = write_logs(folder / "logs", [FOUR, THREE, SAMPLES[1]])
    return [path.read_text() for path in export("mjai", logs, folder, [])]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "data"


def write(folder, name, text):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    return folder / name


def stored(out, *columns):
    return etl.load(out, "games", columns).astype(object).values.tolist()


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_mjlog_replaces_mjai_in_a_later_run_and_keeps_its_id(format, mjai, out, tmp_path):
    logs = write_logs(tmp_path / "logs", mjai[:2], "{}.mjson")
    convert(logs, out, format=format)
    ids = etl.load(out, "games")["game_id"].tolist()
    assert convert(write(logs, "a.xml", FOUR), out, format=format) == {"converted": 1}
    assert sorted(stored(out, "game_id", "log_format")) == sorted(
        [[ids[0], "mjlog"], [ids[1], "mjai"]]
    )
    assert set(etl.load(out, "turns")["game_id"]) == set(ids)
    assert convert(logs, out, format=format) == {"already_done": 2, "duplicates": 1}
    (out / "_ledger.sqlite").unlink()
    assert convert(logs, out, format=format) == {"already_done": 2, "duplicates": 1}


def test_a_replacement_brings_its_log_id(mjai, out, tmp_path):
    convert(write(tmp_path / "logs", "a.mjson", mjai[0]), out)
    convert(write(tmp_path / "logs", f"{ID}.xml", FOUR), out)
    convert(tmp_path / "logs" / f"{ID}.xml", tmp_path / "expected")
    assert_same_contents(out, tmp_path / "expected")


def test_one_id_in_two_formats_is_no_conflict(mjai, out, tmp_path):
    write(tmp_path / "logs", f"{ID}.mjson", mjai[0])
    write(tmp_path / "logs", f"{ID}.xml", FOUR)
    assert convert(tmp_path / "logs", out) == {"converted": 1, "duplicates": 1}
    assert stored(out, "game_id", "log_format") == [[ID, "mjlog"]]


@pytest.mark.parametrize("shard_logs", [1, 1000])
@pytest.mark.parametrize("mjlog_name", ["0.xml", "z.xml"])
def test_the_kept_copy_takes_the_log_id_of_another(
    mjlog_name, shard_logs, mjai, out, tmp_path, monkeypatch
):
    monkeypatch.setattr("etl.pipeline.batching.SHARD_LOGS", shard_logs)
    write(tmp_path / "logs", f"{ID}.mjson", mjai[0])
    write(tmp_path / "logs", mjlog_name, FOUR)
    assert convert(tmp_path / "logs", out) == {"converted": 1, "duplicates": 1}
    convert(write(tmp_path / "named", f"{ID}.xml", FOUR), tmp_path / "expected")
    assert_same_contents(out, tmp_path / "expected", without=["source"])
    assert etl.read(tmp_path / "logs", "games")["game_id"].tolist() == [ID]


def test_a_whole_mjai_beats_a_partial_mjlog(mjai, out, tmp_path):
    cut = write(tmp_path / "logs", "cut.xml", FOUR[: FOUR.rindex("<INIT")])
    convert(cut, out, keep_partial=True)
    assert convert(write(tmp_path / "logs", "a.mjson", mjai[0]), out) == {"converted": 1}
    assert stored(out, "log_format", "complete") == [["mjai", True]]


def test_a_file_of_many_games_is_counted_by_the_game(mjai, out, tmp_path):
    broken = mjai[2].replace('"dahai"', '"hora"', 1)
    many = write(tmp_path / "logs", "many.mjson", mjai[0] + broken + mjai[1] + mjai[0])
    assert convert(many, out) == {"converted": 2, "refused": 1, "duplicates": 1}
    assert convert(many, out) == {"already_done": 2, "refused": 1, "duplicates": 1}
    many.write_text(mjai[0] + mjai[2] + mjai[1] + mjai[0])
    assert convert(many, out) == {"converted": 1, "already_done": 2, "duplicates": 1}
    assert (len(stored(out, "source")), len(etl.load(out, "errors"))) == (3, 0)


def test_a_replay_keeps_what_the_engine_scored(mjai, out, tmp_path):
    logs = write_logs(tmp_path / "logs", mjai, "{}.mjson")
    convert(logs, out)
    convert(logs, tmp_path / "expected", tables="default,waits")
    etl.upgrade(out, tables="waits", quiet=True)
    assert_same_contents(out, tmp_path / "expected")


def test_format_1_is_upgraded_to_take_other_formats(mjai, out, tmp_path, caplog):
    shutil.copytree(DATASETS / "v1-parquet", out)
    logs = write_logs(tmp_path / "logs", [mjai[0], mjai[1][:3000]], "{}.mjson")
    assert convert(logs, out, quiet=False) == {"converted": 1, "refused": 1}
    assert "from format version 1 to 3" in caplog.text
    assert (len(etl.load(out, "games")), len(etl.load(out, "errors"))) == (3, 2)


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_worker_process_does_not_write_a_copy_that_would_lose(overwrite, out, tmp_path):
    convert(write_logs(tmp_path / "logs", [FOUR]), out)
    entries, tables = run_in_memory([FOUR, THREE])
    with open_writer(out, usual_options, overwrite) as writer:
        staging = pickle.loads(pickle.dumps(writer.staging))
        few = {name: tables[name] for name in DIGESTED_TABLES}
        staged = staging.write(entries, few, rows_per_game_in(few))
    assert staged.files["games"].rows == (2 if overwrite else 1)


def test_a_run_that_keeps_replacing_games_still_commits(out, tmp_path, monkeypatch):
    monkeypatch.setattr("etl.pipeline.batching.SHARD_LOGS", 1)
    games, published, commit = SAMPLES[:4], [], Writer.commit
    for number, log in enumerate(games):
        convert(
            write(tmp_path / "cut", f"{number}.xml", log[: log.rindex("<INIT")]),
            out,
            keep_partial=True,
        )

    def watched(*arguments):
        changes = commit(*arguments)
        published.append(etl.load(out, "games")["complete"].sum())
        return changes

    monkeypatch.setattr(Writer, "commit", watched)
    convert(write_logs(tmp_path / "whole", games), out)
    assert published == [1, 2, 3, 4]


def test_the_same_copy_and_id_are_kept_in_any_order():
    def copy(source, log_format, rounds=8, game_id=None):
        own, hashes = f"fp-{source}", bytes(range(8 * rounds))
        return Identity(
            game_id or own, own, source, rounds == 8, rounds, f"p{rounds}", hashes, log_format
        )

    copies = [
        copy("a", "mjlog", rounds=7),
        copy("b", "mjai", game_id=ID),
        copy("c", "tenhou_json"),
        copy("d", "tenhou_json"),
    ]
    for order in permutations(copies):
        kept = zip(order, KeptCopies().add_all([*map(copy_of, order)]).ids, strict=True)
        assert [(game.source, game_id) for game, game_id in kept if game_id] == [("c", ID)]
