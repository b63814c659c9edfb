"""Cutting the work of a run into shards. One shard becomes one part of each table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from etl.pipeline.datasets import StoredPart
from etl.pipeline.listing import SpoolEnd, Work
from etl.sources.log import Item, Listed

SHARD_LOGS = 1000
"""About 450,000 turns: large enough for Parquet, small enough to redo after a stop."""

_SHARD_BYTES = 64 << 20  # as stored. Any small file may turn out to be an archive of many logs


@dataclass
class Shard:
    """Logs, or else parts of other datasets. None of them has been read."""

    listed: list[Listed] = field(default_factory=list)
    parts: list[StoredPart] = field(default_factory=list)
    spools: list[str] = field(default_factory=list)  # those that no later shard needs

    def __reduce__(self) -> tuple[Any, ...]:
        """A plain tuple is pickled several times as fast as an Item."""
        plain = [each[:] if type(each) is Item else each for each in self.listed]
        return _unpickled, (plain, self.parts, self.spools)


def _unpickled(plain: list[Any], parts: list[StoredPart], spools: list[str]) -> Shard:
    return Shard([Item(*each) if type(each) is tuple else each for each in plain], parts, spools)


def cut_into_shards(work: Iterable[Work]) -> Iterator[Shard]:
    """The cuts depend on the inputs alone, and not on timing or on the number of workers."""
    shard, logs, size = Shard(), 0, 0
    for each in work:
        if type(each) is Item:
            if logs >= SHARD_LOGS or size >= _SHARD_BYTES or shard.parts:
                yield shard
                shard, logs, size = Shard(), 0, 0
            shard.listed.append(each)
            logs, size = logs + 1, size + each.size
        elif isinstance(each, SpoolEnd):
            shard.spools.append(each.name)
        elif isinstance(each, StoredPart):
            if shard.listed or (logs and logs + each.games > SHARD_LOGS):
                yield shard
                shard, logs, size = Shard(), 0, 0
            shard.parts.append(each)
            logs += each.games
        else:  # already settled, as a file that cannot be opened is
            if len(shard.listed) >= 2 * SHARD_LOGS or shard.parts:
                yield shard
                shard, logs, size = Shard(), 0, 0
            shard.listed.append(each)
    if shard.listed or shard.parts or shard.spools:
        yield shard
