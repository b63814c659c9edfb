"""How many samples each round gives, which ranks must know to share an epoch out.

Finding that takes a replay of the whole dataset. So it is kept in the cache, by the request and
by the checksums of a part's files, for the other ranks and for later runs.
"""

import json
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache

import numpy as np
from numpy.typing import NDArray

import etl
from etl.jit.cache import cache_folder, load, one_at_a_time, save
from etl.jit.code_hash import code_hash
from etl.ml.data.replay import collect
from etl.ml.data.selection import NumberedPart, Selection
from etl.parallel import on_threads
from etl.progress import with_progress

RoundWeights = NDArray[np.uint32]
"""For each selected round of a part, its `Job.weight`."""

_TOTALS = "totals.counts"


class PartWeights:
    """Only each part's total stays in memory. `wanted` is the bytes of a `Wanted`."""

    def __init__(
        self, selection: Selection, wanted: bytes, weigh: Callable[[NumberedPart], RoundWeights]
    ) -> None:
        self._folder = cache_folder("counts", _code(), selection.description, wanted)
        self._digests = {part: selection.digest(part) for part in selection.parts}
        self._weigh = weigh
        with one_at_a_time(self._folder) if self._folder else nullcontext():
            self.totals = self._find_totals()

    def of_rounds(self, part: NumberedPart) -> RoundWeights:
        digest = self._digests[part]
        if self._folder is None or digest is None:
            return self._weigh(part)
        path = self._folder / f"{digest}.counts"
        if (stored := load(path)) is not None:
            return np.frombuffer(stored, "<u4")
        weights = self._weigh(part)
        save(path, weights.astype("<u4").tobytes())
        return weights

    def _find_totals(self) -> dict[NumberedPart, int]:
        known = json.loads((self._folder and load(self._folder / _TOTALS)) or b"{}")
        totals = {part: known[digest] for part, digest in self._digests.items() if digest in known}
        if missing := [part for part in self._digests if part not in totals]:
            found = with_progress(on_threads(self.of_rounds, missing), len(missing), "counting")
            for part, weights in zip(missing, found, strict=True):
                totals[part] = int(weights.sum(dtype=np.int64))
            known |= {digest: totals[part] for part, digest in self._digests.items() if digest}
            if self._folder:
                save(self._folder / _TOTALS, json.dumps(known).encode())
        return totals


@cache
def _code() -> tuple[str, str]:
    return etl.__version__, code_hash(collect.__wrapped__)  # type: ignore[attr-defined]
