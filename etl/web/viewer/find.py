"""Finding one game, in a dataset or among logs."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from etl.errors import LogError, UsageError
from etl.formats.ids import find_log_id
from etl.mahjong.identity import LOG_FORMATS
from etl.pipeline.opening import id_of
from etl.pipeline.options import make_options
from etl.pipeline.shard import ShardConverter
from etl.sources.log import ArchiveEnd, Log, printable
from etl.sources.scan import Inputs, Scanner, resolve_inputs
from etl.store.ledger.entries import Entry
from etl.store.manifest import is_dataset
from etl.store.read.dataset import Dataset
from etl.tables.played import REPLAY_TABLES, GameTables

TABLES = (*REPLAY_TABLES, "players", "wins", "yaku")


class SeveralGamesError(UsageError):
    """More than one game answers to what was asked."""


def is_game_id(text: str) -> bool:
    """Whether this is a Tenhou id, or the fingerprint that stands in for one."""
    return bool(find_log_id(text)) or (text.startswith("fp-") and text[3:].isalnum())


class _Wanted(NamedTuple):
    """A game as the user named it, and the column of `games` in which that name would stand."""

    column: str | None  # None for any game
    text: str

    @classmethod
    def parse(cls, game: str | None) -> "_Wanted":
        if game is None:
            return cls(None, "")
        if log_id := find_log_id(game):  # which may be inside a file name or a link to Tenhou
            return cls("game_id", log_id.text)
        return cls("fingerprint" if is_game_id(game) else "source", game)

    @property
    def is_unique(self) -> bool:
        return self.column in ("game_id", "fingerprint")

    def ends(self, source: str) -> bool:
        return f"/{source}".replace("\\", "/").endswith(f"/{self.text}".replace("\\", "/"))

    def rules_out(self, log: Log) -> bool:
        """Whether its name alone shows that this log is another."""
        if self.column == "game_id":
            log_id = id_of(log)  # Tenhou's JSON may have its id inside instead
            return log_id is not None and log_id.text != self.text
        return self.column == "source" and not self.ends(log.source)

    def may_be(self, log: Log, entry: Entry) -> bool:
        """Of a log that its name does not rule out, now that it has been read or refused."""
        if self.column == "game_id":
            return entry.log_id == self.text
        if self.column == "fingerprint":
            return entry.game.fingerprint == self.text if entry.game else log.named
        return True


class _Copy(NamedTuple):
    source: str
    result: ShardConverter | LogError
    format_rank: int = 0  # the lowest says most


def find_game(inputs: Inputs | Dataset, game: str | None, keep_partial: bool) -> GameTables:
    """TABLES for one game. `game` is its id, its fingerprint or the end of its file's path."""
    if not isinstance(game, str | None):
        raise UsageError(f"game is a game_id, a fingerprint or a file name, not {game!r}.")
    wanted, place = _Wanted.parse(game), _place_of(inputs)
    if not isinstance(place, Dataset):
        return _from_logs(place, wanted, keep_partial)
    (tables,) = _stored(place, [_stored_id(place, wanted)]).values()
    return tables


def find_games(
    inputs: Inputs | Dataset, ids: list[str], keep_partial: bool
) -> dict[str, GameTables]:
    """TABLES for each `game_id`, in this order."""
    place = _place_of(inputs)
    if isinstance(place, Dataset):
        return _stored(place, ids)
    return {id_: _from_logs(place, _Wanted.parse(id_), keep_partial) for id_ in ids}


def _place_of(inputs: Inputs | Dataset) -> Dataset | list[str]:
    """A dataset, or the paths of logs."""
    if isinstance(inputs, Dataset):
        return inputs
    if isinstance(inputs, pd.DataFrame | pd.Series | Mapping) or hasattr(inputs, "_asdict"):
        raise UsageError(
            "Rows do not hold their games. Give the dataset or the logs that they came from "
            "first, as in etl.view(ds, rows)."
        )
    paths = resolve_inputs(inputs)
    if not any(map(is_dataset, paths)):
        return paths
    if len(paths) > 1:
        raise UsageError(f"A dataset must be the only input, and these are {_listed(paths)}.")
    return Dataset(paths[0])


def _stored_id(dataset: Dataset, wanted: _Wanted) -> str:
    if wanted.column == "game_id":
        return wanted.text
    where = {"fingerprint": wanted.text} if wanted.is_unique else None
    ids: list[str] = []
    for games in dataset.batches("games", ["game_id", "source"], where=where):
        if wanted.column == "source":
            games = games[[wanted.ends(source) for source in games["source"]]]
        ids += games["game_id"].tolist()
        if len(ids) > 1:
            raise _several(str(dataset.path), wanted, ids[:2])
    if not ids:
        raise _none(str(dataset.path), wanted)
    return ids[0]


def _stored(dataset: Dataset, ids: list[str]) -> dict[str, GameTables]:
    games = {id_: GameTables() for id_ in ids}
    for table in TABLES:
        frame = dataset.load(table, where={"game_id": ids})
        rows = pa.Table.from_pandas(frame)
        places = frame.groupby("game_id", observed=True).indices
        for id_, tables in games.items():
            tables[table] = rows.take(places[id_]) if id_ in places else rows.slice(0, 0)
    for id_, tables in games.items():
        if not len(tables["games"]):
            raise _none(str(dataset.path), _Wanted("game_id", id_))
    return games


def _from_logs(paths: list[str], wanted: _Wanted, keep_partial: bool) -> GameTables:
    needed = [table for table in TABLES if table != "events"]
    options = make_options({"tables": needed, "keep_partial": keep_partial})
    found: dict[str, _Copy] = {}  # the copies of a game share a key, whatever their formats
    damage: list[LogError] = []
    for log in _logs_in(paths, wanted, damage):
        converter = ShardConverter(options)
        (entry,) = converter.convert([log])
        if not wanted.may_be(log, entry):
            continue
        if entry.game:
            if wanted.is_unique:
                return converter.builder.finish_for_replay()
            copy = _Copy(log.source, converter, LOG_FORMATS.index(entry.game.log_format))
            key = entry.game.play_id
            found[key] = min(found.get(key, copy), copy, key=lambda each: each.format_rank)
        elif entry.error:
            found[log.key] = _Copy(log.source, entry.error)
        if len(found) > 1 and not wanted.is_unique:
            sources = [each.source for each in found.values()]
            raise _several(_listed(paths), wanted, _shortest(sources))
    if not found:
        raise damage[0] if damage else _none(_listed(paths), wanted)
    result = next(iter(found.values())).result
    if isinstance(result, LogError):
        raise result
    return result.builder.finish_for_replay()


def _logs_in(paths: list[str], wanted: _Wanted, damage: list[LogError]) -> Iterator[Log]:
    for item in Scanner().scan(paths):
        if not isinstance(item, ArchiveEnd):
            if not wanted.rules_out(item):
                yield item
        elif item.damage:
            damage.append(LogError("unreadable", item.damage, source=item.source))


def _shortest(sources: list[str]) -> list[str]:
    """The file names, if they tell these logs apart."""
    names = [os.path.basename(source) for source in sources]
    return names if len(set(names)) == len(names) else sources


def _listed(paths: list[str]) -> str:
    return ", ".join(map(printable, paths[:3])) + (", ..." if len(paths) > 3 else "")


def _none(place: str, wanted: _Wanted) -> UsageError:
    if wanted.column is None:
        return UsageError(f"No game was found in {place}.")
    return UsageError(
        f"There is no game {wanted.text!r} in {place}. "
        "Name one by its game_id, its fingerprint or its file name."
    )


def _several(place: str, wanted: _Wanted, examples: list[str]) -> UsageError:
    named = f" named {wanted.text!r}" if wanted.column else ""
    return SeveralGamesError(
        f"There is more than one game{named} in {place}. Choose one with --game "
        f"(game= in Python), such as {' or '.join(examples)}."
    )
