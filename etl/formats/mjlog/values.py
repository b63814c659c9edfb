"""The attributes of the tag that the scanner stands at, read as numbers and checked.

Every value ends in a quote, where each loop here stops.
"""

from typing import Annotated

from etl.formats.mjlog.spelling import ATTRIBUTES, MAX_NAME, NAME_DIGITS, QUOTE, SPACE
from etl.jit.compiler import compiled, never_inlined
from etl.jit.records import Array, Record
from etl.mahjong.bits import has
from etl.mahjong.tiles import NONE

MAX_SCORE = 999_999  # in hundreds, as logs have it

LIST_FAULTS = (
    "is not a list of whole numbers",
    "has too many values",
    "has too few values",
    "has a value that is out of range",
    "is not a round, two counts, two dice and a tile",
    "is not the dealer of this round",
    "is not fu, points and a limit",
    "is not pairs of a yaku and its han",
)
_NOT_NUMBERS, _TOO_MANY, _TOO_FEW, _OUT_OF_RANGE = range(4)
NOT_A_SEED, NOT_THE_DEALER, NOT_A_VALUE, NOT_YAKU = range(4, 8)

_MAX_VALUES = 32
_NO_NUMBER = 1 << 62
_COMMA, _PLUS, _MINUS, _ZERO, _NINE = b",+-09"


class BadTagError(Exception):
    """A tag cannot be read. The reader knows the round and the event."""


class BadNumberError(BadTagError):
    """`Tag.attribute` is not one of the values that it may have."""


class Tag(Record):
    name: int  # an index into TAGS
    round_index: int
    event_index: int
    present: int  # the mask of its attributes
    attribute: int  # the one that was read last
    starts: Annotated[Array[int], len(ATTRIBUTES)]  # of the values in the text


class Cursor(Record):
    """The tag at hand, and the list that was read last.

    A bad list is noted and not raised: its round may yet be dropped as unfinished.
    """

    tag: Tag
    count: int
    values: Annotated[Array[int], _MAX_VALUES]
    fault: int  # an index into LIST_FAULTS, of the first bad list; or NONE
    faulty_tag: Tag


@never_inlined
def find_name(text: Array[int], at: int, keys: Array[int]) -> tuple[int, int]:
    """The index in `keys` of the name that starts here, or NONE; and the place after it."""
    key, last = 0, at + MAX_NAME
    while at < last and NAME_DIGITS[text[at]]:
        key = key << 6 | int(NAME_DIGITS[text[at]])
        at += 1
    for index in range(len(keys)):
        if keys[index] == key:
            return index, at
    return NONE, at


@compiled
def is_blank(text: Array[int], tag: Tag, attribute: int) -> bool:
    """Whether the attribute is absent or empty."""
    return not has(tag.present, attribute) or text[tag.starts[attribute]] == QUOTE


@never_inlined
def read_number(text: Array[int], tag: Tag, attribute: int, low: int, high: int) -> int:
    tag.attribute = attribute
    if has(tag.present, attribute):
        value, end = _number_at(text, tag.starts[attribute])
        if low <= value <= high and text[end] == QUOTE:
            return value
    raise BadNumberError()


@never_inlined
def read_list(
    text: Array[int], cursor: Cursor, attribute: int, least: int, most: int, low: int, high: int
) -> None:
    """Read `least` to `most` numbers from `low` to `high`. After a fault, those before it stand."""
    cursor.tag.attribute, count, fault = attribute, 0, NONE
    at = cursor.tag.starts[attribute]
    while fault == NONE and has(cursor.tag.present, attribute) and text[at] != QUOTE:
        if count > 0 and text[at] != _COMMA:
            fault = _NOT_NUMBERS
        elif count == most:
            fault = _TOO_MANY
        else:
            value, at = _number_at(text, at + (1 if count > 0 else 0))
            if low <= value <= high:
                cursor.values[count] = value
                count += 1
            else:
                fault = _NOT_NUMBERS if value == _NO_NUMBER else _OUT_OF_RANGE
    cursor.count = count
    if fault != NONE or count < least:
        note_fault(cursor, _TOO_FEW if fault == NONE else fault)


@never_inlined
def note_fault(cursor: Cursor, fault: int) -> None:
    if cursor.fault == NONE:
        cursor.fault = fault
        cursor.faulty_tag = cursor.tag


@compiled
def _number_at(text: Array[int], at: int) -> tuple[int, int]:
    """The number that starts here, or _NO_NUMBER, and the place after it."""
    while text[at] == SPACE:
        at += 1
    sign = -1 if text[at] == _MINUS else 1
    start = at = at + (1 if text[at] == _MINUS or text[at] == _PLUS else 0)
    value = 0
    while _ZERO <= text[at] <= _NINE and at - start < 12:
        value = 10 * value + text[at] - _ZERO
        at += 1
    value = sign * value if 0 < at - start < 12 else _NO_NUMBER
    while text[at] == SPACE:
        at += 1
    return value, at
