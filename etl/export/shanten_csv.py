"""A line per turn: the shanten after the discard, then the seat's discards so far as kinds."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow as pa

from etl.mahjong.tiles import FACES, kind_of_face
from etl.tables.played import GameTables, values_of

TABLES = ("games", "turns")

_CELLS = [f",{kind_of_face(face)}" for face in range(FACES)]


def texts(tables: GameTables) -> Iterator[str]:
    """Each game's lines, ordered by round, seat and turn."""
    columns = [values_of(tables, "turns", n) for n in ("round_index", "seat", "discard", "shanten")]
    runs = tables["turns"]["game_id"].cast(pa.string()).value_counts()
    turns = {run["values"]: run["counts"] for run in runs.to_pylist()}
    end = 0
    for game_id in tables["games"]["game_id"].to_pylist():
        start, end = end, end + turns.get(game_id, 0)
        rivers: dict[tuple[int, int], str] = defaultdict(str)
        lines: dict[tuple[int, int], str] = defaultdict(str)
        rows = zip(*(column[start:end].tolist() for column in columns), strict=True)
        for round_index, seat, face, shanten in rows:
            rivers[round_index, seat] += _CELLS[face]
            lines[round_index, seat] += f"{shanten}{rivers[round_index, seat]}\n"
        yield "".join(lines[key] for key in sorted(lines))
