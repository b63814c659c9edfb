"""The review as a page: the viewer's replay, with the judgements added."""

import math

import numpy as np
import pandas as pd

from etl.art.page import read_assets
from etl.mahjong.actions import ACTIONS
from etl.mahjong.notation import format_sequence, parse_faces
from etl.web.review.judges import DISAGREEMENT, POINTS, SCORE, Verdicts
from etl.web.viewer.page import Addition, Replay
from etl.web.viewer.steps import Json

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
    POINTS: "Costs are its estimates, in points. Under 100 is a toss-up.",
    SCORE: "Costs are differences in its own scores.",
    DISAGREEMENT: "It gives no scores, so differences are listed in the order of play.",
}


def review_page(
    game: Json, seat: int, table: pd.DataFrame, verdicts: Verdicts, policy: object, is_cpu: bool
) -> Replay:
    """`game` is the viewer's description of it, and `table` has a row for each verdict."""
    costly = table[table["loss"] > 0].sort_values("loss", ascending=False, kind="stable")
    strength = _UNKNOWN if not is_cpu else _EXPERT if verdicts.unit == POINTS else _SIMPLE
    review = {
        "seat": seat,
        "judge": _name_of(policy),
        "about": f"{strength} {_UNITS[verdicts.unit]}",
        "unit": verdicts.unit,
        "decisions": [
            {"round": row["round_index"], "event": row["event_index"], "chosen": row["action"]}
            | {"options": _options_of(losses, row["best"])}
            for row, losses in zip(table.to_dict("records"), verdicts.losses, strict=True)
        ],
        "costliest": costly.index[: None if verdicts.unit == DISAGREEMENT else _LISTED].tolist(),
    }
    assets = (read_assets("etl.web.review", f"review.{kind}") for kind in ("html", "css", "js"))
    start = {"round": 0, "event": 0, "seat": seat, "hidden": True}
    return Replay(game | {"review": review}, start, Addition("review", *assets))


def _name_of(policy: object) -> str:
    return policy if isinstance(policy, str) else getattr(policy, "__name__", type(policy).__name__)


def _options_of(losses: np.ndarray, best: str) -> list[Json]:
    """The legal actions, the best first. JSON has no infinity, so such a loss is null."""
    legal = [(float(losses[id_]), ACTIONS[id_]) for id_ in np.flatnonzero(~np.isnan(losses))]
    return [
        {
            "action": action,
            "tiles": format_sequence(parse_faces(action.partition(":")[2])),
            "loss": float(f"{loss:.5g}") if math.isfinite(loss) else None,
        }
        for loss, action in sorted(legal, key=lambda each: (each[0], each[1] != best))
    ]
