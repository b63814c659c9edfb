"""`etl.has` and `etl.find_shape`: searches over a whole column of tiles.

A suit is *packed* into one integer: six bits for the copies of each number, and six more
for red fives. One subtraction then compares all its counts with a pattern.
"""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from etl.errors import HandError
from etl.hand.columns import as_strings, bytes_of, faces_in, read_distinct
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array
from etl.mahjong.notation import format_set, normalize
from etl.mahjong.tiles import SUIT_LETTERS

_COUNTS = [1 << 6 * place for place in range(10)]
_ONES, _RED, _FIELD = sum(_COUNTS), _COUNTS[9], 0b11111
_TOP_BITS = 32 * _ONES
_NO_HONORS = -_COUNTS[7]  # the mask of 8z, 9z and 0z
_LONGEST = 63  # bytes, so that no count overflows; longer texts take the slow way
_MAN, _PIN, _SOU, _HONOR = _LETTERS = list(SUIT_LETTERS.encode())
_UNREAD = 2

_STEP = np.full(256, 2 * _RED)  # by byte; one that is in no plain text makes the suit impossible
_STEP[_LETTERS] = 0
_STEP[list(b"1234567890")] = [*_COUNTS[:9], _COUNTS[4] + _RED]
_TAKES = np.where(_STEP == 0, -1, 0)


def has(sets: str | Iterable[str | None], tiles: str) -> Any:
    """Whether each set of tiles holds all of `tiles`: a bool array, or a bool for a single text.

    `sets` is any column of tiles: hands, waits, rivers or melds. A null holds nothing. `tiles` is
    text such as "1m" or "556p", where a repeated tile needs as many copies. A five matches a red
    five, and "0m" matches only the red one. Raises `HandError` for text that is not tiles.
    """
    groups = {s: digits for digits, s in re.findall(r"(\d+)(\D)", format_set(faces_in(tiles)))}
    if not groups:
        raise HandError("Give the tiles to look for, such as '1m'.")
    return _search(sets, [_packed(groups.get(suit, "")) for suit in SUIT_LETTERS], is_shape=False)


def find_shape(
    hands: str | Iterable[str | None], shape: str, mirror: bool = False, isolated: bool = False
) -> Any:
    """Whether each hand holds a shape in man, pin or sou: a bool array, or a bool for one text.

    `hands` is any column of tiles, and `shape` is numbers without a suit, such as "4556". A five
    matches a red five. With `mirror`, the shape also counts with 1 and 9, 2 and 8 and so on
    swapped. With `isolated`, the suit has no other tile within two numbers of a tile of the shape,
    and no further copy of one. Raises `HandError` for a hand or a shape that cannot be read.
    """
    digits = normalize(shape).strip() if isinstance(shape, str) else ""
    if not re.fullmatch("[0-9]+", digits):
        raise HandError(
            f"A shape is numbers without a suit, such as '4556', not {shape!r}. "
            "To look in one suit, use etl.has."
        )
    faces_in(f"{digits}m")  # for its check of the copies
    mirrored = digits.translate(str.maketrans("12346789", "98764321")) if mirror else digits
    pattern = []
    for form in (digits, mirrored):
        numbers = [int(digit) or 5 for digit in form]
        near = [n for n in range(1, 10) if isolated and any(abs(n - own) <= 2 for own in numbers)]
        pattern += [_packed(form), _FIELD * _packed("".join(map(str, near)))]
    return _search(hands, pattern, is_shape=True)


def _packed(digits: str) -> int:
    return int(_STEP[list(digits.encode())].sum())


def _search(
    texts: str | Iterable[str | None], pattern: list[int], is_shape: bool
) -> NDArray[np.bool_] | bool:
    def answers(strings: pa.Array) -> NDArray[np.int8]:
        found, sums = np.empty(len(strings), np.int8), np.zeros(256, np.int64)
        _match_texts(*bytes_of(strings), np.array(pattern, np.int64), is_shape, sums, found)
        return found

    if isinstance(texts, str):
        return bool(answers(as_strings([format_set(faces_in(texts))]))[0])
    strings = as_strings(texts)
    result = answers(strings)
    if len(rows := np.flatnonzero(result == _UNREAD)):
        distinct, places = read_distinct(strings, rows)
        result[rows] = answers(as_strings([format_set(faces) for faces in distinct]))[places]
    return result.view(bool)


@kernel
def _match_texts(
    data: Array[int],
    ends: Array[int],
    pattern: Array[int],
    is_shape: bool,
    sums: Array[int],
    out: Array[int],
) -> None:
    """`pattern` is four packed suits, or else two forms of a shape, each with its exact counts."""
    first, second, third, fourth = pattern[0], pattern[1], pattern[2], pattern[3]
    for row in range(len(out)):
        digits, is_odd = 0, ends[row + 1] - ends[row] > _LONGEST
        for at in range(ends[row], min(ends[row + 1], ends[row] + _LONGEST)):
            # With no branch: a suit letter takes the digits before it, and any other byte nothing.
            byte = data[at]
            taken = digits & _TAKES[byte]
            sums[byte] += taken
            is_odd |= digits | _STEP[byte] == 0
            digits += _STEP[byte] - taken
        man, pin, sou, honors = sums[_MAN], sums[_PIN], sums[_SOU], sums[_HONOR]
        sums[_MAN] = sums[_PIN] = sums[_SOU] = sums[_HONOR] = 0
        excess = _excess(man) | _excess(pin) | _excess(sou) | _excess(honors)
        if is_odd or digits | excess | (honors & _NO_HONORS):
            out[row] = _UNREAD
        elif is_shape:
            as_given = _any_fits(man, pin, sou, first, second)
            out[row] = as_given | _any_fits(man, pin, sou, third, fourth)
        else:
            in_two = _fits(man, first, 0) & _fits(pin, second, 0)
            out[row] = in_two & _fits(sou, third, 0) & _fits(honors, fourth, 0)


@compiled
def _excess(suit: int) -> int:
    """Not 0 if there are five copies of a tile, or two red fives."""
    return (suit | (suit + 3 * _ONES + 3 * _RED)) & ~(7 * _ONES)


@compiled
def _any_fits(man: int, pin: int, sou: int, wanted: int, exact: int) -> bool:
    return _fits(man, wanted, exact) | _fits(pin, wanted, exact) | _fits(sou, wanted, exact)


@compiled
def _fits(suit: int, wanted: int, exact: int) -> bool:
    """A count that falls short borrows its top bit. Those under the mask `exact` must be equal."""
    return ((suit | _TOP_BITS) - wanted) & (_TOP_BITS | exact) == _TOP_BITS
