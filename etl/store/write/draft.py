"""The next state of a dataset, and the step that makes it the present one.

New files wait in the staging folder. Publishing writes there their names, the next manifest and
the names of the files that they replace, and moves them into the table folders. Moving that
manifest into the backup's place is the commit. The manifest itself follows, and only then are the
replaced files removed. So a stop at any moment leaves a whole dataset, and the next writer can
tell which files are left over.
"""

import json
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from etl.fs.folder import STAGING, Bucket, Folder
from etl.store.manifest import BACKUP, MANIFEST, Manifest, Part, number_of, text_of
from etl.store.write.staging import Staging

if TYPE_CHECKING:
    import pyarrow as pa

_MOVING = f"{STAGING}/moving.json"
_REPLACED = f"{STAGING}/replaced.json"
_NEXT_MANIFEST = f"{STAGING}/next-manifest.json"


class Draft:
    def __init__(self, folder: Folder, manifest: Manifest, confirm: Callable[[], None]) -> None:
        """`manifest` is changed in place. `confirm` raises if the folder is no longer ours."""
        self.folder, self.manifest = folder, manifest
        self.added: dict[str, Part] = {}  # by their path to be: the files in the staging folder
        self.dropped: list[str] = []
        self.is_publishing = False
        self._confirm = confirm

    def new_number(self) -> int:
        self.manifest.next_part += 1
        return self.manifest.next_part - 1

    def add(self, number: int, files: Mapping[str, Part]) -> None:
        """Staged files, by table, as one part."""
        # Nothing keeps two machines from writing to one bucket, so there they cannot share a name.
        unique = f"-{uuid.uuid4().hex[:8]}" if isinstance(self.folder, Bucket) else ""
        name = f"part-{number:06}{unique}.{self.manifest.options['format']}"
        for table in sorted(files, key="games".__eq__):  # where `games` is, the rest is too
            self.enlist(table, name, files[table])
            self.added[f"{table}/{name}"] = files[table]

    def enlist(self, table: str, name: str, file: Part) -> None:
        self.manifest.add(table, name, file)

    def add_rows(self, number: int, tables: Mapping[str, "pa.Table"]) -> None:
        write = Staging.of(self.folder, self.manifest).write_table
        self.add(number, {table: write(table, rows) for table, rows in tables.items() if len(rows)})

    def unlist(self, table: str, name: str) -> None:
        self.manifest.remove(table, name)

    def drop(self, table: str, name: str) -> None:
        self.unlist(table, name)
        if staged := self.added.pop(f"{table}/{name}", None):
            self.folder.remove([staged.path])
        else:
            self.dropped.append(f"{table}/{name}")

    def name_of(self, table: str, number: int) -> str | None:
        names = reversed(self.manifest.parts[table])
        return next((name for name in names if number_of(name) == number), None)

    def read(self, table: str, name: str) -> "pa.Table":
        from etl.store.files.parts import read_part

        file = self.added.get(f"{table}/{name}") or self.manifest.part(table, name)
        return read_part(self.folder, table, file, self.manifest.columns[table])

    def change_games(self, name: str, new_ids: Mapping[str, str | None]) -> int:
        """Write a part again, with these games renamed or, with None, taken out; and its number."""
        from etl.store.files.parts import change_games

        number, files = self.new_number(), {}
        write = Staging.of(self.folder, self.manifest).write_table
        is_emptied = (
            sum(new is None for new in new_ids.values()) == self.manifest.parts["games"][name]
        )
        for table in self.manifest.files_of(name):
            if not is_emptied and len(rows := change_games(table, self.read(table, name), new_ids)):
                files[table] = write(table, rows)
            self.drop(table, name)
        self.add(number, files)
        return number

    def publish(self) -> list[Part]:
        """Returns the files that are new."""
        self._stand_in_for_empty_tables()
        self.new_number()  # which also marks this manifest as newer than the last
        self._confirm()
        self.is_publishing = True
        self.folder.write(_MOVING, json.dumps(list(self.added)).encode(), durably=False)
        self.folder.write(_NEXT_MANIFEST, text := text_of(self.manifest))
        if self.dropped:
            self.folder.write(_REPLACED, json.dumps(self.dropped).encode(), durably=False)
        self.folder.move({path: file.path for path, file in self.added.items()})
        self._confirm()
        self.folder.move({BACKUP: _NEXT_MANIFEST})
        self.folder.replace(MANIFEST, text)
        if self.dropped:
            self.folder.settle()
            self.folder.remove(self.dropped)
        self.is_publishing = False
        new = [file._replace(path=path) for path, file in self.added.items()]
        self.added, self.dropped = {}, []
        return new

    def _stand_in_for_empty_tables(self) -> None:
        """A table with no rows has a file with none, so that other tools see its columns."""
        from etl.tables.schema import schema_of

        write, stand_ins = Staging.of(self.folder, self.manifest).write_table, {}
        for table, files in self.manifest.parts.items():
            if not files:
                stand_ins[table] = write(table, schema_of(table).empty_table())
            elif len(files) > 1 and not files[first := next(iter(files))]:
                self.drop(table, first)
        if stand_ins:
            self.add(self.new_number(), stand_ins)


def left_by_a_stop(folder: Folder) -> set[str]:
    """A stopped writer's new files if it had not committed them, and else the replaced ones."""
    with suppress(OSError, ValueError, TypeError):
        return set(json.loads(folder.read(_REPLACED if _is_committed(folder) else _MOVING)))
    return set()


def _is_committed(folder: Folder) -> bool:
    try:
        text = folder.read(_NEXT_MANIFEST)
    except FileNotFoundError:
        return True
    with suppress(FileNotFoundError):
        return text == folder.read(BACKUP)  # a bucket moves by copying, and then deleting
    return False


def without_parts(manifest: Manifest) -> Manifest:
    return manifest.without_parts()
