"""Walls from a seed, in compiled code. Tenhou's own shuffle would take longer than the round.

The generator is xoshiro128**, whose 32-bit words need no wrap-around of an int64.
"""

from typing import Annotated

import numpy as np

from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import has
from etl.mahjong.tiles import TILES, kind_of, kinds_in_play
from etl.referee.match import Wall

_WORD = 0xFFFFFFFF


class Generator(Record):
    words: Annotated[Array[int], 4]


def key_of(seed: int) -> list[int]:
    """The words of the generator from which all of this seed's others are started."""
    return [int(word) for word in np.random.SeedSequence(seed).generate_state(4)]


@compiled
def start_generator(generator: Generator, key: Generator, stream: int) -> None:
    """Each `stream`, 0 or more, gives its own numbers."""
    word = stream >> 32
    for index in range(4):
        word = _scramble(word ^ key.words[index] ^ stream & _WORD)
        generator.words[index] = word


@compiled
def shuffle_wall(generator: Generator, players: int, wall: Wall) -> None:
    count = 0
    for tile in range(TILES):
        if has(kinds_in_play(players), kind_of(tile)):
            other = next_word(generator) * (count + 1) >> 32
            wall.tiles[count] = wall.tiles[other]
            wall.tiles[other] = tile
            count += 1


@compiled
def next_word(generator: Generator) -> int:
    words = generator.words
    result, shifted = _rotate(words[1] * 5 & _WORD, 7) * 9 & _WORD, words[1] << 9 & _WORD
    words[2] ^= words[0]
    words[3] ^= words[1]
    words[1] ^= words[2]
    words[0] ^= words[3]
    words[2] ^= shifted
    words[3] = _rotate(words[3], 11)
    return result


@compiled
def _rotate(word: int, bits: int) -> int:
    return (word << bits | word >> 32 - bits) & _WORD


@compiled
def _scramble(word: int) -> int:
    """A one-to-one map of words, in which each bit sways all others."""
    for _ in range(2):
        word = (word ^ word >> 16) * 0x45D9F3B & _WORD
    return word ^ word >> 16
