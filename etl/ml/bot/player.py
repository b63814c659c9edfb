"""A policy as a player at a table that speaks mjai."""

from typing import Any

import numpy as np

from etl.encoding.history import Moment, history_of, history_size
from etl.encoding.inputs import Batch, inputs_of
from etl.engine.state import IllegalMoveError
from etl.errors import UsageError, unknown_name, whole_number
from etl.formats.mjai.events import loads
from etl.formats.mjai.spelling import EVENT_NAMES, KITA_NAMES
from etl.formats.mjai.write import dumps
from etl.formats.reconstruct.sketch import BadValueError
from etl.jit.records import boxed, new_array
from etl.mahjong.actions import DO_KITA, DO_PASS
from etl.mahjong.events import KITA
from etl.mahjong.rules import NO_OPEN_TANYAO, NO_RED_FIVES, checked_rule_bits
from etl.mahjong.tiles import NONE
from etl.ml.bot.answers import answer_for
from etl.ml.bot.mjai_table import MjaiTable
from etl.ml.bot.one_seat import cpu_answer
from etl.referee.policy import ask
from etl.referee.seating import Player, cpu_players, player_of


class MjaiBot:
    """Plays one seat, knowing only what that seat is told. It can play game after game.

    The policy gets batches of one row, encoded as `etl.ml.batches` would. It is not asked when
    only one action is legal. The number of players is read from `start_kyoku`.

    policy: a function from a batch to actions or scores, `module:function`, or a CPU player's name.
    seat: 0 to 3, where 0 deals first. By default, the `id` of each `start_game`.
    length: `east` or `south`. A `kyoku_first` or a `gametype` in `start_game` overrides it.
    red_fives: whether there are any. An `aka_flag` in `start_game` overrides it.
    open_tanyao: whether an open hand can win with tanyao.
    history: add `tokens` and `history_length` to the batches, for the last so many events.
    kita_as: `kita` or `nukidora`, its word for setting a North aside. By default it is the word
        that the table last used, and `kita` until then.

    Raises UsageError for a bad argument.
    """

    def __init__(
        self,
        policy: Player,
        seat: int | None = None,
        length: str = "south",
        red_fives: bool = True,
        open_tanyao: bool = True,
        *,
        history: int | None = None,
        kita_as: str | None = None,
    ) -> None:
        if seat is not None and (seat := whole_number("seat", seat, 0)) > 3:
            raise UsageError(f"seat must be 0, 1, 2 or 3, not {seat}.")
        if kita_as not in (None, *KITA_NAMES):
            raise unknown_name("word for kita", kita_as, KITA_NAMES)
        self._kita_as, self._tables_kita = kita_as, EVENT_NAMES[KITA]
        rule_bits = checked_rule_bits(4, length) | (0 if red_fives else NO_RED_FIVES)
        self._history, self._player = history_size(history), player_of(policy)
        self._cpus = cpu_players([self._player])
        self._table = MjaiTable(seat, rule_bits | (0 if open_tanyao else NO_OPEN_TANYAO))
        self._warm_up()

    @property
    def seat(self) -> int | None:
        """None until a `start_game` gives it, if it was not named."""
        return None if self._table.seat == NONE else self._table.seat

    def react(self, line: str | bytes) -> str | None:
        """Take one line of mjai, and give the line that answers it, or None if there is no choice.

        line: one event as JSON, with `?` for hidden tiles. It may also be an array of events, which
            is always answered: with `{"type":"none"}` if there is nothing to do.

        Raises UsageError for a broken line or an impossible event, and for an illegal action, a
        NaN or a wrong shape in the policy's answer. The bot is then as it was before the line.
        """
        parsed = _parse(line)
        memory = np.asarray(boxed(self._table.match)).view(np.uint8)
        before = memory.copy(), self._tables_kita
        try:
            self._table.match.legal.count = 0  # an earlier line's choice has been answered
            for message in parsed if isinstance(parsed, list) else [parsed]:
                self._hear(message)
            if not self._table.match.legal.count and not isinstance(parsed, list):
                return None
            action = self._choose()
            answer = answer_for(self._table.match.state, self._table.seat, action)
            word = {"type": self._kita_as or self._tables_kita} if action == DO_KITA else {}
            return dumps(answer | word)
        except BaseException:
            memory[:], self._tables_kita = before
            raise

    def _hear(self, event: dict[str, Any]) -> None:
        try:
            self._table.hear(event)
        except (BadValueError, UsageError, IllegalMoveError) as error:
            shown = dumps(event)
            raise UsageError(f"The mjai event {shown:.200} cannot be followed: {error}.") from None
        if event["type"] in KITA_NAMES:
            self._tables_kita = event["type"]
        if event.get("can_act") is False:
            self._table.match.legal.count = 0

    def _choose(self) -> int:
        match = self._table.match
        if match.legal.count < 2:
            return int(match.legal.ids[0]) if match.legal.count else DO_PASS
        if isinstance(self._player, str):
            return cpu_answer(boxed(match), self._cpus)
        return int(ask(self._player, self._batch(1))[0][0])

    def _batch(self, rows: int) -> Batch:
        table, record = self._table, self._table.match.record
        batch = inputs_of(table.views[:rows], table.masks[:rows])
        if self._history:
            moments = new_array(Moment, rows)
            moments[:] = (0, record.start.end_event, table.seat, record.start.rule_bits)
            batch |= history_of(np.ascontiguousarray(record.events), moments, self._history)
        return batch

    def _warm_up(self) -> None:
        """Compile now, while no server is waiting for an answer."""
        self._table.warm_up()
        if isinstance(self._player, str):
            cpu_answer(boxed(self._table.match), self._cpus)
        else:
            self._batch(0)


def _parse(line: object) -> Any:
    if not isinstance(line, str | bytes):
        raise UsageError(f"A line of mjai is a string of JSON, not a {type(line).__name__}.")
    shown = (line.decode(errors="replace") if isinstance(line, bytes) else line).strip()
    try:
        parsed = loads(line.strip())
    except BadValueError as error:
        raise UsageError(f"The mjai line {shown!r:.200} is not mjai: {error}.") from None
    if not all(isinstance(one, dict) for one in (parsed if isinstance(parsed, list) else [parsed])):
        raise UsageError(f"The mjai line {shown!r:.200} is no object, nor an array of them.")
    return parsed
