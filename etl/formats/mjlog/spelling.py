"""Tenhou's own spelling of a log, which is all that the scanner reads.

It is a strict subset of XML: `<mjloggm ...>`, then empty tags with known names and attributes,
then `</mjloggm>`. Values are printable ASCII in double quotes. `document.respell` rewrites any
other XML in this way, and then a value may hold any text.
"""

from functools import reduce
from string import ascii_letters, digits

import numpy as np

from etl.mahjong.events import (
    EXHAUSTIVE,
    FOUR_KANS,
    FOUR_RIICHI,
    FOUR_WINDS,
    NAGASHI,
    NINE_TERMINALS,
    TRIPLE_RON,
)

DRAW_LETTERS, DISCARD_LETTERS = "TUVW", "DEFG"
HAND_ATTRIBUTES = ("hai0", "hai1", "hai2", "hai3")
NO_WIN_TYPES = {
    "": EXHAUSTIVE,
    "nm": NAGASHI,
    "yao9": NINE_TERMINALS,
    "kaze4": FOUR_WINDS,
    "reach4": FOUR_RIICHI,
    "kan4": FOUR_KANS,
    "ron3": TRIPLE_RON,
}

CAPTURE_MESSAGE = "this is a capture of the client protocol, which hides the other hands"
NOT_UTF8 = "the text is not UTF-8, nor in an encoding that it declares; save it as UTF-8"

TAGS = (
    *("N", "REACH", "INIT", "AGARI", "DORA", "RYUUKYOKU"),
    *("SHUFFLE", "GO", "UN", "TAIKYOKU", "BYE", "mjloggm", "BADMOVE"),
)
"""BADMOVE stands for a draw or a discard with no valid tile. Only `respell` writes it."""
N, REACH, INIT, AGARI, DORA_TAG, RYUUKYOKU, SHUFFLE, GO, UN, TAIKYOKU, BYE, ROOT, BADMOVE = range(
    13
)

ATTRIBUTES = (
    *("who", "m", "step", "ten", "seed", "oya", *HAND_ATTRIBUTES),
    *("hai", "sc", "machi", "fromWho", "yaku", "yakuman", "doraHai", "doraHaiUra", "paoWho"),
    *("type", "lobby", "owari", "n0", "n1", "n2", "n3", "dan", "rate", "sx", "shuffle"),
    "site",  # ours: the browser game sets it
    *("ba", "ver", "ref", "chip", "ratio", "rc", "gold"),  # known, but not read
    *("title", "rule", "ranking", "csrule"),
)
WHO, MELDS, STEP, TEN, SEED, OYA, HAI0 = range(7)
HAI, SC, MACHI, FROM_WHO, YAKU, YAKUMAN, DORA_HAI, DORA_HAI_URA, PAO_WHO = range(10, 19)
TYPE, LOBBY, OWARI, NAME0 = range(19, 23)
DAN, RATE, SX, OLD_SEED, SITE = range(26, 31)

QUOTE, SPACE, OPEN, CLOSE, SLASH, EQUALS = b'" <>/='
ESCAPED_QUOTE = b"\1"
"""A double quote inside a value that has been respelled. XML cannot hold this byte."""

PADDING = bytes(16)
"""Follows the text, so that a look ahead needs no test. No loop of the scanner passes a zero."""

MAX_NAME = 10
NAME_DIGITS = np.array(
    [(ascii_letters + digits).find(chr(byte)) + 1 for byte in range(256)], np.uint8
)
"""By byte, from 1; 0 for a byte that no name has. A name's *key* is these digits in base 64."""


def name_key(name: str) -> int:
    return reduce(lambda key, byte: key << 6 | int(NAME_DIGITS[byte]), name.encode(), 0)


TAG_KEYS, ATTRIBUTE_KEYS, NO_WIN_KEYS = (
    np.array([*map(name_key, names)]) for names in (TAGS, ATTRIBUTES, NO_WIN_TYPES)
)
NO_WIN_RESULTS = np.array([*NO_WIN_TYPES.values()])

MOVE_CODES = np.array([(DRAW_LETTERS + DISCARD_LETTERS).find(chr(b)) for b in range(256)], np.int8)
"""By a tag's first byte: the seat that draws, 4 more than the seat that discards, or -1."""

IN_VALUE = np.array(
    [
        [0x20 <= byte < 0x7F and byte not in b'"<&' for byte in range(256)],
        [byte not in b'"\0' for byte in range(256)],
    ]
)
"""The bytes that a value may hold: as a file has it, and once it has been respelled."""
