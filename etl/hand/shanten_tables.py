"""The lookup tables behind shanten, built once and cached on disk.

A group of tiles has a *profile*: how many tiles it lacks for 0-4 sets, without and with a
pair. Only a few hundred profiles exist, so one table gives each suit's profile, a second
merges two profiles, and a third reads off what the whole hand lacks.
"""

import io
from itertools import combinations_with_replacement, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from etl.jit import cache
from etl.jit.code_hash import code_hash

LOW_BITS = 12
"""A suit's *code* is its counts in base 5: the last five in the low bits, the rest above."""

HONOR_BASE = 5**4 << LOW_BITS
"""Added to the code of a group that makes no runs."""

_MAX_TILES = 14
_TARGETS = [(sets, pair) for pair in (0, 1) for sets in range(5)]


class ShantenTables(NamedTuple):
    """Each is under 1 MB, the most that numba freezes into cached code.

    Indices are unsigned, so that compiled code need not test whether they count from the end.
    """

    start: NDArray[Any]  # by a code's high part: where its profiles start
    offset: NDArray[Any]  # by a code's low part
    profile: NDArray[Any]
    merged: NDArray[Any]  # by two profiles
    lacking: NDArray[Any]  # by profile and number of sets, a pair included


def place_value(position: int, width: int) -> int:
    """What one tile adds to the code of a group of `width` kinds."""
    power = width - 1 - position
    return int(5**power if power < 5 else 5 ** (power - 5) << LOW_BITS)


def load_tables() -> ShantenTables:
    folder = cache.cache_folder("shanten", code_hash(_build))
    if folder is not None and (saved := cache.load(folder / "tables.npz")):
        return ShantenTables(**np.load(io.BytesIO(saved)))
    tables = _build()
    if folder is not None:
        packed = io.BytesIO()
        np.savez(packed, **tables._asdict())
        cache.save(folder / "tables.npz", packed.getvalue())
    return tables


def _build() -> ShantenTables:
    # Low parts go by their number of tiles, so those that fit a high part form a prefix.
    low_sizes = _sizes(5).ravel()
    lows = np.argsort(low_sizes, kind="stable")
    blocks = []
    for width, has_runs in ((9, True), (7, False)):
        lacking = _lacking(width, has_runs).reshape(-1, 5**5)
        for high, size in enumerate(_sizes(width - 5).ravel()):
            blocks.append(lacking[high, lows[low_sizes[lows] + size <= _MAX_TILES]])
    packed, profile = np.unique(np.concatenate(blocks), return_inverse=True)
    profiles, merged = _close_under_merging(packed)
    return ShantenTables(
        start=np.cumsum([0, *map(len, blocks[:-1])], dtype=np.uint32),
        offset=np.argsort(lows).astype(np.uint16),
        profile=profile.astype(np.uint8),
        merged=merged.astype(np.uint16),
        lacking=np.ascontiguousarray(_unpack(profiles)[:, 5:], np.int8),
    )


def _sizes(width: int) -> NDArray[Any]:
    """The number of tiles in every group of `width` kinds, with an axis for each kind."""
    return np.asarray(sum(np.indices((5,) * width, np.int8, sparse=True)))


def _lacking(width: int, has_runs: bool) -> NDArray[Any]:
    """The profile of every group, four bits for each target."""
    one = np.eye(width, dtype=int)
    runs = [one[low : low + 3].sum(axis=0) for low in range(width - 2) if has_runs]
    sizes = _sizes(width)
    packed = np.zeros(sizes.shape, np.int64)
    for index, (sets, pair) in enumerate(_TARGETS):
        pairs = 2 * one if pair else np.zeros((1, width), int)
        bodies = [
            sum(c, 0 * one[0]) for c in combinations_with_replacement([*runs, *3 * one], sets)
        ]
        shapes = (np.array(bodies)[:, None] + pairs).reshape(-1, width)
        fits = np.zeros(sizes.shape, np.int8)
        fits[tuple(shapes[shapes.max(axis=1) <= 4].T)] = 1
        _spread(fits, [4, 3, 2, 1, 0])  # now true of every part of a finished shape
        useful = fits * sizes
        _spread(useful, [0, 1, 2, 3, 4])  # now the size of each group's largest such part
        packed |= (3 * sets + 2 * pair - useful).astype(np.int64) << 4 * index
    return packed


def _spread(values: NDArray[Any], order: list[int]) -> None:
    """A running maximum along every axis, in the given order of counts."""
    for axis in range(values.ndim):
        view = values.reshape(5**axis, 5, -1)
        for before, count in pairwise(order):
            np.maximum(view[:, count], view[:, before], out=view[:, count])


def _unpack(packed: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(packed[:, None] >> 4 * np.arange(len(_TARGETS)) & 15)


def _close_under_merging(packed: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """These profiles and all that merging yields, with the table of merges."""
    while True:
        lacking = _unpack(packed)
        merged = np.zeros((len(packed), len(packed)), np.int64)
        for index, (sets, pair) in enumerate(_TARGETS):
            splits = [5 * p + s for p in range(pair + 1) for s in range(sets + 1)]
            totals = [lacking[:, None, left] + lacking[None, :, index - left] for left in splits]
            merged |= np.min(totals, axis=0) << 4 * index
        fresh = np.setdiff1d(merged, packed)
        if not len(fresh):
            order = np.argsort(packed)
            return packed, order[np.searchsorted(packed, merged, sorter=order)]
        packed = np.concatenate([packed, fresh])
