"""The page's engine: one record that holds a whole game, and one kernel that serves it."""

from typing import Annotated

from etl.engine.state import ENDED, RoundState
from etl.engine.tracker import apply_event, start_round
from etl.hand.advice import Search, Slot, figures_per_hand
from etl.jit.records import Array, Record
from etl.mahjong.rules import rank_of
from etl.mahjong.tiles import NONE
from etl.players.advice import advise_turn
from etl.referee.cpu import CpuPlayer, cpu_choice
from etl.referee.match import Match, Wall, add_wall, start_match
from etl.referee.referee import advance, submit
from etl.web.game.options import OptionList, Trial, list_options
from etl.web.game.scene import Scene, describe_table

COMMANDS = (
    *("start", "deal", "advance", "submit", "choose"),
    *("step", "look", "list_options", "advise", "rank", "pick"),
)
START, DEAL, ADVANCE, SUBMIT, CHOOSE, STEP, LOOK, LIST_OPTIONS, ADVISE, RANK, PICK = range(11)

ADVISER = 4
"""The CPU player that gives the hints. The others have the numbers of their seats."""

_SOLVED_HANDS = 1 << 15  # a search that needs more gives no chances
_MOST_DRAWS = 18


class Session(Record):
    match: Match
    players: Annotated[Array[CpuPlayer], ADVISER + 1]
    wall: Wall
    # The referee plays many events at once. The page follows on this copy, one at a time.
    shown: RoundState
    events_shown: int
    scene: Scene
    options: OptionList
    trial: Trial
    search: Search
    slots: Annotated[Array[Slot], 2 * _SOLVED_HANDS]
    figures: Annotated[Array[float], _SOLVED_HANDS * figures_per_hand(_MOST_DRAWS)]


def serve(session: Session, command: int, first: int, second: int) -> int:
    """Carry out one of `COMMANDS`. `first` and `second` are its arguments, if it has any."""
    match = session.match
    if command == START:  # the rule bits, and the seed of the CPU players
        start_match(match, first, second)
    elif command == DEAL:
        add_wall(match, session.wall.tiles)
        session.events_shown = 0
    elif command == ADVANCE:
        return advance(match)
    elif command == SUBMIT:  # the action
        submit(match, first)
    elif command == PICK:  # the very tile of the next discard, where the hand has several alike
        match.picked = first
    elif command == CHOOSE:  # the player that chooses for `match.seat`
        return cpu_choice(match, session.players[first])
    elif command == STEP:  # returns the index of the event now shown, or NONE if none is left
        if session.events_shown == match.record.start.end_event:
            return NONE
        if session.events_shown == 0:
            start_round(session.shown, match.record.start)
        apply_event(session.shown, match.record.events[session.events_shown])
        session.events_shown += 1
        return session.events_shown - 1
    elif command == LOOK:  # the mask of the seats whose hands are open
        board = session.shown.board
        revealed = board.winners | match.record.shown_seats if board.phase == ENDED else 0
        describe_table(session.shown, first | revealed, session.scene)
    elif command == LIST_OPTIONS:
        list_options(match, session.trial, session.options)
    elif command == ADVISE:
        hand = match.state.hands[match.seat]
        advise_turn(match.state.board, hand, session.search, session.slots, session.figures)
    elif command == RANK:  # the seat, whose final place is returned
        return rank_of(match.final_scores, first, match.state.board.rules.players)
    return 0
