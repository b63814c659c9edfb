"""Reading every part of a dataset against its manifest."""

from typing import Any

from etl.fs.folder import STAGING, Folder
from etl.fs.lock import is_locked
from etl.parallel import cores, on_threads
from etl.progress import with_progress
from etl.store.files.parts import DamagedPartError, read_part, verify_part
from etl.store.manifest import MANIFEST, Manifest, Part, recover_manifest, stale_copies
from etl.store.write import claim
from etl.store.write.transaction import is_between_manifests, orphans_of_a_stop

LEFT_BY_A_STOP = "a run was stopped in its commit, and left it"

_FILES_AT_ONCE = 8  # at least, since a disk or a bucket may be slower than the hashing


def check_dataset(folder: Folder) -> dict[str, Any]:
    """What `mjlog-etl check --json` prints. It writes nothing, and stops no writer."""
    manifest = recover_manifest(folder)
    problems = damaged_parts(folder, manifest)
    while True:  # until no commit has come between the manifest and the listing
        present = recover_manifest(folder)
        loose = _loose_ends(folder, present)
        is_writing = _is_being_written(folder)
        if is_writing or not loose or recover_manifest(folder).next_part == present.next_part:
            break
    replaced = claim.unlisted(present, problems)
    problems = {path: cause for path, cause in problems.items() if path not in replaced}
    problems |= {} if is_writing else loose
    return {
        "ok": not problems,
        "format_version": manifest.format_version,
        "checksums": manifest.format_version > 1,
        "files": sum(map(len, manifest.parts.values())),
        "writing": is_writing,
        "problems": [{"file": path, "problem": cause} for path, cause in problems.items()],
    }


def _is_being_written(folder: Folder) -> bool:
    """Trying the lock touches its file, so that waits for another sign of a run."""
    return (not folder.is_local or STAGING in folder.entries()) and is_locked(folder)


def _loose_ends(folder: Folder, manifest: Manifest) -> dict[str, str]:
    """Old copies of the manifest, and files that other tools would read though it omits them."""
    orphans = orphans_of_a_stop(folder)
    behind = "it is missing, damaged or older"
    if is_between_manifests(folder):
        behind = f"{LEFT_BY_A_STOP} one step behind"
    problems = dict.fromkeys(stale_copies(folder, manifest), behind)
    for path in claim.unlisted(manifest, claim.files_in_tables(folder)):
        is_orphan = path in orphans
        problems[path] = (
            f"{LEFT_BY_A_STOP} unlisted" if is_orphan else f"{MANIFEST} does not list it"
        )
    return problems


def damaged_parts(folder: Folder, manifest: Manifest) -> dict[str, str]:
    """What is wrong with each listed file that is not as it was written, by path.

    Raises DatasetError if the system fails to read one, which says nothing about the file.
    """

    def fault_of(file: tuple[str, Part]) -> str | None:
        table, part = file
        try:
            if part.checksum is None:
                read_part(folder, table, part, manifest.columns[table])
            else:
                verify_part(folder, table, part)
        except DamagedPartError as error:
            return error.cause
        return None

    files = [(table, part) for table in manifest.parts for part in manifest.parts_of(table)]
    faults = on_threads(fault_of, files, max(cores(), _FILES_AT_ONCE))
    faults = with_progress(faults, len(files), "checking", "file")
    return {part.path: fault for (_, part), fault in zip(files, faults, strict=True) if fault}
