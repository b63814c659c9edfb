"""The work of a run, in the order of its inputs. Workers list the large archives, side by side.

What no other process could read where it lies, such as the members of a compressed tar, is
spooled: written to the dataset's staging folder, and removed once it has been converted.
"""

import pickle
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, islice
from typing import Any, NamedTuple, TypeVar

from etl.fs.folder import STAGING, Folder
from etl.pipeline.datasets import StoredPart
from etl.pipeline.workers import Workers
from etl.sources.compression import is_compressed, zstd
from etl.sources.containers import Pipe, list_large
from etl.sources.log import HELD, ArchiveEnd, Held, Item, Listed
from etl.sources.reading import with_bytes

T = TypeVar("T")

PAGE_ITEMS = 1000
_PAGE_BYTES = 16 << 20


class SpoolEnd(NamedTuple):
    """Follows the last item that lies in this file of the staging folder."""

    name: str


Work = Listed | StoredPart | SpoolEnd


class _Spool(NamedTuple):
    """An item is located by its start and its end."""

    folder: Folder
    name: str

    def read(self, locators: Sequence[tuple[int, int]]) -> Iterator[bytes]:
        data = self.folder.read(self.name)
        return (data[start:end] for start, end in locators)


class _Page(NamedTuple):
    """A stretch of an archive's listing. It is kept packed, since there may be thousands."""

    logs: int
    packed: bytes
    spool: str | None

    def listed(self) -> list[Listed]:
        plain = pickle.loads(zstd.decompress(self.packed))
        return [tuple.__new__(Item, each) if type(each) is tuple else each for each in plain]


class Lister(NamedTuple):
    workers: Workers
    folder: Folder  # the dataset
    only_new: Callable[[list[Any]], list[Any]]
    expect: Callable[[int], None]  # hears that there are so many more logs than was thought
    in_reach: bool  # the workers can read the inputs; or else their bytes travel

    def work_in(self, inputs: Iterable[Listed | StoredPart]) -> Iterator[Work]:
        """`inputs` are new ones. Each large one is replaced by the new items in it."""
        here = partial(_pages_of, self.folder, self.in_reach)
        for batch in batched(inputs, PAGE_ITEMS):
            large = {place: each for place, each in enumerate(batch) if _is_large(each)}
            listings = self.workers.map(here, filter(self._can_travel, large.values()))
            start = 0
            for place, item in large.items():
                yield from self._sendable(batch[start:place])
                yield from self._paged(next(listings) if self._can_travel(item) else here(item))
                start = place + 1
            yield from self._sendable(batch[start:])

    def _can_travel(self, item: Any) -> bool:
        return self.in_reach and not isinstance(item.holder, Pipe)

    def _paged(self, pages: list[_Page]) -> Iterator[Work]:
        self.expect(sum(page.logs for page in pages) - 1)
        for page in pages:
            yield from self.only_new(page.listed())
            if page.spool:
                yield SpoolEnd(page.spool)

    def _sendable(self, inputs: list[Any]) -> Iterable[Work]:
        return inputs if self.in_reach else map(_loaded, with_bytes(inputs))


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def _is_large(found: object) -> bool:
    return type(found) is Item and found.is_large


def _loaded(read: tuple[Any, bytes]) -> Work:
    found, stored = read
    if isinstance(found, StoredPart):
        return found.loaded()
    return found._replace(holder=HELD, locator=stored) if isinstance(found, Item) else found


def _pages_of(folder: Folder, in_place: bool, item: Any) -> list[_Page]:
    pages: list[_Page] = []
    listed: list[Listed] = []
    size = 0
    for each in list_large(item, in_place):
        listed.append(each)
        size += each.size if _is_held(each) else 0  # type: ignore[union-attr]
        if len(listed) >= PAGE_ITEMS or size >= _PAGE_BYTES:
            pages.append(_page(folder, listed))
            listed, size = [], 0
    return [*pages, _page(folder, listed)]


def _is_held(found: Listed) -> bool:
    return isinstance(found, Item) and isinstance(found.holder, Held)


def _page(folder: Folder, listed: list[Any]) -> _Page:
    spool, held = None, [place for place, each in enumerate(listed) if _is_held(each)]
    if held:
        spool = _Spool(folder, f"{STAGING}/{uuid.uuid4().hex}.spool")
        contents = (listed[place].locator for place in held)
        packed = [data if is_compressed(data) else zstd.compress(data, 1) for data in contents]
        folder.write(spool.name, b"".join(packed), durably=False)
        bounds = [0, *accumulate(map(len, packed))]
        for place, start, end in zip(held, bounds, bounds[1:], strict=False):
            listed[place] = listed[place]._replace(holder=spool, locator=(start, end))
    plain = [each[:] if type(each) is Item else each for each in listed]
    logs = sum(not isinstance(each, ArchiveEnd) for each in listed)
    return _Page(logs, zstd.compress(pickle.dumps(plain), 1), spool and spool.name)
