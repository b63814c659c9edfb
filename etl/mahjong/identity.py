"""What tells a game from others, and its copies from each other."""

from typing import NamedTuple

LOG_FORMATS = ("mjlog", "tenhou_json", "mjai")
"""The one that says most comes first, and is the one to keep."""


class Identity(NamedTuple):
    game_id: str
    fingerprint: str
    source: str
    complete: bool
    rounds: int
    # Unlike `fingerprint`, these two are the same in every format.
    play_id: str = ""
    round_hashes: bytes = b""  # eight bytes for each round, which a partial copy shares
    log_format: str = LOG_FORMATS[0]
