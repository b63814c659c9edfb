"""How a meld lies on the table."""

from etl.jit.compiler import compiled
from etl.mahjong.events import ANKAN, KAKAN
from etl.mahjong.melds import called_tile, kakan_code, meld_size, meld_tile, meld_type

POSES = ("up", "down", "side", "stacked")
_UP, _DOWN, _SIDE, _STACKED = range(4)

_ACROSS, _LEFT = 2, 3  # a meld code's last two bits: the discarder, counted from the caller


@compiled
def laid_tile(code: int, place: int) -> tuple[int, int]:
    """The tile at a place in a meld, counted from the left, and its index in `POSES`.

    The called tile lies on its side, towards the seat that it came from. The tile that a kakan
    adds comes next, and is stacked on it.
    """
    type_ = meld_type(code)
    if type_ == ANKAN:  # the first copy is the red one, so it lies face up
        index = 1 - place if place < 2 else place
        return meld_tile(code, index), _UP if place == 1 or place == 2 else _DOWN
    called = code - kakan_code(0) if type_ == KAKAN else code  # a kakan's pon
    size, source = meld_size(called), code & 3
    turned = 0 if source == _LEFT else 1 if source == _ACROSS else size - 1
    if place == turned:
        return called_tile(called), _SIDE
    if type_ == KAKAN and place == turned + 1:
        return called_tile(code), _STACKED
    upright = place if place < turned else place - 1 - (meld_size(code) - size)
    skips_called = meld_tile(called, upright) >= called_tile(called)
    return meld_tile(called, upright + (1 if skips_called else 0)), _UP
