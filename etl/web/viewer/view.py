"""`etl.view`: a whole game, opened at a row if one is given, or the positions of many rows."""

from collections import defaultdict
from typing import Any

from etl.errors import UsageError, whole_number
from etl.sources.scan import Inputs
from etl.store.read.dataset import Dataset
from etl.tables.played import GameTables
from etl.web.viewer.find import find_games
from etl.web.viewer.game import describe_game
from etl.web.viewer.listing import compares_choices, list_rows
from etl.web.viewer.page import Replay
from etl.web.viewer.position import position_of, seat_in_name
from etl.web.viewer.rows import MOST_ROWS, RowKeys, rows_of
from etl.web.viewer.sought import SeveralGamesError, Sought
from etl.web.viewer.steps import Json


def view(
    inputs: Inputs | Dataset,
    row: Any = None,
    *,
    game: str | None = None,
    keep_partial: bool = True,
    seat: int | None = None,
    hide_hands: bool = False,
) -> Replay:
    """Replay one game, or step through the positions of up to 200 rows.

        etl.view("game.mjlog").save("game.html")
        etl.view(ds, turns.iloc[0])
        etl.view(ds, turns.head(50))

    inputs: a dataset, or logs: anything that `convert` takes.
    row: a row of any table. It names the game, and the replay opens where the row happened.
        Several rows, of any games, give a list, and the page holds only their rounds.
        A row of `etl.ml.predictions` or `etl.review` shows both choices.
    game: which of several games: its `game_id`, its `fingerprint` or its file name.
    keep_partial: if false, refuse a log that stops before the end of its game.
    seat: the seat to watch from. By default the row's, or that of whoever saved the log, or 0.
    hide_hands: open with only that seat's hand showing.

    Raises UsageError if the game, a row or the seat is not found, LogError for a log that is
    refused, and DatasetError for a dataset that lacks the default tables.
    """
    rows = [RowKeys({})] if row is None else rows_of(row)
    if game is not None and any("game_id" in each.named for each in rows):
        raise UsageError("The row names its game already, so leave out game=.")
    found = games_of(inputs, rows, game, keep_partial)
    rounds = _rounds_of(rows, found) if len(rows) > 1 else {}
    games = {id_: describe_game(tables, rounds.get(id_)) for id_, tables in found.items()}
    placed: list[tuple[Json, Json]] = []
    for each in rows:
        id_ = each.named.get("game_id")
        start = {"seat": own_seat(found[id_], game) or 0} | position_of(each, games[id_])
        if seat is not None:
            start["seat"] = checked_seat(seat, found[id_])
        placed.append((games[id_], start | ({"hidden": True} if hide_hands else {})))
    listing = list_rows(rows, placed) if len(rows) > 1 or compares_choices(rows[0]) else None
    return Replay(list(games.values()), placed[0][1], listing)


def games_of(
    inputs: Inputs | Dataset, rows: list[RowKeys], game: str | None, keep_partial: bool
) -> dict[Any, GameTables]:
    """By the rows' `game_id`, in their order. Rows that have none are in the one game meant."""
    ids = list(dict.fromkeys(each.named.get("game_id") for each in rows))
    if None in ids and len(ids) > 1:
        raise UsageError("Some of these rows have no game_id, so their game cannot be told.")
    sought = Sought.named(ids[0] or game) if len(ids) == 1 else Sought(tuple(map(str, ids)))
    try:
        return dict(zip(ids, find_games(inputs, sought, keep_partial), strict=True))
    except SeveralGamesError:
        if game is not None or not (rows[0].named or rows[0].unnamed):
            raise
        raise UsageError("This row does not say which game it is in. Load game_id too.") from None


def _rounds_of(rows: list[RowKeys], found: dict[Any, GameTables]) -> dict[Any, set[int]]:
    """For each game, those that the page must hold. A row of no one round needs them all."""
    rounds: dict[Any, set[int]] = defaultdict(set)
    for each in rows:
        id_, index = each.named.get("game_id"), each.named.get("round_index")
        rounds[id_].update(range(len(found[id_]["rounds"])) if index is None else [index])
    if (count := sum(map(len, rounds.values()))) > MOST_ROWS:
        raise UsageError(
            f"These rows stand for whole games, with {count:,} rounds in all, and a page holds "
            f"{MOST_ROWS}. Give fewer rows, or rows that have a round_index."
        )
    return rounds


def own_seat(tables: GameTables, game: str | None) -> int | None:
    """The seat of whoever saved the log: named in the file's name or the user's link, or else
    the one person among CPU players."""
    sexes = tables["players"]["sex"].to_pylist()
    named = seat_in_name([game, tables["games"]["source"][0].as_py()], len(sexes))
    people = [seat for seat, sex in enumerate(sexes) if sex != "C"]
    return people[0] if named is None and len(people) == 1 else named


def checked_seat(seat: object, tables: GameTables) -> int:
    number, players = whole_number("seat", seat, 0), len(tables["players"])
    if number >= players:
        raise UsageError(f"There is no seat {number}: this game has seats 0 to {players - 1}.")
    return number
