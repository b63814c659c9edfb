"""Choosing the game and the place, from Python and from the command line."""

import base64
import json
import shutil
import zipfile
import zlib

import pandas as pd
import pytest
from lxml import html

import etl
from etl.cli import main
from tests.logs import edit_table
from tests.paths import SAMPLE_LOGS

LOG, OTHER = sorted(SAMPLE_LOGS.glob("*3p*.xml"))[:2]
KEYS = ["game_id", "round_index", "event_index"]
LOG_ID = "2031010100gm-00b9-0000-0123abcd"


def data_of(replay):
    """Of the page, and of its first game."""
    data = json.loads(html.fromstring(replay.html).get_element_by_id("data").text)
    games = json.loads(zlib.decompress(base64.b64decode(data["packedGames"])))
    return data | {"games": games} | games[0]


def start_of(replay):
    data = data_of(replay)
    start = data["start"]
    steps = data["rounds"][start["round"]]["steps"]
    return start, next((step for step in steps if step["event"] == start["event"]), steps[0])


@pytest.fixture(scope="module")
def expected():
    return etl.view(LOG)


def test_every_source_gives_the_same_page(expected, samples, tmp_path):
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        for log in (LOG, OTHER):
            archive.write(log, f"inside/{log.name}")
    etl.convert([LOG, OTHER], tmp_path / "csv", format="csv", workers=1, quiet=True)
    for source in (samples, samples.path, tmp_path / "csv", tmp_path / "logs.zip", [OTHER, LOG]):
        for game in (LOG.name, expected.game_id):
            assert etl.view(source, game=game).html == expected.html, (source, game)


def test_a_log_id_may_stand_in_a_link(tmp_path):
    shutil.copy(LOG, tmp_path / f"{LOG_ID}&tw=1.mjlog")
    shutil.copy(OTHER, tmp_path)
    replay = etl.view(tmp_path, game=f"?log={LOG_ID}&tw=2")
    assert replay.game_id == LOG_ID
    assert data_of(replay)["title"].endswith("2031-01-01")


def test_it_opens_from_the_seat_that_saved_the_log_unless_told_otherwise(tmp_path):
    log = shutil.copy(LOG, tmp_path / f"{LOG_ID}&tw=2.mjlog")
    etl.convert(log, tmp_path / "data", workers=1, quiet=True)

    def seat_of(*arguments, **options):
        return data_of(etl.view(*arguments, **options))["start"]["seat"]

    assert seat_of(log) == seat_of(tmp_path / "data") == seat_of(log, {"round_index": 1}) == 2
    assert seat_of(log, game=f"?log={LOG_ID}&tw=1") == seat_of(log, {"seat": 1}) == 1
    assert seat_of(log, {"seat": 1}, seat=0) == 0
    assert seat_of(shutil.copy(LOG, tmp_path / f"{LOG_ID}&tw=3.mjlog")) == 0  # three players
    for seat in (3, -1, "1", True):
        with pytest.raises(etl.UsageError, match="seat"):
            etl.view(log, seat=seat)
    out = tmp_path / "game.html"
    assert main(["view", str(log), "--seat", "1", "--hide-hands", "-o", str(out)]) == 0
    assert out.read_bytes().decode() == etl.view(log, seat=1, hide_hands=True).html


def test_copies_and_other_files_do_not_make_a_folder_ambiguous(expected, tmp_path):
    for name in ("a.xml", "b.xml"):
        shutil.copy(LOG, tmp_path / name)
    (tmp_path / "README.txt").write_text("My games")
    assert etl.view(tmp_path).game_id == expected.game_id


@pytest.mark.parametrize(
    "as_row",
    [
        lambda rows: rows,
        lambda rows: rows.iloc[0],
        lambda rows: next(rows.itertuples()),
        lambda rows: rows.iloc[0].to_dict(),
        lambda rows: rows[["game_id", "round_index", "seat", "turn"]].iloc[0],
        lambda rows: rows.set_index(KEYS),
        lambda rows: rows.set_index(KEYS).iloc[0],
        lambda rows: next(rows.set_index(KEYS).itertuples()),
        lambda rows: rows.set_index("game_id").iloc[0],
        lambda rows: rows.set_index(KEYS[:0:-1])[["game_id", "seat"]].iloc[0],
        lambda rows: rows.set_index([*KEYS[:2], "seat", "turn"])[["shanten"]].iloc[0],
        lambda rows: rows.set_index(["turn", "seat", *KEYS[:2]])[["discard"]].iloc[0],
        lambda rows: rows.set_index(["shanten", "ukeire"]).iloc[0],
    ],
    ids=[
        "frame",
        "series",
        "tuple",
        "dict",
        "by turn",
        *(f"index {number}" for number in range(8)),
    ],
)
def test_it_opens_at_a_row_of_turns(samples, as_row):
    rows = samples.load("turns", where={"round_index": 1, "seat": 2, "turn": 4}).tail(1)
    row = rows.iloc[0]
    replay = etl.view(samples, as_row(rows))
    start, step = start_of(replay)
    assert replay.game_id == row.game_id
    assert start == {"round": 1, "event": row.event_index, "seat": 2}
    assert (step["type"], step["seat"], step["tile"]) == ("discard", 2, row.discard)


def test_rows_of_other_tables_open_where_they_happened(samples):
    def opened(table, **where):
        row = samples.load(table, where=where).iloc[-1]
        return row, *start_of(etl.view(samples, row))

    call, _, step = opened("calls", type="pon")
    assert (step["type"], step["tile"]) == ("pon", call.tile)
    second_ron, _, step = opened("wins", num_winners=2)
    assert (step["seat"], step["type"]) == (second_ron.seat, "ron")
    assert opened("rounds", result="exhaustive")[2]["type"] == "no_win"
    assert opened("events", type="no_win")[2]["type"] == "no_win"
    assert opened("players", seat=2)[1] == {"round": 0, "event": 0, "seat": 2}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("fp-0", "Name a game with game="),
        (3, "A row is a Series"),
        (pd.DataFrame({"round_index": [0] * 201}), r"1 to 200 rows, not 201. Try rows.head\(200"),
        (pd.DataFrame({"round_index": []}), "1 to 200 rows, not 0"),
        ([{"round_index": 0}, {"round_index": 99}], "round_index is 99, not from 0 to"),
        ([{"round_index": 0}, {"game_id": LOG_ID}], "have no game_id"),
        ({"shanten": 1}, "does not say where it is"),
        ({"event_index": 60}, "Load round_index too"),
        ({"round_index": 0, "turn": 1}, "Load seat too"),
        ({"round_index": 1.5}, "not a whole number"),
        ({"round_index": [1, 2]}, "not a whole number"),
        ({"round_index": 99}, "round_index is 99, not from 0 to"),
        ({"round_index": 0, "event_index": 999}, "event_index is 999"),
        ({"round_index": 0, "seat": 0, "turn": 50}, "turn is 50, not from 1 to"),
        (pd.Series({"han": 1}, name=(70, 9000)), "Pass a DataFrame of one row"),
        ({"seat": 3}, "seat is 3, not from 0 to 2"),
    ],
)
def test_a_row_that_leads_nowhere_is_explained(row, message):
    with pytest.raises(etl.UsageError, match=message):
        etl.view(LOG, row)


def test_a_game_that_cannot_be_told_is_explained(samples, expected):
    for source in (samples, SAMPLE_LOGS):
        with pytest.raises(etl.UsageError, match=r"more than one game .* --game"):
            etl.view(source)
        with pytest.raises(etl.UsageError, match="Load game_id too"):
            etl.view(source, {"round_index": 0})
        for game in (LOG_ID, "fp-00", LOG.name[1:]):
            with pytest.raises(etl.UsageError, match=f"There is no game '{game}'"):
                etl.view(source, game=game)
    with pytest.raises(etl.UsageError, match="leave out game="):
        etl.view(samples, {"game_id": expected.game_id}, game=LOG.name)
    with pytest.raises(etl.UsageError, match="only input"):
        etl.view([samples.path, LOG])


def test_a_cut_off_log_shows_its_finished_rounds_unless_that_is_declined(expected, tmp_path):
    text = LOG.read_text()
    (tmp_path / "cut.xml").write_text(text[: text.rindex("<INIT") + 30])
    with pytest.raises(etl.LogError, match=r"cut\.xml: truncated"):
        etl.view(tmp_path / "cut.xml", keep_partial=False)
    partial = data_of(etl.view(tmp_path / "cut.xml"))
    assert partial["rounds"] == data_of(expected)["rounds"][:-1]
    assert partial["title"].endswith("unfinished")


def test_a_row_reads_only_the_part_that_holds_its_game(expected, tmp_path):
    etl.convert(LOG, tmp_path, workers=1, quiet=True)
    own_files = set(tmp_path.rglob("*.parquet"))
    etl.convert(OTHER, tmp_path, workers=1, quiet=True)
    other_files = set(tmp_path.rglob("*.parquet")) - own_files
    assert len(other_files) >= 7
    for path in other_files:
        path.write_bytes(bytes(path.stat().st_size))
    assert etl.view(tmp_path, {"game_id": expected.game_id}).game_id == expected.game_id


def test_rows_without_their_dataset_ask_for_it(samples):
    turns = samples.load("turns", where={"turn": 17})
    for given in (turns, turns.iloc[0], next(turns.itertuples())):
        with pytest.raises(etl.UsageError, match="Give the dataset"):
            etl.view(given, turns.iloc[0])
    with pytest.raises(etl.UsageError, match="Give the dataset"):
        etl.review(turns, seat=0)


def test_a_dataset_without_events_says_what_it_lacks(tmp_path):
    etl.convert(LOG, tmp_path / "out", tables="turns", workers=1, quiet=True)
    with pytest.raises(etl.DatasetError, match="has no table 'rounds'"):
        etl.view(tmp_path / "out")


@pytest.mark.parametrize("table", ["players", "rounds", "player_rounds", "wins", "events"])
def test_a_dataset_with_a_row_taken_out_is_refused(tmp_path, table):
    etl.convert(LOG, tmp_path / "out", workers=1, quiet=True)
    edit_table(
        tmp_path / "out", table, lambda rows: rows.filter([at != 1 for at in range(len(rows))])
    )
    with pytest.raises(etl.DatasetError, match="edited"):
        etl.view(tmp_path / "out")


def test_the_command_writes_the_page(expected, samples, tmp_path, capsys):
    out = tmp_path / "game.html"
    assert main(["view", str(samples.path), "--game", expected.game_id, "-o", str(out)]) == 0
    assert out.read_bytes().decode() == expected.html
    assert capsys.readouterr().out == f"{out}: replay of {expected.game_id}\n"


@pytest.mark.parametrize(
    ("source", "out", "message"),
    [
        ("absent.xml", "game.html", "absent.xml"),
        ("notes.txt", "game.html", "notes.txt: not_mjlog"),
        ("empty", "game.html", "No game was found in"),
        ("game.xml", "absent/game.html", "cannot be written"),
        ("game.xml", "empty", "cannot be written"),
        ("game.xml", "game.xml", "is the input"),
    ],
)
def test_the_command_fails_clearly_and_writes_nothing(tmp_path, capsys, source, out, message):
    shutil.copy(LOG, tmp_path / "game.xml")
    (tmp_path / "notes.txt").write_text("Not a log")
    (tmp_path / "empty").mkdir()
    assert main(["view", str(tmp_path / source), "-o", str(tmp_path / out)]) == 2
    assert message in capsys.readouterr().err
    assert {path.name for path in tmp_path.rglob("*")} == {"game.xml", "notes.txt", "empty"}
    assert (tmp_path / "game.xml").read_bytes() == LOG.read_bytes()
