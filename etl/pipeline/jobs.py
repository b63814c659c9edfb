"""What a worker does with a shard. The libraries that this needs are loaded there alone."""

import gc
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, groupby
from typing import TYPE_CHECKING, NamedTuple

from etl.pipeline.batching import Shard
from etl.pipeline.options import Options
from etl.sources.log import ArchiveEnd, Found, Log
from etl.sources.reading import read_small
from etl.store.ledger.entries import Entry
from etl.store.write.staging import StagedPart, Staging

if TYPE_CHECKING:
    from etl.pipeline.shard import ShardConverter


class Converted(NamedTuple):
    """What is to be committed as one part."""

    entries: list[Entry]
    staged: StagedPart | None
    warnings: dict[str, list[int]]  # a count for each game
    unknown_tags: Counter[str]


def convert_shard(
    options: Options, staging: Staging, most_logs: int, shard: Shard
) -> tuple[list[Converted], list[str]]:
    """One part, or more if small files were archives; and the spools that may then go."""
    import pyarrow as pa

    from etl.pipeline.shard import ShardConverter

    gc.collect(0)  # or what earlier shards left would add about 8 MiB each
    pa.default_memory_pool().release_unused()

    def staged(converter: "ShardConverter", entries: list[Entry]) -> Converted:
        entries = [entry._replace(stamp=options.stamped(entry.stamp)) for entry in entries]
        files = staging.write(entries, *converter.finish())
        return Converted(entries, files, converter.builder.warnings, converter.unknown_tags)

    parts = []
    if shard.parts:
        converter = ShardConverter(options)
        parts.append(staged(converter, list(chain(*map(converter.take_over, shard.parts)))))
    for found in in_runs(read_small(shard.listed), most_logs):
        converter = ShardConverter(options)
        parts.append(staged(converter, converter.convert(found)))
    return parts, shard.spools


def is_compiled(tables: Collection[str]) -> bool:
    """Looking loads the libraries that a worker will need anyway."""
    from etl.pipeline.compiling import kernels_for

    return all(kernel.is_cached for kernel in kernels_for(tables))


def in_runs(found: Found, most_logs: int | None) -> Iterator[Found]:
    """Lazy runs of so many logs, each with the ends of archives that follow its last."""
    logs = 0

    def run_of(each: Log | ArchiveEnd) -> int:
        nonlocal logs
        logs += isinstance(each, Log)
        return max(logs - 1, 0) // most_logs if most_logs else 0

    return (run for _, run in groupby(found, run_of))
