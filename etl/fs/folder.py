"""A dataset's files, on a disk or in a bucket. Names are relative, with `/` on every system."""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from etl.fs.paths import patiently, user_path
from etl.fs.remote import Address, address_of

STAGING = "_staging"

_REQUESTS_AT_ONCE = 16


@dataclass(frozen=True)
class Disk:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def where(self, name: str) -> str:
        return str(self.path / name)

    def exists(self) -> bool:
        return self.path.exists()

    def entries(self) -> set[str]:
        """The names of the files and folders at the top."""
        return set(os.listdir(self.path)) if self.path.is_dir() else set()

    def sizes(self, inner: str) -> dict[str, int]:
        """The files in one of its folders."""
        sizes = {}
        with (
            suppress(FileNotFoundError, NotADirectoryError),
            os.scandir(self.path / inner) as found,
        ):
            for entry in found:
                with suppress(FileNotFoundError):
                    if entry.is_file():
                        sizes[entry.name] = entry.stat().st_size
        return sizes

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    def with_file(self, name: str, use: Callable[[Any], Any]) -> Any:
        """Call `use` with the file, opened by pyarrow for reading at any offset."""
        import pyarrow as pa

        with pa.OSFile(os.path.join(self.path, name)) as file:
            return use(file)

    def write(self, name: str, data: Any, durably: bool = True) -> None:
        with open(self.path / name, "wb") as file:
            file.write(data)
            if durably:
                file.flush()
                os.fsync(file.fileno())

    def replace(self, name: str, data: Any) -> None:
        """Readers see the old file or the new one, never a mixture."""
        draft = f"{STAGING}/{name}"
        self.make(STAGING)
        self.write(draft, data)
        patiently(os.replace, self.path / draft, self.path / name)

    def move(self, old_by_new: Mapping[str, str]) -> None:
        for new, old in old_by_new.items():
            (self.path / new).parent.mkdir(parents=True, exist_ok=True)
            patiently(os.replace, self.path / old, self.path / new)

    def remove(self, names: Iterable[str]) -> None:
        """Remove these files, and the folders that this leaves empty."""
        paths = [self.path / name for name in names]
        for path in paths:
            with suppress(FileNotFoundError):
                patiently(os.unlink, path)
        for inner in {path.parent for path in paths} - {self.path, self.path / STAGING}:
            with suppress(OSError):
                inner.rmdir()

    def make(self, inner: str) -> None:
        (self.path / inner).mkdir(exist_ok=True)

    def clear(self, inner: str) -> None:
        shutil.rmtree(self.path / inner, ignore_errors=True)

    def settle(self) -> None:
        """Make the renames so far outlast a power cut, where the system can."""
        with suppress(OSError):
            descriptor = os.open(self.path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


@dataclass(frozen=True)
class Bucket:
    """The same on object storage, where every write is whole and durable."""

    path: Address

    def __str__(self) -> str:
        return str(self.path)

    def where(self, name: str) -> str:
        return str(self.path / name)

    def exists(self) -> bool:
        return bool(self.entries())

    def entries(self) -> set[str]:
        objects, prefixes = self.path.children()
        return {found.address.name for found in objects} | {prefix.name for prefix in prefixes}

    def sizes(self, inner: str) -> dict[str, int]:
        return {found.address.name: found.size for found in (self.path / inner).children()[0]}

    def read(self, name: str) -> bytes:
        return (self.path / name).read()

    def with_file(self, name: str, use: Callable[[Any], Any]) -> Any:
        address = self.path / name

        def request(store: Any) -> Any:
            with store.open_input_file(address.path) as file:
                return use(file)

        return address.call(request)

    def write(self, name: str, data: Any, durably: bool = True) -> None:
        (self.path / name).write(data)

    def replace(self, name: str, data: Any) -> None:
        self.write(name, data)

    def move(self, old_by_new: Mapping[str, str]) -> None:
        """The store copies each object, so none of its bytes passes through this machine."""

        def copy(new: str) -> None:
            source, target = self.path / old_by_new[new], self.path / new
            source.call(lambda store: store.copy_file(source.path, target.path))

        _for_each(copy, old_by_new)
        self.remove(old_by_new.values())

    def remove(self, names: Iterable[str]) -> None:
        _for_each(lambda name: (self.path / name).delete(), names)

    def make(self, inner: str) -> None:
        pass

    def clear(self, inner: str) -> None:
        address = self.path / inner
        with suppress(FileNotFoundError):
            address.call(lambda store: store.delete_dir(address.path))

    def settle(self) -> None:
        pass


Folder = Disk | Bucket


def folder_of(given: object) -> Folder:
    """The folder at a path or an address that a user gave."""
    if isinstance(given, Folder):
        return given
    address = address_of(given)
    return Disk(user_path(given).absolute()) if address is None else Bucket(address)


def _for_each(request: Callable[[str], None], names: Iterable[str]) -> None:
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        list(pool.map(request, names))
