"""A table as one seat knows it from mjai's messages, and that seat's answers in mjai."""

from typing import Any

from etl.encoding.encoder import View
from etl.encoding.inputs import Mask
from etl.engine.moves import event_of
from etl.engine.state import DECLARED, DRAWN, IN_HAND, IN_WALL
from etl.errors import UsageError
from etl.formats.mjai.spelling import EVENT_NAMES, FACE_OF, HIDDEN, TILE_NAMES, TYPE_OF
from etl.jit.records import boxed, new, new_array
from etl.mahjong.actions import DO_NINE_TERMINALS, DO_PASS
from etl.mahjong.bits import has
from etl.mahjong.events import (
    ANKAN,
    CHI,
    DAIMINKAN,
    DEAL,
    DISCARD,
    DORA,
    DRAW,
    KAKAN,
    KITA,
    NO_WIN,
    PON,
    RIICHI,
    RON,
    TSUMO,
)
from etl.mahjong.melds import (
    call_fields,
    chi_code,
    find_pon,
    kakan_code,
    kan_code,
    kita_code,
    meld_size,
    meld_tile,
    pon_code,
)
from etl.mahjong.rules import EAST_SOUTH, HAND_SIZE, NO_RED_FIVES, STICK, THREE_PLAYERS
from etl.mahjong.tiles import (
    EAST,
    NONE,
    NORTH,
    TILES,
    face_of,
    kind_of,
    kind_of_face,
    kinds_in_play,
)
from etl.ml.bot.one_seat import follow
from etl.referee.match import GAME_OVER, NEEDS_WALL, PLAYING, Match, start_match

Message = dict[str, Any]

_WITHOUT_NEWS = ("hello", "none")
_MOST_POINTS = 10**9
_POINTS_OF_THREE = 3 * 35_000


class MjaiTable:
    """All that it knows is in `match`. Other seats' tiles are ignored even if a line shows them.

    Between rounds `match.upcoming` has the scores, which some servers do not repeat.
    """

    def __init__(self, seat: int, rule_bits: int) -> None:
        self.match: Any = new(Match)
        self.views, self.masks = new_array(View, 1), new_array(Mask, 1)
        self._seat, self._rule_bits = seat, rule_bits
        self._start_game({})

    def hear(self, message: Message) -> None:
        """Raises UsageError or IllegalMoveError, and may leave `match` half changed."""
        name = _field(message, "type", str)
        if name == "start_game":
            self._start_game(message)
        elif name == "start_kyoku":
            self._start_round(message)
        elif name in ("end_kyoku", "end_game"):
            self.match.status, self.match.legal.count = NEEDS_WALL, 0
        elif name == "error":
            raise UsageError("the server reports an error")
        elif name in _WITHOUT_NEWS:
            self.match.legal.count = 0
        elif name not in TYPE_OF:
            raise UsageError(f"mjai has no type {name!r}")
        elif TYPE_OF[name] in (RON, NO_WIN):
            self._end_round(message, TYPE_OF[name] == RON)
        elif self.match.status != PLAYING:
            raise UsageError("no round is under way; start_kyoku must come first")
        else:
            self._move(TYPE_OF[name], message)

    def warm_up(self) -> None:
        """Run the kernel once."""
        self._play(DEAL, self._seat, 0)
        self._start_game({})

    def _start_game(self, message: Message) -> None:
        bits = self._rule_bits
        if "kyoku_first" in message:
            bits = bits & ~EAST_SOUTH | (0 if _field(message, "kyoku_first", int) else EAST_SOUTH)
        if "aka_flag" in message:
            bits = bits & ~NO_RED_FIVES | (0 if _field(message, "aka_flag", bool) else NO_RED_FIVES)
        start_match(self.match, bits, 0)
        self.match.seat, self.match.status = self._seat, GAME_OVER  # until a round starts

    def _start_round(self, message: Message) -> None:
        match, hands = self.match, _field(message, "tehais", list)
        players = _players_in(message, hands)
        if self._seat >= players:
            raise UsageError(f"a game of {players} players has no seat {self._seat}")
        bits = int(match.upcoming.rule_bits) & ~THREE_PLAYERS | THREE_PLAYERS * (players == 3)
        if match.status == GAME_OVER:
            start_match(match, bits, 0)
        start = match.upcoming.copy()
        wind = _face(_field(message, "bakaze", str)) - EAST
        if not 0 <= wind < 4:
            raise UsageError("bakaze must be a wind")
        start.rule_bits, start.number = bits, 4 * wind + _number(message, "oya", players)
        start.honba = _number(message, "honba", 1000)
        if "kyotaku" in message:
            start.sticks = _number(message, "kyotaku", 1000)
        if "scores" in message:
            start.scores[:players] = _points(message, "scores", players)
        match.record.start, match.seat, match.status = start, self._seat, PLAYING

        own = hands[self._seat]
        if not isinstance(own, list) or len(own) != HAND_SIZE:
            raise UsageError(f"tehais must hold {HAND_SIZE} tiles for seat {self._seat}")
        match.state.place[:], match.state.board.rules.players = IN_WALL, players
        for seat in range(players):
            for name in own:
                self._play(DEAL, seat, self._own_new_tile(name) if seat == self._seat else NONE)
        self._play(DORA, NONE, self._tile(_field(message, "dora_marker", str), IN_WALL))

    def _end_round(self, message: Message, is_win: bool) -> None:
        match, board = self.match, self.match.state.board
        players, upcoming = int(board.rules.players), match.upcoming
        if match.status == PLAYING:
            upcoming.scores, upcoming.sticks = board.scores, 0 if is_win else board.sticks
        if "scores" in message:
            upcoming.scores[:players] = _points(message, "scores", players)
        elif "deltas" in message:
            upcoming.scores[:players] += _points(message, "deltas", players)
        match.status, match.legal.count = NEEDS_WALL, 0

    def _move(self, type_: int, message: Message) -> None:
        if type_ == DORA:
            self._play(DORA, NONE, self._tile(_field(message, "dora_marker", str), IN_WALL))
            return
        seat = _number(message, "actor", self.match.state.board.rules.players)
        if type_ == DRAW and seat == self._seat:
            self._play(DRAW, seat, self._own_new_tile(_field(message, "pai", str)))
        elif type_ == DRAW:
            self._play(DRAW, seat, self._any_unseen_tile())
        elif type_ == DISCARD:
            self._discard(seat, message)
        elif CHI <= type_ <= KITA:
            fields = call_fields(seat, self._meld_code(type_, seat, message))
            self._play(*fields, drawn=fields[2])
        else:
            self._play(type_, seat, NONE)

    def _discard(self, seat: int, message: Message) -> None:
        match, name = self.match, _field(message, "pai", str)
        has_drawn = match.state.board.phase in (DRAWN, DECLARED)
        says_drawn = _field(message, "tsumogiri", bool) if "tsumogiri" in message else None
        if seat == self._seat:
            drawn = int(match.state.hands[seat].drawn)
            copies = self._tiles(name, IN_HAND + seat)
            # The drawn tile goes first, unless the message says that another copy did.
            copies.sort(key=lambda tile: (tile == drawn) == (says_drawn is False))
            self._play(DISCARD, seat, copies[0])
            return
        tile = self._tile(name, IN_WALL)
        drawn = tile if says_drawn and has_drawn else tile ^ 1  # another copy, which riichi allows
        if has_drawn:
            events = match.record.events[: match.record.start.end_event]
            events["tile"][(events["type"] == DRAW).nonzero()[0][-1]] = drawn
        self._play(DISCARD, seat, tile, drawn=drawn)

    def _meld_code(self, type_: int, seat: int, message: Message) -> int:
        board = self.match.state.board
        place = IN_HAND + seat if seat == self._seat else IN_WALL
        if type_ == KITA:
            return kita_code(self._tile(TILE_NAMES[NORTH], place))
        if type_ == KAKAN:
            melds, tile = board.seats[seat].melds, self._tile(_field(message, "pai", str), place)
            if (index := find_pon(melds, kind_of(tile))) == NONE:
                raise UsageError(f"seat {seat} has no pon of that tile")
            return kakan_code(int(melds.codes[index]))
        tiles: list[int] = []
        for name in _field(message, "consumed", list):
            tiles.append(self._tiles(name, place, tiles)[0])
        offered, offset = int(board.offered), (int(board.actor) - seat) % 4
        if type_ != ANKAN:
            is_offered = _face(_field(message, "pai", str)) == self._face_of(offered)
            if not is_offered or not offset or message.get("target", board.actor) != board.actor:
                raise UsageError("the called tile is not the last discard")
        kinds = sorted(kind_of(tile) for tile in tiles + [offered] * (type_ != ANKAN))
        low = kinds[0] if kinds else 0
        if type_ == CHI and kinds == [low, low + 1, low + 2] and low < EAST and low % 9 < 7:
            return chi_code(offered, tiles[0], tiles[1])
        if type_ == PON and kinds == [low] * 3:
            return pon_code(offered, tiles[0], tiles[1], offset)
        if type_ in (DAIMINKAN, ANKAN) and kinds == [low] * 4:
            return kan_code(4 * low, 0) if type_ == ANKAN else kan_code(offered, offset)
        raise UsageError(f"these tiles make no {EVENT_NAMES[type_]}")

    def _play(
        self,
        type_: int,
        seat: int,
        tile: int,
        meld: int = 0,
        from_seat: int = NONE,
        *,
        drawn: int = NONE,
    ) -> None:
        record = self.match.record
        record.events[record.start.end_event] = (type_, seat, tile, meld, from_seat, 0)
        record.start.end_event += 1
        follow(boxed(self.match), drawn, self.views, self.masks)

    def _face_of(self, tile: int) -> int:
        return face_of(tile, not self.match.record.start.rule_bits & NO_RED_FIVES)

    def _own_new_tile(self, name: object) -> int:
        if name == HIDDEN:
            raise UsageError(f"the tiles of seat {self._seat} are hidden; is that the bot's seat?")
        return self._tile(name, IN_WALL)

    def _tile(self, name: object, place: int) -> int:
        return self._tiles(name, place)[0]

    def _tiles(self, name: object, place: int, taken: list[int] | tuple[()] = ()) -> list[int]:
        """The copies with this face that lie in this place. There is at least one."""
        face, places = _face(name), self.match.state.place
        copies = range(4 * kind_of_face(face), 4 * kind_of_face(face) + 4)
        tiles = [t for t in copies if places[t] == place and self._face_of(t) == face]
        if tiles := [tile for tile in tiles if tile not in taken]:
            return tiles
        if place != IN_WALL:
            raise UsageError(f"the bot's hand holds no such {name}")
        hint = "; are the bot's red fives set as the table's?" if "5" in TILE_NAMES[face] else ""
        raise UsageError(f"every {name} has been seen already{hint}")

    def _any_unseen_tile(self) -> int:
        state = self.match.state
        places, kinds = state.place.tolist(), kinds_in_play(state.board.rules.players)
        return next(t for t in range(TILES) if places[t] == IN_WALL and has(kinds, kind_of(t)))

    def answer(self, action: int) -> Message:
        """The message that asks for a legal action."""
        if action == DO_PASS:
            return {"type": "none"}
        if action == DO_NINE_TERMINALS:
            return {"type": "ryukyoku", "actor": self._seat, "reason": "kyushukyuhai"}
        state = self.match.state
        type_, _, tile, meld, from_seat = map(int, event_of(state, self._seat, action))
        message: Message = {"type": EVENT_NAMES[type_], "actor": self._seat}
        if from_seat != NONE or type_ == TSUMO:
            message["target"] = self._seat if type_ == TSUMO else from_seat
        if type_ not in (RIICHI, ANKAN):
            message["pai"] = TILE_NAMES[self._face_of(tile)]
        if type_ == DISCARD:
            message["tsumogiri"] = bool(tile == state.hands[self._seat].drawn)
        if CHI <= type_ < KITA:
            tiles = (meld_tile(meld, index) for index in range(meld_size(meld)))
            message["consumed"] = [TILE_NAMES[self._face_of(t)] for t in tiles if t != tile]
        return message


def _players_in(message: Message, hands: list[Any]) -> int:
    """Some servers give three players an empty fourth seat."""
    if len(hands) not in (3, 4):
        raise UsageError("tehais must hold three or four hands")
    if len(hands) == 3 or not hands[3]:
        return 3
    if "scores" not in message:
        return 4
    scores = _points(message, "scores", 4)
    sticks = _number(message, "kyotaku", 1000) if "kyotaku" in message else 0
    return 3 if scores[3] == 0 and sum(scores) + STICK * sticks == _POINTS_OF_THREE else 4


def _field(message: Message, key: str, type_: type) -> Any:
    if key not in message:
        raise UsageError(f"it has no {key!r}")
    if type(message[key]) is not type_:
        kind = {str: "a string", int: "a whole number", bool: "true or false", list: "a list"}
        raise UsageError(f"{key!r} must be {kind[type_]}")
    return message[key]


def _number(message: Message, key: str, end: int) -> int:
    number: int = _field(message, key, int)
    if not 0 <= number < end:
        raise UsageError(f"{key!r} must be from 0 to {end - 1}")
    return number


def _points(message: Message, key: str, players: int) -> list[int]:
    points: list[Any] = _field(message, key, list)[:players]
    if len(points) < players or not all(type(p) is int and abs(p) < _MOST_POINTS for p in points):
        raise UsageError(f"{key!r} must list the points of {players} seats")
    return points


def _face(name: object) -> int:
    if not isinstance(name, str) or name not in FACE_OF:
        raise UsageError(f"{name!r:.20} is no tile")
    return FACE_OF[name]
