"""Describe a dataset: tables, rows, sizes, games by kind and refusals by code."""

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="OUT", help="a folder or a bucket that `convert` wrote")
    parser.add_argument("--json", action="store_true", help="print it as JSON")


def run(arguments: argparse.Namespace) -> int:
    from etl.fs.folder import folder_of
    from etl.store.read.overview import format_size, overview_of

    overview = overview_of(folder_of(arguments.dataset))
    if arguments.json:
        print(json.dumps(overview))
        return 0
    size = format_size(sum(table["bytes"] for table in overview["tables"].values()))
    version = overview["format_version"]
    print(f"{arguments.dataset}: {overview['format']}, {size}, format version {version}")
    if overview["filters"]:
        print(
            "filters: "
            + ", ".join(f"{name} {value}" for name, value in overview["filters"].items())
        )
    print(f"\n{'table':<14}{'rows':>15}{'size':>11}")
    for name, table in overview["tables"].items():
        print(f"{name:<14}{table['rows']:>15,}{format_size(table['bytes']):>11}")
    print(f"\n{'players':<9}{'length':<9}{'site':<10}{'room':<12}{'games':>11}")
    for kind in overview["games"]:
        length, site = kind["length"] or "unknown", kind["site"] or "unknown"
        room = kind["room"] or "-"
        print(f"{kind['num_players']:<9}{length:<9}{site:<10}{room:<12}{kind['games']:>11,}")
    if overview["refusals"]:
        print(f"\n{'refused as':<40}{'logs':>11}")
        for code, count in overview["refusals"].items():
            print(f"{code:<40}{count:>11,}")
    if gains := overview["upgrade_would"]:
        print(f"\n`mjlog-etl upgrade {arguments.dataset}` would:", *gains, sep="\n  - ")
    return 0
