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
        self.views = new_array(View, capacity)
        self._history = history
        self.forget_rounds()
        self.labels = new_array(Label, capacity)
        self.opponents = new_array(HiddenHands, capacity if wanted.opponents else 0)

    def forget_rounds(self) -> None:
        self._jobs, self._events = new_array(Job, 0), new_array(Event, 0)

    def fill(self, jobs: NDArray[Any], events: NDArray[Any]) -> Iterator[int]:
        """Replay the jobs a bufferful at a time, and yield how many samples each has."""
        self._collector.next_job, self._jobs, self._events = 0, jobs, events
        while self._collector.next_job < len(jobs):
            try:
                self._collect()
            except IllegalMoveError as error:
                raise DatasetError(
                    f"The events table holds an illegal move ({error}); was it edited?"
                ) from None
            yield int(self._collector.held)

    def weigh(self, jobs: NDArray[Any], events: NDArray[Any]) -> NDArray[np.uint32]:
        """The weight of each job's decisions."""
        idle = jobs.copy()
        idle["limit"] = 0
        for _ in self.fill(idle, events):
            pass
        return idle["weight"].astype(np.uint32)

    def load_kernels(self) -> None:
        """Ahead of a fork, so that the workers need not each load them."""
        self._collect()
        self.inputs(np.zeros(0, np.int64))

    def _collect(self) -> None:
        box = boxed(self._collector)
        collect(self._jobs, self._events, box, self.views, self.labels, self.opponents)

    def inputs(self, chosen: NDArray[np.int64], labels: NDArray[Any] | None = None) -> Batch:
        """All that a model is shown of the samples at these places, whose labels may be at hand."""
        batch = new_inputs(len(chosen))
        labels = self.labels.take(chosen) if labels is None else labels
        encode_into(self.views, chosen, batch["obs"], batch["scalars"])
        batch = {"obs": batch["obs"], "scalars": batch["scalars"], "mask": masks_of(labels)}
        if self._history:
            batch |= history_of(self._events, self.moments_of(labels), self._history)
        return batch

    def moments_of(self, labels: NDArray[Any]) -> NDArray[Any]:
        moments, starts, job = new_array(Moment, len(labels)), self._jobs["start"], labels["job"]
        moments["first_event"] = starts["first_event"][job]
        moments["end_event"] = moments["first_event"] + labels["event_index"] + 1
        moments["seat"], moments["rule_bits"] = labels["seat"], starts["rule_bits"][job]
        return moments


def masks_of(labels: NDArray[Any]) -> NDArray[np.bool_]:
    return np.unpackbits(labels["legal"], 1, len(ACTIONS), "little").view(bool)
