"""From mjai's lines to a `Sketch`.

Nearly every line is one of a few thousand short ones, so each is parsed once and then looked up.
"""

import json
from collections.abc import Iterator
from typing import Any

from etl.errors import LogError
from etl.formats.mjai.events import (
    HiddenTileError,
    deal_of,
    ending_of,
    face_of_name,
    move_of,
    seat_of,
    ura_of,
)
from etl.formats.mjai.marks import is_mjai
from etl.formats.mjai.spelling import HIDDEN, TYPE_OF
from etl.formats.reconstruct.sketch import (
    BadValueError,
    RoundSketch,
    Sketch,
    bad_value,
    integer,
    items,
    pack_move,
    players_named,
    scores_of,
)
from etl.formats.text import decode, json_values, starts_as_json
from etl.mahjong.events import DORA, DRAW, NO_WIN, RON
from etl.mahjong.rules import HAND_SIZE
from etl.mahjong.tiles import NONE

_MOST_KNOWN_LINES, _LONGEST_KNOWN_LINE = 50_000, 120
_known_lines: dict[bytes, bytes] = {}

_WINDS = {wind: index for index, wind in enumerate("ESWN")}
_HIDDEN_MESSAGE = (
    "this is one seat's view of a game, with ? for the tiles that it could not see; "
    "convert the full log that the server or the simulator writes"
)


def sniff(text: bytes) -> bool:
    return starts_as_json(text) and is_mjai(text)


def read(text: bytes) -> Sketch:
    """Raises LogError if the text is broken or hides tiles. This checks no move."""
    decode(text)
    lines, unit = text.split(b"\n"), "line"
    if not _is_event(text.lstrip().partition(b"\n")[0]):
        lines, unit = list(_one_event_a_line(text)), "event"
    reader = _Reader(list(map(_known_lines.get, lines)))
    try:
        reader.read(lines)
    except HiddenTileError:
        raise LogError("not_mjlog", _HIDDEN_MESSAGE) from None
    except BadValueError as error:
        raise reader.refusal("malformed", f"{unit} {reader.at + 1}: {error}") from None
    return reader.finish()


def _is_event(line: bytes) -> bool:
    try:
        return line.startswith(b"{") and "type" in json.loads(line)
    except (ValueError, RecursionError):
        return False


def _one_event_a_line(text: bytes) -> Iterator[bytes]:
    """Events that are indented, in arrays, or inside a review."""
    try:
        for value in json_values(text):
            if isinstance(value, dict):
                value = value.get("mjai_log", value)
            for event in value if isinstance(value, list) else [value]:
                yield json.dumps(event).encode()
    except LogError as error:
        if error.code != "truncated":
            raise


class _Reader:
    def __init__(self, moves: list[Any]) -> None:
        self.at = -1  # the line being read
        self._moves = moves  # for each line its packed move, b"" if it has none, None if unread
        self._header: dict[str, Any] | None = None
        self._sketch = Sketch("mjai", [])
        self._round: RoundSketch | None = None  # the one under way
        self._hands: list[Any] = []
        self._indicator = NONE
        self._taken = 0  # the moves before this line have found their round

    def refusal(self, code: str, message: str) -> LogError:
        return LogError(code, message, len(self._sketch.rounds) if self._round else None)

    def read(self, lines: list[bytes]) -> None:
        moves = self._moves
        for self.at in [at for at, move in enumerate(moves) if move is None]:
            line = lines[self.at]
            moves[self.at] = b""
            if not line.strip():
                continue
            try:
                event = json.loads(line.decode())
            except (ValueError, RecursionError) as error:
                is_last = not any(map(bytes.strip, lines[self.at + 1 :]))
                if is_last and line.count(b"{") > line.count(b"}"):
                    return  # it is cut off
                raise BadValueError(f"broken JSON: {getattr(error, 'msg', 'unreadable')}") from None
            self._read_event(event, line)

    def finish(self) -> Sketch:
        sketch, round_ = self._sketch, self._round
        # After a ron another may have followed.
        if round_ and round_.endings and round_.endings[0].from_seat == round_.endings[0].winner:
            self._end_round()
        if self._round is None:
            self.at = len(self._moves)
            self._expect_no_moves()
        sketch.is_cut_off = not sketch.says_it_ended
        sketch.players = sketch.players or players_named(None, 4)
        header = self._header or {}
        sketch.red_fives = {True: True, False: False}.get(_flag(header.get("aka_flag")))
        sketch.east_only = {4: True, 0: False}.get(_flag(header.get("kyoku_first")))
        if isinstance(majsoul := header.get("majsoul"), dict):
            sketch.site = "majsoul"
            sketch.east_only = {"east": True, "south": False}.get(str(majsoul.get("game_length")))
        return sketch

    def _read_event(self, event: Any, line: bytes) -> None:
        if isinstance(event, list):
            raise BadValueError("an array is not an event; each game must begin a line of its own")
        name = event.get("type") if isinstance(event, dict) else None
        if not isinstance(name, str):
            raise bad_value(event, "an event with a type")
        name = name.strip().lower()
        type_ = TYPE_OF.get(name)
        if type_ == RON or type_ == NO_WIN:
            self._add_ending(event, type_)
        elif type_ is not None:
            self._moves[self.at] = move = move_of(event, type_)
            if len(line) <= _LONGEST_KNOWN_LINE and len(_known_lines) < _MOST_KNOWN_LINES:
                _known_lines[line] = move
        elif name == "start_kyoku":
            self._start_round(event)
        elif name == "end_kyoku":
            self._end_round()
        elif name == "haipai" and self._round:
            self._hands[seat_of(event.get("actor"))] = event.get("pais")
        elif name == "start_game":
            if self._header is not None or self._sketch.players:
                raise BadValueError("a second game starts; each must begin a line of its own")
            self._header = event
        elif name == "end_game":
            self._end_game(event)
        elif name != "none" and ("actor" in event or "dora_marker" in event):
            raise bad_value(name, "a type of move")  # other unknown events are chatter

    def _start_round(self, event: dict[str, Any]) -> None:
        self._end_round()
        self._expect_no_moves()
        if self._sketch.says_it_ended:
            raise self.refusal("illegal", "play goes on after end_game")
        hands = items(event.get("tehais", [None] * 4), "a hand for each seat", 3, 4)
        has_dummy = len(hands) == 4 and hands[3] in ([], [HIDDEN] * HAND_SIZE)
        players = len(hands) - has_dummy
        if not self._sketch.players:
            self._sketch.players = players_named((self._header or {}).get("names"), players)
        elif players != len(self._sketch.players):
            raise BadValueError("the number of players has changed")
        wind = _WINDS.get(str(event.get("bakaze")))
        if wind is None:
            raise bad_value(event.get("bakaze"), "a round wind")
        dealer = integer(event.get("kyoku"), "the number of a round", 1, players) - 1
        if seat_of(event.get("oya", dealer)) != dealer:
            raise bad_value(event["oya"], "the dealer of this round, if seat 0 deals first")
        sticks, scores = event.get("kyotaku"), event.get("scores")
        self._hands, self._indicator = [*hands, None][:4], face_of_name(event.get("dora_marker"))
        self._round = RoundSketch(
            4 * wind + dealer,
            integer(event.get("honba"), "a count of honba", 0, 999),
            NONE if sticks is None else integer(sticks, "a count of sticks", 0, 999),
            None if scores is None else scores_of(scores, players),
        )
        if "tehais" in event:
            self._deal(self._round)

    def _deal(self, round_: RoundSketch) -> None:
        dealer, first_draw = round_.number % 4, b""
        hands = self._hands[: len(self._sketch.players)]
        if isinstance(hands[dealer], list) and len(hands[dealer]) == HAND_SIZE + 1:
            first_draw = pack_move(DRAW, dealer, face_of_name(hands[dealer].pop()))
        round_.dealt_fourteen = bool(first_draw)
        deals = b"".join(deal_of(seat, hand) for seat, hand in enumerate(hands))
        round_.moves = deals + pack_move(DORA, face=self._indicator) + first_draw

    def _add_ending(self, event: dict[str, Any], type_: int) -> None:
        round_ = self._round
        if round_ is None:
            raise self.refusal("illegal", "a round ends that has not begun")
        if round_.endings:
            self._expect_no_moves()
        else:
            if not round_.moves:
                self._deal(round_)
            round_.moves += b"".join(self._moves[self._taken : self.at])
            self._taken = self.at
        round_.endings.append(ending_of(event, type_, len(self._sketch.players)))
        round_.ura = max(round_.ura, ura_of(event), key=len)

    def _end_round(self) -> None:
        round_ = self._round
        if round_ is None:
            return
        if not round_.endings:
            raise self.refusal("illegal", "the round has no result")
        round_.endings.sort(key=lambda ending: (ending.winner - ending.from_seat) % 4)
        self._sketch.rounds.append(round_)
        self._round = None

    def _end_game(self, event: dict[str, Any]) -> None:
        if self._round and not self._round.endings:
            return  # a simulator closes an abandoned game in this way
        self._end_round()
        players = self._sketch.players
        self._sketch.says_it_ended = True
        if event.get("scores") is not None and players:
            for player, score in zip(
                players, scores_of(event["scores"], len(players)), strict=False
            ):
                player.final_score = score

    def _expect_no_moves(self) -> None:
        if any(self._moves[self._taken : self.at]):
            where = "after a round's end" if self._sketch.players else "before the first deal"
            raise self.refusal("illegal", f"there are moves {where}")
        self._taken = self.at


def _flag(value: Any) -> Any:
    return value if isinstance(value, int) else None
