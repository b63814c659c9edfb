"""The opponents as the expert reads them: who is tenpai, on what, and what dealing in costs."""

from etl.engine.safety import genbutsu_of
from etl.engine.state import Board, Concealed, Seat, in_riichi
from etl.jit.compiler import compiled
from etl.mahjong.bits import count_bits, has
from etl.mahjong.tiles import ALL_KINDS, EAST, HONORS, KINDS, ONE_SUIT, ORPHANS, kind_of, kinds_held
from etl.players.expert.standings import deal_in_cost
from etl.players.expert.thoughts import MAX_DRAWS, Thoughts
from etl.players.expert.weights import Weights
from etl.players.judgement import yakuhai_of

_MIDGAME = 12  # the turn that the weights speak of
_EARLY = 6  # discards


@compiled
def read_opponent(board: Board, other: int, weights: Weights, thoughts: Thoughts) -> None:
    public, rival = board.seats[other], thoughts.opponents[other]
    melds = public.melds
    likely, shown_han = _likely_kinds(board, other)
    shown_han += melds.kita + count_bits(melds.reds)
    for kind in range(KINDS):
        shown_han += melds.counts[kind] * thoughts.dora[kind]
    if in_riichi(public):
        rival.tenpai, rival.han = 1.0, weights.riichi_han + 0.5 * board.kans + shown_han
    else:
        odds = weights.two_calls_tenpai
        if melds.open_count < 2:
            odds = weights.one_call_tenpai if melds.open_count else weights.dama_tenpai
        for _ in range(2, melds.open_count):
            odds *= 3
        progress = (public.river_count + melds.open_count) / _MIDGAME
        odds *= progress * progress
        rival.tenpai = 1.0 if melds.count == 4 else odds / (1 + odds)
        rival.han = weights.open_han + shown_han + (0 if melds.open_count else 1)
    _weigh_waits(board, other, likely, weights, thoughts)


@compiled
def _likely_kinds(board: Board, other: int) -> tuple[int, int]:
    """The kinds that fit the yaku that its melds and river suggest, and the han beyond one."""
    public = board.seats[other]
    if public.melds.open_count == 0:
        return ALL_KINDS, 0
    melded, han = kinds_held(public.melds.counts, 1), 0
    for kind in range(EAST, KINDS):
        han += yakuhai_of(board, other, kind) if has(melded, kind) else 0
    for suit in range(3):
        kinds = ONE_SUIT << 9 * suit
        hoards = count_bits(public.river_kinds & kinds) * 6 < public.river_count
        if melded & kinds and melded & ~(kinds | HONORS) == 0 and hoards and public.melds.count > 1:
            return kinds | HONORS, han + 1
    return (ALL_KINDS if melded & ORPHANS else ALL_KINDS & ~ORPHANS), max(han - 1, 0)


@compiled
def _weigh_waits(
    board: Board, other: int, likely: int, weights: Weights, thoughts: Thoughts
) -> None:
    """Count the ways to hold each wait with the unseen tiles, leaving out the furiten ones."""
    public, waits, unseen = board.seats[other], thoughts.opponents[other].waits, thoughts.unseen
    safe, outside = genbutsu_of(public) | _just_passed(board, other), _outside_early(public)
    total = 1.0
    for kind in range(KINDS):
        left, rank = unseen[kind], kind % 9
        ways = weights.pair_wait * left * (left - 1) + weights.single_wait * left
        two_sided = 0.0
        if kind >= EAST:
            ways *= weights.honor_wait
        else:
            above = unseen[kind + 1] * unseen[kind + 2] if rank < 7 else 0
            below = unseen[kind - 1] * unseen[kind - 2] if rank > 1 else 0
            edges = unseen[kind - 1] * unseen[kind + 1] if 0 < rank < 8 else 0
            edges += above if rank == 6 else below if rank == 2 else 0
            ways += weights.edge_wait * edges
            two_sided += above if rank < 6 and not has(safe, kind + 3) else 0
            two_sided += below if rank > 2 and not has(safe, kind - 3) else 0
        factor = 0.0 if has(safe, kind) else 1.0 if has(likely, kind) else weights.off_yaku
        factor *= weights.early_outside if has(outside, kind) else 1.0
        waits[kind] = factor * (ways + two_sided)
        total += factor * (ways + two_sided / 2)  # a two-sided wait counts under two kinds
    for kind in range(KINDS):
        waits[kind] /= total


@compiled
def _just_passed(board: Board, other: int) -> int:
    """The kinds discarded since the opponent's own turn, on which it is furiten for now."""
    passed, seat = 0, (other + 1) % board.rules.players
    while seat != board.actor and other != board.actor:
        public = board.seats[seat]
        # After a pon some seats were skipped, and their last discards are older.
        if public.river_count and not has(public.called, public.river_count - 1):
            passed |= 1 << kind_of(public.river[public.river_count - 1])
        else:
            return 0
        seat = (seat + 1) % board.rules.players
    own = board.seats[other]
    return 0 if own.river_count == 0 or has(own.called, own.river_count - 1) else passed


@compiled
def _outside_early(public: Seat) -> int:
    """The kinds between an early discard and the end of its suit."""
    kinds = 0
    for place in range(min(public.river_count - 2, _EARLY)):
        kind = kind_of(public.river[place])
        rank = kind % 9
        if kind < EAST and rank != 4:
            within = (1 << rank) - 1 if rank < 4 else ONE_SUIT & -(2 << rank)
            kinds |= within << (kind - rank)
    return kinds


@compiled
def weigh_risks(
    board: Board, seat: int, hand: Concealed, weights: Weights, thoughts: Thoughts
) -> None:
    """The cost of each discard now, and the outlook for each later turn."""
    risks, threats = thoughts.risks, 0.0
    for kind in range(KINDS):
        risks[kind] = 0.0
    for other in range(thoughts.players):
        if other != seat:
            rival = thoughts.opponents[other]
            threats += rival.tenpai
            for dora in range(2):
                han = rival.han + dora * weights.dora_risk
                cost = rival.tenpai * deal_in_cost(board, seat, other, han, weights, thoughts)
                for kind in range(KINDS):
                    if min(thoughts.dora[kind], 1) == dora:
                        risks[kind] += cost * rival.waits[kind]

    thoughts.push_cost = 0.0
    first = second = third = 1e9  # the safest tiles held
    for kind in range(KINDS):
        thoughts.push_cost += risks[kind] * thoughts.unseen[kind] * thoughts.per_tile
        for _ in range(hand.counts[kind]):
            third = min(third, max(second, risks[kind]))
            second = min(second, max(first, risks[kind]))
            first = min(first, risks[kind])
    fold_cost = min((second + third) / 2, thoughts.push_cost)
    cost = max(weights.push_risk * thoughts.push_cost - weights.fold_risk * fold_cost, 0.0)
    turn = (board.rules.live_tiles - board.tiles_left) / thoughts.players
    for draw in range(MAX_DRAWS):
        progress = min((turn + draw) / _MIDGAME, 1.0)
        unseen_threats = progress * min(draw + 1, 5) / 5
        ends = weights.calm_end * progress * unseen_threats + weights.threat_end * threats
        thoughts.goes_on[draw] = 1 / (1 + ends)
        thoughts.costs[draw] = cost + 5 * weights.coming_risk * thoughts.point * unseen_threats
