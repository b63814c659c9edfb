"""Writing stored parts again: merged, replayed from their events, or in the newest format."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from etl.errors import DatasetError, LogError
from etl.mahjong.identity import Identity
from etl.pipeline import batching
from etl.pipeline.maintain.short_sources import with_short_sources
from etl.pipeline.workers import open_workers
from etl.progress import with_progress
from etl.store.columns import Columns, columns_in_version
from etl.store.files.parts import join_parts, read_part, read_table
from etl.store.manifest import FORMAT_VERSION, Manifest, Part, repair_command
from etl.store.write.staging import Staging
from etl.store.write.transaction import Transaction
from etl.tables.builder import TableBuilder, compile_kernels
from etl.tables.schema import schema_of
from etl.tables.stored_games import SOURCE_TABLES, StoredGame, stored_games

NOT_REPLAYED = ("walls", "errors")
"""These come from the logs alone."""

Files = dict[str, Part]
"""Those of one part, by table."""


class StoredLayout(NamedTuple):
    """What a worker must know of the parts that it reads."""

    columns: Columns
    format_version: int


def can_replay(manifest: Manifest) -> bool:
    return manifest.parts.keys() >= set(SOURCE_TABLES)


def bring_up_to_date(
    transaction: Transaction,
    tables: Sequence[str],
    workers: int,
    quiet: bool,
    on_replayed: Callable[[list[Identity]], None] = lambda games: None,
) -> None:
    """Give a dataset the newest format and these tables, and merge its small parts.

    One that cannot be replayed keeps its own columns.
    """
    manifest, old = transaction.manifest, deepcopy(transaction.manifest)
    columns = columns_in_version(tables, FORMAT_VERSION) if can_replay(old) else old.columns
    is_new_layout = columns != old.columns or old.format_version < FORMAT_VERSION
    must_replay = is_new_layout and can_replay(old)
    groups = group_parts(old.filled("games"), every_part=is_new_layout)
    for table, names in old.parts.items():
        for name in names if is_new_layout else ():
            transaction.drop(table, name)
    manifest.parts = {table: manifest.parts.get(table, {}) for table in columns}
    manifest.options = manifest.options | {"tables": list(columns)}
    manifest.columns, manifest.format_version = columns, FORMAT_VERSION

    if must_replay and min(workers, len(groups)) > 1:
        compile_kernels(tables)  # once, not in every worker
    layout = StoredLayout(old.columns, old.format_version)
    job = partial(rewrite_parts, layout, transaction.staging, must_replay)
    with open_workers(min(workers, len(groups))) as pool:
        results = pool.map(job, ([old.files_of(name) for name in group] for group in groups))
        if not quiet:
            results = with_progress(results, len(groups), "upgrading")
        for group, (files, identities) in zip(groups, results, strict=True):
            for name in group:
                transaction.drop_part(name)
            transaction.add(transaction.new_number(), files)
            if old.format_version < FORMAT_VERSION:
                on_replayed(identities)
    if len(refusals := old.filled("errors")) > (0 if is_new_layout else 1):
        rows = join_parts([read_table(transaction.folder, old, "errors", n) for n in refusals])
        for name in manifest.filled("errors"):
            transaction.drop("errors", name)
        transaction.add_rows(transaction.new_number(), {"errors": _as_today(rows, layout)})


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


def rewrite_parts(
    old: StoredLayout, staging: Staging, must_replay: bool, parts: list[Files]
) -> tuple[Files, list[Identity]]:
    """Stage the games of these parts as one, in the layout of `staging`. Workers run this."""

    def read(table: str) -> pa.Table:
        columns = old.columns[table]
        found = [read_part(staging.folder, table, p[table], columns) for p in parts if table in p]
        rows = join_parts(found) if found else schema_of(table, tuple(columns)).empty_table()
        return _as_today(rows, old)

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
                f"{staging.folder} is left as it was. {error} To go on without that part, move "
                f"its file of `games` away ({files_of_games}{', ...' * (len(parts) > 5)}), and run "
                f"{repair_command(staging.folder)} with --allow-loss."
            ) from None
    files: Files = {}
    for table in names:
        rows = made[table] if table in made else read(table)
        files |= staging.write_tables({table: rows})
    return files, identities


def replay(
    stored: Mapping[str, pa.Table], tables: Sequence[str]
) -> tuple[Mapping[str, pa.Table], list[Identity]]:
    """Those of these tables that SOURCE_TABLES can give, and the games' identities."""
    return tables_of(stored_games(stored), tables)


def tables_of(
    games: Iterable[StoredGame], tables: Sequence[str]
) -> tuple[Mapping[str, pa.Table], list[Identity]]:
    builder, identities = TableBuilder([name for name in tables if name not in NOT_REPLAYED]), []
    for game, identity, started_at in games:
        try:
            builder.add(game, identity, started_at)
        except LogError as error:
            raise DatasetError(
                f"The stored game {identity.game_id} cannot be replayed, so its rows were damaged "
                f"or edited: {error}."
            ) from None
        identities.append(identity)
    return builder.finish(), identities


def _as_today(rows: pa.Table, old: StoredLayout) -> pa.Table:
    return with_short_sources(rows) if old.format_version < FORMAT_VERSION else rows
