"""The kernel that fills the optional tables of play. It compiles only on request."""

from typing import Annotated

from etl.engine.candidates import CandidateList, count_good_ukeire, weigh_turn
from etl.engine.decisions import DecisionList, find_decisions
from etl.engine.move_rules import count_riichi
from etl.engine.safety import kabe_of, points_of_ron
from etl.engine.state import RoundState, dora_held, in_riichi, unseen_copies, waits_of
from etl.engine.tracker import apply_event, start_round
from etl.engine.wins import riichi_yaku, score_wait
from etl.hand.points import ron_points, win_points
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array, Record
from etl.mahjong.bits import has
from etl.mahjong.events import CHI, DISCARD, KAKAN, KITA, RON, Event, Round
from etl.mahjong.tiles import KINDS, NONE, face_of, kind_of_face
from etl.mahjong.yaku import DOUBLE_RIICHI, RIICHI_YAKU
from etl.tables.buffers import RowBuffers, add_row
from etl.tables.facts import set_tile_facts
from etl.tables.opponent_rows import (
    OpponentNotes,
    add_opponent_rows,
    mark_ronned,
    note_passed,
    start_opponent_notes,
)
from etl.tables.text import write_actions, write_melds, write_set


class OptionalFillState(Record):
    with_waits: bool
    with_candidates: bool
    with_decisions: bool
    with_opponents: bool
    state: RoundState
    candidates: CandidateList
    decisions: DecisionList
    opponents: OpponentNotes
    melds: Annotated[Array[int], 4]  # the span of each seat's


@kernel
def fill_optional_tables(
    rounds: Array[Round],
    events: Array[Event],
    replay_box: Array[OptionalFillState],
    buffers_box: Array[RowBuffers],
) -> None:
    """Replay a game that is known to be legal."""
    replay, buffers = replay_box[0], buffers_box[0]
    state = replay.state
    for round_index in range(len(rounds)):
        round_ = rounds[round_index]
        start_round(state, round_)
        start_opponent_notes(replay.opponents, buffers)
        for seat in range(4):
            replay.melds[seat] = NONE
        for index in range(round_.first_event, round_.end_event):
            event = events[index]
            buffers.round_index, buffers.event_index = round_index, index - round_.first_event
            if event.type == DISCARD and replay.with_candidates:
                _add_candidate_rows(state, event, replay.candidates, buffers)
            apply_event(state, event)
            if event.type == DISCARD:
                _after_discard(replay, event, buffers)
            elif CHI <= event.type <= KITA:
                melds = state.board.seats[event.seat].melds
                red_fives = state.board.rules.red_fives
                replay.melds[event.seat] = write_melds(buffers.text, melds, red_fives)
                if event.type == KAKAN or event.type == KITA:
                    note_passed(event, replay.opponents)
            elif event.type == RON and replay.with_opponents:
                mark_ronned(event, state.board.rules.players, replay.opponents, buffers)
            if replay.with_decisions:
                find_decisions(state, round_, events, index, replay.decisions)
                _add_decision_rows(state, replay.decisions, replay.melds, buffers)


@compiled
def _after_discard(replay: OptionalFillState, event: Event, buffers: RowBuffers) -> None:
    if replay.with_candidates:
        _mark_deal_ins(replay.state, replay.candidates.count, buffers)
    if replay.with_decisions:  # the last of them is the one that chose this discard
        chosen = buffers.decisions.rows[buffers.decisions.count - 1]
        chosen.discard_event_index = buffers.event_index
    if replay.with_waits:
        _add_wait_rows(replay.state, event.seat, buffers)
    if replay.with_opponents:
        add_opponent_rows(replay.state, event, replay.melds, replay.opponents, buffers)


@compiled
def _add_candidate_rows(
    state: RoundState, event: Event, found: CandidateList, buffers: RowBuffers
) -> None:
    board, hand = state.board, state.hands[event.seat]
    weigh_turn(board, hand, found)
    for index in range(found.count):
        candidate = found.items[index]
        row = add_row(buffers.candidates, buffers.round_index)
        row.event_index = buffers.event_index
        row.seat = event.seat
        row.tile = candidate.face
        row.chosen = candidate.face == face_of(event.tile, board.rules.red_fives)
        row.shanten = candidate.shanten
        row.ukeire = candidate.ukeire
        row.safety = candidate.safety
        kind = kind_of_face(candidate.face)
        set_tile_facts(row, board, event.seat, kind)
        row.tile_kabe = NONE if candidate.safety == NONE else kabe_of(board, hand, kind)
        row.good_ukeire = count_good_ukeire(board, hand, candidate) if row.shanten == 1 else NONE
        row.would_deal_in = False
        row.copies_held = hand.counts[kind]


@compiled
def _mark_deal_ins(state: RoundState, candidates: int, buffers: RowBuffers) -> None:
    """Only once a discard is on offer does the board say which yaku a ron would have."""
    board = state.board
    for other in range(board.rules.players):
        hand = state.hands[other]
        if other == board.actor or waits_of(hand) == 0:
            continue
        for index in range(buffers.candidates.count - candidates, buffers.candidates.count):
            row = buffers.candidates.rows[index]
            if points_of_ron(board, other, hand, row.tile, state.score) != NONE:
                row.would_deal_in = True


@compiled
def _add_wait_rows(state: RoundState, seat: int, buffers: RowBuffers) -> None:
    board, hand, score = state.board, state.hands[seat], state.score
    players, is_dealer, public = board.rules.players, seat == board.dealer, board.seats[seat]
    could_be_double = public.river_count == 1 and not board.interrupted
    other_choice = 0 if in_riichi(public) else DOUBLE_RIICHI if could_be_double else RIICHI_YAKU
    for kind in range(KINDS):
        if not has(waits_of(hand), kind):
            continue
        row = add_row(buffers.waits, buffers.round_index)
        row.event_index = buffers.event_index
        row.seat = seat
        row.tile = kind
        row.unseen = row.in_wall = unseen_copies(board, hand, kind)
        for other in range(players):
            row.in_wall -= state.hands[other].counts[kind] if other != seat else 0
        score_wait(board, seat, hand, kind, False, riichi_yaku(board, seat), score)
        row.has_yaku = score.yaku != 0
        row.ron_han = score.han if score.han else NONE
        row.ron_fu = score.fu if score.yaku else NONE
        row.ron_points = win_points(score.basic, is_dealer, False, players) if score.yaku else NONE
        score_wait(board, seat, hand, kind, True, riichi_yaku(board, seat), score)
        row.tsumo_points = win_points(score.basic, is_dealer, True, players) if score.yaku else NONE
        otherwise = NONE
        if public.melds.open_count == 0:
            score_wait(board, seat, hand, kind, False, other_choice, score)
            otherwise = ron_points(score.basic, is_dealer) if score.yaku else NONE
        row.dama_points = otherwise if in_riichi(public) else row.ron_points
        row.riichi_points = row.ron_points if in_riichi(public) else otherwise


@compiled
def _add_decision_rows(
    state: RoundState, found: DecisionList, melds: Array[int], buffers: RowBuffers
) -> None:
    board = state.board
    for index in range(found.count):
        decision = found.items[index]
        row = add_row(buffers.decisions, buffers.round_index)
        row.event_index = buffers.event_index
        row.seat = decision.seat
        row.legal = write_actions(buffers.text, decision.legal)
        row.action = decision.action
        row.tsumogiri = decision.tsumogiri
        row.forced = decision.legal.count == 1
        row.preempted = decision.action == NONE
        row.disconnected = decision.disconnected
        public, hand = board.seats[decision.seat], state.hands[decision.seat]
        is_claim = decision.seat != board.actor
        row.turn = public.river_count + 1
        row.melds = melds[decision.seat]
        row.open_melds_before = public.melds.open_count
        row.offered_tile = face_of(board.offered, board.rules.red_fives) if is_claim else NONE
        row.from_seat = board.actor if is_claim else NONE
        row.hand_before = write_set(buffers.text, hand.counts, hand.reds)
        row.shanten_before = hand.shanten
        row.dora_before = dora_held(board, decision.seat, hand)
        row.riichi_opponents = count_riichi(board) - in_riichi(public)
        row.discard_event_index = NONE
