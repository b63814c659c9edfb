"""A folder on a disk or in a bucket. Names are relative to it, with `/` on every system."""

import errno
import os
import posixpath
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from etl.fs import remote
from etl.fs.paths import patiently, user_path

T = TypeVar("T")

STAGING = "_staging"

_REQUESTS_AT_ONCE = 16


class Stored(NamedTuple):
    """A file or an object."""

    name: str
    size: int
    mtime_ns: int  # a listing may give it more finely than `info` does


@dataclass(frozen=True)
class Folder:
    """It holds no connection, so it can be sent to a worker. The empty name is itself.

    Every method raises StoreError if an object store fails or refuses.
    """

    root: str  # an absolute path, or "bucket/prefix"
    scheme: str = ""  # "s3" or "gs", or empty for a disk

    def __str__(self) -> str:
        return f"{self.scheme}://{self.root}" if self.scheme else self.root

    @property
    def is_local(self) -> bool:
        return not self.scheme

    @property
    def path(self) -> Path | str:
        return Path(self.root) if self.is_local else str(self)

    def where(self, name: str) -> str:
        if self.is_local:
            return os.path.join(self.root, *name.split("/")) if name else self.root
        return f"{self}/{name}" if name else str(self)

    def exists(self) -> bool:
        return os.path.exists(self.root) if self.is_local else bool(self.entries())

    def info(self, name: str = "") -> Stored | None:
        """The file of this name, or None if there is none or it is a folder."""
        with self._at(name) as (store, path):
            found = store.get_file_info(path)
        return Stored(name, found.size, found.mtime_ns or 0) if found.is_file else None

    def files(self, inner: str = "") -> list[Stored]:
        """Every file under one of its folders, at any depth, sorted by name."""
        start = len(self._path("").rstrip("/")) + 1
        found = [each for each in self._list(inner, recursive=True) if each.is_file]
        return sorted(Stored(each.path[start:], each.size, each.mtime_ns or 0) for each in found)

    def entries(self) -> set[str]:
        """The names of the files and folders at the top."""
        if self.is_local:
            return set(os.listdir(self.root)) if os.path.isdir(self.root) else set()
        if self.scheme == "gs":  # whose flat listing leaves out prefixes
            return {each.name.partition("/")[0] for each in self.files()}
        return {each.base_name for each in self._list("", recursive=False)}

    def sizes(self, inner: str) -> dict[str, int]:
        """The files in one of its folders."""
        if not self.is_local:
            return {each.base_name: each.size for each in self._list(inner, False) if each.is_file}
        sizes = {}
        with (
            suppress(FileNotFoundError, NotADirectoryError),
            os.scandir(self.where(inner)) as found,
        ):
            for entry in filter(os.DirEntry.is_file, found):
                with suppress(FileNotFoundError):  # a run has just replaced it
                    sizes[entry.name] = entry.stat().st_size
        return sizes

    def read(self, name: str = "", limit: int | None = None) -> bytes:
        """The file, or its first `limit` bytes. Raises FileNotFoundError if there is none."""
        if self.is_local:  # a run that finds nothing new then never imports pyarrow
            with open(self.where(name), "rb") as file:
                return file.read(limit)
        return bytes(self.with_file(name, lambda f: f.read(min(f.size(), limit or f.size()))))

    def open(self, name: str) -> Any:
        """The file, opened by pyarrow for reading at any offset."""
        with self._at(name) as (store, path):
            return store.open_input_file(path)

    def with_file(self, name: str, use: Callable[[Any], T]) -> T:
        """Call `use` with the open file. A store's failures within it are explained too."""
        with self._at(name), self.open(name) as file:
            return use(file)

    def write(self, name: str, data: Any, durably: bool = True) -> None:
        """Bytes or a buffer. In a bucket, the object appears whole or not at all."""
        if self.is_local:
            with open(self.where(name), "wb") as file:
                file.write(data)
                if durably:
                    file.flush()
                    os.fsync(file.fileno())
            return

        def put(name: str) -> None:
            with self._at(name) as (store, path), store.open_output_stream(path, None) as file:
                file.write(data)

        # Closing a stream publishes it, so Ctrl-C between opening and writing would leave an
        # empty object. Only the main thread is interrupted.
        self._for_each(put, [name])

    def replace(self, name: str, data: Any) -> None:
        """Readers see the old file or the new one, never a mixture."""
        if self.is_local:
            self.make(STAGING)
            self.write(f"{STAGING}/{name}", data)
            self.move({name: f"{STAGING}/{name}"})
        else:
            self.write(name, data)

    def move(self, old_by_new: Mapping[str, str]) -> None:
        """Once it returns, the new names outlast a power cut."""

        def move(new: str) -> None:
            if self.is_local:
                self._rename(old_by_new[new], new)
                return
            with self._at(old_by_new[new]) as (store, old):
                store.copy_file(old, self._path(new))  # no byte passes through this machine

        folders = {posixpath.dirname(new) for new in old_by_new}
        made = [inner for inner in folders if self.make(inner)]
        self._for_each(move, old_by_new)
        if self.is_local:
            for inner in sorted(folders | {*map(posixpath.dirname, made)}, reverse=True):
                _fsync_folder(self.where(inner))
        else:
            self.remove(old_by_new.values())

    def discard(self, names: list[str]) -> None:
        """As `remove`, but on a disk all are out of sight before the slow deleting starts."""
        if not self.is_local:
            self.remove(names)
            return
        aside = [f"{STAGING}/{uuid.uuid4().hex}" for _ in names]
        for old, new in zip(names, aside, strict=True):
            with suppress(FileNotFoundError):
                self._rename(old, new)
        self.remove(aside)
        self._remove_empty_folders(names)

    def remove(self, names: Iterable[str]) -> None:
        """Remove these files, and the folders that this leaves empty."""

        def remove(name: str) -> None:
            with suppress(FileNotFoundError):
                if self.is_local:
                    patiently(os.unlink, Path(self.where(name)))
                    return
                with self._at(name) as (store, path):
                    store.delete_file(path)

        self._for_each(remove, names := list(names))
        self._remove_empty_folders(names)

    def make(self, inner: str) -> bool:
        """Whether the folder had to be made. A bucket needs none."""
        is_new = self.is_local and not os.path.isdir(self.where(inner))
        if is_new:
            os.makedirs(self.where(inner), exist_ok=True)
        return is_new

    def clear(self, inner: str) -> None:
        """Remove one of its folders, with all that it holds."""
        if self.is_local:
            shutil.rmtree(self.where(inner), ignore_errors=True)
            return
        self.remove(each.name for each in self.files(inner))
        if self.scheme == "s3":  # pyarrow leaves a marker for a folder that it has emptied
            with suppress(FileNotFoundError), self._at(inner) as (store, path):
                store.delete_dir(path)

    def _rename(self, old: str, new: str) -> None:
        patiently(os.replace, Path(self.where(old)), Path(self.where(new)))

    def _path(self, name: str) -> str:
        root = self.root.replace(os.sep, "/") if self.is_local else self.root
        return posixpath.join(root, name) if name else root

    @contextmanager
    def _at(self, name: str) -> Iterator[tuple[Any, str]]:
        """The `pyarrow.fs` file system, and the file's path in it."""
        try:
            with remote.explained(self.where(name)) if self.scheme else nullcontext():
                yield remote.file_system(self.scheme, self.root), self._path(name)
        except FileNotFoundError:
            raise FileNotFoundError(errno.ENOENT, "No such file", self.where(name)) from None

    def _list(self, inner: str, recursive: bool) -> Any:
        from pyarrow.fs import FileSelector

        with self._at(inner) as (store, path):
            return store.get_file_info(FileSelector(path, True, recursive))

    def _for_each(self, request: Callable[[str], None], names: Iterable[str]) -> None:
        if self.is_local:
            list(map(request, names))
            return
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            list(pool.map(request, names))

    def _remove_empty_folders(self, names: list[str]) -> None:
        for inner in {*map(posixpath.dirname, names)} - {"", STAGING} if self.is_local else ():
            with suppress(OSError):
                os.rmdir(self.where(inner))


def folder_of(given: object) -> Folder:
    """The folder at a path or an address that a user gave."""
    if isinstance(given, Folder):
        return given
    if address := remote.address_of(given):
        scheme, _, root = address.partition("://")
        return Folder(root, scheme)
    return Folder(str(user_path(given).absolute()))


def _fsync_folder(path: str) -> None:
    """Windows cannot open a folder, and some file systems cannot sync one."""
    with suppress(PermissionError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):
                raise
        finally:
            os.close(descriptor)
