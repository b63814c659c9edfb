"""The worth of a hand that awaits a draw: the best of its routes to a win, and some of the next."""

from etl.hand.lookahead import regular_ukeire
from etl.hand.shanten import TENPAI, shanten_and_ukeire_mask
from etl.jit.compiler import compiled
from etl.mahjong.bits import count_bits, has, lowest, mask_of
from etl.mahjong.tiles import (
    ALL_KINDS,
    EAST,
    HONORS,
    KINDS,
    ONE_SUIT,
    ORPHANS,
    TERMINALS,
    kinds_held,
)
from etl.players.expert.race import worth_in_riichi, worth_of_race
from etl.players.expert.thoughts import MAX_SHANTEN, Thoughts, at_han, count_live
from etl.players.expert.waits import call_factor, look_ahead, weigh_wait
from etl.players.expert.weights import Weights

QUIET, IN_RIICHI, EITHER = 1, 2, 3  # whether a tenpai hand is in riichi

_CLOSED, _YAKUHAI, _TANYAO, _MAN, _PIN, _SOU, _TRIPLETS, _PAIRS, _ORPHANS = range(9)

_SUITED = ALL_KINDS & ~HONORS
_ONES, _NINES = mask_of(0, 9, 18), mask_of(8, 17, 26)
_SAME_RUN = 0b111 * _ONES
_USUAL_SHAPE = 0.4


@compiled
def worth_of_plan(least: int, riichi: int, weights: Weights, thoughts: Thoughts) -> float:
    """`least` is the best shanten on offer. Only a hand that keeps it is looked into."""
    plan, race = thoughts.plan, thoughts.race
    shanten, ukeire_mask = shanten_and_ukeire_mask(plan.counts, thoughts.players)
    held, pairs = kinds_held(plan.counts, 1), kinds_held(plan.counts, 2)
    closed = plan.melds.open_count == 0
    best = second = next_step = 0.0
    scored = TENPAI  # routes up to this shanten are covered by scoring their wins
    race.shanten = shanten
    if shanten == TENPAI:
        race.steps[0], race.gain, chance, gain = weigh_wait(ukeire_mask, weights, thoughts)
        best = worth_of_race(thoughts) if riichi & QUIET else -1e9
        if riichi == IN_RIICHI or (riichi == EITHER and closed and thoughts.can_pay_riichi):
            best = max(best, worth_in_riichi(chance, gain, weights, thoughts))
        if closed or race.gain > 0:
            return best
    elif shanten <= min(least, 2):
        step, next_step, gain = look_ahead(shanten, ukeire_mask, _runs(held), weights, thoughts)
        if shanten == 1:
            shape = _shape(held, ALL_KINDS, weights, thoughts)
            race.steps[1] = min(step * (1 + weights.improving * shape), 0.9)
            race.steps[0], race.gain = next_step, gain
            best, scored, next_step = worth_of_race(thoughts), 1, 0.0

    for route in range(_ORPHANS + 1):
        if _set_race(route, held, pairs, weights, thoughts) and race.shanten <= MAX_SHANTEN:
            calls = _YAKUHAI <= route <= _TRIPLETS
            if race.shanten <= (TENPAI if calls and closed else scored):
                continue
            if route <= _YAKUHAI and race.shanten == shanten and next_step > 0:
                speed = weights.next_step * (weights.open_speed if calls else 1.0)
                race.steps[1] = min((race.steps[1] + 2 * next_step * speed) / 3, 0.9)
            worth = worth_of_race(thoughts)
            worth *= weights.backing if race.is_set_back else 1.0
            best, second = max(best, worth), max(second, min(best, worth))
    return best + weights.second_route * second


@compiled
def _set_race(route: int, held: int, pairs: int, weights: Weights, thoughts: Thoughts) -> bool:
    """Fill in `thoughts.race` for one route, unless the plan is too far from it."""
    plan, race = thoughts.plan, thoughts.race
    melds, closed = plan.melds, plan.melds.open_count == 0
    triplets = kinds_held(plan.counts, 3) | melds.triplets
    kinds, share, speed = ALL_KINDS, 1.0, weights.open_speed
    sure_han, likely_han = _yakuhai(triplets, weights, thoughts)
    han = sure_han + weights.yakuhai_han * likely_han
    if route == _CLOSED:
        if not closed:
            return False
        speed = 1.0
        han += weights.closed_han + weights.simples_han * max(3 - _count_in(ORPHANS, thoughts), 0)
        han += _pattern_han(held, weights)
    elif route == _YAKUHAI:
        if sure_han == 0:
            share, han = likely_han / (1 + likely_han * likely_han / 3), 1.0
        if closed and share < 0.3:
            return False
    elif route == _TANYAO:
        kinds, speed, han = ALL_KINDS & ~ORPHANS, speed * weights.tanyao_speed, 1.0
        if not thoughts.score.situation.open_tanyao:
            return False
    elif route <= _SOU:
        kinds, speed = ONE_SUIT << 9 * (route - _MAN) | HONORS, speed * weights.flush_speed
        han += weights.flush_han + 0.7 * max(3 - _count_in(HONORS, thoughts), 0)
    elif route == _TRIPLETS:
        if melds.runs or count_bits(pairs | triplets) < 4:
            return False
        kinds, speed, han = pairs | triplets, speed * weights.triplets_speed, han + 2.4
    elif melds.count or count_bits(pairs if route == _PAIRS else held & ORPHANS) < (
        3 if route == _PAIRS else 9
    ):
        return False
    elif route == _PAIRS:
        speed, han = weights.pairs_speed, weights.closed_han + 1.3
    else:
        kinds, speed, han = ORPHANS, weights.pairs_speed, 13.0
    if _TANYAO <= route <= _SOU and (
        kinds_held(melds.counts, 1) & ~kinds or _count_in(~kinds, thoughts) > 5
    ):
        return False

    calls = _YAKUHAI <= route <= _TRIPLETS
    han += weights.still_closed if calls and closed else 0.0
    han += _dora_han(held, pairs, kinds, route, weights, thoughts) + plan.extra_han
    race.gain = share * at_han(thoughts.rough_win, han)
    race.shanten, useful = _distance(route, held, pairs, triplets, kinds, thoughts)
    race.is_set_back = useful & plan.just_discarded != 0
    step, runs, useful = 0.0, _runs(held & kinds), useful & thoughts.unseen_masks[0]
    while useful:
        kind = lowest(useful)
        useful &= useful - 1
        factor = call_factor(kind, runs, weights, thoughts) if calls else 1.0
        step += factor * thoughts.unseen[kind] * thoughts.per_tile
    shape = _shape(held & kinds, kinds, weights, thoughts) if route < _TRIPLETS else 0.0
    _set_steps(step, speed, shape, weights, thoughts)
    race.steps[0] = weights.open_wait if calls else weights.closed_wait
    race.steps[0] *= 1.0 if route < _TRIPLETS else 0.7
    return True


@compiled
def _set_steps(
    step: float, speed: float, shape: float, weights: Weights, thoughts: Thoughts
) -> None:
    """The first step is counted. Later ones are the usual, better for a wide and shapely hand."""
    race = thoughts.race
    top = min(race.shanten, MAX_SHANTEN)
    width = step / (speed * _usual_step(top, weights))
    quality = 1 + weights.carry_over * (min(width, 2.0) - 1) + weights.shapeliness * shape
    for shanten in range(1, top):
        race.steps[shanten] = min(speed * _usual_step(shanten, weights) * max(quality, 0.1), 0.9)
    race.steps[top] = min(step * (1 + weights.improving * shape), 0.9)


@compiled
def _usual_step(shanten: int, weights: Weights) -> float:
    if shanten <= 1:
        return weights.last_step
    return weights.second_step if shanten == 2 else weights.early_step


@compiled
def _distance(
    route: int, held: int, pairs: int, triplets: int, kinds: int, thoughts: Thoughts
) -> tuple[int, int]:
    """The shanten on a route, and the kinds that lower it."""
    if route == _TRIPLETS:
        waiting = pairs & ~triplets
        blocks = min(count_bits(pairs | triplets), 5)
        return 8 - count_bits(triplets) - blocks, waiting | (held & ~pairs if blocks < 5 else 0)
    if route == _PAIRS:
        return 6 - count_bits(pairs) + max(7 - count_bits(held), 0), held & ~pairs
    if route == _ORPHANS:
        paired = pairs & ORPHANS != 0
        shanten = 13 - count_bits(held & ORPHANS) - (1 if paired else 0)
        return shanten, ORPHANS & ~held if paired else ORPHANS
    for kind in range(KINDS):
        thoughts.part[kind] = thoughts.plan.counts[kind] * ((kinds >> kind) & 1)
    shanten, useful = regular_ukeire(thoughts.part, 4 - thoughts.plan.melds.count, thoughts.players)
    return shanten, useful & kinds


@compiled
def _count_in(kinds: int, thoughts: Thoughts) -> int:
    total = 0
    for kind in range(KINDS):
        total += (thoughts.plan.counts[kind] + thoughts.plan.melds.counts[kind]) * (
            (kinds >> kind) & 1
        )
    return total


@compiled
def _yakuhai(triplets: int, weights: Weights, thoughts: Thoughts) -> tuple[int, float]:
    """The han of the triplets held, and those to expect of the pairs and single tiles."""
    sure, likely = 0, 0.0
    for kind in range(EAST, KINDS):
        han, copies, left = (
            thoughts.yakuhai[kind],
            thoughts.plan.counts[kind],
            thoughts.unseen[kind],
        )
        if has(triplets, kind):
            sure += han
        elif copies == 2:
            likely += (han + min(han, 1)) / 2 * left * weights.yakuhai_pair
        elif copies == 1:
            likely += han * left * (left - 1) / 2 * weights.yakuhai_single
    return sure, likely


@compiled
def _dora_han(
    held: int, pairs: int, kinds: int, route: int, weights: Weights, thoughts: Thoughts
) -> float:
    """The dora that the hand is likely to keep on a route."""
    plan, han = thoughts.plan, float(thoughts.plan.dora)

    linked = pairs | (_beside(held) | _two_away(held) if route < _TRIPLETS else 0)
    for kind in range(KINDS):
        dora = plan.counts[kind] * thoughts.dora[kind] + ((plan.reds >> kind) & 1)
        if dora:
            lone = weights.lone_dora * (0.3 * thoughts.unseen[kind] if kind >= EAST else 1.0)
            kept = weights.dora_kept if has(linked, kind) else lone
            han -= dora * (1 - kept if has(kinds, kind) else 1.0)
    return han


@compiled
def _pattern_han(held: int, weights: Weights) -> float:
    most = 0
    for start in range(7):
        most = max(most, count_bits(held & _SAME_RUN << start))
    for suit in range(3):
        most = max(most, count_bits(held & ONE_SUIT << 9 * suit))
    return weights.pattern_han * max(most - 6, 0) * max(most - 6, 0)


@compiled
def _shape(held: int, kinds: int, weights: Weights, thoughts: Thoughts) -> float:
    """How well the unseen tiles would fit these, above or below the usual."""
    runs, near = _runs(held), _beside(held) | _two_away(held)
    sides = _beside(held & ~TERMINALS) & ~TERMINALS & ~runs
    fits = weights.run_fit * count_live(thoughts, runs & kinds)
    fits += weights.side_fit * count_live(thoughts, sides & kinds)
    fits += weights.gap_fit * count_live(thoughts, near & ~(runs | sides) & kinds)
    fits += weights.pair_fit * count_live(thoughts, held)
    return fits * thoughts.per_tile + weights.meld_fit * thoughts.plan.melds.count - _USUAL_SHAPE


@compiled
def _above(kinds: int) -> int:
    return (kinds & _SUITED & ~_NINES) << 1


@compiled
def _below(kinds: int) -> int:
    return (kinds & _SUITED & ~_ONES) >> 1


@compiled
def _beside(kinds: int) -> int:
    return _above(kinds) | _below(kinds)


@compiled
def _two_away(kinds: int) -> int:
    return _above(_above(kinds)) | _below(_below(kinds))


@compiled
def _runs(held: int) -> int:
    """The kinds that make a run with two of these."""
    above, below = _above(held), _below(held)
    return above & below | _above(above & held) | _below(below & held)
