"""The options that all statistics share: which rows count, and how they are grouped."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl.analysis.bands import GAP_BANDS, gap_band
from etl.analysis.joins import places_in
from etl.errors import UsageError
from etl.store.read.conditions import condition_for
from etl.store.read.dataset import Dataset, as_dataset, checked_query
from etl.store.read.query import Query, Where
from etl.store.read.relations import resolve
from etl.tables.column import BOOL

Source = str | os.PathLike[str] | Dataset


class GroupedRows:
    """Some rows of `table`, in groups. `derived` are groups that the statistic adds itself."""

    def __init__(
        self,
        dataset: Source,
        table: str,
        by: Iterable[str],
        where: Where | None,
        player: str | None,
        derived: Sequence[str] = (),
    ) -> None:
        self.dataset, self.table, self.player = as_dataset(dataset), table, player
        if not isinstance(player, str | None):
            raise UsageError(f"player is a name, not {player!r}.")
        if isinstance(where, Mapping) and (names := where.keys() & {*derived, *GAP_BANDS}):
            raise UsageError(
                f"{min(names)} is a group that this statistic works out, so where cannot name it. "
                "Name it in by, and pick its rows from the table that you get."
            )
        sites = ["site"] if "site" in self.dataset.columns("games") else []
        groups = list(dict.fromkeys(["num_players", *sites, *by]))
        self.keys = groups if player is None else [*groups, "is_player"]
        self._bands = [name for name in groups if name in GAP_BANDS]
        self._stored = [GAP_BANDS.get(name, name) for name in groups if name not in derived]
        Query(table, self._stored, None)  # for its checks
        self._where = qualified(table, where)
        self._only: Where = {}

    def narrow(self, only: Where, implied: Where | None = None, advice: str = "") -> None:
        """To the rows that the statistic counts, of which `implied` holds too.

        A `where` that contradicts either is an error, which ends with `advice`.
        """
        self._only = only  # its names are bare, so it never replaces one of the user's
        for name, own in {**only, **(implied or {})}.items():
            if not self._can_hold(name, own):
                asked = self._where[".".join(resolve(self.table, name))]
                raise UsageError(
                    f"where asks for {name} {asked!r}, but this statistic counts only rows where "
                    f"{name} is {_in_words(own)}.{advice}"
                )

    def check(self) -> None:
        """What only the data can tell, such as whether anyone has a name."""
        checked_query(self.dataset, self.table, ["game_id"], self._where)
        if self.player is not None:
            checked_query(self.dataset, "players", ["game_id"], {"name": self.player})

    @property
    def names_a_round(self) -> bool:
        """Whether a group or a filter tells the rounds of one game apart."""
        references = (resolve(self.table, name) for name in (*self._stored, *self._where))
        return any(
            table not in ("games", "players") and name not in ("game_id", "num_players", "seat")
            for table, name in references
        )

    def queries(self, columns: Iterable[str]) -> list[Query]:
        """For the rows, with these columns, and for the player's seats if there is a player."""
        seat = [] if self.player is None else self._seat
        names = list(dict.fromkeys(["game_id", *columns, *self._stored, *seat]))
        rows = Query(self.table, names, {**self._where, **self._only})
        if self.player is None:
            return [rows]
        return [rows, Query("players", ["game_id", *seat], {"name": self.player})]

    def with_groups(self, rows: pd.DataFrame, seats: pd.DataFrame | None = None) -> pd.DataFrame:
        """Takes the results of `queries`."""
        for band in self._bands:
            rows[band] = gap_band(rows[GAP_BANDS[band]])
        if seats is not None:
            rows["is_player"] = places_in(seats.drop_duplicates(), rows, self._seat) >= 0
        return rows

    @property
    def _seat(self) -> list[str]:
        """A row of a whole game or round is the player's if they sat at that table."""
        return [] if self.table in ("games", "rounds") else ["seat"]

    def _can_hold(self, name: str, own: object) -> bool:
        """`name` is a column of booleans or small counts, so every value can be tried."""
        reference = resolve(self.table, name)
        if (full_name := ".".join(reference)) not in self._where:
            return True
        values = pa.array([False, True] if reference.column.type is BOOL else range(-1, 10))
        both = (own, self._where[full_name])
        masks = (condition_for(name, reference.column, wanted)(values) for wanted in both)
        return bool(pc.any(pc.and_(*masks)).as_py())


def qualified(table: str, where: Where | None) -> dict[str, Any]:
    """A checked `where` whose names mean the same with any table, and which can be used again."""
    if isinstance(where, Mapping):
        where = {name: list(v) if isinstance(v, Iterator) else v for name, v in where.items()}
    Query(table, ["game_id"], where)
    entries = {".".join(resolve(table, name)): wanted for name, wanted in (where or {}).items()}
    if len(entries) < len(where or ()):
        raise UsageError(f"where names one column twice: {', '.join(where or ())}.")
    return entries


def _in_words(wanted: object) -> str:
    if not isinstance(wanted, tuple):
        return str(wanted)
    least, most = wanted
    return f"{least} or more" if most is None else f"{most} or less"
