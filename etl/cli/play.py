"""Play mahjong against CPU players: write the game as one HTML file, and open it."""

import argparse
import tempfile
from pathlib import Path

from etl.fs.paths import page_path, save_page
from etl.jit.cache import cache_folder, is_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--out", metavar="FILE.html", help="write the page here, and do not open it"
    )


def run(arguments: argparse.Namespace) -> int:
    import webbrowser

    from etl.web.game.page import game_page

    # The path is checked first, since compiling takes a while.
    path = _usual_path() if arguments.out is None else page_path(arguments.out)
    save_page(path, game_page())
    is_open = arguments.out is None and webbrowser.open(path.absolute().as_uri())
    print(f"{path}: {'opened in your browser' if is_open else 'open it in a browser to play'}")
    return 0


def _usual_path() -> Path:
    """The same each time if it can be, because a browser keeps the saved game under the path."""
    folder = cache_folder("play")
    if folder is None or not is_writable(folder):
        folder = Path(tempfile.mkdtemp(prefix="mjlog-etl-"))
    return folder / "play.html"
