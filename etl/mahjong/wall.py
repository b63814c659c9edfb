"""Tenhou's walls, rebuilt from a SHUFFLE seed, each in the order of use."""

import base64
import hashlib
import random
import struct
from collections.abc import Iterator

from etl.mahjong.bits import has
from etl.mahjong.tiles import TILES, kind_of, kinds_in_play

_PREFIX = "mt19937ar-sha512-n288-base64,"
_PREFIX_OF_2009 = "mt19937ar-sha512-n288,"
_KEY_BYTES = 624 * 4


def seed_text(key: bytes) -> str:
    """The SHUFFLE seed whose generator key is stretched from any bytes."""
    return _PREFIX + base64.b64encode(hashlib.shake_256(key).digest(_KEY_BYTES)).decode()


def walls(seed: str, players: int) -> Iterator[tuple[list[int], tuple[int, int]]]:
    """Each round's wall and dice, without end; nothing if the seed is of an unknown form."""
    key = _key_of(seed)
    if key is None:
        return
    # CPython's generator is MT19937, seeded from the words of this number.
    generator = random.Random(int.from_bytes(key, "little"))
    tiles = [tile for tile in range(TILES) if has(kinds_in_play(players), kind_of(tile))]
    while True:
        raw = generator.getrandbits(288 * 32).to_bytes(288 * 4, "little")
        blocks = (hashlib.sha512(raw[at : at + 128]).digest() for at in range(0, len(raw), 128))
        words = struct.unpack("<144I", b"".join(blocks))
        wall = tiles.copy()
        for index in range(len(wall) - 1):
            other = index + words[index] % (len(wall) - index)
            wall[index], wall[other] = wall[other], wall[index]
        if seed.startswith(_PREFIX_OF_2009):  # the dead wall's stacks were the other way up
            wall[0:14:2], wall[1:14:2] = wall[1:14:2], wall[0:14:2]
        yield wall[::-1], (words[135] % 6, words[136] % 6)


def _key_of(seed: str) -> bytes | None:
    try:
        if seed.startswith(_PREFIX):
            return base64.b64decode(seed.removeprefix(_PREFIX))
        if seed.startswith(_PREFIX_OF_2009):
            words = seed.removeprefix(_PREFIX_OF_2009).split(",")
            return b"".join(int(word, 16).to_bytes(4, "little") for word in words)
    except (ValueError, OverflowError):
        pass
    return None
