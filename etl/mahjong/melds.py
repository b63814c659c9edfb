"""Calls, in Tenhou's 16-bit meld codes."""

from typing import Annotated

from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.events import ANKAN, CHI, DAIMINKAN, KAKAN, KITA, PON
from etl.mahjong.tiles import KINDS, NONE, NORTH, Counts, is_red, kind_of

_CHI_FLAG, _PON_FLAG, _KAKAN_FLAG, _KITA_FLAG = 4, 8, 16, 32


class Melds(Record):
    """A seat's melds and kita, with the summaries that scoring asks for."""

    count: int
    codes: Annotated[Array[int], 4]
    open_count: int
    kita: int
    counts: Counts  # kita are not in here
    # Masks of kinds. A run stands under its lowest kind, and a kan is a triplet too.
    runs: int
    triplets: int
    kans: int
    closed_kans: int
    reds: int


@compiled
def meld_type(code: int) -> int:
    """The event type of a call."""
    if code & _CHI_FLAG:
        return CHI
    if code & _PON_FLAG:
        return PON
    if code & _KAKAN_FLAG:
        return KAKAN
    if code & _KITA_FLAG:
        return KITA
    return DAIMINKAN if code & 3 else ANKAN


@compiled
def meld_kind(code: int) -> int:
    """The lowest kind in a meld."""
    if code & _CHI_FLAG:
        run = (code >> 10) // 3
        return run // 7 * 9 + run % 7
    if code & (_PON_FLAG | _KAKAN_FLAG):
        return (code >> 9) // 3
    return code >> 10


@compiled
def meld_size(code: int) -> int:
    type_ = meld_type(code)
    if type_ == KITA:
        return 1
    return 3 if type_ == CHI or type_ == PON else 4


@compiled
def meld_tile(code: int, index: int) -> int:
    """One of a meld's tiles, in ascending order."""
    type_ = meld_type(code)
    first = 4 * meld_kind(code)
    if type_ == CHI:
        return first + 4 * index + ((code >> (3 + 2 * index)) & 3)
    if type_ == PON and index >= (code >> 5) & 3:
        return first + index + 1
    return code >> 8 if type_ == KITA else first + index


@compiled
def called_tile(code: int) -> int:
    """The tile that a call takes from a river, adds to a pon or sets aside; NONE for ankan."""
    type_ = meld_type(code)
    if type_ == CHI:
        return meld_tile(code, (code >> 10) % 3)
    if type_ == PON:
        return meld_tile(code, (code >> 9) % 3)
    if type_ == KAKAN:
        return meld_tile(code, (code >> 5) & 3)
    return NONE if type_ == ANKAN else code >> 8


@compiled
def called_from(code: int, seat: int) -> int:
    """The seat whose discard a call takes, or NONE. It is mod 4 with three players too."""
    return (seat + (code & 3)) % 4 if CHI <= meld_type(code) <= DAIMINKAN else NONE


@compiled
def call_fields(seat: int, code: int) -> tuple[int, int, int, int, int]:
    """The type, seat, tile, meld and from_seat of a call's event."""
    return meld_type(code), seat, called_tile(code), code, called_from(code, seat)


@compiled
def is_meld_code(code: int) -> bool:
    type_, kind = meld_type(code), meld_kind(code)
    if not 0 <= code < 1 << 16:
        return False
    return kind == NORTH if type_ == KITA else kind < (27 if type_ == CHI else KINDS)


@compiled
def chi_code(called: int, first: int, second: int) -> int:
    low, high = min(called, first, second), max(called, first, second)
    middle = called + first + second - low - high
    kind = kind_of(low)
    place = (kind // 9 * 7 + kind % 9) * 3 + kind_of(called) - kind
    return place << 10 | (high & 3) << 7 | (middle & 3) << 5 | (low & 3) << 3 | _CHI_FLAG | 3


@compiled
def pon_code(called: int, first: int, second: int, offset: int) -> int:
    """`offset` is the discarder's seat less the caller's, mod 4."""
    unused = 6 - (called & 3) - (first & 3) - (second & 3)
    place = kind_of(called) * 3 + (1 if first < called else 0) + (1 if second < called else 0)
    return place << 9 | unused << 5 | _PON_FLAG | offset


@compiled
def kan_code(tile: int, offset: int) -> int:
    """A daiminkan, or with an offset of 0 an ankan."""
    return tile << 8 | offset


@compiled
def kakan_code(pon: int) -> int:
    return pon - _PON_FLAG + _KAKAN_FLAG


@compiled
def kita_code(tile: int) -> int:
    return tile << 8 | _KITA_FLAG


@compiled
def find_pon(melds: Melds, kind: int) -> int:
    """The index of the pon of this kind, or NONE."""
    for index in range(melds.count):
        if meld_type(melds.codes[index]) == PON and meld_kind(melds.codes[index]) == kind:
            return index
    return NONE


@compiled
def add_meld(melds: Melds, code: int, red_fives: bool) -> None:
    """Record a call. A kakan takes the place of its pon."""
    type_, kind = meld_type(code), meld_kind(code)
    if type_ == KITA:
        melds.kita += 1
        return
    if type_ == KAKAN:
        melds.codes[find_pon(melds, kind)] = code
        melds.counts[kind] -= 3
    else:
        melds.codes[melds.count] = code
        melds.count += 1
        melds.open_count += type_ != ANKAN
    for index in range(meld_size(code)):
        tile = meld_tile(code, index)
        melds.counts[kind_of(tile)] += 1
        if is_red(tile, red_fives):
            melds.reds |= 1 << kind_of(tile)
    if type_ == CHI:
        melds.runs |= 1 << kind
    else:
        melds.triplets |= 1 << kind
    if meld_size(code) == 4:
        melds.kans |= 1 << kind
    if type_ == ANKAN:
        melds.closed_kans |= 1 << kind
