"""The rows that Python builds, a few for each game: `games`, `players` and `walls`."""

from collections.abc import Callable
from datetime import datetime
from operator import itemgetter
from typing import Any

import numpy as np

from etl.engine.cursor import WallCursor, follow_event, start_cursor
from etl.jit.compiler import kernel
from etl.jit.records import Array, new_array
from etl.mahjong.events import Event, Game, Round
from etl.mahjong.identity import Identity
from etl.mahjong.notation import format_sequence
from etl.mahjong.rules import (
    FAST,
    NO_OPEN_TANYAO,
    NO_RED_FIVES,
    length_of,
    rank_of,
    room_of,
)
from etl.mahjong.sites import JAPAN
from etl.mahjong.tiles import NONE, TILES, face_of
from etl.mahjong.wall import walls
from etl.tables.registry import Games
from etl.tables.splits import split_of

PlainRow = tuple[Any, ...]
"""Values in the order of the table's columns."""

_in_order_of_games: Callable[[dict[str, Any]], PlainRow] = itemgetter(*Games.columns())

_TILE_NAMES = {
    red_fives: [format_sequence([face_of(tile, red_fives)]) for tile in range(TILES)]
    for red_fives in (False, True)
}


def game_row(
    game: Game, identity: Identity, started_at: datetime | None, start_hands: list[str]
) -> PlainRow:
    bits = game.rule_bits
    day = started_at.astimezone(JAPAN).date() if started_at else game.date
    has_first_round = game.complete or game.rounds[0]["number"] == game.rounds[0]["honba"] == 0
    values = {
        "game_id": identity.game_id,
        "num_players": len(game.players),
        "fingerprint": identity.fingerprint,
        "source": identity.source,
        "started_at": started_at,
        "length": length_of(bits),
        "room": room_of(bits, game.lobby),
        "lobby": game.lobby,
        "red_fives": not bits & NO_RED_FIVES,
        "open_tanyao": not bits & NO_OPEN_TANYAO,
        "fast": bool(bits & FAST),
        "rule_bits": bits,
        "num_rounds": len(game.rounds),
        "complete": game.complete,
        "log_format": game.log_format,
        "site": game.site,
        "play_id": identity.play_id,
        "date": day,
        "year": day and day.year,
        "split": split_of(start_hands, game.site, has_first_round),
    }
    return _in_order_of_games(values)


def player_rows(game: Game, game_id: str) -> list[PlainRow]:
    count = len(game.players)
    scores = [player.final_score or 0 for player in game.players]
    return [
        (
            game_id,
            count,
            seat,
            player.name,
            player.dan,
            player.rate,
            player.sex,
            player.final_score,
            player.final_points,
            rank_of(scores, seat, count) if game.complete else None,
            player.disconnected,
        )
        for seat, player in enumerate(game.players)
    ]


def wall_rows(game: Game, game_id: str) -> list[PlainRow]:
    """A row for each round whose tiles are those that the seed gives."""
    players, names = len(game.players), _TILE_NAMES[not game.rule_bits & NO_RED_FIVES]
    cursor = new_array(WallCursor, 1)
    rebuilt = zip(range(len(game.rounds)), walls(game.wall_seed or "", players), strict=False)
    return [
        (game_id, players, index, "".join(map(names.__getitem__, wall)))
        for index, (wall, _) in rebuilt
        if _came_from(np.frombuffer(bytes(wall), np.uint8), game.rounds, index, game.events, cursor)
    ]


@kernel
def _came_from(
    wall: Array[int],
    rounds: Array[Round],
    round_index: int,
    events: Array[Event],
    cursor_box: Array[WallCursor],
) -> bool:
    """Whether every tile dealt, drawn and turned in a legal round is the wall's."""
    round_, cursor = rounds[round_index], cursor_box[0]
    start_cursor(cursor, round_)
    for index in range(round_.first_event, round_.end_event):
        place = follow_event(cursor, events[index].type, events[index].seat)
        if place != NONE and wall[place] != events[index].tile:
            return False
    return True
