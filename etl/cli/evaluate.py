"""Measure how often a policy agrees with a dataset's players, for each kind of decision."""

import argparse
import math
import sys
from contextlib import redirect_stdout

from etl.cli.arena import HISTORY_HELP

_SHARES = ("baseline", "precision", "recall")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "policy", metavar="POLICY", help="module:function, file.py:function, or a CPU player's name"
    )
    add("dataset", metavar="DATASET", help="a folder that `convert` wrote")
    add("--split", default="test", metavar="NAME", help="train, valid, test (the default) or all")
    add("--players", type=int, choices=(3, 4), metavar="3|4", help="default: both")
    add("--history", type=int, metavar="N", help=HISTORY_HELP)
    add("--json", action="store_true", help="print the rows as JSON")


def run(arguments: argparse.Namespace) -> int:
    from etl.ml.evaluation.accuracy import evaluate

    with redirect_stdout(sys.stderr):  # whatever a policy prints
        table = evaluate(
            arguments.policy,
            arguments.dataset,
            arguments.split,
            num_players=arguments.players,
            history=arguments.history,
        )
    if arguments.json:
        print(table.to_json(orient="records", double_precision=15))
        return 0
    print(_line("kind", "decisions", "accuracy", "95% interval", *_SHARES))
    for row in table.to_dict("records"):
        low, high = _percent(row["accuracy_low"]), _percent(row["accuracy_high"])
        figures = (_percent(row["accuracy"]), low and f"{low} to {high}")
        shares = (_percent(row[name]) for name in _SHARES)
        print(_line(row["kind"], f"{row['decisions']:,}", *figures, *shares))
    return 0


def _percent(share: float) -> str:
    return "" if math.isnan(share) else f"{share:.1%}"


def _line(*cells: str) -> str:
    return "{:<8}{:>11}{:>10}{:>18}{:>10}{:>11}{:>8}".format(*cells).rstrip()
