"""The worth of racing for a win, turn by turn, against the others and the end of the wall."""

from etl.jit.compiler import compiled
from etl.players.expert.thoughts import MAX_SHANTEN, Thoughts
from etl.players.expert.weights import Weights


@compiled
def worth_of_race(thoughts: Thoughts) -> float:
    """Of `thoughts.race`, for a player who folds whenever going on costs more than it gains."""
    race = thoughts.race
    worths, top = race.worths, min(race.shanten, MAX_SHANTEN)
    for shanten in range(top + 1):
        worths[shanten] = 0.0 if shanten else thoughts.tenpai_at_draw
    for draw in range(thoughts.plan.draws - 1, -1, -1):
        cost, closer = thoughts.costs[draw], race.gain
        for shanten in range(top + 1):
            staying, step = max(worths[shanten] - cost, 0.0), race.steps[shanten]
            worths[shanten] = thoughts.goes_on[draw] * (staying + step * max(closer - staying, 0.0))
            closer = staying
    return worths[top]


@compiled
def worth_in_riichi(chance: float, gain: float, weights: Weights, thoughts: Thoughts) -> float:
    """Of a wait that wins with this chance a turn, and cannot fold. A win returns the stick."""
    worth, stick = thoughts.tenpai_at_draw, weights.riichi_cost * thoughts.point
    for draw in range(thoughts.plan.draws - 1, -1, -1):
        staying = worth - weights.riichi_risk * thoughts.costs[draw]
        ends = min((1 - thoughts.goes_on[draw]) * weights.riichi_end, 1.0)
        worth = (1 - ends) * (staying + chance * (gain + stick - staying))
    return worth - stick
