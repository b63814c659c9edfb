"""A stand-in for Google's object store, on the loopback address: the fixture `gcs`."""

import socket
import subprocess
import sys
import uuid
from datetime import timedelta
from types import SimpleNamespace

import pyarrow.fs
import pytest

from tests.minio import free_port
from tests.pipeline.processes import wait_until


@pytest.fixture
def gcs(monkeypatch, tmp_path):
    """This process is pointed at it alone, and looks for no keys."""
    pytest.importorskip("gcp_storage_emulator")
    port, bucket = free_port(), f"test-{uuid.uuid4().hex[:8]}"
    store = pyarrow.fs.GcsFileSystem(
        anonymous=True,
        scheme="http",
        endpoint_override=f"127.0.0.1:{port}",
        retry_time_limit=timedelta(seconds=5),
    )
    monkeypatch.setattr(pyarrow.fs, "GcsFileSystem", lambda **options: store)

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    # In a process of its own, since pyarrow holds the GIL through some requests.
    command = [sys.executable, "-m", "gcp_storage_emulator", "start", "--quiet", "--in-memory"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--default-bucket", bucket]
    with subprocess.Popen(command, cwd=tmp_path) as server:
        try:
            wait_until(is_listening)
            yield SimpleNamespace(new_bucket=lambda: f"gs://{bucket}")
        finally:
            server.kill()
