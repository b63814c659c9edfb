"""A plot for any estimate, or for the table of any statistic."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd
from pandas.api.types import infer_dtype

from etl.analysis.estimates import ENDS, apart_keys, names_in
from etl.analysis.measures import first_count, heading, keys_of
from etl.analysis.questions import largest_first
from etl.errors import UsageError, import_extra, unknown_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OF_PLAYERS = ["mean_placement", "win_rate", "deal_in_rate", "riichi_rate", "call_rate"]
_MOST_MEASURES = 4
_IMPLIED_BY_A_TITLE = ("name", "yaku", "result", "placement")
_KINDS = {
    "rows": ("", []),
    "games": ("Players", _OF_PLAYERS),
    "turns": ("Shanten and tenpai", ["mean_shanten", "tenpai_rate"]),
    "turns pushes": ("Push or fold", ["fold_rate", "push_score_delta", "fold_score_delta"]),
    "hands": ("Riichi or dama", ["riichi_rate", "riichi_score_delta", "dama_score_delta"]),
    "riichis": ("What comes of a riichi", ["win_rate"]),
    "discards": ("Deal-ins", ["deal_in_rate"]),
    "wins": ("Share of wins with each yaku", ["share"]),
    "rounds": ("How rounds end", ["share"]),
    "seats": ("Final placement", ["share"]),
}
"""By a table's first counts, which tell what made it: the title and the default measures."""


def plot(
    table: pd.DataFrame,
    measures: str | Iterable[str] | None = None,
    *,
    min_count: int | None = None,
) -> "Figure":
    """What `estimate` or a statistic gave, or some of its rows, as a matplotlib figure.

    It needs the extra `plot`. A notebook shows the figure, and its `savefig` writes it. `measures`
    are the columns to draw, such as "tenpai_rate". Groups of fewer than `min_count` rows are left
    out: by default 30, or fewer where all groups are small. Of names or yaku, the 15 commonest
    show. Raises `UsageError` for any other table, and for an unknown measure.
    """
    import_extra("matplotlib", "plot")
    from etl.analysis.layout import PlotLayout

    table = _checked(table)
    if isinstance(min_count, bool) or not isinstance(min_count, int | None):
        raise UsageError(f"min_count is a whole number, not {min_count!r}.")
    keys = keys_of(table)
    counts = list(map(str, table.columns[len(keys) :][:2]))
    title, default = _KINDS.get(" ".join(counts), _KINDS[counts[0]])
    known = [str(name) for name in table if all(f"{name}{end}" in table for end in ENDS)]
    if not known:
        raise UsageError("plot draws a figure x with its interval, so keep x, x_low and x_high.")
    usual = [name for name in default if name in known] or known[: 1 if default else _MOST_MEASURES]
    chosen = names_in(measures) or usual
    for name in chosen:
        if name not in known:
            raise unknown_name("measure", name, known)
    groups = [key for key in keys if key not in (*apart_keys(table), "is_player")]
    if title:
        groups = [key for key in groups if key not in _IMPLIED_BY_A_TITLE]
    title = table.attrs.get("title", title) or _listed(chosen).capitalize()
    return PlotLayout(table, chosen, min_count).figure(
        title + f", by {_listed(groups)}" * bool(groups)
    )


def _checked(table: object) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):  # `set_index` may have moved groups out of the columns
        moved = [name for name in table.index.names if name is not None and name not in table]
        table = table.reset_index(moved).reset_index(drop=True)
    if (
        not isinstance(table, pd.DataFrame)
        or table.columns.empty
        or first_count(table) not in _KINDS
    ):
        raise UsageError(
            "plot takes what estimate gives, or the table of a statistic such as "
            "player_stats(dataset)."
        )
    keys = keys_of(table)
    if table.duplicated(keys).any() if keys else len(table) > 1:
        raise UsageError(
            f"plot needs one row for each group, but some rows have the same {', '.join(keys)}. "
            "Keep every column before the counts, and plot each table by itself."
        )
    for key in keys:
        if infer_dtype(table[key]) == "date":
            table[key] = table[key].astype("datetime64[s]")
    return largest_first(table, table["rows"]) if {"name", "rows"} <= set(table) else table


def _listed(columns: list[str]) -> str:
    words = [heading(name).lower() for name in columns]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
