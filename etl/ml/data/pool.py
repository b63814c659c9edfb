"""The selected rounds of a few parts, in memory: what to replay, and how each round ended."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from etl.errors import DatasetError
from etl.mahjong.tiles import FACE_NAMES, NONE, TILES
from etl.ml.data.samples import jobs_for
from etl.ml.data.selection import NumberedPart, Selection, round_rows
from etl.tables.played import RULE_COLUMNS, played_of, values_of

COLUMNS = {
    "games": ["game_id", "num_rounds", "rule_bits", *RULE_COLUMNS],
    "players": ["seat", "placement", "final_points"],
    "rounds": ["round_index", "round_wind", "dealer", "honba", "riichi_sticks", "result"],
    "player_rounds": ["seat", "start_score", "score_delta"],
    "events": [
        *("event_index", "type", "seat", "tile_id"),
        *("meld_code", "from_seat", "disconnected_seats"),
    ],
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


def read_pool(selection: Selection, parts: Sequence[NumberedPart], with_walls: bool) -> Pool | None:
    """None if nothing in these parts is selected."""
    return join_pools(list(read_parts(selection, parts, with_walls).values()))


def read_parts(
    selection: Selection, parts: Sequence[NumberedPart], with_walls: bool
) -> dict[NumberedPart, Pool]:
    """A pool for each part in which something is selected. They share one array of events."""
    pools = {part: pool for part in parts if (pool := _read_part(selection, part, with_walls))}
    if len(pools) < 2:
        return pools
    offset = 0
    for pool in pools.values():
        pool.jobs["start"]["first_event"] += offset
        pool.jobs["start"]["end_event"] += offset
        offset += len(pool.events)
    events = join_records([pool.events for pool in pools.values()])
    return {part: pool._replace(events=events) for part, pool in pools.items()}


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


def _read_part(selection: Selection, part: NumberedPart, with_walls: bool) -> Pool | None:
    try:
        seats = selection.seats(part)
        if not seats.any():
            return None
        absent = set(RULE_COLUMNS).difference(selection.dataset.columns("games"))  # in format 1
        tables = {
            table: selection.read(part, table, [name for name in names if name not in absent])
            for table, names in COLUMNS.items()
        }
        rounds, events, game = played_of(tables)
        of_round = {
            "game": (part.first_game + game).astype(np.int32),
            "round_index": values_of(tables, "rounds", "round_index"),
        }
        if with_walls:
            walls = selection.read(part, "walls", ["game_id", "round_index", "wall"])
            of_round["wall"] = _walls(walls, tables["games"], len(rounds))
        of_seat = {
            "score_delta": _by_seat(tables["player_rounds"], "score_delta", NONE, np.int32),
            "placement": _by_seat(tables["players"], "placement", NONE, np.int8)[game],
            "final_points": _by_seat(tables["players"], "final_points", np.nan, np.float32)[game],
        }
        return Pool(jobs_for(rounds, seats), events, of_round, of_seat).take(np.flatnonzero(seats))
    except (ValueError, IndexError) as error:
        cause = f"The tables do not fit together; were they edited? {error}"
    except DatasetError as error:
        cause = str(error)
    raise DatasetError(f"{selection.dataset.path}, {part.name}: {cause}")


def _by_seat(rows: pa.Table, name: str, null: float, dtype: type[np.generic]) -> NDArray[Any]:
    seats = rows["seat"].to_numpy()
    values = np.zeros((np.count_nonzero(seats == 0), 4), dtype)
    values[np.cumsum(seats == 0) - 1, seats] = rows[name].fill_null(null).to_numpy()
    return values


def _walls(walls: pa.Table, games: pa.Table, rounds: int) -> NDArray[np.int8]:
    faces = np.full((rounds, TILES), NONE, np.int8)
    if len(walls):
        letters = np.array(walls["wall"].to_pylist(), f"S{2 * TILES}")
        faces[round_rows(walls, games)] = _FACE_OF_NAME[letters.view("<u2").reshape(-1, TILES)]
    return faces
