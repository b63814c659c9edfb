"""The state of a round, split by who can see it. All zeros is the empty table.

`Board` is public and `Concealed` is one seat's own. Code that is handed only those two
cannot peek; the rest of `RoundState` belongs to the referee.
"""

from typing import Annotated

from etl.hand.score import HandValue
from etl.hand.shanten import TENPAI
from etl.hand.situation import count_dora
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import count_bits, has
from etl.mahjong.events import Scores
from etl.mahjong.melds import Melds
from etl.mahjong.rules import Rules
from etl.mahjong.tiles import KINDS, TILES, Counts, Indicators, kinds_in_play

# Phases. The seat that they speak of is `Board.actor`.
DEALING = 0
DRAWING = 1  # must draw
DRAWN = 2  # has drawn, and may do anything
CALLED = 3  # must discard after chi or pon
DECLARED = 4  # must discard after saying riichi
DISCARDED = 5  # its discard is on offer
EXPOSED = 6  # its kakan or kita tile is on offer, to ron only
ENDED = 7

# Places of a tile. A concealed one is at IN_HAND + seat.
IN_WALL, FACE_UP, IN_HAND = 0, 1, 2

MAX_DISCARDS = 70 + 16  # in a round: one for each draw, and one for each chi or pon
MAX_RIVER = MAX_DISCARDS // 2  # a seat never discards twice in a row
MAX_EVENTS = 256  # 52 deals, 70 draws, the discards, 24 calls, riichi, indicators and the end


class IllegalMoveError(Exception):
    """Raised by compiled code. The caller knows the round and the event."""


class Seat(Record):
    """What everyone knows about a seat."""

    melds: Melds
    river: Annotated[Array[int], MAX_RIVER, "i2"]  # called tiles stay in it
    river_count: int
    river_kinds: int
    tsumogiri: int  # mask of places in the river
    called: int  # likewise
    riichi_turn: int  # from 1; 0 until the declaring discard
    double_riichi: bool
    ippatsu: bool
    passed_in_riichi: int  # kinds that it has let pass since its riichi
    pao_by: int  # mask of at most one seat


class Board(Record):
    """What everyone knows."""

    rules: Rules
    round_wind: int
    dealer: int
    honba: int
    sticks: int
    scores: Scores  # riichi sticks are paid from these; the round's result is not
    seats: Annotated[Array[Seat], 4]
    indicators: Indicators
    face_up: Counts  # rivers, melds, kita and indicators
    tiles_left: int
    kans: int
    phase: int
    actor: int
    offered: int  # the tile on offer
    can_be_won: bool  # it has not passed yet
    barred: int  # kinds that kuikae forbids the actor to discard
    stick_due: bool  # the actor's riichi awaits acceptance
    replacing: bool  # the actor's draw is from the dead wall
    robbing_kan: bool  # the exposed tile is a kakan's
    fresh_ankan: bool  # the actor has just made one, of the kind of `offered`
    interrupted: bool  # a call has ended the first go-around
    winners: int  # mask of seats


class Concealed(Record):
    """What only its seat knows."""

    counts: Counts
    reds: int  # mask of kinds
    tile_count: int
    drawn: int  # NONE unless it has drawn and not yet acted
    shanten: int
    # Of the hand as it last waited for a draw:
    resting_shanten: int
    ukeire_mask: int
    missed_win: bool  # furiten until its next discard, or for good in riichi


class RoundState(Record):
    board: Board
    hands: Annotated[Array[Concealed], 4]
    place: Annotated[Array[int], TILES, "i1"]
    indicators_owed: int
    unseen_indicator: int  # an open kan's, logged before the discard but shown after; or NONE
    score: HandValue  # scratch


@compiled
def seat_wind(board: Board, seat: int) -> int:
    return (seat - board.dealer) % board.rules.players


@compiled
def in_riichi(seat: Seat) -> bool:
    return seat.riichi_turn > 0


@compiled
def waits_of(hand: Concealed) -> int:
    return hand.ukeire_mask if hand.resting_shanten == TENPAI else 0


@compiled
def waits_on_own_discard(seat: Seat, hand: Concealed) -> bool:
    return waits_of(hand) & seat.river_kinds != 0


@compiled
def is_furiten(seat: Seat, hand: Concealed) -> bool:
    return hand.missed_win or waits_on_own_discard(seat, hand)


@compiled
def unseen_copies(board: Board, hand: Concealed, kind: int) -> int:
    if not has(kinds_in_play(board.rules.players), kind):
        return 0
    return 4 - board.face_up[kind] - hand.counts[kind]


@compiled
def count_unseen(board: Board, hand: Concealed, kinds: int) -> int:
    """How many tiles of these kinds, all of them in play, the seat cannot see."""
    total = 0
    for kind in range(KINDS):
        total += (4 - board.face_up[kind] - hand.counts[kind]) * ((kinds >> kind) & 1)
    return total


@compiled
def dora_held(board: Board, seat: int, hand: Concealed) -> int:
    """Dora, red fives and kita, melds included."""
    melds = board.seats[seat].melds
    reds = count_bits(hand.reds | melds.reds)
    return reds + count_dora(hand.counts, melds, board.indicators, board.rules.players)
