"""The arena: a policy plays each set of walls once from every seat, as in duplicate bridge."""

import math
import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from etl.encoding.history import history_size
from etl.errors import whole_number
from etl.jit import compiler
from etl.mahjong.rules import checked_rule_bits
from etl.ml.bot.outside import BotSeats
from etl.ml.env.matches import LogWriter, Matches, RoundWatcher
from etl.ml.env.results import ArenaResults
from etl.referee.policy import ask
from etl.referee.seating import OutsideBot, Player, contestant_of, fill_seats

_MOST_AT_ONCE = 504  # games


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
    per_game: bool = False,
    parallel: int = 1,
    timeout: float = 10,
    threads: int | None = None,
    quiet: bool = False,
) -> pd.DataFrame:
    """Measure a policy: it plays each set of walls once from every seat.

    The result has one row: `games`, `mean_placement`, `mean_points`, the shares of its games
    `first_rate`, `second_rate`, `third_rate` and `last_rate`, and the shares of its rounds
    `win_rate`, `deal_in_rate`, `riichi_rate` and `call_rate`. Each figure but `games` comes with
    the ends of its 95% interval, as in `win_rate_low` and `win_rate_high`.

    policy: a function from a batch to actions or scores, `module:function`, or a CPU player's name;
        or another program, as `mjai:COMMAND` or `mjai-lines:COMMAND`.
    against: likewise, for the other seats. A list fills them in turn, from the policy's right.
    games: how many; it is rounded up to whole sets.
    num_players: 3 or 4.
    seed: it fixes the walls, and what the CPU players leave to chance.
    logs: a folder, in which each game is saved as mjlog. The policy's seat is named `policy`.
    length: `east` or `south`.
    history: add `tokens` and `history_length` to the batches, for the last so many events.
    per_game: give a row for each game instead: `set seat placement final_points log`. The one row
        is then a dict, in `attrs["summary"]`.
    parallel: how many games run at once, if another program plays.
    timeout: the seconds that such a program has for an answer. For its first it has 120.
    threads: for the referee and the CPU players; by default one for each core.
    quiet: show no progress bar.

    Raises UsageError for a bad argument, and for an illegal action, a NaN or a wrong shape in a
    policy's answer. Raises EtlError if another program is late, dies or answers illegally.
    """
    rule_bits, seats = checked_rule_bits(num_players, length), int(num_players)
    games = math.ceil(whole_number("games", games, 1) / seats) * seats
    seed, size = whole_number("seed", seed, 0), history_size(history)
    players = [contestant_of(policy), *fill_seats(against, seats - 1, contestant_of)]
    parallel, bots = whole_number("parallel", parallel, 1), BotSeats(players, timeout)
    has_bots = any(isinstance(player, OutsideBot) for player in players)
    watchers: list[RoundWatcher] = [bots.end_rounds] if has_bots else []
    saved: dict[int, Path] = {}
    if logs is not None:
        names = [player if isinstance(player, str) else "opponent" for player in players[1:]]
        writer = LogWriter(logs, ["policy", *names], saved)
        writer.start(f"arena-{seats}p-{length}-seed{seed}")
        watchers.append(writer)
    progress = tqdm(total=games, unit="game", disable=quiet, delay=0.5, leave=False, smoothing=0)
    with bots, progress, compiler.silence() if quiet else nullcontext():
        results = ArenaResults(games, seats, progress)
        matches = Matches(
            min(games, _MOST_AT_ONCE, parallel if has_bots else games),
            rule_bits,
            [player if isinstance(player, str) else None for player in players],
            history=size,
            threads=threads,
            watchers=[*watchers, results.add_rounds],
            games=games,
            is_duplicate=True,
        )
        matches.start(seed, 0)
        _play_out(matches, players, bots, games)
    if not per_game:
        return pd.DataFrame([results.summary()])
    table = results.per_game(saved)
    table.attrs["summary"] = results.summary()
    return table


def _play_out(
    matches: Matches, players: Sequence[Player | OutsideBot], bots: BotSeats, games: int
) -> None:
    slots, actions = matches.slots, matches.exchanges["action"]
    functions = {id(player): player for player in players if callable(player)}
    positions = {key: np.array([id(player) == key for player in players]) for key in functions}
    is_bot = np.array([isinstance(player, OutsideBot) for player in players])
    batch = matches.play()
    while (waiting := slots["game"] < games).any():
        position = (batch["seat"] - slots["first_seat"]) % len(players)
        for key, function in functions.items():
            if len(rows := np.flatnonzero(waiting & positions[key][position])):
                actions[rows], _ = ask(function, {name: batch[name][rows] for name in batch})
        if len(rows := np.flatnonzero(waiting & is_bot[position])):
            actions[rows] = bots.choose(slots, rows)
        batch = matches.play()
