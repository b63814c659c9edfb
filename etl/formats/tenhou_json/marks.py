"""How Tenhou's JSON is recognised, bare or in the `#json=` addresses of Tenhou's viewer."""

import re
from typing import Any
from urllib.parse import unquote

from etl.errors import LogError
from etl.formats.text import decode, first_value

LOG_KEY = re.compile(rb'"log"\s*:\s*\[\s*\[')
_ADDRESS = re.compile(
    rb"^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[ \t]*\S{0,80}[#&]json=(?=\{|%7[Bb])", re.MULTILINE
)


def has_address(data: bytes) -> bool:
    """Whether any line starts with an address."""
    return b"json=" in data and _ADDRESS.search(data) is not None


def object_in(address: bytes) -> Any:
    """Parameters such as `&ts=0` may follow the object."""
    text = decode(address.partition(b"json=")[2])
    return first_value(text if text.startswith('{"') else unquote(text))[0]


def continues(address: bytes, following: bytes) -> bool:
    """Whether the second address starts with the round that comes after those of the first."""
    try:
        first, second = object_in(address), object_in(following)
        last, next_ = first["log"][-1], second["log"][0]
        (number, honba, _), (next_number, next_honba, _) = last[0], next_[0]
        is_next = (number, honba) < (next_number, next_honba) and next_number <= number + 2
        payments = [deltas for deltas in last[-1][1::2] if deltas]
        ends = map(sum, zip(last[1], *payments, strict=False))
        carries = all(end - start in (0, 1000) for end, start in zip(ends, next_[1], strict=False))
        same_table = all(first.get(key) == second.get(key) for key in ("name", "rule"))
    except (LogError, LookupError, TypeError, ValueError):
        return False
    return is_next and carries and same_table
