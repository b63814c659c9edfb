"""What the person may choose, and where each discard would leave the hand."""

from typing import Annotated

from etl.engine.legal import legal_discards
from etl.engine.moves import event_of
from etl.engine.safety import safety_of
from etl.engine.state import RoundState
from etl.engine.tracker import apply_event
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record, clear
from etl.mahjong.actions import DO_CHI, DO_KITA, DO_RIICHI, includes
from etl.mahjong.bits import has
from etl.mahjong.events import Event
from etl.mahjong.tiles import FACES, kind_of_face
from etl.referee.match import Match
from etl.web.game.scene import LaidMeld, Outlook, describe_outlook, lay_meld


class Option(Record):
    action: int
    meld: LaidMeld  # of a chi, a pon or a kan
    # Of a discard:
    outlook: Outlook
    safety: int
    can_declare: bool  # it can be the discard that declares riichi


class OptionList(Record):
    count: int
    items: Annotated[Array[Option], 32]


class Trial(Record):
    """A copy of the round, on which a move is tried."""

    state: RoundState
    event: Event


@compiled
def list_options(match: Match, trial: Trial, out: OptionList) -> None:
    """One option for each of `match.legal`."""
    clear(out)
    seat, declaring = match.seat, 0
    if includes(match.legal, DO_RIICHI):
        _try(match, DO_RIICHI, trial)
        declaring = legal_discards(trial.state.board, trial.state.hands[seat])
    out.count = match.legal.count
    for index in range(out.count):
        option, action = out.items[index], match.legal.ids[index]
        option.action = action
        if action < FACES:
            _try(match, action, trial)
            after = trial.state
            describe_outlook(after.board, seat, after.hands[seat], after.score, option.outlook)
            option.safety = safety_of(match.state.board, seat, kind_of_face(action))
            option.can_declare = has(declaring, action)
        elif DO_CHI <= action < DO_KITA:
            lay_meld(event_of(match.state, seat, action)[3], option.meld)


@compiled
def _try(match: Match, action: int, trial: Trial) -> None:
    event = trial.event
    trial.state = match.state
    event.type, event.seat, event.tile, event.meld, event.from_seat = event_of(
        match.state, match.seat, action
    )
    apply_event(trial.state, event)
