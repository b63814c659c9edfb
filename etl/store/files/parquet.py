"""Tables as Parquet, in the forms that every reader knows.

The lists of columns below only tune speed and size. A column that is in none of them is fine.
"""

import pyarrow as pa
import pyarrow.parquet as pq

ROW_GROUP_VALUES = 6_000_000  # about 270 games of `turns`
_SMALL_TABLE_ROWS = 50_000

# A dictionary costs a lookup for each value. These columns are about as small without one.
_IN_RUNS = {"num_players", "round_index"}
_IN_RUNS_BY_TABLE = {
    "turns": {
        *("event_index", "seat", "turn", "score", "tiles_left", "open_melds", "kita"),
        *("dora_count", "riichi_opponents", "score_delta", "current_rank"),
    },
    "events": {"event_index", "disconnected_seats"},
}
_MASKS = {"river_tsumogiri", "ukeire_mask", "waits_mask", "safe_mask"}
# Other text has too many values for a dictionary.
_TEXT_THAT_REPEATS = {"visible_dora_indicators", "visible_dora", "melds", "opponent_melds"}
# These are most of their optional tables, and shrink by up to a third if zstd takes more time.
_LEVELS = {"legal": 6, "opponent_river": 6, "safe_mask": 6}


def write_parquet(table: str, rows: pa.Table) -> pa.Buffer:
    names = rows.column_names
    text = {field.name for field in rows.schema if field.type == pa.string()}
    plain = _IN_RUNS | _IN_RUNS_BY_TABLE.get(table, set()) | _MASKS | (text - _TEXT_THAT_REPEATS)
    sink = pa.BufferOutputStream()
    pq.write_table(
        rows,
        sink,
        row_group_size=ROW_GROUP_VALUES // len(names),
        use_dictionary=[name for name in names if name not in plain],
        write_statistics=_with_statistics(table, rows),
        compression="zstd",
        compression_level={name: _LEVELS.get(name, 1) for name in names},
        write_batch_size=1 << 16,
        data_page_version="1.0",  # fastparquet and older Polars fail on version 2
    )
    return sink.getvalue()


def _with_statistics(table: str, rows: pa.Table) -> list[str]:
    """Hundreds of games have every label, flag and event, so their ranges would rule none out."""
    if len(rows) <= _SMALL_TABLE_ROWS:
        return list(rows.column_names)
    if table == "events":
        return ["game_id", "num_players"]
    return ["game_id", *(field.name for field in rows.schema if pa.types.is_integer(field.type))]
