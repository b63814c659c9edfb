"""A game under way: all that the referee needs to go on from a pause."""

from typing import Annotated

from etl.engine.cursor import WallCursor
from etl.engine.state import RoundState
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record, clear
from etl.mahjong.actions import Actions
from etl.mahjong.events import Round, Scores
from etl.mahjong.rules import set_rules, wall_size
from etl.mahjong.tiles import NONE, TILES
from etl.referee.record import RoundRecord

# Where a match stands. `advance` stops at all but PLAYING.
NEEDS_WALL = 0  # the next round starts once `add_wall` has given it one
PLAYING = 1
CHOOSING = 2  # `Match.seat` must `submit` one of `Match.legal`
ROUND_OVER = 3  # `Match.record` holds the round, until play goes on
GAME_OVER = 4

MAX_WAITING_WALLS = 16


class Wall(Record):
    tiles: Annotated[Array[int], TILES, "u1"]  # in the order of use


class Match(Record):
    status: int
    seat: int
    legal: Actions
    picked: int  # of several tiles alike, the one that a person has picked to discard; or NONE
    random_state: int  # for the CPU players; new at each turn, and owes nothing to the tiles
    # The round:
    round_index: int
    state: RoundState
    record: RoundRecord
    cursor: WallCursor
    # The claims on the tile on offer, so far:
    seats_asked: int
    ron_seats: int  # a mask
    best_claim: int
    best_claimant: int
    # What follows:
    upcoming: Round  # its number is NONE after the last round
    walls_added: int
    walls: Annotated[Array[Wall], MAX_WAITING_WALLS]  # by round, wrapping around
    # Set when the last round is over:
    final_scores: Scores
    final_tenths: Scores  # the final points, times ten


@compiled
def start_match(match: Match, rule_bits: int, seed: int) -> None:
    """Set up a new game. `seed`, 0 or more, decides what the CPU players leave to chance."""
    clear(match)
    rules = match.state.board.rules
    set_rules(rules, rule_bits)
    match.random_state = seed % ((1 << 31) - 2) + 1
    match.round_index, match.picked = -1, NONE
    match.upcoming.rule_bits = rule_bits
    for seat in range(rules.players):
        match.upcoming.scores[seat] = rules.start_score


@compiled
def add_wall(match: Match, tiles: Array[int]) -> None:
    """Give the first round that has no wall its own."""
    if match.walls_added - match.round_index >= MAX_WAITING_WALLS:
        raise ValueError("too many walls are waiting")
    wall = match.walls[match.walls_added % MAX_WAITING_WALLS]
    for place in range(wall_size(match.state.board.rules.players)):
        wall.tiles[place] = tiles[place]
    match.walls_added += 1


@compiled
def wall_of(match: Match) -> Wall:
    """The wall of the round under way."""
    return match.walls[match.round_index % MAX_WAITING_WALLS]
