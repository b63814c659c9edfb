"""The legal actions in real logs, against what was played and against jansou."""

import etl
from benchmarks.plain_replay import read_log
from tests.engine.jansou_replay import rons_that_only_jansou_offers
from tests.logs import Tables
from tests.paths import THOROUGH

# Every difference from jansou, by fingerprint, round and seat. In each the player did not win.
FURITEN_BY_A_TILE_WITHOUT_YAKU = {
    "fp-58342902": [(9, 1)],
    "fp-9e8ca20a": [(2, 3)],
    "fp-d7c281d5": [(7, 1)],
    "fp-fa4b9548": [(0, 3)],
    "fp-f080cbd9": [(2, 0)],
    "fp-ad1843d3": [(11, 3)],
    "fp-16c1b56e": [(5, 3)],
    "fp-217de8e6": [(7, 1)],
}


def test_every_action_played_is_legal(real_dataset):
    rows = etl.load(real_dataset, "decisions", where={"preempted": False})
    pairs = rows[["legal", "action"]].drop_duplicates()
    assert all(action in legal.split() for legal, action in pairs.itertuples(index=False))
    assert rows["forced"].equals(~rows["legal"].str.contains(" "))


def test_every_move_has_its_decision(real_dataset):
    moves = etl.load(real_dataset, "events", columns=["type"])["type"].value_counts()
    actions = etl.load(real_dataset, "decisions", columns=["action"])["action"].value_counts()
    taken = actions.groupby(actions.index.astype(str).str.split(":").str[0]).sum()
    results = etl.load(real_dataset, "rounds")["result"].value_counts()
    taken["ron"] -= 3 * results["triple_ron"]
    assert taken.pop("nine_terminals") == results["nine_terminals"]
    assert taken.drop("pass").to_dict() == moves[taken.drop("pass").index].to_dict()


def test_the_legal_actions_are_jansous(real_dataset, real_logs):
    # jansou cannot replay a game without red fives.
    games = etl.load(real_dataset, "games", where={"red_fives": True})
    differences = {}
    for game in games.itertuples():
        key = game.fingerprint[:11]
        if THOROUGH or game.Index % 12 == 0 or key in FURITEN_BY_A_TILE_WITHOUT_YAKU:
            log = read_log(real_logs.parent / game.source)
            if found := rons_that_only_jansou_offers(log, Tables(log)):
                differences[key] = found
    assert differences == FURITEN_BY_A_TILE_WITHOUT_YAKU
