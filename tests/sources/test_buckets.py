"""Logs in a bucket of a real S3 server."""

import gzip
import random
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import etl
from etl.errors import UsageError
from etl.fs import remote
from etl.fs.folder import Folder, Stored, folder_of
from etl.fs.remote import StoreError
from etl.sources.buckets import Objects
from etl.sources.folders import DATASET_MARKS
from etl.sources.log import MAX_LOG_BYTES
from etl.sources.scan import Scanner, count_files, resolve_inputs
from tests.logs import assert_same_contents, convert
from tests.paths import THOROUGH
from tests.sources.packing import (
    ALL,
    ARCHIVES,
    DATABASES,
    FILES,
    as_workers_find,
    save,
    scanned,
    tarred,
    zipped,
    zstd,
)


def bucket_with(minio, files):
    bucket = minio.new_bucket()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda name: folder_of(bucket).write(name, files[name]), files))
    return bucket


@pytest.fixture
def reads(monkeypatch):
    """The names of the small objects that were read."""
    names, read = [], Objects._read
    monkeypatch.setattr(Objects, "_read", lambda self, name: names.append(name) or read(self, name))
    return names


def test_a_bucket_gives_the_tables_of_a_folder_and_a_rerun_reads_nothing(minio, tmp_path, reads):
    first, *rest = FILES
    files = {f"牌譜 [1]/{first}": gzip.compress(FILES[first]), "README": b"Logs."}
    files["a.zip"] = zipped({name: FILES[name] for name in rest})
    bucket, out = bucket_with(minio, files), tmp_path / "out"
    assert convert(bucket, out) == ALL | {"ignored": 1}
    convert(save(tmp_path / "logs", files), tmp_path / "local")
    assert_same_contents(out, tmp_path / "local", without=["source"])
    assert (
        f"{bucket.removeprefix('s3://')}/牌譜 [1]/{first}"
        in etl.load(out, "games")["source"].tolist()
    )
    reads.clear()
    assert convert(bucket, out) == {"already_done": len(FILES), "ignored": 1}
    assert reads == []
    folder_of(bucket).write("README", b"Other logs.")
    convert(bucket, out)
    assert reads == ["README"]
    assert len(etl.read(f"{bucket}/*.zip", "games")) == len(rest)


def test_prefixes_and_patterns(minio):
    names = ["a.xml", "a/b.xml", "a/c/d.xml", "a/c/e.txt", "ab/f.xml", "[g]/h.xml"]
    dataset = [f"a/data/{DATASET_MARKS[-1]}", "a/data/games/part.xml"]
    bucket = bucket_with(minio, dict.fromkeys(names + dataset, b"<a/>"))
    from_the_top = ("*.xml", "a?", "**/**/c/[de].*")
    for given, wanted in {
        "": sorted(names),
        "a": names[1:4],
        "a/": names[1:4],
        "a.xml": ["a.xml"],
        "[g]": ["[g]/h.xml"],
        "*.xml": ["a.xml"],
        "a?": ["ab/f.xml"],
        "a/**": names[1:4],
        "a/**/*.xml": names[1:3],
        "**/**/c/[de].*": names[2:4],
        "nothing": [],
    }.items():
        logs, faults = scanned(f"{bucket}/{given}")
        start = bucket.removeprefix("s3://") + "/" if given in ("", *from_the_top) else ""
        assert (list(logs), faults) == ([start + name for name in wanted], []), given


def test_objects_are_read_many_at_once_and_through_a_restart(minio, monkeypatch):
    files = {
        f"{number:04}": b"<%d/>" % number for number in range(1100 if THOROUGH else 80)
    }  # a page has 1,000
    paths = resolve_inputs(bucket_with(minio, files))
    assert count_files(paths) == len(files)
    together, read = threading.Barrier(10, timeout=20), Objects._read

    def read_together(self, name):
        if name < "0010":
            together.wait()
        return read(self, name)

    monkeypatch.setattr(Objects, "_read", read_together)
    found = []
    for log in Scanner().scan(paths):
        found.append(log.reader.read())
        if len(found) == 12:
            minio.stop()
            minio.start()
    assert found == list(files.values())


def test_large_and_small_archives(minio):
    large = {"noise": random.Random(0).randbytes(MAX_LOG_BYTES + 1)} | FILES
    whole = zipped(large, zipfile.ZIP_STORED)
    files = {"zip": whole, "cut": whole[:-100], "tar": zstd(tarred(large))}
    files |= {"small": ARCHIVES["tar.xz"], "db": DATABASES["houou-logs"]}
    bucket = bucket_with(minio, files)
    for name in files:
        logs, faults = scanned(f"{bucket}/{name}")
        assert scanned(f"{bucket}/{name}", as_workers_find) == (logs, faults)
        logs.pop(f"{name}/noise", None)
        assert list(logs.values()) == list(FILES.values())
        assert len(faults) == (name == "cut")


def test_an_object_that_is_gone_loses_only_itself(minio):
    bucket = bucket_with(minio, {"a": b"<a/>", "b": b"<b/>"})
    paths = resolve_inputs(bucket)
    count_files(paths)
    folder_of(bucket).remove(["a"])
    gone, kept = Scanner().scan(paths)
    assert (gone.reader.cause, kept.reader.read()) == ("No such file", b"<b/>")


def test_a_key_with_two_slashes_loses_only_itself(minio, tmp_path, monkeypatch):
    """Amazon allows such keys. MinIO does not, so they are added to its listing."""
    bucket, files = bucket_with(minio, FILES), Folder.files
    odd = [Stored("a//small", 9, 0), Stored("/large", MAX_LOG_BYTES, 0)]
    monkeypatch.setattr(
        Folder, "files", lambda self, *a: files(self, *a) + odd * (str(self) == bucket)
    )
    assert convert(bucket, tmp_path / "out") == ALL | {"refused": 2}
    assert etl.load(tmp_path / "out", "errors")["code"].tolist() == ["unreadable"] * 2


def test_a_store_that_stays_down_stops_the_scan(minio, monkeypatch):
    monkeypatch.setattr(remote, "ATTEMPTS", 1)
    paths = resolve_inputs(bucket_with(minio, FILES))
    count_files(paths)
    minio.stop()
    with pytest.raises(StoreError, match="is not answering"):
        list(Scanner().scan(paths))


def test_slips_get_clear_errors_and_make_no_dataset(minio, tmp_path, monkeypatch):
    bucket, out = bucket_with(minio, {"a": b"<a/>"}), tmp_path / "out"
    with pytest.raises(UsageError, match=f"No log was found in {bucket}/b"):
        convert(f"{bucket}/b", out)
    with pytest.raises(StoreError, match="there is no bucket 'absent'"):
        convert("s3://absent/logs", out)
    with pytest.raises(UsageError, match="ftp:// addresses are not supported"):
        convert("ftp://127.0.0.1/logs", out)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    for given in (bucket, f"{bucket}/a", f"{bucket}/*"):
        with pytest.raises(StoreError, match=r"denies access.*AWS_SECRET_ACCESS_KEY"):
            convert(given, out)
    assert not out.exists()
