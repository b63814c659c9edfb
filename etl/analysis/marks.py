"""Which of a player's figures differ from the rest's by more than chance would explain."""

import numpy as np
import pandas as pd

from etl.analysis.estimates import ENDS
from etl.analysis.measures import count_behind, keys_of, measure_of

HIGHER, LOWER = "▲", "▼"
KEY = f"{HIGHER} {LOWER} The player is clearly above or below the rest."

# From few or skewed cases, a 95% interval misses more often than it says. So a mark asks for
# about 99%, and a mean for enough cases besides.
_WIDER = 2.576 / 1.96
_LEAST_FOR_A_MEAN = 30


def marks_of(table: pd.DataFrame, name: str) -> list[str]:
    """The arrow of each row, by Newcombe's interval for a difference.

    Only a player's row that has a row of the rest can get one.
    """
    keys = keys_of(table)
    if "is_player" not in keys:
        return [""] * len(table)
    keys.remove("is_player")
    figures = table[[name + end for end in ENDS]].set_axis(["value", "low", "high"], axis=1)
    if not measure_of(table, name).is_rate:
        figures = figures.where(table[count_behind(table, name)] >= _LEAST_FOR_A_MEAN, axis=0)
    is_player = table["is_player"].to_numpy(bool)
    groups = [table[key] for key in keys] or np.zeros(len(table))
    of_rest = figures.mask(table["is_player"], axis=0).groupby(groups, observed=True, dropna=False)
    value, low, high = figures.to_numpy(float).T
    rest, rest_low, rest_high = of_rest.transform("first").to_numpy(float).T
    is_above = value - rest > _WIDER * np.hypot(value - low, rest_high - rest)
    is_below = rest - value > _WIDER * np.hypot(high - value, rest - rest_low)
    if name == "mean_placement":  # a smaller number is a higher place
        is_above, is_below = is_below, is_above
    return list(np.select([is_player & is_above, is_player & is_below], [HIGHER, LOWER], ""))
