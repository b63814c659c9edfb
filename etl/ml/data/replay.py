"""The kernel that replays rounds, and keeps a view and a label of each wanted decision."""

from typing import Annotated

from etl.encoding.encoder import View
from etl.encoding.inputs import look
from etl.encoding.layout import place_of
from etl.engine.cursor import WallCursor, follow_event, start_cursor
from etl.engine.decisions import Decision, DecisionList, find_decisions
from etl.engine.state import MAX_EVENTS, Concealed, RoundState, waits_of
from etl.engine.tracker import apply_event, start_round
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array, Record, clear, prefetch
from etl.mahjong.actions import ACTIONS
from etl.mahjong.bits import has
from etl.mahjong.events import DEAL, DISCARD, Event, Round
from etl.mahjong.tiles import FACES, KINDS, NONE, plain_copies, red_face

MOST_IN_A_ROUND = 3 * MAX_EVENTS

WHOLE = 1 << 16
"""The weight of a decision that is always a sample. One of which a share is kept weighs less.

A round's weights are added up, and a decision is a sample if the sum passes a multiple of WHOLE.
"""


class Job(Record):
    """One round to replay, and which of its decisions to keep."""

    start: Round
    seats: int  # a mask
    from_event: int  # counted in the round
    phase: int  # where the sum of the weights starts, below WHOLE
    skip: int  # how many samples to pass over
    limit: int  # and how many to keep after those
    weight: int  # set by the replay: that of all its decisions


class Wanted(Record):
    """Which decisions make samples, and whether to look into the other hands."""

    discards: int  # the weight of one that ended in a discard
    offering: Annotated[Array[int], len(ACTIONS), "i4"]  # and of one where this action was legal
    forced: bool
    preempted: bool
    disconnected: bool
    opponents: bool


class Label(Record):
    """Where a decision is, and what was chosen."""

    job: Annotated[int, "i4"]
    event_index: Annotated[int, "i2"]
    discard_event_index: Annotated[int, "i2"]
    wall_position: Annotated[int, "i2"]
    action: Annotated[int, "i2"]
    seat: Annotated[int, "i1"]
    tsumogiri: Annotated[int, "i1"]
    forced: bool
    disconnected: bool
    legal: Annotated[Array[int], (len(ACTIONS) + 7) // 8, "u1"]  # a bit for each action


class HiddenHand(Record):
    shanten: Annotated[int, "i1"]
    waits: Annotated[Array[int], KINDS, "u1"]
    hand: Annotated[Array[int], FACES, "u1"]


class HiddenHands(Record):
    places: Annotated[Array[HiddenHand], 3]  # right, across, left


class Collector(Record):
    wanted: Wanted
    state: RoundState
    cursor: WallCursor
    decisions: DecisionList
    next_job: int
    held: int


@kernel
def collect(
    jobs: Array[Job],
    events: Array[Event],
    collector_box: Array[Collector],
    views: Array[View],
    labels: Array[Label],
    opponents: Array[HiddenHands],
) -> None:
    """Do jobs from `next_job` on, while the three arrays have room for another round."""
    collector = collector_box[0]
    state, found, wanted = collector.state, collector.decisions, collector.wanted
    collector.held = 0
    while collector.next_job < len(jobs) and collector.held + MOST_IN_A_ROUND <= len(views):
        job = jobs[collector.next_job]
        job.weight = 0
        start_cursor(collector.cursor, job.start)
        start_round(state, job.start)
        for index in range(job.start.first_event, job.start.end_event):
            event, event_index = events[index], index - job.start.first_event
            apply_event(state, event)
            follow_event(collector.cursor, event.type, event.seat)
            if event.type == DEAL or event_index < job.from_event:
                continue
            find_decisions(state, job.start, events, index, found)
            for item in range(found.count):
                decision = found.items[item]
                if not has(job.seats, decision.seat) or _is_left_out(decision, wanted):
                    continue
                offered = _weight_of_offers(decision, wanted)
                number = (job.phase + job.weight) // WHOLE
                job.weight += max(offered, wanted.discards * _is_a_discard(decision))
                is_sample = (job.phase + job.weight) // WHOLE > number
                if is_sample and job.skip <= number < job.skip + job.limit:
                    label = labels[collector.held]
                    look(state, decision.seat, views[collector.held])
                    prefetch(views[min(collector.held + 1, len(views) - 1)])
                    _write_label(decision, offered == 0, label)
                    label.job = collector.next_job
                    label.event_index = event_index
                    if 0 <= decision.action < FACES:
                        label.discard_event_index = event_index + _steps_to_discard(events, index)
                    label.wall_position = collector.cursor.taken
                    if wanted.opponents:
                        _peek(state, decision.seat, opponents[collector.held])
                    collector.held += 1
        collector.next_job += 1


@compiled
def _is_left_out(decision: Decision, wanted: Wanted) -> bool:
    return (
        decision.unlisted  # its mask would give the label away
        or (decision.legal.count == 1 and not wanted.forced)
        or (decision.action == NONE and not wanted.preempted)
        or (decision.disconnected and not wanted.disconnected)
    )


@compiled
def _is_a_discard(decision: Decision) -> bool:
    """It ended in one, or must. The audit's rounds stop before the choice is made."""
    return 0 <= decision.action < FACES or decision.legal.ids[decision.legal.count - 1] < FACES


@compiled
def _weight_of_offers(decision: Decision, wanted: Wanted) -> int:
    weight, index = 0, decision.legal.count - 1
    while index >= 0 and decision.legal.ids[index] >= FACES:  # the discards come first
        weight = max(weight, wanted.offering[decision.legal.ids[index]])
        index -= 1
    return weight


@compiled
def _steps_to_discard(events: Array[Event], index: int) -> int:
    steps = 1
    while events[index + steps].type != DISCARD:
        steps += 1
    return steps


@compiled
def _write_label(decision: Decision, only_discards: bool, label: Label) -> None:
    """A decision that is a sample only because it discarded could have had no other label."""
    clear(label)
    label.seat, label.discard_event_index = decision.seat, NONE
    label.action = decision.action
    label.tsumogiri = decision.tsumogiri
    label.forced = decision.legal.count == 1
    label.disconnected = decision.disconnected
    for index in range(decision.legal.count):
        action = decision.legal.ids[index] & 0xFF
        if action < FACES or not only_discards:
            label.legal[action >> 3] |= 1 << (action & 7)


@compiled
def _peek(state: RoundState, seat: int, out: HiddenHands) -> None:
    players = state.board.rules.players
    clear(out)
    out.places[1].shanten = NONE
    for other in range(players):
        if other != seat:
            _show(state.hands[other], out.places[place_of(other, seat, players) - 1])


@compiled
def _show(hand: Concealed, out: HiddenHand) -> None:
    out.shanten = hand.shanten
    for kind in range(KINDS):
        out.waits[kind] = has(waits_of(hand), kind)
        out.hand[kind] = plain_copies(hand.counts, hand.reds, kind)
    for five in (4, 13, 22):
        out.hand[red_face(five)] = has(hand.reds, five)
