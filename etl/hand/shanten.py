"""Shanten, and the kinds that lower it: regular hands, seven pairs and thirteen orphans.

Only concealed tiles are given: at most four of a kind and 14 in all, never a multiple of
three. Callers make sure of that, because the counts index the tables.
"""

import numpy as np

from etl.hand.shanten_tables import HONOR_BASE, LOW_BITS, load_tables, place_value
from etl.jit.compiler import compiled
from etl.jit.records import Array
from etl.mahjong.bits import has
from etl.mahjong.tiles import ALL_KINDS, EAST, KINDS, ORPHANS, kinds_held, kinds_in_play

COMPLETE, TENPAI = -1, 0

_START, _OFFSET, _PROFILE, _MERGED, _LACKING = load_tables()

# A *tally* holds a suit's code in its low bits, and above them these counts, a byte each.
# So one addition for each kind works out all that the three forms need.
_TILES, _KINDS, _PAIRS, _ORPHANS, _ORPHAN_PAIRS = range(24, 64, 8)
_CODE = (1 << _TILES) - 1


def _place(kind: int, players: int) -> int:
    # With three players 1m and 9m make no runs, so they are looked up as two honours.
    if players == 3 and kind < 9:
        return {0: 5, 8: 1}.get(kind, 0)
    return place_value(kind % 9, 9 if kind < EAST else 7)


def _tally_of(kind: int, copies: int, players: int) -> int:
    held, paired, orphan = copies >= 1, copies >= 2, has(ORPHANS, kind)
    counts = copies << _TILES | held << _KINDS | paired << _PAIRS
    orphans = (held << _ORPHANS | paired << _ORPHAN_PAIRS) * orphan
    return copies * _place(kind, players) | counts | orphans


_TALLY = np.array(
    [
        [[_tally_of(kind, n, players) for n in range(5)] for kind in range(KINDS)]
        for players in (3, 4)
    ]
)


@compiled
def shanten_of(counts: Array[int], players: int) -> int:
    man, pin, sou, honors = _tallies(counts, players)
    left, right = _merge(_profile(man), _profile(pin)), _merge(_profile(sou), _profile(honors))
    whole = man + pin + sou + honors
    lacking = _lacking(left, right, _count(whole, _TILES) // 3)
    if _count(whole, _TILES) >= 13:
        lacking = min(lacking, _lacking_pairs(whole), _lacking_orphans(whole))
    return lacking - 1


@compiled
def shanten_and_ukeire_mask(counts: Array[int], players: int) -> tuple[int, int]:
    """For a hand that awaits a draw: its shanten, and the mask of the kinds that lower it."""
    suits = _tallies(counts, players)
    man, pin = _profile(suits[0]), _profile(suits[1])
    sou, honors = _profile(suits[2]), _profile(suits[3])
    left, right = _merge(man, pin), _merge(sou, honors)
    others = (_merge(pin, right), _merge(man, right), _merge(left, honors), _merge(left, sou))
    whole = suits[0] + suits[1] + suits[2] + suits[3]
    sets = _count(whole, _TILES) // 3
    regular = _lacking(left, right, sets)
    pairs = orphans = regular + 1
    if sets == 4:
        pairs, orphans = _lacking_pairs(whole), _lacking_orphans(whole)
    lacking = min(regular, pairs, orphans)

    ukeire_mask = 0
    if regular == lacking:
        for suit in range(4):
            for kind in range(9 * suit, min(9 * suit + 9, KINDS)):
                step = _tally(kind, 1, players) if counts[kind] < 4 else 0
                closer = _lacking(others[suit], _profile(suits[suit] + step), sets) < regular
                ukeire_mask |= (1 if closer else 0) << kind
    if pairs == lacking:
        wanted = kinds_held(counts, 1) if _count(whole, _KINDS) >= 7 else ALL_KINDS
        ukeire_mask |= wanted & ~kinds_held(counts, 2)
    if orphans == lacking:
        ukeire_mask |= ORPHANS & ~kinds_held(counts, 1) if _count(whole, _ORPHAN_PAIRS) else ORPHANS
    return lacking - 1, ukeire_mask & kinds_in_play(players)


@compiled
def after_discarding(counts: Array[int], kind: int, players: int) -> tuple[int, int]:
    """`shanten_and_ukeire_mask` of the hand without one tile of this kind."""
    counts[kind] -= 1
    result = shanten_and_ukeire_mask(counts, players)
    counts[kind] += 1
    return result


@compiled
def _lacking_pairs(whole: int) -> int:
    return 7 - _count(whole, _PAIRS) + max(0, 7 - _count(whole, _KINDS))


@compiled
def _lacking_orphans(whole: int) -> int:
    return 14 - _count(whole, _ORPHANS) - min(_count(whole, _ORPHAN_PAIRS), 1)


@compiled
def _tallies(counts: Array[int], players: int) -> tuple[int, int, int, int]:
    man = HONOR_BASE if players == 3 else 0
    pin = sou = 0
    honors = HONOR_BASE
    for rank in range(9):
        man += _tally(rank, counts[rank], players)
        pin += _tally(9 + rank, counts[9 + rank], players)
        sou += _tally(18 + rank, counts[18 + rank], players)
    for kind in range(EAST, KINDS):
        honors += _tally(kind, counts[kind], players)
    return man, pin, sou, honors


@compiled
def _tally(kind: int, copies: int, players: int) -> int:
    # `& 7` shows the compiler that the index is not negative, which saves a test.
    return int(_TALLY[(players - 3) & 1, kind, copies & 7])


@compiled
def _count(tally: int, field: int) -> int:
    return (tally >> field) & 0xFF


@compiled
def _profile(tally: int) -> int:
    code = tally & _CODE
    return int(_PROFILE[_START[code >> LOW_BITS] + _OFFSET[code & (1 << LOW_BITS) - 1]])


@compiled
def _merge(first: int, second: int) -> int:
    return int(_MERGED[first, second])


@compiled
def _lacking(first: int, second: int, sets: int) -> int:
    return int(_LACKING[_merge(first, second), sets])
