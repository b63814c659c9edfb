"""How mjai is recognised without reading it."""

import re
from collections.abc import Iterator

_TYPE_KEY = re.compile(rb'"type"\s*:\s*\Z')
_EVENT = re.compile(rb'"type"\s*:\s*"(?:start_game|start_kyoku|dahai)"')


def is_mjai(data: bytes) -> bool:
    return _EVENT.search(data) is not None


def events_named(name: bytes, data: bytes) -> Iterator[int]:
    """Where the type of each event of this name stands."""
    at, quoted = 0, b'"%b"' % name
    while (at := data.find(quoted, at + 1)) >= 0:
        if key := _TYPE_KEY.search(data, max(at - 64, 0), at):
            yield key.start()
