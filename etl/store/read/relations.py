"""How the tables hang together, and which table a column name means."""

from functools import cache
from typing import NamedTuple

from etl.errors import UsageError, unknown_name
from etl.tables.column import Column
from etl.tables.registry import TABLES, row_of

KEYS = {
    "games": (),
    "players": ("seat",),
    "rounds": ("round_index",),
    "player_rounds": ("round_index", "seat"),
    "wins": ("round_index", "seat"),
    "turns": ("round_index", "event_index"),
}
"""What names one row of a parent table, beside `game_id`."""

_OF_A_SEAT = ("player_rounds", "rounds", "players", "games")

PARENTS = {
    "games": (),
    "players": ("games",),
    "rounds": ("games",),
    "player_rounds": _OF_A_SEAT[1:],
    "turns": _OF_A_SEAT,
    "calls": _OF_A_SEAT,
    "wins": _OF_A_SEAT,
    "yaku": ("wins", *_OF_A_SEAT),
    "events": _OF_A_SEAT,
    "errors": (),
    "waits": ("turns", *_OF_A_SEAT),
    "candidates": ("turns", *_OF_A_SEAT),
    "decisions": _OF_A_SEAT,
    "walls": ("rounds", "games"),
    "opponents": ("turns", *_OF_A_SEAT),
}
"""Nearest first."""


@cache
def columns_of(table: str) -> dict[str, Column]:
    return row_of(table).columns()


class Reference(NamedTuple):
    """A column, and the table that holds it."""

    table: str
    name: str

    @property
    def column(self) -> Column:
        return columns_of(self.table)[self.name]


def resolve(table: str, name: object) -> Reference:
    """What `column` or `parent.column` means to someone who loads `table`."""
    reachable = (table, *PARENTS[table])
    if not isinstance(name, str):
        raise UsageError(f"A column name is a string, not {name!r}.")
    owner, _, bare = name.rpartition(".")
    if owner:
        if owner not in TABLES:
            raise unknown_name("table", owner, reachable)
        if owner not in reachable:
            raise UsageError(f"{name!r}: {owner} is no parent of {table}. {_parents(table)}")
        if bare not in columns_of(owner):
            raise unknown_name("column", name, (f"{owner}.{c}" for c in columns_of(owner)))
        return Reference(owner, bare)
    for candidate in reachable:
        if name in columns_of(candidate):
            return Reference(candidate, name)
    if homes := [other for other in TABLES if name in columns_of(other)]:
        raise UsageError(
            f"{name!r} is a column of {' and '.join(homes)}, not of {table}. {_parents(table)}"
        )
    raise unknown_name("column", name, dict.fromkeys(c for t in reachable for c in columns_of(t)))


def _parents(table: str) -> str:
    return f"The parents of {table}: {', '.join(PARENTS[table]) or 'none'}."
