"""`estimate` beside pandas, the statistics and the report on one core and two, and shape search.

The report of another checkout is timed too if MJLOG_ETL_BASELINE names it, and
MJLOG_ETL_BASELINE_DATA its conversion of the same logs with every table.
"""

import json
import os
import subprocess
import sys

import etl
from benchmarks.timing import cpu_seconds, show, show_target
from tests.paths import ROOT

GAMES = int(os.environ.get("MJLOG_ETL_GAMES", 40_000))
OPTIONAL = "waits candidates decisions walls opponents"
REPORT = "analysis.report(ds)"
JOBS = {  # each with the tables that its dataset lacks
    "the nine statistics": ("[getattr(analysis, name)(ds) for name in NINE]", ""),
    "report, default tables": (REPORT, OPTIONAL),
    "report, all tables": (REPORT, ""),
}
ON_SOME_CORES = """
import json, os, sys, time
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[2])])
import etl
import etl.analysis.layout
from etl import analysis
NINE = '''player_stats shanten_by_turn riichi_outcomes deal_ins yaku_frequency round_endings
    placement_odds push_fold riichi_or_dama'''.split()
ds, wall, cpu = etl.Dataset(sys.argv[1]), time.perf_counter(), time.process_time()
{job}
# getrusage would give the parent's peak.
peak = int(open('/proc/self/status').read().partition('VmHWM:')[2].split()[0]) / 1024
print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu, peak]))
"""
LINKED = """
import os, sys
from dataclasses import replace
from pathlib import Path
from etl.store.manifest import MANIFEST, read_manifest, text_of
source, target, games = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
old = read_manifest(source)
tables = [table for table in old.parts if table not in sys.argv[4].split()]
new = replace(old, parts={t: {} for t in tables}, columns={t: old.columns[t] for t in tables})
new.options["tables"] = tables
first, size = next(iter(old.filled("games").items()))
for number in range(1, games // size + 1):
    name = f"part-{number:06}.parquet"
    for table in (table for table in tables if first in old.parts[table]):
        (target / table).mkdir(parents=True, exist_ok=True)
        os.link(source / table / first, target / table / name)
        new.parts[table][name] = old.parts[table][first]
        new.checksums[f"{table}/{name}"] = old.checksums[f"{table}/{first}"]
(target / MANIFEST).write_bytes(text_of(replace(new, next_part=games)))
"""


def run(logs, scratch):
    data = scratch / "analysis"

    def convert(tables):
        etl.convert(logs, data, tables=tables, workers=1, overwrite=True, quiet=True)

    choices = ("default", "default,opponents")
    seconds = cpu_seconds({tables: lambda tables=tables: convert(tables) for tables in choices})
    for tables, value in seconds.items():
        show(f"convert --tables {tables}", value, "s")
    extra = seconds["default,opponents"] - seconds["default"]
    show_target("opponents / the default tables", extra / seconds["default"], at_most=1)
    convert("all")
    shape_search(data)
    estimates(data)
    on_cores(data, scratch)


def shape_search(data):
    hands = etl.load(data, "turns", ["hand"])["hand"]
    seconds = cpu_seconds(
        {
            "etl.load": lambda: etl.load(data, "turns", ["hand"]),
            "etl.find_shape": lambda: etl.find_shape(hands, "1345", mirror=True, isolated=True),
        },
        repeats=9,
    )
    for name, value in seconds.items():
        show(f"{name}, {len(hands):,} hands", 1000 * value, "ms")
    show_target("find_shape / load", seconds["etl.find_shape"] / seconds["etl.load"], at_most=2)


def estimates(data):
    for values, by in [
        (["tsumogiri"], ["turn"]),
        (["ukeire"], ["name"]),
        (["ukeire", "score_delta", "dealt_in"], ["tile_class", "safety"]),
        (["gap_above"], ["turn", "tile_class"]),
        (["ukeire"], ["num_players"]),
        (["dealt_in"], ["tile_class"]),
    ]:
        rows = etl.load(data, "turns", ["game_id", *values, *by])
        ours, theirs = cpu_seconds(contenders(rows, values, by), repeats=9).values()
        question = f"{len(values)} by {' and '.join(by)}"
        show_target(f"estimate / pandas' mean, {question}", ours / theirs, at_most=2)


def contenders(rows, values, by):
    return {
        "estimate": lambda: etl.analysis.estimate(rows, values, by),
        "pandas": lambda: rows.groupby(by, observed=True, dropna=False)[values].mean(),
    }


def on_cores(data, scratch):
    """On hard links to one part, which is as much work as other games would be. Needs Linux."""
    baseline = os.environ.get("MJLOG_ETL_BASELINE")
    for number, (name, (job, lacking)) in enumerate(JOBS.items()):
        code, linked = ON_SOME_CORES.format(job=job), scratch / f"linked-{number}"
        python(ROOT, LINKED, data, linked, GAMES, lacking)
        (one, cpu, _), (two, _, peak) = (json.loads(python(ROOT, code, linked, n)) for n in (1, 2))
        show(f"{name}, {GAMES:,} games, one core", one, "s")
        show(f"{name}, two cores", two, f"s, {peak:.0f} MiB")
        show_target(f"{name}, two cores against one", one / two, at_least=1.6)
        if baseline and job == REPORT:
            old = scratch / f"baseline-{number}"
            python(baseline, LINKED, os.environ["MJLOG_ETL_BASELINE_DATA"], old, GAMES, lacking)
            _, before, _ = json.loads(python(baseline, code, old, 1))
            show_target(f"{name}, CPU time / the baseline's", cpu / before, at_most=0.5)


def python(checkout, code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.run(
        command, cwd=checkout, env=environment, stdout=subprocess.PIPE, check=True
    ).stdout
