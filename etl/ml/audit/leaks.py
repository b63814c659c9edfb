"""A check that a model's inputs, event tokens included, do not depend on what its seat cannot see.

Each decision is replayed twice by the loader's own code: as it was logged, and in a round whose
hidden tiles are dealt anew and whose future is cut off. The two must encode alike.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etl.encoding.layout import PLANES, SCALARS
from etl.engine.state import MAX_EVENTS
from etl.errors import whole_number
from etl.jit.records import new_array
from etl.mahjong.actions import ACTIONS
from etl.mahjong.events import Event
from etl.ml.audit.disguise import Disguise, disguise
from etl.ml.data.replay import MOST_IN_A_ROUND, Job
from etl.ml.data.request import LEFT_OUT, wanted_of
from etl.ml.data.samples import Samples, jobs_for, masks_of
from etl.tables.played import GameTables, values_of

_AT_A_TIME = 512
_MOST_LEAKS_LISTED = 10
_EVERY_SEAT = 0b1111
_NAMES = {"obs": PLANES, "scalars": SCALARS, "tokens": ("tokens",), "mask": ACTIONS}


@dataclass
class Findings:
    games: int = 0
    decisions: int = 0
    other_hands_changed: int = 0
    observations_changed: int = 0
    masks_changed: int = 0
    first_leaks: list[dict[str, Any]] = field(default_factory=list)


class Audit:
    def __init__(self, seed: int) -> None:
        self.findings = Findings()
        self._random = np.random.default_rng(whole_number("seed", seed, 0))
        wanted, most = wanted_of(include=LEFT_OUT, opponents=True), _AT_A_TIME + MOST_IN_A_ROUND
        self._real, self._disguised = (
            Samples(wanted, size, MAX_EVENTS) for size in (_AT_A_TIME, most)
        )
        self._jobs, self._events = new_array(Job, most), new_array(Event, most * MAX_EVENTS)
        self._scratch = new_array(Disguise, 1)

    def check(self, tables: GameTables) -> None:
        rounds, events, game_of_round = tables.played
        jobs, findings = jobs_for(rounds, _EVERY_SEAT), self.findings
        findings.games += len(tables["games"])
        for held in self._real.fill(jobs, events):
            changed = self._compare(jobs, events, held)
            anywhere = {name: cells.any(axis=1) for name, cells in changed.items()}
            in_observation = anywhere["obs"] | anywhere["scalars"] | anywhere["tokens"]
            findings.decisions += held
            findings.observations_changed += int(in_observation.sum())
            findings.masks_changed += int(anywhere["mask"].sum())
            room = _MOST_LEAKS_LISTED - len(findings.first_leaks)
            for row in np.flatnonzero(in_observation | anywhere["mask"])[:room]:
                label = self._real.labels[row]
                leak = {
                    "game_id": tables["games"]["game_id"][game_of_round[label["job"]]].as_py(),
                    "round_index": int(values_of(tables, "rounds", "round_index")[label["job"]]),
                    "event_index": int(label["event_index"]),
                    "seat": int(label["seat"]),
                    "changed": [
                        _NAMES[name][column]
                        for name, cells in changed.items()
                        for column in np.flatnonzero(cells[row])
                    ],
                }
                findings.first_leaks.append(leak)

    def _compare(
        self, jobs: NDArray[Any], events: NDArray[Any], held: int
    ) -> dict[str, NDArray[Any]]:
        """For each sample in the buffer, which planes, scalars, tokens and actions change."""
        real, disguised, new_jobs = self._real, self._disguised, self._jobs[:held]
        seeds = self._random.integers(1 << 32, size=held)
        disguise(jobs, events, real.labels[:held], seeds, self._scratch, new_jobs, self._events)
        found = sum(disguised.fill(new_jobs, self._events))
        twins = disguised.labels["job"][:found].astype(np.int64)
        before, after = real.inputs(twins), disguised.inputs(np.arange(found))

        changed = {name: np.zeros((held, len(names)), bool) for name, names in _NAMES.items()}
        changed["mask"][:] = masks_of(real.labels[:held])  # where the decision itself is gone
        for name, cells in changed.items():
            differs = before[name] != after[name]
            if differs.any():
                cells[twins] = differs.reshape(found, cells.shape[1], -1).any(axis=2)
            else:
                cells[twins] = False
        hands = (
            real.opponents["places"]["hand"][twins] != disguised.opponents["places"]["hand"][:found]
        )
        self.findings.other_hands_changed += int(hands.any(axis=(1, 2)).sum())
        return changed
