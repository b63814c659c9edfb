"""What the statistics measure, and how a plot or a page words it."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from etl.analysis.row_intervals import is_apart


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
    *("games", "rounds", "wins", "turns", "riichis", "discards", "seats", "count"),
    *("hands", "damas", "pushes", "folds", "deal_ins"),
)
"""In a statistic's table, the columns before the first of these are its groups."""

COUNTED_BY = {
    **dict.fromkeys(["win_rate", "deal_in_rate", "riichi_rate", "call_rate"], "rounds"),
    **dict.fromkeys(["mean_win", "tsumo_rate", "dama_rate"], "wins"),
    "mean_deal_in": "deal_ins",
}
"""The figures of `player_stats` that rest on another count than `games`."""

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
    "is_player": {True: "the player", False: "the rest"},
    "placement": {1: "ends 1st", 2: "ends 2nd", 3: "ends 3rd", 4: "ends 4th"},
    "start_rank": {1: "1st", 2: "2nd", 3: "3rd", 4: "4th"},
    "length": {"east": "east only", "south": "east-south"},
    "result": {"exhaustive": "exhaustive draw", "nagashi": "nagashi mangan"},
    "safety": {"non_suji": "non-suji", "half_suji": "half-suji"},
}
_NULLS = {"gap_above": "in first place", "gap_below": "in last place"}
_SNAKE_CASE = ("yaku", "result", "outcome", "kabe")


def keys_of(table: pd.DataFrame) -> list[str]:
    names = list(table.columns)
    return names[: min((names.index(name) for name in COUNTS if name in names), default=0)]


def _mark_of(own: Mapping[Any, Any], rest: Mapping[Any, Any], name: str) -> str:
    """An arrow, if a player's figure is further from the rest's than chance would explain."""
    ours, theirs = ((row[name], row[f"{name}_low"], row[f"{name}_high"]) for row in (own, rest))
    return "" if not is_apart(ours, theirs) else "▲" if ours[0] > theirs[0] else "▼"


def marks_of(table: pd.DataFrame, name: str) -> list[str]:
    """The arrow of each row. Only a player's row that has a row of the rest can get one."""
    if "is_player" not in table:
        return [""] * len(table)
    keys = [key for key in keys_of(table) if key != "is_player"]
    rows = [(tuple(str(row[key]) for key in keys), row) for row in table.to_dict("records")]
    rest = {group: row for group, row in rows if not row["is_player"]}
    return [
        _mark_of(row, rest[group], name) if row["is_player"] and group in rest else ""
        for group, row in rows
    ]


def heading(column: str) -> str:
    if column in MEASURES:
        return MEASURES[column].label
    words = column.rpartition(".")[2].removeprefix("is_").replace("_", " ")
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
