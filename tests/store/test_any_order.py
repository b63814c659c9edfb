"""The copies of a game give the same rows, in whatever order and however many runs they come."""

import json
import random
import re
from contextlib import closing
from itertools import pairwise

import pytest

import etl
from etl.export.files import export
from etl.mahjong.identity import LOG_FORMATS, Identity
from etl.store.ledger.entries import CONVERTED, Entry
from etl.store.ledger.index import Ledger
from tests.logs import FOUR, SAMPLES, THREE, assert_same_contents, convert, made_up_id, write_logs
from tests.paths import THOROUGH
from tests.store.slips import parts_of

GAMES, SUFFIXES = [FOUR, THREE], {"mjlog": "xml", "tenhou-json": "json", "mjai": "jsonl"}
SPANS = [None, (0, 2), (0, 3), (1, 3), (2, 4), (3, 4)]  # of rounds; None is the whole game


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    """By game and format."""
    folder = tmp_path_factory.mktemp("texts")
    paths = sorted(write_logs(folder / "logs", GAMES).iterdir())
    return [
        {"mjlog": log}
        | {
            format_: next(export(format_, path, folder, [])).read_text(encoding="utf-8")
            for format_ in ("tenhou-json", "mjai")
        }
        for log, path in zip(GAMES, paths, strict=True)
    ]


def some_rounds(text, format_, start, end):
    if format_ == "tenhou-json":
        log = json.loads(text)
        return json.dumps(
            {name: log[name] for name in ("name", "rule")} | {"log": log["log"][start:end]}
        )
    head, *rounds = re.split(r'(?=<INIT|\{"type": ?"start_kyoku")', text)
    return head + "".join(rounds[start:end])


def write_copy(folder, texts, game, format_, span, has_id):
    text = texts[game][format_]
    rules = "00a9" if GAMES[game] is FOUR else "00b9"
    name = made_up_id(game).replace("00a9", rules) if has_id else f"game{game}"
    name += f".{span[0]}-{span[1]}" if span else ""
    text = some_rounds(text, format_, *span) if span else text
    return write_logs(folder, [text], name := f"{name}.{SUFFIXES[format_]}") / name


def rows(out):
    """But for their order, `source`, and the id of a game that has no log id."""
    games = etl.load(out, "games").astype({"game_id": str}).set_index("game_id")
    own = {id_: row.fingerprint if id_.startswith("fp-") else id_ for id_, row in games.iterrows()}
    found = {}
    for table in ("games", "players", "wins", "turns"):
        frame = etl.load(out, table).drop(columns="source", errors="ignore")
        frame["game_id"] = frame["game_id"].astype(str).map(own)
        found[table] = frame.sort_values("game_id", kind="stable").to_csv(index=False)
    return found


@pytest.mark.parametrize("seed", range(150 if THOROUGH else 3))
def test_any_order_and_any_number_of_runs_give_the_same_rows(seed, texts, tmp_path, monkeypatch):
    rng, logs = random.Random(seed), set()
    for _ in range(6):
        format_, span = rng.choice(list(SUFFIXES)), rng.choice(SPANS)
        if format_ == "mjlog" and span:
            span = (0, span[1])  # such a log can only be cut off
        copy = (rng.randrange(len(GAMES)), format_, span, rng.random() < 0.4)
        logs.add(write_copy(tmp_path / "logs", texts, *copy))
    options = {"keep_partial": True, "tables": "default"}
    counts = convert(tmp_path / "logs", tmp_path / "at once", **options)
    assert counts.keys() <= {"converted", "duplicates"}
    expected = rows(tmp_path / "at once")
    in_memory = etl.read(tmp_path / "logs", "games", keep_partial=True)
    assert sorted(in_memory["game_id"]) == sorted(
        etl.load(tmp_path / "at once", "games")["game_id"]
    )
    for attempt in range(2):
        monkeypatch.setattr("etl.pipeline.batching.SHARD_LOGS", rng.choice([1, 2, 1000]))
        order, out = rng.sample(sorted(logs), len(logs)), tmp_path / str(attempt)
        cuts = sorted({0, len(order), *rng.choices(range(len(order)), k=3)})
        for start, end in pairwise(cuts):
            assert sum(convert(order[start:end], out, **options).values()) == end - start
        assert rows(out) == expected, [path.name for path in order]


def made_up_copy(rng, number):
    game, rank = rng.randrange(2), rng.randrange(3)
    start, end = (0, 6) if rng.random() < 0.15 else sorted(rng.sample(range(6), 2))
    play, hashes = f"{game}{start}{end}", bytes(range(48 * game, 256))[8 * start : 8 * end]
    own = f"fp-{play}{rank}"
    game_id = made_up_id(game) if rng.random() < 0.3 else own
    whole = end == 6
    identity = Identity(
        game_id, own, str(number), whole, end - start, play, hashes, LOG_FORMATS[rank]
    )
    return Entry(str(number), "1", CONVERTED, identity)


def kept_by_a_ledger(runs):
    with closing(Ledger(":memory:")) as ledger:
        for part, run in enumerate(runs, 1):
            ledger.start_run(part)
            assert not ledger.record(run, part, [b""] * len(run), ["written"] * len(run)).refusals
            ledger.finish_run()
        query = "SELECT play_id, format_rank, game_id LIKE 'fp-%' FROM games ORDER BY play_id"
        return ledger.db.execute(query).fetchall()


def test_the_ledger_keeps_the_same_of_many_overlapping_copies_in_any_order():
    for seed in range(5000 if THOROUGH else 100):
        rng = random.Random(seed)
        copies = [made_up_copy(rng, number) for number in range(7)]
        order, cuts = rng.sample(copies, 7), sorted({0, 7, *rng.choices(range(7), k=4)})
        runs = [order[start:end] for start, end in pairwise(cuts)]
        assert kept_by_a_ledger(runs) == kept_by_a_ledger([copies]), seed


@pytest.mark.parametrize("has_id", [False, True])
@pytest.mark.parametrize("step", [1, -1])
def test_the_whole_log_alone_stays_of_it_and_its_middle_rounds(step, has_id, texts, tmp_path):
    copies = [("tenhou-json", (2, 4)), ("mjai", (0, 1)), ("mjlog", None)]
    logs = [write_copy(tmp_path / "logs", texts, 0, *copy, has_id) for copy in copies]
    out = tmp_path / "data"
    for log in logs[::step]:
        assert "refused" not in convert(log, out, keep_partial=True)
        (out / "_ledger.sqlite").unlink()
    assert etl.load(out, "games")["source"].tolist() == [logs[-1].name]


@pytest.mark.parametrize("format_", ["mjlog", "mjai"])
@pytest.mark.parametrize("step", [1, -1])
def test_the_copy_with_the_id_wins(step, format_, texts, tmp_path):
    logs = [write_copy(tmp_path / "logs", texts, 0, format_, None, has_id) for has_id in (0, 1)]
    for log in logs[::step]:
        convert(log, tmp_path / "data")
    convert(logs[1], tmp_path / "expected")
    assert_same_contents(tmp_path / "data", tmp_path / "expected")
    assert etl.load(tmp_path / "data", "games")["year"].tolist() == [2031]


def renamed(log):
    return re.sub(r' n0="[^"]*"', ' n0="anonymous"', log)


@pytest.mark.parametrize("mishap", [None, "ledger lost", "folder moved"])
def test_a_changed_file_replaces_its_game_and_another_game_is_added(mishap, tmp_path):
    logs, out = write_logs(tmp_path / "logs", [*GAMES, SAMPLES[1]]), tmp_path / "data"
    convert(logs, out)
    if mishap == "ledger lost":
        (out / "_ledger.sqlite").unlink()
    elif mishap:
        (tmp_path / "2019").mkdir()
        logs = logs.rename(tmp_path / "2019" / "logs")
    write_logs(logs, [renamed(FOUR), SAMPLES[2]])
    assert convert(logs, out)["converted"] == 2
    assert len(etl.load(out, "games")) == 4
    assert etl.load(out, "players")["name"].tolist().count("anonymous") == 1


@pytest.mark.parametrize("format_", ["mjai", "tenhou-json"])
def test_a_changed_game_is_replaced_though_its_place_in_the_file_is_new(format_, texts, tmp_path):
    first, second = (each[format_].rstrip() + "\n" for each in texts)
    file, out = tmp_path / "games", tmp_path / "data"
    file.write_text(first, encoding="utf-8")
    convert(file, out)
    anonymous = re.sub(r'("names?": ?\[)"[^"]*"', r'\1"anonymous"', first)
    file.write_text(second + anonymous, encoding="utf-8")
    assert convert(file, out) == {"converted": 2}
    names = etl.load(out, "players")["name"].tolist()
    assert (len(names), names.count("anonymous")) == (7, 1)


def test_neither_another_file_nor_a_dataset_changes_the_names_of_a_stored_game(tmp_path):
    out, other = tmp_path / "data", tmp_path / "other"
    convert(write_logs(tmp_path / "a" / "logs", [renamed(FOUR)]), out, tables="default,walls")
    convert(write_logs(tmp_path / "b" / "logs", [FOUR]), other)
    before = parts_of(out)
    assert convert([write_logs(tmp_path / "copies", [FOUR]), other], out) == {"duplicates": 2}
    (out / "_ledger.sqlite").unlink()
    assert convert(other, out) == {"already_done": 1}
    assert parts_of(out) == before
