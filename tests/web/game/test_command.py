import argparse
import webbrowser
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest

from etl.cli import play
from etl.errors import UsageError


@pytest.fixture
def opened(monkeypatch):
    addresses = []
    monkeypatch.setattr(webbrowser, "open", lambda address: not addresses.append(address))
    return addresses


def test_it_writes_the_page_where_it_is_told(fresh_page, opened, tmp_path):
    assert play.run(argparse.Namespace(out=str(tmp_path / "game.html"))) == 0
    assert (tmp_path / "game.html").read_text("utf-8") == fresh_page
    assert opened == []


def test_without_a_path_it_opens_the_same_file_each_time(fresh_page, opened):
    for _ in range(2):
        assert play.run(argparse.Namespace(out=None)) == 0
    assert opened[0] == opened[1]
    assert Path(unquote(urlparse(opened[0]).path)).read_text("utf-8") == fresh_page


def test_it_replaces_no_log(tmp_path):
    (tmp_path / "game.xml").write_text("<mjloggm/>")
    with pytest.raises(UsageError, match="is not HTML"):
        play.run(argparse.Namespace(out=str(tmp_path / "game.xml")))
