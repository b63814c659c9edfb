"""What the store costs: copies, the ledger and checksums."""

import random
import shutil
import time
from unittest import mock

import etl
from benchmarks.plain_replay import log_files
from benchmarks.timing import cpu_seconds, show, show_target
from etl.store.read.dataset import Dataset
from etl.store.write.writer import Writer

LOADS = {"three columns": ["turn", "shanten", "ukeire"], "every column": None}


def run(logs, scratch):
    alone = scratch / "alone"
    files = log_files(logs)
    _lay_out(alone, [(f"{number:05}", path) for number, path in enumerate(files)])
    _copies(files, alone, scratch)
    _commits(alone, scratch, len(files))
    _checksums(scratch / "data")


def _lay_out(folder, files):
    folder.mkdir()
    for prefix, path in files:
        shutil.copy(path, folder / f"{prefix}-{path.name}")


def _convert(logs, scratch):
    shutil.rmtree(scratch / "data", ignore_errors=True)
    etl.convert(logs, scratch / "data", workers=1, quiet=True)


def _copies(files, alone, scratch):
    orders = {
        "after all the others": files * 2,
        "at random places": random.Random(0).sample(files * 2, 2 * len(files)),
    }
    contenders = {"alone": lambda: _convert(alone, scratch)}
    for label, order in orders.items():
        _lay_out(scratch / label, [(f"{number:05}", path) for number, path in enumerate(order)])
        contenders[label] = lambda label=label: _convert(scratch / label, scratch)
    seconds = cpu_seconds(contenders, repeats=2)
    for label in orders:
        ratio = seconds[label] / seconds["alone"]
        show_target(f"with a copy of each game {label} / without", ratio, at_most=2)


def _commits(logs, scratch, count):
    spent, commit = [], Writer.commit

    def timed(*arguments):
        start = time.process_time()
        changes = commit(*arguments)
        spent.append(time.process_time() - start)
        return changes

    with mock.patch.object(Writer, "commit", timed):
        _convert(logs, scratch)
    show("committing, for each log", 1e6 * sum(spent) / count, "µs")
    rerun = cpu_seconds({"rerun": lambda: etl.convert(logs, scratch / "data", quiet=True)})
    show("a rerun with nothing new, for each log", 1e6 * rerun["rerun"] / count, "µs")


def _checksums(data):
    """Beside the same files, read as format 1 is."""
    checked, unchecked = Dataset(data), Dataset(data)
    unchecked._manifest.format_version = 1
    for label, columns in LOADS.items():
        seconds = cpu_seconds(
            {
                "with": lambda columns=columns: checked.load("turns", columns),
                "without": lambda columns=columns: unchecked.load("turns", columns),
            },
            repeats=15 if columns else 3,
        )
        ratio = seconds["with"] / seconds["without"]
        show_target(f"loading {label} of turns, with checksums / without", ratio, at_most=1.15)
