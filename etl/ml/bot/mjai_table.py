"""A table as one seat knows it from mjai's events."""

from array import array
from collections.abc import Container
from typing import Any

from etl.encoding.encoder import View
from etl.encoding.inputs import Mask
from etl.engine.state import DECLARED, DRAWN, IN_HAND, IN_WALL
from etl.errors import UsageError
from etl.formats.mjai.events import (
    Chatter,
    GameStart,
    Haipai,
    Outcome,
    RoundStart,
    faces_of,
    parse_event,
)
from etl.formats.mjai.spelling import TILE_NAMES
from etl.formats.reconstruct.sketch import Ending
from etl.jit.records import boxed, new, new_array
from etl.mahjong.bits import has
from etl.mahjong.events import ANKAN, CHI, DEAL, DISCARD, DORA, DRAW, KAKAN, KITA, PON
from etl.mahjong.melds import (
    call_fields,
    chi_code,
    find_pon,
    kakan_code,
    kan_code,
    kita_code,
    pon_code,
)
from etl.mahjong.rules import EAST_SOUTH, HAND_SIZE, NO_RED_FIVES, THREE_PLAYERS, rule_bits_of
from etl.mahjong.tiles import NONE, TILES, face_of, kind_of, kind_of_face, kinds_in_play
from etl.ml.bot.one_seat import follow
from etl.referee.match import GAME_OVER, NEEDS_WALL, PLAYING, Match, start_match


class MjaiTable:
    """All that it knows is in `match`. Other seats' tiles are ignored even if a line shows them.

    Between rounds `match.upcoming` has the scores, which some servers do not repeat.
    """

    def __init__(self, seat: int | None, rule_bits: int) -> None:
        """With no `seat`, each `start_game` must name it."""
        self.match: Any = new(Match)
        self.views, self.masks = new_array(View, 1), new_array(Mask, 1)
        self._fixed_seat, self._rule_bits = seat, rule_bits
        self._start_game(GameStart())

    @property
    def seat(self) -> int:
        """NONE while it is not known."""
        return int(self.match.seat)

    def hear(self, event: Any) -> None:
        """Raises BadValueError, UsageError or IllegalMoveError; `match` may be half changed."""
        match = self.match
        said = parse_event(event, int(match.state.board.rules.players))
        if isinstance(said, bytes):
            if match.status != PLAYING:
                raise UsageError("no round is under way; start_kyoku must come first")
            self._move(said)
        elif isinstance(said, GameStart):
            self._start_game(said)
        elif isinstance(said, RoundStart):
            self._start_round(said)
        elif isinstance(said, Outcome):
            self._end_round(said.ending)
        elif isinstance(said, Haipai):
            raise UsageError("the deal must be in start_kyoku")
        elif isinstance(said, Chatter):
            if said.name == "error":
                raise UsageError("the server reports an error")
            match.legal.count = 0
        else:
            match.status, match.legal.count = NEEDS_WALL, 0

    def warm_up(self) -> None:
        """Run the kernel once."""
        self.match.seat = 0
        self._play(DEAL, 0, 0)
        self._start_game(GameStart())

    def _start_game(self, start: GameStart) -> None:
        seat, bits = start.seat if self._fixed_seat is None else self._fixed_seat, self._rule_bits
        if start.seat not in (None, seat):
            raise UsageError(f"it gives the bot seat {start.seat}, not seat {seat}")
        if start.length is not None:
            bits = bits & ~EAST_SOUTH | rule_bits_of(4, start.length)
        if start.red_fives is not None:
            bits = bits & ~NO_RED_FIVES | (0 if start.red_fives else NO_RED_FIVES)
        start_match(self.match, bits, 0)
        self.match.seat = NONE if seat is None else seat
        self.match.status = GAME_OVER  # until a round starts

    def _start_round(self, said: RoundStart) -> None:
        match, own, players = self.match, self.seat, said.players
        if own == NONE:
            raise UsageError("the bot has no seat; name one, or give start_game an id")
        if own >= players:
            raise UsageError(f"a game of {players} players has no seat {own}")
        if not said.deal:
            raise UsageError("it has no tehais")
        bits = int(match.upcoming.rule_bits) & ~THREE_PLAYERS | THREE_PLAYERS * (players == 3)
        if match.status == GAME_OVER:
            start_match(match, bits, 0)
        start = match.upcoming.copy()
        start.rule_bits, start.number, start.honba = bits, 4 * said.wind + said.dealer, said.honba
        if said.sticks != NONE:
            start.sticks = said.sticks
        if said.scores is not None:
            start.scores = said.scores
        match.record.start, match.seat, match.status = start, own, PLAYING

        match.state.place[:], match.state.board.rules.players = IN_WALL, players
        faces, dealt = faces_of(said.deal), players * HAND_SIZE
        for index, face in enumerate(faces[:dealt]):
            seat = index // HAND_SIZE
            self._play(DEAL, seat, self._own_new_tile(face) if seat == own else NONE)
        self._play(DORA, NONE, self._tile(said.indicator, IN_WALL))
        for face in faces[dealt + 1 :]:
            self._draw(said.dealer, face)

    def _end_round(self, ending: Ending) -> None:
        match, board, upcoming = self.match, self.match.state.board, self.match.upcoming
        if match.status == PLAYING:
            upcoming.scores = board.scores
            upcoming.sticks = board.sticks if ending.winner == NONE else 0
        if ending.scores is not None:
            upcoming.scores = ending.scores
        elif ending.deltas is not None:
            upcoming.scores += ending.deltas
        match.status, match.legal.count = NEEDS_WALL, 0

    def _move(self, move: bytes) -> None:
        type_, seat, face, from_seat, tsumogiri, *used = array("b", move)
        if seat >= (players := self.match.state.board.rules.players):
            raise UsageError(f"a game of {players} players has no seat {seat}")
        if type_ == DORA:
            self._play(DORA, NONE, self._tile(face, IN_WALL))
        elif type_ == DRAW:
            self._draw(seat, face)
        elif type_ == DISCARD:
            self._discard(seat, face, tsumogiri)
        elif CHI <= type_ <= KITA:
            if type_ < ANKAN:
                code = self._claimed_meld(type_, seat, face, from_seat, used)
            else:
                code = self._own_meld(type_, seat, face, used)
            fields = call_fields(seat, code)
            self._play(*fields, drawn=fields[2])
        else:
            self._play(type_, seat, NONE)

    def _draw(self, seat: int, face: int) -> None:
        is_own = seat == self.seat
        self._play(DRAW, seat, self._own_new_tile(face) if is_own else self._any_unseen_tile())

    def _discard(self, seat: int, face: int, tsumogiri: int) -> None:
        match = self.match
        if seat == self.seat:
            drawn = int(match.state.hands[seat].drawn)
            copies = self._tiles(face, IN_HAND + seat)
            # The drawn tile goes first, unless the message says that another copy did.
            copies.sort(key=lambda tile: (tile == drawn) == (tsumogiri == 0))
            self._play(DISCARD, seat, copies[0])
            return
        tile, has_drawn = self._tile(face, IN_WALL), match.state.board.phase in (DRAWN, DECLARED)
        drawn = tile if tsumogiri == 1 and has_drawn else tile ^ 1  # riichi allows another copy
        if has_drawn:
            events = match.record.events[: match.record.start.end_event]
            events["tile"][(events["type"] == DRAW).nonzero()[0][-1]] = drawn
        self._play(DISCARD, seat, tile, drawn=drawn)

    def _claimed_meld(
        self, type_: int, seat: int, face: int, from_seat: int, used: list[int]
    ) -> int:
        board, tiles = self.match.state.board, self._shown_tiles(seat, used)
        offered, offset = int(board.offered), (int(board.actor) - seat) % 4
        if face != self._face_of(offered) or not offset or from_seat not in (NONE, board.actor):
            raise UsageError("the called tile is not the last discard")
        if type_ == CHI:
            return chi_code(offered, tiles[0], tiles[1])
        if type_ == PON:
            return pon_code(offered, tiles[0], tiles[1], offset)
        return kan_code(offered, offset)

    def _own_meld(self, type_: int, seat: int, face: int, used: list[int]) -> int:
        tile = self._shown_tiles(seat, [face, *used])[0]
        if type_ != KAKAN:
            return kita_code(tile) if type_ == KITA else kan_code(4 * kind_of(tile), 0)
        melds = self.match.state.board.seats[seat].melds
        if (index := find_pon(melds, kind_of(tile))) == NONE:
            raise UsageError(f"seat {seat} has no pon of that tile")
        return kakan_code(int(melds.codes[index]))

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

    def _shown_tiles(self, seat: int, faces: list[int]) -> list[int]:
        place = IN_HAND + seat if seat == self.seat else IN_WALL
        tiles: list[int] = []
        for face in faces:
            if face != NONE:
                tiles.append(self._tiles(face, place, tiles)[0])
        return tiles

    def _own_new_tile(self, face: int) -> int:
        if face == NONE:
            raise UsageError(f"the tiles of seat {self.seat} are hidden; is that the bot's seat?")
        return self._tile(face, IN_WALL)

    def _tile(self, face: int, place: int) -> int:
        return self._tiles(face, place)[0]

    def _tiles(self, face: int, place: int, taken: Container[int] = ()) -> list[int]:
        """The copies with this face that lie in this place. There is at least one."""
        name, places = TILE_NAMES[face], self.match.state.place
        copies = range(4 * kind_of_face(face), 4 * kind_of_face(face) + 4)
        tiles = [t for t in copies if places[t] == place and self._face_of(t) == face]
        if tiles := [tile for tile in tiles if tile not in taken]:
            return tiles
        if place != IN_WALL:
            raise UsageError(f"the bot's hand holds no such {name}")
        hint = "; are the bot's red fives set as the table's?" if "5" in name else ""
        raise UsageError(f"every {name} has been seen already{hint}")

    def _any_unseen_tile(self) -> int:
        state = self.match.state
        places, kinds = state.place.tolist(), kinds_in_play(state.board.rules.players)
        return next(t for t in range(TILES) if places[t] == IN_WALL and has(kinds, kind_of(t)))
