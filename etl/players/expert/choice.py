"""The expert: a CPU player that gives every legal action a merit, and plays the highest.

A merit is the worth of the hand that the action leaves, less the risk of the tile that it lets
go. Like every CPU player, the expert is handed only the public board and its own hand.
"""

from etl.engine.move_rules import barred_after_chi
from etl.engine.state import (
    DECLARED,
    Board,
    Concealed,
    dora_held,
    in_riichi,
    seat_wind,
    unseen_copies,
)
from etl.engine.wins import score_complete, yaku_of_moment
from etl.hand.lookahead import spare_kinds
from etl.hand.shanten import TENPAI, shanten_of
from etl.jit.compiler import compiled
from etl.mahjong.actions import (
    DO_ANKAN,
    DO_CHI,
    DO_DAIMINKAN,
    DO_KAKAN,
    DO_KITA,
    DO_NINE_TERMINALS,
    DO_PASS,
    DO_PON,
    DO_RIICHI,
    DO_RON,
    DO_TSUMO,
    Actions,
    faces_used,
)
from etl.mahjong.bits import has, lowest
from etl.mahjong.melds import add_meld, chi_code, kan_code, pon_code
from etl.mahjong.rules import STICK
from etl.mahjong.tiles import (
    FACES,
    KINDS,
    NORTH,
    dora_after,
    face_of,
    kind_of,
    kind_of_face,
    plain_copies,
    red_face,
)
from etl.players.expert.routes import EITHER, IN_RIICHI, QUIET, worth_of_plan
from etl.players.expert.standings import weigh_standings
from etl.players.expert.thoughts import MAX_DRAWS, Thoughts, at_han, move_tile
from etl.players.expert.threats import read_opponent, weigh_risks
from etl.players.expert.weights import Weights
from etl.players.judgement import yakuhai_of
from etl.players.styles import Style

_NO_DISCARD = FACES  # in place of a face


@compiled
def weigh_actions(
    board: Board, seat: int, hand: Concealed, legal: Actions, style: Style, thoughts: Thoughts
) -> int:
    """Set `thoughts.merits`, in the order of `legal.ids`, and return the best action."""
    weights = style.weights[board.rules.players - 3]
    _look_at_tiles(board, seat, hand, thoughts)
    for other in range(board.rules.players):
        if other != seat:
            read_opponent(board, other, weights, thoughts)
    weigh_standings(board, seat, weights, thoughts)
    weigh_risks(board, seat, hand, weights, thoughts)
    best, win = 0, -1
    for index in range(legal.count):
        action = legal.ids[index]
        if action == DO_TSUMO or action == DO_RON:
            thoughts.merits[index], win = _worth_of_win(board, seat, hand, thoughts), index
        elif action == DO_NINE_TERMINALS:
            thoughts.merits[index] = weights.redeal * thoughts.point
        else:
            thoughts.merits[index] = _merit_of(board, seat, hand, action, weights, thoughts)
        if thoughts.merits[index] > thoughts.merits[best]:
            best = index
    if win >= 0 and win != best:  # a win is certain, and all else is a guess
        thoughts.merits[win], best = thoughts.merits[best] + 1, win
    return legal.ids[best]


@compiled
def _look_at_tiles(board: Board, seat: int, hand: Concealed, thoughts: Thoughts) -> None:
    thoughts.players, total = board.rules.players, 0
    for copy in range(4):
        thoughts.unseen_masks[copy] = 0
    for kind in range(KINDS):
        left = unseen_copies(board, hand, kind)
        total += left
        thoughts.unseen[kind], thoughts.dora[kind] = left, 0
        thoughts.yakuhai[kind] = yakuhai_of(board, seat, kind)
        for copy in range(left):
            thoughts.unseen_masks[copy] |= 1 << kind
    for index in range(board.indicators.count):
        thoughts.dora[dora_after(kind_of(board.indicators.tiles[index]), thoughts.players)] += 1
    thoughts.per_tile = 1 / total
    thoughts.can_pay_riichi = board.scores[seat] >= STICK
    situation = thoughts.score.situation
    situation.seat_wind, situation.round_wind = seat_wind(board, seat), board.round_wind
    situation.open_tanyao, situation.tsumo = board.rules.open_tanyao, False
    situation.ura = situation.red = 0


@compiled
def _worth_of_win(board: Board, seat: int, hand: Concealed, thoughts: Thoughts) -> float:
    tsumo, score = seat == board.actor, thoughts.score
    kind = kind_of(hand.drawn if tsumo else board.offered)
    hand.counts[kind] += 0 if tsumo else 1
    score_complete(board, seat, hand, kind, tsumo, yaku_of_moment(board, seat), 0, score)
    hand.counts[kind] -= 0 if tsumo else 1
    score.situation.tsumo, score.situation.red = False, 0
    return at_han(thoughts.exact_win, score.han + 13 * score.yakuman + (score.fu - 30) / 25)


@compiled
def _merit_of(
    board: Board, seat: int, hand: Concealed, action: int, weights: Weights, thoughts: Thoughts
) -> float:
    """That of the action with the best discard that can follow it."""
    public, plan = board.seats[seat], thoughts.plan
    for kind in range(KINDS):
        plan.counts[kind] = hand.counts[kind]
    plan.reds, plan.melds, plan.extra_han = hand.reds, public.melds, weights.coming_han
    plan.dora = dora_held(board, seat, hand)
    plan.draws = board.tiles_left // thoughts.players
    faces, least, riichi, cost = 1 << _NO_DISCARD, max(hand.shanten, TENPAI), EITHER, 0.0
    if action < FACES:
        faces, riichi = 1 << action, IN_RIICHI if board.phase == DECLARED else QUIET
    elif action == DO_RIICHI:
        faces, riichi = _spare_faces(TENPAI, 0, thoughts), IN_RIICHI
    elif action == DO_PASS:
        turns_away = (seat - board.actor) % thoughts.players
        plan.draws = (board.tiles_left + thoughts.players - turns_away) // thoughts.players
    elif action < DO_DAIMINKAN:
        barred = _plan_call(board, action, thoughts)
        barred = 0 if board.rules.kuikae else barred
        least = max(shanten_of(plan.counts, thoughts.players), TENPAI)
        faces = _spare_faces(least, barred, thoughts)
        faces = faces if faces else _spare_faces(least + 1, barred, thoughts)
        cost = weights.call_cost * thoughts.point + weights.call_risk * thoughts.push_cost
    else:
        cost = _plan_replacement(board, action, weights, thoughts)
    riichi = IN_RIICHI if in_riichi(public) else riichi
    plan.draws = min(plan.draws, MAX_DRAWS)

    best = -1e9
    while faces:
        face = lowest(faces)
        faces &= faces - 1
        merit, plan.just_discarded = -cost, 0
        if face != _NO_DISCARD:
            move_tile(thoughts, face, -1)
            plan.just_discarded = 1 << kind_of_face(face)
            merit -= _risk_of(seat, kind_of_face(face), weights, thoughts)
        plan.discarded = public.river_kinds | plan.just_discarded
        best = max(best, merit + worth_of_plan(least, riichi, weights, thoughts))
        if face != _NO_DISCARD:
            move_tile(thoughts, face, 1)
    return best


@compiled
def _risk_of(seat: int, kind: int, weights: Weights, thoughts: Thoughts) -> float:
    risk = weights.risk * thoughts.risks[kind]
    risk /= 1 + weights.repeat_safety * thoughts.plan.counts[kind]
    for other in range(thoughts.players):
        if other != seat:
            rival = thoughts.opponents[other]
            later = rival.waits[kind] * (1 - rival.tenpai) * 5000 * thoughts.point
            risk -= weights.hoarding * later
    return risk


@compiled
def _spare_faces(shanten: int, barred: int, thoughts: Thoughts) -> int:
    """The discards that leave this shanten. A red five goes only if there is no plain one."""
    plan = thoughts.plan
    faces = spare_kinds(plan.counts, shanten, thoughts.players) & ~barred
    for five in (4, 13, 22):
        if has(faces, five) and plain_copies(plan.counts, plan.reds, five) == 0:
            faces ^= 1 << five | 1 << red_face(five)
    return faces


@compiled
def _plan_call(board: Board, action: int, thoughts: Thoughts) -> int:
    """Make a chi or a pon in thought. Returns the kinds that may not be discarded after it."""
    plan, kind = thoughts.plan, kind_of(board.offered)
    dora = plan.dora + _dora_on_offer(board, thoughts)
    first, second = faces_used(action)
    move_tile(thoughts, first, -1)
    move_tile(thoughts, second, -1)
    low, high = kind_of_face(first), kind_of_face(second)
    is_chi = DO_CHI <= action < DO_PON
    code = (
        chi_code(4 * kind, 4 * low, 4 * high)
        if is_chi
        else pon_code(4 * kind, 4 * kind + 1, 4 * kind + 2, 1)
    )
    add_meld(plan.melds, code, False)
    plan.dora = dora
    return barred_after_chi(kind, min(kind, low)) if is_chi else 1 << kind


@compiled
def _dora_on_offer(board: Board, thoughts: Thoughts) -> int:
    is_red = face_of(board.offered, board.rules.red_fives) >= KINDS
    return thoughts.dora[kind_of(board.offered)] + (1 if is_red else 0)


@compiled
def _plan_replacement(board: Board, action: int, weights: Weights, thoughts: Thoughts) -> float:
    """Make a kan or a kita in thought, with its extra draw. Returns what it risks."""
    plan = thoughts.plan
    plan.draws = (board.tiles_left - 1) // thoughts.players + 1
    if action == DO_KITA:
        plan.counts[NORTH] -= 1
        plan.dora += 1
        return weights.risk * thoughts.risks[NORTH]
    if action >= DO_KAKAN:
        kind = action - DO_KAKAN
        plan.melds.kans |= 1 << kind
    else:
        is_open = action == DO_DAIMINKAN
        kind = kind_of(board.offered) if is_open else action - DO_ANKAN
        add_meld(plan.melds, kan_code(4 * kind, 1 if is_open else 0), False)
        plan.dora += _dora_on_offer(board, thoughts) if is_open else 0
    plan.counts[kind] = 0
    plan.reds &= ~(1 << kind)
    plan.extra_han += weights.kan_han
    # The new indicator helps the others too, and more so than a hand that cannot get ura.
    cost = weights.kan_risk * (thoughts.push_cost + 100 * thoughts.point)
    return 3 * cost + weights.call_cost * thoughts.point if action == DO_DAIMINKAN else cost
