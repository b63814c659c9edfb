"""Statistics of a dataset, as tidy DataFrames with counts and 95% confidence intervals.

Each statistic reads one file at a time, and takes the same options:

- `dataset`: a `Dataset`, or the folder of one.
- `by`: the columns to group by, of the statistic's table or of a parent. They replace the default
  groups. `num_players` always comes first, so four- and three-player games are never mixed.
- `where`: the rows to count, as in `etl.load`.
- `player`: a name. The column `is_player` then sets that player apart from the rest.

A figure `x` has its interval in `x_low` and `x_high`. `plot` draws any of these tables.
"""

from etl.analysis.choices import push_fold, riichi_or_dama
from etl.analysis.estimates import estimate
from etl.analysis.page import Report, report
from etl.analysis.players import player_stats
from etl.analysis.plots import plot
from etl.analysis.statistics import (
    deal_ins,
    placement_odds,
    riichi_outcomes,
    round_endings,
    shanten_by_turn,
    yaku_frequency,
)

__all__ = [
    "Report",
    "deal_ins",
    "estimate",
    "placement_odds",
    "player_stats",
    "plot",
    "push_fold",
    "report",
    "riichi_or_dama",
    "riichi_outcomes",
    "round_endings",
    "shanten_by_turn",
    "yaku_frequency",
]
