"""What an mjai log says of its game, and what our own export keeps of one."""

import json
import re
from urllib.parse import quote

import pytest

import etl
from etl.cli import main
from etl.export import mjai as export
from etl.formats.mjai.read import read
from etl.mahjong.events import PENALTY
from tests.formats.other import as_json, as_mjai, differences, dumped, events_of, lines_of
from tests.logs import FOUR, THREE, Tables, convert, refusal_of, write_logs


def sketch_with(start, log=FOUR):
    return read(lines_of([{"type": "start_game", **start}, *events_of(as_mjai(log))[1:]]).encode())


@pytest.mark.parametrize(
    ("start", "east_only"),
    [
        ({}, None),
        ({"gametype": "tonpu"}, True),
        ({"gametype": "tonnan"}, False),
        ({"gametype": "one_kyoku"}, None),
        ({"kyoku_first": 4.0}, True),
        ({"kyoku_first": "4"}, True),
        ({"kyoku_first": 0.0}, False),
        ({"kyoku_first": False}, None),
        ({"majsoul": {"game_length": "east"}}, True),
        ({"majsoul": {}, "kyoku_first": 4}, True),
    ],
)
def test_the_length(start, east_only):
    assert sketch_with(start).east_only is east_only


@pytest.mark.parametrize(
    ("start", "site"),
    [
        ({}, None),
        ({"majsoul": {}}, "majsoul"),
        ({"site": "tenhou"}, "tenhou"),
        ({"site": []}, None),
    ],
)
def test_the_site(start, site):
    assert sketch_with(start).site == site


def test_a_mahjong_soul_id_gives_the_date():
    start = {"majsoul": {"uuid": "240131-01234567-89ab-cdef-0123-456789abcdef"}}
    assert str(sketch_with(start).date) == "2024-01-31"


def turned(events, by):
    players = len(events[0]["names"])
    for event in events:
        for key, value in event.items():
            if key in ("actor", "target", "oya"):
                event[key] = (value + by) % players
            elif key in ("names", "scores", "deltas", "tehais", "final_points"):
                event[key] = value[-by:] + value[:-by]
    return events


@pytest.mark.parametrize(("log", "by"), [(FOUR, 1), (FOUR, 3), (THREE, 2)], ids=range(3))
def test_any_seat_may_deal_first(log, by):
    found, expected = Tables(lines_of(turned(events_of(as_mjai(log)), by))), Tables(log)
    assert differences(found.arrow, expected.arrow) == []
    columns = ["name", "placement", "final_points"]
    assert found.players[columns].equals(expected.players[columns])


def test_the_first_dealer_does_not_change():
    events = events_of(as_mjai(FOUR))
    second = [event for event in events if event["type"] == "start_kyoku"][1]
    second["oya"] ^= 1
    assert "is not the dealer of this round" in refusal_of(lines_of(events)).message


@pytest.mark.parametrize("reason", ["Error: Illegal Action by Player 1", "chombo"])
def test_a_penalty_is_read_and_written(reason):
    penalty = {"type": "ryukyoku", "reason": reason, "deltas": [4000, -8000, 2000, 2000]}
    text = lines_of([*events_of(as_mjai(FOUR))[:5], penalty, {"type": "end_kyoku"}])
    [ending] = read(text.encode()).rounds[0].endings
    assert (ending.result, ending.deltas) == (PENALTY, penalty["deltas"])
    [again] = export.texts(Tables(text, keep_partial=True).arrow)
    assert events_of(again)[5] == penalty | {"reason": "chombo"}


@pytest.mark.parametrize("log", [FOUR, THREE], ids=["four", "three"])
def test_a_review_takes_the_site_from_its_split_logs(log):
    events = [{k: v for k, v in event.items() if k != "site"} for event in events_of(as_mjai(log))]
    review = {"split_logs": [{"rule": {"disp": "玉の間南喰赤"}}], "mjai_log": events}
    assert read(json.dumps(review).encode()).site == "majsoul"


@pytest.mark.parametrize("encoding", ["cp1252", "gbk", "cp932"])
@pytest.mark.parametrize("spelt", [as_mjai, lambda log: dumped(as_json(log))], ids=["mjai", "json"])
def test_no_encoding_is_guessed(spelt, encoding):
    name = "Renée" if encoding != "cp932" else "東風"
    text = spelt(re.sub('n0="[^"]*"', f'n0="{quote(name)}"', FOUR))
    assert "save it as UTF-8" in refusal_of(text.encode(encoding, "replace")).message
    for marked in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert Tables(text.encode(marked)).players["name"][0] == name


def exported_and_converted(logs, folder):
    convert(logs, folder / "first", keep_partial=True)
    assert main(["export", "mjai", str(folder / "first"), "-o", str(folder / "mjai")]) == 0
    convert(folder / "mjai", folder / "second", keep_partial=True)
    columns = ["site", "length", "complete", "num_rounds", "final_score", "final_points"]
    first, second = (
        etl.load(folder / name, "players", ["play_id", "seat", *columns]).sort_values(
            ["play_id", "seat"], ignore_index=True
        )
        for name in ("first", "second")
    )
    assert first.equals(second)
    return second


def test_a_game_keeps_its_site_length_and_points(tmp_path):
    room = {"ref": "240101-01234567-89ab-cdef-0123-456789abcdef"}
    games = [as_json(log) | room for log in (FOUR, THREE)]
    games[0]["sc"][1::2] = 1.5, -2.5, 3.5, -2.5  # a private room's own uma
    found = exported_and_converted(write_logs(tmp_path / "logs", map(dumped, games)), tmp_path)
    assert set(found["site"]) == {"majsoul"} and 3.5 in found["final_points"].tolist()


@pytest.mark.parametrize("rounds", [1, 4])
def test_an_unfinished_game_stays_unfinished(rounds, tmp_path):
    cut = [log[: [*re.finditer("<INIT", log)][rounds].end()] for log in (FOUR, THREE)]
    found = exported_and_converted(write_logs(tmp_path / "logs", cut), tmp_path)
    assert not found["complete"].any() and set(found["num_rounds"]) == {rounds}
    assert not any("end_game" in path.read_text() for path in (tmp_path / "mjai").iterdir())
