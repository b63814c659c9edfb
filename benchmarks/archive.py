"""One long run: 250,000 distinct games converted, checked, reported on and fed.

For input that `benchmarks.many_games` has made: python -m benchmarks.archive PACKED OUT
"""

import sys
from pathlib import Path

from benchmarks.many_games import distinct_games, pack
from benchmarks.timing import show, watched

GAMES = 250_000
FEED = """
import itertools, sys, etl
batches = etl.ml.batches(sys.argv[1], batch_size=1024)
print(sum(len(batch["action"]) for batch in itertools.islice(batches, 10_000)), "decisions")
"""


def run(logs, scratch):
    pack(distinct_games(logs, GAMES), "tars", scratch / "packed", GAMES)
    run_on(scratch / "packed", scratch)


def run_on(packed, scratch):
    data = scratch / "data"
    for label, arguments in {
        "convert": ["-m", "etl", "convert", packed, "-o", data, "--quiet", "--json"],
        "convert again": ["-m", "etl", "convert", packed, "-o", data, "--quiet", "--json"],
        "check": ["-m", "etl", "check", data],
        "report": ["-m", "etl", "report", data, "-o", scratch / "report.html"],
        "feed": ["-c", FEED, data],
    }.items():
        seconds, peak, printed = watched([sys.executable, *map(str, arguments)])
        show(label, seconds, f"s, {peak:,.0f} MiB: {printed.strip()}")
    show("on disk", sum(path.stat().st_size for path in data.rglob("*")) / 1e9, "GB")


if __name__ == "__main__":
    run_on(*map(Path, sys.argv[1:]))
