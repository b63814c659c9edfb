"""`etl.link`: the address at which Tenhou's own viewer shows a row."""

from typing import Any
from urllib.parse import quote

from etl.formats.ids import find_log_id
from etl.formats.tenhou_json.write import dumps, round_json
from etl.sources.scan import Inputs
from etl.store.read.dataset import Dataset
from etl.tables.stored_games import stored_games
from etl.web.viewer.game import describe_game
from etl.web.viewer.position import position_of
from etl.web.viewer.rows import keys_of
from etl.web.viewer.view import games_of

_UNESCAPED = "!'()*"  # by JavaScript's encodeURIComponent, besides those that `quote` leaves


def link(dataset: Inputs | Dataset, row: Any) -> str:
    """The address of a row's round in Tenhou's viewer.

        etl.link(ds, turns.iloc[0])

    dataset: a dataset, or logs: anything that `convert` takes.
    row: one row of any table, as `view` takes it.

    A game of Tenhou's is named by its id, with the row's seat. For any other game, the address
    holds the whole round and the players' names.

    Raises UsageError if the game or the row's place in it is not found.
    """
    keys = keys_of(row)
    (tables,) = games_of(dataset, [keys], None, keep_partial=True).values()
    # Only an index without names needs every round, to tell which of its numbers is the round.
    game = describe_game(tables, None if keys.unnamed else [keys.named.get("round_index", 0)])
    position = position_of(keys, game)
    if find_log_id(game["id"]):
        seat = position.get("seat", 0)
        return f"https://tenhou.net/0/?log={game['id']}&tw={seat}&ts={position['round']}"
    (stored,) = stored_games(tables)
    round_ = dumps(round_json(stored.game, position["round"]))
    return f"https://tenhou.net/6/#json={quote(round_, safe=_UNESCAPED)}"
