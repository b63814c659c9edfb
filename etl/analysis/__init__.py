"""Any question with its 95% interval, and nine ready statistics, as tidy DataFrames.

`estimate` gives the mean of any column by any groups. A figure `x` has its interval in `x_low` and
`x_high`, and the game is the unit of the interval. `plot` draws any such table.

Each statistic is an estimate from its `cases`. It reads a few files at a time, and takes:

- `dataset`: a `Dataset`, or the folder of one.
- `by`: the columns to group by, of the statistic's table or of a parent, or `gap_above_band` and
  `gap_below_band`. They replace the default groups. `num_players` and `site` always come first.
- `where`: the rows to count, as in `etl.load`.
- `player`: a name. The column `is_player` then sets that player apart from the rest.
"""

from etl.analysis.choices import push_fold, riichi_or_dama
from etl.analysis.estimates import estimate
from etl.analysis.page import Report, report
from etl.analysis.placement import PlacementModel, fit_placement, round_values
from etl.analysis.players import player_stats
from etl.analysis.plots import plot
from etl.analysis.questions import cases
from etl.analysis.statistics import (
    deal_ins,
    placement_odds,
    riichi_outcomes,
    round_endings,
    shanten_by_turn,
    yaku_frequency,
)

__all__ = [
    "PlacementModel",
    "Report",
    "cases",
    "deal_ins",
    "estimate",
    "fit_placement",
    "placement_odds",
    "player_stats",
    "plot",
    "push_fold",
    "report",
    "riichi_or_dama",
    "riichi_outcomes",
    "round_endings",
    "round_values",
    "shanten_by_turn",
    "yaku_frequency",
]
