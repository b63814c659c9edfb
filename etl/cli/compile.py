"""Fill the cache of compiled code ahead of time, for a container image or a cluster."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--all",
        action="store_true",
        help="every feature, not just converting to the default tables",
    )


def run(arguments: argparse.Namespace) -> int:
    from etl.cli.rehearsals import CONVERTING, FEATURES, rehearse
    from etl.jit.cache import cache_root

    rehearse([*CONVERTING, *FEATURES] if arguments.all else CONVERTING)
    print(f"The compiled code is in {cache_root()}.")
    return 0
