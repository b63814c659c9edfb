"""What the expert works out for one decision. Nothing is kept from one to the next.

A *worth* is in points, weighted by what they do to the final place, and counted from what the
seat can expect if it folds in safety.
"""

from typing import Annotated

from etl.hand.score import HandValue
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import count_bits
from etl.mahjong.events import Scores
from etl.mahjong.melds import Melds
from etl.mahjong.tiles import KINDS, Counts, kind_of_face

TOP_HAN = 13
MAX_DRAWS = 24
MAX_SHANTEN = 6
MAX_ACTIONS = 32  # as in `Actions`

ByHan = Annotated[Array[float], TOP_HAN + 2]
ByKind = Annotated[Array[float], KINDS]
ByDraw = Annotated[Array[float], MAX_DRAWS]


class Plan(Record):
    """The hand as an action would leave it."""

    counts: Counts
    reds: int  # mask of kinds
    melds: Melds
    dora: int  # red fives, melds and kita included
    extra_han: float  # from dora still to come
    discarded: int  # mask of kinds
    just_discarded: int  # likewise: one kind, or none
    draws: int  # that it still gets


class Opponent(Record):
    tenpai: float  # a chance
    han: float
    waits: ByKind  # the chance of each kind being a wait, if it is tenpai


class Race(Record):
    """A way to a win, as the chance a turn of each step."""

    shanten: int
    steps: Annotated[Array[float], MAX_SHANTEN + 1]  # by shanten; the step from 0 is the win
    gain: float  # the worth of the win
    is_set_back: bool  # the discard has raised the shanten
    worths: Annotated[Array[float], MAX_SHANTEN + 1]  # scratch


class Thoughts(Record):
    merits: Annotated[Array[float], MAX_ACTIONS]  # the result: one for each legal action
    # The tiles:
    players: int
    unseen: Counts
    unseen_masks: Annotated[Array[int], 4]  # the kinds with more than 0, 1, 2 and 3 unseen
    per_tile: float  # the chance of drawing one given tile
    dora: Counts  # what a tile of each kind counts
    yakuhai: Counts  # the han of each kind's triplet
    can_pay_riichi: bool
    # The standings:
    folding: float  # what all worths are counted from
    point: float  # the worth of one point
    exact_win: ByHan
    rough_win: ByHan  # for a number of han that may turn out one more or less
    tenpai_at_draw: float
    # The opponents:
    opponents: Annotated[Array[Opponent], 4]
    risks: ByKind  # the cost of discarding each kind now
    push_cost: float  # that of an unseen tile
    goes_on: ByDraw  # the chance that nobody else wins before each draw
    costs: ByDraw  # of the discard after each draw, over folding
    # Scratch:
    plan: Plan
    race: Race
    part: Counts
    deltas: Scores
    score: HandValue


@compiled
def count_live(thoughts: Thoughts, kinds: int) -> int:
    """How many tiles of these kinds are unseen."""
    total = 0
    for copy in range(4):
        total += count_bits(kinds & thoughts.unseen_masks[copy])
    return total


@compiled
def move_tile(thoughts: Thoughts, face: int, change: int) -> None:
    """Add a tile to the plan's concealed tiles, or with a change of -1 take it out."""
    plan, kind = thoughts.plan, kind_of_face(face)
    plan.counts[kind] += change
    plan.dora += change * (thoughts.dora[kind] + (1 if face >= KINDS else 0))
    plan.reds ^= (1 if face >= KINDS else 0) << kind


@compiled
def at_han(worths: Array[float], han: float) -> float:
    """The worth of a win with a number of han that need not be whole."""
    within = min(max(han, 0.0), float(TOP_HAN))
    whole = int(within)
    return worths[whole] + (worths[whole + 1] - worths[whole]) * (within - whole)
