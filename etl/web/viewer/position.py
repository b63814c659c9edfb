"""From a row of any table to the place in the replay where it happened."""

import re
from itertools import permutations

from etl.errors import UsageError
from etl.web.viewer.rows import NUMBER_KEYS, RowKeys
from etl.web.viewer.steps import Json

_WATCHED = re.compile(r"[?&]tw=([0-3])(?!\d)[^/\\]*$")


def seat_in_name(names: list[str | None], players: int) -> int | None:
    """The seat in the first of these names to have Tenhou's `&tw=`: the one that saved the log."""
    seats = (int(found[1]) for name in names if (found := _WATCHED.search(name or "")))
    return next((seat for seat in seats if seat < players), None)


def position_of(row: RowKeys, game: Json) -> Json:
    """The round and the event at which the page opens, and the seat if the row has one."""
    return _position_at(_name_the_index(row, game) if row.unnamed else row.named, game)


def round_of(game: Json, index: int) -> Json:
    rounds: list[Json] = game["rounds"]
    return next(round_ for round_ in rounds if round_["index"] == index)


def step_at(round_: Json, event: int) -> Json:
    """An event of the deal has no step of its own, and gives the one that shows the whole deal."""
    steps: list[Json] = round_["steps"]
    return steps[max(0, event - steps[0]["event"])]


def _position_at(keys: Json, game: Json) -> Json:
    seat = {"seat": keys["seat"]} if "seat" in keys else {}
    _require(game, "seat", keys.get("seat", 0), range(len(game["players"])))
    if "round_index" not in keys:
        if "event_index" in keys or "turn" in keys:
            raise UsageError("This row does not say which round it is in. Load round_index too.")
        return {"round": 0, "event": 0} | seat
    _require(game, "round_index", keys["round_index"], range(game["roundCount"]))
    return {"round": keys["round_index"], "event": _event_of(keys, game)} | seat


def _name_the_index(row: RowKeys, game: Json) -> Json:
    """The row's keys, with its index read in the way that fits the game best.

    Among equals, the order of NUMBER_KEYS decides.
    """
    missing = [name for name in NUMBER_KEYS if name not in row.named]
    if "round_index" in row.named and "event_index" in row.named and not row.game_in_index:
        return row.named
    readings = [
        row.named | dict(zip(names, row.unnamed, strict=True))
        for names in permutations(missing, len(row.unnamed))
    ]
    fits = [_fit_of(keys, row, game) for keys in readings]
    if any(fits):
        return readings[fits.index(max(fits))]
    if row.named and (not row.game_in_index or "round_index" in row.named):
        return row.named
    raise UsageError(
        f"This row's index holds {row.unnamed}, and a Series does not keep what they are called. "
        "Pass a DataFrame of one row, as rows.iloc[[0]] is."
    )


def _fit_of(keys: Json, row: RowKeys, game: Json) -> int:
    """0 if the game has no such place; else the more, the more of the row it bears out."""
    try:
        position = _position_at(keys, game)
    except UsageError:
        return 0
    if "event_index" not in keys and "turn" not in keys:
        # One number could be a round or a seat, and other levels need not be keys at all.
        return int(row.game_in_index and "round_index" in keys and "seat" in keys)
    round_ = round_of(game, position["round"])
    step = step_at(round_, position["event"])
    if step["event"] != position["event"] or (row.discard and row.discard != step.get("tile")):
        return 0
    turn = round_["choices"][step["choice"]]["turn"] if step["type"] == "discard" else None
    if turn and keys.get("turn", turn) != turn:
        return 0
    is_own = "seat" in keys and step.get("seat") == keys["seat"]
    return 1 + ("event_index" in keys or turn is not None) * (1 + is_own)


def _event_of(keys: Json, game: Json) -> int:
    round_ = round_of(game, keys["round_index"])
    results = [step for step in round_["steps"] if "isResult" in step]
    if "event_index" in keys:
        _require(game, "event_index", keys["event_index"], range(results[-1]["event"] + 1))
        return int(keys["event_index"])
    if "turn" in keys:
        if "seat" not in keys:
            raise UsageError("This row does not say whose turn it is. Load seat too.")
        river = round_["rivers"][keys["seat"]]
        # The turn of a win is one that the seat never finished, so it leads to the result.
        _require(game, "turn", keys["turn"], range(1, len(river) + 2))
        if keys["turn"] <= len(river):
            return int(river[keys["turn"] - 1]["event"])
    own = [step for step in results if step.get("seat") == keys.get("seat")]
    return int((own or results)[0]["event"])


def _require(game: Json, name: str, value: int, possible: range) -> None:
    if value not in possible:
        raise UsageError(
            f"The row's {name} is {value}, not from {possible[0]} to {possible[-1]}. "
            f"Is it a row of {game['id']}?"
        )
