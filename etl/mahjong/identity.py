"""What tells a game from others, and its copies from each other."""

from typing import NamedTuple

LOG_FORMATS = ("mjlog", "tenhou_json", "mjai")
"""The one that says most comes first, and is the one to keep."""


class Identity(NamedTuple):
    game_id: str
    fingerprint: str
    opening: str  # a hash of the first round, which a cut-off copy shares with a whole one
    source: str
    complete: bool
    rounds: int
    # Unlike `fingerprint` and `opening`, these two are the same in every format.
    play_id: str = ""
    play_opening: str = ""
    log_format: str = LOG_FORMATS[0]
