"""The game's page: markup, style, script, faces and engine, in one file."""

from etl.art.page import build_page, read_assets
from etl.web.game.build import describe_engine
from etl.web.game.characters import CHARACTERS

ENGINE_SCRIPTS = ("engine", "walls", "game", "mjlog")
"""These need no browser, so tests run them in Node."""

_PAGE_SCRIPTS = (
    *("words", "yaku", "storage", "sound", "pieces", "seats", "hand", "advice", "log"),
    *("cards", "menus", "rules", "saving", "flow", "input"),
)
_STYLES = ("page", "stacked", "table", "cards", "sideways")


def game_page() -> str:
    """The page as text. Raises EtlError if the engine cannot be compiled."""
    scripts = (
        f"// file: {name}.js\n{read_assets('etl.web.game', f'script/{name}.js')}"
        for name in (*ENGINE_SCRIPTS, *_PAGE_SCRIPTS)
    )
    return build_page(
        title="Riichi mahjong",
        body=read_assets("etl.web.game", "faces.svg", "body.html"),
        style=read_assets("etl.web.game", *(f"style/{name}.css" for name in _STYLES)),
        script="\n".join(scripts),
        data={
            "engine": describe_engine(),
            "characters": {id_: character._asdict() for id_, character in CHARACTERS.items()},
        },
        wasm=True,
    )
