"""From logs and stored games to rows: read, filter, replay. Workers run this."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

import pyarrow as pa

from etl.errors import DatasetError, LogError
from etl.formats.fingerprint import identify
from etl.formats.ids import LogId, find_log_id
from etl.formats.readers import Header, LogReader
from etl.formats.reconstruct.completion import supply
from etl.mahjong.events import Game
from etl.mahjong.rules import players_of, room_of
from etl.pipeline.datasets import StoredPart
from etl.pipeline.listing import batched
from etl.pipeline.maintain.short_sources import with_short_sources
from etl.pipeline.opening import file_name_of, is_ignored, open_log
from etl.pipeline.options import Options
from etl.sources.log import ArchiveEnd, Log
from etl.store.files.parts import join_parts
from etl.store.ledger.entries import CONVERTED, FILTERED, IGNORED, INTACT, REFUSED, Entry
from etl.store.manifest import FORMAT_VERSION
from etl.tables.builder import TableBuilder
from etl.tables.played import GameTables
from etl.tables.schema import schema_of
from etl.tables.stored_games import StoredGame, stored_games

_GROUP_LOGS = 32


class _Reading(NamedTuple):
    game: Game | LogError | None  # None if a filter leaves it out
    log_id: LogId | None


class ShardConverter:
    """Collects the rows of one part, either from logs or from parts of other datasets."""

    def __init__(self, options: Options) -> None:
        self.builder = TableBuilder(options.tables)
        self._options = options
        self._reader = LogReader(options.length, options.site)
        self.unknown_tags = self._reader.unknown_tags
        self._stored_walls: list[pa.Table] = []  # of each game that was taken over

    def convert(self, found: Iterable[Log | ArchiveEnd]) -> list[Entry]:
        """Each step takes a group of logs in a row, so that its code stays in the CPU's cache."""
        entries: list[Entry] = []
        for group in batched(found, _GROUP_LOGS):
            readings = iter([self._read(each) for each in group if isinstance(each, Log)])
            entries += (
                self._add(each, next(readings)) if isinstance(each, Log) else _entry_of(each)
                for each in group
            )
        return entries

    def take_over(self, part: StoredPart) -> list[Entry]:
        """Raises DatasetError, which names the file, if the part is damaged."""
        tables = dict(part.loaded().tables or {})
        if part.format_version < FORMAT_VERSION:
            tables["games"] = with_short_sources(tables["games"])
        no_walls = schema_of("walls").empty_table()
        walls = _by_game(tables.get("walls", no_walls))
        entries = []
        try:
            for stored in stored_games(tables):
                entries.append(entry := self._add_stored(stored, part))
                if entry.game and "walls" in self._options.tables:
                    self._stored_walls.append(walls.get(entry.game.game_id, no_walls))
        except (DatasetError, LogError) as error:
            where = part.folder.where(part.files["games"].path)
            raise DatasetError(f"The games of {where} cannot be replayed: {error}") from None
        return [*entries, Entry(part.key, part.stamp, INTACT, is_archive=True)]

    def finish(self) -> tuple[GameTables, dict[str, list[int]]]:
        """The tables, and how many rows of each belong to each game."""
        tables, rows_per_game = self.builder.finish(), self.builder.rows_per_game()
        if self._stored_walls:  # no dataset holds the seeds that they came from
            tables["walls"] = join_parts(self._stored_walls)
            rows_per_game["walls"] = list(map(len, self._stored_walls))
        return tables, rows_per_game

    def _read(self, log: Log) -> _Reading:
        name = file_name_of(log)
        log_id = None
        try:
            opened = self._reader.open(open_log(log), name)
            log_id = opened.header.log_id
            is_wanted = self._is_wanted(opened.header)
            return _Reading(opened.read(self._options.keep_partial) if is_wanted else None, log_id)
        except LogError as error:
            log_id = log_id or find_log_id(name)
            if log_id and not self._options.allows_time(log_id.started_at):
                return _Reading(None, log_id)
            # Its frames and causes would keep a whole document in memory.
            return _Reading(type(error)(*error.args), log_id)

    def _is_wanted(self, header: Header) -> bool:
        options = self._options
        return (
            options.allows_time(header.log_id.started_at if header.log_id else header.date)
            and options.players in (None, header.players)
            and (not options.room or header.room in options.room)
        )

    def _add(self, log: Log, reading: _Reading) -> Entry:
        game, log_id = reading
        id_text, started_at = (log_id.text, log_id.started_at) if log_id else (None, None)
        if isinstance(game, Game):
            try:
                game = self.builder.checked(game, started_at)
                identity = identify(game, log.source, id_text)
                self.builder.add(game, identity, started_at)
                return Entry(log.key, log.stamp, CONVERTED, identity, log_id=id_text)
            except LogError as fault:
                game = fault
        if game is None:
            return Entry(log.key, log.stamp, FILTERED, log_id=id_text)
        if is_ignored(log, game):
            return Entry(log.key, log.stamp, IGNORED)
        error = LogError(game.code, game.message, game.round_index, game.event_index, log.source)
        # A file can become readable without changing, so the next run tries it again.
        stamp = "" if error.code == "unreadable" else log.stamp
        return Entry(log.key, stamp, REFUSED, error=error, log_id=id_text)

    def _add_stored(self, stored: StoredGame, part: StoredPart) -> Entry:
        game, identity, started_at = stored
        log_id, bits = find_log_id(identity.game_id), game.rule_bits
        entry = Entry(
            f"{part.key}/{identity.game_id}",
            "",
            FILTERED,
            log_id=log_id and log_id.text,
            is_from_dataset=True,
        )
        if not self._is_wanted(
            Header(log_id, players_of(bits), room_of(bits, game.lobby), game.date)
        ):
            return entry
        if not (game.complete or self._options.keep_partial):
            cause = "it is stored as a partial game, which only --keep-partial keeps"
            error = LogError("truncated", cause, source=identity.source)
            return entry._replace(outcome=REFUSED, error=error)
        supply(game, self._options.length, self._options.site)
        self.builder.add(game, identity, started_at)
        return entry._replace(outcome=CONVERTED, game=identity)


def _entry_of(end: ArchiveEnd) -> Entry:
    if end.damage is None:
        return Entry(end.key, end.stamp, INTACT, is_archive=True)
    error = LogError(end.code, end.damage, source=end.source)
    stamp = "" if end.code == "unreadable" else end.stamp
    return Entry(end.key, stamp, REFUSED, error=error, is_archive=True)


def _by_game(rows: pa.Table) -> dict[str, pa.Table]:
    """A game's rows lie together."""
    slices, start = {}, 0
    for game_id, run in groupby(rows["game_id"].to_pylist()):
        slices[game_id] = rows.slice(start, count := len(list(run)))
        start += count
    return slices
