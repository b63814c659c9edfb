"""Read every part of a dataset against its checksum, and exit with 1 if any differs."""

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", metavar="DATASET", help="a folder or a bucket that `convert` wrote")
    add(
        "--repair",
        action="store_true",
        help="first restore the manifest, and make damaged files again or set them aside",
    )
    add("--json", action="store_true", help="print the result as JSON")


def run(arguments: argparse.Namespace) -> int:
    from etl.fs.folder import folder_of
    from etl.pipeline.maintain.check import check_dataset
    from etl.store.manifest import repair_command

    folder, repairs = folder_of(arguments.dataset), []
    if arguments.repair:
        from etl.pipeline.maintain.repair import repair

        repairs = repair(folder)
    result = check_dataset(folder)
    if arguments.json:
        print(json.dumps(result | {"repairs": repairs}))
        return 0 if result["ok"] else 1
    for line in repairs:
        print(f"repaired: {line}")
    for problem in result["problems"]:
        print(f"{problem['file']}: {problem['problem']}")
    if result["ok"]:
        what = "size and checksum" if result["checksums"] else "count of rows"
        print(f"{arguments.dataset}: each of its {result['files']:,} files has the right {what}.")
    else:
        print(f"Put good copies of these files back, or run {repair_command(folder)}.")
    if not result["checksums"]:
        print(
            "Format 1 has no checksums, so only the row counts could be checked. "
            f"`mjlog-etl upgrade {arguments.dataset}` adds checksums."
        )
    return 0 if result["ok"] else 1
