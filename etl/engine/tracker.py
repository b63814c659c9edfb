"""The tracker: one handler for each event, which checks it and then updates the table.

A handler tests a move before it stores anything, so no event can overrun an array.
Unless `rules.enforced`, a move need only be possible with the tiles.
"""

from etl.engine.move_rules import (
    barred_after_chi,
    call_is_possible,
    can_ankan,
    can_call,
    can_chi_from,
    can_kakan,
    can_kita,
    hand_allows_riichi,
    is_first_turn,
    kan_is_possible,
    offer_completes,
    riichi_is_possible,
)
from etl.engine.state import (
    CALLED,
    DEALING,
    DECLARED,
    DISCARDED,
    DRAWING,
    DRAWN,
    ENDED,
    EXPOSED,
    FACE_UP,
    IN_HAND,
    IN_WALL,
    Board,
    Concealed,
    IllegalMoveError,
    RoundState,
    in_riichi,
    is_furiten,
)
from etl.hand.shanten import COMPLETE, TENPAI, shanten_and_ukeire_mask, shanten_of
from etl.jit.compiler import compiled
from etl.jit.records import clear
from etl.mahjong.bits import has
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
    RIICHI,
    RIICHI_ACCEPTED,
    RON,
    TSUMO,
    Event,
    Round,
)
from etl.mahjong.melds import add_meld, find_pon, kakan_code, meld_kind, meld_size, meld_tile
from etl.mahjong.rules import HAND_SIZE, STICK, apply_rule_set, set_rules
from etl.mahjong.tiles import DRAGONS, NONE, WINDS, add_indicator, is_red, kind_of, kinds_in_play


@compiled
def start_round(state: RoundState, round_: Round) -> None:
    clear(state)
    state.unseen_indicator = NONE
    board = state.board
    set_rules(board.rules, round_.rule_bits)
    apply_rule_set(board.rules, round_.rule_set)
    board.rules.enforced = round_.ranked != 0
    board.round_wind = round_.number // 4
    board.dealer = board.actor = round_.number % 4
    board.honba = round_.honba
    board.sticks = round_.sticks
    board.tiles_left = board.rules.live_tiles
    for seat in range(board.rules.players):
        board.scores[seat] = round_.scores[seat]
        state.hands[seat].drawn = NONE


@compiled
def apply_event(state: RoundState, event: Event) -> None:
    """Play one event. Raises IllegalMoveError if the game does not allow it."""
    type_, seat = event.type, event.seat
    if seat >= state.board.rules.players:
        raise IllegalMoveError("this game has no such seat")
    if state.board.phase == ENDED and type_ != RON:
        raise IllegalMoveError("the round is already over")
    if type_ == DRAW:
        _draw(state, seat, event.tile)
    elif type_ == DISCARD:
        _discard(state, seat, event.tile)
    elif type_ == DEAL:
        _deal(state, seat, event.tile)
    elif type_ <= DAIMINKAN:
        _claim_discard(state, event)
    elif type_ <= KITA:
        _meld_own_tiles(state, event)
    elif type_ == RIICHI:
        _declare_riichi(state, seat)
    elif type_ == RIICHI_ACCEPTED:
        _accept_riichi(state, seat)
    elif type_ == DORA:
        _turn_indicator(state, event.tile)
    elif type_ == TSUMO:
        _tsumo(state, seat, event.tile)
    elif type_ == RON:
        _ron(state, event)
    else:
        state.board.phase = ENDED


@compiled
def _deal(state: RoundState, seat: int, tile: int) -> None:
    hand = state.hands[seat]
    if state.board.phase != DEALING or hand.tile_count == HAND_SIZE:
        raise IllegalMoveError("too many tiles are dealt")
    _take_from_wall(state, tile, IN_HAND + seat)
    _add_tile(state.board, hand, tile)
    if hand.tile_count == HAND_SIZE:
        _rest(hand, state.board.rules.players)


@compiled
def _draw(state: RoundState, seat: int, tile: int) -> None:
    board, hand = state.board, state.hands[seat]
    if board.phase == DISCARDED:
        if seat != (board.actor + 1) % board.rules.players:
            raise IllegalMoveError("it is not this seat's turn")
        has_kan_dora = board.rules.enforced or board.indicators.count > 1
        if state.indicators_owed and has_kan_dora:
            raise IllegalMoveError("a kan's indicator is missing")
    elif seat != board.actor or (board.phase != DRAWING and board.phase != EXPOSED):
        raise IllegalMoveError("it is not this seat's turn to draw")
    if board.tiles_left == 0:
        raise IllegalMoveError("the wall is empty")
    _move_on(state)
    _take_from_wall(state, tile, IN_HAND + seat)
    _add_tile(board, hand, tile)
    hand.drawn = tile
    hand.shanten -= has(hand.ukeire_mask, kind_of(tile))
    board.tiles_left -= 1
    board.fresh_ankan = False
    board.actor = seat
    board.phase = DRAWN


@compiled
def _discard(state: RoundState, seat: int, tile: int) -> None:
    board, hand = state.board, state.hands[seat]
    public, kind = board.seats[seat], kind_of(tile)
    if seat != board.actor or not DRAWN <= board.phase <= DECLARED:
        raise IllegalMoveError("it is not this seat's turn to discard")
    _lay_down(state, seat, tile)
    if has(board.barred, kind) and board.rules.enforced:
        raise IllegalMoveError("kuikae forbids this discard")
    if kind == kind_of(hand.drawn):
        hand.shanten = hand.resting_shanten
    elif in_riichi(public):
        raise IllegalMoveError("a hand in riichi cannot change")
    else:
        _rest(hand, board.rules.players)

    public.ippatsu = board.phase == DECLARED
    if board.phase == DECLARED:
        if hand.shanten != TENPAI and board.rules.enforced:
            raise IllegalMoveError("the riichi discard does not leave tenpai")
        public.riichi_turn = public.river_count + 1
        public.double_riichi = is_first_turn(board, seat)
        board.stick_due = True
    if board.phase == DECLARED or not in_riichi(public):
        hand.missed_win = False

    public.tsumogiri |= (1 if tile == hand.drawn else 0) << public.river_count
    public.river[public.river_count] = tile
    public.river_count += 1
    public.river_kinds |= 1 << kind
    hand.drawn = NONE
    board.barred = 0
    board.replacing = False
    _show_unseen_indicator(state)
    _offer(board, tile, DISCARDED)


@compiled
def _claim_discard(state: RoundState, event: Event) -> None:
    """Chi, pon and daiminkan."""
    board, seat, code = state.board, event.seat, event.meld
    if board.phase != DISCARDED or event.from_seat != board.actor or event.tile != board.offered:
        raise IllegalMoveError("the called tile is not the last discard")
    may_call = can_call(board, seat) if board.rules.enforced else call_is_possible(board, seat)
    if not may_call or (event.type == CHI and not can_chi_from(board, seat)):
        raise IllegalMoveError("this seat cannot call now")
    if event.type == DAIMINKAN and not kan_is_possible(board):
        raise IllegalMoveError("no more kans are possible")
    _move_on(state)
    for index in range(meld_size(code)):
        if meld_tile(code, index) != event.tile:
            _lay_down(state, seat, meld_tile(code, index))
    public, discarder = board.seats[seat], board.seats[board.actor]
    add_meld(public.melds, code, board.rules.red_fives)
    discarder.called |= 1 << (discarder.river_count - 1)
    kind = kind_of(event.tile)
    for honors in (DRAGONS, WINDS):
        if has(honors, kind) and public.melds.triplets & honors == honors:
            public.pao_by = 1 << board.actor
    _interrupt(board)
    board.actor = seat
    if event.type == DAIMINKAN:
        _await_replacement(state, True)
    else:
        state.hands[seat].shanten = shanten_of(state.hands[seat].counts, board.rules.players)
        barred = barred_after_chi(kind, meld_kind(code)) if event.type == CHI else 1 << kind
        board.barred = 0 if board.rules.kuikae else barred
        board.phase = CALLED


@compiled
def _meld_own_tiles(state: RoundState, event: Event) -> None:
    """Ankan, kakan and kita."""
    board, seat, code = state.board, event.seat, event.meld
    hand, melds, kind = state.hands[seat], board.seats[seat].melds, meld_kind(code)
    if seat != board.actor or board.phase != DRAWN:
        raise IllegalMoveError("it is not this seat's turn")
    if event.type == ANKAN:
        is_possible = hand.counts[kind] == 4 and kan_is_possible(board)
        if not (can_ankan(board, hand, kind) if board.rules.enforced else is_possible):
            raise IllegalMoveError("this ankan is not possible")
        for copy in range(4):
            _lay_down(state, seat, 4 * kind + copy)
        _interrupt(board)
        board.offered, board.fresh_ankan = 4 * kind, True
    elif event.type == KAKAN:
        if not can_kakan(board, hand, kind):
            raise IllegalMoveError("this kakan is not possible")
        if kakan_code(melds.codes[find_pon(melds, kind)]) != code:
            raise IllegalMoveError("the kakan does not match its pon")
        _lay_down(state, seat, event.tile)
    else:
        if not can_kita(board, hand):
            raise IllegalMoveError("this kita is not possible")
        _lay_down(state, seat, event.tile)
    add_meld(melds, code, board.rules.red_fives)
    _show_unseen_indicator(state)
    _await_replacement(state, event.type != KITA)
    if event.type != ANKAN:
        board.robbing_kan = event.type == KAKAN
        _offer(board, event.tile, EXPOSED)


@compiled
def _await_replacement(state: RoundState, after_kan: bool) -> None:
    board = state.board
    hand = state.hands[board.actor]
    _rest(hand, board.rules.players)
    hand.drawn = NONE
    board.kans += after_kan
    state.indicators_owed += after_kan
    board.replacing = True
    board.phase = DRAWING


@compiled
def _declare_riichi(state: RoundState, seat: int) -> None:
    board, hand = state.board, state.hands[seat]
    allowed = hand_allows_riichi(board, hand) if board.rules.enforced else riichi_is_possible(board)
    if seat != board.actor or not allowed:
        raise IllegalMoveError("this seat cannot declare riichi")
    board.phase = DECLARED


@compiled
def _accept_riichi(state: RoundState, seat: int) -> None:
    board = state.board
    if seat != board.actor or not board.stick_due:
        raise IllegalMoveError("there is no riichi to accept")
    board.stick_due = False
    board.scores[seat] -= STICK
    board.sticks += 1
    _move_on(state)


@compiled
def _turn_indicator(state: RoundState, tile: int) -> None:
    board = state.board
    if board.phase == DEALING:
        for seat in range(board.rules.players):
            if state.hands[seat].tile_count != HAND_SIZE:
                raise IllegalMoveError("a hand is dealt too few tiles")
        board.phase = DRAWING
    elif state.indicators_owed == 0:
        raise IllegalMoveError("an indicator is turned without a kan")
    else:
        state.indicators_owed -= 1
    _take_from_wall(state, tile, FACE_UP)
    _show_unseen_indicator(state)
    state.unseen_indicator = tile
    if board.phase != DRAWN:
        _show_unseen_indicator(state)


@compiled
def _show_unseen_indicator(state: RoundState) -> None:
    if state.unseen_indicator != NONE:
        add_indicator(state.board.indicators, state.unseen_indicator)
        state.board.face_up[kind_of(state.unseen_indicator)] += 1
        state.unseen_indicator = NONE


@compiled
def _tsumo(state: RoundState, seat: int, tile: int) -> None:
    board, hand = state.board, state.hands[seat]
    if seat != board.actor or board.phase != DRAWN or tile != hand.drawn:
        raise IllegalMoveError("the winning tile is not the one just drawn")
    if hand.shanten != COMPLETE:
        raise IllegalMoveError("the hand is not complete")
    board.winners = 1 << seat
    board.phase = ENDED


@compiled
def _ron(state: RoundState, event: Event) -> None:
    board, seat = state.board, event.seat
    hand = state.hands[seat]
    robs_ankan = board.fresh_ankan and kind_of(event.tile) == kind_of(board.offered)
    if robs_ankan and not board.rules.enforced and board.phase == DRAWING:
        _offer(board, event.tile, EXPOSED)
    if not board.can_be_won or event.from_seat != board.actor or event.tile != board.offered:
        raise IllegalMoveError("the winning tile is not on offer")
    if has(board.winners, seat) or seat == board.actor or not offer_completes(board, hand):
        raise IllegalMoveError("the tile does not complete the hand")
    if board.rules.enforced and is_furiten(board.seats[seat], hand):
        raise IllegalMoveError("the winner is furiten")
    if board.phase == ENDED and board.winners == 0:
        raise IllegalMoveError("the round is already over")
    _add_tile(board, hand, event.tile)
    hand.shanten = COMPLETE
    board.winners |= 1 << seat
    board.phase = ENDED


@compiled
def _offer(board: Board, tile: int, phase: int) -> None:
    board.offered = tile
    board.can_be_won = True
    board.phase = phase


@compiled
def _move_on(state: RoundState) -> None:
    """Play goes on, so nobody has won the tile on offer."""
    board = state.board
    if board.stick_due:
        raise IllegalMoveError("the riichi before this was never accepted")
    if not board.can_be_won:
        return
    board.can_be_won = False
    for seat in range(board.rules.players):
        if seat != board.actor:
            state.hands[seat].missed_win |= offer_completes(board, state.hands[seat])
            if in_riichi(board.seats[seat]):
                board.seats[seat].passed_in_riichi |= 1 << kind_of(board.offered)
    if board.phase == EXPOSED:
        _interrupt(board)


@compiled
def _interrupt(board: Board) -> None:
    """A call ends ippatsu and the first go-around."""
    board.interrupted = True
    for seat in range(4):
        board.seats[seat].ippatsu = False


@compiled
def _rest(hand: Concealed, players: int) -> None:
    """The hand has changed, and waits for a draw."""
    hand.resting_shanten, hand.ukeire_mask = shanten_and_ukeire_mask(hand.counts, players)
    hand.shanten = hand.resting_shanten


@compiled
def _take_from_wall(state: RoundState, tile: int, place: int) -> None:
    if state.place[tile] != IN_WALL:
        raise IllegalMoveError("the tile has already been seen")
    if not has(kinds_in_play(state.board.rules.players), kind_of(tile)):
        raise IllegalMoveError("a game of three has no 2m to 8m")
    state.place[tile] = place


@compiled
def _add_tile(board: Board, hand: Concealed, tile: int) -> None:
    hand.counts[kind_of(tile)] += 1
    hand.tile_count += 1
    if is_red(tile, board.rules.red_fives):
        hand.reds |= 1 << kind_of(tile)


@compiled
def _lay_down(state: RoundState, seat: int, tile: int) -> None:
    """Move a tile from a hand to where all can see it."""
    if state.place[tile] != IN_HAND + seat:
        raise IllegalMoveError("the tile is not in the hand")
    hand = state.hands[seat]
    state.place[tile] = FACE_UP
    state.board.face_up[kind_of(tile)] += 1
    hand.counts[kind_of(tile)] -= 1
    hand.tile_count -= 1
    if is_red(tile, state.board.rules.red_fives):
        hand.reds &= ~(1 << kind_of(tile))
