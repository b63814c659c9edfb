"""Write one file per game for other tools: mjai, or rivers with their shanten as CSV."""

import argparse
from collections import Counter

from etl.cli.refusals import report_refusals
from etl.errors import LogError, UsageError
from etl.fs.paths import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "format",
        choices=("mjai", "shanten-csv"),
        help="mjai: JSON lines, for Mortal and riichienv. shanten-csv: a line per turn, with the "
        "shanten after the discard and then the seat's discards as kinds 0-33",
    )
    add("inputs", nargs="+", metavar="INPUT", help="a dataset, or logs as `convert` takes them")
    add("-o", "--out", required=True, metavar="DIR", help="the folder; files are named by game_id")
    add("--players", type=int, choices=(3, 4), metavar="3|4", help="only games of this many")
    add(
        "--for",
        dest="reader",
        choices=("mortal",),
        help="with mjai: write GAME_ID.json.gz, and only the games that Mortal can load",
    )
    add("--compress", action="store_true", help="write gzip")
    add("--quiet", action="store_true", help="no progress bar and no summary")


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from etl.export.files import export

    refusals: list[LogError] = []
    out = user_path(arguments.out)
    left_out: Counter[str] = Counter()
    if arguments.reader and (arguments.format != "mjai" or arguments.players == 3):
        raise UsageError("Mortal reads only mjai, and only games of four players.")
    format_, compress = (
        arguments.reader or arguments.format,
        arguments.compress or bool(arguments.reader),
    )
    paths = export(format_, arguments.inputs, out, refusals, arguments.players, compress, left_out)
    progress = tqdm(paths, unit=" games", disable=arguments.quiet or None, leave=False, delay=1)
    games = len(set(progress))
    report_refusals(refusals)
    unfit = ", ".join(f"{count:,} {reason}" for reason, count in sorted(left_out.items()))
    note = f"; left out for Mortal: {unfit}" if unfit else ""
    if not games:
        raise UsageError(f"There is no game to export{note}.")
    if not arguments.quiet:
        print(f"{games:,} games in {arguments.out}, {len(refusals):,} refused{note}")
    return 1 if refusals else 0
