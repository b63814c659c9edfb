"""Shanten questions that a search asks of many hands, answered from the same tables."""

from etl.hand.shanten import (
    _TILES,
    _count,
    _lacking,
    _lacking_orphans,
    _lacking_pairs,
    _merge,
    _profile,
    _tallies,
    _tally,
)
from etl.jit.compiler import compiled
from etl.jit.records import Array
from etl.mahjong.tiles import KINDS


@compiled
def regular_ukeire(counts: Array[int], sets: int, players: int) -> tuple[int, int]:
    """The shanten towards `sets` sets and a pair, and the mask of the kinds that lower it.

    The counts may be any part of a hand, such as its tiles of one suit.
    """
    suits = _tallies(counts, players)
    others = _other_suits(suits)
    lacking, ukeire_mask = _lacking(others[0], _profile(suits[0]), sets), 0
    for suit in range(4):
        for kind in range(9 * suit, min(9 * suit + 9, KINDS)):
            step = _tally(kind, 1, players) if counts[kind] < 4 else 0
            closer = _lacking(others[suit], _profile(suits[suit] + step), sets) < lacking
            ukeire_mask |= (1 if closer else 0) << kind
    return lacking - 1, ukeire_mask


@compiled
def spare_kinds(counts: Array[int], shanten: int, players: int) -> int:
    """Of a hand that has to discard: the mask of the kinds that leave this shanten or less."""
    suits = _tallies(counts, players)
    others = _other_suits(suits)
    whole = suits[0] + suits[1] + suits[2] + suits[3]
    sets, spare = _count(whole, _TILES) // 3, 0
    for suit in range(4):
        for kind in range(9 * suit, min(9 * suit + 9, KINDS)):
            held = counts[kind]
            if held > 0:
                step = _tally(kind, held, players) - _tally(kind, held - 1, players)
                lacking = _lacking(others[suit], _profile(suits[suit] - step), sets)
                if sets == 4:
                    rest = whole - step
                    lacking = min(lacking, _lacking_pairs(rest), _lacking_orphans(rest))
                spare |= (1 if lacking <= shanten + 1 else 0) << kind
    return spare


@compiled
def _other_suits(suits: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    """For each suit, the profile of the other three together."""
    man, pin = _profile(suits[0]), _profile(suits[1])
    sou, honors = _profile(suits[2]), _profile(suits[3])
    left, right = _merge(man, pin), _merge(sou, honors)
    return _merge(pin, right), _merge(man, right), _merge(left, honors), _merge(left, sou)
