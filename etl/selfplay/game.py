"""One whole game of self-play."""

import zlib
from collections.abc import Sequence

import numpy as np

from etl.jit.compiler import kernel
from etl.jit.records import Array, boxed, new, new_array
from etl.mahjong.tiles import NONE
from etl.mahjong.wall import seed_text, walls
from etl.players.styles import style_fields
from etl.referee.cpu import CpuPlayer, cpu_choice
from etl.referee.log import MatchLog
from etl.referee.match import CHOOSING, Match, add_wall, start_match
from etl.referee.referee import advance, submit


def play_game(rule_bits: int, styles: Sequence[str], key: bytes) -> bytes:
    """The mjlog of a game with a style for each seat. `key` decides all that is left to chance."""
    match, players, log = new(Match), new_array(CpuPlayer, len(styles)), MatchLog()
    start_match(match, rule_bits, zlib.crc32(key))
    players["style"] = list(map(style_fields, styles))
    seed = seed_text(key)
    for wall, dice in walls(seed, len(styles)):
        goes_on = play_round(boxed(match), np.frombuffer(bytes(wall), np.uint8), players)
        log.add_round(match.record, dice)
        if not goes_on:
            break
    return log.mjlog(match, styles, seed)


@kernel
def play_round(match_box: Array[Match], wall: Array[int], players: Array[CpuPlayer]) -> bool:
    """Whether another round follows. Tenhou's shuffle is Python's job, so walls come singly."""
    match = match_box[0]
    add_wall(match, wall)
    while advance(match) == CHOOSING:
        submit(match, cpu_choice(match, players[match.seat]))
    return match.upcoming.number != NONE
