"""Who takes a seat: a user's function, or a CPU player."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from etl.errors import UsageError
from etl.jit.records import new_array
from etl.players.styles import style_fields
from etl.referee.cpu import CpuPlayer
from etl.referee.policy import Policy, load_policy

Player = Policy | str
"""A function, or the name of a CPU player."""


def player_of(given: object) -> Player:
    """From a function, a CPU player's name, or `module:function`."""
    if callable(given):
        return given
    if not isinstance(given, str):
        raise UsageError(
            f"A policy is a function, module:function or a CPU player's name, not {given!r:.60}."
        )
    head, colon, _ = given.partition(":")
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
    """A player for each of these seats, from one or from several, which take them in turn."""
    if isinstance(given, str):
        given = [name.strip() for name in given.split(",")]
    listed = given if isinstance(given, list | tuple) else [given]
    if not 1 <= len(listed) <= seats:
        raise UsageError(f"Name 1 to {seats} opponents, not {len(listed)}.")
    players = [player_of(one) for one in listed]
    return [players[seat % len(players)] for seat in range(seats)]


def cpu_players(players: Sequence[Player | None]) -> NDArray[Any]:
    """A `CpuPlayer` for each name. The other places stay empty."""
    cpus = new_array(CpuPlayer, len(players))
    for index, player in enumerate(players):
        if isinstance(player, str):
            cpus["style"][index] = style_fields(player)
    return cpus
