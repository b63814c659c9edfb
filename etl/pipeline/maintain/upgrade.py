"""`etl.upgrade`: replay a dataset's own events to give it new columns and tables."""

import logging
import os
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

from etl.errors import DatasetError
from etl.jit import compiler
from etl.parallel import cores
from etl.pipeline.maintain.rewriting import bring_up_to_date, can_replay
from etl.pipeline.options import Options, make_options
from etl.store.ledger.catching_up import remember
from etl.store.manifest import FORMAT_VERSION
from etl.store.read.dataset import Dataset, folder_of_dataset
from etl.store.write.writer import Writer, open_writer
from etl.tables.names import TABLE_NAMES
from etl.tables.stored_games import SOURCE_TABLES

_log = logging.getLogger(__name__)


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
    and `parts_after`. Raises DatasetError if the dataset is damaged, or is asked for a table that
    it cannot give; it is then left as it was.
    """
    options = make_options({"tables": tables, "workers": workers, "quiet": quiet})
    with (
        compiler.silence() if options.quiet else nullcontext(),
        open_writer(folder_of_dataset(dataset), None) as writer,
    ):
        manifest = writer.manifest
        old_columns, parts_before = manifest.columns, len(manifest.filled("games"))
        wanted = _tables_after(writer, () if tables is None else options.tables)
        _upgrade(writer, wanted, options)
    for note in [] if options.quiet else writer.notes:
        _log.warning(note)
    return {
        "games": sum(manifest.parts["games"].values()),
        "columns_added": sum(len({*manifest.columns[t]} - {*old_columns[t]}) for t in old_columns),
        "tables_added": len(manifest.columns) - len(old_columns),
        "parts_before": parts_before,
        "parts_after": len(manifest.filled("games")),
    }


def upgrade_if_old(writer: Writer, options: Options) -> None:
    """Games can be added only to a dataset of the newest format."""
    if (version := writer.manifest.format_version) < FORMAT_VERSION:
        if not options.quiet:
            message = "upgrading %s from format version %d to %d first."
            _log.warning(message, writer.folder, version, FORMAT_VERSION)
        _upgrade(writer, _tables_after(writer, ()), options)


def _upgrade(writer: Writer, tables: list[str], options: Options) -> None:
    if not can_replay(writer.manifest) and writer.manifest.format_version < FORMAT_VERSION:
        writer.notes.append(f"{_lacks(writer)}, so it keeps its own columns")
    workers, on_replayed = options.workers or cores(), partial(remember, writer.ledger)
    bring_up_to_date(writer.transaction, tables, workers, options.quiet, on_replayed)
    writer.publish_rearranged()


def _tables_after(writer: Writer, asked: Sequence[str]) -> list[str]:
    stored = writer.manifest.parts
    tables = [name for name in TABLE_NAMES if name in stored or name in asked]
    if len(tables) > len(stored) and not can_replay(writer.manifest):
        raise DatasetError(f"{_lacks(writer)}. To get more tables, convert the logs again.")
    if "walls" in tables and "walls" not in stored:
        why = "`walls` cannot be added: it comes from the seeds in the logs."
        if tuple(asked) != TABLE_NAMES:
            raise DatasetError(f"{why} Convert them again, with --tables default,walls.")
        tables.remove("walls")
        writer.notes.append(why)
    return tables


def _lacks(writer: Writer) -> str:
    lacking = ", ".join(table for table in SOURCE_TABLES if table not in writer.manifest.parts)
    return f"{writer.folder} lacks {lacking}, which a replay needs"
