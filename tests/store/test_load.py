"""Loading, against pandas reading and merging the same files with no help from us."""

import datetime as dt
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import etl
from etl.store.read import dataset as dataset_module
from etl.store.read import memory
from etl.store.read.relations import PARENTS
from etl.tables.registry import TABLES
from tests.paths import SAMPLE_LOGS
from tests.varied import NAMES, SCRIPT, convert_in_parts, write_varied_logs

JOIN_KEYS = {
    "games": ["game_id"],
    "players": ["game_id", "seat"],
    "rounds": ["game_id", "round_index"],
    "player_rounds": ["game_id", "round_index", "seat"],
    "wins": ["game_id", "round_index", "seat"],
    "turns": ["game_id", "round_index", "event_index"],
}


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    return write_varied_logs(tmp_path_factory.mktemp("logs"))


@pytest.fixture(scope="module")
def ds(logs, tmp_path_factory):
    return convert_in_parts(logs, tmp_path_factory.mktemp("parquet") / "it's [a=1]")


@pytest.fixture(scope="module")
def csv(logs, tmp_path_factory):
    return convert_in_parts(logs, tmp_path_factory.mktemp("csv") / "it's [a=1]", "csv")


def plain(ds, table):
    return pd.read_parquet(ds.path / table, partitioning=None)


def values(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


@pytest.fixture(scope="module")
def wide_turns(ds):
    frame = plain(ds, "turns").astype({"game_id": str})
    for parent in ("player_rounds", "rounds", "players", "games"):
        more = plain(ds, parent).astype({"game_id": str})
        frame = frame.merge(more, on=JOIN_KEYS[parent], suffixes=("", f" of {parent}"))
    return frame


@pytest.mark.parametrize("table", TABLES)
def test_a_table_is_what_pandas_reads_in_either_format(ds, csv, table):
    loaded = etl.load(ds.path, table)
    assert_frame_equal(loaded, plain(ds, table), check_categorical=False)
    assert_frame_equal(csv.load(table), loaded)


@pytest.mark.parametrize(("table", "parent"), [(t, p) for t in TABLES for p in PARENTS[t]])
def test_every_parent_joins_as_pandas_merges(ds, table, parent):
    keys, theirs = JOIN_KEYS[parent], plain(ds, parent)
    expected = plain(ds, table)[keys].merge(theirs, how="left", on=keys, validate="m:1")
    names = [name for name in theirs.columns if name not in keys]
    loaded = ds.load(table, [f"{parent}.{name}" for name in names])
    assert len(loaded) > 0
    for name in names:
        ours, merged = loaded[f"{parent}.{name}"], expected[name]
        assert ours.isna().equals(merged.isna()), name
        assert (ours.dropna().to_numpy() == merged.dropna().to_numpy()).all(), name


FEBRUARY = pd.Timestamp("2031-02-01", tz="UTC")
FILTERS = [
    ({"room": "houou"}, lambda t: t.room == "houou"),
    ({"room": None}, lambda t: t.room.isna()),
    ({"room": ["tokujou", None]}, lambda t: t.room != "houou"),
    ({"turn": (3, 5)}, lambda t: t.turn.between(3, 5)),
    ({"turn": (None, 2.5)}, lambda t: t.turn <= 2),
    ({"turn": (17, 10**30)}, lambda t: t.turn >= 17),
    ({"turn": [1, 257, 2.5, 4.0]}, lambda t: t.turn.isin([1, 4])),
    ({"turn": range(2, 4), "seat": np.int64(1)}, lambda t: t.turn.isin([2, 3]) & (t.seat == 1)),
    ({"turn": np.array([7, 9])}, lambda t: t.turn.isin([7, 9])),
    ({"discard": {"0m", "7z"}}, lambda t: t.discard.isin(["0m", "7z"])),
    ({"name": SCRIPT, "won": True}, lambda t: (t.name == SCRIPT) & t.won),
    ({"name": ["NA", "=1+1", "'_x"]}, lambda t: t.name.isin(["NA", "=1+1", "'_x"])),
    ({"rate": (1500, None), "waits": None}, lambda t: t.waits.isna()),
    ({"riichi_turn": (None, None)}, lambda t: t.riichi_turn.notna()),
    ({"num_players": 3, "kita": 0}, lambda t: (t.num_players == 3) & (t.kita == 0)),
    ({"player_rounds.kita": (1, None)}, lambda t: t["kita of player_rounds"] > 0),
    (
        {"round_wind": "south", "placement": 1, "shanten": 0},
        lambda t: (t.round_wind == "south") & (t.placement == 1) & (t.shanten == 0),
    ),
    ({"started_at": "2031-01"}, lambda t: t.started_at < FEBRUARY),
    ({"started_at": ("2031-02", None)}, lambda t: t.started_at >= FEBRUARY),
    ({"started_at": (None, "2031")}, lambda t: t.started_at.notna()),
    ({"started_at": dt.date(2031, 1, 2)}, lambda t: t.started_at.dt.day == 2),
    ({"started_at": "2031-01-02 12:00+09:00"}, lambda t: t.started_at.dt.day == 2),
    ({"game_id": ("2031", "2032")}, lambda t: t.started_at.notna()),
]


@pytest.mark.parametrize(("where", "mask"), FILTERS, ids=[" ".join(where) for where, _ in FILTERS])
def test_where_keeps_the_rows_that_a_mask_does(ds, csv, wide_turns, where, mask):
    columns = ["game_id", "round_index", "event_index", "name", "result"]
    expected = wide_turns[mask(wide_turns).fillna(False).astype(bool)][columns]
    assert 0 < len(expected) < len(wide_turns)
    loaded = ds.load("turns", columns, where=where)
    assert values(loaded) == values(expected)
    assert_frame_equal(csv.load("turns", columns, where=where), loaded)


def test_a_part_without_a_matching_game_is_not_opened(ds, tmp_path):
    copy = shutil.copytree(ds.path, tmp_path / "copy")
    _houou, *others = [p for p in sorted(copy.glob("turns/*")) if len(pd.read_parquet(p))]
    for path in others:
        path.write_bytes(b"broken")
    where = {"room": "houou"}
    assert_frame_equal(etl.load(copy, "turns", where=where), ds.load("turns", where=where))
    with pytest.raises(etl.DatasetError, match=others[0].name):
        etl.load(copy, "turns")


def test_types_are_compact_and_do_not_depend_on_the_rows(ds):
    columns = ["turn", "tsumogiri", "discard", "hand", "riichi_turn", "name", "room", "started_at"]
    types = ["int8", "bool", "category", "str", "Int8", "category", "category"]
    whole = ds.load("turns", columns)
    assert list(map(str, whole.dtypes)) == [*types, "datetime64[us, UTC]"]
    for where in ({"turn": 99}, {"turn": []}, {"name": "nobody"}, {"room": None, "turn": 1}):
        some = ds.load("turns", columns, where=where)
        assert list(map(str, some.dtypes)) == list(map(str, whole.dtypes))
        assert list(some.room.cat.categories) == ["ippan", "joukyuu", "tokujou", "houou"]
        assert list(some.discard.cat.categories) == list(whole.discard.cat.categories)


def test_an_event_without_a_seat_has_null_parents(ds):
    events = ds.load("events", ["seat", "name", "won", "start_score"])
    assert list(map(str, events.dtypes)) == ["Int8", "category", "boolean", "Int32"]
    assert events.seat.isna().any()
    assert all(events[name].isna().equals(events.seat.isna()) for name in events)


def test_ids_and_names_sort_as_text_and_leave_no_empty_category(ds):
    turns = ds.load("turns", ["game_id", "name"], where={"name": ["NA", "007"]})
    assert list(turns.name.cat.categories) == ["007", "NA"]
    assert list(turns.game_id.cat.categories) == sorted(set(turns.game_id))


def test_names_come_back_as_they_were(ds, csv):
    for dataset in (ds, csv):
        assert set(dataset.load("players", "name").name) == set(NAMES)
        assert set(dataset.sql("SELECT name FROM players").name) == set(NAMES)


def test_batches_hold_whole_games_and_add_up_to_the_load(ds):
    arguments = {"columns": ["game_id", "turn", "name"], "where": {"room": ["houou", None]}}
    first, second = ds.batches("turns", **arguments)
    assert not set(first.game_id) & set(second.game_id)
    assert values(first) + values(second) == values(ds.load("turns", **arguments))


def test_read_gives_what_a_conversion_would(ds, logs):
    arguments = {"columns": ["game_id", "yaku", "points", "name"], "where": {"room": "houou"}}
    assert_frame_equal(etl.read(logs, "yaku", **arguments), ds.load("yaku", **arguments))
    assert_frame_equal(etl.read(logs / "1", "turns"), ds.load("turns", where={"room": "tokujou"}))
    assert_frame_equal(etl.read(logs / "1", "errors"), ds.load("errors"))


def test_read_tells_of_refused_logs(tmp_path):
    (tmp_path / "bad.mjlog").write_text("<html></html>")
    with pytest.raises(etl.LogError, match=r"bad\.mjlog"):
        etl.read(tmp_path, "turns")
    shutil.copy(next(SAMPLE_LOGS.glob("*.xml")), tmp_path)
    with pytest.warns(UserWarning, match=r"1 of the logs .*bad\.mjlog"):
        assert len(etl.read(tmp_path, "games")) == 1
    assert list(etl.read(tmp_path, "errors", where={"code": "not_mjlog"}).code) == ["not_mjlog"]


@pytest.mark.parametrize("table", TABLES)
def test_sql_sees_every_table_alike_in_either_format(ds, csv, table):
    query = f"SELECT * FROM {table}"
    found = ds.sql(query)
    assert_frame_equal(csv.sql(query), found)
    assert found.shape == ds.load(table).shape


def test_sql_joins_with_parameters(ds):
    query = (
        "SELECT sum(points) AS total FROM wins JOIN players USING (game_id, seat) WHERE name = ?"
    )
    expected = ds.load("wins", where={"name": SCRIPT}).points.sum()
    assert ds.sql(query, parameters=[SCRIPT]).total[0] == expected > 0
    with pytest.raises(etl.UsageError, match='Did you mean "turns"'):
        ds.sql("SELECT * FROM turn")


def test_sql_without_its_extra_says_how_to_install_it(ds, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(etl.EtlError, match=r'pip install "\.\[sql\]"'):
        ds.sql("SELECT 1")


MISTAKES = [
    ("turn", None, None, "Did you mean 'turns'"),
    (["turns"], None, None, "Unknown table"),
    ("turns", ["shantn"], None, "Did you mean 'shanten'"),
    ("turns", None, {"rooom": "houou"}, "Did you mean 'room'"),
    ("turns", None, {"room": "houo"}, "Did you mean 'houou'"),
    ("turns", ["player.name"], None, "Did you mean 'players'"),
    ("turns", ["players.nam"], None, "Did you mean 'players.name'"),
    ("turns", ["wins.han"], None, "wins is no parent of turns"),
    ("games", ["name"], None, "column of players, not of games"),
    ("turns", [], None, "columns is empty"),
    ("turns", [3], None, "A column name is a string"),
    ("turns", {"room": "houou"}, None, "where="),
    ("turns", None, "turn > 3", "where is a dict"),
    ("turns", None, {"turn": "3"}, "holds numbers"),
    ("turns", None, {"turn": True}, "holds numbers"),
    ("turns", None, {"turn": (1, 2, 3)}, "give a list"),
    ("turns", None, {"turn": (6, 1)}, "runs backwards"),
    ("turns", None, {"room": ("ippan", "houou")}, "give a list"),
    ("turns", None, {"won": "yes"}, "True or False"),
    ("turns", None, {"name": 7}, "holds text"),
    ("turns", None, {"started_at": "soon"}, "holds times"),
    ("turns", None, {"started_at": 2020}, "holds times"),
]


@pytest.mark.parametrize(("table", "columns", "where", "message"), MISTAKES)
def test_a_mistake_is_named_before_anything_is_read(ds, table, columns, where, message):
    with pytest.raises(etl.UsageError, match=message):
        ds.batches(table, columns, where=where)
    with pytest.raises(etl.UsageError, match=message):
        etl.read(SAMPLE_LOGS, table, columns, where=where)


def test_a_table_or_a_dataset_that_is_not_there(logs, tmp_path):
    etl.convert(logs / "0", tmp_path / "few", tables="turns", workers=1, quiet=True)
    with pytest.raises(etl.DatasetError, match="--tables default,waits"):
        etl.load(tmp_path / "few", "waits")
    with pytest.raises(etl.DatasetError, match="no table 'players'"):
        etl.load(tmp_path / "few", "turns", ["name"])
    with pytest.raises(etl.DatasetError, match="is not a dataset"):
        etl.load(logs, "turns")


def test_a_load_that_cannot_fit_says_so_first(ds, monkeypatch):
    size = ds.load("turns").memory_usage(deep=True).sum()
    monkeypatch.setattr(dataset_module, "available_memory", lambda: size)
    with pytest.raises(etl.DatasetError, match=r"6,993 rows of turns needs about .*batches"):
        ds.load("turns")
    assert len(ds.load("turns", ["turn", "shanten"])) == 6993
    assert len(ds.load("turns", where={"turn": 1})) > 0
    assert sum(map(len, ds.batches("turns"))) == 6993
    monkeypatch.setattr(dataset_module, "available_memory", lambda: 3 * size)
    assert len(ds.load("turns")) == 6993


def test_free_memory_heeds_a_container_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_PROC", tmp_path)
    monkeypatch.setattr(memory, "_CGROUP", tmp_path)
    (tmp_path / "meminfo").write_text("MemTotal: 900 kB\nMemAvailable: 500 kB\n")
    (tmp_path / "memory.stat").write_text("anon 1000\nfile 5000\n")
    (tmp_path / "memory.max").write_text("max\n")
    assert memory.available_memory() == 512_000
    (tmp_path / "memory.max").write_text("9000\n")
    assert memory.available_memory() == 8000


def test_a_dataset_shows_its_tables(ds):
    assert set(ds.tables) == set(TABLES)
    assert "6,993 rows" in repr(ds)
    page = ds._repr_html_()
    assert "<b>turns</b></td><td>6,993" in page
    assert "it&#x27;s" in page
