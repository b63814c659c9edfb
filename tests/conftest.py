"""Fixtures for all tests. In CI nothing may be skipped, but for lack of the real logs."""

import os

import pytest
from hypothesis import settings

import etl
from tests.minio import minio, minio_server  # noqa: F401
from tests.paths import NO_REAL_LOGS, ODD_LOGS, REAL_LOGS, SAMPLE_LOGS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SLOW = (
    *("analysis/test_tour", "cli/test_compile", "engine/test_bounds", "engine/test_legal_actions"),
    *("web/game/test_command", "web/game/test_engine", "web/game/test_fingers"),
    *("web/game/test_playing", "web/game/test_screen"),
    *("ml/test_examples", "ml/test_pytorch"),
    *("pipeline/test_interruptions", "store/test_buckets"),
    *("web/viewer/test_against_tables", "web/viewer/test_controls", "web/viewer/test_layout"),
)
"""The files that `make test` leaves to `make test-slow`. CI runs both."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.with_suffix("").as_posix().endswith(SLOW):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def real_logs():
    if not REAL_LOGS.is_dir():
        pytest.skip(NO_REAL_LOGS)
    return REAL_LOGS


@pytest.fixture(scope="session")
def odd_logs(real_logs):
    return ODD_LOGS


@pytest.fixture(scope="session")
def real_dataset(real_logs, tmp_path_factory):
    """The folder of all real logs converted, with every table. Do not write to it."""
    out = tmp_path_factory.mktemp("real") / "dataset"
    etl.convert(real_logs, out, tables="all", workers=1, quiet=True)
    return out


@pytest.fixture(scope="session")
def sample_dataset(tmp_path_factory):
    """The folder of sample_logs/ converted, with every table. Do not write to it."""
    out = tmp_path_factory.mktemp("sample") / "dataset"
    etl.convert(SAMPLE_LOGS, out, tables="all", workers=1, quiet=True)
    return out


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skips_in_ci((yield))


def _fail_skips_in_ci(report):
    if report.skipped and os.environ.get("MJLOG_ETL_NO_SKIPS"):
        if not REAL_LOGS.is_dir() and NO_REAL_LOGS in report.longrepr[2]:
            return report
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped here: {report.longrepr}"
    return report
