"""The audit's method on the tables: deal a seat's hidden tiles anew, cut off the future, and
its `public` and `own` columns must stay as they were."""

from collections import Counter, defaultdict

import numpy as np
import pytest

from benchmarks.plain_replay import log_files, read_log
from etl.engine.state import MAX_EVENTS, IllegalMoveError
from etl.jit.records import boxed, new, new_array
from etl.mahjong.events import DISCARD, DORA, NO_WIN, Event, LoggedNoWin, LoggedWin
from etl.mahjong.tiles import NONE
from etl.ml.audit.disguise import Disguise, disguise
from etl.ml.data.replay import Job, Label
from etl.ml.data.samples import jobs_for
from etl.tables.buffers import RowBuffers
from etl.tables.column import OF_THE_GAME
from etl.tables.optional_rows import OptionalFillState, fill_optional_tables
from etl.tables.played import played_of
from etl.tables.registry import TABLES
from etl.tables.replay import FillState, fill_default_tables
from tests.logs import SAMPLES, Tables
from tests.paths import THOROUGH

OF_A_DISCARD = ("turns", "candidates", "opponents")
NEW_COLUMNS = {
    table: {
        name: column
        for name, column in TABLES[table].columns().items()
        if column.since > 1 and name not in OF_THE_GAME
    }
    for table in (*OF_A_DISCARD, "decisions", "player_rounds")
}


class Twin:
    """Replays a part of a round with the converter's own kernels."""

    def __init__(self):
        self.buffers, self.default = new(RowBuffers), new(FillState)
        self.optional = new(OptionalFillState)
        self.optional.with_candidates = self.optional.with_decisions = True
        self.optional.with_opponents = True

    def replay(self, round_, events, length):
        self.buffers.text.used = 0
        for name, _ in RowBuffers.layout():
            if name in TABLES:
                self.buffers[name]["count"] = 0
        round_["end_event"] = length
        claims = new_array(LoggedWin, 0), new_array(LoggedNoWin, 0)
        with pytest.raises(IllegalMoveError, match="no result"):
            fill_default_tables(round_, events, *claims, boxed(self.default), boxed(self.buffers))
        fill_optional_tables(round_, events, boxed(self.optional), boxed(self.buffers))

    def rows(self, table, **keys):
        rows = np.asarray(self.buffers[table]["rows"])[: self.buffers[table]["count"]]
        for name, value in keys.items():
            rows = rows[rows[name] == value]
        columns = NEW_COLUMNS[table].items()
        return [{name: self.value(row[name], c) for name, c in columns} for row in rows]

    def value(self, stored, column):
        if column.nullable and stored == NONE:
            return None
        if column.type.name == "string":
            return bytes(self.buffers.text.bytes[stored >> 16 :][: stored & 0xFFFF]).decode()
        return column.type.labels[stored] if column.type.labels else stored


def disguised(played, decision, random):
    """The round up to a decision, as another that looks the same to the deciding seat."""
    label, job, events = new_array(Label, 1), new_array(Job, 1), new_array(Event, MAX_EVENTS)
    label["job"], label["seat"] = decision["round_index"], decision["seat"]
    label["event_index"] = decision["event_index"]
    jobs, seeds = jobs_for(played.rounds, 0), random.integers(1 << 32, size=1)
    disguise(jobs, played.events, label, seeds, new_array(Disguise, 1), job, events)
    return job["start"].copy(), events


def add_discard(played, decision, events, random):
    """Play the logged discard. An indicator before it was not yet shown, so that changes too."""
    logged = played.events[played.rounds[decision["round_index"]]["first_event"] :]
    at = decision["event_index"] + 1
    while logged[at]["type"] == DORA:
        events[at] = logged[at]
        events["tile"][at] = random.choice(np.setdiff1d(range(32, 136), events["tile"][:at]))
        at += 1
    assert logged[at]["type"] == DISCARD
    events[at], events["type"][at + 1] = logged[at], NO_WIN
    return at


def count_changes(log, twin, every, checked, changed):
    tables, random = Tables(log).arrow, np.random.default_rng(0)
    played, stored = played_of(tables), defaultdict(list)
    for table, columns in NEW_COLUMNS.items():
        keys = [
            key
            for key in ("round_index", "seat", "event_index")
            if key in tables[table].schema.names
        ]
        for row in tables[table].select(list(dict.fromkeys([*keys, *columns]))).to_pylist():
            stored[table, *(row[key] for key in keys)].append(row)
    for index, decision in enumerate(tables["decisions"].to_pylist()):
        round_index, seat, at = (decision[key] for key in ("round_index", "seat", "event_index"))
        first = played.rounds[round_index]["first_event"]
        if index % every and played.events[first + at + 1]["type"] != DORA:
            continue
        round_, events = disguised(played, decision, random)
        wanted = {"player_rounds": {}, "decisions": {"event_index": at}}
        if decision["tsumogiri"] is not None:
            at = add_discard(played, decision, events, random)
            wanted |= {table: {"event_index": at} for table in OF_A_DISCARD}
        twin.replay(round_, events, at + 1)
        for table, keys in wanted.items():
            real = stored[table, round_index, seat, *keys.values()]
            for before, after in zip(real, twin.rows(table, seat=seat, **keys), strict=True):
                checked[table] += 1
                changed.update((table, name) for name in after if before[name] != after[name])


def assert_no_leak(logs, every):
    twin, checked, changed = Twin(), Counter(), Counter()
    for log in logs:
        count_changes(log, twin, every, checked, changed)
    assert checked.keys() == NEW_COLUMNS.keys()
    # What hidden tiles decide does change, so the method can see a leak.
    assert {("opponents", "opponent_shanten"), ("candidates", "would_deal_in")} <= changed.keys()
    leaks = [key for key in changed if NEW_COLUMNS[key[0]][key[1]].visibility != "hindsight"]
    assert leaks == []


def test_no_new_column_of_the_samples_depends_on_a_hidden_tile():
    assert_no_leak([SAMPLES[0], SAMPLES[8]], every=3)


def test_no_new_column_of_real_logs_depends_on_a_hidden_tile(real_logs):
    paths = log_files(real_logs)[:: 40 if THOROUGH else 200]
    assert_no_leak(map(read_log, paths), every=3 if THOROUGH else 8)
