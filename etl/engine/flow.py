"""From round to round: payments at a draw, the next dealer, the end, and the final points."""

from etl.hand.points import pay_win
from etl.hand.score import MANGAN
from etl.jit.compiler import compiled
from etl.jit.records import Array
from etl.mahjong.bits import count_bits, has
from etl.mahjong.events import BY_RON, BY_TSUMO, NAGASHI
from etl.mahjong.rules import STICK, Rules, is_all_last, rank_of
from etl.mahjong.tiles import NONE


@compiled
def pay_exhaustive_draw(
    deltas: Array[int], rules: Rules, dealer: int, tenpai: int, nagashi: int
) -> None:
    """Add the payments to `deltas`. `tenpai` and `nagashi` are masks of seats."""
    players, pool, ready = rules.players, rules.noten_pool, count_bits(tenpai)
    for seat in range(players):
        if has(nagashi, seat):
            pay_win(deltas, MANGAN, seat, NONE, NONE, dealer, 0, players)
        elif not nagashi and 0 < ready < players:
            deltas[seat] += pool // ready if has(tenpai, seat) else -pool // (players - ready)


@compiled
def next_round(
    rules: Rules, number: int, honba: int, result: int, successful: int, scores: Array[int]
) -> tuple[int, int]:
    """The number and honba of the round after this one. The number is NONE if the game is over.

    `successful` is the mask of the seats that won, or that were tenpai at a draw.
    """
    dealer, aborted, first = number % 4, result > NAGASHI, _first_place(scores, rules.players)
    for seat in range(rules.players):
        if scores[seat] < 0:
            return NONE, 0
    may_end = is_all_last(rules, number) and scores[first] >= rules.target_score
    if aborted or has(successful, dealer):
        return (NONE, 0) if may_end and first == dealer and not aborted else (number, honba + 1)
    extra_wind_is_over = is_all_last(rules, number - 4)
    if may_end or extra_wind_is_over:
        return NONE, 0
    is_win = result == BY_RON or result == BY_TSUMO
    return with_next_dealer(number, rules.players), 0 if is_win else honba + 1


@compiled
def with_next_dealer(number: int, players: int) -> int:
    """The number of the round that follows when the deal passes on."""
    return number + 1 if number % 4 + 1 < players else number // 4 * 4 + 4


@compiled
def pay_leftover_sticks(scores: Array[int], sticks: int, players: int) -> None:
    """At the end of a game they go to first place."""
    scores[_first_place(scores, players)] += sticks * STICK


@compiled
def set_final_points(tenths: Array[int], rules: Rules, scores: Array[int], rounded: bool) -> None:
    """The results with uma and oka, in tenths of a point. First place gets what the others lose.

    Until January 2022 Tenhou `rounded` the scores to 1000 first.
    """
    first = _first_place(scores, rules.players)
    tenths[first] = 0
    for seat in range(rules.players):
        score, below = scores[seat], rank_of(scores, seat, rules.players) - 2
        if rounded:
            score = (abs(score) + 500) // 1000 * (1000 if score > 0 else -1000)
        if seat != first:
            tenths[seat] = (score - rules.par_score) // 100 + 10 * rules.uma[below]
            tenths[first] -= tenths[seat]


@compiled
def _first_place(scores: Array[int], players: int) -> int:
    seat = 0
    while rank_of(scores, seat, players) > 1:
        seat += 1
    return seat
