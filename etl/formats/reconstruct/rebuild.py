"""The kernel that plays a sketch on the tracker, giving each tile an id as it goes."""

from etl.engine.flow import next_round, pay_leftover_sticks, set_final_points
from etl.engine.moves import held_tile
from etl.engine.state import DEALING, DISCARDED, DRAWN, IllegalMoveError, RoundState, in_riichi
from etl.engine.tracker import start_round
from etl.formats.reconstruct.draft import (
    GameDraft,
    SketchedEnding,
    SketchedRound,
    accept_riichi,
    begin_event,
    play_event,
    unseen_tile,
)
from etl.formats.reconstruct.draws import end_without_win
from etl.formats.reconstruct.sketch import Move
from etl.formats.reconstruct.wins import end_with_win
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array
from etl.mahjong.events import (
    ANKAN,
    CHI,
    DAIMINKAN,
    DEAL,
    DISCARD,
    DORA,
    DRAW,
    KAKAN,
    KITA,
    PON,
    RIICHI,
    RIICHI_ACCEPTED,
    Event,
    LoggedNoWin,
    LoggedWin,
    Round,
)
from etl.mahjong.melds import (
    call_fields,
    chi_code,
    find_pon,
    kakan_code,
    kan_code,
    kita_code,
    pon_code,
)
from etl.mahjong.rules import HAND_SIZE, Rules, players_of, set_rules
from etl.mahjong.tiles import NONE, face_of, kind_of_face


@kernel
def rebuild_game(
    sketched: Array[SketchedRound],
    moves: Array[Move],
    endings: Array[SketchedEnding],
    rounds: Array[Round],
    events: Array[Event],
    wins: Array[LoggedWin],
    no_wins: Array[LoggedNoWin],
    draft_box: Array[GameDraft],
    rounded: bool,
) -> None:
    """Fill the four zeroed arrays of a `Game`. `rounds` comes with its rules set.

    Raises IllegalMoveError, and the draft then says at which round and event.
    """
    draft = draft_box[0]
    first_move = first_ending = 0
    for round_index in range(len(rounds)):
        given, round_ = sketched[round_index], rounds[round_index]
        draft.round_index = round_index
        _start(draft, given, round_)
        end_move = first_move + given.move_count
        if given.dealt_fourteen:
            _keep_first_draw(moves, first_move, end_move, round_)
        _play_moves(draft, moves, first_move, end_move, events)
        for index in range(first_ending, first_ending + given.ending_count):
            if endings[index].winner == NONE:
                end_without_win(draft, endings[index], round_, events, no_wins[draft.no_win_count])
            else:
                end_with_win(draft, given, endings[index], round_, events, wins[draft.win_count])
        round_.end_event = draft.event_count
        first_move, first_ending = end_move, first_ending + given.ending_count
    _finish(draft, rounds[0], rounds[len(rounds) - 1], rounded)


@compiled
def _start(draft: GameDraft, given: SketchedRound, round_: Round) -> None:
    round_.number, round_.honba, round_.after_gap = given.number, given.honba, given.after_gap
    round_.sticks = draft.sticks if given.sticks == NONE else given.sticks
    round_.first_event = draft.event_count
    rules = draft.state.board.rules
    set_rules(rules, round_.rule_bits)
    for seat in range(rules.players):
        carried = draft.scores[seat] if draft.round_index else rules.start_score
        draft.scores[seat] = given.scores[seat] if given.has_scores else carried
        round_.scores[seat] = draft.scores[seat]
    draft.ura.count = 0
    start_round(draft.state, round_)


@compiled
def _keep_first_draw(moves: Array[Move], first: int, end: int, round_: Round) -> None:
    """A dealer who is dealt 14 tiles has drawn none, so its first discard is no tsumogiri."""
    draw = first + players_of(round_.rule_bits) * HAND_SIZE + 1
    discard = draw + 2 if draw + 1 < end and moves[draw + 1].type == RIICHI else draw + 1
    if discard >= end or moves[draw].type != DRAW or moves[discard].type != DISCARD:
        return
    moves[discard].tsumogiri = 0
    for index in range(first, draw - 1):
        dealt, drawn = moves[index], moves[draw]
        if drawn.face == moves[discard].face and dealt.seat == drawn.seat:
            dealt.face, drawn.face = drawn.face, dealt.face


@compiled
def _play_moves(
    draft: GameDraft, moves: Array[Move], first: int, end: int, events: Array[Event]
) -> None:
    """An open kan's indicator goes where mjlog has it: before a discard, after a kan or kita."""
    index = first
    while index < end:
        type_, following = moves[index].type, moves[index + 1].type if index + 1 < end else NONE
        is_late = type_ == DISCARD and following == DORA
        is_early = type_ == DORA and ANKAN <= following <= KITA
        steps = 2 if draft.state.board.phase == DRAWN and (is_late or is_early) else 1
        for at in range(index + steps - 1, index - 1, -1):
            _play_move(draft, moves[at], events)
        index += steps


@compiled
def _play_move(draft: GameDraft, move: Move, events: Array[Event]) -> None:
    state, type_, seat = draft.state, move.type, move.seat
    if type_ == DRAW or CHI <= type_ <= DAIMINKAN:
        accept_riichi(draft, events)
    event = begin_event(draft, events, type_, seat, move.face)
    if type_ == RIICHI_ACCEPTED:
        if not in_riichi(state.board.seats[seat]):
            raise IllegalMoveError("there is no riichi to accept")
        draft.stick_was_taken = True
        return
    if type_ == DEAL or type_ == DRAW or type_ == DORA:
        event.tile = unseen_tile(state, move.face)
        _check_kan_dora(draft, type_)
    elif type_ == DISCARD:
        event.tile = _discarded_tile(state, move, draft.mends_flags)
        draft.stick_was_taken = False
    elif type_ != RIICHI:
        code = _claimed_meld(state, move) if type_ <= DAIMINKAN else _own_meld(state, move)
        _, _, event.tile, event.meld, event.from_seat = call_fields(seat, code)
    play_event(draft, event)


@compiled
def _check_kan_dora(draft: GameDraft, type_: int) -> None:
    """Some rules have none. A game with one for only some of its kans has lost the others."""
    phase = draft.state.board.phase
    draft.has_kan_dora |= type_ == DORA and phase != DEALING
    draft.lacks_kan_dora |= type_ == DRAW and phase == DISCARDED and draft.state.indicators_owed > 0
    if draft.has_kan_dora and draft.lacks_kan_dora:
        raise IllegalMoveError("a kan's indicator is missing")


@compiled
def _discarded_tile(state: RoundState, move: Move, mends_flags: bool) -> int:
    drawn = state.hands[move.seat].drawn
    is_like_drawn = drawn != NONE and face_of(drawn, state.board.rules.red_fives) == move.face
    if move.tsumogiri == 1 and not is_like_drawn and not mends_flags:
        raise IllegalMoveError("it is marked as a tsumogiri, and is not the tile just drawn")
    if is_like_drawn and (move.tsumogiri != 0 or in_riichi(state.board.seats[move.seat])):
        return drawn
    return held_tile(state, move.seat, move.face, NONE, False)


@compiled
def _claimed_meld(state: RoundState, move: Move) -> int:
    board, seat = state.board, move.seat
    is_offered = board.phase == DISCARDED and seat != board.actor
    is_offered &= move.from_seat == NONE or move.from_seat == board.actor
    if not is_offered or face_of(board.offered, board.rules.red_fives) != move.face:
        raise IllegalMoveError("the called tile is not the last discard")
    offset = (board.actor - seat) % 4
    if move.type == DAIMINKAN:
        return kan_code(board.offered, offset)
    first = held_tile(state, seat, move.used[0], NONE, False)
    second = held_tile(state, seat, move.used[1], first, False)
    if move.type == PON:
        return pon_code(board.offered, first, second, offset)
    return chi_code(board.offered, first, second)


@compiled
def _own_meld(state: RoundState, move: Move) -> int:
    kind, melds = kind_of_face(move.face), state.board.seats[move.seat].melds
    if move.type == ANKAN:
        return kan_code(4 * kind, 0)
    tile = held_tile(state, move.seat, move.face, NONE, True)
    if move.type != KAKAN:
        return kita_code(tile)
    if find_pon(melds, kind) == NONE:
        raise IllegalMoveError("the seat has no such pon")
    return kakan_code(melds.codes[find_pon(melds, kind)])


@compiled
def _finish(draft: GameDraft, first: Round, last: Round, rounded: bool) -> None:
    rules = draft.state.board.rules
    for seat in range(rules.players):
        draft.final_scores[seat] = draft.scores[seat]
    pay_leftover_sticks(draft.final_scores, draft.sticks, rules.players)
    set_room_points(draft.final_tenths, rules, draft.final_scores, first.scores[0], rounded)
    draft.ends_east_game = _ends_game(draft, last, 1)
    draft.ends_south_game = _ends_game(draft, last, 2)


@compiled
def set_room_points(
    tenths: Array[int], rules: Rules, scores: Array[int], start_score: int, rounded: bool
) -> None:
    """The final points. Without oka they count from the room's own starting score."""
    if rules.par_score == rules.start_score:
        rules.par_score = start_score
    set_final_points(tenths, rules, scores, rounded)


@compiled
def _ends_game(draft: GameDraft, last: Round, winds: int) -> bool:
    rules = draft.state.board.rules
    rules.winds = winds
    after = next_round(rules, last.number, last.honba, last.result, draft.successful, draft.scores)
    return after[0] == NONE
