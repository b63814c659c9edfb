"""`etl.convert`: find the logs, run their shards, and commit the results in order."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import date
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from etl.errors import DatasetError, UsageError
from etl.jit import compiler
from etl.pipeline import batching
from etl.pipeline.batching import Shard, cut_into_shards
from etl.pipeline.options import Options, make_options
from etl.pipeline.runners import SMALL_RUN_SHARDS, DaskCluster, Runner, local_runner
from etl.pipeline.summary import Summary
from etl.sources.log import printable
from etl.sources.scan import Inputs, Scanner, count_files, resolve_inputs
from etl.store.manifest import FORMAT_VERSION
from etl.store.write.writer import OptionsOfRun, Writer, open_writer
from etl.tables.names import TABLE_NAMES

if TYPE_CHECKING:
    from etl.pipeline.shard import ShardResult


def convert(
    inputs: Inputs,
    out: str | os.PathLike[str],
    *,
    format: str | None = None,
    tables: str | Sequence[str] | None = None,
    players: int | None = None,
    room: str | Sequence[str] | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    config: str | os.PathLike[str] | None = None,
    keep_partial: bool | None = None,
    overwrite: bool | None = None,
    quiet: bool | None = None,
) -> dict[str, int]:
    """Convert logs into the dataset `out`, adding only what it does not hold yet.

    `inputs` is one or more files, folders, patterns, archives or SQLite files. The other
    arguments are the flags of `mjlog-etl convert`, and override the TOML file `config`.
    `out` is a folder, and like an input it may be an `s3://` or `gs://` address.

    A bad log does not raise: it gets a row in the `errors` table. A wrong argument, or inputs
    that hold no log, raise UsageError. A dataset that cannot be written raises DatasetError.

    Returns how many inputs were `converted`, `already_done`, `duplicates`, `filtered`,
    `refused` and `ignored`.
    """
    given = {
        name: value for name, value in locals().items() if name not in ("inputs", "out", "config")
    }
    options = make_options(given, config)
    summary = run_conversion(inputs, out, options)
    for note in [] if options.quiet else summary.notes():
        print(f"mjlog-etl: {note}", file=sys.stderr)
    return summary.counts


def run_conversion(inputs: Inputs, out: object, options: Options) -> Summary:
    paths = resolve_inputs(inputs)
    with ExitStack() as stack:
        if options.quiet:
            stack.enter_context(compiler.silence())
        cluster = (
            stack.enter_context(closing(DaskCluster(options.scheduler)))
            if options.scheduler
            else None
        )
        writer = stack.enter_context(open_writer(out, _same_as(options), options.overwrite))
        if writer.manifest.format_version < FORMAT_VERSION:
            from etl.pipeline.maintain.upgrade import upgrade_if_old

            upgrade_if_old(writer, options)
        options = replace(options, tables=tuple(writer.manifest.parts))
        summary = Summary(0 if options.quiet else count_files(paths), options.quiet)
        stack.callback(summary.close)
        summary.mended = writer.notes

        def is_done(key: str, stamp: str) -> bool:
            counts = writer.ledger.earlier_outcomes(key, stamp, options.keep_partial)
            if counts is not None:
                summary.add(counts)
            return counts is not None

        shards = cut_into_shards(Scanner(is_done, summary.expect).scan(paths), batching.SHARD_LOGS)
        if first := list(
            islice(shards, 1 if cluster or options.workers == 1 else SMALL_RUN_SHARDS)
        ):
            is_small = first[-1].is_last
            runner = cluster or stack.enter_context(
                closing(local_runner(options.workers, options.tables, is_small))
            )
            _run_shards(chain(first, shards), runner, options, writer, summary)
        # Raising here leaves the dataset as it was, and makes none where there was none.
        if not summary.found_a_log:
            raise no_log_in(paths)
        if writer.is_replacing and not summary.counts["converted"]:
            raise _no_game(summary, writer)
    summary.rows = {table: sum(rows.values()) for table, rows in writer.manifest.parts.items()}
    return summary


def _same_as(options: Options) -> OptionsOfRun:
    def check(stored: dict[str, Any] | None) -> dict[str, Any]:
        ours = options.of_dataset()
        if stored and options.tables == TABLE_NAMES and "walls" in stored["tables"]:
            ours["tables"] = stored["tables"]
        for name in ours:
            if stored and stored.get(name, ours[name]) != ours[name]:
                raise DatasetError(f"The dataset was made with another --{name} than this run has.")
        return ours

    return check


def no_log_in(paths: list[str]) -> UsageError:
    named = ", ".join(map(printable, paths[:3])) + (", ..." if len(paths) > 3 else "")
    return UsageError(f"No log was found in {named}.")


def _no_game(summary: Summary, writer: Writer) -> UsageError:
    counts = ", ".join(f"{count:,} {name}" for name, count in summary.counts.items() if count)
    first = f" The first refusal: {summary.refusals[0]}" if summary.refusals else ""
    return UsageError(
        f"No game was converted ({counts}), so {writer.folder} was not overwritten.{first}"
    )


def _run_shards(
    shards: Iterator[Shard], runner: Runner, options: Options, writer: Writer, summary: Summary
) -> None:
    """Commits follow the order of the inputs, so the result does not depend on timing."""
    waiting: deque[tuple[Shard, Callable[[], ShardResult] | None]] = deque()
    for shard in shards:
        result = None
        if shard.logs:
            result = runner.submit_shard(shard.logs, options, writer.staging, summary.advance)
        waiting.append((shard, result))
        while len(waiting) > runner.backlog():
            _commit(*waiting.popleft(), writer, summary)
    while waiting:
        _commit(*waiting.popleft(), writer, summary)


def _commit(
    shard: Shard, wait: Callable[[], "ShardResult"] | None, writer: Writer, summary: Summary
) -> None:
    if wait is None:
        changes = writer.commit(shard.archives, None)
    else:
        result = wait()
        changes = writer.commit(result.entries + shard.archives, result.staged)
        summary.add_warnings(result.warnings, changes.kept)
        summary.unknown_tags += result.unknown_tags
    summary.add(changes.counts, shown=len(shard.logs))
    summary.add_refusals(changes.refusals)
