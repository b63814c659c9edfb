"""`etl.counts`, `etl.shanten` and `etl.waits`: whole arrays of hands at once."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etl.errors import HandError
from etl.hand.columns import as_strings, bytes_of, faces_in, read_distinct
from etl.hand.shanten import TENPAI, shanten_and_ukeire_mask, shanten_of
from etl.hand.text import check_copies, check_players, check_size, counts_of
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array
from etl.mahjong.tiles import EAST, KINDS, NONE, SUIT_LETTERS

_FIRST_KIND = np.full(256, NONE, np.int8)
_FIRST_KIND[list(SUIT_LETTERS.encode())] = range(0, KINDS, 9)
_ZERO = ord("0")
_TOO_MANY = 99
_SIZE = np.array([*range(5), *[_TOO_MANY] * 251])  # by the byte of a count


def counts(hands: str | Iterable[str | None]) -> NDArray[np.int8]:
    """The copies of each kind in each text: an (n, 34) array, or (34,) for a single text.

    `hands` is any column of tiles: hands, rivers, waits or melds. A null has no tiles.
    Raises `HandError`, with the row, for text that is not tiles.
    """
    if isinstance(hands, str):
        return np.array(counts_of(faces_in(hands)), np.int8)
    texts = as_strings(hands)
    result, is_read = np.zeros((len(texts), KINDS), np.int8), np.zeros(len(texts), bool)
    _count_plain_texts(*bytes_of(texts), result, is_read)
    rows = np.flatnonzero(~is_read)
    distinct, places = read_distinct(texts, rows)
    result[rows] = np.array(list(map(counts_of, distinct)), np.int8).reshape(-1, KINDS)[places]
    return result


def shanten(counts: Any, num_players: int = 4) -> Any:
    """The shanten of each hand, as an int8 array: 0 is tenpai, -1 complete.

    `counts` has the concealed tiles, as `etl.counts` gives or takes them. One hand gives an int.
    `num_players` is 3 or 4. Raises `HandError`, with the row, for a hand that cannot exist.
    """
    hands = _as_counts(counts, num_players)
    rows = hands.reshape(-1, KINDS)
    result = np.empty(len(rows), np.int8)
    _explain(rows, _fill_shanten(rows, int(num_players), result), num_players)
    return int(result[0]) if hands.ndim == 1 else result.reshape(hands.shape[:-1])


def waits(counts: Any, num_players: int = 4) -> NDArray[np.bool_]:
    """Which kinds complete each hand, as booleans in the shape of the counts.

    `counts` has the concealed tiles of hands that await a draw: 13, or 3 fewer for each meld.
    `num_players` is 3 or 4. Raises `HandError`, with the row, for any other hand.
    """
    hands = _as_counts(counts, num_players)
    rows = hands.reshape(-1, KINDS)
    masks = np.empty(len(rows), "<i8")
    _explain(rows, _fill_waits(rows, int(num_players), masks), num_players)
    bits = np.unpackbits(masks.view(np.uint8).reshape(-1, 8), 1, KINDS, "little")
    return bits.view(bool).reshape(hands.shape)


def _as_counts(hands: Any, num_players: int) -> NDArray[np.int8]:
    check_players(num_players)
    try:
        array = np.asarray(hands)
    except ValueError:
        raise HandError(
            "Counts have 34 numbers for each hand, and these differ in length."
        ) from None
    if array.dtype.kind in "OUT" and array.ndim <= 1:
        if ":" in "".join(map(str, array.flat)):  # melds would be counted as concealed
            raise HandError("Give only the concealed tiles, or use etl.Hand for melds.")
        return counts(hands)
    if array.shape[-1:] != (KINDS,) or array.dtype.kind not in "iufb":
        raise HandError(f"Counts have 34 numbers for each hand, not {array.shape} {array.dtype}.")
    with np.errstate(invalid="ignore"):
        small: NDArray[np.int8] = np.require(array, np.int8, ["C", "W"])
    if array.dtype != np.int8 and not np.array_equal(small, array):
        raise HandError("Counts are whole numbers from 0 to 4.")
    return small


def _explain(rows: NDArray[np.int8], row: int, num_players: int) -> None:
    """Raise the fault of the row at which a kernel stopped, if it did."""
    if row == NONE:
        return
    try:
        if rows[row].min() < 0:
            raise HandError("Counts are whole numbers from 0 to 4.")
        check_copies(np.repeat(np.arange(KINDS), rows[row]).tolist(), num_players)
        check_size(int(rows[row].sum()), 0)
        raise HandError("The hand has a tile to discard, so it has no waits.")
    except HandError as error:
        raise HandError(f"Row {row}: {error}" if len(rows) > 1 else str(error)) from None


@compiled
def _size_if_possible(hand: Array[int], players: int) -> int:
    """How many tiles a hand has, or 0 if it cannot be."""
    size = 0
    for kind in range(KINDS):
        size += _SIZE[hand[kind] & 0xFF]
    for kind in range(1, 8 if players == 3 else 1):
        size += _TOO_MANY if hand[kind] else 0
    return size if size <= 14 else 0


@kernel
def _fill_shanten(hands: NDArray[np.int8], players: int, out: Array[int]) -> int:
    for row in range(len(hands)):
        if _size_if_possible(hands[row], players) % 3 == 0:
            return row
        out[row] = shanten_of(hands[row], players)
    return NONE


@kernel
def _fill_waits(hands: NDArray[np.int8], players: int, out: Array[int]) -> int:
    for row in range(len(hands)):
        if _size_if_possible(hands[row], players) % 3 != 1:
            return row
        is_tenpai = shanten_of(hands[row], players) == TENPAI
        out[row] = shanten_and_ukeire_mask(hands[row], players)[1] if is_tenpai else 0
    return NONE


@kernel
def _count_plain_texts(
    data: Array[int], ends: Array[int], out: NDArray[np.int8], is_read: Array[bool]
) -> None:
    for row in range(len(out)):
        is_read[row] = _count_plain_text(data, ends[row], ends[row + 1], out[row])


@compiled
def _count_plain_text(data: Array[int], start: int, end: int, out: Array[int]) -> bool:
    """Reads backwards, so that a suit comes before its digits. It gives up at anything unusual."""
    first, digits = NONE, 1
    for at in range(end - 1, start - 1, -1):
        digit = data[at] - _ZERO
        if 0 <= digit <= 9:
            kind = first + (digit - 1 if digit else 4)
            if first == NONE or kind >= KINDS or (first == EAST and digit == 0) or out[kind] == 4:
                return False
            out[kind] += 1
            digits += 1
        elif digits == 0 or _FIRST_KIND[data[at]] == NONE:
            return False
        else:
            first, digits = int(_FIRST_KIND[data[at]]), 0
    return digits > 0
