"""An environment for reinforcement learning: many tables, stepped together."""

import os
import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etl.encoding.history import history_size
from etl.encoding.inputs import Batch
from etl.errors import UsageError, whole_number
from etl.mahjong.rules import checked_rule_bits
from etl.ml.env.matches import LogWriter, Matches
from etl.referee.policy import read_answer
from etl.referee.seating import Player, opponents_of


class Env:
    """Many tables, each waiting for one decision, which is encoded as `etl.ml.batches` would.

        env = etl.ml.Env(256, opponents="balanced")
        step = env.reset()
        step = env.step(policy(step))

    A step is a dict of arrays with a row for each table. `obs`, `scalars`, `mask` and `seat` are
    the decision, and `game`, `round_index` and `event_index` say where it is. `score_delta`,
    `round_done`, `done`, `placement` and `final_points` tell what followed the last action, which
    was `reward_seat`'s. A table whose game is `done` already shows its next game.

    num_tables: how many games are played at once.
    num_players: 3 or 4.
    length: `east` or `south`.
    seed: it fixes the walls, and what the CPU players leave to chance. By default it is random.
    opponents: the name of a CPU player, or a list of names, for all seats but one. That seat
        changes from game to game. By default the caller plays every seat.
    logs: a folder, in which each finished game is saved as mjlog.
    history: add `tokens` and `history_length`, for the round's last so many events.
    threads: by default one for each core, as long as each gets 64 tables.

    Raises UsageError for a bad argument.
    """

    def __init__(
        self,
        num_tables: int,
        num_players: int = 4,
        length: str = "south",
        seed: int | None = None,
        opponents: str | Sequence[str] | None = None,
        logs: str | os.PathLike[str] | None = None,
        *,
        history: int | None = None,
        threads: int | None = None,
    ) -> None:
        rule_bits = checked_rule_bits(num_players, length)
        self.num_tables = whole_number("num_tables", num_tables, 1)
        self.num_players, self._length = int(num_players), length
        self._seed = secrets.randbits(63) if seed is None else whole_number("seed", seed, 0)
        self._next_game = 0
        players: list[Player | None] = [None] * self.num_players
        if opponents is not None:
            players[1:] = opponents_of(opponents, self.num_players - 1)
            if not all(isinstance(player, str) for player in players[1:]):
                raise UsageError(
                    "opponents takes CPU players' names. For a function to play other seats, "
                    'leave it out, and choose who answers by step["seat"].'
                )
        names = [player if isinstance(player, str) else "policy" for player in players]
        self._writers = [] if logs is None else [LogWriter(logs, names)]
        self._matches = Matches(
            self.num_tables,
            rule_bits,
            players,
            history=history_size(history),
            threads=threads,
            watchers=self._writers,
        )
        self._legal: NDArray[np.bool_] | None = None  # of the step that awaits an answer

    def reset(self, seed: int | None = None) -> Batch:
        """Start a new game at every table, and return the first step. Unfinished games are lost.

        With a `seed`, the games are those of a new `Env` of that seed. Without one, each reset
        brings walls that have not been played.
        """
        if seed is not None:
            self._seed, self._next_game = whole_number("seed", seed, 0), 0
        elif self._next_game:
            last = int(self._matches.slots["game"].max())
            self._next_game = last - last % self.num_tables + self.num_tables
        self._matches.start(self._seed, self._next_game)
        self._next_game += self.num_tables
        for writer in self._writers:
            writer.start(f"env-{self.num_players}p-{self._length}-seed{self._seed}")
        return self._play()

    def step(self, actions: Any) -> Batch:
        """Play one decision at every table, and return the next step.

        actions: an index into `etl.ml.ACTIONS` for each table, or a score for each table and
            action, of which the best legal one is played.

        Raises UsageError for an illegal action, a NaN or a wrong shape. Nothing is played then.
        """
        if self._legal is None:
            raise UsageError("Call reset() first: no game is under way.")
        self._matches.exchanges["action"], _ = read_answer(actions, self._legal)
        return self._play()

    def _play(self) -> Batch:
        self._legal = None  # and it stays so if this is interrupted
        step, exchanges = self._matches.play(), self._matches.exchanges
        self._legal, rewards = step["mask"].copy(), exchanges["rewards"]
        for name in ("game", "round_index", "event_index", "reward_seat"):
            step[name] = exchanges[name].copy()
        for name in ("score_delta", "placement", "final_points"):
            step[name] = rewards[name][:, : self.num_players].copy()
        return step | {name: rewards[name].copy() for name in ("round_done", "done")}
