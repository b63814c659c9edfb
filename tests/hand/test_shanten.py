"""Shanten and the tiles that lower it, against xiangting."""

from collections import Counter
from itertools import combinations_with_replacement

import numpy as np
import pytest
from xiangting import PlayerCount, calculate_necessary_tiles

import etl
from etl.hand.shanten import shanten_and_ukeire_mask
from etl.jit.compiler import kernel

SIZES = [1, 2, 4, 5, 7, 8, 10, 11, 13, 14]


def random_hands(size, players, count=3000):
    """A third each from all tiles, from one suit, and from so few kinds that quads are common."""
    rng = np.random.default_rng(size * players)
    kinds = np.array([kind for kind in range(34) if players == 4 or not 0 < kind < 8])
    for index in range(count):
        suit = kinds[kinds // 9 == rng.integers(players == 3, 4)]
        few = rng.choice([kinds, suit][index % 2], size // 4 + 1, replace=False)
        pool = np.repeat([kinds, suit, few][index % 3], 4)
        yield np.bincount(rng.choice(pool, size, replace=False), minlength=34)


@kernel
def fill_accepts(hands, players, out):
    for row in range(len(hands)):
        out[row, 0], out[row, 1] = shanten_and_ukeire_mask(hands[row], players)


@pytest.mark.parametrize("players", [3, 4])
@pytest.mark.parametrize("size", SIZES)
def test_random_hands_agree_with_xiangting(size, players):
    hands = np.array(list(random_hands(size, players)), np.int8)
    count = PlayerCount.FOUR if players == 4 else PlayerCount.THREE
    expected = np.array([calculate_necessary_tiles(hand, count) for hand in hands.tolist()])
    expected[:, 0] -= 1
    assert (etl.shanten(hands, players) == expected[:, 0]).all()
    if size % 3 == 1:
        found = np.empty_like(expected)
        fill_accepts(hands, players, found)
        assert (found == expected).all()
        waits = etl.waits(hands, players) @ (1 << np.arange(34))
        assert (waits == np.where(expected[:, 0] == 0, expected[:, 1], 0)).all()


def test_the_waits_of_all_one_suit_hands():
    tiles = np.array(list(combinations_with_replacement(range(9), 13)))
    hands = (tiles[:, :, None] == np.arange(34)).sum(1)
    hands = hands[hands.max(1) <= 4]
    assert len(hands) == 93_600
    assert (etl.shanten(hands) == 0).sum() == 40_196
    found = Counter(etl.waits(hands).sum(1).tolist())
    assert [found[n] for n in range(1, 10)] == [14193, 14493, 6739, 2948, 1335, 392, 79, 16, 1]
