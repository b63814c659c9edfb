"""Conversions and Dask clusters in processes of their own, which a test can kill."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil

import etl
from etl.store.manifest import read_manifest

IN_SMALL_SHARDS = """
import sys, etl.cli, etl.pipeline.batching
etl.pipeline.batching.SHARD_LOGS = int(sys.argv[1])
sys.exit(etl.cli.main(sys.argv[2:]))
"""


@contextmanager
def running(*arguments):
    process = psutil.Popen([sys.executable, *map(str, arguments)], stderr=subprocess.PIPE)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()
        process.stderr.close()


def converting(logs, out, *flags, shard=20):
    return running("-c", IN_SMALL_SHARDS, shard, "convert", logs, "-o", out, "--quiet", *flags)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def stored_games(out):
    with suppress(etl.DatasetError):
        return sum(read_manifest(out).parts["games"].values())
    return 0


@contextmanager
def dask_cluster(folder, workers):
    """Yields the scheduler's address, and its process followed by the workers'."""
    address_file = folder / "scheduler.json"
    on_loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as cluster:
        scheduler = ("scheduler", *on_loopback, "--port", 0, "--scheduler-file", address_file)
        first = cluster.enter_context(running("-m", "dask", *scheduler))
        wait_until(lambda: address_file.exists() and address_file.read_text().endswith("}"))
        address = json.loads(address_file.read_text())["address"]
        worker = ("-m", "dask", "worker", address, *on_loopback, "--no-nanny", "--nthreads", 1)
        processes = [cluster.enter_context(running(*worker)) for _ in range(workers)]
        for each in processes:
            assert any(b"Registered to" in line for line in each.stderr)
        yield address, [first, *processes]
