"""Whole games in both browsers, from a file and offline. Any request or error fails the test."""

import pytest

import etl
from tests.browsers import in_both_browsers
from tests.paths import THOROUGH
from tests.web.game.person import click_through, sit_down

# Short games with these moves. If the CPU players change, `findSeeds` in headless.js finds others.
THREE_PLAYERS = (3, 80, {"riichi", "pon", "kan", "kita", "ron", "tsumo"})
FOUR_PLAYERS = (4, 36, {"riichi", "chi", "pass", "several forms"})


def play_by_clicking(open_page, page, node, players, seed, wanted):
    game = node(page).call("personsGame", seed, players)
    made = {"kan" if move["type"].endswith("kan") else move["type"] for move in game["moves"]}
    made |= {"several forms" for move in game["moves"] if move["forms"] > 1 and not move["tile"]}
    assert made >= wanted
    tab = sit_down(open_page, page, f"seed={seed}&players={players}")
    click_through(tab, game)
    name, log = tab.download("#save-log")
    assert (name, log.decode()) == (f"play-{players}p-east-seed{seed}.xml", game["log"])
    return log


@in_both_browsers
@pytest.mark.parametrize("table", [THREE_PLAYERS, FOUR_PLAYERS][: 2 if THOROUGH else 1])
def test_a_game_by_clicking(open_page, fresh_page, node, table, tmp_path):
    log = tmp_path / "game.xml"
    log.write_bytes(play_by_clicking(open_page, fresh_page, node, *table))
    etl.convert(log, tmp_path / "data", workers=1, quiet=True)
    dataset = etl.Dataset(tmp_path / "data")
    assert dataset.load("wins")["verified"].all()
    assert "You" in etl.view(log).html


def test_auto_plays_the_ready_page_to_its_end(open_page, ready_page, node):
    tab = open_page(ready_page, "auto&seed=0&strength=weak")
    tab.page.wait_for_selector("#save-log")
    [game] = node(ready_page).call("playGames", 1)
    rounds = tab.download("#save-log")[1].decode().partition("<TAIKYOKU")[2]
    assert rounds == game["log"].partition("<TAIKYOKU")[2] != ""
