"""The words in which an illegal move is refused."""

from typing import Any

from etl.errors import LogError
from etl.mahjong.events import EVENT_TYPES
from etl.mahjong.tiles import FACE_NAMES, NONE, kind_of


def illegal_move(
    cause: str, round_index: int, event_index: int, event: Any, with_id: bool = True
) -> LogError:
    """`event` is the `Event` to blame, or None. A tile id is of use only if the log has it."""
    if event is not None:
        seat = "" if event["seat"] == NONE else f" by seat {event['seat']}"
        tile = int(event["tile"])
        named = "" if tile == NONE else f" of {FACE_NAMES[kind_of(tile)]}"
        named += f" (id {tile})" if named and with_id else ""
        cause = f"{EVENT_TYPES[event['type']]}{named}{seat}: {cause}"
    return LogError("illegal", cause, round_index, event_index)
