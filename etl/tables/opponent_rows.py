"""The rows of `opponents`: each discard, against each other seat."""

from typing import Annotated

from etl.engine.rivers import early_outside_kinds, matagi_kinds
from etl.engine.safety import genbutsu_of, points_of_ron, safety_against
from etl.engine.state import MAX_RIVER, RoundState, in_riichi, waits_of
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import count_bits, has
from etl.mahjong.events import Event
from etl.mahjong.tiles import NONE, face_of, kind_of
from etl.tables.buffers import RowBuffers, add_row
from etl.tables.text import set_face, span

_LOW_ENDS = 0b000111111_000111111_000111111  # of the two-sided waits, from 1-4 to 6-9
_MAN = 0b111111111


class RiverNotes(Record):
    """What a seat's river shows, and what the seat has let pass."""

    start: int  # in the text; each row's river is a span of this one stretch
    early_outside: int  # mask of kinds
    matagi: int  # likewise
    passed: int  # likewise: since its last discard


class OpponentNotes(Record):
    rivers: Annotated[Array[RiverNotes], 4]
    last_discard: int


@compiled
def start_opponent_notes(notes: OpponentNotes, buffers: RowBuffers) -> None:
    notes.last_discard = NONE
    for seat in range(4):
        river = notes.rivers[seat]
        river.start = buffers.text.used
        river.early_outside = river.matagi = river.passed = 0
        buffers.text.used += 2 * MAX_RIVER


@compiled
def add_opponent_rows(
    state: RoundState, event: Event, melds: Array[int], notes: OpponentNotes, buffers: RowBuffers
) -> None:
    """Call this just after applying the discard, which changes nothing about the other seats.

    `melds` has the span of each seat's melds.
    """
    board, kind = state.board, kind_of(event.tile)
    face = face_of(event.tile, board.rules.red_fives)
    for other in range(board.rules.players):
        public, hand, river = board.seats[other], state.hands[other], notes.rivers[other]
        if other == event.seat:
            set_face(buffers.text, river.start + 2 * (public.river_count - 1), face)
            river.early_outside, river.matagi = early_outside_kinds(public), matagi_kinds(public)
            river.passed = 0
            continue
        row = add_row(buffers.opponents, buffers.round_index)
        row.event_index = buffers.event_index
        row.seat = event.seat
        row.opponent_seat = other
        row.opponent_is_dealer = other == board.dealer
        row.opponent_in_riichi = in_riichi(public)
        row.opponent_riichi_turn = public.riichi_turn if in_riichi(public) else NONE
        row.opponent_open_melds = public.melds.open_count
        row.opponent_melds = melds[other]
        row.opponent_river = span(river.start, 2 * public.river_count)
        row.safety = safety_against(public, kind, board.rules.players)
        row.early_outside = has(river.early_outside, kind)
        row.matagi = has(river.matagi, kind)
        row.opponent_shanten = hand.shanten
        row.opponent_waits_mask = waits_of(hand)
        row.ron_points = points_of_ron(board, other, hand, face, state.score)
        row.ronned = False
        row.safe_mask = genbutsu_of(public) | river.passed
        row.live_suji = _count_live_suji(row.safe_mask, board.rules.players)
    notes.last_discard = event.tile
    note_passed(event, notes)


@compiled
def note_passed(offer: Event, notes: OpponentNotes) -> None:
    """A discard, kakan or kita. If another discard follows, nobody has won on it."""
    for seat in range(4):
        if seat != offer.seat:
            notes.rivers[seat].passed |= 1 << kind_of(offer.tile)


@compiled
def _count_live_suji(safe: int, players: int) -> int:
    low_ends = _LOW_ENDS if players == 4 else _LOW_ENDS & ~_MAN
    return count_bits(low_ends & ~safe & ~(safe >> 3))


@compiled
def mark_ronned(ron: Event, players: int, notes: OpponentNotes, buffers: RowBuffers) -> None:
    if ron.tile != notes.last_discard:  # it was a kakan or a kita
        return
    for index in range(buffers.opponents.count - (players - 1), buffers.opponents.count):
        row = buffers.opponents.rows[index]
        if row.opponent_seat == ron.seat:
            row.ronned = True
