"""The kernel that passes over the bytes of a log once, and fills the game's records.

The bytes are untrusted, and no read is bounds-checked. What guards them is `PADDING`: the text
ends in zeros, every loop stops at a zero, and nothing looks further ahead than they reach.
"""

import numpy as np

from etl.formats.mjlog.spelling import (
    ATTRIBUTE_KEYS,
    BADMOVE,
    CLOSE,
    EQUALS,
    IN_VALUE,
    MOVE_CODES,
    OPEN,
    QUOTE,
    ROOT,
    SLASH,
    SPACE,
    TAG_KEYS,
)
from etl.formats.mjlog.tags import MjlogScan, add_event, read_tag
from etl.formats.mjlog.values import Tag, find_name
from etl.jit.compiler import compiled, kernel, never_inlined
from etl.jit.records import Array, clear
from etl.mahjong.bits import has, mask_of
from etl.mahjong.events import DISCARD, DRAW
from etl.mahjong.tiles import NONE, TILES

_END = np.frombuffer(b"</mjloggm>", np.uint8).copy()
_WHITE_SPACE = mask_of(*b" \t\r\n")
_ZERO, _NINE = b"09"


@kernel
def scan_log(text: Array[int], length: int, respelled: bool, scan_box: Array[MjlogScan]) -> bool:
    """Whether the first `length` bytes are in Tenhou's spelling. If so, the scan holds the game."""
    scan = scan_box[0]
    tag = scan.cursor.tag
    clear(scan.summary)
    scan.cursor.fault = NONE
    at = _pass_tag(text, 0, respelled, tag)
    if at == NONE or tag.name != ROOT or text[at] != CLOSE:
        return False
    while True:
        at = _pass_white_space(text, at + 1)
        end = _pass_move(text, at, scan)
        if end == NONE:
            end = _pass_tag(text, at, respelled, tag)
            if end == NONE or text[end] != SLASH or text[end + 1] != CLOSE:
                break
            if tag.name == ROOT or (tag.name == BADMOVE and not respelled):
                return False
            read_tag(text, scan)
        at = end + 1
    for index in range(len(_END)):
        if text[at + index] != _END[index]:
            return False
    return _pass_white_space(text, at + len(_END)) == length


@compiled
def _pass_white_space(text: Array[int], at: int) -> int:
    while text[at] <= SPACE and has(_WHITE_SPACE, text[at]):
        at += 1
    return at


@compiled
def _pass_move(text: Array[int], at: int, scan: MjlogScan) -> int:
    """Read a draw or a discard, and return the place of its closing slash; or NONE."""
    code, tile, end = MOVE_CODES[text[at + 1]], text[at + 2] - _ZERO, at + 3
    if text[at] != OPEN or code == NONE or not _ZERO <= text[at + 2] <= _NINE:
        return NONE
    for _ in range(2):  # with no branch, since one, two and three digits come at random
        digit = text[end] - _ZERO
        more = (digit >= 0) & (digit <= 9) & (tile > 0)
        tile += more * (9 * tile + digit)
        end += more
    end += text[end] == SPACE
    if tile >= TILES or text[end] != SLASH or text[end + 1] != CLOSE:
        return NONE
    add_event(scan, DRAW if code < 4 else DISCARD, code & 3, tile, 0, NONE)
    return end


@never_inlined
def _pass_tag(text: Array[int], at: int, respelled: bool, tag: Tag) -> int:
    """Note a tag's name and where its values start. Returns the place after them, or NONE."""
    if text[at] != OPEN:
        return NONE
    tag.name, at = find_name(text, at + 1, TAG_KEYS)
    tag.present = 0
    while text[at] == SPACE:
        at = _pass_white_space(text, at)
        if text[at] == SLASH or text[at] == CLOSE:
            break
        attribute, at = find_name(text, at, ATTRIBUTE_KEYS)
        if attribute == NONE or has(tag.present, attribute):
            return NONE
        if text[at] != EQUALS or text[at + 1] != QUOTE:
            return NONE
        tag.present |= 1 << attribute
        tag.starts[attribute] = at = at + 2
        while IN_VALUE[1 if respelled else 0, text[at]]:
            at += 1
        if text[at] != QUOTE:
            return NONE
        at += 1
    return NONE if tag.name == NONE else at
