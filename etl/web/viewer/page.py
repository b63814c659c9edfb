"""The page: template, style, script, tiles and one game, in one file."""

import html
import os
from string import Template
from typing import Any, NamedTuple

from etl.art.page import build_page, read_assets
from etl.errors import UsageError, whole_number
from etl.fs.paths import save_page
from etl.sources.scan import Inputs
from etl.store.read.dataset import Dataset
from etl.tables.played import GameTables
from etl.web.viewer.find import SeveralGamesError, find_game
from etl.web.viewer.game import describe_game
from etl.web.viewer.position import position_of, seat_in_name
from etl.web.viewer.rows import RowKeys, keys_of
from etl.web.viewer.steps import Json

_STYLES = ("page.css", "card.css", "layout.css")
_SCRIPTS = ("names.js", "result.js", "panel.js", "replay.js")
_FRAME_STYLE = "width:100%;height:680px;border:0;border-radius:8px"


class Addition(NamedTuple):
    """What a review adds to the page. Its script runs just before the replay starts."""

    kind: str = "replay"
    markup: str = ""  # above the controls
    style: str = ""
    script: str = ""


_NOTHING = Addition()


class Replay:
    """The replay of one game, from `etl.view`. A notebook shows it inline."""

    def __init__(self, game: Json, start: Json, addition: Addition = _NOTHING) -> None:
        self._game, self._start, self._addition = game, start, addition

    @property
    def game_id(self) -> str:
        """The game's `game_id`."""
        return str(self._game["id"])

    @property
    def html(self) -> str:
        """The whole page."""
        names = ", ".join(player["name"] for player in self._game["players"])
        added = self._addition
        styles = read_assets("etl.art", "table.css"), read_assets("etl.web.viewer", *_STYLES)
        scripts = read_assets("etl.art", "table.js"), read_assets("etl.web.viewer", *_SCRIPTS)
        return build_page(
            title=f"{names} · mahjong {added.kind}",
            body=Template(read_assets("etl.web.viewer", "page.html")).substitute(
                added=added.markup
            ),
            style="\n".join([*styles, added.style]),
            script="\n".join([*scripts, added.script, "startReplay();"]),
            data=self._game | {"start": self._start},
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to the file `path`.

        Raises UsageError if it cannot be written, or is there already and is not HTML.
        """
        save_page(path, self.html)

    def __repr__(self) -> str:
        return f"<Replay of {self.game_id}: save(path) writes it as HTML>"

    def _repr_html_(self) -> str:
        # A frame keeps ids, styles and keys apart from the notebook's. Between single quotes,
        # the page's many double ones need no escape.
        page = html.escape(self.html, quote=False).replace("'", "&#39;")
        return (
            f'<iframe title="Mahjong replay" sandbox="allow-scripts" style="{_FRAME_STYLE}" '
            f"srcdoc='{page}'></iframe>"
        )


def view(
    inputs: Inputs | Dataset,
    row: Any = None,
    *,
    game: str | None = None,
    keep_partial: bool = False,
    seat: int | None = None,
    hide_hands: bool = False,
) -> Replay:
    """Replay one game.

        etl.view("game.mjlog").save("game.html")
        etl.view(ds, turns.iloc[0])

    inputs: a dataset, or logs: anything that `convert` takes.
    row: a row of any table. It names the game, and the replay opens where the row happened.
    game: which of several games: its `game_id`, its `fingerprint` or its file name.
    keep_partial: show the finished rounds of a log that is cut off.
    seat: the seat to watch from. By default the row's, or the `tw=` in the log's name, or 0.
    hide_hands: open with only that seat's hand showing.

    Raises UsageError if the game, the row or the seat is not found, LogError for a log that is
    refused, and DatasetError for a dataset that lacks the default tables.
    """
    keys = RowKeys({}) if row is None else keys_of(row)
    if game is not None and "game_id" in keys.named:
        raise UsageError("The row names its game already, so leave out game=.")
    try:
        tables = find_game(inputs, keys.named.get("game_id", game), keep_partial)
    except SeveralGamesError:
        if row is not None and game is None:
            raise UsageError(
                "This row does not say which game it is in. Load game_id too."
            ) from None
        raise
    described = describe_game(tables)
    start = {"seat": own_seat(tables, game) or 0} | position_of(keys, described)
    if seat is not None:
        start["seat"] = checked_seat(seat, tables)
    return Replay(described, start | ({"hidden": True} if hide_hands else {}))


def own_seat(tables: GameTables, game: str | None) -> int | None:
    """The seat that saved the log, if the file's name or the user's link says so."""
    return seat_in_name([game, tables["games"]["source"][0].as_py()], len(tables["players"]))


def checked_seat(seat: object, tables: GameTables) -> int:
    number, players = whole_number("seat", seat, 0), len(tables["players"])
    if number >= players:
        raise UsageError(f"There is no seat {number}: this game has seats 0 to {players - 1}.")
    return number
