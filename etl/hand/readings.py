"""The ways to read a complete hand as sets and a pair, and the wait that each one gives."""

from typing import Annotated

from etl.jit.compiler import compiled
from etl.jit.records import Array, Record
from etl.mahjong.bits import count_bits, has, lowest
from etl.mahjong.labels import (
    COMPLEX,
    KANCHAN,
    NOBETAN,
    PENCHAN,
    RYANMEN,
    SANMENCHAN,
    SHANPON,
    TANKI,
)
from etl.mahjong.tiles import EAST, KINDS, ORPHANS, kinds_held

_THREE_ON_A_SUJI = 0b1001001


class Reading(Record):
    """The concealed tiles as sets and a pair. A run stands under its lowest kind."""

    pair: int
    triplets: int  # mask
    runs: int  # mask
    run_count: int
    run_kinds: Annotated[Array[int], 4]
    twin_runs: int  # pairs of identical runs


class Readings(Record):
    count: int
    items: Annotated[Array[Reading], 8]  # no hand has more than four; the next is scratch


@compiled
def find_readings(counts: Array[int], readings: Readings) -> None:
    """Once pair and triplets are chosen, the rest can fall into runs in only one way."""
    readings.count = 0
    possible_triplets = kinds_held(counts, 3)
    for pair in range(KINDS):
        if counts[pair] < 2:
            continue
        triplets = possible_triplets
        while True:  # through every subset
            if _read_runs(counts, pair, triplets, readings.items[readings.count]):
                readings.count += 1
            if triplets == 0:
                break
            triplets = (triplets - 1) & possible_triplets


@compiled
def _read_runs(counts: Array[int], pair: int, triplets: int, reading: Reading) -> bool:
    reading.pair = pair
    reading.triplets = triplets
    reading.runs = reading.run_count = reading.twin_runs = 0
    ending = passing = 0  # runs that need this kind as their third and second tile
    for kind in range(KINDS):
        in_sets = (2 if kind == pair else 0) + (3 if has(triplets, kind) else 0)
        starting = counts[kind] - in_sets - ending - passing
        if starting < 0 or reading.run_count + starting > 4:
            return False
        if starting > 0 and (kind >= EAST or kind % 9 > 6):
            return False
        for _ in range(starting):
            reading.runs |= 1 << kind
            reading.run_kinds[reading.run_count] = kind
            reading.run_count += 1
        reading.twin_runs += starting // 2
        ending, passing = passing, starting
    return True


@compiled
def is_seven_pairs(counts: Array[int]) -> bool:
    return count_bits(kinds_held(counts, 2)) == 7


@compiled
def is_thirteen_orphans(counts: Array[int]) -> bool:
    return kinds_held(counts, 1) == ORPHANS


@compiled
def shapes_in(reading: Reading, kind: int) -> int:
    """The mask of the wait shapes by which a last tile of this kind completes a reading."""
    shapes = 0
    if reading.pair == kind:
        shapes |= 1 << TANKI
    if has(reading.triplets, kind):
        shapes |= 1 << SHANPON
    if has(reading.runs, kind):
        shapes |= 1 << (PENCHAN if kind % 9 == 6 else RYANMEN)
    if has(reading.runs << 1, kind):
        shapes |= 1 << KANCHAN
    if has(reading.runs << 2, kind):
        shapes |= 1 << (PENCHAN if kind % 9 == 2 else RYANMEN)
    return shapes


@compiled
def shapes_of_wait(counts: Array[int], kind: int, readings: Readings) -> int:
    """The shapes in which a tenpai hand waits on a kind. Leaves that win's readings behind."""
    counts[kind] += 1
    find_readings(counts, readings)
    shapes = 1 << TANKI if is_seven_pairs(counts) or is_thirteen_orphans(counts) else 0
    counts[kind] -= 1
    for index in range(readings.count):
        shapes |= shapes_in(readings.items[index], kind)
    return shapes


@compiled
def wait_shape_of(counts: Array[int], waits: int, readings: Readings) -> int:
    """The one name for the whole wait of a tenpai hand."""
    low = lowest(waits)
    if count_bits(waits) > 2:
        on_a_suji = waits == _THREE_ON_A_SUJI << low and low < EAST and low % 9 < 3
        return SANMENCHAN if on_a_suji else COMPLEX
    shapes = shapes_of_wait(counts, low, readings)
    if count_bits(waits) == 1:
        return lowest(shapes) if lowest(shapes) <= PENCHAN else COMPLEX
    high = lowest(waits ^ (1 << low))
    on_a_suji = high == low + 3 and low % 9 < 6
    shape = COMPLEX
    for index in range(readings.count):
        reading = readings.items[index]
        if on_a_suji and has(reading.runs, low):
            shape = min(shape, RYANMEN)
        if reading.pair == high and has(reading.triplets, low):
            shape = min(shape, SHANPON)
        if on_a_suji and reading.pair == low and has(reading.runs, low + 1):
            shape = min(shape, NOBETAN)
    return shape
