"""Tiles, melds and actions written into the text buffer, as `etl.mahjong.notation` reads them.

A `write_` function returns the span of what it wrote, or NONE if that is nothing.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etl.jit.compiler import compiled
from etl.jit.records import Array
from etl.mahjong.actions import ACTIONS, Actions
from etl.mahjong.bits import has
from etl.mahjong.events import EVENT_TYPES
from etl.mahjong.melds import Melds, meld_kind, meld_size, meld_tile, meld_type
from etl.mahjong.tiles import FACE_NAMES, KINDS, NONE, SUIT_LETTERS, Indicators, face_of
from etl.tables.buffers import Text


def _word_table(words: Sequence[str]) -> NDArray[Any]:
    """A row for each word: its length, then its bytes."""
    width = max(map(len, words))
    return np.array([[len(word), *word.encode().ljust(width)] for word in words], np.uint8)


_WORDS = _word_table([*FACE_NAMES, *(f"{name}:" for name in EVENT_TYPES), *ACTIONS])
_FIRST_TYPE_WORD = len(FACE_NAMES)
_FIRST_ACTION_WORD = _FIRST_TYPE_WORD + len(EVENT_TYPES)
_LETTERS = tuple(SUIT_LETTERS.encode())
_ZERO, _SPACE = b"0 "


@compiled
def span(start: int, length: int) -> int:
    return start << 16 | length if length else NONE


def text_of_span(text: NDArray[Any], span: int) -> str:
    start = span >> 16
    return str(text.data[start : start + (span & 0xFFFF)], "ascii")


@compiled
def _put(text: Text, byte: int) -> None:
    text.bytes[text.used] = byte
    text.used += 1


@compiled
def _put_word(text: Text, word: int) -> None:
    used, length = text.used, np.int64(_WORDS[word, 0])
    for index in range(length):
        text.bytes[used + index] = _WORDS[word, index + 1]
    text.used = used + int(length)


@compiled
def set_face(text: Text, at: int, face: int) -> None:
    """Write a tile's two characters into space that is already reserved."""
    text.bytes[at] = _WORDS[face, 1]
    text.bytes[at + 1] = _WORDS[face, 2]


@compiled
def write_set(text: Text, counts: Array[int], reds: int) -> int:
    out = text.bytes
    start = at = text.used
    for suit in range(4):
        suit_start = at
        for rank in range(9 if suit < 3 else 7):
            # Writing all four copies and then stepping by the count avoids a branch.
            for copy in range(4):
                out[at + copy] = _ZERO + 1 + rank
            if rank == 4:
                out[at] = _ZERO if has(reds, 9 * suit + rank) else _ZERO + 5
            at += counts[9 * suit + rank]
        out[at] = _LETTERS[suit]
        at += at > suit_start
    text.used = at
    return span(start, at - start)


@compiled
def write_kinds(text: Text, kinds: int) -> int:
    """Tile by tile, so that a search for `1m` finds `1m4m`."""
    start = text.used
    for kind in range(KINDS):
        if has(kinds, kind):
            _put_word(text, kind)
    return span(start, text.used - start)


@compiled
def write_indicators(text: Text, indicators: Indicators, red_fives: bool) -> int:
    start = text.used
    for index in range(indicators.count):
        _put_word(text, face_of(indicators.tiles[index], red_fives))
    return span(start, text.used - start)


@compiled
def write_meld_tiles(text: Text, code: int, red_fives: bool) -> int:
    start = text.used
    for index in range(meld_size(code)):
        _put(text, _WORDS[face_of(meld_tile(code, index), red_fives), 1])
    _put(text, _LETTERS[meld_kind(code) // 9])
    return span(start, text.used - start)


@compiled
def write_melds(text: Text, melds: Melds, red_fives: bool) -> int:
    start = text.used
    for index in range(melds.count):
        if index > 0:
            _put(text, _SPACE)
        _put_word(text, _FIRST_TYPE_WORD + meld_type(melds.codes[index]))
        write_meld_tiles(text, melds.codes[index], red_fives)
    return span(start, text.used - start)


@compiled
def write_actions(text: Text, actions: Actions) -> int:
    start = text.used
    for index in range(actions.count):
        if index > 0:
            _put(text, _SPACE)
        _put_word(text, _FIRST_ACTION_WORD + actions.ids[index])
    return span(start, text.used - start)
