"""Hands at tenpai or a step from it, where the expert scores every win that can come."""

from etl.hand.lookahead import spare_kinds
from etl.hand.score import score_hand
from etl.hand.shanten import TENPAI, shanten_and_ukeire_mask
from etl.jit.compiler import compiled
from etl.mahjong.bits import has, lowest
from etl.mahjong.tiles import ORPHANS, plain_copies, red_face
from etl.mahjong.yaku import RIICHI_YAKU
from etl.players.expert.thoughts import Thoughts, at_han, count_live, move_tile
from etl.players.expert.weights import Weights

_LEAST = 1e-9  # keeps a division by no chance at all in order


@compiled
def weigh_wait(
    waits: int, weights: Weights, thoughts: Thoughts
) -> tuple[float, float, float, float]:
    """The chance a turn and the worth of a win for the plan: without riichi, and then with it."""
    plan, score = thoughts.plan, thoughts.score
    closed, furiten = plan.melds.open_count == 0, waits & plan.discarded != 0
    score.situation.yaku, score.situation.dora = RIICHI_YAKU if closed else 0, plan.dora
    quiet = declared = _LEAST
    quiet_gain = declared_gain = 0.0
    left = waits & thoughts.unseen_masks[0]
    while left:
        kind = lowest(left)
        left &= left - 1
        score.situation.kind = kind
        plan.counts[kind] += 1
        score_hand(plan.counts, plan.melds, score)
        plan.counts[kind] -= 1
        if score.yaku == 0:
            continue
        han = score.han + thoughts.dora[kind] + plan.extra_han + 14.0 * score.yakuman
        han += min((score.fu - 30) / 25, 1.0) - (1 if closed else 0)  # fu, as part of a han
        tsumo = thoughts.unseen[kind] * thoughts.per_tile
        ron = 0.0 if furiten else tsumo * _ron_factor(kind, weights)
        quiet_ron = 0.0 if score.yaku == RIICHI_YAKU else ron * weights.dama_ron
        quiet += tsumo + quiet_ron
        quiet_gain += quiet_ron * at_han(thoughts.exact_win, han)
        quiet_gain += tsumo * at_han(thoughts.exact_win, han + (0.7 if closed else 0.0))
        han += 1 + weights.ura_han
        declared += tsumo + ron * weights.riichi_ron
        declared_gain += ron * weights.riichi_ron * at_han(thoughts.rough_win, han)
        declared_gain += tsumo * at_han(thoughts.rough_win, han + 0.7)
    return min(quiet, 0.9), quiet_gain / quiet, min(declared, 0.9), declared_gain / declared


@compiled
def _ron_factor(kind: int, weights: Weights) -> float:
    if has(ORPHANS, kind):
        return weights.outer_ron
    return weights.middle_ron if 3 <= kind % 9 <= 5 else 1.0


@compiled
def call_factor(kind: int, runs: int, weights: Weights, thoughts: Thoughts) -> float:
    """How many times as often the plan gets this kind if it calls. `runs` can be chi."""
    if thoughts.plan.counts[kind] == 2:
        return 1 + weights.pon_speed
    return 1 + weights.chi_speed if thoughts.players == 4 and has(runs, kind) else 1.0


@compiled
def look_ahead(
    shanten: int, ukeire_mask: int, runs: int, weights: Weights, thoughts: Thoughts
) -> tuple[float, float, float]:
    """Try each useful draw with each discard that keeps the new shanten.

    Returns the chances a turn of this step and of the next, and from 1-shanten the win's worth.
    """
    plan, players = thoughts.plan, thoughts.players
    closed, river = plan.melds.open_count == 0, plan.discarded
    draws = shares = _LEAST
    gains = 0.0
    left = ukeire_mask & thoughts.unseen_masks[0]
    while left:
        drawn = lowest(left)
        left &= left - 1
        chance = thoughts.unseen[drawn] * thoughts.per_tile
        chance *= 1.0 if closed else call_factor(drawn, runs, weights, thoughts)
        move_tile(thoughts, drawn, 1)
        best_share = best_gain = 0.0
        spare = spare_kinds(plan.counts, shanten - 1, players)
        while spare:
            kind = lowest(spare)
            spare &= spare - 1
            face = kind if plain_copies(plan.counts, plan.reds, kind) else red_face(kind)
            move_tile(thoughts, face, -1)
            plan.discarded = river | 1 << kind
            useful = shanten_and_ukeire_mask(plan.counts, players)[1]
            if shanten - 1 == TENPAI:
                share, gain = _best_way_to_wait(useful, weights, thoughts)
            else:
                share = _share_of(count_live(thoughts, useful) * thoughts.per_tile, weights)
                gain = 1.0
            move_tile(thoughts, face, 1)
            if share * gain > best_share * best_gain:
                best_share, best_gain = share, gain
        move_tile(thoughts, drawn, -1)
        if best_share > 0.001:
            draws += chance
            shares += chance * best_share
            gains += chance * best_share * best_gain
    plan.discarded = river
    share = min(shares / draws, 0.8)
    return draws, weights.patience * share / (1 - share), gains / shares


@compiled
def _best_way_to_wait(waits: int, weights: Weights, thoughts: Thoughts) -> tuple[float, float]:
    quiet, quiet_gain, declared, declared_gain = weigh_wait(waits, weights, thoughts)
    quiet, declared = _share_of(quiet, weights), _share_of(declared, weights)
    declared_gain -= weights.riichi_cost * thoughts.point * (1 - declared)
    can_declare = thoughts.plan.melds.open_count == 0 and thoughts.can_pay_riichi
    if can_declare and declared * declared_gain > quiet * quiet_gain:
        return declared, declared_gain
    return quiet, quiet_gain


@compiled
def _share_of(chance: float, weights: Weights) -> float:
    """Roughly how often a step with this chance a turn is made before the round ends."""
    return chance / (chance + weights.patience)
