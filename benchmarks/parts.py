"""Small jobs on a dataset of 2,500 parts, beside one of 40.

A part has two games here and not 1,000, but its entry in the manifest is given the full size.
Each job is a process of its own, and its CPU time counts with and without the imports.
"""

import subprocess
import sys
from itertools import islice
from pathlib import Path
from unittest import mock

import pyarrow.parquet as pq

import etl
from benchmarks.many_games import distinct_games, pack
from benchmarks.timing import show, show_target
from etl.fs.folder import folder_of
from etl.store import summary
from etl.store.manifest import read_manifest, write_manifest

PARTS, GAMES_A_PART, REPEATS = (40, 2500), 2, 3
JOBS = {
    "info": "main(['info', data])",
    "load one game": "etl.load(data, 'turns', where={'game_id': game})",
    "load it by its fingerprint": "etl.load(data, 'turns', where={'fingerprint': fingerprint})",
    "sql for one game": "etl.Dataset(data).sql('FROM turns WHERE game_id = ?', parameters=[game])",
    "view a row": "etl.view(data, {'game_id': game, 'round_index': 0})",
    "a rank's first batch": "next(etl.ml.batches(data, num_players=3, rank=0, world_size=2))",
    "add ten games": "assert etl.convert(next(new), data, quiet=True)['converted'] == 10",
}
_TIMED = """
import sys, time, etl
from etl.cli import main
data, game, fingerprint, *new = sys.argv[1:]
new = iter(new)
{job}
first = time.process_time()
{job}
print(first, time.process_time() - first)
"""


def run(logs, scratch):
    games = distinct_games(logs, 10**6)
    seconds = [_time_jobs(games, parts, scratch / str(parts)) for parts in PARTS]
    for job in JOBS:
        (few, few_again), (many, many_again) = (each[job] for each in seconds)
        show_target(f"{job}: {few:.2f} s, then {many:.2f} s", many / few, at_most=3)
        show(
            f"    once loaded: {few_again:.3f} s, then {many_again:.3f} s",
            many_again / few_again,
            "x",
        )


def _time_jobs(games, parts, scratch):
    def folder_of_games(name, count):
        pack(islice(games, count), "folder", scratch / name, count)
        return scratch / name

    data = scratch / "data"
    with mock.patch("etl.pipeline.batching.SHARD_LOGS", GAMES_A_PART):
        etl.convert(folder_of_games("logs", parts * GAMES_A_PART), data, quiet=True)
    _give_full_size(data)
    wanted = etl.load(data, "games", ["game_id", "fingerprint"]).iloc[parts]

    def once(job, repeat):
        is_adding = job == "add ten games"
        new = [folder_of_games(f"new-{repeat}-{each}", 10) for each in range(2 * is_adding)]
        command = [sys.executable, "-c", _TIMED.format(job=JOBS[job]), data, *wanted, *new]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return tuple(map(float, printed.splitlines()[-1].split()))

    return {job: min(once(job, repeat) for repeat in range(REPEATS)) for job in JOBS}


def _give_full_size(data):
    """Each part's filter of ids, as if it had 1,000 games. Its range then rules no game out."""
    manifest, others = read_manifest(data), [f"other-{number}" for number in range(1996)]
    for path in etl.Dataset(data).files("games"):
        games = pq.read_table(path, columns=["game_id", "fingerprint"])
        ids = [*games["game_id"].to_pylist(), *games["fingerprint"].to_pylist()]
        manifest.summaries[f"games/{Path(path).name}"] |= {
            "id_filter": summary._filter_of([*ids, *(ids[0] + other for other in others)]),
            "first_id": "0",
            "last_id": "z",
        }
    write_manifest(folder_of(data), manifest)
