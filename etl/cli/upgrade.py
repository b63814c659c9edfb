"""Give a dataset this release's columns and more tables, and merge its small parts."""

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", metavar="DATASET", help="a folder or a bucket that `convert` wrote")
    add("--tables", metavar="A,B", help="tables to add, or `all`; none is ever removed")
    add("--workers", type=int, metavar="N", help="processes; default: one for each core")
    add("--quiet", action="store_true", help="no progress bar and no summary")
    add("--json", action="store_true", help="print the figures as JSON")


def run(arguments: argparse.Namespace) -> int:
    from etl.pipeline.maintain.upgrade import upgrade

    options = {name: getattr(arguments, name) for name in ("tables", "workers", "quiet")}
    figures = upgrade(arguments.dataset, **options)
    if arguments.json:
        print(json.dumps(figures))
    elif not arguments.quiet:
        changes = [
            f"{name.replace('_', ' ')}: {figures[name]}"
            for name in ("columns_added", "tables_added")
            if figures[name]
        ]
        if figures["parts_after"] != figures["parts_before"]:
            changes.append(
                f"{figures['parts_before']:,} parts merged into {figures['parts_after']:,}"
            )
        print(
            f"{arguments.dataset}: {figures['games']:,} games; {'; '.join(changes) or 'up to date'}"
        )
    return 0
