"""The rows that arise during play: `turns`, `calls` and `events`."""

from typing import Annotated

from etl.engine.move_rules import can_riichi, count_riichi
from etl.engine.rivers import last_tedashi, tsumogiri_streak
from etl.engine.safety import kabe_of, safety_of
from etl.engine.state import (
    DECLARED,
    MAX_RIVER,
    RoundState,
    count_unseen,
    dora_held,
    in_riichi,
    is_furiten,
    waits_of,
    waits_on_own_discard,
)
from etl.hand.readings import wait_shape_of
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import has
from etl.mahjong.events import ANKAN, CHI, KITA, Event
from etl.mahjong.melds import meld_kind
from etl.mahjong.rules import rank_of
from etl.mahjong.tiles import NONE, face_of, kind_of
from etl.tables.buffers import RowBuffers, add_row
from etl.tables.facts import set_tile_facts, visible_dora_of
from etl.tables.text import (
    set_face,
    span,
    write_indicators,
    write_kinds,
    write_meld_tiles,
    write_melds,
    write_set,
)


class SeatNotes(Record):
    """What a seat's rows repeat from turn to turn, so that it is worked out once."""

    hand: int  # a span, or NONE when a call has outdated it
    waits: int
    wait_shape: int
    melds: int
    river_start: int
    first_tenpai_turn: int


class Notes(Record):
    seats: Annotated[Array[SeatNotes], 4]
    indicators: int  # a span
    indicator_count: int  # how many of them it holds
    dora: int  # a span, of the kinds that those make dora


@compiled
def start_notes(notes: Notes, buffers: RowBuffers) -> None:
    notes.indicator_count = 0
    for seat in range(4):
        own = notes.seats[seat]
        own.hand = own.melds = own.first_tenpai_turn = NONE
        # Each turn's river is a longer span of this one stretch.
        own.river_start = buffers.text.used
        buffers.text.used += 2 * (MAX_RIVER + 1)


@compiled
def begin_turn_row(state: RoundState, event: Event, notes: Notes, buffers: RowBuffers) -> None:
    """What the seat saw when it chose. Call this before applying the discard."""
    board, seat, hand = state.board, event.seat, state.hands[event.seat]
    red_fives = board.rules.red_fives
    if notes.indicator_count != board.indicators.count:
        notes.indicator_count = board.indicators.count
        notes.indicators = write_indicators(buffers.text, board.indicators, red_fives)
        notes.dora = write_kinds(buffers.text, visible_dora_of(board))
    row = add_row(buffers.turns, buffers.round_index)
    row.event_index = buffers.event_index
    row.seat = seat
    row.is_dealer = seat == board.dealer
    row.score = board.scores[seat]
    row.tiles_left = board.tiles_left
    row.visible_dora_indicators = notes.indicators
    row.visible_dora = notes.dora
    row.draw = NONE if hand.drawn == NONE else face_of(hand.drawn, red_fives)
    row.discard = face_of(event.tile, red_fives)
    row.discard_id = event.tile
    row.tsumogiri = event.tile == hand.drawn
    row.hand_before = write_set(buffers.text, hand.counts, hand.reds)
    row.shanten_before = hand.shanten
    row.riichi_declared = board.phase == DECLARED
    row.can_riichi = board.phase == DECLARED or can_riichi(board, hand)
    row.riichi_opponents = count_riichi(board) - in_riichi(board.seats[seat])
    row.safety = safety_of(board, seat, kind_of(event.tile))
    row.kabe = NONE if row.safety == NONE else kabe_of(board, hand, kind_of(event.tile))
    row.current_rank = rank_of(board.scores, seat, board.rules.players)
    tedashi = last_tedashi(board.seats[seat])
    row.last_tedashi = NONE if tedashi == NONE else face_of(tedashi, red_fives)
    row.tsumogiri_streak = tsumogiri_streak(board.seats[seat])
    set_tile_facts(row, board, seat, kind_of(event.tile))


@compiled
def finish_turn_row(state: RoundState, seat: int, notes: Notes, buffers: RowBuffers) -> None:
    """What the discard left. Its fate and the round's outcome are added when the round ends."""
    board, hand, own, text = state.board, state.hands[seat], notes.seats[seat], buffers.text
    public, waits = board.seats[seat], waits_of(hand)
    row = buffers.turns.rows[buffers.turns.count - 1]
    if own.hand == NONE or row.draw != row.discard:
        own.hand = write_set(text, hand.counts, hand.reds)
        own.waits = write_kinds(text, waits) if waits else NONE
        own.wait_shape = wait_shape_of(hand.counts, waits, state.score.readings) if waits else NONE
    if waits and own.first_tenpai_turn == NONE:
        own.first_tenpai_turn = public.river_count
    set_face(text, own.river_start + 2 * (public.river_count - 1), row.discard)
    row.turn = public.river_count
    row.first_tenpai = own.first_tenpai_turn == public.river_count
    row.hand = own.hand
    row.melds = own.melds
    row.river = span(own.river_start, 2 * public.river_count)
    row.river_tsumogiri = public.tsumogiri
    row.open_melds = public.melds.open_count
    row.kita = public.melds.kita
    row.dora_count = dora_held(board, seat, hand)
    row.shanten = hand.shanten
    row.ukeire_mask = hand.ukeire_mask
    row.ukeire = count_unseen(board, hand, hand.ukeire_mask)
    row.waits = own.waits
    row.waits_mask = waits
    row.wait_shape = own.wait_shape
    row.furiten = is_furiten(public, hand)
    row.furiten_discard = waits_on_own_discard(public, hand)
    row.in_riichi = in_riichi(public)


@compiled
def add_call_row(
    state: RoundState, event: Event, shanten_before: int, notes: Notes, buffers: RowBuffers
) -> None:
    public, red_fives = state.board.seats[event.seat], state.board.rules.red_fives
    notes.seats[event.seat].hand = NONE
    notes.seats[event.seat].melds = write_melds(buffers.text, public.melds, red_fives)
    row = add_row(buffers.calls, buffers.round_index)
    row.event_index = buffers.event_index
    row.seat = event.seat
    row.turn = public.river_count + 1
    row.type = event.type - CHI
    row.tile = meld_kind(event.meld) if event.type == ANKAN else face_of(event.tile, red_fives)
    row.tiles = write_meld_tiles(buffers.text, event.meld, red_fives)
    row.from_seat = event.from_seat
    row.shanten_before = shanten_before
    row.shanten = state.hands[event.seat].shanten
    row.open_melds_after = public.melds.open_count


@compiled
def add_event_row(event: Event, buffers: RowBuffers) -> None:
    row = add_row(buffers.events, buffers.round_index)
    row.event_index = buffers.event_index
    row.type = event.type
    row.seat = event.seat
    row.tile_id = event.tile
    row.meld_code = event.meld if CHI <= event.type <= KITA else NONE
    row.from_seat = event.from_seat
    row.disconnected = event.seat != NONE and has(event.offline, event.seat)
    row.disconnected_seats = event.offline
