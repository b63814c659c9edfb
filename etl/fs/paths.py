"""Paths that a user gives, and the files that are saved to them."""

import gzip
import os
import time
from collections.abc import Callable
from pathlib import Path

from etl.errors import UsageError
from etl.fs.remote import address_of

_DOCTYPE = b"<!doctype html"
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


def write_whole(path: Path, data: bytes, compress: bool) -> None:
    """The file appears whole or not at all, and the same data gives the same bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(gzip.compress(data, 6, mtime=0) if compress else data)
        patiently(os.replace, draft, path)
    finally:
        draft.unlink(missing_ok=True)


def page_path(given: object) -> Path:
    """Where a page may be saved. It replaces nothing but a page: a slip must not cost a log."""
    path = user_path(given)
    if path.is_dir() or not path.parent.is_dir():
        why = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise UsageError(f"{path} cannot be written: {why}.")
    if path.is_file() and path.suffix.lower() not in (".html", ".htm"):
        with path.open("rb") as file:
            if not _DOCTYPE.startswith(file.read(len(_DOCTYPE)).lower()):
                raise UsageError(f"{path} exists and is not HTML. Give the page a name of its own.")
    return path


def save_page(given: object, html: str) -> None:
    try:
        page_path(given).write_bytes(html.encode("utf-8", "replace"))
    except OSError as error:
        raise UsageError(f"{given} cannot be written: {error.strerror}.") from None
