"""Sets of small numbers, held in the bits of an int64."""

from etl.jit.compiler import compiled


def mask_of(*members: int) -> int:
    return sum(1 << member for member in set(members))


def members(mask: int) -> list[int]:
    return [member for member in range(int(mask).bit_length()) if int(mask) >> member & 1]


@compiled
def has(mask: int, member: int) -> bool:
    return (mask >> member) & 1 != 0


@compiled
def count_bits(mask: int) -> int:
    count = 0
    while mask:  # LLVM turns this loop into one instruction
        mask &= mask - 1
        count += 1
    return count


@compiled
def lowest(mask: int) -> int:
    """The least member of a set that is not empty."""
    return count_bits((mask & -mask) - 1)
