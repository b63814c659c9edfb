"""Loading, against pandas reading and merging the same files with no help from us."""

import datetime as dt
import mmap
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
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
    theirs = plain(ds, table)
    assert list(map(str, loaded.dtypes)) == list(map(str, theirs.dtypes))
    assert loaded.astype(object).equals(theirs.astype(object))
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


FEBRUARY = pd.Timestamp("2031-02-01", tz="Asia/Tokyo")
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
    ({"rate": (1500, None), "waits": None}, lambda t: t.waits.isna() & (t.rate >= 1500)),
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
    ({"date": "2031-01"}, lambda t: t.started_at < FEBRUARY),
    ({"date": (dt.date(2031, 2, 1), None)}, lambda t: t.started_at >= FEBRUARY),
    ({"year": 2031}, lambda t: t.started_at.notna()),
    ({"year": None}, lambda t: t.started_at.isna()),
    ({"room": ("tokujou", None)}, lambda t: t.room.isin(["tokujou", "houou"])),
    ({"safety": (None, "half_suji")}, lambda t: t.safety.isin(["non_suji", "half_suji"])),
    ({"discard": "5p"}, lambda t: t.discard.isin(["5p", "0p"])),
    ({"discard": "0p"}, lambda t: t.discard == "0p"),
    ({"waits": "41m"}, lambda t: t.waits == "1m4m"),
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


@pytest.mark.parametrize(("where", "mask"), FILTERS, ids=[" ".join(where) for where, _ in FILTERS])
def test_the_files_of_a_where_hold_all_its_games(ds, wide_turns, where, mask):
    games = pd.concat(map(pd.read_parquet, ds.files("games"))).game_id.astype(str)
    assert set(games) == set(wide_turns.game_id)
    listed = pd.concat(
        pd.read_parquet(path, columns=["game_id"]) for path in ds.files("turns", where)
    )
    assert set(wide_turns[mask(wide_turns).fillna(False).astype(bool)].game_id) <= set(
        listed.game_id
    )


def test_the_manifest_alone_rules_parts_out(ds):
    games = ds.load("games")
    dated, last = games.dropna(subset="date").iloc[0], games.iloc[-1]
    for where in (
        {"game_id": last.game_id},
        {"fingerprint": [dated.fingerprint]},
        {"room": "houou"},
        {"date": dated.date},
        {"started_at": dated.started_at},
    ):
        assert len(ds.files("turns", where)) == 1 < len(ds.files("turns")), where
    assert ds.files("turns", {"year": 2020}) == []


@pytest.mark.parametrize("table", ["games", "turns", "wins", "errors"])
def test_arrow_gives_the_rows_of_the_manifests_files(ds, csv, table, tmp_path):
    copy = shutil.copytree(ds.path, tmp_path / "copy")
    shutil.copy(next(copy.glob(f"{table}/*")), copy / table / "part-000099.parquet")
    for dataset in (etl.Dataset(copy), csv):
        assert values(dataset.arrow(table).to_table().to_pandas()) == values(ds.load(table))


def test_a_five_matches_a_red_one_in_sets_and_actions(ds):
    calls = ds.load("calls", ["tiles"]).tiles
    red = calls[calls.str.contains("0")].iloc[0]
    for tiles, spellings in ((red, {red}), (red.replace("0", "5"), {red, red.replace("0", "5")})):
        assert len(ds.load("calls", where={"tiles": tiles})) == calls.isin(spellings).sum()
    actions = ds.load("decisions", ["action"], where={"action": "discard:5p"}).action
    assert set(actions) == {"discard:5p", "discard:0p"}


@pytest.mark.parametrize(
    ("table", "column"),
    [("rounds", "dora_indicators"), ("turns", "river"), ("turns", "melds"), ("decisions", "legal")],
)
def test_a_five_matches_a_red_one_in_sequences_and_melds(ds, csv, table, column):
    texts = ds.load(table, [column])[column].dropna()
    red = texts[texts.str.contains("0")].iloc[0]
    plain, other = red.replace("0", "5"), texts[~texts.str.contains("[05]")].iloc[0]
    expected = texts[texts.str.replace("0", "5").isin([plain, other])]
    for dataset in (ds, csv):
        found = dataset.load(table, [column], where={column: [plain, other]})[column]
        assert list(found) == list(expected)
    assert ds.load(table, [column], where={column: red})[column].str.contains("0").all()


def test_a_year_is_japans(tmp_path):
    (tmp_path / "logs").mkdir()
    sample = next(SAMPLE_LOGS.glob("*4p-east*.xml"))
    shutil.copy(sample, tmp_path / "logs" / "2031010101gm-00e1-0000-00000001.xml")
    etl.convert(tmp_path / "logs", tmp_path / "data", quiet=True)
    for column in ("started_at", "date"):
        found = [
            len(etl.load(tmp_path / "data", "games", where={column: y})) for y in ("2030", "2031")
        ]
        assert found == [0, 1]


def test_games_without_a_date_do_not_drop_out_unsaid(ds, sample_dataset, caplog):
    for where in ({"started_at": "2031"}, {"date": ("2020", None)}, {"year": 2031}):
        caplog.clear()
        games = ds.load("games")
        ds.load("turns", ["turn"], where=where)
        assert f"{games.date.isna().sum()} of {len(games)} games have no" in caplog.text
        with pytest.raises(etl.UsageError, match="no game here has one"):
            etl.load(sample_dataset, "turns", where=where)


def test_types_do_not_depend_on_the_rows(ds):
    columns = ["turn", "tsumogiri", "discard", "hand", "riichi_turn", "name", "room", "started_at"]
    types = ["int32", "bool", "category", "str", "Int32", "category", "category"]
    whole = ds.load("turns", columns)
    assert list(map(str, whole.dtypes)) == [*types, "datetime64[us, Asia/Tokyo]"]
    for where in ({"turn": 99}, {"turn": []}, {"game_id": "absent"}, {"room": None, "turn": 1}):
        some = ds.load("turns", columns, where=where)
        assert list(map(str, some.dtypes)) == list(map(str, whole.dtypes))
        assert list(some.room.cat.categories) == ["ippan", "joukyuu", "tokujou", "houou"]
        assert list(some.discard.cat.categories) == list(whole.discard.cat.categories)


def test_an_event_without_a_seat_has_null_parents(ds):
    events = ds.load("events", ["seat", "name", "won", "start_score"])
    assert list(map(str, events.dtypes)) == ["Int8", "category", "boolean", "Int64"]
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
    ("turns", None, {"outcome": ("ron", "tsumo")}, "give a list"),
    ("turns", None, {"name": ("A", "B")}, r"give a list: \['A', 'B'\]"),
    ("turns", None, {"game_id": ("2020", "2021")}, "give a list"),
    ("wins", None, {"limit_name": ("baiman", "mangan")}, "runs backwards"),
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


def test_running_out_of_memory_is_not_blamed_on_a_file(ds, monkeypatch):
    def fail(*_):
        raise pa.ArrowMemoryError("malloc of size 64 failed")

    monkeypatch.setattr("etl.store.files.checksums.read_whole", fail)
    with pytest.raises(etl.DatasetError, match=r"^Loading turns ran out of memory"):
        ds.load("turns")


def test_free_memory_heeds_a_container_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_PROC", tmp_path)
    monkeypatch.setattr(memory, "_CGROUP", tmp_path)
    (tmp_path / "meminfo").write_text("MemTotal: 900 kB\nMemAvailable: 500 kB\n")
    (tmp_path / "memory.stat").write_text("anon 1000\nfile 5000\n")
    (tmp_path / "memory.max").write_text("max\n")
    assert memory.available_memory() == 512_000
    (tmp_path / "memory.max").write_text("9000\n")
    assert memory.available_memory() == 8000
    (tmp_path / "self").mkdir()
    (tmp_path / "self/limits").write_text("Max address space  7000  unlimited  bytes\n")
    (tmp_path / "self/statm").write_text("1 0 0\n")
    assert memory.available_memory() == max(7000 - mmap.PAGESIZE, 0)


def test_a_dataset_shows_its_tables(ds):
    assert set(ds.tables) == set(TABLES)
    assert "6,993 rows" in repr(ds)
    page = ds._repr_html_()
    assert "<b>turns</b></td><td>6,993" in page
    assert "it&#x27;s" in page
