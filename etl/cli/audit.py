"""Check that no hidden tile reaches a training observation, its tokens or its mask."""

import argparse
import json
from dataclasses import asdict

from etl.cli.refusals import report_refusals
from etl.errors import LogError, UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="a dataset, or logs as `convert` takes them")
    add("--seed", type=int, default=0, metavar="S", help="another seed tries other hidden tiles")
    add("--quiet", action="store_true", help="no progress bar")
    add("--json", action="store_true", help="print the findings as JSON")


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from etl.ml.audit.leaks import Audit
    from etl.pipeline.read import batches_of
    from etl.tables.played import REPLAY_TABLES

    refusals: list[LogError] = []
    audit = Audit(arguments.seed)
    with tqdm(unit=" games", disable=arguments.quiet or None, leave=False, delay=1) as progress:
        for tables in batches_of(arguments.inputs, REPLAY_TABLES, refusals):
            audit.check(tables)
            progress.update(len(tables["games"]))
    report_refusals(refusals)
    found = audit.findings
    if not found.games:
        raise UsageError("There is no game to audit.")
    if arguments.json:
        print(json.dumps(asdict(found) | {"refused": len(refusals)}))
    else:
        print(f"{found.decisions:,} decisions in {found.games:,} games")
        print(f"replayed with other hidden hands: {found.other_hands_changed:,}")
        print(f"observations changed: {found.observations_changed:,}")
        print(f"masks changed: {found.masks_changed:,}")
        for leak in found.first_leaks:
            place = "{game_id} round {round_index}, event {event_index}, seat {seat}".format(**leak)
            print(f"leak in {place}: {', '.join(leak['changed'])}")
    return 1 if found.first_leaks or refusals else 0
