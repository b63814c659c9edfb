"""The statistics of a choice: push or fold, and riichi or dama.

The players chose, and knew more than a group says. So the gap between the results of two choices
is not what choosing otherwise would have brought.
"""

import numpy as np
import pandas as pd

from etl.analysis.bands import dama_value_band
from etl.analysis.estimates import Names, names_in
from etl.analysis.joins import TURN, gathered, places_in
from etl.analysis.questions import Cases, Question, only_where, statistic, table_of
from etl.analysis.selection import GroupedRows, Source
from etl.analysis.statistics import IN_CLOSED_TENPAI, has_won
from etl.analysis.sums import Sums
from etl.mahjong.labels import SAFETIES
from etl.store.read.query import Query, Where


@statistic
def push_fold(
    dataset: Source,
    *,
    by: Names = ("shanten_before", "is_dealer"),
    where: Where | None = None,
    player: str | None = None,
) -> Question:
    """How often a seat gives up shanten against a riichi, and its round's score change each way.

    It counts the turns with a real choice: the seat could discard a genbutsu, but none that keeps
    its least shanten. `by` and `where` name columns of `turns` and its parents, and `player` sets
    one name apart. Raises `UsageError` for an unknown column, value or player, and
    `DatasetError` without the table `candidates`.
    """

    def cases(turns: pd.DataFrame, tiles: pd.DataFrame) -> Cases:
        places, shanten = places_in(turns, tiles, TURN), tiles["shanten"].to_numpy()
        is_safe = (tiles["safety"] == "genbutsu").to_numpy()
        least = gathered(np.minimum, np.inf, shanten, places, len(turns))
        if_safe = gathered(np.minimum, np.inf, shanten[is_safe], places[is_safe], len(turns))
        counts = (least < if_safe) & (if_safe < np.inf)
        turns = turns[counts]
        folded = turns["shanten"] > least[counts]
        return turns, {
            "fold_rate": folded,
            "push_score_delta": only_where(~folded, turns["score_delta"]),
            "fold_score_delta": only_where(folded, turns["score_delta"]),
        }

    def table(sums: Sums) -> pd.DataFrame:
        folds = sums.total("fold_rate")
        return table_of(sums, turns=sums.rows, pushes=sums.rows - folds, folds=folds)

    selection = GroupedRows(dataset, "turns", names_in(by), where, player)
    selection.narrow({"riichi_opponents": (1, None)})
    columns = ["game_id", *TURN, "shanten", "safety"]
    against_riichi = Query("candidates", columns, {"safety": list(SAFETIES)})
    return Question(selection, [*TURN, "shanten", "score_delta"], cases, table, [against_riichi])


@statistic
def riichi_or_dama(
    dataset: Source,
    *,
    by: Names = ("wait_shape", "dama_value"),
    where: Where | None = None,
    player: str | None = None,
) -> Question:
    """How often a hand declares riichi at its first tenpai, and how its round ends each way.

    It counts a seat's first tenpai of a round, if riichi was legal. `by` and `where` name columns
    of `turns` and its parents, and `player` sets one name apart. `by` may also name `dama_value`:
    a band of what a ron on the best wait pays without riichi. Raises `UsageError` for an unknown
    column, value or player, and `DatasetError` without the column `waits.dama_points`.
    """

    def cases(turns: pd.DataFrame, waits: pd.DataFrame) -> Cases:
        points = waits["dama_points"].to_numpy(float, na_value=0)
        best = gathered(np.maximum, 0, points, places_in(turns, waits, TURN), len(turns))
        turns["dama_value"] = dama_value_band(pd.Series(best))
        declared, won = turns["riichi_declared"], has_won(turns)
        return turns, {
            "riichi_rate": declared,
            "riichi_win_rate": only_where(declared, won),
            "dama_win_rate": only_where(~declared, won),
            "riichi_score_delta": only_where(declared, turns["score_delta"]),
            "dama_score_delta": only_where(~declared, turns["score_delta"]),
        }

    def table(sums: Sums) -> pd.DataFrame:
        riichis = sums.total("riichi_rate")
        return table_of(sums, hands=sums.rows, riichis=riichis, damas=sums.rows - riichis)

    selection = GroupedRows(dataset, "turns", names_in(by), where, player, ["dama_value"])
    selection.narrow({"first_tenpai": True, "can_riichi": True}, IN_CLOSED_TENPAI)
    waits = Query("waits", ["game_id", *TURN, "dama_points"], None)
    columns = [*TURN, "riichi_declared", "outcome", "score_delta"]
    return Question(selection, columns, cases, table, [waits])
