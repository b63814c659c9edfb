"""Read every part of a dataset against its checksum, and exit with 1 if any differs."""

import argparse
import json
from contextlib import suppress
from typing import Any

from etl.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", metavar="DATASET", help="a folder or a bucket that `convert` wrote")
    add(
        "--repair",
        action="store_true",
        help="first restore the manifest, and make damaged files again where that costs no game",
    )
    add(
        "--allow-loss",
        action="store_true",
        help="let --repair set aside the games of parts that it cannot make again",
    )
    add("--json", action="store_true", help="print the result as JSON")


def run(arguments: argparse.Namespace) -> int:
    from etl.fs.folder import folder_of
    from etl.pipeline.maintain.check import check_dataset

    if arguments.allow_loss and not arguments.repair:
        raise UsageError("--allow-loss goes with --repair.")
    folder, repairs = folder_of(arguments.dataset), []
    if arguments.repair:
        from etl.pipeline.maintain.repair import repair

        repairs = repair(folder, arguments.allow_loss)
    result = check_dataset(folder) | {"repairs": repairs}
    with suppress(BrokenPipeError):  # the status counts, whoever has stopped reading
        print(json.dumps(result) if arguments.json else _in_words(result, arguments.dataset))
    return 0 if result["ok"] else 1


def _in_words(result: dict[str, Any], dataset: str) -> str:
    from etl.pipeline.maintain.check import LEFT_BY_A_STOP
    from etl.sources.log import printable

    problems, repair = result["problems"], f"`mjlog-etl check {dataset} --repair`"
    lines = [f"repaired: {line}" for line in result["repairs"]]
    lines += [f"{problem['file']}: {problem['problem']}" for problem in problems]
    if result["writing"]:
        lines.append("A run is writing to it, so only what that had committed was checked.")
    if not problems:
        what = "size and checksum" if result["checksums"] else "count of rows"
        lines.append(f"{dataset}: each of its {result['files']:,} files has the right {what}.")
    elif all(problem["problem"].startswith(LEFT_BY_A_STOP) for problem in problems):
        lines.append(
            "Nothing is lost, but other tools may read some games twice. "
            "Run the stopped command again, which clears this up."
        )
    else:
        lines.append(f"Put good copies of the damaged files back, or run {repair}.")
    if not result["checksums"]:
        lines.append(
            "Format 1 has no checksums, so only the row counts could be checked. "
            f"`mjlog-etl upgrade {dataset}` adds checksums."
        )
    return "\n".join(map(printable, lines))
