"""The CPU players' styles and strengths, as data."""

from functools import cache
from typing import Annotated

from etl.errors import UsageError, unknown_name
from etl.jit.records import Array, Record
from etl.players.expert.weights import Weights, fitted_weights

STYLES = {
    #             speed, value, defence, off_route, dama_from
    "balanced": (1.0, 1.0, 1.5, 2, 5200),
    "fast": (1.3, 0.3, 0.5, 4, 5200),
    "value": (0.8, 3.5, 1.2, 0, 99_999),
    "defensive": (1.0, 0.8, 6.0, 1, 2000),
    "aggressive": (1.0, 1.0, 0.0, 2, 99_999),
    "closed": (1.0, 1.0, 1.5, -1, 7700),
}
STRENGTHS = {
    #         noise, reads_table
    "weak": (90.0, False),
    "medium": (25.0, True),
    "strong": (0.5, True),
    "expert": (0.0, True),
}
_LEANINGS: dict[str, dict[str, float]] = {
    # What each style multiplies the expert's weights by.
    "balanced": {},
    "fast": {"call_cost": 0.01, "open_speed": 1.4, "open_wait": 1.8, "risk": 0.8},
    "value": {"call_cost": 6.0, "dora_kept": 1.2, "lone_dora": 1.8, "flush_han": 1.5,
              "pattern_han": 3.0, "riichi_cost": 0.5, "flush_speed": 1.2},
    "defensive": {"risk": 2.0, "push_risk": 1.8, "riichi_cost": 1.5, "hoarding": 3.0},
    "aggressive": {"risk": 0.35, "push_risk": 0.35, "riichi_cost": 0.4},
    "closed": {"call_cost": 1000.0, "open_wait": 0.3},
}  # fmt: skip


class Style(Record):
    # The weights of the three concerns in choosing a discard.
    speed: float
    value: float
    defence: float
    off_route: int  # it calls for a yaku that still needs this many tiles gone; below 0, never
    dama_from: int  # it keeps quiet with a hand that is worth this much without riichi
    noise: float  # the most that chance adds to a discard's merit; a step of shanten is 100
    reads_table: bool  # it counts the tiles in sight, and knows suji and kabe
    is_expert: bool  # it plays by the weights below, and by none of the above
    weights: Annotated[Array[Weights], 2]  # for three players and for four


def style_fields(name: str) -> tuple[object, ...]:
    """The fields of `fast`, or of `fast:weak`. Raises `UsageError` for an unknown name.

    The default strength is `strong`, and `expert` is short for `balanced:expert`.
    """
    style, _, strength = ("balanced:expert" if name == "expert" else name).partition(":")
    strength = strength or "strong"
    if style == "expert":
        raise UsageError(f"The expert has one strength: write expert, or balanced:{strength}.")
    if style not in STYLES:
        raise unknown_name("style", style, [*STYLES, "expert"])
    if strength not in STRENGTHS:
        raise unknown_name("strength", strength, STRENGTHS)
    weights = [_leaning_weights(style, players) for players in (3, 4)]
    return (*STYLES[style], *STRENGTHS[strength], strength == "expert", weights)


@cache
def _leaning_weights(style: str, players: int) -> tuple[float, ...]:
    fitted = fitted_weights(players)
    return tuple(value * _LEANINGS[style].get(name, 1.0) for name, value in fitted.items())
