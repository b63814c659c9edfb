"""The list of a page of rows: where each row is, and what it says."""

from typing import Any

import numpy as np

from etl.art.page import read_assets
from etl.mahjong.actions import ACTIONS
from etl.web.viewer.page import Listing, describe_choice, next_discard
from etl.web.viewer.position import round_of
from etl.web.viewer.rows import KEYS, RowKeys, is_null
from etl.web.viewer.steps import Json

_OTHER_CHOICES = {"policy_action": "Policy", "best": "Judge"}
"""The columns that set another choice beside `action`, and whose choice the page calls it."""

_LONGEST_VALUE = 40


def compares_choices(row: RowKeys) -> bool:
    return _other_column(row) is not None


def list_rows(rows: list[RowKeys], placed: list[tuple[Json, Json]]) -> Listing:
    """`placed` has each row's game, and the position at which it opens."""
    ids = list(dict.fromkeys(game["id"] for game, _ in placed))
    names = list(dict.fromkeys(name for row in rows for name in row.columns if name not in KEYS))
    items = [
        {
            "game": ids.index(game["id"]),
            "start": start,
            "seat": row.named.get("seat", start["seat"]),
        }
        | _contents_of(row, names, round_of(game, start["round"]), start["event"])
        for row, (game, start) in zip(rows, placed, strict=True)
    ]
    other = next(filter(None, map(_other_column, rows)), "")
    data = {"rows": items, "columns": list(map(str, names)), "opensOnList": len(rows) > 1}
    return Listing(
        f"{len(rows)} mahjong position{'s' * (len(rows) > 1)}",
        read_assets("etl.web.viewer", "rows.js"),
        data | {"otherName": _OTHER_CHOICES.get(other)},
    )


def _other_column(row: RowKeys) -> str | None:
    def is_action(name: str) -> bool:
        value = row.columns.get(name)
        return isinstance(value, str) and value in ACTIONS

    has_decision = is_action("action") and {"event_index", "seat"} <= row.named.keys()
    return next(filter(is_action, _OTHER_CHOICES), None) if has_decision else None


def _contents_of(row: RowKeys, names: list[Any], round_: Json, event: int) -> Json:
    other = _other_column(row)
    if other is None:
        return {"values": [_text_of(row.columns.get(name)) for name in names]}
    chance = row.columns.get("probability", np.nan)
    return {
        "played": describe_choice(row.columns["action"], next_discard(round_, event)),
        "other": describe_choice(row.columns[other]),
    } | ({"probability": float(chance)} if _is_fraction(chance) else {})


def _is_fraction(value: Any) -> bool:
    return isinstance(value, float | np.floating) and bool(0 <= value <= 1)


def _text_of(value: Any) -> str | None:
    if is_null(value):
        return None
    is_rounded = isinstance(value, float | np.floating) and not float(value).is_integer()
    text = f"{value:.6g}" if is_rounded else str(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"
