"""Stored games as Tenhou's JSON."""

from collections.abc import Iterator

from etl.formats.tenhou_json.write import dumps, game_json
from etl.tables.played import GameTables
from etl.tables.stored_games import SOURCE_TABLES, stored_games

TABLES = SOURCE_TABLES


def texts(tables: GameTables) -> Iterator[str]:
    for stored in stored_games(tables):
        yield dumps(game_json(stored.game, stored.identity.game_id))
