"""Which decisions a caller wants, by name, and the record that tells the replay."""

from collections.abc import Iterable
from typing import Any

from etl.errors import UsageError, unknown_name, whole_number
from etl.jit.records import new
from etl.mahjong.actions import ACTIONS
from etl.ml.data.replay import Wanted

_OFFERS = {
    "riichi": ("riichi",),
    "call": ("chi", "pon", "daiminkan"),
    "kan": ("daiminkan", "ankan", "kakan"),
    "kita": ("kita",),
    "win": ("tsumo", "ron"),
}
KINDS_OF_DECISION = ("discard", *_OFFERS)
LEFT_OUT = ("forced", "preempted", "disconnected")
OF_OPPONENTS = {"opponent_shanten": "shanten", "opponent_waits": "waits", "opponent_hands": "hand"}
HIDDEN = (*OF_OPPONENTS, "wall")

Names = str | Iterable[str]


def wanted_of(kinds: list[str] | None, include: Iterable[str], opponents: bool) -> Wanted:
    wanted: Any = new(Wanted)
    verbs = {verb for kind in kinds or () for verb in _OFFERS.get(kind, ())}
    wanted.discards = kinds is None or "discard" in kinds
    wanted.offering = [kinds is None or action.partition(":")[0] in verbs for action in ACTIONS]
    wanted.opponents = opponents
    for name in include:
        wanted[name] = True
    return wanted  # type: ignore[no-any-return]


def checked_names(option: str, given: Names, known: tuple[str, ...]) -> list[str]:
    if not isinstance(given, Iterable):
        raise UsageError(f"{option} takes names out of {', '.join(known)}; not {given!r}.")
    names = [given] if isinstance(given, str) else list(given)
    for name in names:
        if name not in known:
            raise unknown_name(f"name in {option}", name, known)
    return [name for name in known if name in names]


def checked_rank(rank: int | None, world_size: int | None) -> tuple[int, int] | None:
    """None if neither is given."""
    if rank is None and world_size is None:
        return None
    rank, world_size = whole_number("rank", rank, 0), whole_number("world_size", world_size, 1)
    if rank >= world_size:
        raise UsageError(f"rank counts from 0, so {rank} is too high for world_size {world_size}.")
    return rank, world_size
