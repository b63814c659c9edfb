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
from etl.jit.records import Array, Record, clear
from etl.mahjong.actions import ACTIONS, DO_RIICHI
from etl.mahjong.bits import has
from etl.mahjong.events import DEAL, Event, Round
from etl.mahjong.tiles import FACES, KINDS, NONE, plain_copies, red_face

MOST_IN_A_ROUND = 3 * MAX_EVENTS


class Job(Record):
    """One round to replay, and which of its decisions to keep."""

    start: Round
    seats: int  # a mask
    from_event: int  # counted in the round
    skip: int  # how many of the wanted decisions to pass over
    limit: int  # and how many to keep after those
    found: int  # set by the replay: how many were wanted


class Wanted(Record):
    """Which decisions make samples, and whether to look into the other hands."""

    discards: bool  # those that ended in a discard
    offering: Annotated[Array[int], len(ACTIONS), "u1"]  # and those where one of these was legal
    forced: bool
    preempted: bool
    disconnected: bool
    opponents: bool


class Label(Record):
    """Where a decision is, and what was chosen."""

    job: Annotated[int, "i4"]
    event_index: Annotated[int, "i2"]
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
    state, found = collector.state, collector.decisions
    collector.held = 0
    while collector.next_job < len(jobs) and collector.held + MOST_IN_A_ROUND <= len(views):
        job = jobs[collector.next_job]
        job.found = 0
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
                if not has(job.seats, decision.seat) or not _is_wanted(decision, collector.wanted):
                    continue
                if job.skip <= job.found < job.skip + job.limit:
                    label = labels[collector.held]
                    look(state, decision.seat, views[collector.held])
                    _write_label(decision, label)
                    label.job = collector.next_job
                    label.event_index = event_index
                    label.wall_position = collector.cursor.taken
                    if collector.wanted.opponents:
                        _peek(state, decision.seat, opponents[collector.held])
                    collector.held += 1
                job.found += 1
        collector.next_job += 1


@compiled
def _is_wanted(decision: Decision, wanted: Wanted) -> bool:
    if (
        (decision.legal.count == 1 and not wanted.forced)
        or (decision.action == NONE and not wanted.preempted)
        or (decision.disconnected and not wanted.disconnected)
    ):
        return False
    if wanted.discards and 0 <= decision.action < DO_RIICHI:
        return True
    for index in range(decision.legal.count):
        if wanted.offering[decision.legal.ids[index]]:
            return True
    return False


@compiled
def _write_label(decision: Decision, label: Label) -> None:
    clear(label)
    label.seat = decision.seat
    label.action = decision.action
    label.tsumogiri = decision.tsumogiri
    label.forced = decision.legal.count == 1
    label.disconnected = decision.disconnected
    for index in range(decision.legal.count):
        action = decision.legal.ids[index] & 0xFF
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
