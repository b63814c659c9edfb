"""Advice for a seat at the table, from what it can see."""

from etl.engine.state import Board, Concealed, seat_wind, unseen_copies
from etl.hand.advice import MAX_DRAWS, Search, Slot, solve
from etl.jit.compiler import compiled
from etl.jit.records import Array
from etl.mahjong.tiles import KINDS


@compiled
def advise_turn(
    board: Board, hand: Concealed, search: Search, slots: Array[Slot], figures: Array[float]
) -> None:
    """Answer for the actor's discards. `search.count` is 0 where `solve` has to give up."""
    question, seat = search.question, board.actor
    question.unseen = 0
    for kind in range(KINDS):
        left = unseen_copies(board, hand, kind)
        question.counts[kind], question.copies[kind] = hand.counts[kind], hand.counts[kind] + left
        question.unseen += left
    question.reds, question.melds = hand.reds, board.seats[seat].melds
    question.barred, question.indicators = board.barred, board.indicators
    question.players, question.open_tanyao = board.rules.players, board.rules.open_tanyao
    question.seat_wind, question.round_wind = seat_wind(board, seat), board.round_wind
    question.draws = min(board.tiles_left // board.rules.players, MAX_DRAWS)
    solve(search, slots, figures)
