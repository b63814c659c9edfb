"""The end of a rebuilt round that nobody won: its kind, its payments, and the hands shown."""

from etl.engine.endings import can_end, ending_after_discard, nagashi_seats, seats_shown
from etl.engine.flow import pay_exhaustive_draw
from etl.engine.results import show_hand
from etl.engine.state import DRAWN, IllegalMoveError, in_riichi
from etl.formats.reconstruct.draft import (
    DELTAS,
    NO_AMOUNTS,
    GameDraft,
    SketchedEnding,
    accept_riichi,
    begin_event,
    is_paid_as_ours,
    pay,
    play_event,
    set_deltas,
)
from etl.jit.compiler import compiled
from etl.jit.records import Array
from etl.mahjong.bits import has
from etl.mahjong.events import (
    EXHAUSTIVE,
    NAGASHI,
    NINE_TERMINALS,
    NO_WIN,
    PENALTY,
    TRIPLE_RON,
    Event,
    LoggedNoWin,
    Round,
)
from etl.mahjong.tiles import NONE

_POOL_OF_FOUR = 3000  # some games of three keep it


@compiled
def end_without_win(
    draft: GameDraft, said: SketchedEnding, round_: Round, events: Array[Event], no_win: LoggedNoWin
) -> None:
    state, board, settlement = draft.state, draft.state.board, no_win.settlement
    result = _kind_of_draw(draft, said) if said.result == NONE else said.result
    if result != TRIPLE_RON and (result != PENALTY or draft.stick_was_taken):
        accept_riichi(draft, events)
    event = begin_event(draft, events, NO_WIN, NONE, NONE)
    if not can_end(state, result):
        raise IllegalMoveError("the round cannot end in this way here")
    for seat in range(board.rules.players):
        settlement.before[seat] = board.scores[seat]
    set_deltas(said, settlement, board.rules.players)
    shown = seats_shown(state, result)
    if result <= NAGASHI and said.tenpai != NONE:
        shown &= said.tenpai
    if result != PENALTY:
        result, shown = _settle(draft, said, result, shown, settlement.deltas)
    for seat in range(board.rules.players):
        if has(shown, seat):
            show_hand(state, seat, NONE, no_win.hands[seat])
    pay(draft, settlement, shown, board.sticks)
    round_.result = result
    play_event(draft, event)
    draft.no_win_count += 1


@compiled
def _kind_of_draw(draft: GameDraft, said: SketchedEnding) -> int:
    state, board = draft.state, draft.state.board
    if board.phase == DRAWN:
        return NINE_TERMINALS
    result = ending_after_discard(state)
    if result == NONE:
        return TRIPLE_RON
    # The last discard of a round may also have met three rons. Then nothing is paid.
    is_unpaid = not (board.stick_due and draft.stick_was_taken)
    for seat in range(board.rules.players if said.amounts_are != NO_AMOUNTS else 0):
        is_unpaid &= said.amounts[seat] == (0 if said.amounts_are == DELTAS else board.scores[seat])
    is_all_tenpai = result <= NAGASHI and seats_shown(state, result) == 0b1111
    may_abort = not board.rules.triple_ron_pays and can_end(state, TRIPLE_RON)
    return TRIPLE_RON if is_unpaid and may_abort and not is_all_tenpai else result


@compiled
def _settle(
    draft: GameDraft, said: SketchedEnding, result: int, shown: int, deltas: Array[int]
) -> tuple[int, int]:
    """Check the log's payments, or put those of the hands in their place.

    Returns the result and the seats that show their hand, both of which the payments decide.
    """
    board = draft.state.board
    is_stale = said.repeats_last != 0 and said.borne_out == 0
    if said.amounts_are != NO_AMOUNTS and not is_stale:
        if result <= NAGASHI and _seats_paid(deltas, _POOL_OF_FOUR) & nagashi_seats(board):
            return NAGASHI, shown
        declared = _declaration_behind(draft, result, deltas)
        if declared != NONE and said.result != NAGASHI:
            return (EXHAUSTIVE, declared) if result <= NAGASHI else (result, shown)
        if not said.repeats_last:
            raise IllegalMoveError("the payments are not those of this draw")
    _pay_draw(draft, result, shown, nagashi_seats(board) if result == NAGASHI else 0)
    for seat in range(4):
        deltas[seat] = draft.ours[seat]
    return result, shown


@compiled
def _declaration_behind(draft: GameDraft, result: int, deltas: Array[int]) -> int:
    """The seats whose declaring tenpai gives these payments, or NONE if no seats' can.

    A hand in tenpai may be declared noten, unless it is in riichi.
    """
    board, players = draft.state.board, draft.state.board.rules.players
    tenpai = seats_shown(draft.state, result) if result <= NAGASHI else 0
    declared = _seats_paid(deltas, 0) or (tenpai if tenpai == (1 << players) - 1 else 0)
    for seat in range(players):
        if has(tenpai & ~declared, seat) and in_riichi(board.seats[seat]):
            return NONE
    _pay_draw(draft, result, declared, 0)
    if not is_paid_as_ours(draft, deltas):
        usual, board.rules.noten_pool = board.rules.noten_pool, _POOL_OF_FOUR
        _pay_draw(draft, result, declared, 0)
        board.rules.noten_pool = usual
    return declared if declared & ~tenpai == 0 and is_paid_as_ours(draft, deltas) else NONE


@compiled
def _pay_draw(draft: GameDraft, result: int, tenpai: int, nagashi: int) -> None:
    """Set `draft.ours`."""
    board = draft.state.board
    for seat in range(4):
        draft.ours[seat] = 0
    if result <= NAGASHI:
        pay_exhaustive_draw(draft.ours, board.rules, board.dealer, tenpai, nagashi)


@compiled
def _seats_paid(deltas: Array[int], more_than: int) -> int:
    seats = 0
    for seat in range(4):
        seats |= (1 if deltas[seat] > more_than else 0) << seat
    return seats
