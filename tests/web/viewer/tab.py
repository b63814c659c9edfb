"""A replay in the browser, read from its elements and never from the script's own state."""

import json
from pathlib import Path

import pytest

from tests.browsers import DESKTOP

_READERS = (Path(__file__).parent / "readers.js").read_text("utf-8")


class ReplayTab:
    def __init__(self, tab):
        self.page, self.run, self.path = tab.page, tab.run, tab.path
        self._wait_for_table()

    def reload(self):
        self.page.reload()
        self._wait_for_table()

    def _wait_for_table(self):
        is_in_frames = self.page.locator("iframe").count() > 0
        self.page.wait_for_selector("iframe" if is_in_frames else ".seat", state="attached")

    def read(self):
        return self.run("readPage()")

    @property
    def place(self):
        """The round and the event."""
        return tuple(self.run("readPlace()"))

    def walk(self, reader, whole_game=True):
        """What `reader` finds at each step, from here to the end of the game or the round."""
        return self.run(f"walk({reader}, {json.dumps(whole_game)})")


@pytest.fixture
def open_replay(open_page):
    return lambda html, link="", size=DESKTOP: ReplayTab(open_page(html, link, size, _READERS))
