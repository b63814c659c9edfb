"""What a run has done: its progress bar, its counts and its warnings."""

import sys
import threading
from collections import Counter
from collections.abc import Mapping
from itertools import compress
from typing import NoReturn

from tqdm import tqdm

from etl.errors import LogError
from etl.store.ledger.entries import IGNORED, OUTCOMES

_REFUSALS_SHOWN = 5


def progress_bar(total: int, unit: str, quiet: bool) -> "tqdm[NoReturn]":
    return tqdm(
        total=total,
        unit=unit,
        disable=quiet,
        leave=not sys.stderr.isatty(),  # a log file cannot wipe the line
        file=sys.stderr,
        smoothing=0.1,
        delay=0.5,
        mininterval=0.2 if sys.stderr.isatty() else 5,
    )


class Summary:
    def __init__(self, expected: int, quiet: bool) -> None:
        self.mended: list[str] = []
        self.refusals: list[LogError] = []  # the first few
        self.warnings: Counter[str] = Counter()
        self.unknown_tags: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()
        self._expected = expected
        self.rows: dict[str, int] = {}  # of each table, once the run has ended
        self._bar = progress_bar(expected, "log", quiet)
        self._ahead = 0  # logs that the bar has shown, and that are not committed yet
        self._lock = threading.Lock()

    @property
    def counts(self) -> dict[str, int]:
        return {outcome: self._counts[outcome] for outcome in OUTCOMES}

    @property
    def found_a_log(self) -> bool:
        return self._counts.total() > self._counts[IGNORED]

    def expect(self, more: int) -> None:
        self._expected += more

    def advance(self, logs: int) -> None:
        """Move the bar ahead of the commit. Any thread may call this."""
        with self._lock:
            self._ahead += logs
            self._bar.update(logs)

    def add(self, counts: Mapping[str, int], shown: int = 0) -> None:
        """`shown` is how many of these may have been given to `advance`."""
        with self._lock:
            for outcome, count in counts.items():
                self._counts[outcome] += count
            shown = min(shown, self._ahead)
            self._ahead -= shown
            self._bar.total = max(self._expected, self._counts.total() + self._ahead)
            self._bar.update(sum(counts.values()) - shown)

    def add_warnings(self, per_game: Mapping[str, list[int]], kept: list[bool]) -> None:
        for name, counts in per_game.items():
            self.warnings[name] += sum(compress(counts, kept))

    def add_refusals(self, refusals: list[LogError]) -> None:
        self.refusals += refusals[: _REFUSALS_SHOWN - len(self.refusals)]

    def close(self) -> None:
        self._bar.close()

    def notes(self) -> list[str]:
        """What the user should know beyond the counts, a line each."""
        lines = self.mended + [f"refused {refusal}" for refusal in self.refusals]
        if unshown := self._counts["refused"] - len(self.refusals):
            more = "more " if self.refusals else ""
            lines.append(f"{unshown:,} {more}refused: see the errors table")
        if wins := self.warnings["unverified_wins"]:
            lines.append(f"{wins:,} wins score differently under ranked rules: see wins.verified")
        if walls := self.warnings["wrong_walls"]:
            lines.append(f"{walls:,} rounds have no wall: their seed does not give their tiles")
        if games := self.warnings["old_seeds"]:
            lines.append(
                f"no walls for {games:,} of the games: the seed has the form that Tenhou used "
                "until July 2009, from which no wall can be worked out"
            )
        if self.unknown_tags:
            tags = ", ".join(
                f"<{tag}> {count:,}" for tag, count in self.unknown_tags.most_common(5)
            )
            lines.append(f"unknown tags were skipped: {tags}")
        return lines
