from lxml import etree

from etl.art.tiles import tile_symbols, tiles_svg, wind_symbols
from etl.mahjong.tiles import FACE_NAMES


def test_every_face_and_the_back_has_a_drawing_of_its_own():
    symbols = etree.fromstring(f"<svg>{tile_symbols()}</svg>")
    assert [symbol.get("id") for symbol in symbols] == [
        f"tile-{name}" for name in (*FACE_NAMES, "back")
    ]
    drawings = {b"".join(map(etree.tostring, symbol)) for symbol in symbols}
    assert len(drawings) == 38


def test_a_picture_needs_no_font_and_no_id():
    picture = etree.fromstring(tiles_svg([range(-1, 37)]))
    elements = list(picture.iter())
    assert {etree.QName(each).localname for each in elements} == {
        "svg",
        "g",
        "rect",
        "path",
        "circle",
    }
    assert not any("id" in each.attrib for each in elements)


def test_groups_stand_apart_and_empty_ones_take_no_room():
    picture = etree.fromstring(tiles_svg([[0, 34], [], [-1]]))
    assert [tile.get("transform") for tile in picture] == [
        "translate(0)",
        "translate(120)",
        "translate(288)",
    ]
    assert picture.get("viewBox") == "0 0 408 160"
    assert picture.get("aria-label") == "1m 0m, back"


def test_no_tiles_make_an_empty_picture():
    assert len(etree.fromstring(tiles_svg([]))) == 0


def test_each_wind_has_a_drawing_in_the_colour_of_the_text():
    symbols = etree.fromstring(f"<svg>{wind_symbols()}</svg>")
    assert [symbol.get("id") for symbol in symbols] == [f"wind-{wind}" for wind in range(4)]
    drawings = {b"".join(map(etree.tostring, symbol)) for symbol in symbols}
    assert len(drawings) == 4
    assert all(b"currentColor" in drawing for drawing in drawings)
