"""The cards of the report: for each, a statistic, its words, and its plot above its table."""

from collections.abc import Callable
from html import escape
from typing import NamedTuple

import pandas as pd

from etl.analysis import choices, statistics
from etl.analysis.markup import table_html
from etl.store.read.dataset import Dataset

_WIDTH = 3.8  # inches; at a phone's width this makes the smallest text 11 px
_LEAST_CASES = 5
_CHOSE = " Players chose, so the results do not show which choice is better."
_OF_RIICHI = "win_rate deal_in_rate mean_score_delta"
_OF_DAMA = "riichi_rate riichi_win_rate dama_win_rate riichi_score_delta dama_score_delta"
_OF_FOLDS = "fold_rate push_score_delta fold_score_delta"


class Card(NamedTuple):
    title: str
    caption: str
    statistic: Callable[..., pd.DataFrame]
    by: tuple[str, ...]
    measures: str  # those of its table; the first is drawn
    cases: str  # what the games lack if its table is empty
    needs: str = "turns.seat"  # a column that not every dataset has
    options: tuple[tuple[str, str], ...] = ()

    @property
    def question(self) -> object:
        """The same for two cards that show one table."""
        return self.statistic, self.by, self.options

    def fits(self, dataset: Dataset) -> bool:
        table, column = self.needs.split(".")
        return table in dataset.tables and column in dataset.columns(table)


def cards(for_player: bool) -> list[Card]:
    """A player's rows are too few to split twice."""
    shanten, riichi = statistics.shanten_by_turn, statistics.riichi_outcomes
    by_safety = ("safety",) if for_player else ("tile_class", "safety")
    wins = "How often the declarer wins the round."
    declares = "How often a hand declares at its first tenpai, by {}." + _CHOSE
    ends = " in the player's games, and in others" if for_player else ""
    # fmt: off
    return [
        Card("Shanten", "The mean after each discard.",
             shanten, (), "mean_shanten mean_ukeire", "discard"),
        Card("Tenpai", "Seats in tenpai after each discard, riichi included.",
             shanten, (), "tenpai_rate", "discard"),
        Card("Riichi by turn", wins,
             riichi, ("turn",), _OF_RIICHI, "riichi"),
        Card("Riichi by wait", wins,
             riichi, ("wait_shape",), _OF_RIICHI, "riichi"),
        Card("Riichi or dama by value", declares.format("the points of a ron without riichi"),
             choices.riichi_or_dama, ("dama_value",), _OF_DAMA, "chance of riichi",
             "waits.dama_points"),
        Card("Riichi or dama by wait", declares.format("its wait"),
             choices.riichi_or_dama, ("wait_shape",), _OF_DAMA, "chance of riichi",
             "waits.dama_points"),
        Card("Push or fold",
             "How often a seat gives up shanten against a riichi, when every genbutsu that it "
             "holds would cost shanten." + _CHOSE,
             choices.push_fold, ("shanten_before", "is_dealer")[: 2 - for_player], _OF_FOLDS,
             "choice between push and fold", "candidates.safety"),
        Card("Deal-ins against riichi", "How often a lone riichi rons a discard.",
             statistics.deal_ins, by_safety, "deal_in_rate", "discard against a riichi",
             "turns.safety" if for_player else "turns.tile_class"),
        Card("Deal-ins against open hands", "How often an open hand rons a discard.",
             statistics.deal_ins, by_safety, "deal_in_rate", "discard against an open hand",
             "opponents.ronned", (("against", "open"),)),
        Card("All-last", "Final placement by the rank as all-last began.",
             statistics.placement_odds, ("start_rank",), "share", "finished all-last"),
        Card("Yaku", "Share of wins that have each.",
             statistics.yaku_frequency, (), "share", "win"),
        Card("Round endings", f"Share of rounds{ends}.",
             statistics.round_endings, (), "share", "round"),
    ]
    # fmt: on


def card_html(card: Card, table: pd.DataFrame, section: str) -> str:
    """`table` has the rows of one section, which the card names in case it is printed."""
    from etl.analysis.canvas import svg_of
    from etl.analysis.layout import PlotLayout

    caption = card.caption
    if "yaku" in table and (table["num_players"] == 3).any():
        caption += " Dora includes kita."
    top = f"<article><h3>{card.title} <small>{section}</small></h3><p>{escape(caption)}</p>"
    if table.empty:
        return f'{top}<p class="nothing">No {card.cases} in these games.</p></article>'
    for key in {"yaku", "result"}.intersection(table):
        table = table[table.groupby(key, observed=True)["count"].transform("sum") > 0]
    measures = card.measures.split()
    layout = PlotLayout(table, measures[:1], None, _LEAST_CASES)
    return (
        f'{top}<figure><div role="img" aria-label="{card.title}: a plot of the table below">'
        f"{svg_of(layout.card(_WIDTH))}</div>"
        f"<figcaption>{layout.note}</figcaption></figure>"
        f"<details><summary>Table</summary>{table_html(table, measures)}</details></article>"
    )
