"""The options that all statistics share: which rows count, and how they are grouped."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl.errors import UsageError
from etl.store.read.cautions import suggest_player
from etl.store.read.conditions import condition_for
from etl.store.read.dataset import Dataset, as_dataset, frames_by_part, games_by_part, read_rows
from etl.store.read.query import Query, Where
from etl.store.read.relations import resolve
from etl.tables.column import BOOL

Source = str | os.PathLike[str] | Dataset
By = str | Iterable[str] | None

_IN_EVERY_TABLE = ("game_id", "num_players")
_STORED_TOO = ("tile_class",)  # derived only for the sake of format 1


class GroupedRows:
    """Names in `by` and `where` mean what they do in `table`, whichever table is then read.

    `derived` are groups that the statistic adds to the rows itself.
    """

    def __init__(
        self,
        dataset: Source,
        table: str,
        by: Iterable[str],
        where: Where | None,
        player: str | None,
        derived: Collection[str] = (),
    ) -> None:
        self._dataset, self._table, self._player = as_dataset(dataset), table, player
        groups = ["num_players", *by]
        stored = [name for name in groups if name not in derived]
        for name in derived:
            if name not in _STORED_TOO and isinstance(where, Mapping) and name in where:
                raise UsageError(
                    f"{name} is a group that this statistic works out, so where cannot name it. "
                    "Name it in by, and pick its rows from the table that you get."
                )
        Query(table, stored, where).check_players(_names_by_part(self._dataset))
        self._stored = {name: self._qualified(name) for name in stored}
        self._where = {self._qualified(name): wanted for name, wanted in (where or {}).items()}
        if len(self._where) < len(where or ()):
            raise UsageError(f"where names one column twice: {', '.join(where or ())}.")
        if player is not None:
            self._games_played = games_of(self._dataset, player)["game_id"]
            groups.append("is_player")
        self.keys = list(dict.fromkeys(groups))

    def batches(
        self, *columns: str, table: str | None = None, only: Where | None = None, advice: str = ""
    ) -> Iterator[pd.DataFrame]:
        """Rows with the groups and these columns. There is always a batch, if only an empty one.

        `only` is the statistic's own filter. Its names are bare, so it never replaces the user's.
        A `where` that contradicts it is an error, which ends with `advice`.
        """
        for name, wanted in (only or {}).items():
            self._check_overlap(name, wanted, advice)
        query = self._query(columns, table or self._table, only)
        yield self._with_groups(query.frame([]), query.table)
        for (rows,) in frames_by_part(self._dataset, query):
            yield self._with_groups(rows, query.table)

    def batches_beside(
        self, other: Query, *columns: str, table: str | None = None
    ) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """As `batches`, each with the result of `other` for the same games."""
        query = self._query(columns, table or self._table, None)
        yield self._with_groups(query.frame([]), query.table), other.frame([])
        for rows, others in frames_by_part(self._dataset, query, other):
            yield self._with_groups(rows, query.table), others

    def _check_overlap(self, name: str, own: object, advice: str) -> None:
        """`name` is a column of booleans or small counts, so every value can be tried."""
        reference = resolve(self._table, name)
        if (qualified := ".".join(reference)) not in self._where:
            return
        values = pa.array([False, True] if reference.column.type is BOOL else range(-1, 10))
        asked = self._where[qualified]
        masks = (condition_for(name, reference.column, each)(values) for each in (own, asked))
        if not pc.any(pc.and_(*masks)).as_py():
            counted = f"{own[0]} or more" if isinstance(own, tuple) else own
            raise UsageError(
                f"where asks for {name} {asked!r}, but this statistic counts only rows where "
                f"{name} is {counted}.{advice}"
            )

    def _query(self, columns: Iterable[str], table: str, only: Where | None) -> Query:
        names = [*columns, *self._stored.values()]
        if self._player is not None:
            names.append("game_id" if table == "rounds" else "name")
        return Query(table, names, {**self._where, **(only or {})})

    def _with_groups(self, rows: pd.DataFrame, table: str) -> pd.DataFrame:
        groups = {name: rows[qualified] for name, qualified in self._stored.items()}
        for name, values in groups.items():
            # Each batch has other names and ids, so their categories would not add up.
            if values.dtype == "category" and not resolve(self._table, name).column.type.labels:
                groups[name] = values.astype("str")
        if self._player is not None and table == "rounds":
            groups["is_player"] = rows["game_id"].isin(self._games_played)
        elif self._player is not None:
            groups["is_player"] = rows["name"].isin([self._player])
        return rows.assign(**groups)

    def _qualified(self, name: str) -> str:
        reference = resolve(self._table, name)
        return reference.name if reference.name in _IN_EVERY_TABLE else ".".join(reference)


def _names_by_part(dataset: Dataset) -> Iterator[pa.Table]:
    for part in games_by_part(dataset):
        yield read_rows(dataset, "players", part, ["name"])


def names_in(given: By, without: str | None = None) -> list[str]:
    """One name or several, as a list."""
    if given is None:
        return []
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for name in names:
        if not isinstance(name, str):
            raise UsageError(f"A column name is a string, not {name!r}.")
    return [name for name in names if name != without]


def games_of(dataset: Dataset, player: str) -> pd.DataFrame:
    """The `game_id` and `num_players` of a player's games. An unknown name is an error."""
    if not isinstance(player, str):
        raise UsageError(f"player is a name, not {player!r}.")
    query = Query("players", _IN_EVERY_TABLE, {"name": player})
    if found := [rows for (rows,) in frames_by_part(dataset, query)]:
        return pd.concat([rows.astype({"game_id": str}) for rows in found], ignore_index=True)
    names: set[str] = set()
    for rows in dataset.batches("players", ["name"]):
        names.update(rows["name"].dropna())
    hint = suggest_player(player, names)
    raise UsageError(f"{dataset.path} has no player named {player!r}.{hint}")
