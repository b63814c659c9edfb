"""Which games a report counts, in figures and in words."""

import datetime as dt

import pandas as pd

from etl.analysis.markup import counted
from etl.analysis.measures import wording
from etl.analysis.questions import Cases, Question, table_of
from etl.analysis.selection import GroupedRows
from etl.analysis.sums import Sums
from etl.store.read.dataset import Dataset
from etl.store.read.query import Where

_JAPAN = dt.timezone(dt.timedelta(hours=9))


def games_question(dataset: Dataset, where: Where, player: str | None) -> Question:
    """The number of `games` and `rounds` for each room, length and day."""

    def cases(games: pd.DataFrame) -> Cases:
        games["day"] = games["started_at"].dt.tz_convert(_JAPAN).dt.tz_localize(None).dt.floor("D")
        return games, {"num_rounds": games["num_rounds"]}

    def table(sums: Sums) -> pd.DataFrame:
        return table_of(sums, (), rounds=sums.total("num_rounds"))

    selection = GroupedRows(dataset, "games", ["room", "length", "day"], where, player, ["day"])
    return Question(selection, ["started_at", "num_rounds"], cases, table)


def size_of(games: pd.DataFrame) -> str:
    return f"{counted(games['games'].sum(), 'games')}, {counted(games['rounds'].sum(), 'rounds')}"


def facts_html(games: pd.DataFrame) -> str:
    """Their dates, rooms and lengths. Only Tenhou's rooms are known."""
    dates = []
    if len(days := games["day"].dropna()):
        span = dict.fromkeys(f"{day:%Y-%m-%d}" for day in (days.min(), days.max()))
        dates.append(f"{' to '.join(span)} (Japan time)")
    if undated := games["games"][games["day"].isna()].sum():
        dates.append(f"{undated:,} without a date")
    facts = {"Played": dates, "Rooms": _counts(games, "room"), "Length": _counts(games, "length")}
    if "site" in games and not (games["site"] == "tenhou").any():
        del facts["Rooms"]
    return " ".join(f"<span>{name}: {', '.join(words)}.</span>" for name, words in facts.items())


def _counts(games: pd.DataFrame, key: str) -> list[str]:
    counts = games.groupby(key, observed=True, dropna=False)["games"].sum()
    ordered = counts.sort_values(ascending=False, kind="stable")
    return [f"{count:,} {wording(key, value)}" for value, count in ordered.items()]
