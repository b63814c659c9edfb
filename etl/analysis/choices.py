"""The statistics of a choice: push or fold, and riichi or dama.

The players chose, and knew more than a group says. So the gap between the results of two choices
is not what choosing otherwise would have brought.
"""

import pandas as pd

from etl.analysis.bands import dama_value_band
from etl.analysis.selection import By, GroupedRows, Source, names_in
from etl.analysis.tally import Tally, in_order
from etl.store.read.query import Where

_TURN = ["game_id", "round_index", "event_index"]


def push_fold(
    dataset: Source,
    *,
    by: By = ("shanten_before", "is_dealer"),
    where: Where | None = None,
    player: str | None = None,
) -> pd.DataFrame:
    """How often a seat gives up shanten against a riichi, and its round's score change each way.

    It counts the turns with a real choice: the seat could discard a genbutsu, but none that keeps
    its least shanten. `by` and `where` name columns of `turns` and its parents, and `player` sets
    one name apart. Raises `UsageError` for an unknown column, value or player, and
    `DatasetError` without the table `candidates`.
    """
    selection = GroupedRows(dataset, "turns", names_in(by), where, player)
    tally = Tally(selection.keys, "turns")
    columns = [*_TURN, "candidates.shanten", "candidates.safety", "chosen", "score_delta"]
    facing_riichi = {"riichi_opponents": (1, None)}
    for rows in selection.batches(*columns, table="candidates", only=facing_riichi):
        shanten, turns = rows["candidates.shanten"], [rows[key] for key in _TURN]
        if_safe = shanten.where(rows["candidates.safety"] == "genbutsu")
        least, least_if_safe = (
            values.groupby(turns, observed=True).transform("min") for values in (shanten, if_safe)
        )
        counts = rows["chosen"] & (least_if_safe > least)
        rows, folded = rows[counts], (shanten > least)[counts]
        tally.add(
            rows,
            fold_rate=folded,
            push_score_delta=rows["score_delta"].where(~folded),
            fold_score_delta=rows["score_delta"].where(folded),
        )
    return in_order(tally.table(pushes="push_score_delta", folds="fold_score_delta"))


def riichi_or_dama(
    dataset: Source,
    *,
    by: By = ("wait_shape", "dama_value"),
    where: Where | None = None,
    player: str | None = None,
) -> pd.DataFrame:
    """How often a hand declares riichi at its first tenpai, and how its round ends each way.

    It counts a seat's first tenpai of a round, if riichi was legal. `by` and `where` name columns
    of `turns` and its parents, and `player` sets one name apart. `by` may also name `dama_value`:
    a band of what a ron on the best wait pays without riichi. Raises `UsageError` for an unknown
    column, value or player, and `DatasetError` without the column `waits.dama_points`.
    """
    selection = GroupedRows(dataset, "turns", names_in(by), where, player, ["dama_value"])
    tally = Tally(selection.keys, "hands")
    columns = [*_TURN, "dama_points", "riichi_declared", "won", "score_delta"]
    first_chance = {"first_tenpai": True, "can_riichi": True}
    for rows in selection.batches(*columns, table="waits", only=first_chance):
        rows = rows.sort_values("dama_points", ascending=False).drop_duplicates(_TURN)
        declared = rows["riichi_declared"]
        tally.add(
            rows.assign(dama_value=dama_value_band(rows["dama_points"])),
            riichi_rate=declared,
            riichi_win_rate=rows["won"].astype(float).where(declared),
            dama_win_rate=rows["won"].astype(float).where(~declared),
            riichi_score_delta=rows["score_delta"].where(declared),
            dama_score_delta=rows["score_delta"].where(~declared),
        )
    return in_order(tally.table(riichis="riichi_win_rate", damas="dama_win_rate"))
