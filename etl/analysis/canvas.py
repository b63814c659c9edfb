"""The look that all plots share. Importing this needs matplotlib."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

INK, MUTED, GRID = "#1f2a30", "#62707a", "#e4e8ea"
INK_ON_COLOUR = "#1f2a31"  # not quite INK, so that it stays dark on a dark page
SMALL = 9  # points; no text of the report's charts is smaller
_AXIS = "#b9c2c7"
# Those that share a chart differ in lightness too, so that they stay apart in black and white.
_TEAL, _ORANGE, _BLUE, _RED, _GOLD, _GREY = (
    *("#13806f", "#ea8a3a", "#3f68ad"),
    *("#8f1d28", "#f2cd5c", "#a3adb4"),
)
PALETTE = (_TEAL, _ORANGE, _RED, "#a3d3e8", _BLUE, _GOLD, "#8a5fb0", _GREY)
SHADES = LinearSegmentedColormap.from_list("shades", ["#f6f8ee", "#9fd3bc", _TEAL, "#0b3f45"])
COLOURS: dict[str, dict[Any, str]] = {
    "is_player": {True: _ORANGE, False: _TEAL},
    "placement": {1: "#0f6b5d", 2: "#86c9ae", 3: "#f8dfb8", 4: "#cb4a50"},
    "safety": {
        "non_suji": _RED,
        "half_suji": _GOLD,
        "suji": "#1f9a84",
        "honor": _BLUE,
        "genbutsu": _GREY,
    },
}
"""For the values that have a colour of their own."""

_PAGE_COLOURS = {"ink": INK, "muted": MUTED, "rule": GRID, "axis": _AXIS}
_PAGE_COLOURS |= {"teal": _TEAL, "red": _RED, "blue": _BLUE}
_STYLE_IN_A_TAG = re.compile(r'style="[^"<>]*"(?=[^<>]*>)')
_JAPANESE_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Meiryo", "IPAexGothic")
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,  # a player's name may hold dollar signs
    "text.usetex": False,
    "axes.axisbelow": True,
    "axes.edgecolor": _AXIS,
    "axes.facecolor": "white",
    "axes.grid": False,
    "axes.labelcolor": MUTED,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "figure.facecolor": "white",
    "legend.frameon": False,
    "legend.fontsize": SMALL,
    "svg.fonttype": "none",  # so that a browser draws the text, in any script
    "svg.hashsalt": "mjlog-etl",  # so that the same plot gives the same bytes
}


class Plot(Figure):
    """A figure that a notebook shows by itself, so that pyplot need not keep it."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=180)
        return picture.getvalue(), {"width": round(90 * self.get_figwidth())}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context({**_STYLE, "font.family": _fonts()}):
        yield


def svg_of(figure: Figure) -> str:
    """An element to put into a page. Its dark colours are CSS variables, which dark mode sets."""
    text = io.StringIO()
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser will have it
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(text, format="svg", metadata=no_metadata, transparent=True)
    svg = "<svg" + text.getvalue().partition("<svg")[2]
    names = {colour: f"var(--{name})" for name, colour in _PAGE_COLOURS.items()}
    colours = re.compile("|".join(names))
    return _STYLE_IN_A_TAG.sub(lambda style: colours.sub(lambda c: names[c[0]], style[0]), svg)


@cache
def _fonts() -> list[str]:
    """matplotlib's own, then those installed that can write the names of most players."""
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in _JAPANESE_FONTS if name in installed)]
