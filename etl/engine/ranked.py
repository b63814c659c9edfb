"""What a ranked Tenhou game must keep to, beyond what the tracker enforces move by move.

Many logs carry no date, so wherever Tenhou has changed a rule, either version passes.
"""

from etl.engine.checks import BetweenRoundsError, RunningScores
from etl.engine.endings import ending_after_discard, nagashi_seats, seats_shown
from etl.engine.flow import next_round, pay_exhaustive_draw, set_final_points
from etl.engine.move_rules import can_riichi
from etl.engine.state import DISCARDED, IllegalMoveError, RoundState
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import count_bits, has
from etl.mahjong.events import (
    DRAW,
    EXHAUSTIVE,
    NAGASHI,
    RIICHI,
    Event,
    LoggedNoWin,
    Round,
    Scores,
)
from etl.mahjong.rules import MAX_KANS, Rules, apply_rule_set, set_rules
from etl.mahjong.sites import TENHOU, TENHOU_2009
from etl.mahjong.tiles import NONE


class Course(Record):
    """What may follow the round just played."""

    may_end: bool
    number: int  # NONE if the game must end
    honba: int
    rules: Rules  # scratch
    expected: Scores  # scratch


@compiled
def check_ranked_start(course: Course, round_: Round, is_first: bool) -> None:
    if round_.after_gap:
        return
    if not is_first:
        if course.number == NONE:
            raise BetweenRoundsError("the game goes on after it must have ended")
        if round_.number != course.number or round_.honba != course.honba:
            raise BetweenRoundsError("this is not the round that must follow the last one")
        return
    set_rules(course.rules, round_.rule_bits)
    is_fresh = round_.number == 0 and round_.honba == 0 and round_.sticks == 0
    for seat in range(course.rules.players):
        is_fresh &= round_.scores[seat] == course.rules.start_score
    if not is_fresh:
        raise BetweenRoundsError("a ranked game starts at East 1, with the starting scores")


@compiled
def check_ranked_move(state: RoundState, event: Event) -> None:
    """Call this before applying the event."""
    board = state.board
    if event.type == RIICHI and not can_riichi(board, state.hands[board.actor]):
        raise IllegalMoveError("this seat cannot declare riichi")
    # Only four discards, four sticks or four kans can abort a round, and this test is quick.
    first_lap = board.tiles_left == board.rules.live_tiles - 4
    is_suspect = first_lap or board.sticks >= 4 or board.kans == MAX_KANS
    is_next_turn = event.type == DRAW and board.phase == DISCARDED and board.tiles_left > 0
    if is_suspect and is_next_turn and ending_after_discard(state) != NONE:
        raise IllegalMoveError("play goes on after the round must have been aborted")


@compiled
def check_ranked_win(state: RoundState) -> None:
    """Call this once the win is scored in `state.score`."""
    if state.score.yaku == 0:
        raise IllegalMoveError("the hand has no yaku")
    if count_bits(state.board.winners) == 3 and not state.board.rules.triple_ron_pays:
        raise IllegalMoveError("three rons abort the round")


@compiled
def check_ranked_no_win(
    course: Course, state: RoundState, result: int, shown: int, no_win: LoggedNoWin
) -> None:
    board = state.board
    for seat in range(4):
        course.expected[seat] = 0
    if result <= NAGASHI:
        if shown & ~seats_shown(state, result):
            raise IllegalMoveError("a hand that is not tenpai is shown as tenpai")
        nagashi = nagashi_seats(board) if result == NAGASHI else 0
        pay_exhaustive_draw(course.expected, board.rules, board.dealer, shown, nagashi)
    for seat in range(board.rules.players):
        if no_win.settlement.deltas[seat] != course.expected[seat]:
            raise IllegalMoveError("the payments are not those of this draw")


@compiled
def follow_round(
    course: Course, state: RoundState, round_: Round, shown: int, running: RunningScores
) -> None:
    """Call this when a round is over. `shown` is the mask of the hands shown at a draw."""
    board, rules, scores = state.board, course.rules, running.scores
    number, honba, result = round_.number, round_.honba, round_.result
    successful = board.winners | shown
    set_rules(rules, round_.rule_bits)
    course.may_end = False
    for winds in range(1, 3):  # real logs go about with the wrong length in their type
        rules.winds = winds
        course.number, course.honba = next_round(rules, number, honba, result, successful, scores)
        course.may_end |= course.number == NONE
    # Until June 2010 a leading dealer who was only tenpai in the last round had to play on.
    if course.number == NONE and EXHAUSTIVE <= result <= NAGASHI and has(shown, board.dealer):
        course.number, course.honba = number, honba + 1
        for seat in range(rules.players):
            if scores[seat] < 0:
                course.number = NONE


@compiled
def check_ranked_end(
    course: Course, rule_bits: int, scores: Array[int], points: Array[float]
) -> None:
    if not course.may_end:
        raise BetweenRoundsError("the game ends before its last round")
    set_rules(course.rules, rule_bits)
    for attempt in range(4):
        apply_rule_set(course.rules, TENHOU if attempt < 2 else TENHOU_2009)
        set_final_points(course.expected, course.rules, scores, attempt % 2 == 1)
        same = True
        for seat in range(course.rules.players):
            same &= abs(10 * points[seat] - course.expected[seat]) < 0.01
        if same:
            return
    raise BetweenRoundsError("the final points do not follow from the final scores")
