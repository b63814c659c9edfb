"""Write one HTML file that replays a game, offline."""

import argparse
from pathlib import Path

from etl.errors import UsageError
from etl.fs.paths import path_text, user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_arguments(parser)
    add = parser.add_argument
    add("--seat", type=int, metavar="N", help="watch from it; default: who saved the log, or 0")
    add("--hide-hands", action="store_true", help="open with only that seat's hand showing")


def add_game_arguments(parser: argparse.ArgumentParser) -> None:
    """Those that `review` has too."""
    add = parser.add_argument
    add("input", metavar="INPUT", help="a log, a folder or archive of logs, or a dataset")
    add("-o", "--out", required=True, metavar="FILE.html", help="the page to write")
    add("--game", metavar="ID", help="which of several games: its game_id or its file name")
    add(
        "--keep-partial",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="show the finished rounds of a log that stops early, as by default, or refuse it",
    )


def checked_out(arguments: argparse.Namespace) -> Path:
    source, out = Path(path_text(arguments.input)), user_path(arguments.out)  # input may be a URL
    if source.is_file() and out.is_file() and out.samefile(source):
        raise UsageError(f"{arguments.out} is the input. Give the page a name of its own.")
    return out


def run(arguments: argparse.Namespace) -> int:
    from etl.web.viewer.view import view

    out, names = checked_out(arguments), ("game", "keep_partial", "seat", "hide_hands")
    replay = view(arguments.input, **{name: getattr(arguments, name) for name in names})
    replay.save(out)
    print(f"{arguments.out}: replay of {replay.game_id}")
    return 0
