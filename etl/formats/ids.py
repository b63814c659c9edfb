"""The sites' ids of games. They stand in file names: an mjlog holds neither an id nor a time."""

import re
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import NamedTuple

from etl.mahjong.sites import JAPAN as JAPAN

_ID = re.compile(
    r"(?<!\d)(\d{10})gm-([0-9a-f]{4})-(\d{4,5})-(x[0-9a-f]{12}|[0-9a-f]{8})(?![0-9a-f])",
    re.IGNORECASE | re.ASCII,
)
MAJSOUL_ID = re.compile(r"(?<!\d)(\d{6})-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.ASCII)
_OBFUSCATION_KEYS = (
    *(22136, 52719, 55146, 42104, 59591, 46934, 9248, 28891, 49597, 52974, 62844, 4015),
    *(18311, 50730, 43056, 17939, 64838, 38145, 27008, 39128, 35652, 63407, 65535, 23473),
    *(35164, 55230, 27536, 4386, 64920, 29075, 42617, 17294, 18868, 2081),
)


class LogId(NamedTuple):
    text: str
    lobby: int
    started_at: datetime | None  # None if the digits are no date

    @property
    def rule_bits(self) -> int:
        return int(self.text[13:17], 16)


@lru_cache(maxsize=64)  # the filters ask, and then the reader
def find_log_id(name: str) -> LogId | None:
    """The id in a file name, in its plain form."""
    match = _ID.search(name)
    if match is None:
        return None
    hour, type_, lobby, tail = (part.lower() for part in match.groups())
    if tail.startswith("x"):
        tail = _deobfuscate(hour, tail)
    return LogId(f"{hour}gm-{type_}-{lobby}-{tail}", int(lobby), _time_of(hour))


def majsoul_date(name: str) -> date | None:
    """The day in the Mahjong Soul id that a name holds."""
    match = MAJSOUL_ID.search(name)
    start = _time_of(f"20{match[1]}12") if match else None
    return start.date() if start else None


def _time_of(hour: str) -> datetime | None:
    try:
        parts = (int(hour[:4]), int(hour[4:6]), int(hour[6:8]), int(hour[8:]))
        return datetime(*parts, tzinfo=JAPAN).astimezone(UTC) if 2000 <= parts[0] < 2200 else None
    except ValueError:
        return None


def _deobfuscate(hour: str, tail: str) -> str:
    a, b, c = (int(tail[at : at + 4], 16) for at in (1, 5, 9))
    index = 0 if hour < "2010041111" else (3_000_000 + int(hour[4:])) % (33 - int(hour[-1]))
    first, second = _OBFUSCATION_KEYS[index : index + 2]
    return f"{a ^ b ^ first:04x}{b ^ c ^ first ^ second:04x}"
