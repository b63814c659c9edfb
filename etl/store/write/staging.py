"""Where workers write their files, which become parts only when the writer commits them."""

import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from etl.fs.folder import STAGING, Folder
from etl.store.columns import Columns
from etl.store.copies import KeptCopies
from etl.store.ledger.entries import Entry, copies_in, error_row
from etl.store.ledger.games import LedgerView
from etl.store.manifest import Manifest, Part

if TYPE_CHECKING:
    import pyarrow as pa

NewIds = Mapping[str, str | None]
"""By a game's id: its new id, or None to take it out."""


Rows = list[tuple[Any, ...]]


class StagedRefusals(NamedTuple):
    """A file of `errors`. The writer takes it if the ledger comes to the same rows."""

    rows: Rows
    file: Part


class StagedPart(NamedTuple):
    files: dict[str, Part]  # by table; one with no rows has no file
    ids: list[str | None]  # of each game, as it was written; None if it was sure to lose
    digests: list[bytes]
    refusals: StagedRefusals | None = None


@dataclass(frozen=True)
class Staging:
    """It can be sent to another process, and used by several threads."""

    folder: Folder
    format: str
    columns: Columns
    ledger: LedgerView | None = None

    @classmethod
    def of(cls, folder: Folder, manifest: Manifest, ledger: LedgerView | None = None) -> "Staging":
        return cls(folder, manifest.options["format"], manifest.columns, ledger)

    def write(
        self,
        entries: Sequence[Entry],
        tables: Mapping[str, "pa.Table"],
        rows_per_game: Mapping[str, list[int]],
        map_: Callable[..., Iterable[Any]] = map,
    ) -> StagedPart | None:
        """Write the tables of the entries that have a game, less the copies that cannot win."""
        import numpy as np

        from etl.store.files.parts import change_games
        from etl.store.ledger.digests import digests_of
        from etl.tables.schema import keep_rows

        if not any(entry.game for entry in entries):
            return None
        digests = digests_of(tables, rows_per_game, self.columns)
        copies = copies_in(entries, digests)
        ids = self.ledger.likely_ids(copies) if self.ledger else None
        ids = ids or KeptCopies().add_all(copies).ids
        kept = np.array([game_id is not None for game_id in ids])
        own_ids = (copy.game_id for copy in copies)
        renamed = {own: new for own, new in zip(own_ids, ids, strict=True) if new and new != own}
        names = [t for t in tables if t in self.columns and np.dot(kept, rows_per_game[t])]
        names.sort(key=lambda name: -len(tables[name]) * tables[name].num_columns)  # longest first

        def write(name: str) -> Part:
            rows = tables[name]
            if not kept.all():
                rows = keep_rows(rows, np.repeat(kept, rows_per_game[name]))
            return self.write_table(name, change_games(name, rows, renamed) if renamed else rows)

        files = dict(zip(names, map_(write, names), strict=True))
        rows = [error_row(entry) for entry in entries if entry.error]
        refusals = StagedRefusals(rows, self.write_rows(("errors", rows))) if rows else None
        return StagedPart(files, ids, digests, refusals)

    def change_games(self, job: tuple[Mapping[str, Part], NewIds]) -> dict[str, Part]:
        """Write the files of a part again, with some of its games renamed or taken out."""
        from etl.store.files.parts import change_games, read_part

        files, new_ids = job
        changed: dict[str, Part] = {}
        for table, file in files.items():  # one at a time, to hold less
            rows = read_part(self.folder, table, file, self.columns[table])
            changed |= self.write_tables({table: change_games(table, rows, new_ids)})
        return changed

    def write_rows(self, job: tuple[str, Rows]) -> Part:
        """A table's name, and plain values in the order of its columns."""
        from etl.tables.schema import table_from_rows

        return self.write_table(job[0], table_from_rows(*job))

    def write_tables(self, tables: Mapping[str, "pa.Table"]) -> dict[str, Part]:
        return {table: self.write_table(table, rows) for table, rows in tables.items() if len(rows)}

    def write_table(self, table: str, rows: "pa.Table") -> Part:
        """The name is new on every try, so a worker that was given up on spoils nothing."""
        from etl.store.files.parts import write_part

        path = f"{STAGING}/{uuid.uuid4().hex}-{table}.{self.format}"
        return write_part(self.folder, path, table, rows.select(self.columns[table]), self.format)
