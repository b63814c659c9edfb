"""Judge one player's decisions, and write a replay that lists the costliest."""

import argparse

from etl.cli.arena import HISTORY_HELP, POLICY_HELP
from etl.cli.view import add_game_arguments, checked_out


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_arguments(parser)
    who = parser.add_mutually_exclusive_group().add_argument
    who("--seat", type=int, metavar="N", help="whom to review; default: who saved the log")
    who("--player", metavar="NAME", help="whom to review, by name")
    add = parser.add_argument
    add("--policy", default="expert", help=f"the judge: {POLICY_HELP}. Default: expert")
    add("--history", type=int, metavar="N", help=HISTORY_HELP)


def run(arguments: argparse.Namespace) -> int:
    from etl.web.review.report import review

    names = ("game", "seat", "player", "policy", "history", "keep_partial")
    options = {name: getattr(arguments, name) for name in names}
    table = review(arguments.input, out=checked_out(arguments), **options)
    agreed = f"{table['agrees'].sum()} of {len(table)} decisions"
    print(f"{arguments.out}: {arguments.policy} agrees with {agreed}")
    return 0
