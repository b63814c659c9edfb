import shutil

import pytest

from etl.web.game.page import game_page
from tests.browsers import browser_name, browsers, open_page  # noqa: F401
from tests.paths import ROOT
from tests.web.game.node import Node


@pytest.fixture(scope="session")
def fresh_page():
    return game_page()


@pytest.fixture(scope="session")
def ready_page():
    return (ROOT / "docs" / "play.html").read_text("utf-8")


@pytest.fixture(scope="session")
def node():
    """Makes a `Node` for a page."""
    if shutil.which("node") is None:
        pytest.skip("Node is not on PATH")
    return Node
