"""Which claim wins when several seats want one tile."""

from etl.jit.compiler import compiled
from etl.mahjong.actions import DO_PASS, DO_PON, DO_RON


@compiled
def outranks(claim: int, other: int) -> bool:
    """Ron comes first, then pon and kan, then chi, then a pass. Two rons both stand."""
    return _priority(claim) > _priority(other)


@compiled
def _priority(claim: int) -> int:
    if claim == DO_PASS:
        return 0
    return 3 if claim == DO_RON else 2 if claim >= DO_PON else 1
