"""What a log claims at the end of a round, held against the replay."""

from etl.engine.endings import can_end
from etl.engine.flow import pay_leftover_sticks
from etl.engine.state import (
    IN_HAND,
    IN_WALL,
    Board,
    IllegalMoveError,
    RoundState,
)
from etl.engine.wins import is_first_win, pao_seat, settle_win, sticks_won
from etl.hand.points import win_points
from etl.hand.score import listed_han
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.events import (
    KITA,
    Event,
    LoggedNoWin,
    LoggedWin,
    Round,
    Scores,
    Settlement,
    ShownHand,
)
from etl.mahjong.melds import meld_type
from etl.mahjong.tiles import NONE
from etl.mahjong.yaku import YAKU_NAMES

_YAKU_IDS = len(YAKU_NAMES)


class BetweenRoundsError(IllegalMoveError):
    """A round does not follow from the last, or the end from the game. No event is to blame."""


class RunningScores(Record):
    """The points of a game, as they go from round to round."""

    scores: Scores
    sticks: int
    expected: Scores  # scratch


@compiled
def check_start(running: RunningScores, round_: Round, is_first: bool) -> None:
    if is_first or round_.after_gap:  # lobbies choose their own start
        for seat in range(4):
            running.scores[seat] = round_.scores[seat]
        running.sticks = round_.sticks
    for seat in range(4):
        if round_.scores[seat] != running.scores[seat]:
            raise BetweenRoundsError("the scores are not those that the last round left")
    if round_.sticks != running.sticks:
        raise BetweenRoundsError("the riichi sticks are not those that the last round left")


@compiled
def check_end(running: RunningScores, final_scores: Array[int], players: int) -> None:
    """Logs give the final scores with the leftover sticks or without."""
    for attempt in range(2):
        same = True
        for seat in range(players):
            same &= final_scores[seat] == running.scores[seat]
        if same:
            return
        if attempt == 0:
            pay_leftover_sticks(running.scores, running.sticks, players)
    raise BetweenRoundsError("the final scores are not those that the last round left")


@compiled
def check_win_payments(board: Board, win: LoggedWin, running: RunningScores) -> None:
    """Call this after applying the event."""
    _settle(board, win.settlement, running, sticks_won(board), is_first_win(board))
    running.sticks = 0


@compiled
def check_win_tiles(state: RoundState, event: Event, win: LoggedWin) -> None:
    """Call this after applying the event."""
    board = state.board
    _check_shown(state, event.seat, win.hand, event.tile)
    melds = board.seats[event.seat].melds
    matched = kita = 0
    for shown in range(win.meld_count):
        kita += meld_type(win.melds[shown]) == KITA
        for index in range(melds.count):
            matched |= (1 if melds.codes[index] == win.melds[shown] else 0) << index
    all_matched = matched == (1 << melds.count) - 1 and win.meld_count == melds.count + kita
    if not all_matched or kita != melds.kita:
        raise IllegalMoveError("the melds shown are not the melds that were called")
    same = win.dora.count == board.indicators.count
    for index in range(win.dora.count):
        same &= win.dora.tiles[index] == board.indicators.tiles[index]
    if not same:
        raise IllegalMoveError("the indicators shown are not those that were turned")
    for index in range(win.ura.count):
        if state.place[win.ura.tiles[index]] != IN_WALL:
            raise IllegalMoveError("an ura indicator has already been seen")


@compiled
def check_no_win(
    state: RoundState, result: int, no_win: LoggedNoWin, running: RunningScores
) -> int:
    """Call this before applying the event. Returns the mask of the seats that show a hand."""
    board = state.board
    if not can_end(state, result):
        raise IllegalMoveError("the round cannot end in this way here")
    shown = 0
    for seat in range(board.rules.players):
        shown |= (1 if no_win.hands[seat].count else 0) << seat
    _settle(board, no_win.settlement, running, 0, True)
    running.sticks = board.sticks
    return shown


@compiled
def check_no_win_tiles(state: RoundState, no_win: LoggedNoWin) -> None:
    for seat in range(state.board.rules.players):
        if no_win.hands[seat].count:
            _check_shown(state, seat, no_win.hands[seat], NONE)


@compiled
def _check_shown(state: RoundState, seat: int, shown: ShownHand, winning_tile: int) -> None:
    same = shown.count == state.hands[seat].tile_count
    for index in range(shown.count):
        tile = shown.tiles[index]
        same &= state.place[tile] == IN_HAND + seat or tile == winning_tile
        same &= index == 0 or tile > shown.tiles[index - 1]
    if not same:
        raise IllegalMoveError("the hand shown is not the hand that was played")


@compiled
def _settle(
    board: Board, settlement: Settlement, running: RunningScores, income: int, first: bool
) -> None:
    for seat in range(board.rules.players):
        if settlement.before[seat] != (board.scores[seat] if first else running.scores[seat]):
            raise IllegalMoveError("the scores before the payment are wrong")
        running.scores[seat] = settlement.before[seat] + settlement.deltas[seat]
        income -= settlement.deltas[seat]
    if income != 0:
        raise IllegalMoveError("the score changes do not add up")


@compiled
def is_verified(state: RoundState, seat: int, win: LoggedWin, running: RunningScores) -> bool:
    """Whether our own scoring of a win gives the log's yaku, han, fu, points and payments."""
    board, score = state.board, state.score
    settle_win(board, seat, state.hands[seat], win.ura, score, running.expected)
    points = win_points(score.basic, seat == board.dealer, seat == board.actor, board.rules.players)
    same = score.fu == win.fu and score.limit == win.limit and points == win.points
    same &= pao_seat(board, seat) == win.pao_seat and not win.ura_missing and not win.other_han
    for other in range(4):
        same &= running.expected[other] == win.settlement.deltas[other]
    for yaku_id in range(_YAKU_IDS):
        logged = 0
        for index in range(win.yaku_count):
            logged += win.han[index] if win.yaku[index] == yaku_id else 0
        same &= logged == listed_han(score, yaku_id)
    return same
