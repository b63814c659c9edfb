"""Weighing all discards together gives what weighing each alone does."""

import numpy as np
import pytest

from etl.hand.discards import Discards, after_each_discard
from etl.hand.shanten import after_discarding
from etl.jit.compiler import kernel
from etl.jit.records import new_array
from etl.mahjong.bits import members
from etl.mahjong.tiles import ORPHANS, kinds_held, kinds_in_play
from tests.paths import THOROUGH


@kernel
def count_differences(hands, players, scratch):
    differences = 0
    for row in range(len(hands)):
        counts, found = hands[row], scratch[0]
        after_each_discard(counts, kinds_held(counts, 1), players, found)
        for kind in range(34):
            if counts[kind]:
                shanten, mask = after_discarding(counts, kind, players)
                differences += found.shanten[kind] != shanten or found.ukeire_mask[kind] != mask
    return differences


@pytest.mark.parametrize("players", [3, 4])
def test_on_hands_of_every_size_and_shape(players):
    random, hands = np.random.default_rng(0), 100_000 if THOROUGH else 2000
    for kinds in ((1 << 34) - 1, 0x1FF << 9, 0x7F << 27, 0xFFFF << 18, ORPHANS, 0xF << 9):
        tiles = np.repeat(members(kinds & kinds_in_play(players)), 4)
        for size in (2, 5, 8, 11, 14):
            drawn = random.permuted(np.tile(tiles, (hands, 1)), axis=1)[:, :size]
            counts = np.zeros((hands, 34), np.int8)
            np.add.at(counts, (np.arange(hands)[:, None], drawn), 1)
            assert count_differences(counts, players, new_array(Discards, 1)) == 0
