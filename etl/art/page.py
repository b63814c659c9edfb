"""A page in one file: its markup, style, script and data, and the tiles that it draws."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from string import Template
from typing import Any
from urllib.parse import quote

from etl.art.tiles import tile_symbols, tiles_svg, wind_symbols
from etl.mahjong.tiles import FACE_NAMES


def read_assets(package: str, *names: str) -> str:
    """The text of these files of a package, one after the other."""
    return "\n".join(files(package).joinpath(name).read_text("utf-8") for name in names)


def build_page(
    *, title: str, body: str, style: str, script: str, data: Any, wasm: bool = False
) -> str:
    """The whole page. The browser lets it load nothing, and run no script but its own.

    `tiles.css` comes before `style`. The shared scripts come before `script`, which
    finds `data` as `pageData`. With `wasm`, the script may compile WebAssembly.
    """
    script = (
        f'"use strict";\n{read_assets("etl.art", "elements.js", "taps.js", "tiles.js")}\n{script}'
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(read_assets("etl.art", "page.html")).substitute(
        title=html.escape(title),
        icon=quote(tiles_svg([[FACE_NAMES.index("7z")]])),
        style=f"{read_assets('etl.art', 'tiles.css')}\n{style}",
        symbols=tile_symbols() + wind_symbols(),
        body=body,
        # Escaped so that no name can end the element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        allowed_scripts=f"'sha256-{digest}'" + (" 'wasm-unsafe-eval'" if wasm else ""),
    )
