"""`_manifest.json`, the truth about a dataset: its options, its columns and its parts.

Each manifest is written twice, the backup first. So the backup is never the older of the two,
and it stands in for a manifest that was lost, damaged, or put back from an earlier day.
"""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from xxhash import xxh3_64_hexdigest

from etl.errors import DatasetError
from etl.fs.folder import Folder, folder_of
from etl.store.columns import columns_in_version
from etl.store.summary import Summary, passes, probes_of
from etl.tables.names import TABLE_NAMES

FORMAT_VERSION = 3
MANIFEST, BACKUP = "_manifest.json", "_manifest.backup"
FORMATS = ("parquet", "csv")

_WRITTEN_BY = "mjlog-etl"
_START = b"{\n"
_PART_NAME = re.compile(r"part-(\d{6,})(-[0-9a-f]+)?\.(parquet|csv)")


class Checksum(NamedTuple):
    """Of one file. `checksums.py` says what its tail is."""

    size: int
    whole: str
    tail_size: int = 0
    tail: str = ""


class Part(NamedTuple):
    """One file of one table."""

    path: str  # within the dataset
    rows: int
    checksum: Checksum | None  # format 1 has none
    summary: dict[str, Any] | None = None  # from format 3 on, in `games` and `errors`


class NoManifestError(DatasetError):
    """The manifest is missing or damaged."""


@dataclass
class Manifest:
    options: dict[str, Any]  # format, tables and filters
    columns: dict[str, list[str]]  # by table; every part has exactly these
    parts: dict[str, dict[str, int]]
    """By table, the rows of each file. Files of one name hold the same games, `errors` apart."""

    checksums: dict[str, Any] = field(default_factory=dict)  # by path
    format_version: int = FORMAT_VERSION
    next_part: int = 1  # grows with every commit, so that no name is ever used twice
    summaries: dict[str, dict[str, Any]] = field(default_factory=dict)  # by path

    def part(self, table: str, name: str) -> Part:
        path = f"{table}/{name}"
        checksum = Checksum(*self.checksums[path]) if self.format_version > 1 else None
        return Part(path, self.parts[table][name], checksum, self.summaries.get(path))

    def add(self, table: str, name: str, part: Part) -> None:
        self.parts[table][name] = part.rows
        if part.checksum is not None:
            self.checksums[f"{table}/{name}"] = part.checksum
        if part.summary is not None:
            self.summaries[f"{table}/{name}"] = part.summary

    def remove(self, table: str, name: str) -> None:
        del self.parts[table][name]
        self.checksums.pop(f"{table}/{name}", None)
        self.summaries.pop(f"{table}/{name}", None)

    def without_parts(self) -> "Manifest":
        return replace(self, parts={table: {} for table in self.parts}, checksums={}, summaries={})

    def summary(self, name: str) -> Summary | None:
        """Of the games in the files of this name. An older dataset has none."""
        fields = self.summaries.get(f"games/{name}")
        return None if fields is None else Summary(**fields)

    def refusals(self, name: str) -> dict[str, int] | None:
        """The rows of a part of `errors`, counted by code. An older dataset has no counts."""
        return self.summaries.get(f"errors/{name}")

    def parts_that_may_hold(self, ids: Iterable[str]) -> list[str]:
        """The names of the parts that may have a game with one of these ids or fingerprints."""
        probes = [tuple(probes_of(id_)) for id_ in ids]

        def may_hold(name: str) -> bool:
            fields = self.summaries.get(f"games/{name}")
            return fields is None or any(passes(fields["id_filter"], each) for each in probes)

        return list(filter(may_hold, self.filled("games")))

    def parts_of(self, table: str) -> list[Part]:
        return [self.part(table, name) for name in self.parts[table]]

    def files_of(self, name: str) -> dict[str, Part]:
        """By table, the files that hold one part's games. A table with no row for them has none."""
        tables = (table for table, names in self.parts.items() if name in names)
        return {table: self.part(table, name) for table in tables if table != "errors"}

    def filled(self, table: str) -> dict[str, int]:
        """The files of a table that hold rows."""
        return {name: rows for name, rows in self.parts[table].items() if rows}


def empty_manifest(options: dict[str, Any], next_part: int = 1) -> Manifest:
    """That of a new dataset, with every column of this release."""
    columns = columns_in_version(options["tables"], FORMAT_VERSION)
    return Manifest(options, columns, {table: {} for table in columns}, next_part=next_part)


def number_of(name: str) -> int | None:
    """The number in a part's name, or None if the file is no part."""
    match = _PART_NAME.fullmatch(name)
    return int(match[1]) if match else None


def is_dataset(path: object) -> bool:
    folder = folder_of(path)
    if folder.is_local:  # which is asked of every input, and needs no pyarrow
        return any(os.path.isfile(folder.where(name)) for name in (MANIFEST, BACKUP))
    return folder.info(MANIFEST) is not None


def read_manifest(dataset: object) -> Manifest:
    """What a reader goes by. Raises DatasetError, and says what to do, if there is none."""
    folder = folder_of(dataset)
    try:
        text = folder.read(MANIFEST)
        try:
            manifest = _parse(text, folder)
        except ValueError:  # a bucket may replace an object between two requests of one read
            text = folder.read(MANIFEST)
            manifest = _parse(text, folder)
    except (FileNotFoundError, NotADirectoryError):
        raise _missing(folder) from None
    except (OSError, ValueError) as error:
        raise NoManifestError(
            f"{folder.where(MANIFEST)} cannot be read as a manifest of mjlog-etl: {error}. "
            f"If it was one, {repair_command(folder)} restores it."
        ) from None
    with suppress(OSError, ValueError):
        if (other := folder.read(BACKUP)) != text:
            return max(manifest, _parse(other, folder), key=lambda each: each.next_part)
    return manifest


def recover_manifest(folder: Folder) -> Manifest:
    """What a writer goes by: the manifest, or else its backup."""
    try:
        return read_manifest(folder)
    except NoManifestError:
        with suppress(OSError, ValueError):
            return _parse(folder.read(BACKUP), folder)
        raise


def stale_copies(folder: Folder, manifest: Manifest) -> list[str]:
    """Which of the manifest and its backup are missing, damaged or older."""

    def is_current(name: str) -> bool:
        try:
            text = folder.read(name)
            if _is_as_written(text):
                return f'\n"next_part": {manifest.next_part},\n'.encode() in text
            return _parse(text, folder).next_part == manifest.next_part
        except FileNotFoundError:
            return name == BACKUP and manifest.format_version == 1  # the first release wrote none
        except (OSError, ValueError):
            return False

    return [name for name in (MANIFEST, BACKUP) if not is_current(name)]


def write_manifest(folder: Folder, manifest: Manifest) -> None:
    text = text_of(manifest)
    folder.replace(BACKUP, text)
    folder.replace(MANIFEST, text)


def text_of(manifest: Manifest) -> bytes:
    fields = {
        "written_by": _WRITTEN_BY,
        "format_version": manifest.format_version,
        "options": manifest.options,
        "next_part": manifest.next_part,
        "parts": manifest.parts,
    }
    if manifest.format_version > 1:
        fields |= {"columns": manifest.columns, "checksums": manifest.checksums}
    if manifest.format_version > 2:
        fields["summaries"] = manifest.summaries
    lines = _lines_of(fields).encode()
    return b"".join([_START, lines, _end_after(lines)])


def repair_command(folder: Folder) -> str:
    return f"`mjlog-etl check {folder} --repair`"


def _lines_of(fields: dict[str, Any]) -> str:
    return ",\n".join(f'"{name}": {json.dumps(value)}' for name, value in fields.items())


def _end_after(lines: bytes | memoryview) -> bytes:
    return f',\n"checksum": "{xxh3_64_hexdigest(lines)}"\n}}\n'.encode()


def _is_as_written(text: bytes) -> bool:
    """The quick check. It also fails for a sound manifest with other line ends or indents."""
    lines = memoryview(text)[len(_START) : -len(_end_after(b""))]
    return text.startswith(_START) and text.endswith(_end_after(lines))


def _parse(text: bytes, folder: Folder) -> Manifest:
    """Raises ValueError if it is damaged."""
    try:
        fields = json.loads(text)
        if fields["written_by"] != _WRITTEN_BY:
            raise ValueError("another program wrote it")
        version = fields["format_version"]
        if version > FORMAT_VERSION:
            raise DatasetError(
                f"{folder} has format version {version}, and this mjlog-etl reads up to "
                f"{FORMAT_VERSION}. Upgrade mjlog-etl. If no newer release wrote it, delete its "
                f"{MANIFEST} and run {repair_command(folder)}."
            )
        if (version != 1 or "next_part" in fields) and not _is_as_written(text):
            claimed = fields.pop("checksum")
            if claimed != xxh3_64_hexdigest(_lines_of(fields).encode()):
                raise ValueError("it differs from its own checksum")
        return _manifest_of(fields, version)
    except KeyError as error:
        raise ValueError(f"it lacks {error}") from None
    except (TypeError, AttributeError, RecursionError):
        raise ValueError("it does not have the form of one") from None


def _manifest_of(fields: dict[str, Any], version: int) -> Manifest:
    options, parts = dict(fields["options"]), dict(fields["parts"])
    if options["format"] not in FORMATS:
        raise ValueError("its format is unknown")
    if set(parts) != set(options["tables"]) or not {"games", "errors"} <= set(parts) <= {
        *TABLE_NAMES
    }:
        raise ValueError("its tables are not ours")
    numbers = [number_of(name) for name in set().union(*parts.values())]
    if None in numbers:
        raise ValueError("it lists a file that is no part")
    if version > 1:
        columns, checksums = fields["columns"], fields["checksums"]
        summaries = fields["summaries"] if version > 2 else {}
        return Manifest(options, columns, parts, checksums, version, fields["next_part"], summaries)
    next_part = fields.get("next_part", max(filter(None, numbers), default=0) + 1)
    return Manifest(options, columns_in_version(parts, 1), parts, {}, 1, next_part)


def _missing(folder: Folder) -> NoManifestError:
    if BACKUP in folder.entries() or any(map(number_of, folder.sizes("games"))):
        return NoManifestError(
            f"{folder} has lost its {MANIFEST}. {repair_command(folder)} restores it."
        )
    why = f"it has no {MANIFEST}" if folder.exists() else "there is no such folder"
    return NoManifestError(
        f"{folder} is not a dataset: {why}. `mjlog-etl convert LOGS -o FOLDER` makes one."
    )
