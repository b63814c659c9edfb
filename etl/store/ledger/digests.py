"""A digest of each game's rows, which shows whether a log that is read again says anything new.

The fingerprint in `games` covers the moves, so only the small tables are hashed. A digest is the
same for rows that were just built and for rows that are read back from a part.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_digest

from etl.store.columns import Columns

DIGESTED_TABLES = ("games", "players", "wins", "walls")

_FROM_THE_NAME = {"game_id", "source", "started_at", "date", "year"}
_ONLY = {"wins": ("han", "fu", "points", "ura", "yakuman", "verified"), "walls": ("round_index",)}


def digests_of(
    tables: Mapping[str, pa.Table], rows_per_game: Mapping[str, Sequence[int]], columns: Columns
) -> list[bytes]:
    """`columns` are those of the dataset."""
    texts = []
    for table in filter(columns.__contains__, DIGESTED_TABLES):
        names = [name for name in _ONLY.get(table, columns[table]) if name not in _FROM_THE_NAME]
        values = [tables[table][name].cast(pa.string()) for name in names]
        lines = pc.binary_join_element_wise(*values, ",", null_handling="replace")
        offsets = pa.array(np.cumsum([0, *rows_per_game[table]]), pa.int32())
        texts.append(pc.binary_join(pa.ListArray.from_arrays(offsets, lines.combine_chunks()), ";"))
    joined = pc.binary_join_element_wise(*texts, "|").cast(pa.binary())
    return list(map(xxh3_64_digest, joined.to_pylist()))


def rows_per_game_in(tables: Mapping[str, pa.Table]) -> dict[str, list[int]]:
    """Of stored tables, in which no two games have one id."""
    ids = tables["games"]["game_id"].cast(pa.string()).combine_chunks()
    return {
        table: np.bincount(
            pc.index_in(rows["game_id"].cast(pa.string()), ids).drop_null().to_numpy(),
            minlength=len(ids),
        ).tolist()
        for table, rows in tables.items()
    }
