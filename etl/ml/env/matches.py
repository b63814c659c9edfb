"""Many matches at once, shared out over threads. `Env` and `arena` both run on this."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from etl.encoding.history import new_history
from etl.encoding.inputs import Batch, Mask, as_records, new_inputs
from etl.encoding.layout import Planes, Scalars
from etl.errors import EtlError, UsageError, whole_number
from etl.fs.paths import user_path, write_whole
from etl.jit.records import dtype_of, new_array
from etl.mahjong.bits import mask_of
from etl.mahjong.tiles import NONE
from etl.ml.env.shuffle import key_of
from etl.ml.env.stepping import Exchange, MatchSlot, Schedule, Scratch, play_on
from etl.ml.limits import require_memory
from etl.parallel import cores
from etl.referee.log import MatchLog
from etl.referee.match import ROUND_OVER
from etl.referee.seating import Player, cpu_players

RoundWatcher = Callable[[NDArray[Any], NDArray[np.int64]], None]
"""It is given all slots, and the rows of those whose round has just ended."""

_LEAST_FOR_A_THREAD = 64  # matches; for fewer, waking a thread costs more than it saves
_ENDLESS = 1 << 61


class _Share(NamedTuple):
    """One thread's matches, and its own scratch."""

    rows: slice
    cpus: NDArray[Any]
    scratch: NDArray[Any]


class Matches:
    """`players` has one for each position. All but CPU players' choices are the caller's."""

    def __init__(
        self,
        count: int,
        rule_bits: int,
        players: Sequence[Player | None],
        *,
        history: int,
        threads: int | None,
        watchers: Sequence[RoundWatcher] = (),
        games: int = _ENDLESS,
        is_duplicate: bool = False,
    ) -> None:
        require_memory("num_tables", count, history, dtype_of(MatchSlot).itemsize)
        self._schedule = new_array(Schedule, 1)
        schedule = self._schedule[0]
        schedule.rule_bits, schedule.slots, schedule.pauses = rule_bits, count, bool(watchers)
        schedule.end_game, schedule.is_duplicate = games, is_duplicate
        schedule.cpu_positions = mask_of(
            *(n for n, one in enumerate(players) if isinstance(one, str))
        )
        self.slots, self.exchanges = new_array(MatchSlot, count), new_array(Exchange, count)
        self._history = history
        self._watchers = watchers
        if threads is None:
            threads = max(1, min(cores(), count // _LEAST_FOR_A_THREAD))
        threads = min(whole_number("threads", threads, 1), count)
        self._shares = [
            _Share(
                slice(count * index // threads, count * (index + 1) // threads),
                cpu_players(players),
                new_array(Scratch, 1),
            )
            for index in range(threads)
        ]

    def start(self, seed: int, first_game: int) -> None:
        """Drop the games under way. `first_game` is a multiple of the number of matches."""
        self._schedule["key"]["words"] = key_of(seed)
        self.slots.view(np.uint8)[:] = self.exchanges.view(np.uint8)[:] = 0
        self.slots["game"] = first_game + np.arange(len(self.slots))
        self.exchanges["action"] = self.exchanges["reward_seat"] = NONE

    def play(self) -> Batch:
        """Play each exchange's `action`, on to the caller's next choice, and give its inputs.

        The row of a slot that has played all its games holds anything.
        """
        batch, history = new_inputs(len(self.slots)), new_history(len(self.slots), self._history)
        obs, scalars = as_records(Planes, batch["obs"]), as_records(Scalars, batch["scalars"])
        shown = obs, scalars, as_records(Mask, batch["mask"]), *history.values()
        shares = self._shares
        while shares:
            paused = _on_threads(lambda share: self._play_share(share, shown), shares)
            shares = [share for share, count in zip(shares, paused, strict=True) if count]
            if shares:
                rows = np.flatnonzero(self.slots["match"]["status"] == ROUND_OVER)
                for watch in self._watchers:
                    watch(self.slots, rows)
        batch["seat"][:] = self.exchanges["seat"]
        return batch | history if self._history else batch

    def _play_share(self, share: _Share, shown: Sequence[NDArray[Any]]) -> int:
        slots, exchanges, *own = (rows[share.rows] for rows in (self.slots, self.exchanges, *shown))
        return play_on(self._schedule, slots, exchanges, share.cpus, share.scratch, *own)


@cache
def _pool_of(process: int) -> ThreadPoolExecutor:
    """One for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(max(cores(), 2), "mjlog-etl")


def _on_threads(work: Callable[[_Share], int], shares: Sequence[_Share]) -> list[int]:
    others = [_pool_of(os.getpid()).submit(work, share) for share in shares[1:]]
    try:
        return [work(shares[0]), *(other.result() for other in others)]
    except BaseException:
        wait(others)  # they still write to the slots
        raise


class LogWriter:
    """A `RoundWatcher` that saves each finished game. `names` has one for each position.

    A file's name ends in a hash of its content, so another run into the folder replaces nothing.
    `saved` gets each game's path.
    """

    def __init__(
        self, folder: object, names: Sequence[str], saved: dict[int, Path] | None = None
    ) -> None:
        self._folder, self._names, self._saved = user_path(folder), names, saved
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"{folder} cannot hold the logs: {error.strerror}.") from None
        self.start("")

    def start(self, stem: str) -> None:
        """Forget the games under way. The names of the next files start with `stem`."""
        self._stem = stem
        self._logs: dict[int, MatchLog] = defaultdict(MatchLog)

    def __call__(self, slots: NDArray[Any], rows: NDArray[np.int64]) -> None:
        for row in rows.tolist():
            slot = slots[row]
            self._logs[row].add_round(slot.match.record, (0, 0))  # no dice break these walls
            if slot.match.upcoming.number == NONE:
                seats = range(len(self._names))
                names = [self._names[seat - slot.first_seat] for seat in seats]
                self._save(slot.game, self._logs.pop(row).mjlog(slot.match, names, None))

    def _save(self, game: int, log: bytes) -> None:
        path = self._folder / f"{self._stem}-{game:06}-{hashlib.sha256(log).hexdigest()[:8]}.xml"
        try:
            write_whole(path, log, False)
        except OSError as error:
            raise EtlError(f"Cannot write {path}: {error.strerror}.") from None
        if self._saved is not None:
            self._saved[int(game)] = path
