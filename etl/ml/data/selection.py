"""Which seats of which rounds to learn from: by split, number of players, `where` and `exclude`."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from etl.errors import UsageError, unknown_name
from etl.mahjong.rules import UNKNOWN_LENGTH
from etl.store.read.dataset import (
    Dataset,
    as_dataset,
    checked_query,
    checksum_of_part,
    games_by_part,
    parts_for,
    read_rows,
    require_tables,
)
from etl.store.read.query import Query, Where
from etl.tables.splits import SPLITS, stored_splits

Source = str | os.PathLike[str] | Dataset

_KEYS = ["game_id", "round_index", "seat"]
_TABLES = ("games", "players", "rounds", "player_rounds", "events")


class NumberedPart(NamedTuple):
    name: str
    first_game: int  # its row in the whole `games` table
    games: int


class Selection:
    """The seats and rounds that were asked for. Making one checks the request."""

    def __init__(
        self,
        dataset: Source,
        split: str,
        num_players: int | None = None,
        where: Where | None = None,
        exclude: Where | None = None,
    ) -> None:
        if split not in (*SPLITS, "all"):
            raise unknown_name("split", split, (*SPLITS, "all"))
        if num_players not in (3, 4, None):
            raise UsageError(f"num_players must be 3, 4 or None, not {num_players!r}.")
        self.dataset = as_dataset(dataset)
        self._split, self._num_players = split, num_players
        where, exclude = _entries("where", where), _entries("exclude", exclude)
        self.description = repr((split, num_players, where, exclude))
        self._where, self._exclude = (
            checked_query(self.dataset, "player_rounds", _KEYS, entries, as_if="decisions")
            for entries in (where, exclude)
        )
        may_match = set(parts_for(self.dataset, self._where))
        self._needs_length = False
        self.parts: list[NumberedPart] = []
        first = 0
        for name, games in games_by_part(self.dataset).items():
            self.parts += [NumberedPart(name, first, games)] if name in may_match else []
            first += games

    def require(self, *tables: str) -> None:
        require_tables(self.dataset, tables)

    def require_length(self) -> None:
        """Leave out the games of unknown length, of which the encoding would have to guess it."""
        self._needs_length = True
        if unknown := len(self.dataset.load("games", ["num_players"], where={"length": None})):
            logging.getLogger(__name__).warning(
                f"Games of unknown length are left out, and {self.dataset.path} has {unknown:,}. "
                "To use them, convert their logs with --length."
            )

    def digest(self, part: NumberedPart) -> str | None:
        """Of the files that decide what the part gives. The oldest datasets have no checksums."""
        checksums = [checksum_of_part(self.dataset, table, part.name) for table in _TABLES]
        return "".join(one.whole for one in checksums if one) or None

    def read(self, part: NumberedPart, table: str, columns: Sequence[str]) -> pa.Table:
        return read_rows(self.dataset, table, part.name, columns)

    def seats(self, part: NumberedPart) -> NDArray[np.int64]:
        """For each round of the part, the mask of the seats that are selected."""
        games = self.read(part, "games", ["game_id", "num_players", "num_rounds", "rule_bits"])
        rounds, players = games["num_rounds"].to_numpy(), games["num_players"].to_numpy()
        kept = np.ones(len(games), bool)
        if self._split != "all":
            kept &= self.splits(part) == SPLITS.index(self._split)
        if self._num_players is not None:
            kept &= players == self._num_players
        if self._needs_length:
            kept &= games["rule_bits"].to_numpy() & UNKNOWN_LENGTH == 0
        masks = np.repeat(np.where(kept, (1 << players.astype(np.int64)) - 1, 0), rounds)
        if self._where.filters:
            masks &= self._matching(part, games, self._where)
        if self._exclude.filters:
            masks &= ~self._matching(part, games, self._exclude)
        return masks

    def _matching(self, part: NumberedPart, games: pa.Table, query: Query) -> NDArray[np.int64]:
        masks = np.zeros(games["num_rounds"].to_numpy().sum(), np.int64)
        rows = query.run(partial(self.read, part))
        if rows is not None:
            np.add.at(masks, round_rows(rows, games), 1 << rows["seat"].to_numpy())
        return masks

    def splits(self, part: NumberedPart) -> NDArray[np.int64]:
        """For each game of the part, its index into SPLITS."""
        return stored_splits(partial(self.read, part), self.dataset.columns("games"))


def _entries(option: str, given: Where | None) -> Where:
    """With each collection as a list, so that their text tells one request from another."""
    if not isinstance(given, Mapping | None):
        raise UsageError(f"{option} is a dict, such as {{'room': 'houou'}}, not {given!r}.")
    return {name: _listed(value) for name, value in (given or {}).items()}


def _listed(value: Any) -> Any:
    """In an order that does not depend on the process, as that of a set of names does."""
    is_single = isinstance(value, str | bytes | tuple | Mapping) or getattr(value, "ndim", 1) == 0
    return sorted(value, key=repr) if isinstance(value, Iterable) and not is_single else value


def round_rows(rows: pa.Table, games: pa.Table) -> NDArray[Any]:
    """For rows with `game_id` and `round_index`, their round's row in the part of `games`."""
    rounds = games["num_rounds"].to_numpy()
    ids = rows["game_id"].combine_chunks()
    game = pc.index_in(ids.dictionary, games["game_id"].cast(pa.string())).take(ids.indices)
    return np.asarray(
        (np.cumsum(rounds) - rounds)[game.to_numpy()] + rows["round_index"].to_numpy()
    )


def splits(dataset: Source) -> pd.DataFrame:
    """The `game_id` and `split` of every game. Row i is the game that batches call `game` i.

    A game's split depends on nothing but its first deal, so it is the same in every dataset.

    dataset: a dataset's folder, or an `etl.Dataset`.

    Raises DatasetError if it cannot be read.
    """
    selection = Selection(dataset, "all")
    codes = np.concatenate([np.zeros(0, int), *map(selection.splits, selection.parts)])
    games = selection.dataset.load("games", ["game_id"])
    return games.assign(split=pd.Categorical.from_codes(codes, pd.Index(SPLITS)))
