"""A CPU player. It is handed the public board and its own hand, so it cannot peek."""

from etl.engine.move_rules import count_riichi
from etl.engine.state import Board, Concealed, count_unseen, in_riichi
from etl.engine.wins import score_wait
from etl.hand.points import win_points
from etl.hand.score import HandValue
from etl.hand.shanten import TENPAI, shanten_and_ukeire_mask, shanten_of
from etl.jit.compiler import compiled
from etl.mahjong.actions import (
    DO_ANKAN,
    DO_DAIMINKAN,
    DO_KAKAN,
    DO_KITA,
    DO_NINE_TERMINALS,
    DO_PASS,
    DO_RIICHI,
    DO_RON,
    DO_TSUMO,
    Actions,
    faces_used,
    includes,
)
from etl.mahjong.bits import count_bits, has
from etl.mahjong.tiles import ALL_KINDS, FACES, KINDS, ORPHANS, kind_of, kind_of_face, kinds_held
from etl.players.judgement import best_route, danger_of, worth_of
from etl.players.styles import Style

_SHANTEN_STEP = 100.0  # the scale of all merits


@compiled
def choose(
    board: Board,
    seat: int,
    hand: Concealed,
    legal: Actions,
    style: Style,
    random_state: int,
    scratch: HandValue,
) -> int:
    """One of the legal actions. `random_state` owes nothing to the tiles."""
    if includes(legal, DO_TSUMO):
        return DO_TSUMO
    if includes(legal, DO_RON):
        return DO_RON
    if seat != board.actor:
        return _choose_claim(board, seat, hand, legal, style)
    if includes(legal, DO_NINE_TERMINALS) and count_bits(kinds_held(hand.counts, 1) & ORPHANS) < 11:
        return DO_NINE_TERMINALS
    if includes(legal, DO_KITA):
        return DO_KITA
    for index in range(legal.count):
        action = legal.ids[index]
        if DO_ANKAN <= action < DO_KITA and _likes_own_kan(board, seat, hand, action):
            return action
    face = _best_discard(board, seat, hand, legal, style, random_state)
    if includes(legal, DO_RIICHI) and _likes_riichi(board, seat, hand, face, style, scratch):
        return DO_RIICHI
    return face


@compiled
def _move(hand: Concealed, face: int, change: int) -> None:
    """Take a tile out in thought, or put it back."""
    hand.counts[kind_of_face(face)] += change
    if face >= KINDS:
        hand.reds ^= 1 << kind_of_face(face)


@compiled
def _best_discard(
    board: Board, seat: int, hand: Concealed, legal: Actions, style: Style, random_state: int
) -> int:
    # The further a hand is from winning, and the less it is worth, the sooner it folds.
    fear = (0.6 if hand.shanten <= TENPAI else 9.0 * hand.shanten) * style.defence
    fear *= 3.0 / (2.0 + worth_of(board, seat, hand))
    best, best_merit = legal.ids[0], -1e9
    for index in range(legal.count):
        face = legal.ids[index]
        if face >= FACES:
            break
        merit = -fear * danger_of(board, seat, hand, kind_of_face(face), style)
        _move(hand, face, -1)
        merit += style.speed * _speed_of(board, seat, hand, kind_of_face(face), style)
        merit += style.value * 9.0 * worth_of(board, seat, hand)
        _move(hand, face, 1)
        random_state = next_random(random_state)
        merit += style.noise * (random_state % 1024) / 1024
        if merit > best_merit:
            best, best_merit = face, merit
    return best


@compiled
def next_random(random_state: int) -> int:
    """Lehmer's generator, on 1 to 2**31 - 2."""
    return random_state * 48271 % 2147483647


@compiled
def _speed_of(board: Board, seat: int, hand: Concealed, discard: int, style: Style) -> float:
    """The merit of the hand that a discard leaves."""
    public = board.seats[seat]
    shanten, ukeire_mask = shanten_and_ukeire_mask(hand.counts, board.rules.players)
    route, off_route = ALL_KINDS, 0
    if public.melds.open_count:
        route, off_route = best_route(board, seat, hand, 0)
    useful = ukeire_mask & route
    ukeire = float(
        count_unseen(board, hand, useful) if style.reads_table else 3 * count_bits(useful)
    )
    if shanten == TENPAI and ukeire_mask & (public.river_kinds | 1 << discard):
        ukeire /= 3  # furiten
    width = ukeire / (ukeire + 6.0 + 12.0 * shanten)
    return _SHANTEN_STEP * (1.2 * width - shanten - 1.1 * min(off_route, 9))


@compiled
def _likes_riichi(
    board: Board, seat: int, hand: Concealed, face: int, style: Style, scratch: HandValue
) -> bool:
    _move(hand, face, -1)
    shanten, waits = shanten_and_ukeire_mask(hand.counts, board.rules.players)
    least = 1 << 30  # what the cheapest wait is worth without riichi
    for kind in range(KINDS):
        if shanten == TENPAI and has(waits, kind):
            score_wait(board, seat, hand, kind, False, 0, scratch)
            least = min(least, win_points(scratch.basic, False, False, board.rules.players))
    _move(hand, face, 1)
    is_alive = count_unseen(board, hand, waits) >= 2
    return shanten == TENPAI and is_alive and least < style.dama_from


@compiled
def _is_threatened(board: Board, seat: int) -> bool:
    return count_riichi(board) > 0 and not in_riichi(board.seats[seat])


@compiled
def _shanten_without(board: Board, hand: Concealed, kind: int, copies: int) -> int:
    hand.counts[kind] -= copies
    shanten = shanten_of(hand.counts, board.rules.players)
    hand.counts[kind] += copies
    return shanten


@compiled
def _likes_own_kan(board: Board, seat: int, hand: Concealed, action: int) -> bool:
    is_ankan = action < DO_KAKAN
    kind = action - (DO_ANKAN if is_ankan else DO_KAKAN)
    shanten = _shanten_without(board, hand, kind, 4 if is_ankan else 1)
    return shanten <= hand.shanten and not (_is_threatened(board, seat) and shanten > TENPAI)


@compiled
def _choose_claim(board: Board, seat: int, hand: Concealed, legal: Actions, style: Style) -> int:
    """It calls only towards a yaku, and only if the call brings the hand on."""
    kind, is_open = kind_of(board.offered), board.seats[seat].melds.open_count > 0
    best, fewest = DO_PASS, hand.shanten
    for index in range(legal.count if style.off_route >= 0 else 0):
        action = legal.ids[index]
        if action == DO_DAIMINKAN and is_open and not _is_threatened(board, seat):
            keeps_tenpai = _shanten_without(board, hand, kind, 3) == TENPAI == hand.shanten
            if keeps_tenpai and best_route(board, seat, hand, 0)[1] == 0:
                return action
        if action >= DO_DAIMINKAN:
            break
        first, second = faces_used(action)
        _move(hand, first, -1)
        _move(hand, second, -1)
        shanten = shanten_of(hand.counts, board.rules.players)
        called = 1 << kind | 1 << kind_of_face(first) | 1 << kind_of_face(second)
        route, off_route = best_route(board, seat, hand, called)
        _move(hand, first, 1)
        _move(hand, second, 1)
        # The first call gives up riichi, which only a sure yaku or a close hand is worth.
        worth_opening = route == ALL_KINDS or (
            off_route <= style.off_route and shanten <= style.off_route
        )
        folding = _is_threatened(board, seat) and shanten * style.defence >= 1
        on_route = off_route <= shanten + 1 if is_open else worth_opening
        if shanten < fewest and on_route and not folding:
            best, fewest = action, shanten
    return best
