"""CPU players at the referee's table."""

from etl.hand.score import HandValue
from etl.jit.compiler import compiled
from etl.jit.records import Record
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
    """Its choice for `match.seat`. This is all that a CPU player is ever given."""
    board, seat, hand = match.state.board, match.seat, match.state.hands[match.seat]
    if player.style.is_expert:
        return weigh_actions(board, seat, hand, match.legal, player.style, player.thoughts)
    return choose(board, seat, hand, match.legal, player.style, match.random_state, player.scratch)
