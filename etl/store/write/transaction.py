"""The next state of a dataset, and the commit that makes it the present one.

New files wait in the staging folder, with the next manifest and a journal that names them and the
files that they replace. All that is written first, so the commit itself only renames:

1. the new files into the table folders
2. the next manifest into the backup's place, which is the moment of the commit
3. a copy of it into the manifest's place
4. the replaced files out of the table folders

A stop at any moment leaves a whole dataset, and the journal tells which files are orphans.
"""

import json
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from etl.fs.folder import STAGING, Folder
from etl.store.card import write_card
from etl.store.manifest import BACKUP, FORMAT_VERSION, MANIFEST, Manifest, Part, number_of, text_of
from etl.store.write.staging import Staging

if TYPE_CHECKING:
    import pyarrow as pa

_JOURNAL = f"{STAGING}/journal.json"
_NEXT_BACKUP, _NEXT_MANIFEST = f"{STAGING}/next-backup.json", f"{STAGING}/next-manifest.json"

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Transaction:
    def __init__(self, folder: Folder, manifest: Manifest, confirm: Callable[[], None]) -> None:
        """`manifest` is changed in place. `confirm` raises if the folder is no longer ours."""
        self.folder, self.manifest = folder, manifest
        self.added: dict[str, Part] = {}  # by their path to be: the files in the staging folder
        self.dropped: list[str] = []
        self.is_committing = self.has_committed = False
        self.map: Map = map
        """Runs the jobs that write files. On workers, they spare this process loading pyarrow."""

        self._confirm = confirm

    @property
    def staging(self) -> Staging:
        return Staging.of(self.folder, self.manifest)

    @property
    def _is_newest_format(self) -> bool:
        """A repair that only lists files, or sets them aside, leaves an older dataset as it is."""
        return self.manifest.format_version == FORMAT_VERSION

    def new_number(self) -> int:
        self.manifest.next_part += 1
        return self.manifest.next_part - 1

    def add(self, number: int, files: Mapping[str, Part]) -> None:
        """Staged files, by table, as one part."""
        # Nothing keeps two machines from writing to one bucket, so there they cannot share a name.
        unique = "" if self.folder.is_local else f"-{uuid.uuid4().hex[:8]}"
        name = f"part-{number:06}{unique}.{self.manifest.options['format']}"
        for table in sorted(files, key="games".__eq__):  # where `games` is, the rest is too
            self.manifest.add(table, name, files[table])
            self.added[f"{table}/{name}"] = files[table]

    def add_rows(self, number: int, tables: Mapping[str, "pa.Table"]) -> None:
        self.add(number, self.staging.write_tables(tables))

    def drop(self, table: str, name: str) -> None:
        self.manifest.remove(table, name)
        if staged := self.added.pop(f"{table}/{name}", None):
            self.folder.remove([staged.path])
        else:
            self.dropped.append(f"{table}/{name}")

    def drop_part(self, name: str) -> None:
        for table in self.manifest.files_of(name):
            self.drop(table, name)

    def files_of(self, name: str) -> dict[str, Part]:
        """As `Manifest.files_of`, with the paths at which they lie now."""
        return {t: self.added.get(f.path, f) for t, f in self.manifest.files_of(name).items()}

    def abandon(self) -> None:
        self.folder.remove(file.path for file in self.added.values())

    def name_of(self, table: str, number: int) -> str | None:
        names = reversed(self.manifest.parts[table])
        return next((name for name in names if number_of(name) == number), None)

    def commit(self) -> list[Part]:
        """Returns the files that are new."""
        folder = self.folder
        self._stand_in_for_empty_tables()
        self.new_number()  # which also marks this manifest as newer than the last
        self._confirm()
        self.is_committing = True
        folder.write(_NEXT_BACKUP, text := text_of(self.manifest))
        folder.write(_NEXT_MANIFEST, text)
        folder.write(_JOURNAL, json.dumps([list(self.added), self.dropped]).encode())
        folder.move({path: file.path for path, file in self.added.items()})
        self._confirm()
        folder.move({BACKUP: _NEXT_BACKUP})
        folder.move({MANIFEST: _NEXT_MANIFEST})
        folder.discard(self.dropped)
        if self._is_newest_format:
            write_card(folder, self.manifest)
        self.is_committing, self.has_committed = False, True
        new = [file._replace(path=path) for path, file in self.added.items()]
        self.added, self.dropped = {}, []
        return new

    def _stand_in_for_empty_tables(self) -> None:
        """A table with no rows has a file with none, so that other tools see its columns."""
        for table, files in self.manifest.parts.items():
            if len(files) > 1 and not files[first := next(iter(files))]:
                self.drop(table, first)
        empty = [table for table, files in self.manifest.parts.items() if not files]
        if empty and self._is_newest_format:
            stand_ins = self.map(self.staging.write_rows, [(table, []) for table in empty])
            self.add(self.new_number(), dict(zip(empty, stand_ins, strict=True)))


def orphans_of_a_stop(folder: Folder) -> set[str]:
    """A stopped writer's new files if it had not committed them, and else the replaced ones."""
    with suppress(FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        added, replaced = json.loads(folder.read(_JOURNAL))
        return set(replaced if _is_committed(folder) else added)
    return set()


def is_between_manifests(folder: Folder) -> bool:
    """Whether a writer has committed, and has not put the second copy of its manifest in place."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return folder.read(_NEXT_MANIFEST) == folder.read(BACKUP)
    return False


def _is_committed(folder: Folder) -> bool:
    try:
        text = folder.read(_NEXT_BACKUP)
    except FileNotFoundError:
        return True
    with suppress(FileNotFoundError):
        return text == folder.read(BACKUP)  # a bucket moves by copying, and then deleting
    return False
