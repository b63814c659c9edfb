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
from etl.fs.remote import Address, StoreError, address_of
from tests.minio import free_port

REQUESTS = (
    Address.info,
    Address.objects,
    Address.children,
    Address.read,
    Address.delete,
    lambda address: address.write(b"x"),
)


@pytest.mark.parametrize("local", ["logs", "C://logs", "a/b://c", "s3:x", Path("logs"), 3])
def test_a_local_path_is_no_address(local):
    assert address_of(local) is None


def test_an_address_is_normalised_and_can_be_sent_to_a_worker():
    address = address_of("S3://logs/2024/") / "a b.zip"
    assert (str(address), address.bucket, address.name) == (
        "s3://logs/2024/a b.zip",
        "logs",
        "a b.zip",
    )
    assert pickle.loads(pickle.dumps(address)) == address
    assert address_of("gs://logs") == Address("gs", "logs")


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


def test_objects_are_written_listed_read_and_deleted(minio):
    root = address_of(minio.new_bucket()) / "data"
    assert (root.objects(), root.info()) == ([], None)
    for name in ("b.gz", "a/2", "a/1"):
        (root / name).write(name.encode())
    assert [(o.address.name, o.size) for o in root.objects()] == [("1", 3), ("2", 3), ("b.gz", 4)]
    objects, prefixes = root.children()
    assert ([o.address for o in objects], prefixes) == ([root / "b.gz"], [root / "a"])
    assert ((root / "b.gz").read(), (root / "b.gz").read(2)) == (b"b.gz", b"b.")
    assert (root / "b.gz").info().size == 4
    for _ in range(2):
        (root / "b.gz").delete()
    with pytest.raises(FileNotFoundError):
        (root / "b.gz").read()


def test_a_missing_bucket_is_named(minio):
    for request in REQUESTS:
        with pytest.raises(StoreError, match=r"there is no bucket 'absent' at http://127\.0\.0\.1"):
            request(address_of("s3://absent/a"))


@pytest.mark.parametrize("variable", ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"])
def test_wrong_keys_are_named(minio, monkeypatch, variable):
    address = address_of(minio.new_bucket()) / "a"
    address.write(b"x")
    monkeypatch.setenv(variable, "wrong")
    for request in REQUESTS:
        with pytest.raises(StoreError, match=r"denies access.*Check AWS_ACCESS_KEY_ID"):
            request(address)


def test_a_dead_endpoint_is_named(minio, monkeypatch):
    endpoint = f"http://127.0.0.1:{free_port()}"
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    monkeypatch.setattr(remote, "FIRST_PATIENCE", 0.01)
    for request in REQUESTS:
        with pytest.raises(StoreError, match=f"the store at {endpoint} is not answering"):
            request(address_of("s3://logs/a"))


def test_a_request_outlasts_a_restart(minio):
    address = address_of(minio.new_bucket()) / "a"
    address.write(b"kept")
    minio.stop()
    restart = threading.Timer(0.5, minio.start)
    restart.start()
    try:
        assert address.read() == b"kept"
    finally:
        restart.join()


@pytest.mark.parametrize(
    ("code", "tries"),
    [("SLOW_DOWN", 3), ("UNKNOWN (HTTP status 502)", 3), ("UNKNOWN (HTTP status 400)", 1)],
)
def test_only_passing_failures_are_retried(minio, code, tries):
    made = []

    def request(store):
        made.append(store)
        if len(made) < 3:
            raise OSError(f"AWS Error {code} during GetObject operation: Try later.")

    try:
        address_of("s3://logs/a").call(request)
    except StoreError as error:
        assert tries == 1 and code in str(error)
    assert len(made) == tries


def test_on_amazon_a_bucket_is_asked_for_in_its_own_region(minio, monkeypatch):
    monkeypatch.setattr(pyarrow.fs, "resolve_s3_region", lambda bucket: "ap-northeast-1")
    monkeypatch.setattr(pyarrow.fs, "S3FileSystem", dict)
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    monkeypatch.setattr(remote, "_connections", {})
    assert address_of("s3://logs/a").call(dict)["region"] == "ap-northeast-1"
