"""What a dataset holds, in figures."""

from collections import Counter
from typing import Any

from etl.fs.folder import Folder
from etl.store.files.parts import read_table
from etl.store.manifest import FORMAT_VERSION, Manifest, read_manifest
from etl.store.summary import GameKind, summarize
from etl.store.write import claim

_SMALL_PART_GAMES = 250
_SMALL_PARTS_WORTH_MERGING = 10


def overview_of(folder: Folder) -> dict[str, Any]:
    """Raises DatasetError if a part is lost or cut."""
    manifest, sizes = read_manifest(folder), claim.parts_in(folder)
    claim.require_listed_parts(folder, manifest, sizes)
    games: Counter[GameKind] = Counter()
    refusals: Counter[str] = Counter()
    for name in manifest.filled("games"):
        summary = manifest.summary(name) or summarize(read_table(folder, manifest, "games", name))
        games.update(summary.counts())
    for name in manifest.filled("errors"):
        refusals.update(
            manifest.refusals(name)
            or read_table(folder, manifest, "errors", name)["code"].to_pylist()
        )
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
        "games": [kind._asdict() | {"games": count} for kind, count in games.most_common()],
        "refusals": dict(refusals.most_common()),
        "parts": len(manifest.filled("games")),
        "upgrade_would": _gains_of_upgrade(manifest),
    }


def _gains_of_upgrade(manifest: Manifest) -> list[str]:
    gains = []
    if manifest.format_version < FORMAT_VERSION:
        gains.append(f"bring it to format version {FORMAT_VERSION}, which any reader gets right")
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
