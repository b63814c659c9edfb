"""Other histories that look the same to one seat.

What the seat has seen is worked out here from the events alone. The tracker's idea of it is
what the audit puts to the test.
"""

from typing import Annotated

from etl.hand.shanten import TENPAI, shanten_and_ukeire_mask, shanten_of
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array, Record, clear
from etl.mahjong.bits import has
from etl.mahjong.events import ANKAN, CHI, DISCARD, DRAW, EXHAUSTIVE, KITA, RIICHI, Event
from etl.mahjong.melds import meld_kind, meld_size, meld_tile
from etl.mahjong.rules import HAND_SIZE, MAX_KANS, players_of
from etl.mahjong.tiles import NONE, TILES, Counts, kind_of, kinds_in_play
from etl.ml.data.replay import Job, Label

_TRIES_IN_RIICHI = 100


class RiichiHand(Record):
    counts: Counts
    tile_count: int  # these are the tiles that may be changed
    tiles: Annotated[Array[int], HAND_SIZE]
    kan_count: int  # ankan since the riichi
    kans: Annotated[Array[int], MAX_KANS]


class Disguise(Record):
    seen: Annotated[Array[int], TILES, "i1"]
    holder: Annotated[Array[int], TILES, "i1"]  # 1 + the opponent that was dealt it or drew it
    disguised_as: Annotated[Array[int], TILES, "i2"]
    free_count: int
    free: Annotated[Array[int], TILES, "i2"]
    riichi: int  # mask of seats
    hands: Annotated[Array[RiichiHand], 4]
    random: int


@kernel
def disguise(
    jobs: Array[Job],
    events: Array[Event],
    labels: Array[Label],
    seeds: Array[int],
    scratch_box: Array[Disguise],
    new_jobs: Array[Job],
    new_events: Array[Event],
) -> None:
    """For each label, a round that stops at its decision, with the hidden tiles dealt anew."""
    state, end = scratch_box[0], 0
    for row in range(len(labels)):
        label, job = labels[row], new_jobs[row]
        job.start = jobs[label.job].start
        first, players = job.start.first_event, players_of(job.start.rule_bits)
        clear(state)
        state.random = seeds[row]
        for index in range(first, first + label.event_index + 1):
            _watch(events[index], label.seat, state)
        _deal_anew(state, players)

        job.start.first_event = end
        for index in range(first, first + label.event_index + 1):
            new_events[end] = events[index]
            if events[index].tile != NONE:
                new_events[end].tile = state.disguised_as[events[index].tile]
            end += 1
        # The future goes too, and with it the choice that the seat made. The replay looks for
        # that just past the round's end, and finds a discard of no tile, which is no action.
        job.start.end_event, job.start.result = end, EXHAUSTIVE
        clear(new_events[end])
        new_events[end].type, new_events[end].tile = DISCARD, NONE
        end += 1
        job.seats, job.from_event, job.limit = 1 << label.seat, label.event_index, 1


@compiled
def _watch(event: Event, seat: int, state: Disguise) -> None:
    if event.type <= DRAW and event.seat != seat:
        state.holder[event.tile] = 1 + event.seat
        if has(state.riichi, event.seat):  # it has to show a tile of this kind next
            state.seen[event.tile] = True
    elif CHI <= event.type <= KITA:
        for index in range(meld_size(event.meld)):
            state.seen[meld_tile(event.meld, index)] = True
            state.holder[meld_tile(event.meld, index)] = 0
        if event.type == ANKAN and has(state.riichi, event.seat):
            hand = state.hands[event.seat]
            hand.kans[hand.kan_count] = meld_kind(event.meld)
            hand.kan_count += 1
    elif event.type == RIICHI:
        state.riichi |= (1 if event.seat != seat else 0) << event.seat
    elif event.tile != NONE:  # the seat's own tiles, discards and indicators
        state.seen[event.tile] = True
        state.holder[event.tile] = 0


@compiled
def _deal_anew(state: Disguise, players: int) -> None:
    for tile in range(TILES):
        state.disguised_as[tile] = tile
        holder, hidden = state.holder[tile] - 1, not state.seen[tile]
        if holder != NONE and has(state.riichi, holder):
            hand = state.hands[holder]
            hand.counts[kind_of(tile)] += 1
            if hidden:
                hand.tiles[hand.tile_count] = tile
                hand.tile_count += 1
        elif hidden and has(kinds_in_play(players), kind_of(tile)):
            state.free[state.free_count] = tile
            state.free_count += 1
    for seat in range(players):
        if state.hands[seat].tile_count:
            _vary_in_tenpai(state, state.hands[seat], players)
    for index in range(1, state.free_count):
        _swap(state, state.free[index], state.free[_below(state, index + 1)])


@compiled
def _vary_in_tenpai(state: Disguise, hand: RiichiHand, players: int) -> None:
    """Everyone knows that a hand in riichi is tenpai, so only swaps that keep it so will do."""
    for _ in range(_TRIES_IN_RIICHI):
        held = hand.tiles[_below(state, hand.tile_count)]
        other = state.free[_below(state, state.free_count)]
        old, new = kind_of(state.disguised_as[held]), kind_of(state.disguised_as[other])
        hand.counts[old] -= 1
        hand.counts[new] += 1
        if shanten_of(hand.counts, players) == TENPAI and _allows_its_kans(hand, players):
            _swap(state, held, other)
        else:
            hand.counts[old] += 1
            hand.counts[new] -= 1


@compiled
def _allows_its_kans(hand: RiichiHand, players: int) -> bool:
    """Whether the hand had the same waits before each ankan that it made in riichi."""
    now, same = shanten_and_ukeire_mask(hand.counts, players), True
    for index in range(hand.kan_count - 1, -1, -1):
        hand.counts[hand.kans[index]] = 3
        same &= shanten_and_ukeire_mask(hand.counts, players) == now
    for index in range(hand.kan_count):
        hand.counts[hand.kans[index]] = 0
    return same


@compiled
def _swap(state: Disguise, first: int, second: int) -> None:
    state.disguised_as[first], state.disguised_as[second] = (
        state.disguised_as[second],
        state.disguised_as[first],
    )


@compiled
def _below(state: Disguise, limit: int) -> int:
    """A random number, by a linear congruence: numba's own generator needs its run time."""
    state.random = (state.random * 1664525 + 1013904223) & 0xFFFFFFFF
    return state.random * limit >> 32
