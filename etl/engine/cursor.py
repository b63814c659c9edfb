"""Where in the wall each dealt, drawn or turned tile lies.

A wall is in the order of use: the deal, the live draws, then the dead wall, whose last tiles
are the replacements and whose indicators come before them.
"""

from etl.jit.compiler import compiled
from etl.jit.records import Record, clear
from etl.mahjong.events import DAIMINKAN, DEAL, DORA, DRAW, KITA, Round
from etl.mahjong.rules import HAND_SIZE, players_of, wall_size
from etl.mahjong.tiles import NONE


class WallCursor(Record):
    players: int
    dealer: int
    taken: int  # dealt and drawn from the live wall; after the deal, the place of the next draw
    replacements: int
    indicators: int
    replacing: bool  # the next draw is from the dead wall


@compiled
def start_cursor(cursor: WallCursor, round_: Round) -> None:
    clear(cursor)
    cursor.players, cursor.dealer = players_of(round_.rule_bits), round_.number % 4


@compiled
def follow_event(cursor: WallCursor, type_: int, seat: int) -> int:
    """Call this for each event of a round. Returns the place of the tile it takes, or NONE."""
    if type_ == DORA:
        cursor.indicators += 1
        return _indicator_place(cursor.players, cursor.indicators - 1)
    if type_ == DRAW and cursor.replacing:
        cursor.replacing = False
        cursor.replacements += 1
        return wall_size(cursor.players) - 1 - ((cursor.replacements - 1) ^ 1)
    if type_ == DRAW or type_ == DEAL:
        place = cursor.taken if type_ == DRAW else _deal_place(cursor, seat)
        cursor.taken += 1
        return place
    cursor.replacing = DAIMINKAN <= type_ <= KITA
    return NONE


@compiled
def ura_place(players: int, index: int) -> int:
    return _indicator_place(players, index) + 1


@compiled
def _indicator_place(players: int, index: int) -> int:
    replacements = 4 if players == 4 else 8
    return wall_size(players) - 2 - replacements - 2 * index


@compiled
def _deal_place(cursor: WallCursor, seat: int) -> int:
    """Events give one whole hand after another, but seats take four tiles thrice, then one."""
    index, wind = cursor.taken % HAND_SIZE, (seat - cursor.dealer) % cursor.players
    if index == HAND_SIZE - 1:
        return index * cursor.players + wind
    return (index // 4 * cursor.players + wind) * 4 + index % 4
