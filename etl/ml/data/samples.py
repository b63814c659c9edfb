"""The buffer between the replay and the encoder. The loader and the audit both go through it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etl.encoding.encoder import View
from etl.encoding.history import Moment, history_of
from etl.encoding.inputs import Batch, encode_into, new_inputs
from etl.engine.state import IllegalMoveError
from etl.errors import DatasetError
from etl.jit.records import boxed, new, new_array
from etl.mahjong.actions import ACTIONS
from etl.mahjong.events import Event
from etl.ml.data.replay import MOST_IN_A_ROUND, Collector, HiddenHands, Job, Label, Wanted, collect


def jobs_for(rounds: NDArray[Any], seats: NDArray[Any] | int) -> NDArray[Any]:
    """Jobs that keep every wanted decision of these seats."""
    jobs = new_array(Job, len(rounds))
    jobs["start"], jobs["seats"], jobs["limit"] = rounds, seats, MOST_IN_A_ROUND
    return jobs


class Samples:
    """Decisions that have been replayed, and wait to be encoded in any order."""

    def __init__(self, wanted: Wanted, capacity: int, history: int) -> None:
        capacity += MOST_IN_A_ROUND
        self._collector = new(Collector)
        self._collector.wanted = wanted
        self._views = new_array(View, capacity)
        self._history, self._jobs, self._events = history, new_array(Job, 0), new_array(Event, 0)
        self.labels = new_array(Label, capacity)
        self.opponents = new_array(HiddenHands, capacity if wanted.opponents else 0)

    def fill(self, jobs: NDArray[Any], events: NDArray[Any]) -> Iterator[int]:
        """Replay the jobs a bufferful at a time, and yield how many samples each has."""
        self._collector.next_job, self._jobs, self._events = 0, jobs, events
        while self._collector.next_job < len(jobs):
            try:
                collect(
                    jobs, events, boxed(self._collector), self._views, self.labels, self.opponents
                )
            except IllegalMoveError as error:
                raise DatasetError(
                    f"The events table holds an illegal move ({error}); was it edited?"
                ) from None
            yield int(self._collector.held)

    def count(self, jobs: NDArray[Any], events: NDArray[Any]) -> NDArray[np.uint16]:
        """How many samples each job would give."""
        idle = jobs.copy()
        idle["limit"] = 0
        for _ in self.fill(idle, events):
            pass
        return idle["found"].astype(np.uint16)

    def inputs(self, chosen: NDArray[np.int64], labels: NDArray[Any] | None = None) -> Batch:
        """All that a model is shown of the samples at these places, whose labels may be at hand."""
        batch = new_inputs(len(chosen))
        labels = self.labels.take(chosen) if labels is None else labels
        encode_into(self._views, chosen, batch["obs"], batch["scalars"])
        batch = {"obs": batch["obs"], "scalars": batch["scalars"], "mask": masks_of(labels)}
        if self._history:
            moments, starts = new_array(Moment, len(labels)), self._jobs["start"]
            moments["first_event"] = starts["first_event"][labels["job"]]
            moments["end_event"] = moments["first_event"] + labels["event_index"] + 1
            moments["seat"], moments["rule_bits"] = (
                labels["seat"],
                starts["rule_bits"][labels["job"]],
            )
            batch |= history_of(self._events, moments, self._history)
        return batch


def masks_of(labels: NDArray[Any]) -> NDArray[np.bool_]:
    return np.unpackbits(labels["legal"], 1, len(ACTIONS), "little").view(bool)
