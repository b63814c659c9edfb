"""How safe a discard looks against an opponent, and what it would really cost."""

from etl.engine.state import Board, Concealed, Seat, in_riichi, is_furiten, unseen_copies, waits_of
from etl.engine.wins import score_wait, yaku_of_moment
from etl.hand.points import ron_points
from etl.hand.score import HandValue
from etl.jit.compiler import compiled
from etl.mahjong.bits import has
from etl.mahjong.labels import GENBUTSU, HALF_SUJI, HONOR, NO_KABE, NON_SUJI, SUJI
from etl.mahjong.tiles import EAST, KINDS, NONE, kind_of_face


@compiled
def genbutsu_of(opponent: Seat) -> int:
    """The kinds in its river, and those that have passed since its riichi."""
    return opponent.river_kinds | opponent.passed_in_riichi


@compiled
def safety_against(opponent: Seat, kind: int, players: int) -> int:
    safe = genbutsu_of(opponent)
    if has(safe, kind):
        return GENBUTSU
    if kind >= EAST:
        return HONOR
    if players == 3 and kind < 9:  # no two-sided wait exists in man
        return SUJI
    rank = kind % 9
    open_above = rank < 6 and not has(safe, kind + 3)
    open_below = rank > 2 and not has(safe, kind - 3)
    if not open_above and not open_below:
        return SUJI
    return HALF_SUJI if 2 < rank < 6 and open_above != open_below else NON_SUJI


@compiled
def safety_of(board: Board, seat: int, kind: int) -> int:
    """The worst over the opponents in riichi, or NONE if there is none."""
    worst = NONE
    for other in range(board.rules.players):
        if other != seat and in_riichi(board.seats[other]):
            safety = safety_against(board.seats[other], kind, board.rules.players)
            worst = safety if worst == NONE else min(worst, safety)
    return worst


@compiled
def kabe_of(board: Board, hand: Concealed, kind: int) -> int:
    """The codes of no_chance and one_chance are the copies that a two-sided wait has left."""
    if kind >= EAST:
        return NO_KABE
    chances = 0
    if kind % 9 < 6:
        chances = _scarcer(board, hand, kind + 1)
    if kind % 9 > 2:
        chances = max(chances, _scarcer(board, hand, kind - 2))
    return min(chances, NO_KABE)


@compiled
def _scarcer(board: Board, hand: Concealed, low: int) -> int:
    return min(unseen_copies(board, hand, low), unseen_copies(board, hand, low + 1))


@compiled
def points_of_ron(board: Board, seat: int, hand: Concealed, face: int, scratch: HandValue) -> int:
    """What this seat would win, without ura, had the last discard been `face`; NONE if no ron."""
    kind, reds = kind_of_face(face), hand.reds
    if not has(waits_of(hand), kind) or is_furiten(board.seats[seat], hand):
        return NONE
    hand.reds |= (1 if face >= KINDS else 0) << kind
    score_wait(board, seat, hand, kind, False, yaku_of_moment(board, seat), scratch)
    hand.reds = reds
    return ron_points(scratch.basic, seat == board.dealer) if scratch.yaku else NONE
