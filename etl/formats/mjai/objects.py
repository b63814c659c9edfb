"""Compiled code that reads one flat JSON object, if it has only mjai's usual keys and words.

This is a strict subset of JSON: no escapes, no fractions, and no white space but blanks and CR.
The bytes are untrusted, and no read is bounds-checked: a zero follows the text, and every loop
stops at a zero.
"""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from etl.formats.mjai.spelling import EVENT_NAMES, TILE_NAMES
from etl.jit.compiler import compiled, never_inlined
from etl.jit.records import Array, Record
from etl.mahjong.bits import has
from etl.mahjong.rules import HAND_SIZE
from etl.mahjong.tiles import NONE

TYPE_NAMES = (
    *(EVENT_NAMES.get(type_, "") for type_ in range(max(EVENT_NAMES) + 1)),
    "start_kyoku",
    "end_kyoku",
)
"""By the type of the `Event`, and then two that have none. `hora` gives RON."""
START_KYOKU, END_KYOKU = range(len(TYPE_NAMES) - 2, len(TYPE_NAMES))

KEYS = (
    *("type", "tsumogiri", "pai", "dora_marker", "bakaze", "consumed", "ura_markers", "tehais"),
    *("actor", "target", "oya", "kyoku", "honba", "kyotaku", "scores", "deltas"),
)
TYPE, TSUMOGIRI, PAI, DORA_MARKER, BAKAZE, CONSUMED, URA_MARKERS, TEHAIS = range(8)
ACTOR, TARGET, OYA, KYOKU, HONBA, KYOTAKU, SCORES, DELTAS = range(8, 16)

_MOST_ITEMS = 4 * HAND_SIZE
_MOST_DIGITS = 6
_OPEN, _CLOSE, _OPEN_LIST, _CLOSE_LIST, _COLON, _COMMA, _SPACE, _RETURN = b"{}[]:, \r"
_MINUS, _ZERO, _NINE, _LAST_ASCII = b"-09\x7f"


def _trie(vocabularies: Sequence[Sequence[str]]) -> NDArray[Any]:
    """By state and byte: the next state, or 0 for no such word, or `~index` at a word's end.

    The words of vocabulary n start from state n + 1.
    """
    states: list[dict[int, int]] = [{} for _ in range(len(vocabularies) + 1)]
    for root, words in enumerate(vocabularies, 1):
        for index, word in enumerate(words):
            state = root
            for byte in word.encode()[:-1]:
                if (state := states[state].setdefault(byte, len(states))) == len(states):
                    states.append({})
            states[state][ord(word[-1])] = ~index
    table = np.zeros((len(states), _LAST_ASCII + 1), np.int16)
    for row, steps in zip(table, states, strict=True):
        row[list(steps)] = list(steps.values())
    return table


_QUOTED = [[f'"{word}"' for word in words] for words in (KEYS, TYPE_NAMES, TILE_NAMES)]
_STEPS = _trie([*_QUOTED, ("false", "true")])
_KEY_WORDS, _TYPE_WORDS, TILE_WORDS, FLAG_WORDS = range(1, 5)


class Value(Record):
    """One item, or a list of them; the hands of `tehais` follow one another."""

    count: int
    items: Annotated[Array[int], _MOST_ITEMS]


class Fields(Record):
    present: int  # the mask of the keys
    of: Annotated[Array[Value], len(KEYS)]


@compiled
def read_object(text: Array[int], at: int, fields: Fields) -> int:
    """Returns the place after the object and any blanks, or NONE."""
    fields.present, opener = 0, _OPEN
    while text[at] == opener:
        key, at = read_word(text, pass_blanks(text, at + 1), _KEY_WORDS)
        at = pass_blanks(text, at)
        if key == NONE or has(fields.present, key) or text[at] != _COLON:
            return NONE
        fields.present |= 1 << key
        value, at = fields.of[key], pass_blanks(text, at + 1)
        value.count = 0
        if key == TEHAIS:
            at = _read_hands(text, at, value)
        elif key == CONSUMED or key == URA_MARKERS or key >= SCORES:
            at = _read_list(text, at, key, value)
        else:
            at = _read_item(text, at, key, value)
        if at == NONE:
            return NONE
        opener = _COMMA
    return pass_blanks(text, at + 1) if fields.present and text[at] == _CLOSE else NONE


@compiled
def pass_blanks(text: Array[int], at: int) -> int:
    while text[at] == _SPACE or text[at] == _RETURN:
        at += 1
    return at


@compiled
def _read_hands(text: Array[int], at: int, value: Value) -> int:
    opener = _OPEN_LIST
    while text[at] == opener:
        before = value.count
        at = _read_list(text, pass_blanks(text, at + 1), TEHAIS, value)
        if at == NONE or value.count != before + HAND_SIZE:
            return NONE
        opener = _COMMA
    return pass_blanks(text, at + 1) if value.count and text[at] == _CLOSE_LIST else NONE


@never_inlined
def _read_list(text: Array[int], at: int, key: int, value: Value) -> int:
    if text[at] != _OPEN_LIST:
        return NONE
    at = pass_blanks(text, at + 1)
    goes_on = text[at] != _CLOSE_LIST
    while goes_on:
        at = _read_item(text, at, key, value)
        if at == NONE:
            return NONE
        goes_on = text[at] == _COMMA
        at = pass_blanks(text, at + goes_on)
    return pass_blanks(text, at + 1) if text[at] == _CLOSE_LIST else NONE


@compiled
def _read_item(text: Array[int], at: int, key: int, value: Value) -> int:
    if key < ACTOR:
        words = _TYPE_WORDS if key == TYPE else FLAG_WORDS if key == TSUMOGIRI else TILE_WORDS
        item, at = read_word(text, at, words)
        is_read = item != NONE
    else:
        item, at, is_read = _read_number(text, at, key >= SCORES)
    if not is_read or value.count == _MOST_ITEMS:
        return NONE
    value.items[value.count] = item
    value.count += 1
    return pass_blanks(text, at)


@compiled
def read_word(text: Array[int], at: int, state: int) -> tuple[int, int]:
    """Its index in the vocabulary, or NONE; and a place that is after it, or in the text."""
    while True:
        state = int(_STEPS[state, min(text[at], _LAST_ASCII)])
        if state <= 0:
            return (~state, at + 1) if state else (NONE, at)
        at += 1


@compiled
def _read_number(text: Array[int], at: int, is_score: bool) -> tuple[int, int, bool]:
    """A score has a sign and is in hundreds. Any other number has one digit or two."""
    is_negative = is_score and text[at] == _MINUS
    first = at = at + is_negative
    number, last = 0, first + (_MOST_DIGITS if is_score else 2)
    while at < last and _ZERO <= text[at] <= _NINE:
        number = 10 * number + int(text[at]) - _ZERO
        at += 1
    is_json = at == first + 1 or (at > first and text[first] != _ZERO)
    return -number if is_negative else number, at, is_json and not (is_score and number % 100)
