"""Tenhou's JSON and mjai, in their dialects, made from games whose mjlog we have."""

import json
import re
from urllib.parse import quote

import pyarrow.parquet as pq
import pytest

import etl
from etl.formats.splitting import split_games
from etl.mahjong import sites
from etl.mahjong.identity import LOG_FORMATS
from etl.tables.played import REPLAY_TABLES, played_of
from tests.formats.other import as_json, as_mjai, differences, dumped, events_of, lines_of
from tests.logs import (
    FOUR,
    SAMPLES,
    THREE,
    Tables,
    convert,
    made_up_id,
    refusal_of,
    sample_with,
    write_logs,
)
from tests.scripted import Script

PINFU = "23m456p789p234s99s"  # waits on 1m and 4m
MAJSOUL = {"ref": "240101-01234567-89ab-cdef-0123-456789abcdef"}
WITH_URA = sample_with('yaku="[^"]*53,[1-9]')
EVERY_TABLE = ("turns", "calls", "wins", "yaku", "rounds", "player_rounds", "decisions", "waits")


def differing(text, log, **options):
    return differences(Tables(text).arrow, Tables(log).arrow, **options)


@pytest.mark.parametrize("log", [THREE, FOUR, sample_with("<DORA")], ids=["3", "4", "kan"])
def test_every_format_gives_the_same_tables(log):
    for text, log_format in ((as_mjai(log), "mjai"), (dumped(as_json(log)), "tenhou_json")):
        tables = Tables(text)
        assert differences(tables.arrow, Tables(log).arrow, EVERY_TABLE) == []
        assert tables.games[["log_format", "complete"]].values.tolist() == [[log_format, True]]
        assert set(tables.wins["scored_by"]) == {"engine"}
        assert tables.players["final_points"].equals(Tables(log).players["final_points"])


def without(*keys, of=None):
    return lambda events: [
        {k: v for k, v in event.items() if k not in keys or of not in (None, event["type"])}
        for event in events
    ]


def dealt_by_haipai(events):
    for event in events:
        hands = event.pop("tehais", [])
        yield event
        yield from ({"type": "haipai", "actor": s, "pais": hand} for s, hand in enumerate(hands))


def delayed(type_):
    def delay(events):
        for at in reversed(range(len(events))):
            if events[at]["type"] == type_ and events[at + 1]["type"] in ("dahai", "pon", "chi"):
                events[at : at + 2] = events[at + 1], events[at]
        return events

    return delay


DIALECTS = {
    "no payments": without("deltas"),
    "no start scores": without("scores", "kyotaku", of="start_kyoku"),
    "no targets": without("target"),
    "no rules": without("kyoku_first", "aka_flag"),
    "no acceptance": lambda events: [e for e in events if e["type"] != "reach_accepted"],
    "no end_kyoku": lambda events: [e for e in events if e["type"] != "end_kyoku"],
    "late acceptance": delayed("reach_accepted"),
    "late indicator": delayed("dora"),
    "haipai": dealt_by_haipai,
    "chatter": lambda events: [{"type": "hello"}, *({**e, "meta": {"q": [1]}} for e in events)],
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_mjais_dialects(dialect):
    log = sample_with('GO type="[08]".*<DORA')
    assert differing(lines_of(DIALECTS[dialect](events_of(as_mjai(log)))), log) == []


def test_three_players_may_have_a_dummy_seat_and_nukidora():
    events = events_of(as_mjai(THREE))
    for event in events:
        if event["type"] == "kita":
            event.update(type="nukidora", pai=None)
        for key, dummy in (("tehais", ["?"] * 13), ("scores", 0), ("deltas", 0), ("names", "")):
            event.get(key, []).append(dummy)
    assert differing(lines_of(events), THREE) == []


@pytest.mark.parametrize(
    "spelt",
    [
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: json.dumps(events_of(text), indent=2),
        lambda text: lines_of([event] for event in events_of(text)),
        lambda text: json.dumps({"review": {}, "mjai_log": events_of(text)}),
    ],
)
def test_mjais_layouts(spelt):
    assert differing(spelt(as_mjai(FOUR)), FOUR) == []


def addresses(log, spelt=quote):
    whole = as_json(log)
    rounds = ({**whole, "sc": None, "log": [round_]} for round_ in whole["log"])
    return "".join(f"https://tenhou.net/6/#json={spelt(dumped(r))}&ts=0\n" for r in rounds)


@pytest.mark.parametrize("spelt", [quote, str])
def test_addresses_of_rounds_make_a_game(spelt):
    assert differing(addresses(FOUR, spelt), FOUR) == []


@pytest.mark.parametrize(
    "join",
    [
        lambda logs: "".join(map(as_mjai, logs)),
        lambda logs: "".join(as_mjai(log).rstrip() for log in logs),
        lambda logs: "\n".join(dumped(as_json(log)) for log in logs),
        lambda logs: json.dumps(list(map(as_json, logs)), indent=1),
        lambda logs: "".join(map(addresses, logs)),
    ],
)
def test_a_file_may_hold_many_games(join):
    logs = SAMPLES[7:10]
    data = join(logs).encode()
    games = list(split_games([data], 1 << 20))
    assert [differing(game, log) for game, log in zip(games, logs, strict=True)] == [[]] * 3
    limit = max(map(len, games)) + 2
    pieces = [data[at : at + 997] for at in range(0, len(data), 997)]
    assert [g.strip() for g in split_games(pieces, limit)] == [g.strip() for g in games]


def test_a_bad_game_among_many_costs_only_itself(tmp_path):
    first, second, third = (dumped(as_json(log)) for log in SAMPLES[:3])
    logs = write_logs(tmp_path / "logs", [f"{first}\n{second[:900]}\n{third}\n"], "games.jsonl")
    assert convert(logs, tmp_path / "data") == {"converted": 2, "refused": 1}
    assert etl.load(tmp_path / "data", "errors")["source"].item().endswith("games.jsonl/2")


def test_an_array_of_mjai_games_is_refused_with_advice():
    games = [events_of(as_mjai(log)) for log in SAMPLES[:2]]
    assert "each game must begin a line" in refusal_of(json.dumps(games)).message


def test_the_logs_own_yaku_are_kept():
    log = as_json(
        Script({1: PINFU}, "0=1m").win(1, {"pinfu": 1}, 30, 2000, [-2000, 2000, 0, 0]).log()
    )
    log["log"][0][-1][2] += [1, "30符2飜2000点", "平和(1飜)", "役牌:自風牌(1飜)", "裏ドラ(0飜)"]
    tables = Tables(dumped(log))
    assert tables.yaku["yaku"].tolist() == ["pinfu", "jikaze_nan"]
    assert tables.wins[["han", "points", "scored_by", "verified"]].values.tolist() == [
        [2, 2000, "log", False]
    ]
    log["log"][0][-1][2][4:] = ["Pinfu(1飜)"]
    wins = Tables(dumped(log)).wins
    assert wins[["han", "points", "scored_by", "verified"]].values.tolist() == [
        [1, 2000, "engine", False]
    ]


def test_rules_come_from_the_id_or_from_the_play():
    script = Script(
        {1: "234m456p678s3355s"}, "0=3s 1pon:33s 1-2m 2=1z 3=1z 0=1z", bits=15, dora="1p"
    )
    script.play("1+2m 1-3m 2=3m").win(1, {"tanyao": 1}, 30, 1000, [0, 1000, -1000, 0])
    games = Tables(as_mjai(script.log()), made_up_id(lobby="1234")).games.iloc[0]
    assert (games.site, games.lobby, games.red_fives, games.open_tanyao) == (
        "tenhou",
        1234,
        False,
        True,
    )
    plain = lines_of(
        without("aka_flag", "site")(events_of(re.sub(r"(5[mps])r", r"\1", as_mjai(FOUR))))
    )
    games = Tables(plain).games
    assert not games["red_fives"].item() and games[["site", "room"]].isna().all(axis=None)


def in_majsoul(script, **options):
    log = as_json(script.log())
    return Tables(dumped(log | MAJSOUL | {"dan": ["雀士★1"] * 4, "rate": [300] * 4}), **options)


def test_mahjong_soul_pays_a_triple_ron():
    hands = {0: "111z222z333z55z66z", 1: PINFU, 2: "23m123p567s789s88p", 3: "23m234p123s345s77p"}
    script = Script(hands, "0=1m")
    for seat in (1, 2, 3):
        script.win(seat, {"pinfu": 1}, 30, 1000, [-1000, *(1000 * (s == seat) for s in (1, 2, 3))])
    log = as_json(script.log())
    log["log"][0][4:6] = [*log["log"][0][4][1:], 11], [log["log"][0][4][0]]
    log["log"][0][6] = [11]
    tables = Tables(dumped(log | MAJSOUL))
    assert tables.rounds["num_winners"].tolist() == [3] and tables.wins["verified"].all()


def test_mahjong_soul_doubles_some_yakuman_and_limits_pao():
    pons = " ".join(f"0={n}z 1pon:{n}{n}z 1-{n}m 2={n}p 3={n}p" for n in (1, 2, 3))
    script = Script({1: "112233445z1234m"}, f"{pons} 0=4z 1pon:44z 1-4m 2=9p 3=9p 0=9p 1+5z")
    yaku = {"tsuuiisou": None, "daisuushii": None}
    tables = in_majsoul(
        script.win(1, yaku, 40, 96000, [-80000, 96000, -8000, -8000], limit=5, pao=0)
    )
    assert tables.wins[["yakuman", "points", "verified"]].values.tolist() == [[3, 96000, True]]
    assert tables.games["site"].item() == "majsoul"
    assert tables.players[["dan", "rate"]].isna().all(axis=None)
    assert tables.turns[["discard", "tsumogiri"]].values.tolist()[0] == ["1z", False]


def test_mahjong_soul_lets_thirteen_orphans_rob_an_ankan(tmp_path):
    hands = {0: "111z234m234p234s9p", 1: "119m19p19s234567z"}
    script = Script(hands, "0+1z 0ankan:1z", dora="5p")
    log = as_json(script.win(1, {"kokushi": None}, 0, 32000, [-32000, 32000, 0, 0], limit=5).log())
    logs = write_logs(tmp_path / "logs", [dumped(log | MAJSOUL | {"sc": None})])
    convert(logs, tmp_path / "data", tables="all")
    assert etl.load(tmp_path / "data", "decisions")["action"].tolist() == ["ankan:1z", "ron"]
    assert etl.load(tmp_path / "data", "players")["final_points"].tolist() == [-47, 47, 5, -5]
    games = {name: pq.read_table(tmp_path / "data" / name) for name in REPLAY_TABLES}
    assert played_of(games).rounds["rule_set"].tolist() == [sites.MAJSOUL]


@pytest.mark.parametrize("kept", [slice(1, None), slice(0, 2), slice(0, None, 2), slice(2, 3)])
@pytest.mark.parametrize("final_scores", [True, False])
def test_some_of_a_games_rounds_are_truncated(kept, final_scores):
    log = as_json(FOUR)
    log |= {"log": log["log"][kept], "sc": log["sc"] if final_scores else None}
    assert refusal_of(dumped(log)).code == "truncated"
    tables = Tables(dumped(log), keep_partial=True)
    assert not tables.games["complete"].item() and tables.players["final_score"].isna().all()
    scores = Tables(FOUR).player_rounds["score_delta"].to_numpy().reshape(-1, 4)[kept]
    assert tables.player_rounds["score_delta"].tolist() == scores.ravel().tolist()


def test_a_cut_off_mjai_keeps_its_whole_rounds():
    text = as_mjai(FOUR)
    cut = text[: text.rindex("start_kyoku") + 900]
    assert refusal_of(cut).code == "truncated"
    assert len(Tables(cut, keep_partial=True).rounds) == text.count("start_kyoku") - 1


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        (lambda: as_mjai(FOUR).replace('"pai":"1m"', '"pai":"?"'), "not_mjlog", "one seat's view"),
        (lambda: as_mjai(FOUR).replace('"pai":"1m"', '"pai":"1x"'), "malformed", "'1x' is not a"),
        (lambda: as_mjai(FOUR).replace('"pai":"1m"', '"pai"'), "malformed", "broken JSON"),
        (lambda: as_mjai(FOUR).replace('"1m"', '"2m"'), "illegal", "every copy"),
        (lambda: dumped(as_json(FOUR))[:2000], "truncated", "middle of its JSON"),
        (
            lambda: dumped(as_json(FOUR)).replace(" 60,", " 60, 60, 60,", 1),
            "illegal",
            "no order of",
        ),
        (lambda: b"\n\x15.lq.GameDetailRecords\x12\xff", "not_mjlog", "Mahjong Soul's own"),
        (lambda: f"```json\n{as_mjai(FOUR)}```", "malformed", "before the JSON"),
        (lambda: as_mjai(WITH_URA).replace('"reach"', '"reech"'), "malformed", "a type of move"),
        (lambda: '[{"name": ".lq.RecordNewRound"}]', "not_mjlog", "Mahjong Soul's own"),
    ],
)
def test_refusals_name_their_cause(text, code, cause):
    error = refusal_of(text())
    assert error.code == code and cause in error.message


def with_lists(*lists):
    log = as_json(FOUR)
    log["log"] = log["log"][:1]
    for seat, (takes, gives) in enumerate(lists):
        log["log"][0][5 + 3 * seat : 7 + 3 * seat] = takes, gives
    return dumped(log)


def test_a_seat_may_let_one_copy_pass_and_call_the_next():
    moves = "0=1m 1=5z 0pon:55z 0-1m 2pon:11m 2-2z"
    script = Script({0: "1m55z147p147s1234z", 2: "11m2z258p258s6677z"}, moves, dora="9p")
    log = script.run_out().no_win().log()
    assert differing(dumped(as_json(log)), log) == []


def test_endless_lists_are_refused_at_once():
    endless = [11] * 5000, [60] * 5000
    assert "no order of turns" in refusal_of(with_lists(*[endless] * 4), keep_partial=True).message


def test_one_game_in_three_formats_is_stored_once_as_mjlog(tmp_path):
    texts = as_mjai(FOUR), dumped(as_json(FOUR)), FOUR
    for number, (text, log_format) in enumerate(zip(texts, reversed(LOG_FORMATS), strict=True)):
        convert(write_logs(tmp_path / str(number), [text]), tmp_path / "data")
        assert etl.load(tmp_path / "data", "games")["log_format"].tolist() == [log_format]
    assert convert(write_logs(tmp_path / "again", texts), tmp_path / "data") == {"duplicates": 3}


def test_the_feed_and_the_viewer_take_other_formats(tmp_path):
    found = []
    for name, text in (("mjlog", FOUR), ("mjai", as_mjai(FOUR))):
        logs = write_logs(tmp_path / name, [text], f"{made_up_id(lobby='0001')}.txt")
        convert(logs, data := tmp_path / f"{name}-data")
        options = {"batch_size": 64, "shuffle": False}
        split = etl.ml.splits(data)["split"].item()
        found.append([batch["obs"].tobytes() for batch in etl.ml.batches(data, split, **options)])
    assert found[0] and found[0] == found[1]
    assert "<svg" in etl.view(logs).html
