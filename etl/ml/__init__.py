"""Training a model on a dataset's decisions, and letting it play.

`batches`, `episodes` and `TorchDataset` encode decisions while they replay a dataset's games.
`Env`, `arena` and `MjaiBot` show a model new games in just the same way.

`ACTIONS`, `PLANES` and `SCALARS` name the columns of `mask`, the planes of `obs` and the columns
of `scalars`. `PLANE_MAXIMA` bounds each plane. `ENCODING_VERSION` changes when any of them does.
`TOKENS` names the values of `tokens`. PyTorch is imported only when `TorchDataset` is first used.
"""

from typing import TYPE_CHECKING, Any

from etl.encoding.history import TOKENS
from etl.encoding.layout import ENCODING_VERSION, PLANE_MAXIMA, PLANES, SCALARS
from etl.mahjong.actions import ACTIONS
from etl.ml.bot.player import MjaiBot
from etl.ml.data.feed import batches
from etl.ml.data.selection import splits
from etl.ml.data.sequences import shanten_sequences
from etl.ml.data.trajectories import episodes
from etl.ml.env.arena import arena
from etl.ml.env.environment import Env, aec_env

if TYPE_CHECKING:
    from etl.ml.data.pytorch import TorchDataset

__all__ = [
    "ACTIONS",
    "ENCODING_VERSION",
    "PLANES",
    "PLANE_MAXIMA",
    "SCALARS",
    "TOKENS",
    "Env",
    "MjaiBot",
    "TorchDataset",
    "aec_env",
    "arena",
    "batches",
    "episodes",
    "shanten_sequences",
    "splits",
]


def __getattr__(name: str) -> Any:
    if name == "TorchDataset":
        from etl.ml.data.pytorch import TorchDataset

        return TorchDataset
    raise AttributeError(f"module 'etl.ml' has no attribute {name!r}")
