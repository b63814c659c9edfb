"""The referee. It deals, plays the moves on the tracker, and pauses whenever a seat has a choice.

A caller loops on `advance`, and answers each choice with `submit`. All is in the `Match`, so a
game can wait for a model, a person or a CPU player for as long as it takes.
"""

from etl.engine.claims import outranks
from etl.engine.cursor import follow_event, start_cursor
from etl.engine.endings import ending_after_discard, rons_abort
from etl.engine.flow import next_round, pay_leftover_sticks, set_final_points
from etl.engine.legal import list_claims, list_own_actions
from etl.engine.moves import event_of
from etl.engine.state import DISCARDED, DRAWING, ENDED, EXPOSED, IllegalMoveError
from etl.engine.tracker import apply_event, start_round
from etl.jit.compiler import compiled
from etl.jit.records import clear
from etl.mahjong.actions import DO_NINE_TERMINALS, DO_PASS, DO_RON, DO_TSUMO, includes
from etl.mahjong.bits import count_bits, has
from etl.mahjong.events import (
    BY_RON,
    BY_TSUMO,
    DAIMINKAN,
    DEAL,
    DORA,
    DRAW,
    KAKAN,
    NINE_TERMINALS,
    NO_WIN,
    RIICHI_ACCEPTED,
    TRIPLE_RON,
)
from etl.mahjong.rules import HAND_SIZE
from etl.mahjong.tiles import FACES, NONE
from etl.players.player import next_random
from etl.referee.match import CHOOSING, GAME_OVER, NEEDS_WALL, PLAYING, ROUND_OVER, Match, wall_of
from etl.referee.record import record_no_win, record_win


@compiled
def advance(match: Match) -> int:
    """Play on to the next pause, and return the status. Forced moves are played unasked."""
    board = match.state.board
    if match.status == ROUND_OVER:
        match.status = GAME_OVER if match.upcoming.number == NONE else NEEDS_WALL
    if match.status == NEEDS_WALL and match.walls_added > match.round_index + 1:
        _deal(match)
    while match.status == PLAYING:
        if board.phase == ENDED:
            _finish_round(match)
        elif board.phase == DRAWING:
            _draw(match, board.actor)
        elif _is_offering(match) and match.seats_asked == board.rules.players - 1:
            _settle_claims(match)
        else:
            _ask(match)
    return match.status


@compiled
def submit(match: Match, action: int) -> None:
    """Play the choice of `match.seat`. One that is not legal raises, and changes nothing."""
    if match.status != CHOOSING:
        raise IllegalMoveError("no seat has a choice now")
    if not includes(match.legal, action):
        raise IllegalMoveError("the action is not legal")
    match.status = PLAYING
    _answer(match, action)


@compiled
def _is_offering(match: Match) -> bool:
    return match.state.board.phase == DISCARDED or match.state.board.phase == EXPOSED


@compiled
def _ask(match: Match) -> None:
    state, board = match.state, match.state.board
    if _is_offering(match):
        match.seat = (board.actor + 1 + match.seats_asked) % board.rules.players
        list_claims(board, match.seat, state.hands[match.seat], state.score, match.legal)
    else:
        match.seat = board.actor
        list_own_actions(board, state.hands[match.seat], state.score, match.legal)
        for _ in range(16):  # past the numbers that the last choice drew
            match.random_state = next_random(match.random_state)
    if match.legal.count > 1:
        match.status = CHOOSING
    elif match.legal.count == 0:
        match.seats_asked += 1
    else:
        _answer(match, match.legal.ids[0])


@compiled
def _answer(match: Match, action: int) -> None:
    if _is_offering(match):  # it only counts once every seat has answered
        match.seats_asked += 1
        match.ron_seats |= (1 if action == DO_RON else 0) << match.seat
        if outranks(action, match.best_claim):
            match.best_claim, match.best_claimant = action, match.seat
    elif action == DO_NINE_TERMINALS:
        _end_without_win(match, NINE_TERMINALS)
    else:
        if action < FACES and match.state.indicators_owed:
            _play_event(match, DORA, NONE, NONE, 0, NONE)
        _play_action(match, match.seat, action)


@compiled
def _settle_claims(match: Match) -> None:
    board, claim = match.state.board, match.best_claim
    actor, players = board.actor, board.rules.players
    match.seats_asked, match.best_claim = 0, DO_PASS
    if rons_abort(count_bits(match.ron_seats)):
        _end_without_win(match, TRIPLE_RON)
        return
    if claim != DO_RON and board.stick_due:
        _play_event(match, RIICHI_ACCEPTED, actor, NONE, 0, NONE)
    if claim != DO_PASS:
        claimants = match.ron_seats | 1 << match.best_claimant
        for step in range(1, players):
            if has(claimants, (actor + step) % players):
                _play_action(match, (actor + step) % players, claim)
        return
    result = ending_after_discard(match.state)
    if result != NONE:
        _end_without_win(match, result)
    else:
        _draw(match, actor if board.phase == EXPOSED else (actor + 1) % players)


@compiled
def _deal(match: Match) -> None:
    match.status, match.ron_seats, match.best_claim = PLAYING, 0, DO_PASS
    match.round_index += 1
    clear(match.record)
    match.record.start = match.upcoming
    start_round(match.state, match.upcoming)
    start_cursor(match.cursor, match.upcoming)
    for index in range(match.state.board.rules.players * HAND_SIZE):
        _play_event(match, DEAL, index // HAND_SIZE, NONE, 0, NONE)
    _play_event(match, DORA, NONE, NONE, 0, NONE)


@compiled
def _draw(match: Match, seat: int) -> None:
    # Only the indicator of an open kan just made waits for the discard.
    last = match.record.events[match.record.start.end_event - 1].type
    while match.state.indicators_owed > (1 if last == DAIMINKAN or last == KAKAN else 0):
        _play_event(match, DORA, NONE, NONE, 0, NONE)
    _play_event(match, DRAW, seat, NONE, 0, NONE)


@compiled
def _play_action(match: Match, seat: int, action: int) -> None:
    type_, _, tile, meld, from_seat = event_of(match.state, seat, action)
    if action < FACES and match.picked != NONE:
        tile, match.picked = match.picked, NONE
    _play_event(match, type_, seat, tile, meld, from_seat)
    if action == DO_TSUMO or action == DO_RON:
        match.record.start.result = BY_TSUMO if action == DO_TSUMO else BY_RON
        record_win(match.state, seat, tile, wall_of(match).tiles, match.record)


@compiled
def _end_without_win(match: Match, result: int) -> None:
    record_no_win(match.state, result, match.record)
    _play_event(match, NO_WIN, NONE, NONE, 0, NONE)


@compiled
def _play_event(match: Match, type_: int, seat: int, tile: int, meld: int, from_seat: int) -> None:
    """A deal, a draw and an indicator get their tile here, from the wall."""
    place = follow_event(match.cursor, type_, seat)
    event = match.record.events[match.record.start.end_event]
    match.record.start.end_event += 1
    event.type, event.seat, event.meld, event.from_seat = type_, seat, meld, from_seat
    event.tile = tile
    if place != NONE:
        event.tile = wall_of(match).tiles[place]
    apply_event(match.state, event)


@compiled
def _finish_round(match: Match) -> None:
    board, record, upcoming = match.state.board, match.record, match.upcoming
    last = (
        record.wins[record.win_count - 1].settlement
        if record.win_count
        else record.no_win.settlement
    )
    for seat in range(board.rules.players):
        upcoming.scores[seat] = last.before[seat] + last.deltas[seat]
    upcoming.sticks = 0 if record.win_count else board.sticks
    successful = board.winners if record.win_count else record.shown_seats
    upcoming.number, upcoming.honba = next_round(
        board.rules, upcoming.number, board.honba, record.start.result, successful, upcoming.scores
    )
    match.status = ROUND_OVER
    if upcoming.number == NONE:
        for seat in range(board.rules.players):
            match.final_scores[seat] = upcoming.scores[seat]
        pay_leftover_sticks(match.final_scores, upcoming.sticks, board.rules.players)
        set_final_points(match.final_tenths, board.rules, match.final_scores, False)
