"""What a log would say at the end of a round, worked out from the table."""

import numpy as np

from etl.engine.state import IN_HAND, Board, RoundState
from etl.engine.wins import pao_seat
from etl.hand.points import win_points
from etl.hand.score import HandValue, listed_han
from etl.jit.compiler import compiled
from etl.mahjong.events import LoggedWin, ShownHand
from etl.mahjong.tiles import TILES
from etl.mahjong.yaku import LISTING_ORDER, URA_ID

_LISTING_ORDER = np.array(LISTING_ORDER)


@compiled
def show_hand(state: RoundState, seat: int, winning_tile: int, out: ShownHand) -> None:
    for tile in range(TILES):
        if state.place[tile] == IN_HAND + seat or tile == winning_tile:
            out.tiles[out.count] = tile
            out.count += 1


@compiled
def list_figures(board: Board, seat: int, score: HandValue, win: LoggedWin) -> None:
    """Set the yaku, fu, limit, points and liable seat of a win that has just been scored."""
    for yaku_id in _LISTING_ORDER:
        han = listed_han(score, yaku_id)
        if han != 0 or (yaku_id == URA_ID and win.ura.count > 0 and score.han > 0):
            win.yaku[win.yaku_count], win.han[win.yaku_count] = yaku_id, han
            win.yaku_count += 1
    win.fu, win.limit, win.pao_seat = score.fu, score.limit, pao_seat(board, seat)
    is_dealer, tsumo = seat == board.dealer, seat == board.actor
    win.points = win_points(score.basic, is_dealer, tsumo, board.rules.players)
