"""The selected rounds of a few parts, in memory: what to replay, and how each round ended."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from etl.errors import DatasetError, UsageError
from etl.mahjong.tiles import FACE_NAMES, NONE, TILES
from etl.ml.data.request import Names
from etl.ml.data.samples import jobs_for
from etl.ml.data.selection import NumberedPart, Selection, round_rows
from etl.store.read.dataset import require_columns
from etl.store.read.relations import Reference, resolve
from etl.tables.column import Column
from etl.tables.played import RULE_COLUMNS, played_of, values_of

_COLUMNS = {
    "games": ["game_id", "num_rounds", "rule_bits", *RULE_COLUMNS],
    "players": ["seat", "placement", "final_points", "final_score"],
    "rounds": ["round_index", "round_wind", "dealer", "honba", "riichi_sticks", "result"],
    "player_rounds": ["seat", "start_score", "score_delta"],
    "events": [
        *("event_index", "type", "seat", "tile_id"),
        *("meld_code", "from_seat", "disconnected_seats"),
    ],
}
_REWARDS = {
    "score_delta": ("player_rounds", np.int32),
    "placement": ("players", np.int8),
    "final_points": ("players", np.float32),
}

_FACE_OF_NAME = np.full(1 << 16, NONE, np.int8)  # by its two letters, read as one number
_FACE_OF_NAME[np.frombuffer("".join(FACE_NAMES).encode(), "<u2")] = range(len(FACE_NAMES))


class Pool(NamedTuple):
    jobs: NDArray[Any]
    events: NDArray[Any]
    of_round: dict[str, NDArray[Any]]  # a row for each job
    of_seat: dict[str, NDArray[Any]]  # likewise, with a column for each seat

    def take(self, rows: NDArray[Any]) -> "Pool":
        return Pool(
            self.jobs.take(rows),
            self.events,
            {name: values[rows] for name, values in self.of_round.items()},
            {name: values[rows] for name, values in self.of_seat.items()},
        )


class PoolReader:
    """Reads a selection's pools, with the `columns` of `batches`, and perhaps walls and scores."""

    def __init__(
        self, selection: Selection, columns: Names, with_walls: bool, with_scores: bool
    ) -> None:
        self._selection, self._with_walls, self._with_scores = selection, with_walls, with_scores
        selection.require(*_COLUMNS, *(["walls"] if self._with_walls else []))
        selection.require_length()
        if not isinstance(columns, Iterable) or isinstance(columns, Mapping):
            raise UsageError(f"columns is a list of names, not {columns!r}.")
        names = [columns] if isinstance(columns, str) else list(columns)
        self.columns = {name: resolve("player_rounds", name) for name in names}
        for name, (table, column) in self.columns.items():
            require_columns(selection.dataset, table, [column])
            if _dtype_of(self.columns[name].column) is None:
                raise UsageError(f"columns: {name!r} holds no numbers, booleans or labels.")

    def read(self, parts: Sequence[NumberedPart]) -> dict[NumberedPart, Pool]:
        """A pool for each part in which something is selected. They share one array of events."""
        pools = {part: pool for part in parts if (pool := self._read_part(part))}
        pa.default_memory_pool().release_unused()  # or it would keep the size of a part's tables
        if len(pools) < 2:
            return pools
        offset = 0
        for pool in pools.values():
            pool.jobs["start"]["first_event"] += offset
            pool.jobs["start"]["end_event"] += offset
            offset += len(pool.events)
        events = join_records([pool.events for pool in pools.values()])
        return {part: pool._replace(events=events) for part, pool in pools.items()}

    def _read_part(self, part: NumberedPart) -> Pool | None:
        try:
            seats = self._selection.seats(part)
            return self._pool_of(part, seats).take(np.flatnonzero(seats)) if seats.any() else None
        except (ValueError, IndexError) as error:
            cause = f"The tables do not fit together; were they edited? {error}"
        except DatasetError as error:
            cause = str(error)
        raise DatasetError(f"{self._selection.dataset.path}, {part.name}: {cause}")

    def _pool_of(self, part: NumberedPart, seats: NDArray[np.int64]) -> Pool:
        read = partial(self._selection.read, part)
        stored = self._selection.dataset.columns("games")
        absent = set(RULE_COLUMNS).difference(stored)  # in format 1
        tables = {
            table: read(table, [name for name in names if name not in absent])
            for table, names in _COLUMNS.items()
        }
        rounds, events, game = played_of(tables)
        of_round = {
            "game": (part.first_game + game).astype(np.int32),
            "round_index": values_of(tables, "rounds", "round_index").astype(np.int16),
        }
        if self._with_walls:
            walls = read("walls", ["game_id", "round_index", "wall"])
            of_round["wall"] = _walls(walls, tables["games"], len(rounds))

        def by_seat(table: str, values: NDArray[Any]) -> NDArray[Any]:
            """A row for each round, and a column for each seat."""
            if table in ("players", "player_rounds"):
                values = _by_seat(tables[table]["seat"].to_numpy(), values)
            else:
                values = np.repeat(values[:, None], 4, axis=1)
            return values[game] if table in ("games", "players") else values

        of_seat = {
            name: by_seat(table, _numbers(tables[table], Reference(table, name)).astype(dtype))
            for name, (table, dtype) in _REWARDS.items()
        }
        if self._with_scores:  # after the round; a game's last also pays out the leftover sticks
            final = by_seat("players", values_of(tables, "players", "final_score"))
            is_last = np.append(game[1:] != game[:-1], True)[:, None] & (final != NONE)
            scores = np.where(is_last, final, rounds["scores"] + of_seat["score_delta"])
            of_round["scores"] = scores.astype(np.int32)
        for name, column in self.columns.items():
            if name not in of_seat and name not in of_round:
                values = _numbers(read(column.table, [column.name]), column)
                of_seat[name] = by_seat(column.table, values)
        return Pool(jobs_for(rounds, seats), events, of_round, of_seat)


def join_pools(pools: Sequence[Pool]) -> Pool | None:
    """Of pools that share their events. The jobs are a copy."""
    if not pools:
        return None
    jobs, events, of_round, of_seat = zip(*pools, strict=True)
    return Pool(join_records(jobs), events[0], join(of_round), join(of_seat))


def join(pieces: Sequence[dict[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def join_records(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """As bytes: numpy would copy field by field, and change the layout."""
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)


def _dtype_of(column: Column) -> type[np.generic] | None:
    """In a batch. None for text, times and dates."""
    if column.type.labels or column.type.name.startswith("int"):
        return np.int64
    types = {"bool": np.int8 if column.nullable else np.bool_, "float64": np.float32}
    return types.get(column.type.name)


def _numbers(rows: pa.Table, reference: Reference) -> NDArray[Any]:
    """Labels as their codes, and null as NONE, or among floats as NaN."""
    (table, name), dtype = reference, _dtype_of(reference.column)
    if dtype is np.float32:
        return np.asarray(rows[name].to_numpy(), dtype)
    if reference.column.type.name == "bool":
        rows = pa.table({name: rows[name].cast(pa.int8())})
    return values_of({table: rows}, table, name).astype(dtype)


def _by_seat(seats: NDArray[Any], values: NDArray[Any]) -> NDArray[Any]:
    table = np.zeros((np.count_nonzero(seats == 0), 4), values.dtype)
    table[np.cumsum(seats == 0) - 1, seats] = values
    return table


def _walls(walls: pa.Table, games: pa.Table, rounds: int) -> NDArray[np.int8]:
    faces = np.full((rounds, TILES), NONE, np.int8)
    if len(walls):
        letters = np.array(walls["wall"].to_pylist(), f"S{2 * TILES}")
        faces[round_rows(walls, games)] = _FACE_OF_NAME[letters.view("<u2").reshape(-1, TILES)]
    return faces
