"""What the statistics measure, and how a plot or a page words it."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class Measure(NamedTuple):
    label: str
    pattern: str = "{:.1%}"
    bounds: tuple[float, float] = (0, math.inf)  # that no interval may pass
    over: str | None = None  # the count of its rows, if they are only some of its group's

    @property
    def quantity(self) -> str:
        """The same for two measures that differ only in the choice that was made."""
        return self.label.partition(",")[0]

    @property
    def is_rate(self) -> bool:
        return "%" in self.pattern

    def show(self, value: float) -> str:
        if self.is_rate and 0 < value < 0.001:  # rare is not never
            return f"{value:.2%}" if value >= 0.0001 else "<0.01%"
        return "–" if pd.isna(value) else self.pattern.format(value).replace("-", "−")

    def tick(self, value: float) -> str:
        """As short as the value allows. An axis may run past 100% to make room for labels."""
        if self.is_rate and value > 1.001:
            return ""
        return f"{100 * value:g}%" if self.is_rate else f"{round(value, 6):,g}".replace("-", "−")


_ANY = (-math.inf, math.inf)

MEASURES = {
    "mean_placement": Measure("Mean placement", "{:.2f}", (1, 4)),
    "first_rate": Measure("First place"),
    "second_rate": Measure("Second place"),
    "third_rate": Measure("Third place"),
    "last_rate": Measure("Last place"),
    "bust_rate": Measure("Bust rate"),
    "stable_dan": Measure("Stable dan", "{:.1f}", _ANY),
    "win_rate": Measure("Win rate"),
    "deal_in_rate": Measure("Deal-in rate"),
    "riichi_rate": Measure("Riichi rate"),
    "call_rate": Measure("Call rate"),
    "tsumo_rate": Measure("Tsumo rate"),
    "dama_rate": Measure("Dama rate"),
    "mean_win": Measure("Mean win", "{:,.0f}"),
    "mean_deal_in": Measure("Mean deal-in", "{:,.0f}"),
    "mean_shanten": Measure("Mean shanten", "{:.2f}", (0, 6)),
    "tenpai_rate": Measure("Tenpai rate"),
    "mean_ukeire": Measure("Mean ukeire", "{:.1f}", (0, 136 - 14)),
    "mean_score_delta": Measure("Mean score change", "{:+,.0f}", _ANY),
    "fold_rate": Measure("Fold rate"),
    "push_score_delta": Measure("Score change, push", "{:+,.0f}", _ANY, "pushes"),
    "fold_score_delta": Measure("Score change, fold", "{:+,.0f}", _ANY, "folds"),
    "riichi_win_rate": Measure("Win rate, riichi", over="riichis"),
    "dama_win_rate": Measure("Win rate, dama", over="damas"),
    "riichi_score_delta": Measure("Score change, riichi", "{:+,.0f}", _ANY, "riichis"),
    "dama_score_delta": Measure("Score change, dama", "{:+,.0f}", _ANY, "damas"),
    "share": Measure("Share"),
}

COUNTS = (
    *("rows", "games", "rounds", "wins", "turns", "riichis", "discards", "seats", "count"),
    *("hands", "damas", "pushes", "folds", "deal_ins", "finished_games", "ranked_games"),
)
"""In a statistic's table, the columns before the first of these are its groups."""

OF_PLACES = (
    *("mean_placement", "first_rate", "second_rate", "third_rate", "last_rate"),
    *("bust_rate", "stable_dan"),
)
_COUNTED_BY = {
    **dict.fromkeys(OF_PLACES, "finished_games"),
    **dict.fromkeys(["win_rate", "deal_in_rate", "riichi_rate", "call_rate"], "rounds"),
    **dict.fromkeys(["mean_win", "tsumo_rate", "dama_rate"], "wins"),
    "mean_deal_in": "deal_ins",
    "stable_dan": "ranked_games",
}
"""What the figures of `player_stats` rest on."""

_HEADINGS = {
    "tile_class": "Tile",
    "start_rank": "Rank at the deal",
    "is_player": "Who",
    "deal_ins": "Deal-ins",
    "shanten_before": "Shanten",
    "gap_above_band": "Gap above",
    "gap_below_band": "Gap below",
}
_VALUES: dict[str, dict[Any, str]] = {
    "num_players": {4: "Four players", 3: "Three players"},
    "site": {"tenhou": "Tenhou", "majsoul": "Mahjong Soul", "selfplay": "self-play"},
    "is_player": {True: "the player", False: "the rest"},
    "tile_class": {
        "terminal": "1/9",
        "2_or_8": "2/8",
        "3_or_7": "3/7",
        "4_or_6": "4/6",
        "five": "5",
    },
    "placement": {1: "ends 1st", 2: "ends 2nd", 3: "ends 3rd", 4: "ends 4th"},
    "start_rank": {1: "1st", 2: "2nd", 3: "3rd", 4: "4th"},
    "length": {"east": "east only", "south": "east-south"},
    "result": {"exhaustive": "exhaustive draw", "nagashi": "nagashi mangan"},
    "safety": {"non_suji": "non-suji", "half_suji": "half-suji"},
}
_NULLS = {
    "gap_above": "in first place",
    "gap_below": "in last place",
    "site": "unknown site",
    "length": "unknown length",
    "room": "unranked",
}
_SNAKE_CASE = ("yaku", "result", "outcome", "kabe")


def keys_of(table: pd.DataFrame) -> list[str]:
    names = list(table.columns)
    counts = ["rows"] if "rows" in names else [name for name in COUNTS if name in names]
    return names[: min(map(names.index, counts), default=0)]


def first_count(table: pd.DataFrame) -> str:
    """The count of a group's rows. It also tells what made the table."""
    return str(table.columns[len(keys_of(table))])


def count_behind(table: pd.DataFrame, name: str) -> str:
    """The column that says how many cases a figure rests on."""
    count = first_count(table)
    own = _COUNTED_BY.get(name) if count == "games" else measure_of(table, name).over
    return own if own and own in table else count


def measure_of(table: pd.DataFrame, name: str) -> Measure:
    """An estimate may be of any column, which is then worded by its name and its values."""
    if "rows" not in table and name in MEASURES:
        return MEASURES[name]
    if "rates" in table.attrs:
        is_rate = name in table.attrs["rates"]
    else:
        is_rate = table[f"{name}_low"].min() >= 0 and table[f"{name}_high"].max() <= 1
    if name in MEASURES and MEASURES[name].is_rate == is_rate:
        return MEASURES[name]
    if is_rate:
        return Measure(heading(name))
    largest = table[name].abs().max()
    pattern = "{:,.0f}" if largest >= 100 else "{:.2f}" if largest >= 0.1 else "{:.2g}"
    return Measure(heading(name), pattern, _ANY)


def heading(column: str) -> str:
    if column in MEASURES:
        return MEASURES[column].label
    words = str(column).rpartition(".")[2].removeprefix("is_").replace("_", " ")
    return _HEADINGS.get(column, words.capitalize())


def wording(column: str, value: Any) -> str:
    """A group's value for a reader."""
    if pd.isna(value):
        return _NULLS.get(column.removesuffix("_band"), f"no {heading(column).lower()}")
    if isinstance(value, bool | np.bool_) and column not in _VALUES:
        name = heading(column).lower()
        return name if value else f"not {name}"
    text = _VALUES.get(column, {}).get(value, str(value))
    return text.replace("_", " ") if column in _SNAKE_CASE else text
