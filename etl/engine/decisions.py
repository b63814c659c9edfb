"""The choices that an event offers, and what the log shows each seat to have chosen."""

from typing import Annotated

from etl.engine.claims import outranks
from etl.engine.legal import list_claims, list_own_actions
from etl.engine.moves import action_of
from etl.engine.state import RoundState
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.actions import (
    DO_PASS,
    DO_RON,
    Actions,
    allow,
    includes,
)
from etl.mahjong.bits import has
from etl.mahjong.events import (
    ANKAN,
    CHI,
    DAIMINKAN,
    DISCARD,
    DORA,
    DRAW,
    KITA,
    NO_WIN,
    PENALTY,
    PON,
    RIICHI,
    RIICHI_ACCEPTED,
    RON,
    TRIPLE_RON,
    Event,
    Round,
)
from etl.mahjong.tiles import NONE


class Decision(Record):
    seat: int
    legal: Actions
    action: int  # NONE if a higher claim hid it
    tsumogiri: int  # 0 or 1 for a discard, else NONE
    disconnected: bool
    unlisted: bool  # ranked rules forbid the action, so it is legal only for having been taken


class DecisionList(Record):
    count: int
    items: Annotated[Array[Decision], 3]


@compiled
def find_decisions(
    state: RoundState, round_: Round, events: Array[Event], index: int, out: DecisionList
) -> None:
    """Call this just after applying `events[index]`, in a round that is known to be legal."""
    board, type_ = state.board, events[index].type
    out.count = 0
    own_turn = type_ == DRAW or type_ == CHI or type_ == PON or type_ == RIICHI
    if not own_turn and type_ != DISCARD and not ANKAN <= type_ <= KITA:
        return
    index += 1
    while events[index].type == DORA or events[index].type == RIICHI_ACCEPTED:
        index += 1
    answer = events[index]
    if answer.type == NO_WIN and round_.result == PENALTY:  # the log omits the offending move
        return
    if type_ == ANKAN and not board.rules.kokushi_robs_ankan and answer.type != RON:
        return
    for step in range(0 if own_turn else 1, 1 if own_turn else board.rules.players):
        seat = (board.actor + step) % board.rules.players
        hand, decision = state.hands[seat], out.items[out.count]
        decision.seat = seat
        decision.tsumogiri, decision.unlisted = NONE, False
        decision.disconnected = has(answer.offline, seat)
        if own_turn:
            list_own_actions(board, hand, state.score, decision.legal)
            decision.action = action_of(answer, board.rules.red_fives)
            if answer.type == DISCARD:
                decision.tsumogiri = 1 if answer.tile == hand.drawn else 0
        else:
            list_claims(board, seat, hand, state.score, decision.legal)
            decision.action = _claim_of(decision, round_, events, index, board.rules.red_fives)
        if not round_.ranked:
            _allow_what_was_played(decision, own_turn)
        out.count += decision.legal.count > 0


@compiled
def _allow_what_was_played(decision: Decision, own_turn: bool) -> None:
    """A lobby's own rules may allow a move that ranked rules do not."""
    action = decision.action
    if action == NONE or action == DO_PASS:
        return
    if decision.legal.count == 0 and not own_turn:
        allow(decision.legal, DO_PASS)
    if not includes(decision.legal, action):
        allow(decision.legal, action)
        decision.unlisted = True


@compiled
def _claim_of(
    decision: Decision, round_: Round, events: Array[Event], index: int, red_fives: bool
) -> int:
    answer = events[index]
    if answer.type == NO_WIN and round_.result == TRIPLE_RON:
        return DO_RON
    if answer.type == RON:
        for later in range(index, round_.end_event):
            if events[later].seat == decision.seat:
                return DO_RON
    elif not CHI <= answer.type <= DAIMINKAN:
        return DO_PASS
    taken = action_of(answer, red_fives)
    if answer.seat == decision.seat:
        return taken
    # Actions ascend from chi to pon to ron, so the first is the seat's weakest claim.
    return NONE if outranks(taken, decision.legal.ids[0]) else DO_PASS
