"""The page's engine against Python's. If only `ready_page` fails, run `make docs`."""

import hashlib
import re

import numpy as np
import pytest

import etl
from etl.jit.records import boxed, new, new_array
from etl.mahjong.tiles import KIND_NAMES
from etl.mahjong.wall import walls
from etl.players.styles import style_fields
from etl.referee.cpu import CpuPlayer
from etl.referee.log import MatchLog
from etl.referee.match import Match, start_match
from etl.selfplay.game import play_round
from etl.web.game.characters import CHARACTERS
from tests.paths import THOROUGH
from tests.web.game.node import DATA


def python_log(game):
    """The same table in the Python engine, on the walls of the seed that the page's log names."""
    seed = re.search(r'<SHUFFLE seed="([^"]+)"', game["log"])[1]
    match, players, log = new(Match), new_array(CpuPlayer, game["players"]), MatchLog()
    start_match(match, game["bits"], game["cpuSeed"])
    styles = (f"{CHARACTERS[id_].style}:{game['strength']}" for id_ in game["cast"])
    players["style"] = list(map(style_fields, styles))
    for wall, dice in walls(seed, game["players"]):
        goes_on = play_round(boxed(match), np.array(wall, np.uint8), players)
        log.add_round(match.record, dice)
        if not goes_on:
            return log.mjlog(match, game["cast"], seed).decode()
    raise AssertionError("the page's seed is of no known form")


def converted(logs, folder, tables):
    (folder / "logs").mkdir()
    for index, log in enumerate(logs):
        (folder / "logs" / f"{index}.xml").write_text(log)
    etl.convert(folder / "logs", folder / "data", tables=tables, workers=1, quiet=True)
    return etl.Dataset(folder / "data")


@pytest.mark.parametrize(
    ("which", "count"), [("ready_page", 200 if THOROUGH else 60), ("fresh_page", 6)]
)
def test_games_equal_the_python_engines_and_convert(which, count, request, node, tmp_path):
    games = node(request.getfixturevalue(which)).call("playGames", count)
    assert [game["seed"] for game in games if game["log"] != python_log(game)] == []
    dataset = converted([game["log"] for game in games], tmp_path, "all")
    assert len(dataset.load("games")) == count
    wins = dataset.load("wins")
    assert len(wins) == sum(game["log"].count("<AGARI") for game in games) > count
    assert wins["verified"].all()
    assert len(dataset.load("walls")) > 0


def test_the_ready_page_has_todays_script_and_style(ready_page, fresh_page):
    is_current = DATA.sub("", ready_page) == DATA.sub("", fresh_page)
    assert is_current, "docs/play.html is out of date: run `make docs`"


def test_the_page_is_small(ready_page, fresh_page):
    assert max(len(ready_page.encode()), len(fresh_page.encode())) <= 600_000


def test_dealing_the_hidden_tiles_anew_changes_no_choice_and_no_hint(node, ready_page):
    rounds = 300 if THOROUGH else 60
    tally = node(ready_page).call("askAgain", rounds)
    assert tally["rounds"] >= rounds
    assert tally["changed"] == tally["viewsChanged"] == 0
    assert tally["views"] > rounds / 2
    assert tally["peekerChanged"] > 0.99 * tally["choices"] > 20 * rounds


@pytest.mark.parametrize("index", [0, 1])
def test_hints_say_what_the_converter_says(index, node, fresh_page, tmp_path):
    game = node(fresh_page).call("hintsOfGame", index)
    turns = converted([game["log"]], tmp_path, "all").load("turns")
    rows = turns.set_index(["round_index", "seat", "turn"])
    assert any(hint["shanten"] == 0 for hint in game["hints"])
    for hint in game["hints"]:
        row = rows.loc[hint["round"], hint["seat"], hint["turn"]]
        assert (hint["shanten"], hint["left"]) == (row["shanten"], row["ukeire"])
        if hint["shanten"] == 0:
            waits = [KIND_NAMES[item["kind"]] for item in hint["items"]]
            assert (waits, hint["furiten"]) == (names_in(row["waits"]), row["furiten"])


def names_in(tiles):
    return [rank + suit for ranks, suit in re.findall(r"(\d+)(\D)", tiles) for rank in ranks]


def test_chance_fills_the_chairs_without_repeats(node, fresh_page):
    choices = {"players": 4, "cast": [None, "iwao", None, None]}
    setups = node(fresh_page).call("setUps", 40, choices)
    for setup in setups:
        assert len(set(setup["cast"])) == 4
        assert setup["cast"][(setup["seat"] + 1) % 4] == "iwao"
    assert {setup["seat"] for setup in setups} == {0, 1, 2, 3}
    assert {setup["cast"][setup["seat"]] for setup in setups} == set(CHARACTERS) - {"iwao"}


def test_sha512_at_the_edges_of_its_padding(node, fresh_page):
    texts = ["x" * length for length in (0, 1, 111, 112, 128, 300)]
    expected = [hashlib.sha512(text.encode()).hexdigest() for text in texts]
    assert node(fresh_page).call("digests", texts) == expected
