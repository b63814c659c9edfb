"""The page: template, style, script, tiles and games, in one file."""

import base64
import html
import json
import os
import zlib
from string import Template
from typing import NamedTuple

from etl.art.page import build_page, read_assets
from etl.fs.paths import save_page
from etl.mahjong.notation import format_sequence, parse_faces
from etl.mahjong.tiles import KIND_NAMES, NORTH
from etl.web.viewer.position import step_at
from etl.web.viewer.steps import Json

_STYLES = ("page.css", "card.css", "layout.css")
_SCRIPTS = ("names.js", "result.js", "panel.js", "link.js", "replay.js")
_FRAME_STYLE = "width:100%;height:680px;border:0;border-radius:8px"


class Listing(NamedTuple):
    """A list beside the replay: of a review's decisions, or of rows."""

    title: str
    script: str  # it follows list.js, and runs just before the replay starts
    data: Json


class Replay:
    """A page from `etl.view`. A notebook shows it inline."""

    def __init__(self, games: list[Json], start: Json, listing: Listing | None = None) -> None:
        self._games, self._start, self._listing = games, start, listing

    @property
    def game_id(self) -> str:
        """The `game_id` of the game that it opens with."""
        return str(self._games[0]["id"])

    @property
    def html(self) -> str:
        """The whole page."""
        listing = self._listing
        data = {"start": self._start} | (listing.data if listing else {})
        # The tag goes into the address, and tells this page from one that it replaces.
        identity = json.dumps([data, [game["id"] for game in self._games]])
        data["tag"] = f"{zlib.crc32(identity.encode()):08x}"
        data |= {"packedGames": _packed(self._games), "kinds": KIND_NAMES}
        styles = [read_assets("etl.art", "table.css"), _assets(*_STYLES)]
        scripts = [read_assets("etl.art", "table.js"), _assets(*_SCRIPTS)]
        if listing:
            styles.append(_assets("list.css"))
            scripts += [_assets("list.js"), listing.script]
        added = _assets("list.html") if listing else ""
        return build_page(
            title=listing.title if listing else f"{names_of(self._games[0])} · mahjong replay",
            body=Template(_assets("page.html")).substitute(added=added),
            style="\n".join(styles),
            script="\n".join([*scripts, "startReplay();"]),
            data=data,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to the file `path`.

        Raises UsageError if it cannot be written, or is there already and is not HTML.
        """
        save_page(path, self.html)

    def __repr__(self) -> str:
        others = f" and {len(self._games) - 1} more" if len(self._games) > 1 else ""
        return f"<Replay of {self.game_id}{others}: save(path) writes it as HTML>"

    def _repr_html_(self) -> str:
        # A frame keeps ids, styles and keys apart from the notebook's. Between single quotes,
        # the page's many double ones need no escape.
        page = html.escape(self.html, quote=False).replace("'", "&#39;")
        return (
            f'<iframe title="Mahjong replay" sandbox="allow-scripts" style="{_FRAME_STYLE}" '
            f"srcdoc='{page}'></iframe>"
        )


def _assets(*names: str) -> str:
    return read_assets("etl.web.viewer", *names)


def _packed(games: list[Json]) -> str:
    """A fifth of the size of their JSON."""
    text = json.dumps(games, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(), 3)).decode()


def names_of(game: Json) -> str:
    return ", ".join(player["name"] for player in game["players"])


def describe_choice(action: str, riichi_tile: str = "") -> Json:
    """An action's name, and the tiles of the hand that it uses."""
    verb, _, tiles = action.partition(":")
    implied = {"riichi": riichi_tile, "kita": KIND_NAMES[NORTH]}
    return {"action": action, "tiles": implied.get(verb, format_sequence(parse_faces(tiles)))}


def next_discard(round_: Json, event: int) -> str:
    """The tile that ends the turn under way at this event, or "" if no discard does."""
    step = step_at(round_, event)
    return str(round_["choices"][step["choice"]]["chosen"]) if "choice" in step else ""
