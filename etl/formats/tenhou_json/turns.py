"""The order of a round's turns. The JSON has only what each seat took and gave, seat by seat.

Forwards, the next seat is not always plain, since a seat may let one copy of a tile pass and
call a later one. Backwards it is, since each take shows who moved before: the seat that it was
called from, the same seat after a kan or kita, or else the seat on the left. So one walk from
the last turn to the first finds the only order that there can be.
"""

from typing import Annotated

from etl.formats.reconstruct.sketch import Move
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array, Record
from etl.mahjong.events import ANKAN, DAIMINKAN, DISCARD, DRAW, KAKAN, KITA, RIICHI
from etl.mahjong.tiles import NONE

MAX_TURNS = 70 + 16
"""Of a round: its draws, and the calls of a discard."""


class _Turn(Record):
    """A take, and what the seat did next."""

    give: int  # its place among the entries, or NONE
    seat_before: int  # NONE for the round's first turn


class Walk(Record):
    ends: Annotated[Array[int], 8]  # among the entries, of each seat's takes and then of its gives
    turns: Annotated[Array[_Turn], MAX_TURNS]  # in the order of the takes among the entries
    order: Annotated[Array[int], MAX_TURNS]  # places in `turns`
    turns_left: Annotated[Array[int], 4]
    at_once: bool  # an open kan's indicator is turned before the replacement is drawn
    written: int
    owed: int  # indicators
    turned: int


@kernel
def order_turns(
    entries: Array[Move], dealer: int, players: int, box: Array[Walk], out: Array[Move]
) -> int:
    """Write the moves in the order of play, and return their count, or NONE if no order fits.

    `entries` holds the eight lists, as `Walk.ends` divides them, and then the kans' indicators.
    A riichi is one entry, with the face of its discard.
    """
    walk = box[0]
    count = walk.ends[3]
    if count > MAX_TURNS:
        return NONE
    for seat in range(players):
        if not _pair_up(entries, walk, seat, dealer, players):
            return NONE
    last_seat = 0
    while not _walk_back(walk, last_seat):
        last_seat += 1
        if last_seat == players:
            return NONE
    walk.written = walk.owed = walk.turned = 0
    for index in range(count):
        _write_turn(entries, walk, walk.order[index], out)
    walk.owed = len(entries)  # the tracker decides whether those that are left may be turned
    _turn_indicators(entries, walk, 0, out)
    return walk.written


@compiled
def _start_of(walk: Walk, list_index: int) -> int:
    return walk.ends[list_index - 1] if list_index else 0


@compiled
def _pair_up(entries: Array[Move], walk: Walk, seat: int, dealer: int, players: int) -> bool:
    """Fill in a seat's turns. Returns whether they use up its gives."""
    give, on_left = _start_of(walk, 4 + seat), (seat + players - 1) % players
    before_draw = NONE if seat == dealer else on_left
    for index in range(_start_of(walk, seat), walk.ends[seat]):
        take, turn = entries[index], walk.turns[index]
        turn.seat_before = before_draw if take.type == DRAW else take.from_seat
        turn.give, before_draw = NONE, seat
        if take.type != DAIMINKAN and give < walk.ends[4 + seat]:
            turn.give = give
            before_draw = seat if ANKAN <= entries[give].type <= KITA else on_left
            give += 1
    return give == walk.ends[4 + seat]


@compiled
def _walk_back(walk: Walk, seat: int) -> bool:
    """Whether this seat can have had the last turn. If so, `order` is filled."""
    for other in range(4):
        walk.turns_left[other] = walk.ends[other] - _start_of(walk, other)
    for place in range(walk.ends[3] - 1, -1, -1):
        if seat == NONE or walk.turns_left[seat] == 0:
            return False
        walk.turns_left[seat] -= 1
        walk.order[place] = _start_of(walk, seat) + walk.turns_left[seat]
        seat = walk.turns[walk.order[place]].seat_before
    return seat == NONE


@compiled
def _write_turn(entries: Array[Move], walk: Walk, index: int, out: Array[Move]) -> None:
    """Indicators go where mjlog has them: only that of an open kan just made waits for a draw."""
    take = entries[index]
    last = out[walk.written - 1].type if walk.written else NONE
    waits = (last == DAIMINKAN or last == KAKAN) and not walk.at_once
    _turn_indicators(entries, walk, 1 if waits else 0, out)
    _write(walk, take, out)
    walk.owed += take.type == DAIMINKAN
    if walk.turns[index].give == NONE:
        return
    give = entries[walk.turns[index].give]
    if give.type == RIICHI:
        _write(walk, give, out).face = NONE
    if give.type == RIICHI or give.type == DISCARD:
        _turn_indicators(entries, walk, 0, out)
        discard = _write(walk, give, out)
        discard.type, discard.face = DISCARD, take.face if give.tsumogiri else give.face
    else:
        _write(walk, give, out)
        walk.owed += give.type == ANKAN or give.type == KAKAN


@compiled
def _turn_indicators(entries: Array[Move], walk: Walk, waiting: int, out: Array[Move]) -> None:
    while walk.owed > waiting and walk.ends[7] + walk.turned < len(entries):
        _write(walk, entries[walk.ends[7] + walk.turned], out)
        walk.turned += 1
        walk.owed -= 1


@compiled
def _write(walk: Walk, move: Move, out: Array[Move]) -> Move:
    out[walk.written] = move
    walk.written += 1
    return out[walk.written - 1]
