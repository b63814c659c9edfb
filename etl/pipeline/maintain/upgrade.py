"""`etl.upgrade`: replay a dataset's own events to give it new columns and tables."""

import os
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from etl.errors import DatasetError, LogError
from etl.jit import compiler
from etl.mahjong.identity import Identity
from etl.pipeline import batching
from etl.pipeline.options import Options, make_options
from etl.pipeline.runners import InProcess, Processes, Runner, usable_cores
from etl.pipeline.summary import progress_bar
from etl.store.columns import columns_in_version
from etl.store.files.parts import join_parts, read_part
from etl.store.ledger.catching_up import note_new_hashes
from etl.store.manifest import FORMAT_VERSION, Manifest, Part, repair_command
from etl.store.read.dataset import Dataset, folder_of_dataset
from etl.store.write.staging import Staging
from etl.store.write.writer import Writer, open_writer
from etl.tables.builder import TableBuilder, compile_kernels
from etl.tables.names import TABLE_NAMES
from etl.tables.schema import schema_of
from etl.tables.stored_games import SOURCE_TABLES, stored_games

NOT_REPLAYED = ("walls", "errors")
"""These come from the logs alone."""


class Upgraded(NamedTuple):
    figures: dict[str, int]
    notes: list[str]


def upgrade(
    dataset: str | os.PathLike[str] | Dataset,
    *,
    tables: str | Sequence[str] | None = None,
    workers: int | None = None,
    quiet: bool | None = None,
) -> dict[str, int]:
    """Give a dataset this release's columns, and merge its small parts. It needs no logs.

    `dataset` is a folder or a bucket's address. `tables` names tables to add, as in `convert`;
    none is ever removed. `workers` is the number of processes, by default one for each core.
    `quiet` hides the progress bar and the notes.

    Returns the `games` stored, the `columns_added` and `tables_added`, and the `parts_before`
    and `parts_after`. Raises DatasetError if the dataset is damaged, lacks a table that the
    replay needs, or is asked for `walls`; it is then left as it was.
    """
    options = make_options({"tables": tables, "workers": workers, "quiet": quiet})
    done = run_upgrade(dataset, options if tables is not None else replace(options, tables=()))
    for note in [] if options.quiet else done.notes:
        print(f"mjlog-etl: {note}", file=sys.stderr)
    return done.figures


def run_upgrade(dataset: object, options: Options) -> Upgraded:
    with ExitStack() as stack:
        if options.quiet:
            stack.enter_context(compiler.silence())
        writer = stack.enter_context(open_writer(folder_of_dataset(dataset), None))
        manifest, notes = writer.manifest, writer.notes
        old = replace(manifest, parts={name: dict(each) for name, each in manifest.parts.items()})
        old.checksums = dict(manifest.checksums)
        tables = [name for name in TABLE_NAMES if name in old.parts or name in options.tables]
        if "walls" in tables and "walls" not in old.parts:
            why = "`walls` cannot be added: it comes from the seeds in the logs."
            if options.tables != TABLE_NAMES:
                raise DatasetError(f"{why} Convert them again, with --tables default,walls.")
            tables.remove("walls")
            notes.append(why)
        columns = columns_in_version(tables, FORMAT_VERSION)
        must_replay = columns != old.columns or old.format_version < FORMAT_VERSION
        if must_replay and (lacking := [t for t in SOURCE_TABLES if t not in old.parts]):
            raise DatasetError(
                f"{writer.folder} cannot be upgraded: it lacks {', '.join(lacking)}, which the "
                "replay needs. It still loads and takes new games. To get the new columns and "
                "tables, convert the logs again."
            )
        groups = group_parts(old.filled("games"), every_part=must_replay)
        if must_replay:
            _change_layout(writer, columns)
        if groups:
            runner = stack.enter_context(
                closing(_runner(options, len(groups), tables, must_replay))
            )
            _rewrite(groups, old, must_replay, runner, writer, options.quiet)
        writer.merge_errors(even_one=must_replay)
        writer.publish_rearranged()
        figures = {
            "games": sum(manifest.parts["games"].values()),
            "columns_added": sum(len(set(columns[t]) - set(old.columns[t])) for t in old.parts),
            "tables_added": len(tables) - len(old.parts),
            "parts_before": len(old.filled("games")),
            "parts_after": len(manifest.filled("games")),
        }
    return Upgraded(figures, notes)


def group_parts(games: Mapping[str, int], every_part: bool) -> list[list[str]]:
    """The parts that are to become one, in order. Large ones stay, unless `every_part`."""
    groups: list[list[str]] = []
    room = 0
    for name, count in games.items():
        if every_part or count <= batching.SHARD_LOGS // 2:
            if count > room:
                groups.append([])
                room = batching.SHARD_LOGS
            groups[-1].append(name)
            room -= count
    return [group for group in groups if every_part or len(group) > 1]


def _change_layout(writer: Writer, columns: dict[str, list[str]]) -> None:
    manifest = writer.manifest
    for table, files in manifest.parts.items():
        for name in [name for name, rows in files.items() if not rows]:
            writer.draft.drop(table, name)
    manifest.parts = {table: manifest.parts.get(table, {}) for table in columns}
    manifest.options = manifest.options | {"tables": list(columns)}
    manifest.columns, manifest.format_version = columns, FORMAT_VERSION


def _runner(options: Options, jobs: int, tables: list[str], must_replay: bool) -> Runner:
    workers = min(options.workers or usable_cores(), jobs)
    if workers == 1:
        return InProcess()
    if must_replay:
        compile_kernels(tables)  # once, not in every worker
    return Processes(workers)


_Rewritten = tuple[dict[str, Part], list[Identity]]


def _rewrite(
    groups: list[list[str]],
    old: Manifest,
    must_replay: bool,
    runner: Runner,
    writer: Writer,
    quiet: bool,
) -> None:
    """Only a few groups are under way at a time, so memory does not grow with the dataset."""
    staging, games = Staging.of(writer.folder, writer.manifest), old.parts["games"]
    waiting: deque[tuple[list[str], Callable[[], _Rewritten]]] = deque()

    def take(group: list[str], wait: Callable[[], _Rewritten]) -> None:
        files, identities = wait()
        for name in group:
            for table in old.files_of(name):
                writer.draft.drop(table, name)
        writer.draft.add(writer.draft.new_number(), files)
        note_new_hashes(writer.ledger, identities)
        bar.update(files["games"].rows)

    with progress_bar(sum(games[name] for g in groups for name in g), "game", quiet) as bar:
        for group in groups:
            parts = [old.files_of(name) for name in group]
            call = runner.submit(rewrite_parts, parts, old.columns, staging, must_replay)
            waiting.append((group, call))
            while len(waiting) > runner.backlog():
                take(*waiting.popleft())
        while waiting:
            take(*waiting.popleft())


def rewrite_parts(
    parts: list[dict[str, Part]],
    old_columns: Mapping[str, list[str]],
    staging: Staging,
    must_replay: bool,
) -> _Rewritten:
    """Stage the games of these parts as one, in the layout of `staging`. Workers run this."""

    def read(table: str) -> pa.Table:
        columns = old_columns[table]
        found = [read_part(staging.folder, table, p[table], columns) for p in parts if table in p]
        return join_parts(found) if found else schema_of(table, tuple(columns)).empty_table()

    names = [table for table in staging.columns if table != "errors"]
    made: Mapping[str, pa.Table] = {}
    identities: list[Identity] = []
    if must_replay:
        stored = {table: read(table) for table in SOURCE_TABLES}
        try:
            made, identities = replay(stored, names)
        except DatasetError as error:
            files_of_games = ", ".join(part["games"].path for part in parts[:5])
            raise DatasetError(
                f"{staging.folder} is left as it was. {error} To upgrade without that part, move "
                f"its file of `games` away ({files_of_games}{', ...' * (len(parts) > 5)}), and run "
                f"{repair_command(staging.folder)}."
            ) from None
    files = {}
    for table in names:
        if len(rows := made[table] if table in made else read(table)):
            files[table] = staging.write_table(table, rows)
    return files, identities


def replay(
    stored: Mapping[str, pa.Table], tables: Sequence[str]
) -> tuple[Mapping[str, pa.Table], list[Identity]]:
    """Those of these tables that SOURCE_TABLES can give, and the games' identities."""
    builder, identities = TableBuilder([name for name in tables if name not in NOT_REPLAYED]), []
    for game, identity, started_at in stored_games(stored):
        try:
            builder.add(game, identity, started_at)
        except LogError as error:
            raise DatasetError(
                f"The stored game {identity.game_id} cannot be replayed, so its rows were damaged "
                f"or edited: {error}."
            ) from None
        identities.append(identity)
    return builder.finish(), identities
