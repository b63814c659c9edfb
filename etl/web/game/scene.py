"""The table as the page may draw it. A hand that the person cannot see is not in here."""

from typing import Annotated

from etl.engine.state import (
    IN_HAND,
    MAX_RIVER,
    Board,
    Concealed,
    RoundState,
    Seat,
    in_riichi,
    is_furiten,
    seat_wind,
    unseen_copies,
)
from etl.engine.wins import riichi_yaku, score_wait
from etl.hand.score import HandValue
from etl.hand.shanten import TENPAI
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record, clear
from etl.mahjong.bits import has
from etl.mahjong.meld_layout import laid_tile
from etl.mahjong.melds import meld_size
from etl.mahjong.rules import rank_of
from etl.mahjong.tiles import KINDS, NONE, TILES, Indicators, add_indicator, dora_after, kind_of


class UsefulKind(Record):
    kind: int
    left: int  # the copies that the seat cannot see
    lacks_yaku: bool  # it is a wait, but a ron on it would have no yaku


class Outlook(Record):
    """How a hand that awaits a draw stands."""

    shanten: int
    furiten: bool
    left: int  # of all the useful kinds
    count: int
    items: Annotated[Array[UsefulKind], KINDS]


class LaidTile(Record):
    tile: int
    pose: int


class LaidMeld(Record):
    count: int
    items: Annotated[Array[LaidTile], 4]


class LaidMelds(Record):
    count: int
    items: Annotated[Array[LaidMeld], 4]


class RiverTile(Record):
    tile: int
    tsumogiri: bool
    riichi: bool
    called: bool


class River(Record):
    count: int
    items: Annotated[Array[RiverTile], MAX_RIVER]


class HeldTiles(Record):
    count: int
    items: Annotated[Array[int], 14]  # ascending, or all NONE


class SeatScene(Record):
    wind: int
    score: int
    rank: int
    riichi: bool
    kita: int
    melds: LaidMelds
    river: River
    held: HeldTiles  # without the drawn tile
    has_drawn: bool
    is_open: bool
    # Only if it is open:
    drawn: int
    outlook: Outlook


class Scene(Record):
    round_wind: int
    dealer: int
    honba: int
    sticks: int
    tiles_left: int
    actor: int
    indicators: Indicators
    dora: Indicators  # a tile of each kind that is dora
    count: int
    seats: Annotated[Array[SeatScene], 4]


@compiled
def describe_table(state: RoundState, open_seats: int, out: Scene) -> None:
    """`open_seats` is the mask of the seats whose hands may be seen."""
    board, players = state.board, state.board.rules.players
    clear(out)
    out.round_wind, out.dealer, out.actor = board.round_wind, board.dealer, board.actor
    out.honba, out.sticks, out.tiles_left = board.honba, board.sticks, board.tiles_left
    out.indicators, out.count = board.indicators, players
    for index in range(board.indicators.count):
        add_indicator(out.dora, 4 * dora_after(kind_of(board.indicators.tiles[index]), players))
    for seat in range(players):
        shown = out.seats[seat]
        shown.wind, shown.rank = seat_wind(board, seat), rank_of(board.scores, seat, players)
        shown.score, shown.is_open = board.scores[seat], has(open_seats, seat)
        _describe_public(board.seats[seat], shown)
        _describe_hand(state, seat, shown)


@compiled
def _describe_public(public: Seat, out: SeatScene) -> None:
    out.riichi, out.kita = in_riichi(public), public.melds.kita
    out.melds.count, out.river.count = public.melds.count, public.river_count
    for index in range(public.melds.count):
        lay_meld(public.melds.codes[index], out.melds.items[index])
    for index in range(public.river_count):
        item = out.river.items[index]
        item.tile, item.riichi = public.river[index], index + 1 == public.riichi_turn
        item.tsumogiri, item.called = has(public.tsumogiri, index), has(public.called, index)


@compiled
def lay_meld(code: int, out: LaidMeld) -> None:
    out.count = meld_size(code)
    for place in range(out.count):
        out.items[place].tile, out.items[place].pose = laid_tile(code, place)


@compiled
def _describe_hand(state: RoundState, seat: int, out: SeatScene) -> None:
    hand = state.hands[seat]
    out.has_drawn, out.drawn = hand.drawn != NONE, hand.drawn if out.is_open else NONE
    for tile in range(TILES):
        if state.place[tile] == IN_HAND + seat and tile != hand.drawn:
            out.held.items[out.held.count] = tile if out.is_open else NONE
            out.held.count += 1
    has_changed = not out.has_drawn or hand.shanten < hand.resting_shanten
    if out.is_open and hand.tile_count % 3 == 2 and has_changed:
        out.outlook.shanten = hand.shanten  # its useful kinds depend on the discard to come
    elif out.is_open:
        describe_outlook(state.board, seat, hand, state.score, out.outlook)


@compiled
def describe_outlook(
    board: Board, seat: int, hand: Concealed, scratch: HandValue, out: Outlook
) -> None:
    """Of a hand that holds a drawn tile, this tells how it stood before the draw."""
    out.shanten, out.furiten = hand.resting_shanten, is_furiten(board.seats[seat], hand)
    out.count = out.left = 0
    for kind in range(KINDS):
        if has(hand.ukeire_mask, kind):
            item = out.items[out.count]
            item.kind, item.left = kind, unseen_copies(board, hand, kind)
            item.lacks_yaku = out.shanten == TENPAI and _lacks_yaku(
                board, seat, hand, kind, scratch
            )
            out.count += 1
            out.left += item.left


@compiled
def _lacks_yaku(board: Board, seat: int, hand: Concealed, kind: int, scratch: HandValue) -> bool:
    if hand.drawn != NONE:
        hand.counts[kind_of(hand.drawn)] -= 1
    score_wait(board, seat, hand, kind, False, riichi_yaku(board, seat), scratch)
    if hand.drawn != NONE:
        hand.counts[kind_of(hand.drawn)] += 1
    return scratch.yaku == 0
