"""Our figures for the houou room beside published ones, as docs/checks.md shows them."""

import re
from collections import Counter

import pytest

import etl
from benchmarks.plain_replay import read_log
from etl import analysis
from tests.paths import ROOT

HOUOU = {"room": "houou", "length": "south"}
OF_2020 = HOUOU | {"year": 2020}

# Satoshi Kobayashi's count of 159,798 four-player games of 2016, to the digits that he gives.
PUBLISHED = {
    "Rounds a game": "10.71",
    "Win rate": "21.1%",
    "Deal-in rate": "12.5%",
    "Riichi rate": "17.0%",
    "Call rate": "34.4%",
    "Rounds with no winner": "16.2%",
    "Shanten at the deal": "3.58",
    "Shanten after discard 1": "3.17",
    "Shanten after discard 6": "1.68",
    "Shanten after discard 12": "1.03",
    "Tenpai after discard 6": "8.6%",
    "Tenpai after discard 12": "35.5%",
    "Mean win": "5,647",
    "Wins with riichi": "38.9%",
    "Wins with menzen tsumo": "24.2%",
    "Wins with tanyao": "22.7%",
    "Wins with pinfu": "19.7%",
    "Wins with ippatsu": "7.3%",
}
DRIFTED = {"Riichi rate": "riichi_rate", "Call rate": "call_rate", "Mean win": "mean_win"}


def interval(row, name):
    return tuple(row[name + end] for end in ("", "_low", "_high"))


def interval_of(rows, name):
    """Of a column that no statistic covers."""
    return interval(analysis.estimate(rows, name).iloc[0], name)


def our_figures(ds, players):
    where = OF_2020 | {"num_players": players}
    seats = analysis.player_stats(ds, by=None, where=where).iloc[0]
    turns = analysis.shanten_by_turn(ds, where=where).set_index("turn")
    yaku = analysis.yaku_frequency(ds, where=where).set_index("yaku")
    rounds = ds.load("rounds", where=where)
    figures = {
        "Rounds a game": interval_of(ds.load("games", where=where), "num_rounds"),
        "Win rate": interval(seats, "win_rate"),
        "Deal-in rate": interval(seats, "deal_in_rate"),
        "Rounds with no winner": interval_of(rounds.assign(x=rounds.num_winners == 0), "x"),
        "Shanten at the deal": interval_of(ds.load("player_rounds", where=where), "start_shanten"),
    }
    figures |= {label: interval(seats, name) for label, name in DRIFTED.items()}
    for turn in (1, 6, 12):
        figures[f"Shanten after discard {turn}"] = interval(turns.loc[turn], "mean_shanten")
        figures[f"Tenpai after discard {turn}"] = interval(turns.loc[turn], "tenpai_rate")
    for name, row in yaku.iterrows():
        figures[f"Wins with {name.replace('_', ' ')}"] = interval(row, "share")
    return figures


def like(example, value):
    if "%" in example:
        return f"{value:.1%}"
    return f"{value:,.0f}" if "," in example else f"{value:.2f}"


def cell(example, figure):
    value, low, high = (like(example, each) for each in figure)
    return f"{value} ({low} to {high})"


def holds(example, figure):
    """Whether the interval, rounded as the published figure is, holds that figure."""
    published, low, high = (
        float(re.sub("[%,]", "", text))
        for text in (example, *(like(example, b) for b in figure[1:]))
    )
    return low <= published <= high


def assert_documented(rows):
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    assert table in (ROOT / "docs" / "checks.md").read_text("utf-8"), f"It should be:\n{table}"


@pytest.fixture(scope="module")
def real(real_dataset):
    return etl.Dataset(real_dataset)


def test_2020_matches_2016_but_for_three_figures(real):
    four, three = our_figures(real, 4), our_figures(real, 3)
    apart = {label for label, text in PUBLISHED.items() if not holds(text, four[label])}
    assert apart == set(DRIFTED)
    assert_documented(
        [label, text, cell(text, four[label]), "no" if label in apart else "yes"]
        + [like(text, three[label][0])]
        for label, text in PUBLISHED.items()
    )


def test_those_three_match_in_games_of_2017(real):
    rows = []
    for year in (2017, 2020, 2022):
        where = HOUOU | {"num_players": 4, "year": year}
        seats = analysis.player_stats(real, by=None, where=where).iloc[0]
        figures = [(PUBLISHED[label], interval(seats, name)) for label, name in DRIFTED.items()]
        if year == 2017:
            assert all(holds(*figure) for figure in figures)
        rows.append([str(year), str(int(seats.games) // 4), *(cell(*figure) for figure in figures)])
    assert_documented(rows)


@pytest.mark.parametrize(("players", "kind"), [(4, "00a9"), (3, "00b9")])
def test_the_rates_are_those_counted_straight_from_the_xml(real, real_logs, players, kind):
    counts = Counter()
    for path in real_logs.rglob(f"2020*gm-{kind}-*"):
        text = read_log(path).decode()
        for round_ in text.split("<INIT")[1:]:
            wins = [dict(re.findall(r'(\w+)="(.*?)"', t)) for t in re.findall("<AGARI.*?>", round_)]
            calls = re.findall(r'<N who="(\d)" m="(\d+)"', round_)
            counts.update(
                rounds=players,
                win_rate=len(wins),
                deal_in_rate=int(any(win["who"] != win["fromWho"] for win in wins)),
                riichi_rate=round_.count('step="1"'),
                # The low bits name the seat that gave the tile: 0 for ankan and kita.
                call_rate=len({who for who, code in calls if int(code) & 3}),
                points=sum(int(win["ten"].split(",")[1]) for win in wins),
            )
    ours = analysis.player_stats(real, by=None, where=OF_2020 | {"num_players": players}).iloc[0]
    assert ours.rounds == counts["rounds"]
    for name in ("win_rate", "deal_in_rate", "riichi_rate", "call_rate"):
        assert ours[name] == pytest.approx(counts[name] / counts["rounds"]), name
    assert ours.mean_win == pytest.approx(counts["points"] / counts["win_rate"])
