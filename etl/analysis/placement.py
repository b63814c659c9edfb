"""What a position is worth: the odds of each final place, from the scores at a deal.

The model is a softmax over the final orders of the seats. An order is the likelier, the better it
agrees with the gaps between the scores, and a gap counts for less while more rounds are left.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from etl.analysis.intervals import Floats
from etl.analysis.selection import Source, qualified
from etl.errors import UsageError
from etl.store.read.dataset import as_dataset
from etl.store.read.query import Query, Where

_WINDS = {"east": 1, "south": 2}
_RANK_POINTS = {4: (90, 45, 0, -135), 3: (135, 0, -135)}  # at 7 dan, in the houou room
_COLUMNS = [
    *("game_id", "round_index", "seat", "start_score", "placement"),
    *("round_wind", "round_number", "honba", "riichi_sticks"),
]
_MOST_DEALS = 200_000  # more would not move so few weights
_CHUNK = 4096  # deals whose features are in memory at once
_RIDGE = 2  # keeps the weights modest when the games are few
_MOST_STEPS, _CLOSE_ENOUGH = 50, 1e-3


@dataclass(frozen=True, eq=False)
class PlacementModel:
    """What `fit_placement` gives. It can be pickled."""

    num_players: int
    length: str
    games: int
    """How many it was fitted to."""

    weights: Floats = field(repr=False)

    def odds(
        self, scores: ArrayLike, round: ArrayLike = 0, honba: ArrayLike = 0, sticks: ArrayLike = 0
    ) -> Floats:
        """The chance that each seat ends in each place, with the shape (..., seat, place).

        `scores` are the points at the deal, in seat order; seat 0 deals East 1. `round` is 0 for
        East 1, 4 for South 1 and 8 for West 1, with three players too. `sticks` are the riichi
        sticks on the table. All four may be arrays, which broadcast.
        """
        deals = _checked_deals(self.num_players, scores, round, honba, sticks)
        flat = deals.reshape(-1, deals.shape[-1])
        orders = _orders(self.num_players)
        is_in_place = np.eye(self.num_players)[orders].swapaxes(1, 2)  # by order, seat and place
        odds = [
            np.tensordot(_softmax(_features(chunk, self.length) @ self.weights), is_in_place, 1)
            for chunk in _chunks(flat)
        ]
        return np.concatenate(odds).reshape(*deals.shape[:-1], *is_in_place.shape[1:])


def fit_placement(
    dataset: Source, num_players: int = 4, length: str = "south", where: Where | None = None
) -> PlacementModel:
    """Fit the odds of each final place to the deals of a dataset's finished games.

    `where` names columns of `rounds` and `games`. Of a large dataset it takes an even sample of
    the games. Raises `UsageError` if no finished game has this number of players and this length.
    """
    if num_players not in (3, 4) or length not in tuple(_WINDS):
        raise UsageError(
            'num_players is 3 or 4, and length "east" or "south", '
            f"not {num_players!r} and {length!r}."
        )
    kept, stride, games = np.zeros((0, 2 * num_players + 4)), 1, 0
    for seats in _seats(dataset, num_players, length, "rounds", where):
        seats = seats[seats["placement"].notna()]
        game, ids = pd.factorize(seats["game_id"])
        places = seats["placement"].to_numpy(float).reshape(-1, num_players)
        rows = np.column_stack([games + game[::num_players], places, _deals(seats, num_players)])
        kept, games = np.vstack([kept, rows[rows[:, 0] % stride == 0]]), games + len(ids)
        while len(kept) > _MOST_DEALS:
            stride *= 2
            kept = kept[kept[:, 0] % stride == 0]
    if not games:
        raise UsageError(
            f"{as_dataset(dataset).path} has no finished game with num_players {num_players} and "
            f"length {length!r}{' that matches where' * bool(where)}."
        )
    _, places, deals = np.split(kept, [1, 1 + num_players], axis=1)
    outcomes = (places.argsort(axis=1)[:, None] == _orders(num_players)).all(axis=2).argmax(axis=1)
    fitted_games = len(np.unique(kept[:, 0]))
    return PlacementModel(int(num_players), length, fitted_games, _fitted(deals, outcomes, length))


def round_values(
    dataset: Source,
    model: PlacementModel,
    points: Sequence[float] | None = None,
    where: Where | None = None,
) -> pd.DataFrame:
    """What each round did to each seat's expected result.

    The columns are `game_id`, `round_index`, `seat`, the expected `points` of the seat's place
    `before` and `after` the round, and their `change`. `points` are those of each place, from the
    first: by default Tenhou's at 7 dan in the houou room, (90, 45, 0, -135) or (135, 0, -135).
    After a game's last round comes the actual place, or null if the game is unfinished.

    It covers the games with the model's number of players and length. `where` names columns of
    `games`.
    """
    if not isinstance(model, PlacementModel):
        raise UsageError(f"model is what fit_placement gives, not {type(model).__name__}.")
    size = model.num_players
    worth = _numbers("points", _RANK_POINTS[size] if points is None else points)
    if worth.shape != (size,):
        raise UsageError(f"points needs one number for each of {size} places, not {points!r}.")
    found = []
    for seats in _seats(dataset, size, model.length, "games", where):
        deals = _deals(seats, size)
        before = (model.odds(deals[:, :size], *deals[:, size:].T) @ worth).ravel()
        final = np.append(np.nan, worth)[seats["placement"].to_numpy(int, na_value=0)]
        is_last = seats["game_id"] != seats["game_id"].shift(-size)
        after = np.where(is_last, final, np.roll(before, -size))
        found.append(seats[_COLUMNS[:3]].assign(before=before, after=after, change=after - before))
    return pd.concat(found[1:] or found, ignore_index=True).astype({"game_id": "category"})


def _seats(
    dataset: Source, players: int, length: str, filtered: str, where: Where | None
) -> Iterator[pd.DataFrame]:
    """Rows of `player_rounds`, with every seat of each deal. The first frame is empty."""
    wanted = qualified(filtered, where) | {"num_players": players, "length": length}
    yield Query("player_rounds", _COLUMNS, None).frame([])
    yield from as_dataset(dataset).batches("player_rounds", _COLUMNS, where=wanted)


def _deals(seats: pd.DataFrame, players: int) -> Floats:
    """A row for each deal: the scores, the round, the honba and the sticks."""
    first = seats.iloc[::players]
    round_ = 4 * first["round_wind"].cat.codes + first["round_number"] - 1
    scores = seats["start_score"].to_numpy(float).reshape(-1, players)
    return np.column_stack([scores, round_, first["honba"], first["riichi_sticks"]])


def _checked_deals(players: int, *arguments: ArrayLike) -> Floats:
    names = ("scores", "round", "honba", "sticks")
    scores, *counts = map(_numbers, names, arguments)
    if scores.shape[-1:] != (players,):
        raise UsageError(
            f"scores needs {players} seats on its last axis, not shape {scores.shape}."
        )
    if scores.size and np.abs(scores).max(axis=-1).min() < 1000:
        raise UsageError("scores are in points, such as 25000.")
    for name, count in zip(names[1:], counts, strict=True):
        if ((count < 0) | (count % 1 != 0)).any():
            raise UsageError(f"{name} holds whole numbers, 0 or more.")
    if ((counts[0] % 4 >= players) | (counts[0] >= 16)).any():
        raise UsageError(
            f"round is 0 to {players - 1} in the east, 4 to {players + 3} in the south, and so on."
        )
    try:
        return np.stack(np.broadcast_arrays(*np.moveaxis(scores, -1, 0), *counts), axis=-1)
    except ValueError:
        shapes = ", ".join(str(each.shape) for each in (scores, *counts))
        raise UsageError(f"The shapes of {', '.join(names)} do not fit: {shapes}.") from None


def _numbers(name: str, given: Any) -> Floats:
    try:
        return np.asarray_chkfinite(given, float)
    except (TypeError, ValueError):
        raise UsageError(f"{name} holds finite numbers, not {given!r}.") from None


@cache
def _orders(players: int) -> NDArray[np.intp]:
    """The seat in each place, for each final order."""
    return np.array(list(permutations(range(players))))


def _features(deals: Floats, length: str) -> Floats:
    """By deal, final order and feature."""
    players, seats = deals.shape[1] - 3, np.arange(deals.shape[1] - 3)
    scores, (round_, honba, sticks) = deals[:, :players] / 10_000, deals[:, players:].T[..., None]
    played = round_ // 4 * players + round_ % 4
    left = np.maximum(_WINDS[length] * players - played, 1)  # this round included
    stakes = 0.1 * np.minimum(sticks + 0.3 * honba, 5)
    spread = np.sqrt(left + stakes)
    lead = (scores - scores.mean(axis=1, keepdims=True)) / spread
    own_deals = np.ceil((left - (seats - round_ % 4) % players) / players)
    near_bust = np.exp(-np.maximum(scores.min(axis=1, keepdims=True), 0) / 0.6)  # it ends the game

    # What a seat has counts in its own way for each place but the last, which the others settle.
    of_seats = [lead, lead / left, lead * near_bust, np.tanh(lead), abs(lead), own_deals / spread]
    orders = _orders(players)
    of_places = np.stack(of_seats, axis=-1)[:, orders[:, :-1]]
    of_places = of_places.reshape(len(deals), len(orders), len(of_seats) * (players - 1))

    # Being ahead at all counts too, and most in the last rounds. A tie favours the lower seat.
    upper, lower = np.triu_indices(players, 1)
    gaps = lead[:, upper] - lead[:, lower] + 0.005 / (left * spread)
    ahead = [np.tanh(gaps / width) / left**power for width in (0.15, 0.6, 2) for power in (0, 1)]
    places = orders.argsort(axis=1)
    stays_ahead = np.sign(places[:, lower] - places[:, upper])
    return np.concatenate([of_places, stays_ahead @ np.stack(ahead, axis=-1)], axis=-1)


def _fitted(deals: Floats, outcomes: NDArray[np.intp], length: str) -> Floats:
    """Newton's method. The loss is convex, and the ridge gives it one minimum."""
    weights = np.zeros(_features(deals[:1], length).shape[-1])
    for _ in range(_MOST_STEPS):
        slope, curvature = _RIDGE * weights, _RIDGE * np.eye(len(weights))
        for chunk, actual in zip(_chunks(deals), _chunks(outcomes), strict=True):
            features = _features(chunk, length)
            chances = _softmax(features @ weights)
            features -= chances[:, None] @ features  # less their expected values
            slope -= features[np.arange(len(chunk)), actual].sum(axis=0)
            weighted = (features * np.sqrt(chances)[..., None]).reshape(-1, len(weights))
            curvature += weighted.T @ weighted
        step = np.linalg.solve(curvature, slope)
        weights -= step / max(1, np.abs(step).max())  # a long step could overshoot
        if np.abs(step).max() < _CLOSE_ENOUGH:
            break
    return weights


def _softmax(utilities: Floats) -> Floats:
    chances: Floats = np.exp(utilities - utilities.max(axis=-1, keepdims=True))
    return chances / chances.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]


def _chunks(rows: NDArray[Any]) -> list[NDArray[Any]]:
    return np.array_split(rows, len(rows) // _CHUNK + 1)
