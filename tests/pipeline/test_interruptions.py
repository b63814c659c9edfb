"""However a run is stopped, the dataset holds whole games, and the same command finishes it."""

import errno
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

import etl
from etl.store.manifest import read_manifest
from tests.logs import assert_same_contents, convert, made_up_id
from tests.paths import THOROUGH
from tests.pipeline.processes import converting, dask_cluster, stored_games, wait_until
from tests.sources.packing import save, tarred, zipped

GAMES, KILLS = (800, 20) if THOROUGH else (400, 5)
COPIES = len(range(30, GAMES, 30))


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """Among them are cut logs, and later copies with ids that replace what is stored."""
    folder = tmp_path_factory.mktemp("logs")
    paths = etl.simulate(folder, GAMES, players=3, length="east", quiet=True)
    for number in range(30, GAMES, 30):
        copy, cut = (f"{paths[number].stem}{end}" for end in (f"_{made_up_id(number)}", "_cut"))
        (folder / copy).write_bytes(paths[number - 25].read_bytes())
        (folder / cut).write_bytes(paths[number].read_bytes()[:4000])
    return folder


@pytest.fixture(scope="module")
def unbroken(logs, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    assert convert(logs, out) == {"converted": GAMES, "duplicates": COPIES, "refused": COPIES}
    return out


def assert_whole_games(out, unbroken):
    def rows_by_game(folder, table):
        return etl.load(folder, table, columns=["fingerprint"])["fingerprint"].value_counts()

    games = rows_by_game(out, "games")
    assert games.max() == 1
    for table in ("players", "turns"):
        assert rows_by_game(out, table).to_dict() == (
            rows_by_game(unbroken, table)[games.index].to_dict()
        )


def test_a_run_killed_at_many_moments_ends_like_an_unbroken_one(logs, unbroken, tmp_path):
    rng, out = random.Random(0), tmp_path / "data"
    for attempt in range(KILLS):
        before = stored_games(out)
        with converting(logs, out, "--workers", 1 + (attempt % 4 == 0), shard=3) as run:
            if attempt % 5 == 4:  # while it opens the dataset
                wait_until(lambda: any("_ledger" in file.path for file in run.open_files()))
            else:
                wait_until(lambda before=before: stored_games(out) > before)
            time.sleep(rng.uniform(0, 0.1))
            workers = run.children()
        wait_until(lambda workers=workers: all(map(is_gone, workers)))
    assert 0 < stored_games(out) < GAMES
    assert_whole_games(out, unbroken)
    convert(logs, out)
    assert_same_contents(out, unbroken)
    listed = read_manifest(out).parts
    assert {table: sorted(os.listdir(out / table)) for table in listed} == {
        table: sorted(parts) for table, parts in listed.items()
    }


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_dead_worker_is_replaced(logs, unbroken, tmp_path):
    with converting(logs, tmp_path, "--workers", 2) as run:
        wait_until(lambda: stored_games(tmp_path))
        next(each for each in run.children() if "LokyProcess" in " ".join(each.cmdline())).kill()
        assert run.wait() == 1
    assert_same_contents(tmp_path, unbroken)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_says_how_to_go_on(logs, unbroken, tmp_path):
    with converting(logs, tmp_path, "--workers", 2, shard=3) as run:
        wait_until(lambda: stored_games(tmp_path))
        run.send_signal(signal.SIGINT)
        said = run.stderr.read().decode()
        assert run.wait() == 130
    assert said.strip() == "mjlog-etl: interrupted. The same command finishes the job."
    assert_whole_games(tmp_path, unbroken)
    convert(logs, tmp_path)
    assert_same_contents(tmp_path, unbroken)


@pytest.mark.parametrize("files_left", [25, 32, 43, 47] if THOROUGH else [25, 32])
def test_a_full_disk_loses_nothing(files_left, logs, unbroken, tmp_path, monkeypatch):
    room = iter(range(files_left))

    def fsync(descriptor):
        if next(room, None) is None:
            os.ftruncate(descriptor, 10)
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(etl.DatasetError, match="No space left"):
        patch.setattr("etl.pipeline.batching.SHARD_LOGS", 20)
        patch.setattr("os.fsync", fsync)
        convert(logs, tmp_path)
    assert_whole_games(tmp_path, unbroken)
    convert(logs, tmp_path)
    assert_same_contents(tmp_path, unbroken)


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_rows(logs, unbroken, tmp_path):
    out = tmp_path / "data"
    with (
        dask_cluster(tmp_path, workers=2) as (address, [_, worker, _]),
        converting(logs, out, "--scheduler", address) as run,
    ):
        wait_until(lambda: stored_games(out) > 100)
        worker.kill()
        assert stored_games(out) < GAMES
        assert run.wait() == 1, run.stderr.read()
    assert_same_contents(out, unbroken)


def test_workers_start_from_a_script_without_a_main_guard(logs, unbroken, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, etl, etl.pipeline.batching\n"
        "etl.pipeline.batching.SHARD_LOGS = 80\n"
        "etl.convert(sys.argv[1], sys.argv[2], workers=2)\n"
    )
    subprocess.run([sys.executable, script, logs, tmp_path / "data"], check=True)
    assert_same_contents(tmp_path / "data", unbroken)


def test_dask_workers_read_the_input_or_get_its_bytes_and_a_lost_scheduler_loses_nothing(
    logs, unbroken, tmp_path, monkeypatch
):
    files = {path.name: path.read_bytes() for path in sorted(logs.iterdir())}
    loose, *thirds = (dict(list(files.items())[start::3]) for start in range(3))
    packed = save(tmp_path / "logs", loose | {"a": zipped(thirds[0]), "b": tarred(thirds[1], "gz")})
    monkeypatch.setattr("etl.pipeline.batching.SHARD_LOGS", 100)
    with dask_cluster(tmp_path, workers=1) as (address, [scheduler, _]):
        with monkeypatch.context() as patch:
            patch.delattr("etl.pipeline.listing.with_bytes")  # here, but not in the worker
            patch.delattr("etl.pipeline.listing.list_large")
            convert(packed, tmp_path / "read", scheduler=address)
        with monkeypatch.context() as patch:
            patch.setattr("etl.pipeline.convert.look_at", lambda *given: os.getpid())
            convert(packed, tmp_path / "sent", scheduler=address)
        assert convert(packed, tmp_path / "here")["converted"] == GAMES
        for out in ("read", "sent"):
            assert_same_contents(tmp_path / out, tmp_path / "here")

        with monkeypatch.context() as patch, pytest.raises(etl.UsageError, match="same version"):
            patch.setattr(etl, "__version__", "0.1")
            convert(logs, tmp_path / "never", scheduler=address)
        assert not (tmp_path / "never").exists()

        with converting(logs, out := tmp_path / "lost", "--scheduler", address, shard=3) as run:
            wait_until(lambda: stored_games(out))
            scheduler.kill()
            said = run.stderr.read().decode()
            assert run.wait() == 2
    assert f"scheduler at {address} was lost" in said and "Traceback" not in said
    convert(logs, out)
    assert_same_contents(out, unbroken)
