"""Cutting the stream of logs into shards. One shard becomes one part of each table."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from etl.errors import LogError
from etl.sources.log import ArchiveEnd, Found, InMemory, Log
from etl.store.ledger.entries import INTACT, REFUSED, Entry

SHARD_LOGS = 1000
"""About 450,000 turns: large enough for Parquet, small enough to redo after a stop."""

_SHARD_BYTES = 48 << 20  # of logs that travel with their shard


@dataclass
class Shard:
    logs: list[Log] = field(default_factory=list)
    archives: list[Entry] = field(default_factory=list)  # those that end in this shard
    is_last: bool = False


def cut_into_shards(found: Found, size: int | None) -> Iterator[Shard]:
    """Shards of up to `size` logs, or with no size just one."""
    shard, held = Shard(), 0
    for item in found:
        if isinstance(item, ArchiveEnd):
            shard.archives.append(_entry_of(item))
            continue
        if size is not None and (len(shard.logs) >= size or held >= _SHARD_BYTES):
            yield shard
            shard, held = Shard(), 0
        shard.logs.append(item)
        held += len(item.reader.data) if isinstance(item.reader, InMemory) else 0
    shard.is_last = True
    if shard.logs or shard.archives:
        yield shard


def _entry_of(end: ArchiveEnd) -> Entry:
    if end.damage is None:
        return Entry(end.key, end.stamp, INTACT, is_archive=True)
    error = LogError("unreadable", end.damage, source=end.source)
    return Entry(end.key, "", REFUSED, error=error, is_archive=True)
