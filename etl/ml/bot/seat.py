"""One seat of the referee's game, played by another program: what it is told, and its answers.

The referee plays a forced discard unasked, while a bot expects to be asked. So the bot is asked
afterwards, as it catches up, and must name that discard.
"""

from collections.abc import Iterator
from typing import Any

from etl.formats.mjai import write
from etl.formats.mjai.events import Chatter, Said, loads, parse_event
from etl.formats.mjai.spelling import FACE_OF
from etl.formats.mjai.write import Message
from etl.formats.reconstruct.sketch import BadValueError
from etl.mahjong.actions import ACTIONS
from etl.mahjong.events import RON, TSUMO
from etl.mahjong.rules import players_of
from etl.mahjong.tiles import NONE, face_of
from etl.ml.bot.answers import action_asked, tile_picked
from etl.ml.bot.process import BotError, BotProcess

FIRST_TIMEOUT = 120
"""Seconds for a process's first answer, since it may have a model to load."""

_TURN_FOLLOWS = ("tsumo", "chi", "pon", "reach")


class BotSeat:
    def __init__(
        self, process: BotProcess, command: str, seat: int, takes_arrays: bool, timeout: float
    ) -> None:
        self._process, self._command, self._seat = process, command, seat
        self._takes_arrays, self._timeout = takes_arrays, timeout
        self._patience = max(timeout, FIRST_TIMEOUT)
        self._game, self._players = 0, 4
        self._opening: list[Message] = []  # of the game, until it is sent
        self._told = 0  # events of this round

    def start_game(self, game: int, rule_bits: int) -> None:
        self._game, self._players = game, players_of(rule_bits)
        names = [str(seat) for seat in range(self._players)]
        self._opening = [write.game_start(names, rule_bits, id=self._seat)]

    def choose(self, match: Any) -> int:
        """One of `match.legal`."""
        news = self._catch_up(match, _round_so_far(match))
        action, answer = self._ask(match, news, match.legal.ids[: match.legal.count].tolist())
        match.picked = tile_picked(match.state, self._seat, answer)
        return action

    def end_round(self, match: Any) -> None:
        news = self._catch_up(match, [*_round_so_far(match), *_endings(match)])
        self._told = 0
        self._tell(match, news)
        if match.upcoming.number == NONE:
            scores = match.final_scores[: self._players].tolist()
            self._tell(match, [write.message("end_game", scores=scores)])

    def _catch_up(self, match: Any, events: list[Message]) -> list[Message]:
        """Ask for each forced discard among the new events, and give those after the last."""
        if self._opening:
            self._tell(match, self._opening)
            self._opening = []
        first = self._told
        for at in range(first, len(events) - 1):
            if events[at]["type"] in _TURN_FOLLOWS and events[at]["actor"] == self._seat:
                discard = next(event for event in events[at:] if event["type"] == "dahai")
                self._ask(match, events[first : at + 1], [FACE_OF[discard["pai"]]])
                first = at + 1
        self._told = len(events)
        return events[first:]

    def _tell(self, match: Any, news: list[Message]) -> None:
        """Events that leave the bot nothing to do."""
        line = self._send(match, news, is_asked=False)
        if self._takes_arrays and self._parse(match, news[-1], line) != Chatter("none"):
            cause = f"it answered {_shown(line)} where it cannot act"
            raise self._failure(match, news[-1], cause)

    def _ask(self, match: Any, news: list[Message], legal: list[int]) -> tuple[int, Said]:
        line = self._send(match, news, is_asked=True)
        answer = self._parse(match, news[-1], line)
        action = action_asked(match.state.board, self._seat, answer)
        if action not in legal:
            names = " ".join(ACTIONS[action] for action in legal)
            cause = f"its answer {_shown(line)} is illegal. Legal: {names}"
            raise self._failure(match, news[-1], cause)
        return action, answer

    def _send(self, match: Any, news: list[Message], is_asked: bool) -> bytes:
        seen = [write.as_seen_by(self._seat, event) for event in news]
        if self._takes_arrays:
            text = write.dumps(seen) + "\n"
        else:  # `can_act` keeps a bot silent where its own rules would allow more than ours
            passive = len(seen) - is_asked
            seen[:passive] = [Message(event, can_act=False) for event in seen[:passive]]
            text = "".join(event.line for event in seen)
        awaits_answer = is_asked or self._takes_arrays
        try:
            line = self._process.exchange(text, self._patience, awaits_answer=awaits_answer)
        except BotError as error:
            raise self._failure(match, news[-1], str(error)) from None
        self._patience = self._timeout if awaits_answer else self._patience
        return line

    def _parse(self, match: Any, event: Message, line: bytes) -> Said:
        try:
            return parse_event(loads(line), self._players)
        except BadValueError as error:
            cause = f"its answer {_shown(line)} is not mjai: {error}"
            raise self._failure(match, event, cause) from None

    def _failure(self, match: Any, event: Message, cause: str) -> BotError:
        seen = write.dumps(write.as_seen_by(self._seat, event))
        return BotError(
            f"The bot `{self._command}` failed in game {self._game}, round {match.round_index}, "
            f"seat {self._seat}, at the event {seen}: {cause}."
        )


def _round_so_far(match: Any) -> list[Message]:
    record = match.record
    return write.round_so_far(record.start, record.events[: record.start.end_event])


def _endings(match: Any) -> Iterator[Message]:
    record, rules = match.record, match.state.board.rules
    events = record.events[: record.start.end_event]
    claims = events[(events["type"] == TSUMO) | (events["type"] == RON)]
    for claim, win in zip(claims, record.wins, strict=False):
        ura = [face_of(tile, rules.red_fives) for tile in win.ura.tiles[: win.ura.count].tolist()]
        deltas = win.settlement.deltas[: rules.players].tolist()
        yield write.win(int(claim.seat), int(claim.from_seat), deltas, ura)
    if not len(claims):
        deltas = record.no_win.settlement.deltas[: rules.players].tolist()
        yield write.no_win(int(record.start.result), deltas)
    yield write.message("end_kyoku")


def _shown(line: bytes) -> str:
    return f"{line.strip().decode(errors='replace')!r:.200}"
