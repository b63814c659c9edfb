"""From what one seat sees to its observation. Nothing here is handed a hidden tile."""

from itertools import product
from types import SimpleNamespace
from typing import cast

import numpy as np
from numpy.typing import NDArray

from etl.encoding.layout import Planes, Scalars, SeatPlanes, SeatScalars, place_of
from etl.engine.legal import legal_discards
from etl.engine.move_rules import is_first_turn
from etl.engine.safety import genbutsu_of, safety_against
from etl.engine.state import (
    CALLED,
    DECLARED,
    DISCARDED,
    DRAWN,
    EXPOSED,
    Board,
    Concealed,
    Seat,
    dora_held,
    in_riichi,
    is_furiten,
    seat_wind,
    unseen_copies,
)
from etl.hand.discards import Discards, after_each_discard
from etl.hand.shanten import TENPAI
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array, Record, clear, copy_block, prefetch
from etl.mahjong.bits import count_bits, has, lowest, members
from etl.mahjong.events import ANKAN, CHI, PON
from etl.mahjong.labels import SUJI
from etl.mahjong.melds import meld_kind, meld_type
from etl.mahjong.rules import is_all_last, rank_of
from etl.mahjong.tiles import (
    ALL_KINDS,
    EAST,
    KINDS,
    NONE,
    NORTH,
    ONE_SUIT,
    TILES,
    dora_after,
    is_red,
    kind_of,
    kinds_in_play,
    red_face,
)

_POINTS = 50_000
_WORST = 1 << 16


def _suji_table() -> NDArray[np.uint8]:
    """A suit's nine cells of `suji`, by the number of players, the suit, and its genbutsu."""
    table = np.zeros((2, 3, ONE_SUIT + 1, 9), np.uint8)
    for players, suit, safe in product((3, 4), range(3), range(ONE_SUIT + 1)):
        seat = cast(Seat, SimpleNamespace(river_kinds=safe << 9 * suit, passed_in_riichi=0))
        for kind in members(kinds_in_play(players) & ONE_SUIT << 9 * suit):
            safety = safety_against(seat, kind, players)
            table[players - 3, suit, safe, kind % 9] = safety if safety <= SUJI else 0
    return table


_SUJI = _suji_table()
_BITS = np.array([[has(mask, rank) for rank in range(9)] for mask in range(ONE_SUIT + 1)], np.uint8)
_IS_RED = np.array([is_red(tile, True) for tile in range(TILES)], np.uint8)


class View(Record):
    """All that a seat can see."""

    seat: int
    board: Board
    hand: Concealed


@kernel
def encode(
    views: Array[View],
    chosen: Array[int],
    scratch_box: Array[Discards],
    planes: Array[Planes],
    scalars: Array[Scalars],
) -> None:
    """Row i of `planes` and `scalars` becomes the observation of `views[chosen[i]]`."""
    for row in range(len(chosen)):
        ahead = min(row + 1, len(chosen) - 1)
        prefetch(views[chosen[ahead]])
        encode_view(views[chosen[row]], scratch_box[0], planes[row], scalars[row], planes[ahead])


@compiled
def encode_view(
    view: View, scratch: Discards, planes: Planes, scalars: Scalars, next_planes: Planes
) -> None:
    """`next_planes` are seldom in the cache, so they are fetched bit by bit meanwhile."""
    board, players = view.board, view.board.rules.players
    clear(planes)
    clear(scalars)
    _draw_table(board, view.seat, planes)
    _draw_hand(board, view.hand, planes)
    if view.seat == board.actor:
        _draw_discards(board, view.hand, scratch, planes)
    _note_table(board, scalars)
    _note_hand(board, view.seat, view.hand, scalars)
    for other in range(players):
        place, public = place_of(other, view.seat, players) & 3, board.seats[other]
        prefetch(next_planes.seats[other])
        _draw_river(public, board.rules.red_fives, planes.seats[place])
        _draw_melds(public, planes.seats[place])
        _draw_safety(public, players, planes.seats[place])
        _note_seat(board, other, view.seat, scalars.seats[place])


@compiled
def _draw_table(board: Board, seat: int, out: Planes) -> None:
    for index in range(board.indicators.count):
        kind = kind_of(board.indicators.tiles[index])
        out.dora_indicators[kind] += 1
        out.dora[dora_after(kind, board.rules.players)] += 1
    _draw_mask(kinds_in_play(board.rules.players), out.in_play, 0)
    out.round_wind[EAST + board.round_wind] = 1
    out.seat_wind[EAST + seat_wind(board, seat)] = 1
    if seat != board.actor:
        out.offered[kind_of(board.offered)] = 1


@compiled
def _draw_hand(board: Board, hand: Concealed, out: Planes) -> None:
    for kind in range(KINDS):
        held = hand.counts[kind]
        out.unseen[kind] = unseen_copies(board, hand, kind)
        for copy in range(4):
            out.hand[copy * KINDS + kind] = held > copy
    _draw_reds(hand.reds, out.hand_red)
    if hand.drawn != NONE:
        out.drawn[kind_of(hand.drawn)] = 1
    if board.phase != CALLED:  # a call outdates `ukeire_mask`
        _draw_mask(hand.ukeire_mask, out.accepts, 0)


@compiled
def _draw_discards(board: Board, hand: Concealed, found: Discards, out: Planes) -> None:
    """The plane `unseen` must have been drawn."""
    kinds = _discard_kinds(board, hand)
    after_each_discard(hand.counts, kinds, board.rules.players, found)
    _draw_mask(kinds, out.can_discard, 0)
    ones = twos = fours = 0  # the binary digits of `unseen`, as masks
    for kind in range(KINDS):
        ones |= (out.unseen[kind] & 1) << kind
        twos |= (out.unseen[kind] >> 1 & 1) << kind
        fours |= (out.unseen[kind] >> 2) << kind
    river = board.seats[board.actor].river_kinds
    best, lowest_kinds, widest_kinds = _WORST, 0, 0
    while kinds:
        kind = lowest(kinds) & 63
        kinds &= kinds - 1
        shanten, mask = found.shanten[kind], found.ukeire_mask[kind]
        ukeire = (
            count_bits(mask & ones) + 2 * count_bits(mask & twos) + 4 * count_bits(mask & fours)
        )
        out.discard_shanten[kind], out.discard_ukeire[kind] = shanten, ukeire
        out.discard_furiten[kind] = (shanten == TENPAI) & (mask & (river | 1 << kind) != 0)
        cost = shanten << 8 | 255 - ukeire
        lowest_kinds = lowest_kinds * (shanten >= best >> 8) | (shanten <= best >> 8) << kind
        widest_kinds = widest_kinds * (cost >= best) | (cost <= best) << kind
        best = min(best, cost)
    _draw_mask(lowest_kinds, out.discard_lowest_shanten, 0)
    _draw_mask(widest_kinds, out.discard_widest_ukeire, 0)


@compiled
def _discard_kinds(board: Board, hand: Concealed) -> int:
    faces = legal_discards(board, hand)
    for five in (4, 13, 22):
        faces |= (faces >> red_face(five) & 1) << five
    return faces & ALL_KINDS


@compiled
def _draw_river(seat: Seat, red_fives: bool, out: SeatPlanes) -> None:
    # Each `&` shows the compiler that an index is not negative, which saves a test.
    tsumogiri, called = seat.tsumogiri, seat.called
    for index in range(seat.river_count):
        tile = seat.river[index] & 0xFF
        kind = kind_of(tile)
        copies = out.river[kind] & 7
        out.river[kind] = copies + 1
        out.river_turn[copies * KINDS + kind] = index + 1
        out.river_tsumogiri[copies * KINDS + kind] = has(tsumogiri, index)
        out.river_called[kind] += has(called, index)
        out.river_red[kind] |= _IS_RED[tile] * red_fives * (index + 1)
    if in_riichi(seat):
        out.riichi_tile[kind_of(seat.river[seat.riichi_turn - 1])] = seat.riichi_turn


@compiled
def _draw_melds(seat: Seat, out: SeatPlanes) -> None:
    melds = seat.melds
    copy_block(out.melded, 0, melds.counts, 0, KINDS)
    out.melded[NORTH] += melds.kita
    _draw_reds(melds.reds, out.melded_red)
    for index in range(melds.count):
        type_, kind = meld_type(melds.codes[index]), meld_kind(melds.codes[index])
        if type_ == CHI:
            out.chi[kind] += 1
        elif type_ == PON:
            out.pon[kind] = 1
        elif type_ == ANKAN:
            out.ankan[kind] = 1
        else:
            out.open_kan[kind] = 1


@compiled
def _draw_safety(seat: Seat, players: int, out: SeatPlanes) -> None:
    safe = genbutsu_of(seat)
    _draw_mask(safe, out.genbutsu, 0)
    for suit in range(3):
        copy_block(out.suji, 9 * suit, _SUJI[players - 3, suit, safe >> 9 * suit & ONE_SUIT], 0, 9)


@compiled
def _draw_mask(kinds: int, plane: Array[int], at: int) -> None:
    for suit in range(3):
        copy_block(plane, at + 9 * suit, _BITS[kinds >> 9 * suit & ONE_SUIT], 0, 9)
    copy_block(plane, at + EAST, _BITS[kinds >> EAST & ONE_SUIT], 0, KINDS - EAST)


@compiled
def _draw_reds(reds: int, plane: Array[int]) -> None:
    for five in (4, 13, 22):
        plane[five] = has(reds, five)


@compiled
def _note_table(board: Board, out: Scalars) -> None:
    out.three_players = board.rules.players == 3
    out.red_fives = board.rules.red_fives
    out.open_tanyao = board.rules.open_tanyao
    out.east_south = board.rules.winds == 2
    out.round_wind = board.round_wind / 4
    out.round_number = (board.dealer + 1) / 4
    out.is_all_last = is_all_last(board.rules, 4 * board.round_wind + board.dealer)
    out.honba = board.honba / 4
    out.riichi_sticks = board.sticks / 4
    out.tiles_left = board.tiles_left / 70
    out.kans = board.kans / 4
    out.after_draw = board.phase == DRAWN
    out.after_call = board.phase == CALLED
    out.after_riichi = board.phase == DECLARED
    out.discard_offered = board.phase == DISCARDED
    out.meld_offered = board.phase == EXPOSED or board.fresh_ankan


@compiled
def _note_hand(board: Board, seat: int, hand: Concealed, out: Scalars) -> None:
    own_turn = seat == board.actor
    out.first_turn = is_first_turn(board, seat)
    out.shanten = hand.shanten / 6
    out.dora_count = dora_held(board, seat, hand) / 4
    out.furiten = board.phase != CALLED and is_furiten(board.seats[seat], hand)
    out.tile_is_red = is_red(hand.drawn if own_turn else board.offered, board.rules.red_fives)
    out.replacement = own_turn and board.replacing


@compiled
def _note_seat(board: Board, other: int, seat: int, out: SeatScalars) -> None:
    public, players, scores = board.seats[other], board.rules.players, board.scores
    out.present = 1
    out.score = scores[other] / _POINTS
    out.lead = (scores[other] - scores[seat]) / _POINTS
    # With a constant number of players, the comparisons need no loop.
    out.rank = (rank_of(scores, other, 4) if players == 4 else rank_of(scores, other, 3)) / 4
    out.wind = seat_wind(board, other) / 4
    out.is_dealer = other == board.dealer
    out.is_actor = other == board.actor
    out.turns = public.river_count / 20
    out.in_riichi = in_riichi(public)
    out.double_riichi = public.double_riichi
    out.ippatsu = public.ippatsu
    out.open_melds = public.melds.open_count / 4
    out.kita = public.melds.kita / 4
    liable = 0
    for fed in range(4):
        liable |= board.seats[fed].pao_by
    out.is_liable = has(liable, other)
