"""The mjai export, read by riichienv and held against the tables."""

import json
from collections import defaultdict
from functools import cache

import pytest
from riichienv import MjaiReplay

import etl
from etl.cli import main
from tests.logs import convert, write_logs
from tests.paths import REAL_LOGS, ROOT, THOROUGH
from tests.scripted import Script

NAMES = {f"{n + 1}z": name for n, name in enumerate("ESWNPFC")} | {f"0{s}": f"5{s}r" for s in "mps"}
TYPES = {"discard": "dahai", "riichi": "reach", "tsumo": "hora", "ron": "hora"}


def log_at(source):
    return (ROOT if source.startswith("sample_logs/") else REAL_LOGS.parent) / source


def export(source, out):
    assert main(["export", "mjai", str(source), "-o", str(out), "--quiet"]) == 0
    return out


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def exported(script, tmp_path):
    [path] = export(write_logs(tmp_path / "logs", [script.log()]), tmp_path / "out").iterdir()
    return lines_of(path)


def in_mjai(action):
    verb, _, text = action.partition(":")
    tiles = [digit + text[-1] for digit in text[:-1]]
    tiles = sorted(NAMES.get(tile, tile) for tile in tiles)
    return TYPES.get(verb, verb), *tiles


@cache
def of_riichienv(text):
    move = json.loads(text)
    if move["type"] in ("chi", "pon"):  # its replay counts the called tile as consumed
        move["consumed"].remove(move["pai"])
    if move["type"] in ("ankan", "kakan"):
        return move["type"], move["consumed"][0][:2]
    tiles = {"dahai": [move.get("pai")], "chi": move.get("consumed"), "pon": move.get("consumed")}
    return move["type"], *sorted(tiles.get(move["type"], []))


def actions_by_round(dataset, where):
    """Less what riichienv omits: nine terminals, a double ron's second winner, and triple ron."""
    columns = ["game_id", "round_index", "seat", "action", "result"]
    rows = etl.load(dataset, "decisions", columns, where=where | {"preempted": False})
    rows = rows[~rows["action"].isin(["pass", "nine_terminals"])]
    omitted = rows.duplicated(["game_id", "round_index", "action"]) | rows["result"].eq(
        "triple_ron"
    )
    rows = rows[~(omitted & rows["action"].eq("ron"))]
    moves, actions = {action: in_mjai(action) for action in etl.ml.ACTIONS}, defaultdict(list)
    for game_id, index, seat, action in zip(*(rows[c].tolist() for c in columns[:4]), strict=True):
        actions[game_id, index].append((seat, moves[action]))
    return actions


@pytest.mark.parametrize(
    ("fixture", "where"),
    [("sample_dataset", {}), ("real_dataset", {"room": ["ippan", "joukyuu", "tokujou", "houou"]})],
)
def test_riichienv_replays_the_same_actions(fixture, where, request, tmp_path):
    dataset = request.getfixturevalue(fixture)
    games = etl.load(dataset, "games", where=where)
    if not THOROUGH:
        games = games[:: len(games) // 200 + 1]
        dataset = tmp_path / "sample"
        convert(list(map(log_at, games["source"])), dataset, tables="default,decisions")
    export(dataset, tmp_path)
    expected = actions_by_round(dataset, where)
    assert set(games["num_players"]) == {3, 4}
    for game in games.itertuples():
        replay = MjaiReplay.from_jsonl(str(tmp_path / f"{game.game_id}.jsonl"), rule="tenhou")
        assert replay.num_rounds() == game.num_rounds
        for index, round_ in enumerate(replay.take_kyokus()):
            steps = round_.steps(skip_single_action=False)
            found = [(seat, of_riichienv(action.to_mjai())) for seat, _, action in steps]
            taken = [step for step in found if step[1] != ("none",)]
            assert taken == expected[game.game_id, index], (game.game_id, index)


@pytest.mark.parametrize(
    ("fixture", "where"),
    [
        ("sample_dataset", {}),
        ("real_dataset", {"result": ["nagashi", "triple_ron", "four_riichi"]}),
    ],
)
def test_scores_names_and_tsumogiri_are_the_tables(fixture, where, request, tmp_path):
    dataset = request.getfixturevalue(fixture)
    sources = etl.load(dataset, "rounds", ["source"], where=where)["source"].unique().tolist()
    for source in sources:
        [path] = export(log_at(source), tmp_path / str(sources.index(source))).iterdir()
        lines, game = lines_of(path), {"game_id": path.stem}
        seats = etl.load(dataset, "player_rounds", where=game)
        starts, ends = [], []
        for line in lines:
            if line["type"] == "start_kyoku":
                starts, scores = starts + line["scores"], line["scores"]
            elif line["type"] == "reach_accepted":
                scores[line["actor"]] -= 1000
            elif line["type"] in ("hora", "ryukyoku"):
                scores = [sum(pair) for pair in zip(scores, line["deltas"], strict=True)]
            elif line["type"] == "end_kyoku":
                ends += scores
        assert starts == seats["start_score"].tolist()
        assert ends == (seats["start_score"] + seats["score_delta"]).tolist()
        assert lines[0]["names"] == etl.load(dataset, "players", where=game)["name"].tolist()
        marks = [line["tsumogiri"] for line in lines if line["type"] == "dahai"]
        assert marks == etl.load(dataset, "turns", ["tsumogiri"], where=game)["tsumogiri"].tolist()
    assert len(sources) > 10


def test_a_whole_round(tmp_path):
    hands = {0: "23m406p789p234s99s", 1: "19m19p19s1234566z"}
    script = Script(hands, "0+1z 0!1z 1=1m", dora="7z", honba=2, bits=161)
    script.win(0, {"riichi": 1, "ippatsu": 1, "pinfu": 1}, 30, 5800, [7400, -6400, 0, 0])
    lines = exported(script, tmp_path)
    tehais = lines[1].pop("tehais")
    assert " ".join(tehais[0]) == "2m 3m 4p 5pr 6p 7p 8p 9p 2s 3s 4s 9s 9s" and len(tehais) == 4
    opening = {"bakaze": "E", "dora_marker": "C", "kyoku": 1, "honba": 2, "kyotaku": 0, "oya": 0}
    rules = {"kyoku_first": 4, "aka_flag": True, "site": "tenhou"}
    assert lines.pop().keys() == {"type", "scores", "final_points"}
    assert lines == [
        {"type": "start_game", "names": list("ABCD"), **rules},
        {"type": "start_kyoku", **opening, "scores": [25000] * 4},
        {"type": "tsumo", "actor": 0, "pai": "E"},
        {"type": "reach", "actor": 0},
        {"type": "dahai", "actor": 0, "pai": "E", "tsumogiri": True},
        {"type": "reach_accepted", "actor": 0},
        {"type": "tsumo", "actor": 1, "pai": "1m"},
        {"type": "dahai", "actor": 1, "pai": "1m", "tsumogiri": True},
        {"type": "hora", "actor": 0, "target": 1, "deltas": [7400, -6400, 0, 0], "ura_markers": []},
        {"type": "end_kyoku"},
    ]


def test_ura_markers_go_to_winners_in_riichi(sample_dataset, tmp_path):
    export(sample_dataset, tmp_path)
    wins = etl.load(sample_dataset, "wins", ["game_id", "riichi", "ura_indicators"])
    for game_id, rows in wins.groupby("game_id"):
        lines = lines_of(tmp_path / f"{game_id}.jsonl")
        uras = rows["ura_indicators"].where(rows["riichi"], "").str.findall("..")
        assert [line["ura_markers"] for line in lines if line["type"] == "hora"] == [
            [NAMES.get(tile, tile) for tile in tiles] for tiles in uras
        ]
    assert wins["riichi"].any()


def test_a_pending_indicator_goes_before_the_next_ankan(tmp_path):
    moves = "0=5p 1kan:055p 1+1z 1ankan:1z dora:3s dora:4s 1=2z"
    script = Script({1: "055p111z123m456m9s"}, moves).run_out().no_win()
    assert exported(script, tmp_path)[4:9] == [
        {
            "type": "daiminkan",
            "actor": 1,
            "target": 0,
            "pai": "5p",
            "consumed": ["5pr", "5p", "5p"],
        },
        {"type": "tsumo", "actor": 1, "pai": "E"},
        {"type": "dora", "dora_marker": "3s"},
        {"type": "ankan", "actor": 1, "consumed": ["E"] * 4},
        {"type": "dora", "dora_marker": "4s"},
    ]


def test_a_tile_kept_through_two_pons_is_no_tsumogiri(tmp_path):
    hands = {0: "122z147m147p1478s", 1: "112z258m258p2589s"}
    script = Script(hands, "0+9m 0-1z 1pon:11z 1-2z 0pon:22z 0-9m").run_out().no_win()
    discard = {"type": "dahai", "actor": 0, "pai": "9m", "tsumogiri": False}
    assert exported(script, tmp_path)[7] == discard
