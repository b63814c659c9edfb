"""Which decisions a caller wants, by name, and the record that tells the replay."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from etl.errors import UsageError, unknown_name, whole_number
from etl.jit.records import new
from etl.mahjong.actions import ACTIONS, DO_DAIMINKAN, DO_NINE_TERMINALS
from etl.ml.data.replay import WHOLE, Wanted

_VERBS = {
    "riichi": ("riichi",),
    "chi": ("chi",),
    "pon": ("pon",),
    "call": ("chi", "pon", "daiminkan"),
    "kan": ("daiminkan", "ankan", "kakan"),
    "kita": ("kita",),
    "win": ("tsumo", "ron"),
}
OFFERS = {
    kind: [index for index, action in enumerate(ACTIONS) if action.partition(":")[0] in verbs]
    for kind, verbs in _VERBS.items()
}
"""A decision is of a kind if one of its actions was legal."""

KINDS_OF_DECISION = ("discard", *OFFERS)
LEFT_OUT = ("forced", "preempted", "disconnected")
OF_OPPONENTS = {"opponent_shanten": "shanten", "opponent_waits": "waits", "opponent_hands": "hand"}
HIDDEN = (*OF_OPPONENTS, "wall")

Names = str | Iterable[str]
Keep = Mapping[str, float]

_CALLS = ("chi", "pon")


def wanted_of(
    kinds: Names | None = None,
    keep: Keep | None = None,
    include: Iterable[str] = (),
    opponents: bool = False,
) -> Wanted:
    """Raises UsageError for bad `kinds` or `keep`."""
    wanted: Any = new(Wanted)
    for kind, share in _shares(kinds, {} if keep is None else keep).items():
        weight = math.ceil(share * WHOLE)
        if kind == "discard":
            wanted.discards = weight
        else:
            actions = [DO_DAIMINKAN] if kind == "call" else OFFERS[kind]
            wanted.offering[actions] = wanted.offering[actions].clip(min=weight)
    wanted.offering[DO_NINE_TERMINALS] = WHOLE if kinds is None else 0  # it is of no kind
    wanted.opponents = opponents
    for name in include:
        wanted[name] = True
    return wanted  # type: ignore[no-any-return]


def _shares(kinds: Names | None, keep: Keep) -> dict[str, float]:
    """Of the chosen kinds. `call` passes its share to `chi` and `pon`, unless they have one."""
    if isinstance(kinds, Mapping):
        raise UsageError(f"kinds takes names. To keep a share of each, write keep={kinds!r}.")
    chosen = checked_names(
        "kinds", KINDS_OF_DECISION if kinds is None else kinds, KINDS_OF_DECISION
    )
    if not chosen:
        raise UsageError("kinds is empty. Leave it out to get every decision.")
    if not isinstance(keep, Mapping):
        raise UsageError(f"keep is a dict, such as {{'discard': 0.1}}, not {keep!r}.")
    if "call" in chosen:
        chosen += _CALLS
    for kind in checked_names("keep", keep, KINDS_OF_DECISION):
        if not isinstance(keep[kind], Real) or not 0 <= keep[kind] <= 1:
            raise UsageError(f"keep[{kind!r}] is a share from 0 to 1, not {keep[kind]!r}.")
        if kind not in chosen:
            raise UsageError(f"keep names {kind!r}, which is not among the kinds.")
    given = dict.fromkeys(_CALLS, keep.get("call", 1)) | dict(keep)
    return {kind: given.get(kind, 1) for kind in chosen}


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
