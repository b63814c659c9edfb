"""What each discard would leave."""

from typing import Annotated

from etl.engine.legal import faces_held, legal_discards
from etl.engine.safety import safety_of
from etl.engine.state import DECLARED, Board, Concealed, count_unseen, unseen_copies
from etl.hand.shanten import TENPAI, after_discarding, shanten_of
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import has
from etl.mahjong.tiles import FACES, KINDS, kind_of_face

_GOOD_WAIT = 5  # unseen copies; a one-kind wait has at most four


class Candidate(Record):
    face: int
    shanten: int
    ukeire_mask: int
    ukeire: int
    safety: int  # set by `weigh_turn` only


class CandidateList(Record):
    count: int
    items: Annotated[Array[Candidate], 14]


@compiled
def weigh_discards(board: Board, hand: Concealed, faces: int, out: CandidateList) -> None:
    """Shanten and ukeire after discarding each of these faces, as the seat sees them now."""
    out.count = 0
    for face in range(FACES):
        if has(faces, face):
            item = out.items[out.count]
            out.count += 1
            item.face = face
            kind = kind_of_face(face)
            item.shanten, item.ukeire_mask = after_discarding(
                hand.counts, kind, board.rules.players
            )
            item.ukeire = count_unseen(board, hand, item.ukeire_mask)


@compiled
def weigh_turn(board: Board, hand: Concealed, out: CandidateList) -> None:
    """The actor's candidates, as the `candidates` table and the viewer show them.

    A discard that declares riichi is set beside all those that were possible without riichi.
    """
    faces = faces_held(hand) if board.phase == DECLARED else legal_discards(board, hand)
    weigh_discards(board, hand, faces, out)
    for index in range(out.count):
        item = out.items[index]
        item.safety = safety_of(board, board.actor, kind_of_face(item.face))


@compiled
def count_good_ukeire(board: Board, hand: Concealed, item: Candidate) -> int:
    """Of a discard that leaves 1-shanten: the copies whose draw allows a tenpai on a good wait."""
    discard, good = kind_of_face(item.face), 0
    hand.counts[discard] -= 1
    for draw in range(KINDS):
        if has(item.ukeire_mask, draw):
            copies = unseen_copies(board, hand, draw) - (1 if draw == discard else 0)
            if copies > 0:
                hand.counts[draw] += 1
                good += copies if _can_wait_well(board, hand, discard) else 0
                hand.counts[draw] -= 1
    hand.counts[discard] += 1
    return good


@compiled
def _can_wait_well(board: Board, hand: Concealed, discarded: int) -> bool:
    """`discarded` has left the hand, and the board does not show it yet."""
    for kind in range(KINDS):
        if hand.counts[kind] == 0:
            continue
        hand.counts[kind] -= 1
        is_tenpai = shanten_of(hand.counts, board.rules.players) == TENPAI
        hand.counts[kind] += 1
        if is_tenpai:
            waits = after_discarding(hand.counts, kind, board.rules.players)[1]
            if count_unseen(board, hand, waits) - ((waits >> discarded) & 1) >= _GOOD_WAIT:
                return True
    return False
