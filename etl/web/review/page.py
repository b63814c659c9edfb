"""The review as a page: the viewer's replay, with the judgements added."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from etl.art.page import read_assets
from etl.mahjong.actions import ACTIONS
from etl.web.review.judges import DISAGREEMENT, POINTS, SCORE, Verdicts
from etl.web.viewer.page import Listing, Replay, describe_choice, names_of, next_discard
from etl.web.viewer.steps import Json

_TOSS_UP = 100  # points
_LISTED = 10

_EXPERT = (
    "It is this project's strongest CPU player, and weaker than the players of Tenhou's houou "
    "room. It differs from them in a little over one decision in three, so take it as a second "
    "opinion."
)
_SIMPLE = (
    "It is a simple CPU player, weaker than this project's expert and than good human players."
)
_UNKNOWN = "It is your own policy, so its strength is not known here: mjlog-etl arena measures it."
_UNITS = {
    POINTS: f"Costs are its estimates, in points. Under {_TOSS_UP} is a toss-up.",
    SCORE: "Costs are differences in its own scores.",
    DISAGREEMENT: "It gives no scores, so differences are listed in the order of play.",
}


class Review(NamedTuple):
    seat: int
    table: pd.DataFrame  # a row for each verdict
    verdicts: Verdicts
    repeats: list[int]  # the rows whose dama is charged in another
    riichi_tiles: dict[int, str]  # by row, where only the judge would declare


def review_page(game: Json, review: Review, policy: object, is_cpu: bool) -> Replay:
    """`game` is the viewer's description of it."""
    losses, unit = review.table["loss"], review.verdicts.unit
    costly = losses[losses >= _TOSS_UP if unit == POINTS else losses > 0]
    costliest = costly.sort_values(ascending=False, kind="stable").index
    strength = _UNKNOWN if not is_cpu else _EXPERT if unit == POINTS else _SIMPLE
    data = {
        "seat": review.seat,
        "judge": _name_of(policy),
        "about": f"{strength} {_UNITS[unit]}",
        "unit": unit,
        "decisions": [
            _decision_of(game, review, index, row) | {"isCostly": index in costly.index}
            for index, row in enumerate(review.table.to_dict("records"))
        ],
        "costliest": costliest[: None if unit == DISAGREEMENT else _LISTED].tolist(),
    }
    listing = Listing(
        f"{names_of(game)} · mahjong review",
        read_assets("etl.web.review", "review.js"),
        {"review": data, "opensOnList": True},
    )
    return Replay([game], {"round": 0, "event": 0, "seat": review.seat, "hidden": True}, listing)


def _decision_of(game: Json, review: Review, index: int, row: dict[Any, Any]) -> Json:
    round_, event = row["round_index"], row["event_index"]
    played_tile = next_discard(game["rounds"][round_], event) if row["action"] == "riichi" else ""
    riichi_tile = review.riichi_tiles.get(index, played_tile)
    return {
        "round": round_,
        "event": event,
        "seat": review.seat,
        "chosen": row["action"],
        "isRepeat": index in review.repeats,
        "options": _options_of(review.verdicts.losses[index], row["best"], riichi_tile),
    }


def _name_of(policy: object) -> str:
    return policy if isinstance(policy, str) else getattr(policy, "__name__", type(policy).__name__)


def _options_of(losses: np.ndarray, best: str, riichi_tile: str) -> list[Json]:
    """The legal actions, the best first. JSON has no infinity, so such a loss is null."""
    legal = [(float(losses[id_]), ACTIONS[id_]) for id_ in np.flatnonzero(~np.isnan(losses))]
    return [
        describe_choice(action, riichi_tile)
        | {"loss": float(f"{loss:.5g}") if math.isfinite(loss) else None}
        for loss, action in sorted(legal, key=lambda each: (each[0], each[1] != best))
    ]
