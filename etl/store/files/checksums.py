"""Checksums of parts, which let a reader verify just the columns that it reads.

The manifest has the size and the XXH3 hash of each whole file. A Parquet file also carries a
hash of each column, in the bytes just before its footer, which other readers skip. The manifest
has the hash of that tail too:

    PAR1 | column | column | ... | 8 bytes for each column | footer
                                   `------------- the tail -------'
"""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from xxhash import xxh3_64, xxh3_64_hexdigest

from etl.store.manifest import Checksum

_HASH_BYTES = 8


class MismatchError(Exception):
    """The bytes are not those that were written."""


def with_column_hashes(parquet: Any) -> bytes:
    data = memoryview(parquet).cast("B")
    metadata, footer = _footer_of(data)
    hashes = (_hash(data, _ranges(metadata, index)) for index in range(metadata.num_columns))
    return b"".join([data[:footer], *hashes, data[footer:]])


def checksum_of(data: bytes, is_parquet: bool) -> Checksum:
    if not is_parquet:
        return Checksum(len(data), xxh3_64_hexdigest(data))
    metadata, footer = _footer_of(data)
    tail = data[footer - _HASH_BYTES * metadata.num_columns :]
    return Checksum(len(data), xxh3_64_hexdigest(data), len(tail), xxh3_64_hexdigest(tail))


def verify_by_itself(parquet: bytes) -> None:
    """Hold a file's columns against its own hashes, for want of a manifest."""
    metadata, footer = _footer_of(parquet)
    start = footer - _HASH_BYTES * metadata.num_columns
    if with_column_hashes(parquet[:start] + parquet[footer:]) != parquet:
        raise MismatchError("a column differs from its checksum")


def read_whole(file: Any, checksum: Checksum | None) -> pa.Buffer:
    if checksum is not None:
        require_size(file.size(), checksum)
    data = file.read_buffer()
    if checksum is not None and xxh3_64_hexdigest(data) != checksum.whole:
        raise MismatchError("it differs from its checksum")
    return data


def read_columns(file: Any, checksum: Checksum, columns: Sequence[str]) -> pq.ParquetFile:
    """A Parquet file in memory, of which only these columns have been fetched and verified."""
    require_size(file.size(), checksum)
    buffer = pa.allocate_buffer(checksum.size)
    data = memoryview(buffer).cast("B")

    def fetch(start: int, end: int) -> None:
        file.seek(start)
        file.readinto(data[start:end])

    tail = checksum.size - checksum.tail_size
    fetch(tail, checksum.size)
    if xxh3_64_hexdigest(data[tail:]) != checksum.tail:
        raise MismatchError("its footer differs from its checksum")
    parquet = pq.ParquetFile(pa.BufferReader(buffer), pre_buffer=False)
    metadata = parquet.metadata
    for name in columns:
        index = parquet.reader.column_name_idx(name)
        ranges, at = _ranges(metadata, index), tail + _HASH_BYTES * index
        for start, end in ranges:
            fetch(start, end)
        if _hash(data, ranges) != data[at : at + _HASH_BYTES]:
            raise MismatchError(f"its column {name} differs from its checksum")
    return parquet


def require_size(size: int, checksum: Checksum) -> None:
    if size != checksum.size:
        raise MismatchError(f"it has {size:,} bytes, and had {checksum.size:,}")


def _footer_of(parquet: Any) -> tuple[pq.FileMetaData, int]:
    """The footer, and where it starts."""
    length = int.from_bytes(parquet[-8:-4], "little")
    return pq.read_metadata(pa.BufferReader(parquet)), len(parquet) - 8 - length


def _ranges(metadata: pq.FileMetaData, column: int) -> list[tuple[int, int]]:
    ranges = []
    for group in range(metadata.num_row_groups):
        chunk = metadata.row_group(group).column(column)
        start = chunk.dictionary_page_offset or chunk.data_page_offset
        ranges.append((start, start + chunk.total_compressed_size))
    return ranges


def _hash(data: memoryview, ranges: list[tuple[int, int]]) -> bytes:
    running = xxh3_64()
    for start, end in ranges:
        running.update(data[start:end])
    return running.digest()
