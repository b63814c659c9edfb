"""Paths that a user gives, and the files that are saved to them. No input is written over."""

import gzip
import os
import secrets
import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

from etl.errors import UsageError
from etl.fs.remote import address_of

_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6, 1, 1, 2, 2, 3)  # seconds


def path_text(given: object) -> str:
    """The path as it was spelled, but with `~` expanded."""
    text = os.fspath(given) if isinstance(given, os.PathLike) else given
    if not isinstance(text, str):
        raise UsageError(f"A path is a str or a Path, not {type(given).__name__}.")
    if "\0" in text:
        raise UsageError(f"No path has a null character, as {text[:60]!r} does.")
    return os.path.expanduser(text)


def user_path(given: object) -> Path:
    """A path on this machine. Raises UsageError for an address such as `s3://bucket/name`."""
    if address := address_of(given):
        raise UsageError(f"{address}: this needs a path on this machine, not a bucket.")
    return Path(path_text(given))


def patiently(change: Callable[..., object], *paths: Path) -> None:
    """Replace or remove a file. Windows refuses while a reader or a virus scanner has it open."""
    for pause in _PAUSES:
        try:
            change(*paths)
            return
        except PermissionError:
            time.sleep(pause)
    change(*paths)


def protect_inputs(target: Path, inputs: Iterable[str | Path]) -> None:
    """Raises UsageError if replacing this file or folder would destroy an input, or part of one."""
    input_guard(inputs)(target)


def input_guard(inputs: Iterable[str | Path]) -> Callable[[Path], None]:
    """`protect_inputs`, for many targets.

    Files are compared by what they are, so no link or other spelling of a path gets past it.
    """
    given = {_identity(Path(path)): path for path in inputs if os.path.exists(path)}

    def protect(target: Path) -> None:
        if target.is_dir():
            at_risk = [p for p in given.values() if _identity(target) in _with_folders(Path(p))]
        else:
            places = _with_folders(target) if target.exists() else []
            at_risk = [given[place] for place in places if place in given]
        if at_risk:
            raise UsageError(
                f"Writing to {target} would destroy the input {at_risk[0]}, or part of it. "
                "Choose another place for the output."
            )

    return protect


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _with_folders(path: Path) -> list[tuple[int, int]]:
    """Its identity, and those of the folders that it lies in. Both ends of a link count."""
    entry = path.parent.resolve() / path.name if path.is_symlink() else path.resolve()
    return [_identity(place) for place in (path, *entry.parents, *path.resolve().parents)]


def holds(path: Path, data: bytes, compress: bool = False) -> bool:
    """Whether the file is what `write_whole` makes of this data, by whichever build of zlib."""
    try:
        with (gzip.open if compress else open)(path, "rb") as file:
            return bool(file.read(len(data) + 1) == data)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False


def write_whole(path: Path, data: bytes, compress: bool = False, overwrite: bool = False) -> None:
    """The file appears whole or not at all, and the same data gives the same bytes.

    Raises UsageError if it is there with other content, unless `overwrite`.
    """
    if not overwrite and path.exists():
        if holds(path, data, compress):
            return
        raise UsageError(f"{path} exists and holds something else. Choose another folder.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        draft.write_bytes(gzip.compress(data, 6, mtime=0) if compress else data)
        patiently(os.replace, draft, path)
    finally:
        draft.unlink(missing_ok=True)


def output_path(given: object, starts_with: bytes, what: str) -> Path:
    """Where one named output may be saved. A slip must not cost a log, a model or a table.

    So it replaces only an earlier output of its kind, which is known by how it starts.
    """
    path = user_path(given)
    if path.is_dir() or not path.parent.is_dir():
        why = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise UsageError(f"{path} cannot be written: {why}.")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(starts_with)).lower() not in (b"", starts_with.lower()):
                raise UsageError(f"{path} exists and is not {what}. Choose another name.")
    return path


def page_path(given: object) -> Path:
    path = output_path(given, b"<!doctype html", "HTML")
    if path.suffix.lower() not in ("", ".html", ".htm"):
        raise UsageError(f"{path}: a page is HTML, so name it .html; a browser can print it.")
    return path


def save_page(given: object, html: str) -> None:
    try:
        page_path(given).write_bytes(html.encode("utf-8", "replace"))
    except OSError as error:
        raise UsageError(f"{given} cannot be written: {error.strerror}.") from None
