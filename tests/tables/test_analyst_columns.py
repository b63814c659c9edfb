"""The analysts' columns against a replay in plain Python, Tenhou's results and small cases."""

from collections import defaultdict

import pytest

import etl
from benchmarks.plain_replay import log_files, read_log
from etl.store.read.relations import PARENTS
from etl.tables.registry import TABLES
from tests.logs import SAMPLES, Tables
from tests.paths import THOROUGH
from tests.scripted import Script
from tests.tables.plain_columns import FIFTH_COPY, Game

REPLAYED = ["player_rounds", "turns", "calls", "waits", "candidates", "opponents"]


def new_columns(table):
    """Those since format 2. `test_splits.py` has `split`."""
    columns = TABLES[table].columns().items()
    return [name for name, column in columns if column.since > 1 and name != "split"]


def assert_as_described(log):
    tables, deciding = Tables(log).arrow, defaultdict(list)
    keys = ["round_index", "event_index", "seat"]
    decisions = tables["decisions"].select([*keys, *new_columns("decisions")]).to_pylist()
    for row in decisions:
        deciding[row["round_index"], row["event_index"]].append(row["seat"])
    game = Game(log.encode() if isinstance(log, str) else log, deciding=deciding)
    for row in decisions:
        round_index, event_index, seat = (row.pop(key) for key in keys)
        assert row == game.rounds[round_index].moments[event_index, seat]
    for table in REPLAYED:
        expected = game.rows(table)
        assert len(tables[table]) == len(expected), table
        for name in new_columns(table):
            wanted = [row[name] for row in expected]
            found = tables[table][name].to_pylist()
            if FIFTH_COPY in wanted:
                found = [w if w is FIFTH_COPY else f for w, f in zip(wanted, found, strict=True)]
            assert found == wanted, (table, name)


@pytest.mark.parametrize("index", [0, 8])
def test_the_columns_of_samples_are_as_described(index):
    assert_as_described(SAMPLES[index])


def test_the_columns_of_real_logs_are_as_described(real_logs):
    for path in log_files(real_logs)[:: 1 if THOROUGH else 100]:
        assert_as_described(read_log(path))


def test_the_value_of_a_ron_that_happened_is_tenhous(real_dataset):
    keys = ["game_id", "round_index"]
    ours = etl.load(real_dataset, "opponents", where={"ronned": True})
    theirs = etl.load(real_dataset, "wins", where={"is_tsumo": False})
    both = ours.merge(theirs, left_on=[*keys, "opponent_seat"], right_on=[*keys, "seat"])
    assert len(both) == len(ours) > 0.99 * len(theirs)  # the others robbed a kakan or a kita
    assert both.ron_points.notna().all() and (both.seat_x == both.from_seat).all()
    plain = both[(both.ura == 0) & both.verified]
    assert len(plain) > 6000 and (plain.ron_points == plain.points).all()
    dealt_in = etl.load(real_dataset, "turns", keys, where={"dealt_in": True})
    assert len(dealt_in) == len(ours.drop_duplicates(keys))


def test_no_ron_is_on_a_tile_of_safe_mask(real_dataset):
    columns = ["safe_mask", "live_suji", "ronned", "ron_points", "safety", "turns.discard_id"]
    rows = etl.load(real_dataset, "opponents", columns)
    is_safe = (rows.safe_mask.to_numpy() >> rows["turns.discard_id"].to_numpy() // 4 & 1) == 1
    assert rows.ronned.sum() > 7000 and not rows.ronned[is_safe].any()
    assert rows.ron_points[is_safe].isna().all()
    is_genbutsu = (rows.safety == "genbutsu").to_numpy()
    assert is_safe[is_genbutsu].all() and is_safe.sum() > is_genbutsu.sum() + 10_000


def test_every_turn_is_the_discard_of_one_decision(real_dataset):
    keys = ["game_id", "round_index", "seat", "riichi_opponents", "tsumogiri"]
    decisions = etl.load(real_dataset, "decisions", [*keys, "discard_event_index"])
    discards = decisions.dropna(subset="discard_event_index")
    turns = etl.load(real_dataset, "turns", [*keys, "event_index"])
    assert len(discards) == len(turns) == decisions.tsumogiri.notna().sum()
    for ours, theirs in zip(discards, turns, strict=True):
        assert (discards[ours].to_numpy() == turns[theirs].to_numpy()).all(), ours


def test_a_released_table_gains_no_name_that_hides_an_older_one_of_a_parent():
    for table in TABLES.keys() - {"opponents"}:
        for parent in PARENTS[table]:
            older = TABLES[parent].columns().keys() - {*new_columns(parent), "split"}
            assert not older & set(new_columns(table)), (table, parent)


def test_a_ron_needs_a_yaku_and_no_furiten_and_counts_a_red_five():
    hands = {
        0: "0m5m147p147s12345z",
        1: "34m456p789p234s11s",  # pinfu
        2: "46m123p789p999s22z",  # no yaku
        3: "67m234p567s678s88p",  # furiten once it has discarded 8m
    }
    script = Script(hands, "0=7z 1=6z 2=6z 3=8m 0+7z 0-0m", dora="9m")
    tables = Tables(script.win(1, {"pinfu": 1, "aka_dora": 1}, 30, 2000, (-2000, 2000, 0, 0)).log())
    last = tables.opponents.tail(3)
    assert last.ron_points.fillna(0).tolist() == [2000, 0, 0]
    assert last.ronned.tolist() == [True, False, False]
    assert (last.opponent_waits_mask.to_numpy() >> 4 & 1).all()
    candidates = tables.candidates.query("event_index == event_index.max()")
    assert set(candidates.tile[candidates.would_deal_in]) == {"0m", "5m"}
