"""The record of one round as it is played: its events, and what the log says at its end."""

from typing import Annotated

from etl.engine.cursor import ura_place
from etl.engine.endings import nagashi_seats, seats_shown
from etl.engine.flow import pay_exhaustive_draw
from etl.engine.results import list_figures, show_hand
from etl.engine.state import MAX_EVENTS, RoundState, in_riichi
from etl.engine.wins import settle_win
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import has
from etl.mahjong.events import (
    CHI,
    KAKAN,
    KITA,
    NAGASHI,
    PON,
    Event,
    LoggedNoWin,
    LoggedWin,
    Round,
)
from etl.mahjong.melds import find_pon, kakan_code, meld_kind
from etl.mahjong.tiles import NONE, add_indicator


class RoundRecord(Record):
    start: Round  # with its result; `end_event` counts the events so far
    events: Annotated[Array[Event], MAX_EVENTS]
    win_count: int
    wins: Annotated[Array[LoggedWin], 2]
    no_win: LoggedNoWin
    shown_seats: int  # the mask of those that show their hand in `no_win`


@compiled
def record_no_win(state: RoundState, result: int, record: RoundRecord) -> None:
    """Call this before applying the event."""
    board, settlement = state.board, record.no_win.settlement
    record.start.result, record.shown_seats = result, seats_shown(state, result)
    for seat in range(board.rules.players):
        settlement.before[seat] = board.scores[seat]
        if has(record.shown_seats, seat):
            show_hand(state, seat, NONE, record.no_win.hands[seat])
    if result <= NAGASHI:
        tenpai, nagashi = record.shown_seats, nagashi_seats(board)
        pay_exhaustive_draw(settlement.deltas, board.rules, board.dealer, tenpai, nagashi)


@compiled
def record_win(
    state: RoundState, seat: int, tile: int, wall: Array[int], record: RoundRecord
) -> None:
    """Call this after applying the event."""
    board, score, win = state.board, state.score, record.wins[record.win_count]
    players = board.rules.players
    show_hand(state, seat, tile, win.hand)
    _list_melds(state, record, seat, win)
    for index in range(board.indicators.count):
        add_indicator(win.dora, board.indicators.tiles[index])
        if in_riichi(board.seats[seat]):
            add_indicator(win.ura, wall[ura_place(players, index)])
    settle_win(board, seat, state.hands[seat], win.ura, score, win.settlement.deltas)
    for other in range(players):
        earlier = record.wins[0].settlement.deltas[other] if record.win_count else 0
        win.settlement.before[other] = board.scores[other] + earlier
    list_figures(board, seat, score, win)
    record.win_count += 1


@compiled
def _list_melds(state: RoundState, record: RoundRecord, seat: int, win: LoggedWin) -> None:
    """Newest first. A kakan stands where its pon did."""
    melds = state.board.seats[seat].melds
    for index in range(record.start.end_event - 1, -1, -1):
        event = record.events[index]
        if event.seat == seat and CHI <= event.type <= KITA and event.type != KAKAN:
            grew = event.type == PON and find_pon(melds, meld_kind(event.meld)) == NONE
            win.melds[win.meld_count] = kakan_code(event.meld) if grew else event.meld
            win.meld_count += 1
