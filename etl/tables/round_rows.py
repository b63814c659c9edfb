"""The rows of a round's start and end: `rounds`, `player_rounds`, `wins` and `yaku`."""

from etl.engine.checks import RunningScores, is_verified
from etl.engine.endings import nagashi_seats
from etl.engine.state import Board, RoundState, dora_held, in_riichi, waits_of
from etl.hand.readings import wait_shape_of
from etl.hand.score import count_yakuman
from etl.jit.compiler import compiled
from etl.mahjong.bits import count_bits, has
from etl.mahjong.events import (
    BY_RON,
    BY_TSUMO,
    EXHAUSTIVE,
    NAGASHI,
    TSUMO,
    Event,
    LoggedWin,
    Round,
)
from etl.mahjong.labels import (
    ABORTED,
    BYSTANDER,
    DEALT_IN,
    DRAW_NOTEN,
    DRAW_TENPAI,
    LOST_TO_TSUMO,
    MADE_NAGASHI,
    WON_BY_RON,
    WON_BY_TSUMO,
)
from etl.mahjong.rules import all_last_or_none, rank_of
from etl.mahjong.tiles import NONE, face_of, kind_of
from etl.mahjong.yaku import DORA_ID, LIMIT_NAMES, RED_ID, URA_ID
from etl.tables.buffers import RowBuffers, add_row
from etl.tables.facts import set_standing
from etl.tables.play_rows import Notes
from etl.tables.registry import Wins
from etl.tables.text import write_indicators, write_set

_YAKUMAN = LIMIT_NAMES.index("yakuman")


@compiled
def begin_round_rows(state: RoundState, round_: Round, buffers: RowBuffers) -> None:
    """Call this once the hands are dealt and the first indicator is turned."""
    board = state.board
    row = add_row(buffers.rounds, buffers.round_index)
    row.round_wind = board.round_wind
    row.round_number = board.dealer + 1
    row.honba = board.honba
    row.riichi_sticks = board.sticks
    row.dealer = board.dealer
    row.ura_indicators = NONE
    row.is_all_last = all_last_or_none(board.rules, round_.number)
    row.result = round_.result
    for seat in range(board.rules.players):
        hand = state.hands[seat]
        player = add_row(buffers.player_rounds, buffers.round_index)
        player.seat = seat
        player.is_dealer = seat == board.dealer
        player.start_hand = write_set(buffers.text, hand.counts, hand.reds)
        player.start_shanten = hand.shanten
        player.start_dora = dora_held(board, seat, hand)
        player.start_score = board.scores[seat]
        player.start_rank = rank_of(board.scores, seat, board.rules.players)
        player.win_points = player.deal_in_points = NONE
        set_standing(player, board, seat)


@compiled
def add_win_rows(
    state: RoundState,
    event: Event,
    win: LoggedWin,
    running: RunningScores,
    notes: Notes,
    buffers: RowBuffers,
) -> None:
    board, seat, hand = state.board, event.seat, state.hands[event.seat]
    row = add_row(buffers.wins, buffers.round_index)
    row.seat = seat
    row.from_seat = event.from_seat
    row.is_tsumo = event.type == TSUMO
    row.turn = board.seats[seat].river_count + 1
    row.tile = face_of(event.tile, board.rules.red_fives)
    row.hand = write_set(buffers.text, hand.counts, hand.reds)
    row.melds = notes.seats[seat].melds
    hand.counts[kind_of(event.tile)] -= 1
    row.wait_shape = wait_shape_of(hand.counts, waits_of(hand), state.score.readings)
    hand.counts[kind_of(event.tile)] += 1
    row.fu = win.fu
    row.points = win.points
    row.limit_name = win.limit - 1
    row.pao_seat = win.pao_seat
    row.scored_by = win.scored_by
    row.verified = is_verified(state, seat, win, running)
    deltas = win.settlement.deltas
    row.delta_0, row.delta_1, row.delta_2 = deltas[0], deltas[1], deltas[2]
    row.delta_3 = deltas[3] if board.rules.players == 4 else NONE
    if win.ura.count:
        ura = write_indicators(buffers.text, win.ura, board.rules.red_fives)
        buffers.rounds.rows[buffers.rounds.count - 1].ura_indicators = ura
    _add_yaku_rows(row, win, board.rules.double_yakuman, buffers)
    first_player = buffers.player_rounds.count - board.rules.players
    buffers.player_rounds.rows[first_player + seat].win_points = win.points
    if event.type != TSUMO:
        loser = buffers.player_rounds.rows[first_player + event.from_seat]
        loser.deal_in_points = max(loser.deal_in_points, 0) + win.points


@compiled
def _add_yaku_rows(row: Wins, win: LoggedWin, double_yakuman: int, buffers: RowBuffers) -> None:
    """It also adds them up, in the win's row."""
    row.han, row.yakuman = win.other_han, 1 if win.other_han == NONE else 0
    row.dora = row.ura = row.red = 0
    for index in range(win.yaku_count):
        yaku_id, han = win.yaku[index], win.han[index]
        if han == 0:
            continue
        listed = add_row(buffers.yaku, buffers.round_index)
        listed.seat = row.seat
        listed.yaku_id = listed.yaku = yaku_id
        listed.han = han
        row.han = NONE if han == NONE else row.han + han
        row.yakuman += count_yakuman(1 << yaku_id, double_yakuman) if han == NONE else 0
        row.dora += han if yaku_id == DORA_ID else 0
        row.ura += han if yaku_id == URA_ID else 0
        row.red += han if yaku_id == RED_ID else 0
    if row.limit_name == _YAKUMAN:
        row.yakuman = max(row.yakuman, 1)
    if win.ura_unknown:
        row.han = row.ura = NONE


@compiled
def finish_round_rows(
    state: RoundState,
    result: int,
    shown: int,
    running: RunningScores,
    notes: Notes,
    buffers: RowBuffers,
) -> None:
    """Add the hindsight. `shown` is the mask of the seats that showed their hand at a draw."""
    board = state.board
    row = buffers.rounds.rows[buffers.rounds.count - 1]
    row.dora_indicators = write_indicators(buffers.text, board.indicators, board.rules.red_fives)
    row.num_winners = count_bits(board.winners)
    first_player = buffers.player_rounds.count - board.rules.players
    turns = 0
    for seat in range(board.rules.players):
        public, hand = board.seats[seat], state.hands[seat]
        turns += public.river_count
        player = buffers.player_rounds.rows[first_player + seat]
        player.first_tenpai_turn = notes.seats[seat].first_tenpai_turn
        player.riichi = in_riichi(public)
        player.riichi_turn = public.riichi_turn if in_riichi(public) else NONE
        player.open_melds = public.melds.open_count
        player.kita = public.melds.kita
        player.end_hand = write_set(buffers.text, hand.counts, hand.reds)
        player.end_shanten = hand.shanten
        player.won = has(board.winners, seat)
        player.outcome = _outcome(board, seat, result, shown)
        player.dealt_in = player.outcome == DEALT_IN
        player.score_delta = running.scores[seat] - player.start_score
    for index in range(buffers.turns.count - turns, buffers.turns.count):
        turn = buffers.turns.rows[index]
        player = buffers.player_rounds.rows[first_player + turn.seat]
        turn.called = has(board.seats[turn.seat].called, turn.turn - 1)
        turn.dealt_in = result == BY_RON and turn.discard_id == board.offered
        turn.outcome = player.outcome
        turn.score_delta = player.score_delta


@compiled
def _outcome(board: Board, seat: int, result: int, shown: int) -> int:
    won = has(board.winners, seat)
    if result == BY_TSUMO:
        return WON_BY_TSUMO if won else LOST_TO_TSUMO
    if result == BY_RON:
        return WON_BY_RON if won else DEALT_IN if seat == board.actor else BYSTANDER
    if result == NAGASHI and has(nagashi_seats(board), seat):
        return MADE_NAGASHI
    if result == NAGASHI or result == EXHAUSTIVE:
        return DRAW_TENPAI if has(shown, seat) else DRAW_NOTEN
    return ABORTED
