"""Which seats of which rounds to learn from: by split, number of players and `where`."""

import hashlib
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from etl.errors import DatasetError, UsageError, unknown_name
from etl.store.read.dataset import Dataset, as_dataset, games_by_part, read_rows, require_tables
from etl.store.read.query import Query, Where

Source = str | os.PathLike[str] | Dataset

SPLITS = ("train", "valid", "test")
_PERCENT_ENDS = (90, 95, 100)


class NumberedPart(NamedTuple):
    name: str
    first_game: int  # its row in the whole `games` table
    games: int


class Selection:
    """The seats and rounds that were asked for. Making one checks the request."""

    def __init__(
        self, dataset: Source, split: str, num_players: int | None, where: Where | None
    ) -> None:
        if split not in (*SPLITS, "all"):
            raise unknown_name("split", split, (*SPLITS, "all"))
        if num_players not in (3, 4, None):
            raise UsageError(f"num_players must be 3, 4 or None, not {num_players!r}.")
        self.dataset = as_dataset(dataset)
        self._split, self._num_players, self._where = split, num_players, where
        self.require(*self._query().tables)
        self.parts: list[NumberedPart] = []
        first = 0
        for name, games in games_by_part(self.dataset).items():
            self.parts += [NumberedPart(name, first, games)]
            first += games

    def require(self, *tables: str) -> None:
        require_tables(self.dataset, tables)

    def read(self, part: NumberedPart, table: str, columns: Sequence[str]) -> pa.Table:
        return read_rows(self.dataset, table, part.name, columns)

    def seats(self, part: NumberedPart) -> NDArray[np.int64]:
        """For each round of the part, the mask of the seats that are selected."""
        games = self.read(part, "games", ["game_id", "num_players", "num_rounds"])
        rounds, players = games["num_rounds"].to_numpy(), games["num_players"].to_numpy()
        kept = np.ones(len(games), bool)
        if self._split != "all":
            kept &= self.splits(part) == SPLITS.index(self._split)
        if self._num_players is not None:
            kept &= players == self._num_players
        masks = np.repeat(np.where(kept, (1 << players.astype(np.int64)) - 1, 0), rounds)
        if self._where:
            matching = np.zeros_like(masks)
            rows = self._query().run(lambda table, names: self.read(part, table, names))
            if rows is not None:
                np.add.at(matching, round_rows(rows, games), 1 << rows["seat"].to_numpy())
            masks &= matching
        return masks

    def splits(self, part: NumberedPart) -> NDArray[np.int64]:
        """For each game of the part, its index into SPLITS."""
        rows = self.read(part, "player_rounds", ["round_index", "seat", "start_hand"])
        rows = rows.filter(pc.equal(rows["round_index"], 0))
        hands = rows["start_hand"].to_pylist()
        starts = np.flatnonzero(rows["seat"].to_numpy() == 0).tolist()
        if len(starts) != part.games:
            raise DatasetError(f"{self.dataset.path}: player_rounds/{part.name} lacks games.")
        ends = [*starts[1:], len(hands)]
        percents = [_percentile(hands[start:end]) for start, end in zip(starts, ends, strict=True)]
        return np.searchsorted(_PERCENT_ENDS, percents, side="right")

    def _query(self) -> Query:
        """Made anew each time, because a selection is pickled for worker processes."""
        return Query("player_rounds", ["game_id", "round_index", "seat"], self._where)


def _percentile(first_deal: list[str]) -> int:
    return int(hashlib.sha256(" ".join(first_deal).encode()).hexdigest(), 16) % 100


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
    selection = Selection(dataset, "all", None, None)
    codes = np.concatenate([np.zeros(0, int), *map(selection.splits, selection.parts)])
    games = selection.dataset.load("games", ["game_id"])
    return games.assign(split=pd.Categorical.from_codes(codes, pd.Index(SPLITS)))
