"""The one writer of a dataset: it holds each batch against the ledger, and commits what is kept.

The manifest is written before the ledger is committed, so the ledger can only fall behind, and
`catching_up.py` mends that.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from etl.errors import DatasetError
from etl.fs.folder import STAGING, Folder, folder_of
from etl.fs.names import LEDGER
from etl.fs.remote import StoreError
from etl.store.card import write_card
from etl.store.ledger.catching_up import catch_up, mark_indexed
from etl.store.ledger.entries import Entry
from etl.store.ledger.file import LedgerFile
from etl.store.ledger.index import Changes, Ledger
from etl.store.manifest import (
    FORMAT_VERSION,
    Manifest,
    NoManifestError,
    Part,
    empty_manifest,
    recover_manifest,
    stale_copies,
    write_manifest,
)
from etl.store.write import claim
from etl.store.write.staging import StagedPart, StagedRefusals, Staging
from etl.store.write.transaction import Map, Transaction

_PARTS_PER_DELAY = 50  # a long manifest is written less often, so that its cost stays flat

OptionsOfRun = Callable[[dict[str, Any] | None], dict[str, Any]]
"""From a dataset's stored options, or None if it is new, to those that it is to have."""

_Edits = tuple[dict[str, str | None], dict[str, str]]
"""Of one part: the new id of each game by its id in the files, and the reverse."""


@contextmanager
def open_writer(
    out: object, options: OptionsOfRun | None, overwrite: bool = False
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
            if not writer.transaction.is_committing:
                with suppress(DatasetError):
                    confirm()
                    folder.clear(STAGING)
            raise


class Writer:
    def __init__(
        self,
        folder: Folder,
        confirm: Callable[[], None],
        options: OptionsOfRun | None,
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
            manifest = empty_manifest(options(None), stored.next_part if stored else 1)
        else:
            if options is not None:
                stored.options = options(stored.options)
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
        manifest.next_part = max(manifest.next_part, claim.number_after(sizes))

        self.transaction = Transaction(folder, manifest, confirm)
        self.is_replacing = overwrite and bool(sizes)
        """An old dataset stays whole, and nothing is published, until the run has ended."""

        if self.is_replacing:
            self.transaction.dropped += sizes
        self._is_unborn = stored is None and not sizes
        self._staged: dict[int, dict[str, Part]] = {}  # the parts that are not published yet
        self._staged_refusals: dict[int, StagedRefusals | None] = {}
        self._edits: dict[int, _Edits] = {}  # by part
        self._file = LedgerFile(folder, self._prepare)
        self.ledger = self._file.ledger
        if self._file.was_damaged and not overwrite:
            self.notes.append(f"{LEDGER} was damaged, and has been rebuilt from the parts")

    @property
    def manifest(self) -> Manifest:
        return self.transaction.manifest

    @property
    def staging(self) -> Staging:
        view = None if self.is_replacing else self._file.view()
        return Staging.of(self.folder, self.manifest, view)

    def use_workers(self, map_: Map) -> None:
        """Have them write the files that a commit needs."""
        self.transaction.map = map_

    def commit(self, entries: list[Entry], staged: StagedPart | None) -> Changes:
        assert self.manifest.format_version == FORMAT_VERSION, "it must be upgraded first"
        files, written_ids, digests, refusals = staged or StagedPart({}, [], [])
        number = self.transaction.new_number()
        changes = self.ledger.record(entries, number, digests, written_ids)
        self._staged[number], self._staged_refusals[number] = files, refusals
        edits = [
            (number, written, final)
            for written, final in zip(written_ids, changes.ids, strict=True)
            if written and written != final
        ]
        self._note_edits([*edits, *changes.edits])
        waiting = len(self._staged)
        is_due = waiting > len(self.manifest.parts["games"]) // _PARTS_PER_DELAY
        # Replacements all over the dataset are gathered, or each batch would write it all again.
        is_cheap = len(self._edits.keys() - self._staged.keys()) <= 2 * waiting
        if is_due and is_cheap and not self.is_replacing:
            self._publish()
            if not self._is_unborn:
                self._file.save()
        return changes

    def publish_rearranged(self) -> None:
        """Commit a transaction whose rows have moved between parts, unknown to the ledger."""
        if self.transaction.added or self.transaction.dropped:
            self.transaction.commit()
            catch_up(self.ledger, self.folder, self.manifest)
            self.ledger.start_run(self.manifest.next_part)
            self._file.save()

    def finish(self) -> None:
        self.ledger.forget_vanished_members()
        self._publish(is_last=True)
        self.ledger.finish_run()
        self._file.finish()
        if not self.transaction.has_committed and self.manifest.format_version == FORMAT_VERSION:
            write_card(self.folder, self.manifest)  # a stop may have come before the last one
        self.folder.clear(STAGING)

    def close(self) -> None:
        self._file.close()

    def _prepare(self, ledger: Ledger) -> None:
        is_old = self.manifest.format_version < FORMAT_VERSION
        if self.is_replacing or self._is_unborn or is_old:
            ledger.reset()
        if is_old:  # it is indexed once it has been upgraded
            return
        catch_up(ledger, self.folder, self.manifest)
        if not self.is_replacing:  # or else the file still serves the old dataset
            ledger.commit()
        ledger.start_run(self.manifest.next_part)

    def _note_edits(self, edits: list[tuple[int, str, str | None]]) -> None:
        """A game may be renamed in one batch, and replaced in a later one."""
        of_parts = [self._edits.setdefault(part, ({}, {})) for part, _, _ in edits]
        # All at once, since one game may take over the id that another gives up.
        firsts = [each[1].pop(old, old) for each, (_, old, _) in zip(of_parts, edits, strict=True)]
        for (new_ids, first_ids), first, (*_, new) in zip(of_parts, firsts, edits, strict=True):
            new_ids[first] = new
            if new is not None:
                first_ids[new] = first

    def _publish(self, is_last: bool = False) -> None:
        transaction = self.transaction
        self._apply_edits()
        self._rewrite_errors()
        if not (transaction.added or transaction.dropped or (is_last and self._is_unborn)):
            return
        if self._is_unborn:  # so that no part is ever there without a manifest
            first = self.manifest.without_parts()
            first.next_part = 1
            write_manifest(self.folder, first)
            self._is_unborn = False
        dropped = transaction.dropped
        mark_indexed(self.ledger, self.manifest, transaction.commit(), dropped)

    def _apply_edits(self) -> None:
        """Add the staged parts. One that is published already gets a new number if it changes."""
        transaction, parts = self.transaction, self._staged
        jobs, superseded = {}, []
        for number, (new_ids, _) in sorted(self._edits.items()):
            if number in parts:
                files = parts[number]
                superseded += [file.path for file in files.values()]
            else:
                name = transaction.name_of("games", number)
                assert name is not None
                files = self.manifest.files_of(name)
                transaction.drop_part(name)
                self.ledger.games.renumber(number, number := transaction.new_number())
            parts[number] = {}
            if list(new_ids.values()).count(None) < files["games"].rows:
                jobs[number] = (files, new_ids)
        changed = transaction.map(transaction.staging.change_games, list(jobs.values()))
        parts.update(zip(jobs, changed, strict=True))
        self.folder.remove(superseded)
        for number, files in parts.items():
            transaction.add(number, files)
        self._staged, self._edits = {}, {}

    def _rewrite_errors(self) -> None:
        transaction, refusals = self.transaction, self.ledger.refusals
        jobs = {}
        for part in sorted(refusals.changed_parts):
            if name := transaction.name_of("errors", part):
                transaction.drop("errors", name)
            refusals.renumber(part, number := transaction.new_number())
            rows, staged = refusals.rows_of(number), self._staged_refusals.get(part)
            if staged and staged.rows == rows:
                transaction.add(number, {"errors": staged.file})
            elif rows:
                jobs[number] = ("errors", rows)
        files = transaction.map(transaction.staging.write_rows, list(jobs.values()))
        for number, file in zip(jobs, files, strict=True):
            transaction.add(number, {"errors": file})
        refusals.changed_parts.clear()
        self._staged_refusals.clear()


def _stored_manifest(folder: Folder, may_be_lost: bool) -> Manifest | None:
    try:
        return recover_manifest(folder)
    except NoManifestError:
        if may_be_lost:
            return None
        raise
