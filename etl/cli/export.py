"""Write one file per game for other tools: mjai, Tenhou's JSON, or rivers as CSV."""

import argparse
from collections import Counter

from etl.cli.refusals import report_refusals
from etl.errors import LogError, UsageError
from etl.fs.paths import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "format",
        choices=("mjai", "tenhou-json", "shanten-csv"),
        help="mjai: JSON lines, for Mortal and riichienv. tenhou-json: for Tenhou's viewer and "
        "for reviewers. shanten-csv: a line per turn, with the shanten after the discard and then "
        "the seat's discards as kinds 0-33",
    )
    add("inputs", nargs="+", metavar="INPUT", help="a dataset, or logs as `convert` takes them")
    add("-o", "--out", required=True, metavar="DIR", help="the folder; files are named by game_id")
    add("--game", action="append", default=[], metavar="ID", help="only this game; may be repeated")
    add("--players", type=int, choices=(3, 4), metavar="3|4", help="only games of this many")
    add(
        "--for",
        dest="reader",
        choices=("mortal",),
        help="with mjai: write GAME_ID.json.gz, and only the games that Mortal can load",
    )
    add("--compress", action="store_true", help="write gzip")
    add("--overwrite", action="store_true", help="replace files that differ, but never an input")
    add("--quiet", action="store_true", help="no progress bar and no summary")


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from etl.export.files import export

    refusals: list[LogError] = []
    out = user_path(arguments.out)
    left_out: Counter[str] = Counter()
    if arguments.reader and (arguments.format != "mjai" or arguments.players == 3):
        raise UsageError("Mortal reads only mjai, and only games of four players.")
    paths = export(
        arguments.reader or arguments.format,
        arguments.inputs,
        out,
        refusals,
        game_ids=arguments.game,
        players=arguments.players,
        compress=arguments.compress or bool(arguments.reader),
        overwrite=arguments.overwrite,
        left_out=left_out,
        quiet=arguments.quiet,
    )
    progress = tqdm(paths, unit=" games", disable=arguments.quiet or None, leave=False, delay=1)
    try:
        games = sum(1 for _ in progress)
    finally:
        report_refusals(refusals)
    unfit = ", ".join(f"{count:,} {reason}" for reason, count in sorted(left_out.items()))
    note = f"; left out for Mortal: {unfit}" if unfit else ""
    if not games:
        raise UsageError(f"There is no game to export{note}.")
    if not arguments.quiet:
        counted = f"{games:,} game{'s' * (games > 1)}"
        print(f"{counted} in {arguments.out}, {len(refusals):,} refused{note}")
    return 1 if refusals else 0
