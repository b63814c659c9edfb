"""Which games are for training, for validation and for testing.

A game's split depends on its first deal alone, so it is the same in every dataset and format.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from etl.errors import DatasetError

if TYPE_CHECKING:
    import pyarrow as pa

SPLITS = ("train", "valid", "test")
_PERCENT_ENDS = (90, 95, 100)
_FIRST_ROUND = {"round_wind": "east", "dealer": 0, "honba": 0}


def split_of(start_hands: Sequence[str], site: str | None, has_first_round: bool) -> str:
    """`start_hands` are those of the first round that the log has. The formula never changes."""
    if not has_first_round:  # nothing tells the split of the game that it was cut from
        return "train"
    if site == "majsoul":  # its dealer gets 14 tiles at once, and a log may call any the draw
        start_hands = start_hands[1:]
    percentile = int(sha256(" ".join(start_hands).encode()).hexdigest(), 16) % 100
    return SPLITS[bisect_right(_PERCENT_ENDS, percentile)]


def stored_splits(
    read: Callable[[str, Sequence[str]], "pa.Table"], columns_of_games: Collection[str]
) -> NDArray[Any]:
    """For each game of the part that `read` reads, its place in SPLITS."""
    if "split" in columns_of_games:
        splits = read("games", ["split"])["split"].to_pylist()
    else:
        known = [name for name in ("num_players", "complete", "site") if name in columns_of_games]
        games = read("games", known).to_pylist()
        rounds = _first_rounds(read("rounds", ["round_index", *_FIRST_ROUND])).to_pylist()
        dealt = _first_rounds(read("player_rounds", ["round_index", "start_hand"]))
        hands = dealt["start_hand"].to_pylist()
        if len(rounds) != len(games) or len(hands) != sum(game["num_players"] for game in games):
            raise DatasetError("The tables do not fit together; were they edited?")
        splits, end = [], 0
        for game, first in zip(games, rounds, strict=True):
            start, end = end, end + game["num_players"]
            has_first_round = game["complete"] or first == _FIRST_ROUND
            splits.append(split_of(hands[start:end], game.get("site"), has_first_round))
    return np.array([SPLITS.index(split) for split in splits], np.int64)


def _first_rounds(rows: "pa.Table") -> "pa.Table":
    return rows.filter(rows["round_index"].to_numpy() == 0).drop_columns("round_index")
