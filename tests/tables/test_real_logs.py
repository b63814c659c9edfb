"""The tables of real logs, held against Tenhou's own results and independent replays."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lxml import etree

import etl
from benchmarks.plain_replay import log_files, read_log, replay
from etl.tables.names import DEFAULT_TABLES, TABLE_NAMES
from tests.logs import SAMPLES, Tables, convert
from tests.paths import THOROUGH
from tests.tables.plain_turns import turns_of

ROUND = ["game_id", "round_index"]


@pytest.fixture(scope="module")
def dataset(real_dataset):
    return etl.Dataset(real_dataset)


@pytest.fixture(scope="module")
def logs(dataset, real_logs):
    """In the order of the dataset."""
    games = dataset.load("games")
    return {game.game_id: read_log(real_logs.parent / game.source) for game in games.itertuples()}


def test_every_log_is_converted_and_plain_pandas_opens_it(real_dataset):
    expected = {
        "games": 1644,
        "rounds": 16132,
        "turns": 731717,
        "calls": 38000,
        "wins": 13659,
        "errors": 0,
    }
    assert {name: len(pd.read_parquet(real_dataset / name)) for name in expected} == expected


def test_the_files_are_at_most_a_tenth_larger_than_those_of_format_2(real_dataset):
    sizes = {t: sum(f.stat().st_size for f in (real_dataset / t).iterdir()) for t in TABLE_NAMES}
    assert sum(sizes.values()) <= 1.1 * 69_569_980
    assert sum(sizes[table] for table in DEFAULT_TABLES) <= 1.1 * 23_265_907


def test_the_dates_are_those_of_the_ids(dataset):
    games = dataset.load("games")
    ids = games["game_id"].astype(str)
    days = pd.to_datetime(ids.str[:8], format="%Y%m%d", errors="coerce")
    assert days.notna().sum() > 1000
    assert pd.to_datetime(games["date"]).astype(days.dtype).equals(days)
    assert games["year"].equals(days.dt.year.astype("Int32"))
    assert (games["started_at"].dt.strftime("%Y%m%d%H") == ids.str[:10])[days.notna()].all()


def test_csv_loads_to_the_same_frames(real_logs, dataset, tmp_path):
    assert convert(real_logs, tmp_path, format="csv", workers=2) == {"converted": 1644}
    for table in etl.Dataset(tmp_path).tables:
        frame = dataset.load(table)
        assert etl.load(tmp_path, table).equals(frame), table
        assert len(pd.read_parquet(dataset.path / table)) == len(frame)


def test_shanten_waits_and_ukeire_are_xiangtings_on_every_turn(dataset, logs):
    expected = np.array([turn for log in logs.values() for turn in replay(log)])
    turns = dataset.load("turns")
    assert (turns[["seat", "shanten", "ukeire_mask", "ukeire"]].to_numpy() == expected).all()
    waits = np.where(expected[:, 1] == 0, expected[:, 2], 0)
    assert (turns["waits_mask"] == waits).all()
    assert (etl.counts(turns["waits"]) @ (1 << np.arange(34)) == waits).all()


def assert_turns_as_described(log):
    expected = turns_of(log)
    found = Tables(log).arrow["turns"].select(list(expected[0])).to_pylist()
    for row, wanted in zip(found, expected, strict=True):
        assert row == wanted


def test_the_turns_of_the_samples_are_as_described():
    for log in SAMPLES:
        assert_turns_as_described(log)


def test_the_turns_of_real_logs_are_as_described(real_logs):
    for path in log_files(real_logs)[:: 1 if THOROUGH else 12]:
        assert_turns_as_described(read_log(path))


def test_the_tenpai_seats_at_a_draw_are_those_that_tenhou_shows(dataset, logs):
    shown = set()
    for game_id, log in logs.items():
        for index, text in enumerate(log.split(b"<INIT")[1:]):
            if draw := re.search(rb'<RYUUKYOKU (type="nm"|(?!type))[^>]*', text):
                shown |= {(game_id, index, int(seat)) for seat in re.findall(rb"hai(\d)", draw[0])}
    where = {"result": ["exhaustive", "nagashi"], "end_shanten": 0}
    tenpai = dataset.load("player_rounds", columns=[*ROUND, "seat"], where=where)
    assert set(tenpai.itertuples(index=False, name=None)) == shown
    assert len(shown) > 3000


def test_a_ron_is_on_a_wait_and_never_furiten(dataset):
    rons = dataset.load("wins", columns=[*ROUND, "seat", "tile"], where={"is_tsumo": False})
    turns = dataset.load("turns", columns=[*ROUND, "seat", "waits_mask", "furiten"])
    last = rons.merge(turns.drop_duplicates([*ROUND, "seat"], keep="last"))
    assert len(last) > 0.999 * len(rons)  # the others won before their first discard
    assert (last["waits_mask"].to_numpy() >> etl.counts(last["tile"]).argmax(1) & 1).all()
    assert not last["furiten"].any()


def test_only_parlour_wins_are_not_verified(dataset):
    wins = dataset.load("wins", columns=["room", "rule_bits"], where={"verified": False})
    assert len(wins) == 3
    assert wins["room"].isna().all() and (wins["rule_bits"] & 0x600).all()


def test_wins_and_yaku_have_tenhous_figures(dataset, logs):
    tags = [tag for log in logs.values() for tag in etree.fromstring(log).iter("AGARI")]
    wins = dataset.load("wins")
    assert [tag.get("ten").split(",")[:2] for tag in tags] == (
        wins[["fu", "points"]].astype(str).values.tolist()
    )
    listed = [list(map(int, tag.get("yaku", "0,0").split(",")[1::2])) for tag in tags]
    assert wins["han"].fillna(0).tolist() == list(map(sum, listed))
    assert dataset.load("yaku")["han"].dropna().tolist() == [h for l_ in listed for h in l_ if h]
    assert (etl.shanten(etl.counts(wins["hand"])) == -1).all()


def test_the_changes_of_a_game_lead_to_its_next_scores(dataset):
    rounds = dataset.load("player_rounds")
    following = rounds.groupby(["game_id", "seat"])["start_score"].shift(-1).dropna()
    assert (rounds.eval("start_score + score_delta")[following.index] == following).all()


@pytest.mark.parametrize(
    ("pattern", "games", "figures"),
    [
        ("^2020.*gm-00a9", 651, "10.67 .2109 .1244 .1776 .3369 .1620 3.576"),
        ("^2020.*gm-00b9", 278, "9.12 .2865 .1459 .2549 .2420 .1460 3.401"),
    ],
)
def test_the_rates_of_january_2020_are_those_counted_from_the_xml(dataset, pattern, games, figures):
    sources = dataset.load("games").set_index("game_id")["source"]
    ids = [id_ for id_, source in sources.items() if re.search(pattern, Path(source).name)]
    rounds = dataset.load("rounds", where={"game_id": ids})
    seats = dataset.load("player_rounds", where={"game_id": ids})
    found = [
        len(rounds) / len(ids),
        *seats[["won", "dealt_in", "riichi"]].mean(),
        (seats["open_melds"] > 0).mean(),
        (rounds["num_winners"] == 0).mean(),
        seats["start_shanten"].mean(),
    ]
    assert len(ids) == games
    for value, figure in zip(found, figures.split(), strict=True):
        assert round(value, len(figure.split(".")[1])) == float(figure)


def test_odd_logs_are_refused_or_kept_in_part(odd_logs, tmp_path):
    assert convert(odd_logs, tmp_path) == {"converted": 1, "refused": 3}
    assert etl.load(tmp_path, "errors")["code"].tolist() == ["truncated"] * 3
    counts = convert(odd_logs, tmp_path, keep_partial=True)
    assert (~etl.load(tmp_path, "games")["complete"]).sum() == counts["converted"] > 0
