"""Other datasets as inputs of a conversion."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from etl.errors import DatasetError
from etl.fs.folder import Folder, folder_of
from etl.sources.folders import DATASET_MARKS
from etl.sources.log import key_of_folder
from etl.sources.scan import Matched, is_stream
from etl.store.manifest import Part, is_dataset, read_manifest

if TYPE_CHECKING:
    import pyarrow as pa


class StoredPart(NamedTuple):
    """The ledger knows it as an archive, whose members are its games."""

    key: str
    stamp: str
    folder: Folder
    format_version: int
    files: Mapping[str, Part]  # by table
    columns: Mapping[str, Sequence[str]]  # of the tables that are to be read
    tables: Mapping[str, "pa.Table"] | None = None

    @property
    def games(self) -> int:
        return self.files["games"].rows

    def loaded(self) -> "StoredPart":
        """With its `tables`. Raises DatasetError, which names the file, if one is damaged."""
        from etl.store.files.parts import read_part
        from etl.tables.schema import schema_of

        def read(table: str, columns: Sequence[str]) -> "pa.Table":
            if table not in self.files:
                return schema_of(table, tuple(columns)).empty_table()
            return read_part(self.folder, table, self.files[table], columns)

        return self._replace(tables=self.tables or {t: read(t, c) for t, c in self.columns.items()})


def is_dataset_input(path: str) -> bool:
    """One that a pattern matched beside logs is passed over, like one that lies in a folder."""
    if isinstance(path, Matched) or is_stream(path) or os.path.isfile(path):
        return False
    # A manifest alone may be another program's.
    return is_dataset(path) and not {"games", *DATASET_MARKS}.isdisjoint(folder_of(path).entries())


def identity_of(folder: Folder) -> str:
    """The same text, however the folder was named."""
    return os.path.realpath(str(folder)) if folder.is_local else str(folder)


def parts_in(dataset: str, with_walls: bool) -> Iterator[StoredPart]:
    from etl.tables.stored_games import SOURCE_TABLES

    whole_name = identity_of(folder_of(dataset))
    manifest, folder = read_manifest(dataset), folder_of(whole_name)
    if lacking := [table for table in SOURCE_TABLES if table not in manifest.parts]:
        raise DatasetError(
            f"{dataset} cannot be an input: it lacks {', '.join(lacking)}, from which its games "
            "are made again. Convert its logs instead."
        )
    tables = [*SOURCE_TABLES, *({"walls"} & manifest.parts.keys() if with_walls else ())]
    columns = {table: manifest.columns[table] for table in tables}
    for name in manifest.filled("games"):
        files = {table: file for table, file in manifest.files_of(name).items() if table in tables}
        checksum = files["games"].checksum
        key, stamp = f"{key_of_folder(whole_name)}/{name}", checksum.whole if checksum else ""
        yield StoredPart(key, stamp, folder, manifest.format_version, files, columns)
