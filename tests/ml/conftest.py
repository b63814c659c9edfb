import pytest

from etl.ml.data import feed
from tests.varied import convert_in_parts, write_varied_logs


@pytest.fixture(scope="session")
def varied_logs(tmp_path_factory):
    return write_varied_logs(tmp_path_factory.mktemp("varied"))


@pytest.fixture(scope="session")
def parts(varied_logs, tmp_path_factory):
    """The sample games in three parts. Do not write to it."""
    return convert_in_parts(varied_logs, tmp_path_factory.mktemp("parts") / "dataset").path


@pytest.fixture
def little_memory(monkeypatch):
    """So that a small dataset takes several pools, and each pool several bufferfuls."""
    monkeypatch.setattr(feed, "POOL_GAMES", 16)
    monkeypatch.setattr(feed, "BUFFER_SAMPLES", 700)
