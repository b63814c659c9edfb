"""Reading every part of a dataset against its manifest."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from etl.fs.folder import Folder
from etl.store.files.parts import DamagedPartError, read_part, verify_part
from etl.store.manifest import (
    MANIFEST,
    Manifest,
    Part,
    recover_manifest,
    stale_copies,
)
from etl.store.write import claim

_PARTS_AT_ONCE = 8


def check_dataset(folder: Folder) -> dict[str, Any]:
    """What `mjlog-etl check --json` prints. It writes nothing, and takes no lock."""
    manifest = recover_manifest(folder)
    problems = dict.fromkeys(stale_copies(folder, manifest), "it is missing, damaged or older")
    problems |= damaged_parts(folder, manifest)
    _, unknown = claim.sort_unlisted(folder, manifest, claim.parts_in(folder))
    problems |= dict.fromkeys(unknown, f"{MANIFEST} does not list it")
    return {
        "ok": not problems,
        "format_version": manifest.format_version,
        "checksums": manifest.format_version > 1,
        "files": sum(map(len, manifest.parts.values())),
        "problems": [{"file": path, "problem": cause} for path, cause in problems.items()],
    }


def damaged_parts(folder: Folder, manifest: Manifest) -> dict[str, str]:
    """What is wrong with each listed file that is not as it was written, by path."""

    def fault_of(table: str, part: Part) -> str | None:
        try:
            if part.checksum is None:
                read_part(folder, table, part, manifest.columns[table])
            else:
                verify_part(folder, table, part)
        except DamagedPartError as error:
            return error.cause
        return None

    files = [(table, part) for table in manifest.parts for part in manifest.parts_of(table)]
    with ThreadPoolExecutor(_PARTS_AT_ONCE) as pool:
        faults = pool.map(lambda file: fault_of(*file), files)
        return {part.path: fault for (_, part), fault in zip(files, faults, strict=True) if fault}
