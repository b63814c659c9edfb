"""What a dataset holds, in figures."""

from collections import Counter
from typing import Any

from etl.fs.folder import Folder
from etl.store.columns import columns_in_version
from etl.store.files.parts import read_part
from etl.store.manifest import FORMAT_VERSION, Manifest, read_manifest
from etl.store.write import claim

_SMALL_PART_GAMES = 250
_SMALL_PARTS_WORTH_MERGING = 10
_KIND_OF_GAME = ("num_players", "length", "room")


def overview_of(folder: Folder) -> dict[str, Any]:
    """Raises DatasetError if a part is lost or cut."""
    manifest, sizes = read_manifest(folder), claim.parts_in(folder)
    claim.require_listed_parts(folder, manifest, sizes)

    def tally(table: str, *columns: str) -> list[tuple[tuple[Any, ...], int]]:
        counts: Counter[tuple[Any, ...]] = Counter()
        for part in manifest.parts_of(table):
            rows = read_part(folder, table, part, columns)
            counts.update(zip(*(rows[column].to_pylist() for column in columns), strict=True))
        return counts.most_common()

    options = manifest.options.items()
    return {
        "format_version": manifest.format_version,
        "format": manifest.options["format"],
        "filters": {
            name: value for name, value in options if value and name not in ("format", "tables")
        },
        "tables": {
            table: {
                "rows": sum(files.values()),
                "bytes": sum(sizes[f"{table}/{name}"] for name in files),
            }
            for table, files in manifest.parts.items()
        },
        "games": [
            dict(zip(_KIND_OF_GAME, kind, strict=True), games=count)
            for kind, count in tally("games", *_KIND_OF_GAME)
        ],
        "refusals": {code: count for (code,), count in tally("errors", "code")},
        "parts": len(manifest.filled("games")),
        "upgrade_would": _gains_of_upgrade(manifest),
    }


def _gains_of_upgrade(manifest: Manifest) -> list[str]:
    newest, gains = columns_in_version(manifest.parts, FORMAT_VERSION), []
    if missing := sum(len(newest[t]) - len(names) for t, names in manifest.columns.items()):
        gains.append(f"add {missing} columns")
    if manifest.format_version < FORMAT_VERSION:
        gains += ["add checksums", "let it take Tenhou's JSON and mjai"]
    if gains:
        from etl.tables.stored_games import SOURCE_TABLES

        if not manifest.parts.keys() >= set(SOURCE_TABLES):
            return []  # it cannot be replayed
    small = sum(games <= _SMALL_PART_GAMES for games in manifest.filled("games").values())
    if small >= _SMALL_PARTS_WORTH_MERGING:
        gains.append(f"merge {small:,} small parts, which slow down loading")
    return gains


def format_size(size: float) -> str:
    for unit in ("kB", "MB", "GB"):
        size /= 1000
        if size < 999.95:
            return f"{size:.1f} {unit}"
    return f"{size / 1000:.1f} TB"
