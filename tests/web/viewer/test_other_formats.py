"""Games that come as Tenhou's JSON or as mjai, those of Mahjong Soul among them."""

import json

import pytest

import etl
from tests.browsers import PHONE
from tests.formats.other import as_json, as_mjai, dumped
from tests.logs import FOUR, THREE
from tests.scripted import Script
from tests.web.viewer.fit import check_fit
from tests.web.viewer.test_view import LOG_ID, data_of

MAJSOUL = {"ref": "240101-01234567-89ab-cdef-0123-456789abcdef", "dan": ["雀士★1"] * 4}


def saved(path, text):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def endings_of(replay):
    return [round_["ending"] for round_ in data_of(replay)["rounds"]]


def test_a_game_is_one_game_in_all_its_formats_and_mjlog_is_shown(tmp_path):
    logs = {"a.jsonl": as_mjai(FOUR), "b.xml": FOUR, "c.json": dumped(as_json(FOUR))}
    replays = [etl.view(saved(tmp_path / name, text)) for name, text in logs.items()]
    assert endings_of(replays[0]) == endings_of(replays[1]) == endings_of(replays[2])
    assert etl.view(tmp_path).html == replays[1].html


def test_the_copy_shown_and_its_id_are_those_that_a_conversion_keeps(tmp_path):
    (logs := tmp_path / "logs").mkdir()
    saved(logs / f"{LOG_ID}.jsonl", as_mjai(THREE))
    saved(logs / "cut.xml", THREE[: THREE.rindex("<INIT") + 30])
    saved(logs / "whole.xml", THREE)
    etl.convert(logs, tmp_path / "data", keep_partial=True, workers=1, quiet=True)
    expected = etl.view(tmp_path / "data")
    assert expected.game_id == LOG_ID
    assert etl.view(logs).html == etl.view(logs, game=LOG_ID).html == expected.html
    assert etl.view(tmp_path / "data", game=str(logs / "whole.xml")).html == expected.html


def test_what_a_log_does_not_say_is_not_shown(open_replay, tmp_path):
    events = [json.loads(line) for line in as_mjai(FOUR).splitlines()]
    bare = [{"type": "start_game"}, *events[1:-1], {"type": "end_game"}]
    log = saved(tmp_path / "bare.jsonl", "\n".join(map(json.dumps, bare)))
    assert etl.read(log, "players")["final_points"].isna().all()
    tab = open_replay(etl.view(log).html, "round=99&event=999")
    assert [row["change"] for row in tab.read()["result"]["rows"]] == [None] * 4


def test_a_game_is_found_in_a_file_of_many_and_by_the_id_inside_it(tmp_path):
    many = saved(tmp_path / "games.jsonl", as_mjai(FOUR) + as_mjai(THREE))
    with pytest.raises(etl.UsageError, match="such as 1 or 2"):
        etl.view(many)
    assert len(data_of(etl.view(many, game="2"))["players"]) == 3
    saved(tmp_path / "saved.json", dumped(as_json(THREE) | {"ref": LOG_ID}))
    assert etl.view(tmp_path, game=LOG_ID).game_id == LOG_ID


@pytest.mark.parametrize("rounds", [1, 2])
def test_json_that_holds_only_some_rounds_shows_them(tmp_path, rounds):
    whole = as_json(FOUR)
    part = {"name": whole["name"], "rule": whole["rule"], "log": whole["log"][1:][:rounds]}
    replays = [etl.view(saved(tmp_path / "game.json", dumped(log))) for log in (whole, part)]
    assert endings_of(replays[1]) == endings_of(replays[0])[1:][:rounds]


def test_a_triple_ron_that_pays_fits_a_phone(open_replay, tmp_path):
    waiting = ("23m456p789p234s99s", "23m123p567s789s88p", "23m234p123s345s77p")
    script = Script(dict(enumerate(["111z222z333z55z66z", *waiting])), "0=1m")
    for seat in (1, 2, 3):
        script.win(seat, {"pinfu": 1}, 30, 1000, [-1000, *(1000 * (s == seat) for s in (1, 2, 3))])
    log = saved(tmp_path / "game.json", dumped(as_json(script.log()) | MAJSOUL))
    tab = open_replay(etl.view(log, {"round_index": 0}).html, size=PHONE)
    card = tab.read()["result"]
    assert (card["title"], [win["seat"] for win in card["wins"]]) == ("Triple ron", [1, 2, 3])
    assert [row["change"] for row in card["rows"]] == [-3000, 1000, 1000, 1000]
    check_fit(tab.run("readLayout()"), PHONE)
    assert "Mahjong Soul" in tab.page.text_content("#title")
    assert tab.page.locator(".who small").all_text_contents() == [""] * 4  # no dan, no rate


def test_a_double_yakuman_counts_twice(open_replay, tmp_path):
    pons = " ".join(f"0={n}z 1pon:{n}{n}z 1-{n}m 2={n}p 3={n}p" for n in (1, 2, 3))
    script = Script({1: "112233445z1234m"}, f"{pons} 0=4z 1pon:44z 1-4m 2=9p 3=9p 0=9p 1+5z")
    yaku, payments = {"tsuuiisou": None, "daisuushii": None}, [-80000, 96000, -8000, -8000]
    script.win(1, yaku, 40, 96000, payments, limit=5, pao=0)
    log = saved(tmp_path / "game.json", dumped(as_json(script.log()) | MAJSOUL))
    (win,) = open_replay(etl.view(log, {"round_index": 0}).html).read()["result"]["wins"]
    assert (win["limit"], win["points"], win["honba"]) == ("Yakuman ×3", 96000, None)
