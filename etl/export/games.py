"""The games to export: from any datasets and logs, the copy of each that `convert` would keep."""

import logging
from collections.abc import Iterator, Sequence
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc

from etl.errors import LogError, UsageError
from etl.mahjong.identity import Identity
from etl.pipeline.convert import convert
from etl.store.copies import KeptCopies, copy_of, listed_identities
from etl.store.manifest import is_dataset
from etl.store.read.dataset import (
    Dataset,
    checked_query,
    parts_for,
    read_rows,
    require_tables,
)
from etl.tables.played import REPLAY_TABLES, GameTables
from etl.tables.stored_games import stored_identities

StoredPart = tuple[Dataset, str]


def best_copies(
    paths: list[str],
    tables: Sequence[str],
    game_ids: Sequence[str],
    refusals: list[LogError],
    quiet: bool,
) -> Iterator[GameTables]:
    """These tables, a batch at a time: of all games, or of those in `game_ids`.

    Logs are converted first, so none is read after the caller has begun to write.
    """
    datasets = [Dataset(path) for path in paths if is_dataset(path)]
    for dataset in datasets:
        require_tables(dataset, tables)
    with TemporaryDirectory(prefix="mjlog-etl-") as scratch:
        if logs := [path for path in paths if not is_dataset(path)]:
            _convert_without_notes(logs, scratch, tables, quiet)
            datasets.append(Dataset(scratch))
            refusals += _refusals_in(datasets[-1])
        if len(datasets) == 1:
            chosen = _stored_ids(datasets[0], game_ids)
        else:
            chosen = _kept_ids(datasets, refusals)
        for (dataset, part), ids in _only(game_ids, chosen).items():
            if ids:
                yield GameTables({t: _rows_of(ids, _read(dataset, t, part)) for t in tables})


def _convert_without_notes(logs: list[str], out: str, tables: Sequence[str], quiet: bool) -> None:
    """They would point at tables that the user never gets."""
    notes = logging.getLogger(convert.__module__)
    notes.disabled = True
    try:
        convert(logs, out, tables=tables, quiet=quiet)
    finally:
        notes.disabled = False


def _read(dataset: Dataset, table: str, part: str) -> pa.Table:
    return read_rows(dataset, table, part, dataset.columns(table))


def _refusals_in(dataset: Dataset) -> list[LogError]:
    columns = ["code", "message", "round_index", "event_index", "source"]
    return [LogError(**row) for row in dataset.arrow("errors").to_table(columns).to_pylist()]


def _parts(dataset: Dataset, game_ids: Sequence[str] = ()) -> list[str]:
    where = {"game_id": list(game_ids)} if game_ids else None
    return parts_for(dataset, checked_query(dataset, "games", ["game_id"], where))


def _stored_ids(dataset: Dataset, game_ids: Sequence[str]) -> dict[StoredPart, dict[str, str]]:
    """One dataset holds each game once."""
    return {
        (dataset, part): {id_: id_ for id_ in games["game_id"].to_pylist()}
        for part in _parts(dataset, game_ids)
        for games in [read_rows(dataset, "games", part, ["game_id"])]
    }


def _kept_ids(
    datasets: list[Dataset], refusals: list[LogError]
) -> dict[StoredPart, dict[str, str]]:
    """By part and stored id, the id that each kept game has: it may take a copy's log id."""
    parts = [(dataset, part) for dataset in datasets for part in _parts(dataset)]
    found = [(part, copy_of(game)) for part in parts for game in _identities(*part)]
    settled = KeptCopies().add_all([copy for _, copy in found])
    chosen: dict[StoredPart, dict[str, str]] = {part: {} for part in parts}
    for (part, copy), verdict, id_ in zip(found, settled.verdicts, settled.ids, strict=True):
        if id_:
            chosen[part][copy.game_id] = id_
        elif verdict.conflict:
            cause = f"another game, from {verdict.conflict.source}, has the id {copy.game_id}"
            refusals.append(LogError("id_conflict", cause, source=copy.source))
    return chosen


def _identities(dataset: Dataset, part: str) -> list[Identity]:
    if {*REPLAY_TABLES} <= {*dataset.tables}:
        return stored_identities({name: _read(dataset, name, part) for name in REPLAY_TABLES})
    return listed_identities(_read(dataset, "games", part))


def _only(
    game_ids: Sequence[str], chosen: dict[StoredPart, dict[str, str]]
) -> dict[StoredPart, dict[str, str]]:
    if not (wanted := set(game_ids)):
        return chosen
    if missing := wanted.difference(*(ids.values() for ids in chosen.values())):
        raise UsageError(f"The inputs hold no game {min(missing)}.")
    return {
        part: {stored: id_ for stored, id_ in ids.items() if id_ in wanted}
        for part, ids in chosen.items()
    }


def _rows_of(ids: dict[str, str], table: pa.Table) -> pa.Table:
    """The rows of these games, under their new ids."""
    places = pc.index_in(table["game_id"].cast(pa.string()), pa.array(ids))
    new_ids = pa.array(ids.values()).take(places)
    renamed = table.set_column(table.schema.get_field_index("game_id"), "game_id", new_ids)
    return renamed.filter(places.is_valid())
