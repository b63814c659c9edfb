"""Jobs in other processes: their order, their errors, and their number."""

import os
import traceback
from unittest.mock import Mock

import pytest

import etl
from etl.pipeline.workers import open_workers
from tests.logs import SAMPLES, write_logs


def test_an_error_keeps_the_workers_traceback_and_a_job_that_kills_is_given_up():
    def fail_in_the_worker(number):
        return 1 // number

    with open_workers(2) as workers:
        assert list(workers.map(abs, range(-9, 0))) == list(range(9, 0, -1))
        with pytest.raises(ZeroDivisionError) as raised:
            list(workers.map(fail_in_the_worker, [1, 0]))
        assert "in fail_in_the_worker" in "".join(traceback.format_exception(raised.value))
        with pytest.raises(etl.EtlError, match="workers in a row died"):
            list(workers.map(os._exit, [1]))


@pytest.mark.parametrize(("shard_logs", "count"), [(1, 7), (1000, 1)])
def test_a_run_takes_the_cores_of_its_quota_unless_it_is_small(
    shard_logs, count, tmp_path, monkeypatch
):
    opened = Mock(side_effect=lambda count, scheduler: open_workers(1))
    monkeypatch.setattr("etl.pipeline.convert.open_workers", opened)
    monkeypatch.setattr("etl.pipeline.convert.cores", lambda: 7)
    monkeypatch.setattr("etl.pipeline.batching.SHARD_LOGS", shard_logs)
    etl.convert(write_logs(tmp_path / "logs", SAMPLES[:3]), tmp_path / "data", quiet=True)
    opened.assert_called_once_with(count, None)
