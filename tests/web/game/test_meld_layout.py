import pytest

from etl.mahjong.meld_layout import POSES, laid_tile
from etl.mahjong.melds import chi_code, kakan_code, kan_code, meld_size, pon_code


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (chi_code(41, 36, 47), "41 side, 36 up, 47 up"),
        (pon_code(53, 52, 55, 3), "53 side, 52 up, 55 up"),
        (pon_code(55, 52, 53, 2), "52 up, 55 side, 53 up"),
        (pon_code(52, 53, 55, 1), "53 up, 55 up, 52 side"),
        (kakan_code(pon_code(53, 52, 55, 2)), "52 up, 53 side, 54 stacked, 55 up"),
        (kakan_code(pon_code(53, 54, 55, 1)), "54 up, 55 up, 53 side, 52 stacked"),
        (kan_code(54, 1), "52 up, 53 up, 55 up, 54 side"),
        (kan_code(52, 0), "53 down, 52 up, 54 up, 55 down"),
    ],
)
def test_the_called_tile_lies_towards_its_source(code, expected):
    laid = (laid_tile(code, place) for place in range(meld_size(code)))
    assert ", ".join(f"{tile} {POSES[pose]}" for tile, pose in laid) == expected
