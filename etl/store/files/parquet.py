"""Tables as Parquet, in the forms that every reader knows."""

import pyarrow as pa
import pyarrow.parquet as pq

ROW_GROUP_VALUES = 6_000_000  # about 270 games of `turns`


def write_parquet(rows: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    pq.write_table(
        rows,
        sink,
        row_group_size=ROW_GROUP_VALUES // rows.num_columns,
        use_dictionary=[field.name for field in rows.schema if _repeats(field.type)],
        compression="zstd",
        compression_level=1,
        write_batch_size=1 << 16,
        data_page_version="1.0",  # fastparquet and older Polars fail on version 2
    )
    return sink.getvalue()


def _repeats(type_: pa.DataType) -> bool:
    """Hands and masks have so many values that a dictionary makes them slower and larger."""
    return type_ not in (pa.string(), pa.int64())
