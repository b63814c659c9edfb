"""The rules of a game, as data: from the bits of Tenhou's GO tag, and from a site's rule set."""

from typing import Annotated, Any

import numpy as np

from etl.errors import UsageError, unknown_name
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.rooms import ROOMS
from etl.mahjong.sites import RULE_SETS, TENHOU
from etl.mahjong.tiles import NONE

AGAINST_HUMANS = 0x01
NO_RED_FIVES = 0x02
NO_OPEN_TANYAO = 0x04
EAST_SOUTH = 0x08
THREE_PLAYERS = 0x10
TOKUJOU = 0x20
FAST = 0x40
JOUKYUU = 0x80
PARLOUR = 0x200 | 0x400
SKILL = 0x800
UNKNOWN_LENGTH = 0x10000  # ours, beyond Tenhou's 16 bits. Such a game is replayed as EAST_SOUTH

LENGTHS = ("east", "south")
_LENGTH_BITS = {"east": 0, "south": EAST_SOUTH, None: EAST_SOUTH | UNKNOWN_LENGTH}
WIND_NAMES = ("east", "south", "west", "north")

STICK = 1000
HAND_SIZE = 13
DEAD_WALL = 14
MAX_KANS = 4

# RULE_SETS, as compiled code can read them.
_SWITCHES = np.array([rule_set[:-3] for rule_set in RULE_SETS], np.int64)
_UMA = np.array([rule_set[-3:] for rule_set in RULE_SETS], np.int64)


class Rules(Record):
    players: int
    red_fives: bool
    open_tanyao: bool
    winds: int  # how many are scheduled
    length_known: bool
    live_tiles: int
    start_score: int
    target_score: int
    noten_pool: int
    enforced: bool  # false if the moves need only be possible with the tiles
    # See `sites.RuleSet`:
    kuikae: bool
    triple_ron_pays: bool
    kokushi_robs_ankan: bool
    double_yakuman: int
    pao_covers_all: bool
    dealt_fourteen: bool
    par_score: int  # the final score that is worth 0 points before uma
    uma: Annotated[Array[int], 3]


@compiled
def players_of(rule_bits: int) -> int:
    return 3 if rule_bits & THREE_PLAYERS else 4


@compiled
def wall_size(players: int) -> int:
    return 136 if players == 4 else 108


@compiled
def set_rules(rules: Rules, rule_bits: int) -> None:
    """Tenhou's rules of today, for a game of this type."""
    rules.players = players_of(rule_bits)
    four = rules.players == 4
    rules.red_fives = rule_bits & NO_RED_FIVES == 0
    rules.open_tanyao = rule_bits & NO_OPEN_TANYAO == 0
    rules.winds = 2 if rule_bits & EAST_SOUTH else 1
    rules.length_known = rule_bits & UNKNOWN_LENGTH == 0
    rules.live_tiles = wall_size(rules.players) - DEAD_WALL - HAND_SIZE * rules.players
    rules.start_score = 25000 if four else 35000
    rules.target_score = 30000 if four else 40000
    rules.noten_pool = 3000 if four else 2000
    apply_rule_set(rules, TENHOU)


@compiled
def apply_rule_set(rules: Rules, rule_set: int) -> None:
    """Call this after `set_rules`."""
    rules.kuikae = _SWITCHES[rule_set, 0] != 0
    rules.triple_ron_pays = _SWITCHES[rule_set, 1] != 0
    rules.kokushi_robs_ankan = _SWITCHES[rule_set, 2] != 0
    rules.double_yakuman = _SWITCHES[rule_set, 3]
    rules.pao_covers_all = _SWITCHES[rule_set, 4] != 0
    rules.dealt_fourteen = _SWITCHES[rule_set, 5] != 0
    rules.par_score = rules.target_score if _SWITCHES[rule_set, 6] else rules.start_score
    for place in range(3):
        rules.uma[place] = _UMA[rule_set, rules.winds - 1 if rules.players == 4 else 2, place]


def rule_bits_of(players: int, length: str | None) -> int:
    """Of a game with red fives and open tanyao. A length of None is unknown."""
    return _LENGTH_BITS[length] | (THREE_PLAYERS if players == 3 else 0)


def checked_rule_bits(num_players: Any, length: Any) -> int:
    """The same, from a user's arguments."""
    if num_players not in (3, 4):
        raise UsageError(f"num_players must be 3 or 4, not {num_players!r}.")
    if length not in LENGTHS:
        raise unknown_name("length", length, LENGTHS)
    return rule_bits_of(num_players, length)


def length_of(rule_bits: int) -> str | None:
    return None if rule_bits & UNKNOWN_LENGTH else LENGTHS[bool(rule_bits & EAST_SOUTH)]


def room_of(rule_bits: int, lobby: int | None) -> str | None:
    """The room of a ranked game, else None."""
    if lobby or rule_bits & (PARLOUR | SKILL) or not rule_bits & AGAINST_HUMANS:
        return None
    return ROOMS[bool(rule_bits & JOUKYUU) + 2 * bool(rule_bits & TOKUJOU)]


@compiled
def is_all_last(rules: Rules, number: int) -> bool:
    """Whether the round with this number is the last scheduled one, or later."""
    return number >= 4 * (rules.winds - 1) + rules.players - 1


@compiled
def all_last_or_none(rules: Rules, number: int) -> int:
    """1 or 0, or NONE where that depends on a length which is unknown."""
    if is_all_last(rules, number):
        return 1
    return 0 if rules.length_known or number < rules.players - 1 else NONE


@compiled
def rank_of(scores: Array[int], seat: int, players: int) -> int:
    """A seat's place, from 1. Ties favour the lower seat."""
    rank = 1
    for other in range(players):
        if scores[other] > scores[seat] or (scores[other] == scores[seat] and other < seat):
            rank += 1
    return rank
