"""From the table to what a model is shown. The feed, `Env`, the bot and the review share this."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from etl.encoding.encoder import View, encode
from etl.encoding.layout import PLANES, SCALARS, Planes, Scalars
from etl.engine.state import RoundState
from etl.hand.discards import Discards
from etl.jit.compiler import compiled
from etl.jit.records import Array, Record, clear, dtype_of
from etl.mahjong.actions import ACTIONS, Actions
from etl.mahjong.tiles import KINDS

Batch = dict[str, NDArray[Any]]


class Mask(Record):
    allowed: Annotated[Array[int], len(ACTIONS), "u1"]


@compiled
def look(state: RoundState, seat: int, view: View) -> None:
    """The only way from the table to the encoder."""
    view.seat = seat
    view.board = state.board
    view.hand = state.hands[seat]


@compiled
def write_mask(legal: Actions, out: Mask) -> None:
    clear(out)
    for index in range(legal.count):
        out.allowed[legal.ids[index]] = True


def inputs_of(views: NDArray[Any], masks: NDArray[Any]) -> Batch:
    """`obs`, `scalars`, `mask` and `seat`, from arrays of `View` and of `Mask`."""
    batch = new_inputs(len(views))
    encode_into(views, np.arange(len(views)), batch["obs"], batch["scalars"])
    batch["mask"][:], batch["seat"][:] = masks["allowed"].view(bool), views["seat"]
    return batch


def new_inputs(rows: int) -> Batch:
    return {
        "obs": np.empty((rows, len(PLANES), KINDS), np.uint8),
        "scalars": np.empty((rows, len(SCALARS)), np.float32),
        "mask": np.empty((rows, len(ACTIONS)), bool),
        "seat": np.empty(rows, np.int8),
    }


def encode_into(
    views: NDArray[Any], chosen: NDArray[np.int64], obs: NDArray[Any], scalars: NDArray[Any]
) -> None:
    """Fill `obs` and `scalars` with a row for each of `views[chosen]`."""
    scratch = as_records(Discards, np.zeros(dtype_of(Discards).itemsize, np.uint8))
    encode(views, chosen, scratch, as_records(Planes, obs), as_records(Scalars, scalars))


def as_records(record: type[Record], rows: NDArray[Any]) -> NDArray[Any]:
    """The same memory as records. `view` and `zeros` would walk every field of the layout."""
    return np.frombuffer(rows.reshape(-1).data, dtype_of(record))
