"""A statistic's table as HTML."""

from collections.abc import Sequence
from html import escape
from typing import Any

import pandas as pd

from etl.analysis.estimates import ENDS, apart_keys
from etl.analysis.marks import HIGHER, KEY, marks_of
from etl.analysis.measures import (
    COUNTS,
    MEASURES,
    OF_PLACES,
    count_behind,
    heading,
    keys_of,
    wording,
)

OF_PLAY = (
    *("win_rate", "deal_in_rate", "riichi_rate", "call_rate"),
    *("mean_win", "mean_deal_in", "tsumo_rate", "dama_rate"),
)
_OF_ALL = ("bust_rate",)  # the other placements say nothing of all seats pooled
_GAMES_FOR_A_STABLE_DAN = 30
_NUMBERS_ON_A_PHONE, _NUMBERS_BESIDE_A_PLOT = 3, 7
_DASH = (
    "– means that there is nothing to count. A stable dan needs "
    f"{_GAMES_FOR_A_STABLE_DAN} ranked games on Tenhou, and a last place among them."
)


def places_of(players: int) -> list[str]:
    """With three players, third place is the last."""
    return [name for name in OF_PLACES if name != "third_rate" or players == 4]


def table_html(table: pd.DataFrame, measures: Sequence[str], counts: Sequence[str] = ()) -> str:
    """Of one player count and site: the group, the figures, then `counts`, by default all."""
    keys = [key for key in keys_of(table) if key not in apart_keys(table)]
    numbers = [*measures, *(counts or (name for name in table.columns if name in COUNTS))]
    group = ", ".join([heading(keys[0]), *(heading(key).lower() for key in keys[1:])])
    head = f'<th class="key">{group}</th>' + "".join(f"<th>{heading(n)}</th>" for n in numbers)
    rows = _marked_rows(table, measures)
    body = "".join(
        ('<tr class="player">' if row.get("is_player") else "<tr>")
        + f'<td class="key">{_group([wording(key, row[key]) for key in keys])}</td>'
        + "".join(f"<td>{_number(row, name)}</td>" for name in numbers)
        + "</tr>"
        for row in rows
    )
    hint = '<p class="sideways">Scroll sideways for more →</p>'
    classes = "scroll" + " many" * (len(numbers) > _NUMBERS_BESIDE_A_PLOT)
    return (
        f'{hint * (len(numbers) > _NUMBERS_ON_A_PHONE)}<div class="{classes}" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
        + _key(rows, measures)
    )


def figures_html(totals: pd.DataFrame) -> str:
    """The headline figures of `player_stats`: of all seats, or of a player and then the rest."""
    of_player = "is_player" in totals
    names = [*OF_PLAY, *_OF_ALL]
    if of_player:
        names = [*places_of(totals["num_players"].iloc[0]), *OF_PLAY]
    own, *rest = _marked_rows(totals, names)
    boxes = []
    for name in names:
        count = count_behind(totals, name)
        noun = heading(count).lower()
        if not of_player and count in ("rounds", "finished_games"):
            noun = "hands" if count == "rounds" else "final scores"
        term = f"<dt>{heading(name)} <i>{counted(own[count], noun)}</i></dt>"
        beside = "".join(f"<span>Rest: {_shown(name, row[name])}</span>" for row in rest)
        boxes.append(f"<div>{term}<dd>{_number(own, name, in_words=True)}{beside}</dd></div>")
    figures = f'<dl class="figures{" of-player" * of_player}">{"".join(boxes)}</dl>'
    return figures + _key([own, *rest], names)


def counted(count: int, plural: str) -> str:
    return f"1 {plural.removesuffix('s')}" if count == 1 else f"{count:,} {plural}"


def _marked_rows(table: pd.DataFrame, measures: Sequence[str]) -> list[dict[Any, Any]]:
    if "stable_dan" in measures:
        is_enough = table["ranked_games"] >= _GAMES_FOR_A_STABLE_DAN
        columns = ["stable_dan" + end for end in ENDS]
        table = table.assign(**{name: table[name].where(is_enough) for name in columns})
    marks = {f"{name} mark": marks_of(table, name) for name in measures}
    return table.assign(**marks).to_dict("records")


def _group(words: list[str]) -> str:
    """A narrow cell breaks between the values, not within one."""
    *others, last = map(escape, words)
    return "".join(f"<span>{each},</span> " for each in others) + (
        f"<span>{last}</span>" if others else last
    )


def _key(rows: list[dict[Any, Any]], measures: Sequence[str]) -> str:
    """Explains the signs that these rows have."""
    sentences = [KEY] if any(row[f"{name} mark"] for row in rows for name in measures) else []
    if lacking := {name for name in measures if any(pd.isna(row[name]) for row in rows)}:
        sentences.append(_DASH if "stable_dan" in lacking else _DASH.partition(" A ")[0])
    return f'<p class="legend">{" ".join(sentences)}</p>' if sentences else ""


def _number(row: dict[Any, Any], name: str, in_words: bool = False) -> str:
    if name in COUNTS:
        return f"{row[name]:,}"
    value, low, high = (_shown(name, row[name + end]) for end in ENDS)
    interval = "" if pd.isna(row[f"{name}_low"]) else f"<small>{low} to {high}</small>"
    if mark := row[f"{name} mark"]:
        words = ("better", "worse") if name == "mean_placement" else ("higher", "lower")
        mark = f"<em>{mark}{f' {words[mark != HIGHER]}' * in_words}</em>"
    return f"<b>{value}</b>{mark}{interval}"


def _shown(name: str, value: float) -> str:
    return escape(MEASURES[name].show(value))
