"""Columns that are read straight off the board: a tile's facts, and a seat's standing."""

import numpy as np

from etl.engine.state import Board, seat_wind
from etl.hand.yaku import yakuhai_han
from etl.jit.compiler import compiled
from etl.mahjong.bits import has
from etl.mahjong.labels import CLASS_OF_KIND
from etl.mahjong.rules import rank_of
from etl.mahjong.tiles import NONE, dora_after, kind_of
from etl.tables.registry import Candidates, PlayerRounds, Turns

_CLASS_OF_KIND = np.array(CLASS_OF_KIND, np.int8)


@compiled
def visible_dora_of(board: Board) -> int:
    """A mask of kinds."""
    kinds = 0
    for index in range(board.indicators.count):
        kinds |= 1 << dora_after(kind_of(board.indicators.tiles[index]), board.rules.players)
    return kinds


@compiled
def set_tile_facts(row: Turns | Candidates, board: Board, seat: int, kind: int) -> None:
    """Call this while the tile is still in the seat's hand."""
    row.is_dora = has(visible_dora_of(board), kind)
    row.tile_class = _CLASS_OF_KIND[kind]
    row.is_yakuhai = yakuhai_han(kind, seat_wind(board, seat), board.round_wind) > 0
    row.copies_seen = board.face_up[kind]


@compiled
def set_standing(row: PlayerRounds, board: Board, seat: int) -> None:
    """Call this at the deal."""
    rank = rank_of(board.scores, seat, board.rules.players)
    row.seat_wind = seat_wind(board, seat)
    row.gap_above = row.gap_below = NONE
    for other in range(board.rules.players):
        places_below = rank_of(board.scores, other, board.rules.players) - rank
        if places_below == -1:
            row.gap_above = board.scores[other] - board.scores[seat]
        elif places_below == 1:
            row.gap_below = board.scores[seat] - board.scores[other]
