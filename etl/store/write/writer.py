"""The one writer of a dataset: it holds each batch against the ledger, and commits what is kept.

The manifest is written before the ledger is committed, so the ledger can only fall behind, and
`catching_up.py` mends that.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import compress
from typing import Any

from etl.errors import DatasetError
from etl.fs.folder import STAGING, Folder, folder_of
from etl.fs.names import LEDGER
from etl.fs.remote import StoreError
from etl.store.columns import FORMAT_1_TABLES
from etl.store.ledger.catching_up import catch_up, mark_indexed
from etl.store.ledger.entries import Entry
from etl.store.ledger.file import LedgerFile
from etl.store.ledger.index import Changes, Ledger
from etl.store.manifest import (
    Manifest,
    NoManifestError,
    empty_manifest,
    number_of,
    recover_manifest,
    stale_copies,
    write_manifest,
)
from etl.store.write import claim
from etl.store.write.draft import Draft, without_parts
from etl.store.write.staging import StagedPart, Staging
from etl.tables.names import DEFAULT_TABLES, TABLE_NAMES

_PARTS_PER_DELAY = 200  # a long manifest is written less often, so that its cost stays flat


@contextmanager
def open_writer(
    out: object, options: dict[str, Any] | None, overwrite: bool = False
) -> Iterator["Writer"]:
    """With no `options`, the dataset must exist. Faults of the disk become DatasetError."""
    folder = folder_of(out)
    if options is None:
        recover_manifest(folder)
    claim.require_ours(folder)
    with (
        claim.claimed(folder) as confirm,
        closing(Writer(folder, confirm, options, overwrite)) as writer,
    ):
        try:
            yield writer
            writer.finish()
        except StoreError:
            raise
        except BaseException:
            if not writer.draft.is_publishing:
                with suppress(DatasetError):
                    confirm()
                    folder.clear(STAGING)
            raise


class Writer:
    def __init__(
        self,
        folder: Folder,
        confirm: Callable[[], None],
        options: dict[str, Any] | None,
        overwrite: bool,
    ) -> None:
        self.folder = folder
        self.notes: list[str] = []  # what it had to mend, for the user
        sizes = claim.parts_in(folder)
        stored = _stored_manifest(folder, may_be_lost=overwrite or not sizes)
        if stored is None or overwrite:
            assert options is not None
            if stored is not None:
                folder.remove(claim.sort_unlisted(folder, stored, sizes)[0])
            manifest = empty_manifest(options, stored.next_part if stored else 1)
        else:
            if options is not None:
                _require_same_options(folder, stored, options)
            claim.require_listed_parts(folder, stored, sizes)
            if moved := claim.clear_unlisted(folder, stored, sizes):
                where = folder.where(claim.SET_ASIDE)
                self.notes.append(f"{', '.join(moved)}: not in the manifest, so moved to {where}")
            manifest = stored
        folder.clear(STAGING)
        folder.make(STAGING)
        if manifest is stored and (stale := stale_copies(folder, stored)):
            write_manifest(folder, stored)
            self.notes.append(f"{stale[0]} was lost, damaged or old, and has been restored")
        manifest.next_part = max([manifest.next_part, *(claim.number_in(p) + 1 for p in sizes)])

        self.draft = Draft(folder, manifest, confirm)
        self.is_replacing = overwrite and bool(sizes)
        """An old dataset stays whole, and nothing is published, until the run has ended."""

        if self.is_replacing:
            self.draft.dropped += sizes
        self._is_unborn = stored is None and not sizes
        self._edits: dict[int, list[tuple[str, str | None]]] = {}  # by part
        self._error_parts: set[int] = set()
        self._unpublished = 0
        self._file = LedgerFile(folder, self._prepare)
        self.ledger = self._file.ledger
        if self._file.was_damaged and not overwrite:
            self.notes.append(f"{LEDGER} was damaged, and has been rebuilt from the parts")
        view = None if self.is_replacing else self._file.view()
        self.staging = replace(Staging.of(folder, manifest), ledger=self.ledger, view=view)

    @property
    def manifest(self) -> Manifest:
        """As it will be once everything is published."""
        return self.draft.manifest

    def commit(self, entries: list[Entry], staged: StagedPart | None) -> Changes:
        number = self.draft.new_number()
        changes = self.ledger.record(entries, number, staged.unwritten if staged else ())
        if staged is not None:
            written = [place not in staged.unwritten for place in range(len(changes.ids))]
            self._place(
                staged, number, list(compress(changes.kept, written)), changes.renamed(entries)
            )
        for part, old_id, new_id in changes.edits:
            self._edits.setdefault(part, []).append((old_id, new_id))
        self._error_parts |= changes.error_parts
        self._unpublished += 1
        is_due = self._unpublished > len(self.manifest.parts["games"]) // _PARTS_PER_DELAY
        # Replacements all over the dataset are gathered, or each batch would write it all again.
        if is_due and len(self._edits) <= 2 * self._unpublished and not self.is_replacing:
            self._publish()
            if not self._is_unborn:
                self._file.save()
        return changes

    def merge_errors(self, even_one: bool) -> None:
        """Have the parts of `errors` written again as one."""
        numbers = [number_of(name) or 0 for name in self.manifest.filled("errors")]
        if len(numbers) > 1 or even_one:
            for number in numbers[1:]:
                self.ledger.renumber("errors", number, numbers[0])
            self._error_parts.update(numbers)

    def publish_rearranged(self) -> None:
        """Publish a draft whose games have moved between parts, unknown to the ledger."""
        self._publish(is_indexed=False)
        catch_up(self.ledger, self.folder, self.manifest)

    def finish(self) -> None:
        self._publish(is_last=True)
        self.ledger.finish_run()
        self._file.finish()
        self.folder.clear(STAGING)

    def close(self) -> None:
        self._file.close()

    def _prepare(self, ledger: Ledger) -> None:
        catch_up(ledger, self.folder, self.manifest, afresh=self.is_replacing or self._is_unborn)
        if not self.is_replacing:  # or else the file still serves the old dataset
            ledger.commit()
        if not ledger.get("unfinished_run"):
            self._error_parts.update(ledger.drop_mended_refusals())
        ledger.start_run(self.manifest.next_part)

    def _place(
        self, staged: StagedPart, number: int, kept: list[bool], renamed: dict[str, str]
    ) -> None:
        if all(kept) and not renamed:
            self.draft.add(number, staged.files)
            return
        import numpy as np

        from etl.store.files.parts import change_games, read_part
        from etl.tables.schema import keep_rows

        files = {}
        for table, file in staged.files.items():
            mask = np.repeat(kept, staged.rows_per_game[table])
            if mask.any():
                rows = read_part(self.folder, table, file, self.manifest.columns[table])
                rows = keep_rows(rows, mask)
                rows = change_games(table, rows, renamed) if renamed else rows
                files[table] = self.staging.write_table(table, rows)
        self.draft.add(number, files)
        self.folder.remove(file.path for file in staged.files.values())

    def _publish(self, is_last: bool = False, is_indexed: bool = True) -> None:
        self._apply_edits()
        self._rewrite_errors()
        self._unpublished = 0
        if not (self.draft.added or self.draft.dropped or (is_last and self._is_unborn)):
            return
        if self._is_unborn:  # so that no part is ever there without a manifest
            first = without_parts(self.manifest)
            first.next_part = 1
            write_manifest(self.folder, first)
            self._is_unborn = False
        dropped = list(self.draft.dropped)
        added = self.draft.publish()
        if not is_indexed:
            added = [part for part in added if part.path.startswith("errors/")]
            dropped = [path for path in dropped if path.startswith("errors/")]
        mark_indexed(self.ledger, added, dropped)

    def _apply_edits(self) -> None:
        for part, edits in sorted(self._edits.items()):
            new_ids: dict[str, str | None] = {}
            stored_as: dict[str | None, str] = {}
            for old, new in edits:  # a game may be renamed, and then replaced
                stored_as[new] = stored_as.get(old, old)
                new_ids[stored_as[new]] = new
            name = self.draft.name_of("games", part)
            assert name is not None
            self.ledger.renumber("games", part, self.draft.change_games(name, new_ids))
        self._edits = {}

    def _rewrite_errors(self) -> None:
        for part in sorted(self._error_parts):
            from etl.tables.schema import table_from_rows

            if name := self.draft.name_of("errors", part):
                self.draft.drop("errors", name)
            number = self.draft.new_number()
            self.ledger.renumber("errors", part, number)
            rows = table_from_rows("errors", self.ledger.error_rows(number))
            self.draft.add_rows(number, {"errors": rows})
        self._error_parts = set()


def _stored_manifest(folder: Folder, may_be_lost: bool) -> Manifest | None:
    try:
        return recover_manifest(folder)
    except NoManifestError:
        if may_be_lost:
            return None
        raise


def _require_same_options(folder: Folder, manifest: Manifest, options: dict[str, Any]) -> None:
    stored = manifest.options
    if set(options["tables"]) == set(TABLE_NAMES) and manifest.parts.keys() >= FORMAT_1_TABLES:
        options = options | {"tables": stored["tables"]}
    names = [name for name in options if stored.get(name, options[name]) != options[name]]
    if not names:
        manifest.options = options  # one that was made from the parts has no filters until now
        return

    def flag(name: str, value: Any) -> str:
        if value is None:
            return f"no --{name}"
        if name == "tables" and set(value) >= set(DEFAULT_TABLES):
            others = [table for table in value if table not in DEFAULT_TABLES]
            value = "all" if set(value) >= FORMAT_1_TABLES else ["default", *others]
        return f"--{name} {','.join(value) if isinstance(value, list) else value}"

    then = " and ".join(flag(name, stored.get(name)) for name in names)
    now = " and ".join(flag(name, options[name]) for name in names)
    adds_tables = names == ["tables"] and set(options["tables"]) > set(stored["tables"])
    upgrade = f" `mjlog-etl upgrade {folder} {now}` adds tables to it." if adds_tables else ""
    raise DatasetError(
        f"{folder} was made with {then}, and this run has {now}. To add to it, use its options; "
        f"otherwise choose another folder, or replace it with --overwrite.{upgrade}"
    )
