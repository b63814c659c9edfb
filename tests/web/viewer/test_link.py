"""Addresses of Tenhou's viewer."""

import json
import shutil
import subprocess
from urllib.parse import quote, unquote

import pytest

import etl
from tests.web.viewer.test_view import KEYS, LOG, LOG_ID


def test_a_game_of_tenhous_is_named_by_its_id(tmp_path):
    log = shutil.copy(LOG, tmp_path / f"{LOG_ID}.xml")
    etl.convert(log, tmp_path / "data", workers=1, quiet=True)
    rows = etl.load(tmp_path / "data", "turns", where={"round_index": 1, "seat": 2, "turn": 2})
    expected = f"https://tenhou.net/0/?log={LOG_ID}&tw=2&ts=1"
    for row in (rows, rows.iloc[0], rows.set_index(KEYS).iloc[0]):
        assert etl.link(tmp_path / "data", row) == etl.link(log, row) == expected
    assert etl.link(log, {"game_id": LOG_ID}).endswith("&tw=0&ts=0")
    with pytest.raises(etl.UsageError, match="round_index is 99"):
        etl.link(log, {"round_index": 99})
    with pytest.raises(etl.UsageError, match="One row is needed, not 3"):
        etl.link(log, etl.read(log, "players"))


def test_any_other_game_has_its_round_in_the_address(samples):
    for row in samples.load("wins", where={"round_index": 2}).head(2).itertuples():
        address = etl.link(samples, row)
        prefix, _, encoded = address.partition("=")
        round_ = json.loads(unquote(encoded))
        assert (prefix, list(round_)) == (
            "https://tenhou.net/6/#json",
            ["title", "name", "rule", "log"],
        )
        where = {"game_id": row.game_id, "round_index": 2}
        scores = samples.load("player_rounds", where=where)["start_score"].tolist()
        (played,) = round_["log"]
        assert played[1][: len(scores)] == scores and played[-1][2][0] == row.seat


@pytest.mark.skipif(shutil.which("node") is None, reason="Node is not on PATH")
def test_the_round_is_encoded_as_javascript_would(tmp_path):
    name = "雀 (a+b)!*~'#&%/"
    (tmp_path / "game.xml").write_text(LOG.read_text().replace(' n0="', f' n0="{quote(name)}'))
    encoded = etl.link(tmp_path / "game.xml", {"round_index": 0}).partition("#json=")[2]
    script = f"encodeURIComponent(decodeURIComponent({json.dumps(encoded)}))"
    again = subprocess.run(["node", "-p", script], capture_output=True, text=True, check=True)
    assert again.stdout.strip() == encoded and name in unquote(encoded)
