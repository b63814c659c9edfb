"""The kernel of a conversion: it replays one game, checks it, and fills the default tables."""

import struct
from datetime import datetime
from typing import Annotated, Any

import numpy as np

from etl.engine.checks import (
    BetweenRoundsError,
    RunningScores,
    check_end,
    check_no_win,
    check_no_win_tiles,
    check_start,
    check_win_payments,
    check_win_tiles,
)
from etl.engine.endings import count_possible_rons
from etl.engine.ranked import (
    Course,
    check_ranked_end,
    check_ranked_move,
    check_ranked_no_win,
    check_ranked_start,
    check_ranked_win,
    follow_round,
)
from etl.engine.refusals import illegal_move
from etl.engine.state import DEALING, ENDED, IllegalMoveError, RoundState
from etl.engine.tracker import apply_event, start_round
from etl.errors import LogError
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array, Record, boxed, new, new_array
from etl.mahjong.events import (
    BY_RON,
    CHI,
    DISCARD,
    KITA,
    NO_WIN,
    RON,
    TSUMO,
    Event,
    Game,
    LoggedNoWin,
    LoggedWin,
    Round,
    Scores,
)
from etl.mahjong.rules import room_of
from etl.mahjong.sites import ranked_rules_held, rule_set_of
from etl.tables.buffers import RowBuffers
from etl.tables.play_rows import (
    Notes,
    add_call_row,
    add_event_row,
    begin_turn_row,
    finish_turn_row,
    start_notes,
)
from etl.tables.round_rows import add_win_rows, begin_round_rows, finish_round_rows


class Terms(Record):
    """What the kernel must know of a game besides its arrays."""

    trusted: int
    strict: int  # the checks of `engine.ranked` apply
    complete: int
    final_scores: Scores
    final_points: Annotated[Array[float], 4]


_TERMS = struct.Struct("7q4d")


class FillState(Record):
    terms: Terms  # first, where `Replayer` writes it
    course: Course
    state: RoundState
    running: RunningScores
    notes: Notes
    unverified_wins: int


class Replayer:
    """Checks one game after another, and adds its rows to the default buffers."""

    def __init__(self, buffers: RowBuffers) -> None:
        self._buffers, self._replay = buffers, new(FillState)
        self._boxes = boxed(self._replay), boxed(buffers)
        self._bytes = np.asarray(self._boxes[0]).view(np.uint8).data

    def compile(self) -> None:
        """Make sure that the kernel is in the disk cache."""
        if not fill_default_tables.is_cached:
            _TERMS.pack_into(self._bytes, 0, *[0] * 11)
            play = new_array(Round, 0), new_array(Event, 0)
            claims = new_array(LoggedWin, 0), new_array(LoggedNoWin, 0)
            fill_default_tables(*play, *claims, *self._boxes)

    def fill(self, game: Game, started_at: datetime | None) -> int:
        """Returns how many wins are not verified. Also sets the rules in `game.rounds`.

        Raises LogError for an illegal game. The caller then takes back the rows that it left.
        """
        rounds = game.rounds
        ranked = ranked_rules_held(room_of(game.rule_bits, game.lobby), started_at)
        rounds["ranked"] = ranked
        if rule_set := rule_set_of(game.site, started_at):
            rounds["rule_set"] = rule_set
        finals: list[Any] = [0] * 8
        for seat, player in enumerate(game.players if game.complete else ()):
            finals[seat], finals[4 + seat] = player.final_score, player.final_points or 0.0
        strict = ranked and not game.trusted
        _TERMS.pack_into(self._bytes, 0, game.trusted, strict, game.complete, *finals)
        try:
            return fill_default_tables(rounds, game.events, game.wins, game.no_wins, *self._boxes)
        except IllegalMoveError as error:
            raise self._refusal(game, error) from None

    def _refusal(self, game: Game, error: IllegalMoveError) -> LogError:
        round_index, event_index = int(self._buffers.round_index), int(self._buffers.event_index)
        round_, event = game.rounds[round_index], None
        index = round_["first_event"] + event_index
        if index < round_["end_event"] and not isinstance(error, BetweenRoundsError):
            event = game.events[index]
        return illegal_move(str(error), round_index, event_index, event, game.log_format == "mjlog")

    def may_lack_a_ron(self, game: Game) -> bool:
        """Whether the mjlog just filled may have been cut off between two rons on one tile."""
        if game.complete or game.log_format != "mjlog" or game.rounds[-1]["result"] != BY_RON:
            return False
        state = self._replay.state
        return count_possible_rons(state) > int(state.board.winners).bit_count()


@kernel
def fill_default_tables(
    rounds: Array[Round],
    events: Array[Event],
    wins: Array[LoggedWin],
    no_wins: Array[LoggedNoWin],
    replay_box: Array[FillState],
    buffers_box: Array[RowBuffers],
) -> int:
    """Returns how many wins are not verified.

    Raises IllegalMoveError, and `buffers` then says at which round and event.
    """
    replay, buffers = replay_box[0], buffers_box[0]
    state, running, notes = replay.state, replay.running, replay.notes
    terms, course, strict = replay.terms, replay.course, replay.terms.strict != 0
    next_win = next_no_win = replay.unverified_wins = 0
    for round_index in range(len(rounds)):
        round_ = rounds[round_index]
        buffers.round_index, buffers.event_index = round_index, 0
        check_start(running, round_, round_index == 0)
        if strict:
            check_ranked_start(course, round_, round_index == 0)
        start_round(state, round_)
        start_notes(notes, buffers)
        shown = 0
        for index in range(round_.first_event, round_.end_event):
            event = events[index]
            if event.type == NO_WIN:
                shown = _check_no_win(replay, round_.result, no_wins[next_no_win])
                next_no_win += 1
            elif strict:
                check_ranked_move(state, event)
            _play(state, round_, event, notes, buffers)
            if event.type == TSUMO or event.type == RON:
                if not terms.trusted:
                    check_win_tiles(state, event, wins[next_win])
                check_win_payments(state.board, wins[next_win], running)
                add_win_rows(state, event, wins[next_win], running, notes, buffers)
                if strict:
                    check_ranked_win(state)
                replay.unverified_wins += not buffers.wins.rows[buffers.wins.count - 1].verified
                next_win += 1
            buffers.event_index += 1
        if state.board.phase != ENDED:
            raise IllegalMoveError("the round has no result")
        finish_round_rows(state, round_.result, shown, running, notes, buffers)
        follow_round(course, state, round_, shown, running)
    if terms.complete:
        buffers.event_index -= 1
        check_end(running, terms.final_scores, state.board.rules.players)
        if strict:
            check_ranked_end(course, rounds[0].rule_bits, terms.final_scores, terms.final_points)
    return replay.unverified_wins


@compiled
def _check_no_win(replay: FillState, result: int, no_win: LoggedNoWin) -> int:
    if not replay.terms.trusted:
        check_no_win_tiles(replay.state, no_win)
    shown = check_no_win(replay.state, result, no_win, replay.running)
    if replay.terms.strict:
        check_ranked_no_win(replay.course, replay.state, result, shown, no_win)
    return shown


@compiled
def _play(
    state: RoundState, round_: Round, event: Event, notes: Notes, buffers: RowBuffers
) -> None:
    was_dealing = state.board.phase == DEALING
    shanten_before = state.hands[max(event.seat, 0)].shanten
    if event.type == DISCARD:
        begin_turn_row(state, event, notes, buffers)
    apply_event(state, event)
    add_event_row(event, buffers)
    if event.type == DISCARD:
        finish_turn_row(state, event.seat, notes, buffers)
    elif CHI <= event.type <= KITA:
        add_call_row(state, event, shanten_before, notes, buffers)
    elif was_dealing and state.board.phase != DEALING:
        begin_round_rows(state, round_, buffers)
