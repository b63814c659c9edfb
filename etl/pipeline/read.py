"""Tables straight from logs, with nothing written."""

import warnings
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from etl.errors import LogError, UsageError
from etl.pipeline.convert import no_log_in
from etl.pipeline.datasets import is_dataset_input
from etl.pipeline.jobs import in_runs
from etl.pipeline.opening import holds_a_log
from etl.pipeline.options import make_options
from etl.pipeline.shard import ShardConverter
from etl.sources.scan import Inputs, Scanner, is_stream, resolve_inputs
from etl.store.copies import KeptCopies
from etl.store.files.parts import change_games
from etl.store.ledger.entries import error_row, settle
from etl.store.manifest import is_dataset
from etl.store.read.dataset import Dataset, game_batches
from etl.store.read.query import Query, Where
from etl.tables.played import GameTables
from etl.tables.schema import table_from_rows

_BATCH_LOGS = 250


def read(
    inputs: Inputs,
    table: str,
    columns: Iterable[str] | None = None,
    *,
    where: Where | None = None,
    keep_partial: bool = False,
) -> pd.DataFrame:
    """One table as a DataFrame, straight from logs: anything but a dataset that `convert` takes.

    `columns` and `where` are those of `etl.load`.

    If every log is refused, this raises the first one's `LogError`. If only some are, it
    warns, and `read(inputs, "errors")` lists them.
    """
    query, paths = Query(table, columns, where), resolve_inputs(inputs)
    if dataset := next(filter(is_dataset_input, paths), None):
        raise UsageError(f"{dataset} is a dataset, and no logs. `etl.load` reads it.")
    refusals: list[LogError] = []
    # One batch, so that the same copy of each game is kept as in a conversion.
    (batch,) = _from_logs(paths, query.tables, refusals, keep_partial, None)
    if refusals and table != "errors":
        if not len(batch["games"]):
            raise refusals[0]
        warnings.warn(
            f"{len(refusals)} of the logs were refused, first {refusals[0]}", stacklevel=2
        )
    query.check_players(batch[name] for name in ["players"])
    query.check_dates(lambda column: batch["games"][column].null_count, len(batch["games"]))
    if not len(batch[table]):
        return query.frame([])
    return query.frame([query.run(lambda name, names: batch[name].select(names))])


def batches_of(
    inputs: Inputs | Dataset, tables: Sequence[str], refusals: list[LogError]
) -> Iterator[GameTables]:
    """Tables from datasets or from logs, a batch at a time. Refused logs go into `refusals`.

    `events` is for `GameTables.played`, so logs, which give that directly, leave it out.
    """
    if isinstance(inputs, Dataset):
        yield from map(GameTables, game_batches(inputs, tables))
        return
    paths = resolve_inputs(inputs)
    datasets = list(filter(is_dataset, paths))
    for path in datasets:
        yield from map(GameTables, game_batches(Dataset(path), tables))
    if logs := [path for path in paths if path not in datasets]:
        needed = [table for table in tables if table != "events"]
        for batch in _from_logs(logs, needed, refusals, False, _BATCH_LOGS):
            if len(batch["games"]):
                yield batch


def _from_logs(
    paths: list[str],
    tables: Sequence[str],
    refusals: list[LogError],
    keep_partial: bool,
    size: int | None,
) -> Iterator[GameTables]:
    if not any(map(is_stream, paths)) and not holds_a_log(Scanner(verify=False).scan(paths)):
        raise no_log_in(paths)
    options = make_options({"tables": list(tables), "keep_partial": keep_partial})
    kept = KeptCopies()
    for found in in_runs(Scanner().scan(paths), size):
        converter = ShardConverter(options)
        entries, ids = settle(converter.convert(found), kept)
        kept.hand_out(filter(None, ids))
        refusals += (entry.error for entry in entries if entry.error)
        batch = converter.builder.finish_for_replay([game_id is not None for game_id in ids])
        own_ids = (entry.game.game_id for entry in entries if entry.game)
        renamed = {own: new for own, new in zip(own_ids, ids, strict=True) if new and new != own}
        if renamed:
            batch.update({name: change_games(name, batch[name], renamed) for name in batch})
        batch["errors"] = table_from_rows("errors", [error_row(e) for e in entries if e.error])
        yield batch
