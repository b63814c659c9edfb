"""Reading the items that a listing gave, wherever they lie."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

from etl.sources.containers import list_small, single_log
from etl.sources.log import DAMAGE, Found, Held, InMemory, Item, Listed, Log

_READ_TOGETHER = 500


def read_small(listed: Iterable[Listed]) -> Found:
    """The logs in small items. Most are one log; an archive among them is opened."""
    for found, stored in with_bytes(listed):
        if not isinstance(found, Item):
            yield found
        elif (log := stored if found.is_log else single_log(stored)) is not None:
            yield Log(*found[:4], InMemory(log))
        else:
            yield from read_small(list_small(found, stored))


def with_bytes(listed: Iterable[Listed]) -> Iterator[tuple[Listed, bytes]]:
    """Each item with its stored bytes. One that cannot be read becomes a log that says why."""
    for holder, run in groupby(listed, lambda each: isinstance(each, Item) and each.holder):
        if holder is False:
            yield from ((found, b"") for found in run)
            continue
        together = 1 if isinstance(holder, Held) else _READ_TOGETHER
        while items := list(islice(run, together)):
            yield from _read_together(holder, items)


def _read_together(holder: Any, items: list[Any]) -> Iterator[tuple[Listed, bytes]]:
    done = 0
    while done < len(items):
        try:
            for stored in holder.read([item.locator for item in items[done:]]):
                done += 1
                yield items[done - 1], stored
        except DAMAGE as error:
            done += 1
            yield items[done - 1].place.unreadable(error), b""
