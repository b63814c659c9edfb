"""The arena: a policy plays each set of walls once from every seat, as in duplicate bridge."""

import math
import os
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from etl.analysis.intervals import Interval, Moments, mean_interval, rate_interval
from etl.encoding.history import history_size
from etl.errors import whole_number
from etl.jit import compiler
from etl.mahjong.events import BY_RON
from etl.mahjong.rules import rank_of
from etl.mahjong.tiles import NONE
from etl.ml.env.matches import LogWriter, Matches, RoundWatcher
from etl.referee.policy import ask
from etl.referee.seating import Player, opponents_of, player_of, rule_bits_of

_MOST_AT_ONCE = 504  # games; a multiple of 3 and of 4, so that a set's games start together


def arena(
    policy: Player,
    against: Player | Sequence[Player] = "balanced",
    games: int = 1000,
    num_players: int = 4,
    seed: int = 0,
    logs: str | os.PathLike[str] | None = None,
    *,
    length: str = "south",
    history: int | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> pd.DataFrame:
    """Measure a policy: it plays each set of walls once from every seat.

    The result has one row: `games`, `mean_placement`, `mean_points`, and for each round
    `win_rate`, `deal_in_rate`, `riichi_rate` and `call_rate`. Each figure but `games` comes with
    the ends of its 95% interval, as in `win_rate_low` and `win_rate_high`.

    policy: a function from a batch to actions or scores, `module:function`, or a CPU player's name.
    against: likewise, for the other seats. A list fills them in turn, from the policy's right.
    games: how many; it is rounded up to whole sets.
    num_players: 3 or 4.
    seed: it fixes the walls, and what the CPU players leave to chance.
    logs: a folder, in which each game is saved as mjlog. The policy's seat is named `policy`.
    length: `east` or `south`.
    history: add `tokens` and `history_length` to the batches, for the last so many events.
    threads: for the referee and the CPU players; by default one for each core.
    quiet: show no progress bar.

    Raises UsageError for a bad argument, and for an illegal action, a NaN or a wrong shape in a
    policy's answer.
    """
    rule_bits, seats = rule_bits_of(num_players, length), int(num_players)
    games = math.ceil(whole_number("games", games, 1) / seats) * seats
    seed, size = whole_number("seed", seed, 0), history_size(history)
    players = [player_of(policy), *opponents_of(against, seats - 1)]
    watchers: list[RoundWatcher] = []
    if logs is not None:
        names = [player if isinstance(player, str) else "opponent" for player in players[1:]]
        writer = LogWriter(logs, ["policy", *names])
        writer.start(f"arena-{seats}p-{length}-seed{seed}")
        watchers.append(writer)
    progress = tqdm(total=games, unit="game", disable=quiet, delay=0.5, leave=False, smoothing=0)
    with progress, compiler.silence() if quiet else nullcontext():
        results = _Results(games, seats, progress)
        matches = Matches(
            min(games, _MOST_AT_ONCE),
            rule_bits,
            players,
            history=size,
            threads=threads,
            watchers=[*watchers, results.add_rounds],
            games=games,
            games_per_wall=seats,
        )
        matches.start(seed, 0)
        _play_out(matches, players, games)
    return pd.DataFrame([results.figures()])


def _play_out(matches: Matches, players: Sequence[Player], games: int) -> None:
    slots = matches.slots
    functions = {id(player): player for player in players if not isinstance(player, str)}
    positions = {key: np.array([id(player) == key for player in players]) for key in functions}
    matches.play()
    while (waiting := slots["game"] < games).any():
        position = (slots["match"]["seat"] - slots["first_seat"]) % len(players)
        for key, function in functions.items():
            if len(rows := np.flatnonzero(waiting & positions[key][position])):
                slots["action"][rows], _ = ask(function, matches.show(rows))
        matches.play()


class _Results:
    """How the policy fares, game by game."""

    _RATES = ("win_rate", "deal_in_rate", "riichi_rate", "call_rate")

    def __init__(self, games: int, seats: int, progress: Any) -> None:
        self._seats, self._progress = seats, progress
        self._rounds = np.zeros(games)
        self._counts = np.zeros((games, len(self._RATES)))
        self._placement, self._points = np.zeros(games), np.zeros(games)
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

    def figures(self) -> dict[str, float]:
        def by_set(totals: NDArray[Any], counts: NDArray[Any]) -> Moments:
            return Moments.of_games(*(x.reshape(-1, self._seats).sum(1) for x in (totals, counts)))

        games = np.ones_like(self._rounds)
        estimates = {
            "mean_placement": _mean_within(by_set(self._placement, games), 1, self._seats),
            "mean_points": _mean_within(by_set(self._points, games), -math.inf, math.inf),
        }
        for name, counts in zip(self._RATES, self._counts.T, strict=True):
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
