"""How the policy fares in the arena, game by game."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from etl.analysis.intervals import Interval, Moments, mean_interval, rate_interval
from etl.mahjong.events import BY_RON
from etl.mahjong.rules import rank_of
from etl.mahjong.tiles import NONE

_RATES_OF_ROUNDS = ("win_rate", "deal_in_rate", "riichi_rate", "call_rate")


class ArenaResults:
    """Game i is played on the set of walls i // seats, with the policy in the seat i % seats."""

    def __init__(self, games: int, seats: int, progress: Any) -> None:
        self._seats, self._progress = seats, progress
        self._rounds = np.zeros(games)
        self._counts = np.zeros((games, len(_RATES_OF_ROUNDS)))
        self._placement, self._points = np.zeros(games, np.int64), np.zeros(games)
        self._done, self._games_done = np.zeros(games), 0.0

    def add_rounds(self, slots: NDArray[Any], rows: NDArray[np.int64]) -> None:
        game, seat, match = slots["game"][rows], slots["first_seat"][rows], slots["match"]
        board = match["state"]["board"]
        by_ron = match["record"]["start"]["result"][rows] == BY_RON
        self._rounds[game] += 1
        self._counts[game] += np.column_stack(
            [
                board["winners"][rows] >> seat & 1,
                by_ron & (board["actor"][rows] == seat),
                board["seats"]["riichi_turn"][rows, seat] > 0,
                board["seats"]["melds"]["open_count"][rows, seat] > 0,
            ]
        )
        is_over = match["upcoming"]["number"][rows] == NONE
        for row, number, own in zip(rows[is_over], game[is_over], seat[is_over], strict=True):
            self._placement[number] = rank_of(match["final_scores"][row], own, self._seats)
            self._points[number] = match["final_tenths"][row, own] / 10
        # Hundreds of games end at much the same time, so those under way count in part.
        done = np.where(is_over, 1, np.minimum(self._rounds[game] / (2.5 * self._seats), 0.9))
        self._games_done += float((done - self._done[game]).sum())
        self._done[game] = done
        self._progress.update(round(self._games_done) - self._progress.n)

    def per_game(self, logs: Mapping[int, Path]) -> pd.DataFrame:
        games = range(len(self._rounds))
        sets, seats = np.divmod(games, self._seats)
        paths = pd.array([str(logs[game]) if logs else None for game in games], "string")
        results = {"placement": self._placement, "final_points": self._points}
        return pd.DataFrame({"set": sets, "seat": seats, **results, "log": paths})

    def summary(self) -> dict[str, float]:
        def by_set(totals: NDArray[Any], counts: NDArray[Any]) -> Moments:
            return Moments.of_games(*(x.reshape(-1, self._seats).sum(1) for x in (totals, counts)))

        games = np.ones_like(self._rounds)
        estimates = {
            "mean_placement": _mean_within(by_set(self._placement, games), 1, self._seats),
            "mean_points": _mean_within(by_set(self._points, games), -math.inf, math.inf),
        }
        for name, place in {"first": 1, "second": 2, "third": 3, "last": self._seats}.items():
            estimates[f"{name}_rate"] = rate_interval(by_set(self._placement == place, games))
        for name, counts in zip(_RATES_OF_ROUNDS, self._counts.T, strict=True):
            estimates[name] = rate_interval(by_set(counts, self._rounds))
        return {"games": len(self._rounds)} | {
            name + suffix: float(value)
            for name, values in estimates.items()
            for suffix, value in zip(("", "_low", "_high"), values, strict=True)
        }


def _mean_within(moments: Moments, least: float, most: float) -> Interval:
    """Where the sets tell nothing of the spread, the bounds are those of what is possible."""
    mean, low, high = mean_interval(moments)
    return mean, np.fmax(low, least), np.fmin(high, most)
