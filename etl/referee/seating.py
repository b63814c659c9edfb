"""Who takes a seat: a user's function, a CPU player, or another program."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from numpy.typing import NDArray

from etl.errors import UsageError
from etl.jit.records import new_array
from etl.players.styles import style_fields
from etl.referee.cpu import CpuPlayer
from etl.referee.policy import Policy, load_policy

T = TypeVar("T")

Player = Policy | str
"""A function, or the name of a CPU player."""

_TAKES_ARRAYS = {"mjai": True, "mjai-lines": False}
_LISTED = re.compile(r"""(?:^|,)((?:"[^"]*"|'[^']*'|[^,])*)""")  # a comma in quotes is no end


class OutsideBot(NamedTuple):
    command: str  # `{seat}` in it stands for the seat's number
    takes_arrays: bool  # it answers every line, an array of events; else only where it can act


def contestant_of(given: object) -> Player | OutsideBot:
    """As `player_of`, or from `mjai:COMMAND` or `mjai-lines:COMMAND`."""
    protocol, colon, command = given.partition(":") if isinstance(given, str) else ("", "", "")
    if not colon or protocol not in _TAKES_ARRAYS:
        return player_of(given)
    if not command.strip():
        raise UsageError(f"{protocol}: must be followed by the command that starts the bot.")
    return OutsideBot(command.strip(), _TAKES_ARRAYS[protocol])


def player_of(given: object) -> Player:
    """From a function, a CPU player's name, or `module:function`."""
    if callable(given):
        return given
    if not isinstance(given, str):
        raise UsageError(
            f"A policy is a function, module:function or a CPU player's name, not {given!r:.60}."
        )
    head, colon, _ = given.partition(":")
    if colon and head in _TAKES_ARRAYS:
        raise UsageError(f"An outside bot such as {given!r} can play only in the arena.")
    if colon and not _is_cpu_name(head):  # `fast:weak` has a colon too
        return load_policy(given)
    try:
        style_fields(given)
    except UsageError as error:
        hint = "" if colon else " A policy of your own is module:function or file.py:function."
        raise UsageError(f"{error}{hint}") from None
    return given


def _is_cpu_name(name: str) -> bool:
    try:
        style_fields(name)
    except UsageError:
        return False
    return True


def opponents_of(given: object, seats: int) -> list[Player]:
    return fill_seats(given, seats, player_of)


def fill_seats(given: object, seats: int, read: Callable[[object], T]) -> list[T]:
    """A player for each of these seats, from one or from several, which take them in turn."""
    if isinstance(given, str):
        given = [name.strip() for name in _LISTED.findall(given)]
    listed = given if isinstance(given, list | tuple) else [given]
    if not 1 <= len(listed) <= seats:
        raise UsageError(f"Name 1 to {seats} opponents, not {len(listed)}.")
    players = list(map(read, listed))
    return [players[seat % len(players)] for seat in range(seats)]


def cpu_players(players: Sequence[object]) -> NDArray[Any]:
    """A `CpuPlayer` for each name. The other places stay empty."""
    cpus = new_array(CpuPlayer, len(players))
    for index, player in enumerate(players):
        if isinstance(player, str):
            cpus["style"][index] = style_fields(player)
    return cpus
