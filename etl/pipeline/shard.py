"""The work on one shard of logs: read, parse, replay, and stage the files. Workers run this."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa

from etl.errors import LogError
from etl.formats.fingerprint import identify
from etl.formats.ids import LogId
from etl.formats.mjlog.read import MjlogReader, compile_reader
from etl.formats.readers import Header, format_of, open_other
from etl.mahjong.events import Game
from etl.mahjong.rules import players_of, room_of
from etl.pipeline.opening import id_of, is_ignored, open_log
from etl.pipeline.options import Options
from etl.sources.log import Log
from etl.store.ledger.entries import CONVERTED, FILTERED, IGNORED, REFUSED, Entry
from etl.store.write.staging import StagedPart, Staging
from etl.tables.builder import TableBuilder, compile_kernels
from etl.tables.played import GameTables

_GROUP_LOGS = 32


class ShardResult(NamedTuple):
    entries: list[Entry]
    staged: StagedPart | None
    warnings: dict[str, list[int]]  # a count for each game
    unknown_tags: Counter[str]


def convert_shard(
    logs: list[Log],
    options: Options,
    staging: Staging,
    threads: int = 1,
    on_progress: Callable[[int], None] = lambda logs: None,
) -> ShardResult:
    """Each thread converts a run of the logs, and then writes some of the tables."""
    threads = max(1, min(threads, len(logs) // _GROUP_LOGS))
    bounds = [len(logs) * index // threads for index in range(threads + 1)]
    stopping = threading.Event()

    def convert(start: int, end: int) -> tuple[list[Entry], ShardConverter, GameTables]:
        converter, entries = ShardConverter(options), []
        for group in converter.groups(logs[start:end]):
            if stopping.is_set():
                break
            entries += group
            on_progress(len(group))
        return entries, converter, converter.builder.finish()

    if threads > 1:  # before the threads start, since Ctrl-C could not stop one that compiles
        compile_reader()
        compile_kernels(options.tables)
    with ThreadPoolExecutor(threads) as pool:
        map_: Any = pool.map if threads > 1 else map
        try:
            entry_lists, converters, tables = zip(*map_(convert, bounds, bounds[1:]), strict=True)
        finally:
            stopping.set()
        entries = list(chain(*entry_lists))
        joined = {name: pa.concat_tables(each[name] for each in tables) for name in tables[0]}
        counts = _joined([converter.builder.rows_per_game() for converter in converters])
        staged = staging.write(entries, joined, counts, map_)
    warnings = _joined([converter.builder.warnings for converter in converters])
    unknown_tags = sum((converter.unknown_tags for converter in converters), Counter[str]())
    return ShardResult(entries, staged, warnings, unknown_tags)


def _joined(lists: list[dict[str, list[int]]]) -> dict[str, list[int]]:
    return {name: list(chain(*(each[name] for each in lists))) for name in lists[0]}


class _Reading(NamedTuple):
    game: Game | LogError | None  # None if a filter leaves it out
    log_id: LogId | None
    log_format: str = "mjlog"


class ShardConverter:
    def __init__(self, options: Options) -> None:
        self.builder = TableBuilder(options.tables)
        self.unknown_tags: Counter[str] = Counter()
        self._options = options
        self._reader = MjlogReader(self.unknown_tags)

    def convert(self, logs: Iterable[Log]) -> list[Entry]:
        return list(chain(*self.groups(logs)))

    def groups(self, logs: Iterable[Log]) -> Iterator[list[Entry]]:
        """Each step takes a group of logs in a row, so that its code stays in the CPU's cache."""
        remaining = iter(logs)
        while group := list(islice(remaining, _GROUP_LOGS)):
            yield list(map(self._add, group, list(map(self._read, group))))

    def _read(self, log: Log) -> _Reading:
        log_id, data = id_of(log), b""
        if log_id and not self._options.allows_time(log_id.started_at):
            return _Reading(None, log_id)
        try:
            data = open_log(log)
            other = open_other(data, os.path.basename(log.source))
        except LogError as error:
            return _Reading(_without_frames(error), log_id, format_of(data))
        reading = (
            _Reading(None, other.header.log_id, other.log_format)
            if other
            else _Reading(None, log_id)
        )
        try:
            if other is None:
                return _Reading(self._read_mjlog(data, log_id), log_id)
            if self._is_wanted(other.header):
                return reading._replace(game=other.read(self._options.keep_partial))
        except LogError as error:
            return reading._replace(game=_without_frames(error))
        return reading

    def _read_mjlog(self, data: bytes, log_id: LogId | None) -> Game | None:
        rule_bits, lobby = self._reader.scan(data)
        if lobby is None and log_id:
            lobby = log_id.lobby
        if not self._is_wanted(Header(log_id, players_of(rule_bits), room_of(rule_bits, lobby))):
            return None
        game = self._reader.game(self._options.keep_partial)
        game.lobby = lobby
        return game

    def _is_wanted(self, header: Header) -> bool:
        options = self._options
        return (
            options.allows_time(header.log_id and header.log_id.started_at)
            and options.players in (None, header.players)
            and (not options.room or header.room in options.room)
        )

    def _add(self, log: Log, reading: _Reading) -> Entry:
        game, log_id, _ = reading
        id_text, started_at = (log_id.text, log_id.started_at) if log_id else (None, None)
        if isinstance(game, Game):
            try:
                game = self.builder.checked(game, started_at)
                identity = identify(game, log.source, id_text)
                self.builder.add(game, identity, started_at)
                return Entry(log.key, log.stamp, CONVERTED, identity, log_id=id_text)
            except LogError as error:
                game = error
        entry = Entry(log.key, log.stamp, FILTERED, log_id=id_text)
        return entry if game is None else _refused(log, entry, game)


def _without_frames(error: LogError) -> LogError:
    """Its frames and causes would keep a whole document in memory."""
    return type(error)(*error.args)


def _refused(log: Log, entry: Entry, error: LogError) -> Entry:
    if is_ignored(log, error):
        return Entry(log.key, log.stamp, IGNORED)
    error = LogError(error.code, error.message, error.round_index, error.event_index, log.source)
    # A file can become readable without changing, so the next run tries it again.
    stamp = "" if error.code == "unreadable" else log.stamp
    return entry._replace(stamp=stamp, outcome=REFUSED, error=error)
