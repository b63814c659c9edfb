"""What the ends of a round are worth to a seat, given the scores and the rounds left."""

import numpy as np

from etl.engine.state import Board
from etl.hand.points import pay_win
from etl.jit.compiler import compiled
from etl.mahjong.rules import STICK
from etl.mahjong.tiles import NONE
from etl.players.expert.thoughts import TOP_HAN, Thoughts
from etl.players.expert.weights import Weights

FIRST_OVER_LAST = 30_000.0
"""The worth of ending first, against ending last. It makes an early point worth about one."""

_BASIC_POINTS = np.array(  # by han, at 30 fu
    [120, 240, 480, 960, 1920, 2000, 3000, 3000, 4000, 4000, 4000, 6000, 6000, 8000, 8000, 8000]
)
_SPREAD = np.sqrt(np.arange(40) / 4 + 0.02)  # by the quarters of a round that are left
_TSUMO_SHARE = 0.4  # of wins


@compiled
def weigh_standings(board: Board, seat: int, weights: Weights, thoughts: Thoughts) -> None:
    """Needs the opponents read first, since folding is worth what their wins would leave."""
    total = chances = 0.0
    for other in range(thoughts.players):
        if other != seat:
            rival = thoughts.opponents[other]
            chance = 0.25 + rival.tenpai
            total += chance * _after_win(board, seat, other, NONE, rival.han, weights, thoughts)
            chances += chance
    thoughts.folding = total / chances

    for other in range(4):
        thoughts.deltas[other] = 2000 if other == seat else 0
    richer = _standing(board, seat, 2, weights, thoughts)
    thoughts.deltas[seat] = -2000
    thoughts.point = (richer - _standing(board, seat, 2, weights, thoughts)) / 4000

    deal = weights.dealership if seat == board.dealer else 0.0
    thoughts.tenpai_at_draw = (weights.draw_swing + deal) * thoughts.point
    for han in range(TOP_HAN + 2):
        if han > 0 and _BASIC_POINTS[han] == _BASIC_POINTS[han - 1]:
            thoughts.exact_win[han] = thoughts.exact_win[han - 1]
        else:
            worth = _after_win(board, seat, seat, NONE, float(han), weights, thoughts)
            # Even a win that settles a poor place is no worse than another's.
            least = weights.raw_points * _BASIC_POINTS[han]
            thoughts.exact_win[han] = max(worth - thoughts.folding + deal * thoughts.point, least)
    for han in range(TOP_HAN + 2):
        around = thoughts.exact_win[max(han - 1, 0)] + thoughts.exact_win[min(han + 1, TOP_HAN)]
        thoughts.rough_win[han] = 0.6 * thoughts.exact_win[han] + 0.2 * around


@compiled
def deal_in_cost(
    board: Board, seat: int, winner: int, han: float, weights: Weights, thoughts: Thoughts
) -> float:
    worth = _after_win(board, seat, winner, seat, han, weights, thoughts)
    return max(thoughts.folding - worth, 1000 * weights.raw_points)


@compiled
def _after_win(
    board: Board,
    seat: int,
    winner: int,
    payer: int,
    han: float,
    weights: Weights,
    thoughts: Thoughts,
) -> float:
    """The seat's standing after a win. With no `payer`: a tsumo, or a ron from anyone else."""
    players, whole = thoughts.players, min(int(han), TOP_HAN)
    basic = _BASIC_POINTS[whole]
    basic += int((_BASIC_POINTS[whole + 1] - basic) * min(han - whole, 1.0))
    quarters = (3 if winner == board.dealer else 0) + (0 if winner == seat else 1)
    ron_share = (1 - _TSUMO_SHARE) / (players - (1 if winner == seat else 2))
    total = 0.0
    for loser in range(NONE, players):
        if loser == payer if payer != NONE else loser != winner and loser != seat:
            for other in range(4):
                thoughts.deltas[other] = board.sticks * STICK if other == winner else 0
            pay_win(thoughts.deltas, basic, winner, loser, NONE, board.dealer, board.honba, players)
            share = 1.0 if payer != NONE else _TSUMO_SHARE if loser == NONE else ron_share
            total += share * _standing(board, seat, quarters, weights, thoughts)
    return total


@compiled
def _standing(
    board: Board, seat: int, quarters: int, weights: Weights, thoughts: Thoughts
) -> float:
    """The worth of the scores plus `deltas`. `quarters` of a round add to what is left to play."""
    players, deltas = thoughts.players, thoughts.deltas
    rounds_left = max((board.rules.winds - board.round_wind) * players - board.dealer - 1, 0)
    spread = weights.swing * _SPREAD[4 * rounds_left + quarters]
    own, beaten = board.scores[seat] + deltas[seat], 0.0
    for other in range(players):
        if other != seat:
            beaten += _logistic((own - board.scores[other] - deltas[other]) / spread)
    return FIRST_OVER_LAST * beaten / (players - 1) + weights.raw_points * deltas[seat]


@compiled
def _logistic(value: float) -> float:
    """Close to it, without `exp`, which WebAssembly lacks."""
    odds = 1.0 + abs(value) / 16
    for _ in range(4):
        odds *= odds
    return (odds if value > 0 else 1.0) / (1.0 + odds)
