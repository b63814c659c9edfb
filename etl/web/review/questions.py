"""Replaying a game to find each decision that a seat was free to make."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from etl.encoding.encoder import View
from etl.encoding.inputs import Mask, look, write_mask
from etl.engine.decisions import Decision, DecisionList, find_decisions
from etl.engine.state import RoundState
from etl.engine.tracker import apply_event, start_round
from etl.jit.compiler import kernel
from etl.jit.records import Array, Record, new_array
from etl.mahjong.events import DEAL, Event, Round
from etl.mahjong.tiles import NONE
from etl.tables.played import Played


class Question(Record):
    round_index: int
    event_index: int  # of the event that offers the choice
    decision: Decision
    state: RoundState


class Questions(NamedTuple):
    """In the order of play. `views` and `masks` are what a user's policy may see of each."""

    items: NDArray[Any]
    views: NDArray[Any]
    masks: NDArray[Any]
    played: Played


class _Progress(Record):
    seat: int
    count: int
    state: RoundState
    decisions: DecisionList


def find_questions(played: Played, seat: int) -> Questions:
    progress = new_array(_Progress, 1)
    progress["seat"] = seat
    arrays = [new_array(record, len(played.events)) for record in (Question, View, Mask)]
    _collect(played.rounds, played.events, progress, *arrays)
    items, views, masks = (array[: progress["count"][0]] for array in arrays)
    return Questions(items, views, masks, played)


@kernel
def _collect(
    rounds: Array[Round],
    events: Array[Event],
    progress_box: Array[_Progress],
    questions: Array[Question],
    views: Array[View],
    masks: Array[Mask],
) -> None:
    progress = progress_box[0]
    state, found = progress.state, progress.decisions
    for round_index in range(len(rounds)):
        round_ = rounds[round_index]
        start_round(state, round_)
        for index in range(round_.first_event, round_.end_event):
            apply_event(state, events[index])
            if events[index].type == DEAL:
                continue
            find_decisions(state, round_, events, index, found)
            for item in range(found.count):
                decision = found.items[item]
                was_free = decision.legal.count > 1 and not decision.disconnected
                if decision.seat == progress.seat and was_free and decision.action != NONE:
                    question = questions[progress.count]
                    question.round_index = round_index
                    question.event_index = index - round_.first_event
                    question.decision = decision
                    question.state = state
                    look(state, decision.seat, views[progress.count])
                    write_mask(decision.legal, masks[progress.count])
                    progress.count += 1
