"""Where workers write their files, which become parts only when the writer commits them."""

import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

from etl.fs.folder import STAGING, Folder
from etl.store.ledger.entries import Copy, Entry, copy_of
from etl.store.ledger.index import Ledger
from etl.store.ledger.rivals import LedgerView
from etl.store.manifest import Manifest, Part

if TYPE_CHECKING:
    import pyarrow as pa


class StagedPart(NamedTuple):
    files: dict[str, Part]  # by table; one with no rows has no file
    rows_per_game: dict[str, list[int]]  # by table, for the games that were written
    unwritten: frozenset[int]  # the places of the other games


@dataclass(frozen=True)
class Staging:
    """It can be sent to another process, and used by several threads."""

    folder: Folder
    format: str
    columns: Mapping[str, Sequence[str]]
    format_version: int
    ledger: Ledger | LedgerView | None = None
    view: LedgerView | None = None  # stands in for the ledger in another process

    @classmethod
    def of(cls, folder: Folder, manifest: Manifest) -> "Staging":
        return cls(folder, manifest.options["format"], manifest.columns, manifest.format_version)

    def __getstate__(self) -> dict[str, Any]:
        return vars(replace(self, ledger=self.view))

    def write(
        self,
        entries: Sequence[Entry],
        tables: Mapping[str, "pa.Table"],
        rows_per_game: Mapping[str, list[int]],
        map_: Callable[..., Iterable[Any]] = map,
    ) -> StagedPart | None:
        """Write the tables of the entries that have a game, less the copies that cannot win."""
        import numpy as np

        from etl.tables.schema import keep_rows

        wanted = self._may_be_kept([entry for entry in entries if entry.game is not None])
        if not wanted:
            return None
        counts = {name: list(compress(rows_per_game[name], wanted)) for name in rows_per_game}
        names = [name for name in tables if name in self.columns and any(counts[name])]
        names.sort(key=lambda name: -len(tables[name]) * tables[name].num_columns)  # longest first

        def write(name: str) -> Part:
            rows = tables[name]
            if not all(wanted):
                rows = keep_rows(rows, np.repeat(wanted, rows_per_game[name]))
            return self.write_table(name, rows)

        unwritten = frozenset(place for place, is_wanted in enumerate(wanted) if not is_wanted)
        return StagedPart(dict(zip(names, map_(write, names), strict=True)), counts, unwritten)

    def write_table(self, table: str, rows: "pa.Table") -> Part:
        """The name is new on every try, so a worker that was given up on spoils nothing."""
        from etl.store.files.parts import write_part

        path = f"{STAGING}/{uuid.uuid4().hex}-{table}.{self.format}"
        return write_part(self.folder, path, table, rows.select(self.columns[table]), self.format)

    def _may_be_kept(self, entries: list[Entry]) -> list[bool]:
        any_format = "play_id" in self.columns["games"]
        games = [copy_of(entry.game, any_format) for entry in entries if entry.game]
        best: dict[str, Copy] = {}
        for entry, game in zip(entries, games, strict=True):
            is_taken = any_format or entry.is_mjlog
            if is_taken and (game.play not in best or game.beats(best[game.play], True)):
                best[game.play] = game
        loses = self.ledger.would_lose(games) if self.ledger else [False] * len(games)
        return [best.get(g.play) is g and not lost for g, lost in zip(games, loses, strict=True)]
