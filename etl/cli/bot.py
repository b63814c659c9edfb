"""Play one seat for a program that speaks mjai, on standard input and output."""

import argparse
import sys
from contextlib import redirect_stdout

from etl.cli.arena import HISTORY_HELP, POLICY_HELP
from etl.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("policy", metavar="POLICY", help=POLICY_HELP)
    add("--seat", type=int, metavar="N", help="0 to 3; default: the id in start_game")
    add("--length", default="south", metavar="east|south", help="unless start_game says; south")
    switch = argparse.BooleanOptionalAction
    add("--red-fives", action=switch, default=True, help="whether the table has red fives")
    add("--open-tanyao", action=switch, default=True, help="whether it counts in an open hand")
    add("--history", type=int, metavar="N", help=HISTORY_HELP)
    add("--kita-as", metavar="kita|nukidora", help="default: the table's word, or else kita")


def run(arguments: argparse.Namespace) -> int:
    from etl.ml.bot.player import MjaiBot

    names = ("seat", "length", "red_fives", "open_tanyao", "history", "kita_as")
    answers = sys.stdout
    with redirect_stdout(sys.stderr):  # whatever a policy prints would be taken for an answer
        bot = MjaiBot(arguments.policy, **{name: getattr(arguments, name) for name in names})
        # As bytes: mjai is UTF-8, whatever the console's encoding.
        for number, line in enumerate(getattr(sys.stdin, "buffer", sys.stdin), 1):
            try:
                answer = bot.react(line) if line.strip() else None
            except UsageError as error:
                raise UsageError(f"line {number}: {error}") from None
            if answer is not None:
                print(answer, file=answers, flush=True)
    return 0
