"""The legal actions of a seat, worked out from nothing but what it can see."""

from etl.engine.move_rules import (
    barred_after_chi,
    can_ankan,
    can_call,
    can_chi_from,
    can_declare_nine_terminals,
    can_kakan,
    can_kita,
    can_riichi,
    kan_is_possible,
    offer_completes,
)
from etl.engine.state import (
    DECLARED,
    DISCARDED,
    DRAWN,
    Board,
    Concealed,
    in_riichi,
    is_furiten,
)
from etl.engine.wins import score_complete, score_wait, yaku_of_moment
from etl.hand.score import HandValue
from etl.hand.shanten import COMPLETE, TENPAI, after_discarding
from etl.jit.compiler import compiled
from etl.mahjong.actions import (
    DO_ANKAN,
    DO_DAIMINKAN,
    DO_KAKAN,
    DO_KITA,
    DO_NINE_TERMINALS,
    DO_PASS,
    DO_PON,
    DO_RIICHI,
    DO_RON,
    DO_TSUMO,
    Actions,
    allow,
    chi_action,
)
from etl.mahjong.bits import has, lowest
from etl.mahjong.tiles import (
    EAST,
    FACES,
    KINDS,
    face_of,
    kind_of,
    kind_of_face,
    plain_copies,
    red_face,
)


@compiled
def faces_held(hand: Concealed) -> int:
    faces = 0
    for kind in range(KINDS):
        faces |= (1 if plain_copies(hand.counts, hand.reds, kind) > 0 else 0) << kind
    for five in (4, 13, 22):
        if has(hand.reds, five):
            faces |= 1 << red_face(five)
    return faces


@compiled
def legal_discards(board: Board, hand: Concealed) -> int:
    """The mask of the faces that the actor may discard."""
    if in_riichi(board.seats[board.actor]):
        return 1 << face_of(hand.drawn, board.rules.red_fives)
    faces = faces_held(hand)
    if board.phase == DRAWN:
        return faces
    for face in range(FACES):
        if has(faces, face):
            kind = kind_of_face(face)
            if board.phase == DECLARED:
                barred = after_discarding(hand.counts, kind, board.rules.players)[0] != TENPAI
            else:
                barred = has(board.barred, kind)
            if barred:
                faces ^= 1 << face
    return faces


@compiled
def list_own_actions(board: Board, hand: Concealed, scratch: HandValue, out: Actions) -> None:
    """What the actor may do after a draw, a chi, a pon or saying riichi."""
    out.count = 0
    discards = legal_discards(board, hand)
    while discards:
        allow(out, lowest(discards))
        discards &= discards - 1
    if board.phase != DRAWN:
        return
    if can_riichi(board, hand):
        allow(out, DO_RIICHI)
    triplets = board.seats[board.actor].melds.triplets
    for kind in range(KINDS):
        if hand.counts[kind] == 4 and can_ankan(board, hand, kind):
            allow(out, DO_ANKAN + kind)
        if has(triplets, kind) and can_kakan(board, hand, kind):
            allow(out, DO_KAKAN + kind)
    if can_kita(board, hand):
        allow(out, DO_KITA)
    if hand.shanten == COMPLETE:
        yaku = yaku_of_moment(board, board.actor)
        score_complete(board, board.actor, hand, kind_of(hand.drawn), True, yaku, 0, scratch)
        if scratch.yaku:
            allow(out, DO_TSUMO)
    if can_declare_nine_terminals(board, hand):
        allow(out, DO_NINE_TERMINALS)


@compiled
def list_claims(board: Board, seat: int, hand: Concealed, scratch: HandValue, out: Actions) -> None:
    """What another seat may do with the tile on offer. With no claim there is no pass either."""
    out.count = 0
    kind = kind_of(board.offered)
    if board.phase == DISCARDED and can_call(board, seat):
        if kind < EAST and can_chi_from(board, seat):
            _list_chi(hand, kind, board.rules.kuikae, out)
        if plain_copies(hand.counts, hand.reds, kind) >= 2:
            allow(out, DO_PON + kind)
        if hand.counts[kind] >= 2 and has(hand.reds, kind):
            allow(out, DO_PON + red_face(kind))
        if hand.counts[kind] == 3 and kan_is_possible(board):
            allow(out, DO_DAIMINKAN)
    if offer_completes(board, hand) and not is_furiten(board.seats[seat], hand):
        score_wait(board, seat, hand, kind, False, yaku_of_moment(board, seat), scratch)
        if scratch.yaku:
            allow(out, DO_RON)
    if out.count:
        allow(out, DO_PASS)


@compiled
def _list_chi(hand: Concealed, kind: int, kuikae: bool, out: Actions) -> None:
    for run in range(kind - min(kind % 9, 2), kind - max(kind % 9 - 6, 0) + 1):
        low = run + 1 if run == kind else run
        high = run + 1 if run + 2 == kind else run + 2
        if hand.counts[low] == 0 or hand.counts[high] == 0:
            continue
        if not kuikae and not _leaves_a_discard(hand, barred_after_chi(kind, run)):
            continue
        plain_low = plain_copies(hand.counts, hand.reds, low) > 0
        plain_high = plain_copies(hand.counts, hand.reds, high) > 0
        if plain_low and plain_high:
            allow(out, chi_action(low, high))
        if has(hand.reds, low):
            allow(out, chi_action(red_face(low), high))
        if has(hand.reds, high):
            allow(out, chi_action(low, red_face(high)))


@compiled
def _leaves_a_discard(hand: Concealed, barred: int) -> bool:
    free = hand.tile_count - 2
    for kind in range(EAST):
        if has(barred, kind):
            free -= hand.counts[kind]
    return free > 0
