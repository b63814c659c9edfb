"""The kernel that plays many matches on, each to its next choice that is not a CPU player's.

Players are counted by *position*: 0 is the one under test, 1 sits to its right, and so on.
"""

from typing import Annotated

from etl.encoding.encoder import View, encode_view
from etl.encoding.history import History, Moment, write_history
from etl.encoding.inputs import Mask, look, write_mask
from etl.encoding.layout import Planes, Scalars
from etl.hand.discards import Discards
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array, Record, clear, prefetch
from etl.mahjong.bits import has
from etl.mahjong.rules import players_of, rank_of
from etl.mahjong.tiles import NONE
from etl.ml.env.shuffle import Generator, next_word, shuffle_wall, start_generator
from etl.referee.cpu import CpuPlayer, cpu_choice
from etl.referee.match import CHOOSING, NEEDS_WALL, ROUND_OVER, Match, Wall, add_wall, start_match
from etl.referee.referee import advance, submit

# Odd streams of random numbers are for the CPU players, and even ones for the walls. Those of
# `Env` lie far from the arena's, so that no seed tests a model on the deals that it trained on.
_TRAINING_WALLS = 1 << 62


class Schedule(Record):
    """What all matches share. Slot i plays the games i, i + slots, i + 2 * slots and so on."""

    rule_bits: int
    key: Generator
    slots: int
    end_game: int  # the first that is not played
    is_duplicate: bool  # as in the arena: each set of walls is played once from every seat
    cpu_positions: int  # a mask
    pauses: bool  # after each round, so that Python can read its record


class Rewards(Record):
    """What has ended since the caller's last action. The arrays are by seat."""

    score_delta: Annotated[Array[int], 4, "i4"]
    final_points: Annotated[Array[float], 4, "f4"]
    placement: Annotated[Array[int], 4, "i1"]
    round_done: bool
    done: bool


class Exchange(Record):
    """What a slot and the caller tell each other. It is small, so that Python reads it fast."""

    rewards: Rewards
    game: int
    action: Annotated[int, "i2"]  # set by the caller; else NONE
    round_index: Annotated[int, "i2"]
    event_index: Annotated[int, "i2"]
    seat: Annotated[int, "i1"]
    reward_seat: Annotated[int, "i1"]  # that of the last action
    is_shown: bool  # the choice that it waits for has been encoded


class MatchSlot(Record):
    game: int
    is_started: bool
    has_acted: bool  # the caller has, in this game
    first_seat: int  # that of position 0
    unreported: Rewards
    generator: Generator
    match: Match


class Scratch(Record):
    wall: Wall
    seen: View
    discards: Discards
    moment: Moment
    history: History


@kernel
def play_on(
    schedule_box: Array[Schedule],
    slots: Array[MatchSlot],
    exchanges: Array[Exchange],
    cpus: Array[CpuPlayer],
    scratch_box: Array[Scratch],
    planes: Array[Planes],
    scalars: Array[Scalars],
    masks: Array[Mask],
    tokens: Array[Array[int]],
    lengths: Array[int],
) -> int:
    """Play each slot's action, and encode what its next seat sees. Returns how many paused."""
    schedule, scratch, paused = schedule_box[0], scratch_box[0], 0
    for row in range(len(slots)):
        slot, exchange, ahead = slots[row], exchanges[row], min(row + 1, len(slots) - 1)
        if exchange.is_shown and exchange.action == NONE:
            continue
        _fetch(slots[ahead].match)
        match, view, moment = slot.match, scratch.seen, scratch.moment
        status = _play_slot(schedule, slot, exchange, cpus, scratch.wall)
        paused += status == ROUND_OVER
        exchange.is_shown = status == CHOOSING
        if status == CHOOSING:
            _report(slot, exchange)
            exchange.game, exchange.round_index = slot.game, match.round_index
            exchange.event_index, exchange.seat = match.record.start.end_event - 1, match.seat
            look(match.state, match.seat, view)
            encode_view(view, scratch.discards, planes[row], scalars[row], planes[ahead])
            write_mask(match.legal, masks[row])
            if len(tokens[row]):
                moment.end_event = match.record.start.end_event
                moment.seat, moment.rule_bits = match.seat, schedule.rule_bits
                events = match.record.events
                lengths[row] = write_history(events, moment, scratch.history, tokens[row])
    return paused


@compiled
def _fetch(match: Match) -> None:
    """What a step reads. Hundreds of matches do not stay in the cache from one step to the next."""
    prefetch(match.legal)
    prefetch(match.state)
    prefetch(match.record.start)
    prefetch(match.cursor)


@compiled
def _play_slot(
    schedule: Schedule, slot: MatchSlot, exchange: Exchange, cpus: Array[CpuPlayer], wall: Wall
) -> int:
    """The status at which the match stops, or NONE if the slot has played all its games."""
    match, action, players = slot.match, int(exchange.action), players_of(schedule.rule_bits)
    if action != NONE:
        exchange.action, exchange.reward_seat, slot.has_acted = NONE, match.seat, True
        clear(exchange.rewards)
    while slot.game < schedule.end_game:
        if not slot.is_started:
            _start_game(schedule, slot)
        if action != NONE:
            submit(match, action)
        status, action = advance(match), NONE
        if status == CHOOSING:
            position = (match.seat - slot.first_seat) % players
            if not has(schedule.cpu_positions, position):
                return status
            action = cpu_choice(match, cpus[position])
        elif status == NEEDS_WALL:
            shuffle_wall(slot.generator, players, wall)
            add_wall(match, wall.tiles)
        elif status == ROUND_OVER:
            _note_round(match, slot.unreported)
            if schedule.pauses:
                return status
        else:
            _note_game(match, slot.unreported)
            _report(slot, exchange)
            slot.game += schedule.slots
            slot.is_started = False
    return NONE


@compiled
def _start_game(schedule: Schedule, slot: MatchSlot) -> None:
    slot.is_started, slot.has_acted = True, False
    clear(slot.unreported)
    game, players = slot.game, players_of(schedule.rule_bits)
    if schedule.is_duplicate:
        slot.first_seat, walls = game % players, 2 * (game // players)
    else:
        slot.first_seat = (game % schedule.slots + game // schedule.slots) % players
        walls = _TRAINING_WALLS + 2 * game
    start_generator(slot.generator, schedule.key, 2 * game + 1)
    start_match(slot.match, schedule.rule_bits, next_word(slot.generator))
    start_generator(slot.generator, schedule.key, walls)


@compiled
def _note_round(match: Match, out: Rewards) -> None:
    out.round_done = True
    for seat in range(match.state.board.rules.players):
        out.score_delta[seat] += match.upcoming.scores[seat] - match.record.start.scores[seat]


@compiled
def _note_game(match: Match, out: Rewards) -> None:
    out.done, players = True, match.state.board.rules.players
    for seat in range(players):
        out.score_delta[seat] += match.final_scores[seat] - match.upcoming.scores[seat]  # sticks
        out.placement[seat] = rank_of(match.final_scores, seat, players)
        out.final_points[seat] = match.final_tenths[seat] / 10


@compiled
def _report(slot: MatchSlot, exchange: Exchange) -> None:
    """A round that ends before the caller's first action waits, so that games never mix."""
    if slot.has_acted and slot.unreported.round_done:
        exchange.rewards = slot.unreported
        clear(slot.unreported)
