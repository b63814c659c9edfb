"""The end of a rebuilt round. What the log says is kept, and the rest is worked out."""

from etl.engine.endings import can_end, ending_after_discard, nagashi_seats, seats_shown
from etl.engine.flow import pay_exhaustive_draw
from etl.engine.move_rules import is_first_turn
from etl.engine.results import list_figures, show_hand
from etl.engine.state import DRAWN, FACE_UP, IllegalMoveError, in_riichi, seat_wind
from etl.engine.wins import count_ura, is_first_win, settle_with_ura, sticks_won
from etl.formats.reconstruct.draft import (
    DELTAS,
    NO_AMOUNTS,
    GameDraft,
    SketchedEnding,
    SketchedRound,
    accept_riichi,
    begin_event,
    play_event,
    unseen_tile,
)
from etl.formats.reconstruct.sketch import ROUND_WIND_YAKU, SEAT_WIND_YAKU, UNSAID
from etl.jit.compiler import compiled
from etl.jit.records import Array
from etl.mahjong.bits import has, lowest
from etl.mahjong.events import (
    BY_ENGINE,
    BY_RON,
    BY_TSUMO,
    EXHAUSTIVE,
    NAGASHI,
    NINE_TERMINALS,
    NO_WIN,
    RON,
    TRIPLE_RON,
    TSUMO,
    Event,
    LoggedNoWin,
    LoggedWin,
    Round,
    Settlement,
)
from etl.mahjong.melds import kita_code
from etl.mahjong.rules import STICK
from etl.mahjong.tiles import NONE, NORTH, add_indicator, kind_of, kind_of_face
from etl.mahjong.yaku import ROUND_EAST, SEAT_EAST

_MOST_URA = 12  # with riichi that makes 13 han, and more pay no more


@compiled
def end_with_win(
    draft: GameDraft,
    given: SketchedRound,
    said: SketchedEnding,
    round_: Round,
    events: Array[Event],
    win: LoggedWin,
) -> None:
    state, board, seat = draft.state, draft.state.board, said.winner
    tsumo = said.from_seat == seat or (said.from_seat == NONE and board.phase == DRAWN)
    event = begin_event(draft, events, TSUMO if tsumo else RON, seat, NONE)
    event.tile = state.hands[seat].drawn if tsumo else board.offered
    if not tsumo:
        event.from_seat = board.actor if said.from_seat == NONE else said.from_seat
    is_dealt = given.dealt_fourteen != 0 and tsumo and is_first_turn(board, seat)
    if said.face != NONE and kind_of_face(said.face) != kind_of(event.tile) and not is_dealt:
        raise IllegalMoveError("the log names another winning tile")
    play_event(draft, event)
    draft.event_count -= 1  # what follows is still this event's fault
    _show_winner(draft, given, seat, event.tile, win)
    _read_payments(draft, given, said, win.settlement)
    _score(draft, said, win)
    _pay(draft, win.settlement, board.winners, 0)
    round_.result = BY_TSUMO if tsumo else BY_RON
    draft.event_count += 1
    draft.win_count += 1


@compiled
def _show_winner(
    draft: GameDraft, given: SketchedRound, seat: int, tile: int, win: LoggedWin
) -> None:
    state, board = draft.state, draft.state.board
    show_hand(state, seat, tile, win.hand)
    melds = board.seats[seat].melds
    win.meld_count = melds.count + melds.kita
    for index in range(win.meld_count):
        win.melds[index] = melds.codes[index] if index < melds.count else kita_code(4 * NORTH)
    for index in range(board.indicators.count):
        add_indicator(win.dora, board.indicators.tiles[index])
        if in_riichi(board.seats[seat]) and index < given.ura.count:
            if index == draft.ura.count:
                add_indicator(draft.ura, unseen_tile(state, given.ura.tiles[index]))
                state.place[draft.ura.tiles[index]] = FACE_UP
            add_indicator(win.ura, draft.ura.tiles[index])


@compiled
def _read_payments(
    draft: GameDraft, given: SketchedRound, said: SketchedEnding, out: Settlement
) -> None:
    board, seat = draft.state.board, said.winner
    for other in range(board.rules.players):
        out.before[other] = board.scores[other] if is_first_win(board) else draft.scores[other]
    _set_deltas(said, out, board.rules.players)
    if said.amounts_are == DELTAS:
        # Converters leave out the sticks, or add that of a ronned riichi, which nobody paid.
        # The scores that follow show whether this mends them rightly.
        total = out.deltas[0] + out.deltas[1] + out.deltas[2] + out.deltas[3]
        if total == 0 or (board.stick_due and total == sticks_won(board) + STICK):
            out.deltas[seat] += sticks_won(board) - total
    elif said.amounts_are != NO_AMOUNTS and given.ending_count > 1:
        # The scores may be those after all the rons on this tile.
        for other in range(board.rules.players):
            if other != seat:
                out.deltas[other] = 0
        out.deltas[board.actor] = sticks_won(board) - out.deltas[seat]


@compiled
def _set_deltas(said: SketchedEnding, out: Settlement, players: int) -> None:
    for seat in range(players if said.amounts_are != NO_AMOUNTS else 0):
        before = 0 if said.amounts_are == DELTAS else out.before[seat]
        out.deltas[seat] = said.amounts[seat] - before


@compiled
def _score(draft: GameDraft, said: SketchedEnding, win: LoggedWin) -> None:
    """If ura indicators are missing, take the least count of ura that explains the payments."""
    state, board, seat, deltas = draft.state, draft.state.board, said.winner, win.settlement.deltas
    shown_ura = count_ura(board, seat, state.hands[seat], win.ura)
    is_ours = _pays_alike(draft, seat, shown_ura, deltas)
    lacks_ura = in_riichi(board.seats[seat]) and win.ura.count < board.indicators.count
    win.ura_missing = lacks_ura and state.score.yakuman == 0
    if said.amounts_are == NO_AMOUNTS:
        if state.score.yaku == 0:
            raise IllegalMoveError("the hand has no yaku")
        for other in range(4):
            deltas[other] = draft.ours[other]
        is_ours = True
    extra = 0
    while win.ura_missing and not is_ours and extra <= _MOST_URA:
        extra += 1  # the last try is with none again
        is_ours = _pays_alike(draft, seat, shown_ura + extra % (_MOST_URA + 1), deltas)
    list_figures(board, seat, state.score, win)
    if not is_ours:
        draft.odd_payments += 1
        win.points = max(win.points + deltas[seat] - draft.ours[seat], 0)
    _keep_logged_figures(draft, said, win)


@compiled
def _pays_alike(draft: GameDraft, seat: int, ura: int, deltas: Array[int]) -> bool:
    state = draft.state
    settle_with_ura(state.board, seat, state.hands[seat], ura, state.score, draft.ours)
    return _are_equal(draft.ours, deltas)


@compiled
def _are_equal(some: Array[int], others: Array[int]) -> bool:
    same = True
    for seat in range(4):
        same &= some[seat] == others[seat]
    return same


@compiled
def _keep_logged_figures(draft: GameDraft, said: SketchedEnding, win: LoggedWin) -> None:
    board = draft.state.board
    if said.yaku_count == 0:
        win.scored_by = BY_ENGINE
        return
    win.yaku_count = said.yaku_count
    for index in range(said.yaku_count):
        yaku = said.yaku[index]
        if yaku == SEAT_WIND_YAKU:
            yaku = lowest(SEAT_EAST) + seat_wind(board, said.winner)
        elif yaku == ROUND_WIND_YAKU:
            yaku = lowest(ROUND_EAST) + board.round_wind
        win.yaku[index], win.han[index] = yaku, said.han[index]
    win.fu = win.fu if said.fu == NONE else said.fu
    win.points = win.points if said.points == NONE else said.points
    win.limit = win.limit if said.limit == NONE else said.limit
    win.pao_seat = win.pao_seat if said.pao_seat == UNSAID else said.pao_seat


@compiled
def end_without_win(
    draft: GameDraft, said: SketchedEnding, round_: Round, events: Array[Event], no_win: LoggedNoWin
) -> None:
    state, board, settlement = draft.state, draft.state.board, no_win.settlement
    result = _kind_of_draw(draft, said) if said.result == NONE else said.result
    if result != TRIPLE_RON:
        accept_riichi(draft, events)
    event = begin_event(draft, events, NO_WIN, NONE, NONE)
    if result == NONE or not can_end(state, result):
        raise IllegalMoveError("the round cannot end in this way here")
    for seat in range(board.rules.players):
        settlement.before[seat] = board.scores[seat]
    _set_deltas(said, settlement, board.rules.players)
    shown = seats_shown(state, result) if said.tenpai == NONE or result > NAGASHI else said.tenpai
    if result <= NAGASHI:
        result = _settle_draw(draft, said, result, shown, settlement)
    if result == EXHAUSTIVE:
        shown = _seats_paid(settlement) or shown
    for seat in range(board.rules.players):
        if has(shown, seat):
            show_hand(state, seat, NONE, no_win.hands[seat])
    _pay(draft, settlement, shown, board.sticks)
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
def _settle_draw(
    draft: GameDraft, said: SketchedEnding, result: int, shown: int, out: Settlement
) -> int:
    """Returns the result. Only the payments tell whether a nagashi counted."""
    board = draft.state.board
    nagashi = nagashi_seats(board)
    if said.amounts_are == NO_AMOUNTS:
        paid = nagashi if result == NAGASHI else 0
        pay_exhaustive_draw(out.deltas, board.rules, board.dealer, shown, paid)
        return result
    for seat in range(4):
        draft.ours[seat] = 0
    pay_exhaustive_draw(draft.ours, board.rules, board.dealer, shown, 0)
    is_nagashi = nagashi != 0 and not _are_equal(draft.ours, out.deltas)
    return NAGASHI if is_nagashi or said.result == NAGASHI else EXHAUSTIVE


@compiled
def _seats_paid(settlement: Settlement) -> int:
    seats = 0
    for seat in range(4):
        seats |= (1 if settlement.deltas[seat] > 0 else 0) << seat
    return seats


@compiled
def _pay(draft: GameDraft, settlement: Settlement, successful: int, sticks: int) -> None:
    for seat in range(4):
        draft.scores[seat] = settlement.before[seat] + settlement.deltas[seat]
    draft.successful, draft.sticks = successful, sticks
