"""Shanten and ukeire after each discard of a hand, worked out together.

A discard changes one suit. So the other suits' profiles, with each tile that they could draw,
are looked up once for all discards.
"""

from typing import Annotated

import numpy as np

from etl.hand.shanten import (
    _KINDS,
    _LACKING,
    _MERGED,
    _ORPHAN_PAIRS,
    _PROFILE,
    _TALLY,
    _TILES,
    _count,
    _lacking_orphans,
    _lacking_pairs,
    _merge,
    _profile,
    _tallies,
    _tally,
)
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import lowest
from etl.mahjong.tiles import ALL_KINDS, KINDS, ORPHANS, kinds_held, kinds_in_play

_PLACES = 36  # the kinds, with the honours padded to a suit of nine

# What a hand lacks: by its number of sets, the profile of three suits, and that of the fourth.
_LACKING_WITH = np.ascontiguousarray(
    _LACKING[_MERGED[:, : int(_PROFILE.max()) + 1]].transpose(2, 0, 1), np.uint8
)
# What a draw adds to its suit's tally, by players, kind and copies held; 0 if there is no draw.
_DRAW = np.zeros((2, _PLACES, 8), np.uint32)
_DRAW[:, :KINDS, :4] = _TALLY[:, :, 1:2] & (1 << _TILES) - 1


class Discards(Record):
    """`shanten` and `ukeire_mask` are by the kind discarded. The rest is scratch."""

    shanten: Annotated[Array[int], KINDS]
    ukeire_mask: Annotated[Array[int], KINDS]
    # By suit. A tuple would do, but indexing one compiles to a jump that is hard to predict.
    tallies: Annotated[Array[int], 4]
    profiles: Annotated[Array[int], 4, "u1"]
    draws: Annotated[Array[int], _PLACES, "u4"]
    drawn_profiles: Annotated[Array[int], _PLACES, "u1"]


@compiled
def after_each_discard(counts: Array[int], kinds: int, players: int, out: Discards) -> None:
    """What `after_discarding` gives, for each held kind in the mask `kinds`."""
    suits = _tallies(counts, players)
    whole = suits[0] + suits[1] + suits[2] + suits[3]
    sets = _count(whole, _TILES) // 3
    held, paired = kinds_held(counts, 1), kinds_held(counts, 2)
    for kind in range(KINDS):
        out.draws[kind] = _DRAW[(players - 3) & 1, kind, counts[kind] & 7]
    out.tallies[0], out.tallies[1], out.tallies[2], out.tallies[3] = suits
    for suit in range(4):
        tally = out.tallies[suit]
        out.profiles[suit] = _profile(tally)
        if _count(tally, _TILES) < 14:  # else no other suit has a tile to discard
            for place in range(9 * suit, 9 * suit + 9):
                out.drawn_profiles[place] = _profile(tally + out.draws[place])
    while kinds:
        kind = lowest(kinds) & 63
        kinds &= kinds - 1
        copies, bit = counts[kind], 1 << kind
        less = _tally(kind, copies, players) - _tally(kind, copies - 1, players)
        draw = out.draws[kind]
        out.draws[kind] = _DRAW[(players - 3) & 1, kind, 0]
        lacking, mask = _regular(out, kind // 9, less, sets)
        out.draws[kind] = draw
        if sets == 4:
            still_held, still_paired = held ^ bit * (copies == 1), paired ^ bit * (copies == 2)
            lacking, mask = _with_other_forms(lacking, mask, whole - less, still_held, still_paired)
        out.shanten[kind], out.ukeire_mask[kind] = lacking - 1, mask & kinds_in_play(players)


@compiled
def _regular(hand: Discards, suit: int, less: int, sets: int) -> tuple[int, int]:
    """The tiles lacking for sets and a pair, and the kinds that help, once `suit` has lost one."""
    suit, second, third, fourth = suit & 3, (suit + 1) & 3, (suit + 2) & 3, (suit + 3) & 3
    tally, profiles = hand.tallies[suit] - less, hand.profiles
    own = _profile(tally)
    near, far = _merge(own, profiles[second]), _merge(profiles[third], profiles[fourth])
    others = _merge(profiles[second], far)
    lacking, after = int(_LACKING_WITH[sets & 7, others, own]), 0
    for rank in range(9):
        drawn = _profile(tally + hand.draws[9 * suit + rank])
        after += int(_LACKING_WITH[sets & 7, others, drawn]) << rank
    after <<= 9 * suit
    after += _after_draws(hand, second, _merge(own, far), sets)
    after += _after_draws(hand, third, _merge(near, profiles[fourth]), sets)
    after += _after_draws(hand, fourth, _merge(near, profiles[third]), sets)
    # A draw lowers what is lacking by 0 or 1, so the differences are the bits of the mask.
    return lacking, lacking * ((1 << _PLACES) - 1) - after


@compiled
def _after_draws(hand: Discards, suit: int, others: int, sets: int) -> int:
    """The sum, over a suit's kinds, of what is lacking after its draw, times 2 to the kind."""
    after = 0
    for rank in range(9):
        drawn = hand.drawn_profiles[9 * suit + rank]
        after += int(_LACKING_WITH[sets & 7, others & 0xFFFF, drawn]) << rank
    return after << 9 * suit


@compiled
def _with_other_forms(
    regular: int, mask: int, whole: int, held: int, paired: int
) -> tuple[int, int]:
    pairs, orphans = _lacking_pairs(whole), _lacking_orphans(whole)
    lacking = min(regular, pairs, orphans)
    for_pairs = (held if _count(whole, _KINDS) >= 7 else ALL_KINDS) & ~paired
    for_orphans = ORPHANS & ~held if _count(whole, _ORPHAN_PAIRS) else ORPHANS
    mask *= regular == lacking
    return lacking, mask | for_pairs * (pairs == lacking) | for_orphans * (orphans == lacking)
