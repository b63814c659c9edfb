"""From mjai's lines to a `Sketch`."""

import json
from typing import Any

from etl.errors import LogError
from etl.formats.mjai.events import (
    GameEnd,
    GameStart,
    Haipai,
    HiddenTileError,
    Outcome,
    RoundEnd,
    RoundStart,
    Said,
    faces_of,
    loads,
    pack_deal,
    parse_event,
)
from etl.formats.mjai.marks import is_mjai
from etl.formats.mjai.scanner import scan
from etl.formats.reconstruct.sketch import (
    MOVE_BYTES,
    BadValueError,
    RoundSketch,
    Sketch,
    players_named,
)
from etl.formats.tenhou_json.header import read_rules
from etl.formats.text import decode, json_values, starts_as_json
from etl.mahjong.events import DEAL, DRAW
from etl.mahjong.tiles import NONE

_HIDDEN_MESSAGE = (
    "this is one seat's view of a game, with ? for the tiles that it could not see; "
    "convert the full log that the server or the simulator writes"
)


def sniff(text: bytes) -> bool:
    return starts_as_json(text) and is_mjai(text)


def read(text: bytes) -> Sketch:
    """Raises LogError if the text is broken or hides tiles. This checks no move."""
    if not text.isascii():
        decode(text)
    reader, unit = _Reader(), "line"
    review: dict[str, Any] = {}
    if not _starts_with_event(text):
        (text, review), unit = _one_event_a_line(text), "event"
    try:
        reader.read(text)
    except HiddenTileError:
        raise LogError("not_mjlog", _HIDDEN_MESSAGE) from None
    except BadValueError as error:
        raise reader.refusal("malformed", f"{unit} {reader.line + 1}: {error}") from None
    sketch = reader.finish()
    match review.get("split_logs"):
        case [dict() as first_round, *_]:
            try:
                read_rules(first_round, sketch)
            except BadValueError as error:
                raise LogError("malformed", f"split_logs: {error}") from None
    return sketch


def _starts_with_event(text: bytes) -> bool:
    text = text.lstrip()
    line = text[: text.find(b"\n") + 1 or None]
    try:
        return line.startswith(b"{") and "type" in loads(line)
    except BadValueError:
        return False


def _one_event_a_line(text: bytes) -> tuple[bytes, dict[str, Any]]:
    """Events that are indented, in arrays, or inside a review; and that review."""
    events, review = [], {}
    try:
        for value in json_values(text):
            if isinstance(value, dict) and "mjai_log" in value:
                review, value = value, value["mjai_log"]
            events += value if isinstance(value, list) else [value]
    except LogError as error:
        if error.code != "truncated":
            raise
    return "\n".join(map(json.dumps, events)).encode(), review


class _Reader:
    def __init__(self) -> None:
        self.line = 0  # the one being read
        self._header: GameStart | None = None
        self._sketch = Sketch("mjai", [])
        self._start: RoundStart | None = None  # of the last round
        self._round: RoundSketch | None = None  # the one under way
        self._hands: dict[int, Any] = {}  # from haipai events
        self._moves = bytearray()  # that have not found their round yet

    def refusal(self, code: str, message: str) -> LogError:
        return LogError(code, message, len(self._sketch.rounds) if self._round else None)

    def read(self, text: bytes) -> None:
        for moves, number, start, end, said in scan(text, self._players):
            self.line = number
            self._moves += moves
            if said is None:
                self._read_json(text, start, end)
            else:
                self._take(said)

    def finish(self) -> Sketch:
        sketch, round_, header = self._sketch, self._round, self._header or GameStart()
        # After a ron another may have followed.
        if round_ and round_.endings and round_.endings[0].from_seat == round_.endings[0].winner:
            self._end_round()
        if self._round is None:
            self._expect_no_moves()
        sketch.is_cut_off = not sketch.says_it_ended
        sketch.players = sketch.players or players_named(None, 4)
        sketch.site, sketch.date, sketch.red_fives = header.site, header.date, header.red_fives
        sketch.east_only = None if header.length is None else header.length == "east"
        return sketch

    def _players(self) -> int:
        return len(self._sketch.players) or 4

    def _read_json(self, text: bytes, start: int, end: int) -> None:
        line = text[start:end]
        if not line.strip():
            return
        try:
            event = loads(line.decode(errors="replace"))
        except BadValueError:
            if line.count(b"{") > line.count(b"}") and not text[end:].strip():
                return  # the text is cut off
            raise
        if isinstance(event, list):
            raise BadValueError("an array is not an event; each game must begin a line of its own")
        said = parse_event(event, self._players())
        if isinstance(said, bytes | RoundStart):
            _expect_no_hidden_tile(said if isinstance(said, bytes) else said.deal)
        self._take(said)

    def _take(self, said: Said) -> None:
        if isinstance(said, RoundStart):
            self._start_round(said)
        elif isinstance(said, Outcome):
            self._add_outcome(said)
        elif isinstance(said, RoundEnd):
            self._end_round()
        elif isinstance(said, bytes):
            self._moves += said
        elif isinstance(said, Haipai):
            self._hands[said.seat] = said.tiles
        elif isinstance(said, GameEnd):
            self._end_game(said)
        elif isinstance(said, GameStart):
            if self._header is not None or self._start is not None:
                raise BadValueError("a second game starts; each must begin a line of its own")
            self._header = said

    def _start_round(self, start: RoundStart) -> None:
        sketch = self._sketch
        self._end_round()
        self._expect_no_moves()
        if sketch.says_it_ended:
            raise self.refusal("illegal", "play goes on after end_game")
        first_dealer = (start.dealer - start.rotation) % start.players
        if self._start is None:
            sketch.players = players_named(self._header and self._header.names, start.players)
            sketch.first_dealer = first_dealer
        elif start.players != len(sketch.players):
            raise BadValueError("the number of players has changed")
        elif first_dealer != sketch.first_dealer:
            raise BadValueError(f"{start.dealer} is not the dealer of this round")
        number = 4 * start.wind + start.rotation
        self._round = RoundSketch(number, start.honba, start.sticks, start.scores)
        self._start, self._hands = start, {}

    def _add_outcome(self, outcome: Outcome) -> None:
        round_, start = self._round, self._start
        if round_ is None or start is None:
            raise self.refusal("illegal", "a round ends that has not begun")
        if round_.endings:
            self._expect_no_moves()
        else:
            deal = start.deal or self._deal_by_haipai(start)
            round_.dealt_fourteen = deal[-MOVE_BYTES] == DRAW
            round_.moves = deal + self._moves
            self._moves.clear()
        round_.endings.append(outcome.ending)
        if len(outcome.ura) > len(round_.ura):
            round_.ura = outcome.ura

    def _deal_by_haipai(self, start: RoundStart) -> bytes:
        hands = [self._hands.get(seat) for seat in range(start.players)]
        deal = pack_deal(hands, start.dealer, start.indicator)
        _expect_no_hidden_tile(deal)
        return deal

    def _end_round(self) -> None:
        round_ = self._round
        if round_ is None:
            return
        if not round_.endings:
            raise self.refusal("illegal", "the round has no result")
        if len(round_.endings) > 1:
            round_.endings.sort(key=lambda ending: (ending.winner - ending.from_seat) % 4)
        self._sketch.rounds.append(round_)
        self._round = None

    def _end_game(self, end: GameEnd) -> None:
        if self._round and not self._round.endings:
            return  # a simulator closes an abandoned game in this way
        self._end_round()
        self._sketch.says_it_ended = True
        if end.scores:
            for seat, player in enumerate(self._sketch.players):
                player.final_score = end.scores[seat]
                player.final_points = end.points[seat] if end.points else None

    def _expect_no_moves(self) -> None:
        if self._moves:
            where = "after a round's end" if self._start else "before the first deal"
            raise self.refusal("illegal", f"there are moves {where}")


def _expect_no_hidden_tile(moves: bytes) -> None:
    if moves and moves[0] in (DEAL, DRAW) and NONE in faces_of(moves):
        raise HiddenTileError
