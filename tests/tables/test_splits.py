"""A game has one split, whatever its log looks like, and a fragment is never held out."""

import hashlib
import json
import re
from collections import Counter

from lxml import etree

import etl
from benchmarks.plain_replay import read_log
from etl.store.read.dataset import games_by_part, read_rows
from etl.tables.splits import SPLITS, stored_splits
from tests.formats.other import as_mjai
from tests.logs import SAMPLES, Tables, run_in_memory
from tests.tables.plain_turns import Round


def plain_split(log):
    """From the XML. Models have been trained by this rule, so it may never change."""
    root = etree.fromstring(log)
    first = Round(root.find("INIT"), int(root.find("GO").get("type")))
    deal = " ".join(first.set(seat.hand) for seat in first.seats)
    percentile = int(hashlib.sha256(deal.encode()).hexdigest(), 16) % 100
    return "train" if percentile < 90 else "valid" if percentile < 95 else "test"


def computed_splits(tables):
    """As for a dataset from before the column."""
    older = set(tables["games"].column_names) - {"split"}
    return [SPLITS[code] for code in stored_splits(lambda t, c: tables[t].select(c), older)]


def test_real_games_have_the_split_of_their_first_deal(real_dataset, real_logs):
    dataset = etl.Dataset(real_dataset)
    games = dataset.load("games", ["game_id", "source", "split"])
    expected = [plain_split(read_log(real_logs.parent / source)) for source in games["source"]]
    assert games["split"].tolist() == expected
    assert min(Counter(expected)[split] for split in SPLITS) > 50
    turns = dataset.load("turns", ["game_id", "split"]).drop_duplicates()
    assert turns["split"].tolist() == expected
    found = [
        stored_splits(lambda t, c, part=part: read_rows(dataset, t, part, c), columns)
        for columns in (["num_players", "complete"], ["split"])
        for part in games_by_part(dataset)
    ]
    assert [SPLITS[code] for codes in found for code in codes] == expected * 2


def test_only_a_fragment_with_the_first_round_can_be_held_out():
    fragments, expected = [], []
    for log in SAMPLES:
        head, *rounds = re.split("(?=<INIT)", log)
        fragments += [head + each for each in rounds[:-1]]
        expected += [plain_split(log.encode()), *["train"] * (len(rounds) - 2)][: len(rounds) - 1]
    entries, tables = run_in_memory(fragments, keep_partial=True)
    expected = [split for split, entry in zip(expected, entries, strict=True) if not entry.error]
    assert len(expected) > 100
    assert set(expected) != {"train"}
    assert tables["games"]["split"].to_pylist() == expected == computed_splits(tables)


def as_mahjong_soul(log, drawn):
    """The game as mjai from Mahjong Soul, with this one of the dealer's 14 tiles as its draw."""
    events = [json.loads(line) for line in as_mjai(log).splitlines()]
    events[0] = {"type": "start_game", "names": events[0]["names"], "majsoul": {}}
    hand, draw = events[1]["tehais"][0], events[2]
    hand[drawn], draw["pai"] = draw["pai"], hand[drawn]
    events[3]["tsumogiri"] = False
    return "\n".join(map(json.dumps, events))


def test_the_order_of_a_mahjong_soul_dealers_tiles_does_not_matter():
    _, tables = run_in_memory([as_mahjong_soul(log, 0) for log in SAMPLES], "a.jsonl")
    splits = tables["games"]["split"].to_pylist()
    assert len(splits) == len(SAMPLES) and computed_splits(tables) == splits
    log, split = next(pair for pair in zip(SAMPLES, splits, strict=True) if pair[1] != "train")
    _, tables = run_in_memory([as_mahjong_soul(log, drawn) for drawn in range(6)], "a.jsonl")
    dealt = tables["player_rounds"].to_pandas().query("round_index == 0 and seat == 0")
    assert dealt["start_hand"].nunique() > 1
    games = tables["games"].to_pandas()
    assert games["play_id"].nunique() == 1 and games["split"].tolist() == [split] * 6


def test_a_game_keeps_its_split_as_mjai():
    held_out = [log for log in SAMPLES if plain_split(log.encode()) != "train"]
    found = [Tables(as_mjai(log), "a.jsonl").games["split"].item() for log in held_out]
    assert found and found == [plain_split(log.encode()) for log in held_out]
