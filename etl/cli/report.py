"""Write a dataset's statistics and plots as one HTML page."""

import argparse
from typing import NoReturn

from etl.fs.paths import page_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", metavar="OUT", help="a folder that `convert` wrote")
    add("-o", "--out", required=True, metavar="FILE.html", help="the page to write")
    add("--player", metavar="NAME", help="show this player beside the rest")
    fail = parser.error

    def fail_with_advice(message: str) -> NoReturn:
        if message.startswith("argument --player:"):
            message += ". Write a name that starts with a dash as --player=-name-"
        fail(message)

    parser.error = fail_with_advice  # type: ignore[method-assign]


def run(arguments: argparse.Namespace) -> int:
    from etl.analysis import report

    out = page_path(arguments.out)  # a large dataset takes minutes, so this is checked first
    report(arguments.dataset, player=arguments.player).save(out)
    print(f"{arguments.out}: report on {arguments.player or arguments.dataset}")
    return 0
