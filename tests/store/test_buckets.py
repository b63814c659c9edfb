"""Datasets in a bucket of a real server."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import etl
from etl.fs.folder import folder_of
from etl.store.manifest import read_manifest
from etl.store.write.writer import open_writer
from tests.datasets.make import DATASETS
from tests.gcs import gcs  # noqa: F401
from tests.logs import SAMPLES, assert_same_contents, convert, write_logs
from tests.paths import THOROUGH
from tests.pipeline.processes import converting, dask_cluster, stored_games, wait_until
from tests.store.slips import command, fingerprints, usual_options

SHARD = 150 if THOROUGH else 4


@pytest.fixture
def bucket(minio):
    return minio.new_bucket()


@pytest.fixture
def logs(tmp_path):
    return write_logs(tmp_path / "logs", SAMPLES[7:10])


def upload(folder, address):
    def put(path):
        folder_of(address).write(path.relative_to(folder).as_posix(), path.read_bytes())

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(put, (path for path in folder.rglob("*") if path.is_file())))


def names_in(address):
    return {found.name for found in folder_of(address).files()}


def listed(address):
    parts = read_manifest(address).parts
    bookkeeping = {"_manifest.json", "_manifest.backup", "_ledger.sqlite", "README.md"}
    return bookkeeping | {f"{table}/{name}" for table in parts for name in parts[table]}


def test_a_bucket_converts_into_a_bucket_through_a_kill_and_a_restart(
    minio, bucket, tmp_path, request
):
    logs, out = write_logs(tmp_path / "logs", SAMPLES), f"{bucket}/data"
    if THOROUGH:
        logs = request.getfixturevalue("real_logs")
    games = convert(logs, tmp_path / "expected")["converted"]
    upload(logs, f"{bucket}/logs")
    with converting(f"{bucket}/logs", out, "--workers", 1, shard=SHARD):
        wait_until(lambda: stored_games(out))
    before = stored_games(out)
    assert 0 < before < games
    with converting(f"{bucket}/logs", out, "--workers", 1, shard=SHARD) as run:
        wait_until(lambda: stored_games(out) > before)
        minio.stop()
        assert run.poll() is None
        time.sleep(0.5)
        minio.start()
        assert run.wait() == 0, run.stderr.read()
    assert_same_contents(out, tmp_path / "expected", without=["source"])
    assert names_in(out) == listed(out)
    assert convert(f"{bucket}/logs", out) == {"already_done": games}


def test_every_reader_takes_an_address(bucket, logs, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("etl.store.files.parts._SMALL_FILE", 0)
    monkeypatch.chdir(tmp_path)
    assert command("convert", logs, "-o", bucket) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["logs"]
    convert(logs, tmp_path / "local")
    remote, local = etl.Dataset(bucket), etl.Dataset(tmp_path / "local")
    assert etl.load(bucket, "turns", ["hand", "name"]).equals(local.load("turns", ["hand", "name"]))
    query = "SELECT count(*) FROM turns a JOIN turns b USING (game_id, round_index, event_index)"
    assert remote.sql(query).equals(local.sql(query))
    actions = [[b["action"].tolist() for b in etl.ml.batches(d, "all")] for d in (bucket, local)]
    assert actions[0] == actions[1] != []
    game = local.load("games")["game_id"][0]
    assert etl.view(bucket, game=game).game_id == game
    assert command("info", bucket) == command("check", bucket) == 0
    part = read_manifest(bucket).parts_of("turns")[0].path
    data = bytearray(folder_of(bucket).read(part))
    data[random.Random(0).randrange(len(data))] ^= 1
    folder_of(bucket).write(part, bytes(data))
    for read in (lambda d: d.load("turns"), lambda d: d.sql("FROM turns")):
        with pytest.raises(etl.DatasetError, match="checksum"):
            read(etl.Dataset(bucket))
    assert (command("check", bucket), command("check", bucket, "--repair")) == (1, 0)
    assert_same_contents(bucket, tmp_path / "local")


def test_a_dataset_that_was_copied_up_is_upgraded_and_overwritten_there(bucket, logs):
    out = f"{bucket}/a/data"
    upload(DATASETS / "v1-parquet", out)
    assert etl.upgrade(out, quiet=True)["columns_added"]
    assert fingerprints(out) == fingerprints(DATASETS / "v1-parquet")
    assert names_in(out) == listed(out)
    assert convert(logs, out, overwrite=True) == {"converted": 3}
    assert names_in(out) == listed(out)


def test_a_dataset_lives_in_googles_store_too(gcs, logs, tmp_path):  # noqa: F811
    out, few = f"{gcs.new_bucket()}/data", {"tables": "turns"}
    upload(logs, bucket_of_logs := f"{out}-logs")
    convert(sorted(logs.iterdir())[0], out, **few)
    assert convert(bucket_of_logs, out, **few) == {"converted": 2, "duplicates": 1}
    assert etl.upgrade(out, quiet=True)["parts_after"] == 1
    assert command("info", out) == command("check", out) == 0
    assert names_in(out) == listed(out)
    convert(logs, tmp_path / "expected", **few)
    assert_same_contents(out, tmp_path / "expected", without=["source"])


def test_a_prefix_that_is_not_ours_is_left_alone(bucket, logs):
    folder_of(bucket).write("data/thesis.txt", b"mine")
    with pytest.raises(etl.DatasetError, match="is not empty"):
        convert(logs, f"{bucket}/data", overwrite=True)
    assert names_in(bucket) == {"data/thesis.txt"}


def test_one_writer_at_a_time(bucket, logs):
    lock, options = folder_of(f"{bucket}/_lock"), usual_options
    with open_writer(bucket, options), pytest.raises(etl.DatasetError, match="Another run"):
        convert(logs, bucket)
    lock.write("", json.dumps(["token", "elsewhere:", time.time() + 60]).encode())
    with pytest.raises(etl.DatasetError, match=r"from elsewhere.*try again in \d+ seconds"):
        convert(logs, bucket)
    lock.write("", json.dumps(["token", "elsewhere:", time.time() - 1]).encode())
    assert convert(logs, bucket) == {"converted": 3}
    with pytest.raises(etl.DatasetError, match="taken over"), open_writer(bucket, None) as writer:
        lock.write("", json.dumps(["token", "elsewhere:", time.time() + 60]).encode())
        writer.transaction.commit()


def test_wrong_keys_and_a_missing_bucket_get_clear_errors(bucket, logs, monkeypatch):
    uses = [
        etl.Dataset,
        etl.upgrade,
        lambda out: convert(logs, out),
        lambda out: command("check", out),
    ]
    for use in uses:
        with pytest.raises(etl.DatasetError, match="there is no bucket 'missing'"):
            use("s3://missing/data")
    with pytest.raises(etl.DatasetError, match="is not a dataset"):
        etl.Dataset(f"{bucket}/data")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    for use in uses:
        with pytest.raises(etl.DatasetError, match=r"denies access.*AWS_SECRET_ACCESS_KEY"):
            use(f"{bucket}/data")
    with pytest.raises(etl.UsageError, match="ftp:// addresses are not supported"):
        convert(logs, "ftp://127.0.0.1/data")


def test_dask_workers_need_no_shared_disk(bucket, logs, tmp_path):
    upload(logs, f"{bucket}/logs")
    with dask_cluster(tmp_path, workers=1) as (address, _):
        assert convert(f"{bucket}/logs", f"{bucket}/data", scheduler=address) == {"converted": 3}
    convert(logs, tmp_path / "expected")
    assert_same_contents(f"{bucket}/data", tmp_path / "expected", without=["source"])
