"""Whole tiles: as symbols for a page to reuse, and as a picture that stands alone."""

from collections.abc import Sequence
from functools import cache

from etl.art.brush import ink
from etl.art.characters import WINDS
from etl.art.faces import IVORY, engraving
from etl.mahjong.tiles import FACE_NAMES, NONE

_WIDTH, _HEIGHT = 120, 160
_GAP = 48
_PIXELS_PER_UNIT = 0.3
_NAMES = {**dict(enumerate(FACE_NAMES)), NONE: "back"}


def tile_symbols() -> str:
    """A `<symbol>` for each face and the back, to put inside an `<svg>`.

    They are 3 wide to 4 high, and their ids are `tile-1m` to `tile-0s` and `tile-back`.
    """
    return "".join(
        f'<symbol id="tile-{name}" viewBox="0 0 {_WIDTH} {_HEIGHT}">{_drawing(face)}</symbol>'
        for face, name in _NAMES.items()
    )


def wind_symbols() -> str:
    """The square symbols `wind-0` (East) to `wind-3`, written in the colour of the text."""
    return "".join(
        f'<symbol id="wind-{wind}" viewBox="0 0 100 100">{ink(strokes, "currentColor")}</symbol>'
        for wind, strokes in enumerate(WINDS)
    )


def tiles_svg(groups: Sequence[Sequence[int]]) -> str:
    """A row of faces (0-36, or -1 for a back) with a gap between groups, as one inline SVG.

    It defines no id, so any number of them can share a page.
    """
    groups = [group for group in groups if len(group)]
    placed = []
    left = 0
    for group in groups:
        for face in group:
            placed.append(f'<g transform="translate({left})">{_drawing(face)}</g>')
            left += _WIDTH
        left += _GAP
    width = max(left - _GAP, 0)
    label = ", ".join(" ".join(_NAMES[face] for face in group) for group in groups)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {_HEIGHT}" '
        f'width="{width * _PIXELS_PER_UNIT:g}" height="{_HEIGHT * _PIXELS_PER_UNIT:g}" '
        f'style="max-width:100%;vertical-align:middle" role="img" aria-label="{label}">'
        f"{''.join(placed)}</svg>"
    )


@cache
def _drawing(face: int) -> str:
    """A slab of two layers, seen a little from the front, so that the lower one shows."""
    if face == NONE:
        return _slab("#e9e2cc", "#c07f1c", "#e5a535")
    return _slab("#d9962a", "#d8d1bb", IVORY) + engraving(_NAMES[face])


def _slab(bottom: str, side: str, top: str) -> str:
    layers = ((157, bottom), (152, side), (147, top))
    body = "".join(
        f'<rect x="1.5" y="1.5" width="117" height="{height}" rx="13" fill="{colour}"/>'
        for height, colour in layers
    )
    return (
        f'{body}<rect x="1.5" y="1.5" width="117" height="157" rx="13" fill="none" '
        'stroke="#5c5440" stroke-opacity=".6" stroke-width="2.5"/>'
    )
