"""Addresses, and what a real S3 server's failures look like to a user."""

import pickle
import subprocess
import sys
import threading
from pathlib import Path

import pyarrow.fs
import pytest

from etl.errors import UsageError
from etl.fs import remote
from etl.fs.folder import Folder, folder_of
from etl.fs.remote import StoreError, address_of
from tests.gcs import gcs  # noqa: F401
from tests.minio import free_port

REQUESTS = (
    Folder.info,
    Folder.files,
    Folder.entries,
    Folder.read,
    lambda folder: folder.remove([""]),
    lambda folder: folder.write("", b"x"),
)


@pytest.mark.parametrize("local", ["logs", "C://logs", "a/b://c", "s3:x", Path("logs"), 3])
def test_a_local_path_is_no_address(local):
    assert address_of(local) is None


def test_an_address_is_normalised_and_can_be_sent_to_a_worker():
    folder = folder_of("S3://logs/2024/")
    assert folder.where("a b.zip") == "s3://logs/2024/a b.zip"
    assert pickle.loads(pickle.dumps(folder)) == folder
    assert address_of("gs://logs") == "gs://logs"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("https://example.invalid/a", "https:// addresses are not supported"),
        ("file:///logs", "file:// addresses are not supported"),
        ("s3://", "not of the form"),
        ("s3://*/a", "not of the form"),
        ("s3://logs//a", "not of the form"),
        ("s3://key:secret@logs/a", "^Keys do not go in the address"),
        (Path("s3://logs/a"), "Give it as a str"),
    ],
)
def test_a_bad_address_is_refused(given, words):
    with pytest.raises(UsageError, match=words):
        address_of(given)


def test_pyarrow_is_imported_late():
    code = "import sys, etl.fs.remote; sys.exit('pyarrow' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("store", ["disk", "minio", "gcs"])
def test_files_are_written_listed_moved_read_and_deleted(store, request, tmp_path):
    top = tmp_path if store == "disk" else request.getfixturevalue(store).new_bucket()
    root = folder_of(f"{top}/data")
    assert (root.files(), root.info(), root.exists(), root.sizes("a")) == ([], None, False, {})
    root.clear("a")
    root.make("a")
    for name in ("b.gz", "a/2", "a/1"):
        root.write(name, name.encode())
    assert [each[:2] for each in root.files()] == [("a/1", 3), ("a/2", 3), ("b.gz", 4)]
    assert (root.entries(), root.sizes("a")) == ({"a", "b.gz"}, {"1": 3, "2": 3})
    assert (root.read("b.gz"), root.read("b.gz", 2), root.info("b.gz").size) == (b"b.gz", b"b.", 4)
    root.move({"c/3": "a/1"})
    root.clear("a")
    for _ in range(2):
        root.remove(["b.gz"])
    assert (root.entries(), root.read("c/3")) == ({"c"}, b"a/1")
    with pytest.raises(FileNotFoundError):
        root.read("b.gz")


def test_a_missing_bucket_is_named(minio):
    for request in REQUESTS:
        with pytest.raises(StoreError, match=r"there is no bucket 'absent' at http://127\.0\.0\.1"):
            request(folder_of("s3://absent/a"))


@pytest.mark.parametrize("variable", ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"])
def test_wrong_keys_are_named(minio, monkeypatch, variable):
    address = folder_of(f"{minio.new_bucket()}/a")
    address.write("", b"x")
    monkeypatch.setenv(variable, "wrong")
    for request in REQUESTS:
        with pytest.raises(StoreError, match=r"denies access.*Check AWS_ACCESS_KEY_ID"):
            request(address)


def test_a_dead_endpoint_is_named(minio, monkeypatch):
    endpoint = f"http://127.0.0.1:{free_port()}"
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    monkeypatch.setattr(remote, "FIRST_ATTEMPTS", 1)
    for request in REQUESTS:
        with pytest.raises(StoreError, match=f"the store at {endpoint} is not answering"):
            request(folder_of("s3://logs/a"))


def test_a_request_outlasts_a_restart(minio):
    address = folder_of(f"{minio.new_bucket()}/a")
    address.write("", b"kept")
    minio.stop()
    restart = threading.Timer(0.5, minio.start)
    restart.start()
    try:
        assert address.read() == b"kept"
    finally:
        restart.join()


def test_on_amazon_a_bucket_is_asked_for_in_its_own_region(minio, monkeypatch):
    monkeypatch.setattr(pyarrow.fs, "resolve_s3_region", lambda bucket: "ap-northeast-1")
    monkeypatch.setattr(pyarrow.fs, "S3FileSystem", dict)
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    assert remote._s3("logs", attempts=1)["region"] == "ap-northeast-1"
