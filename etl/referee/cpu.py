"""CPU players at the referee's table."""

from etl.engine.state import Board, Concealed
from etl.hand.score import HandValue
from etl.jit.compiler import compiled
from etl.jit.records import Record
from etl.mahjong.actions import Actions
from etl.players.expert.choice import weigh_actions
from etl.players.expert.thoughts import Thoughts
from etl.players.player import choose
from etl.players.styles import Style
from etl.referee.match import Match


class CpuPlayer(Record):
    style: Style
    scratch: HandValue  # its own, so that it never sees another seat's workings
    thoughts: Thoughts


@compiled
def cpu_choice(match: Match, player: CpuPlayer) -> int:
    """Its choice for `match.seat`."""
    board, seat, hand = match.state.board, match.seat, match.state.hands[match.seat]
    return choice_among(match.legal, board, seat, hand, match.random_state, player)


@compiled
def choice_among(
    legal: Actions, board: Board, seat: int, hand: Concealed, random_state: int, player: CpuPlayer
) -> int:
    """This is all that a CPU player is ever given."""
    if player.style.is_expert:
        return weigh_actions(board, seat, hand, legal, player.style, player.thoughts)
    return choose(board, seat, hand, legal, player.style, random_state, player.scratch)
