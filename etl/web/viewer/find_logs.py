"""Finding games among logs. Of several copies, it takes the one that a conversion would keep."""

from collections.abc import Iterator

from etl.errors import LogError
from etl.formats.ids import find_log_id
from etl.pipeline.opening import id_of
from etl.pipeline.options import make_options
from etl.pipeline.shard import ShardConverter
from etl.sources.log import ArchiveEnd, Log, printable
from etl.sources.scan import Scanner
from etl.store.copies import Copy, KeptCopies, copy_of
from etl.store.files.parts import change_games
from etl.store.ledger.entries import Entry
from etl.tables.played import GameTables
from etl.tables.stored_games import SOURCE_TABLES
from etl.web.viewer.sought import Sought, no_game, several_games


def find_in_logs(paths: list[str], sought: Sought, keep_partial: bool) -> list[GameTables]:
    """One for each of `sought.ids`, or else the one game that it means."""
    search = _LogSearch(paths, sought, keep_partial)
    search.read_all()
    return [search.tables_of(id_) for id_ in sought.ids or [None]]


def listed(paths: list[str]) -> str:
    return ", ".join(map(printable, paths[:3])) + (", ..." if len(paths) > 3 else "")


class _LogSearch:
    def __init__(self, paths: list[str], sought: Sought, keep_partial: bool) -> None:
        self._paths, self._sought, self._keep_partial = paths, sought, keep_partial
        self._seeks_log_ids = [bool(find_log_id(id_)) for id_ in sought.ids]
        self._kept = KeptCopies()
        self._logs: dict[str | None, Log] = {}  # of the copies that may be sought, by key
        self._refused: list[tuple[Log, Entry]] = []
        self._damage: list[LogError] = []

    def read_all(self) -> None:
        for log in self._logs_to_read():
            (entry,) = self._converter("games").convert([log])
            if entry.game:
                verdict = self._kept.add(copy_of(entry.game, log.key))
                if verdict.wins and self._may_be_sought(verdict.kept):
                    self._logs[log.key] = log
            elif entry.error:
                self._refused.append((log, entry))
            if not self._sought.ids:
                self._require_one()

    def tables_of(self, id_: str | None) -> GameTables:
        found = (each for each in self._kept if id_ in (None, each.game_id, each.fingerprint))
        if (copy := next(found, None)) is None:
            raise self._why_missing(id_)
        converter = self._converter(*SOURCE_TABLES)
        converter.convert([self._logs[copy.key]])
        tables = converter.builder.finish_for_replay()
        if copy.has_lent_id:
            new_id = {copy.fingerprint: copy.game_id}
            tables.update({name: change_games(name, tables[name], new_id) for name in tables})
        return tables

    def _converter(self, *tables: str) -> ShardConverter:
        return ShardConverter(make_options({"tables": tables, "keep_partial": self._keep_partial}))

    def _logs_to_read(self) -> Iterator[Log]:
        """Those that their names do not rule out. Tenhou's JSON may have its id inside instead."""
        ids = self._sought.ids
        for found in Scanner().scan(self._paths):
            if isinstance(found, ArchiveEnd):
                if found.damage:
                    self._damage.append(LogError(found.code, found.damage, source=found.source))
            elif ids and all(self._seeks_log_ids) and (log_id := id_of(found)):
                if log_id.text in ids:
                    yield found
            elif self._sought.may_be_in(found.source):
                yield found

    def _may_be_sought(self, copy: Copy) -> bool:
        ids = self._sought.ids
        may_borrow_id = not copy.has_log_id and any(self._seeks_log_ids)
        return not ids or copy.game_id in ids or copy.fingerprint in ids or may_borrow_id

    def _require_one(self) -> None:
        sources = [copy.source for copy in self._kept] + [log.source for log, _ in self._refused]
        if len(sources) > 1:
            names = [source.rpartition("/")[2] for source in sources]
            examples = names if len(set(names)) == len(names) else sources
            raise several_games(listed(self._paths), self._sought.file, examples)

    def _why_missing(self, id_: str | None) -> Exception:
        """A log that was refused has no fingerprint, but one that the user named must be meant."""
        for log, entry in self._refused:
            if entry.error and (id_ in (None, entry.log_id) or (log.named and not entry.log_id)):
                return entry.error
        if self._damage:
            return self._damage[0]
        return no_game(listed(self._paths), id_ or self._sought.file)
