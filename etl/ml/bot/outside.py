"""Outside bots at the referee's tables: programs that speak mjai, with a process for each seat."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from etl.errors import UsageError
from etl.mahjong.tiles import NONE
from etl.ml.bot.process import BotProcess
from etl.ml.bot.seat import BotSeat
from etl.referee.seating import OutsideBot

T = TypeVar("T")


class BotSeats:
    """The outside bots among `players`, which has one for each position, in all of the slots.

    A process keeps its seat number, and goes on to later games. None outlives the `with` block.
    """

    def __init__(self, players: Sequence[object], timeout: float) -> None:
        if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
            raise UsageError(f"timeout must be a number of seconds above 0, not {timeout!r}.")
        self._players, self._timeout = players, timeout
        self._playing: dict[int, dict[int, BotSeat]] = {}  # by game, and then by seat
        self._idle: dict[tuple[OutsideBot, int], list[BotSeat]] = defaultdict(list)
        self._processes: list[BotProcess] = []
        self._threads = ThreadPoolExecutor(1024, "mjlog-etl-bot")  # they start as needed

    def __enter__(self) -> "BotSeats":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if error_type is None:
                list(self._threads.map(BotProcess.hang_up, self._processes))
        finally:
            for process in self._processes:
                process.kill()
            self._threads.shutdown()
            for process in self._processes:
                process.close_pipes()

    def choose(self, slots: NDArray[Any], rows: NDArray[np.int64]) -> list[int]:
        """The action of each of these slots, which wait for an outside bot. Raises BotError."""
        waiting = [slots[row] for row in rows]
        asked = [(self._seats_at(slot)[int(slot.match.seat)], slot.match) for slot in waiting]
        return self._side_by_side(BotSeat.choose, asked)

    def end_rounds(self, slots: NDArray[Any], rows: NDArray[np.int64]) -> None:
        """A `RoundWatcher`."""
        ended = [slots[row] for row in rows]
        told = [(seat, slot.match) for slot in ended for seat in self._seats_at(slot).values()]
        self._side_by_side(BotSeat.end_round, told)
        for slot in ended:
            if slot.match.upcoming.number == NONE:
                for number, seat in self._playing.pop(int(slot.game)).items():
                    self._idle[self._bots_at(slot)[number], number].append(seat)

    def _bots_at(self, slot: Any) -> dict[int, OutsideBot]:
        first, count = int(slot.first_seat), len(self._players)
        seated = {(first + place) % count: player for place, player in enumerate(self._players)}
        return {seat: player for seat, player in seated.items() if isinstance(player, OutsideBot)}

    def _seats_at(self, slot: Any) -> dict[int, BotSeat]:
        game = int(slot.game)
        if game not in self._playing:
            bots = self._bots_at(slot).items()
            self._playing[game] = {number: self._free_seat(bot, number) for number, bot in bots}
            for seat in self._playing[game].values():
                seat.start_game(game, int(slot.match.record.start.rule_bits))
        return self._playing[game]

    def _free_seat(self, bot: OutsideBot, number: int) -> BotSeat:
        if idle := self._idle[bot, number]:
            return idle.pop()
        command = bot.command.replace("{seat}", str(number))
        self._processes.append(BotProcess(command))
        return BotSeat(self._processes[-1], command, number, bot.takes_arrays, self._timeout)

    def _side_by_side(
        self, call: Callable[[BotSeat, Any], T], pairs: list[tuple[BotSeat, Any]]
    ) -> list[T]:
        """The first error is raised at once, while other bots may still think."""
        futures = [self._threads.submit(call, *pair) for pair in pairs]
        for future in wait(futures, return_when=FIRST_EXCEPTION).done:
            future.result()
        return [future.result() for future in futures]
