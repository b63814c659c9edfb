"""A stand-in for Google's object store, on the loopback address. Tests ask for the fixture `gcs`."""

import uuid
from datetime import timedelta
from types import SimpleNamespace

import pyarrow.fs
import pytest

from tests.minio import free_port


@pytest.fixture
def gcs(monkeypatch):
    """This process is pointed at it alone, and looks for no keys."""
    emulator = pytest.importorskip("gcp_storage_emulator.server")
    port, bucket = free_port(), f"test-{uuid.uuid4().hex[:8]}"
    store = pyarrow.fs.GcsFileSystem(
        anonymous=True,
        scheme="http",
        endpoint_override=f"127.0.0.1:{port}",
        retry_time_limit=timedelta(seconds=5),
    )
    monkeypatch.setattr(pyarrow.fs, "GcsFileSystem", lambda **options: store)
    with emulator.create_server("127.0.0.1", port, in_memory=True, default_bucket=bucket):
        yield SimpleNamespace(new_bucket=lambda: f"gs://{bucket}")
