"""Finding games, in a dataset or among logs. Each comes as its own SOURCE_TABLES."""

from collections.abc import Mapping

import pandas as pd
import pyarrow as pa

from etl.errors import UsageError
from etl.sources.scan import Inputs, resolve_inputs
from etl.store.manifest import is_dataset
from etl.store.read.dataset import Dataset
from etl.tables.played import GameTables
from etl.tables.stored_games import SOURCE_TABLES
from etl.web.viewer.find_logs import find_in_logs, listed
from etl.web.viewer.sought import Sought, no_game, several_games


def find_game(inputs: Inputs | Dataset, game: str | None, keep_partial: bool) -> GameTables:
    """`game` is its id, its fingerprint or the end of its file's path."""
    return find_games(inputs, Sought.named(game), keep_partial)[0]


def find_games(inputs: Inputs | Dataset, sought: Sought, keep_partial: bool) -> list[GameTables]:
    """One for each of `sought.ids`, or else the one game that it means."""
    if isinstance(inputs, Dataset):
        return _find_stored(inputs, sought)
    if isinstance(inputs, pd.DataFrame | pd.Series | Mapping) or hasattr(inputs, "_asdict"):
        raise UsageError(
            "Rows do not hold their games. Give the dataset or the logs that they came from "
            "first, as in etl.view(ds, rows)."
        )
    paths = resolve_inputs(inputs)
    if not any(map(is_dataset, paths)):
        return find_in_logs(paths, sought, keep_partial)
    if len(paths) > 1:
        raise UsageError(f"A dataset must be the only input, and these are {listed(paths)}.")
    return _find_stored(Dataset(paths[0]), sought)


def _find_stored(dataset: Dataset, sought: Sought) -> list[GameTables]:
    ids = _stored_ids(dataset, sought.ids) if sought.ids else [_only_id(dataset, sought)]
    games = [GameTables() for _ in ids]
    for table in SOURCE_TABLES:
        frame = dataset.load(table, where={"game_id": ids})
        rows = pa.Table.from_pandas(frame)
        places = frame.groupby("game_id", observed=True).indices
        for id_, tables in zip(ids, games, strict=True):
            tables[table] = rows.take(places[id_]) if id_ in places else rows.slice(0, 0)
    return games


def _stored_ids(dataset: Dataset, names: tuple[str, ...]) -> list[str]:
    """The `game_id` for each id or fingerprint."""
    ids: dict[str, str] = {}
    for column in ("game_id", "fingerprint"):
        if missing := [name for name in names if name not in ids]:
            games = dataset.load("games", ["game_id", "fingerprint"], where={column: missing})
            ids.update(zip(games[column], games["game_id"], strict=True))
    if missing := [name for name in names if name not in ids]:
        raise no_game(str(dataset.path), missing[0])
    return [ids[name] for name in names]


def _only_id(dataset: Dataset, sought: Sought) -> str:
    ids: list[str] = []
    for games in dataset.batches("games", ["game_id", "source"]):
        ids += games["game_id"][list(map(sought.may_be_in, games["source"]))].tolist()
        if len(ids) > 1:
            raise several_games(str(dataset.path), sought.file, ids[:2])
    if not ids:
        raise no_game(str(dataset.path), sought.file)
    return ids[0]
