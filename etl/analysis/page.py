"""The report: every statistic's plot and table on one page that needs no other file."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

import pandas as pd

from etl.analysis.cards import Card, card_html, cards
from etl.analysis.estimates import apart_keys
from etl.analysis.games import facts_html, games_question, size_of
from etl.analysis.markup import OF_PLAY, counted, figures_html, places_of, table_html
from etl.analysis.measures import wording
from etl.analysis.players import player_stats
from etl.analysis.questions import Question, answers, question_of
from etl.analysis.selection import Source, qualified
from etl.art.tiles import tiles_svg
from etl.errors import DatasetError, UsageError, import_extra
from etl.fs.paths import save_page
from etl.mahjong.tiles import FACE_NAMES
from etl.store.read.dataset import Dataset, as_dataset
from etl.store.read.query import Where

_TABLES = ("players", "rounds", "player_rounds", "turns", "wins", "yaku")
_LISTED_PLAYERS = 15
_LISTED_VALUES = 5
_GUEST = "NoName"
_FRAME_STYLE = "width:100%;height:720px;border:0"
_MARKS = "Where the player is no different, chance alone marks less than one figure in twenty."


class Report:
    """The page that `etl.analysis.report` makes. A notebook shows it inline."""

    def __init__(self, html: str) -> None:
        self._html = html

    @property
    def html(self) -> str:
        """The whole page."""
        return self._html

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a file."""
        save_page(path, self._html)

    def __repr__(self) -> str:
        return "<Report: save(path) writes it as HTML>"

    def _repr_html_(self) -> str:
        page = escape(self._html)
        return f'<iframe title="Report" sandbox style="{_FRAME_STYLE}" srcdoc="{page}"></iframe>'


def report(dataset: Source, *, player: str | None = None, where: Where | None = None) -> Report:
    """One self-contained HTML page of all the statistics. Needs the extra `plot`.

    `dataset` is a `Dataset` or its folder. With `player`, a name, it shows that player beside the
    rest. `where` names columns of `games`. A statistic whose optional table the dataset lacks is
    left out, with a note. Raises `UsageError` for an unknown player or if no game matches, and
    `DatasetError` if a default table is missing.

        etl.analysis.report("samples", where={"room": "houou"}).save("report.html")
    """
    import_extra("matplotlib", "plot")
    dataset = as_dataset(dataset)
    if missing := [table for table in _TABLES if table not in dataset.tables]:
        raise DatasetError(
            f"{dataset.path} lacks tables that a report needs: {', '.join(missing)}. "
            f"`mjlog-etl upgrade {dataset.path} --tables default` adds them."
        )
    where = qualified("games", where)
    every_card = cards(for_player=player is not None)
    shown = [card for card in every_card if card.fits(dataset)]
    sections = _sections(dataset, _tables(dataset, shown, where, player), where, player)
    page = Template(_source("page.html")).substitute(
        title=escape(Path(dataset.path).name if player is None else player),
        scope=escape(_scope(dataset, player, where)),
        icon=quote(tiles_svg([[FACE_NAMES.index("6z")]])),
        tiles=tiles_svg([[FACE_NAMES.index(face) for face in ("1z", "0p", "6z")]]),
        style=_source("page.css"),
        links="".join(f'<a href="#{each.anchor}">{each.name}</a>' for each in sections),
        sections="\n".join("".join(section.html(shown)) for section in sections),
        marks="" if player is None else _MARKS,
        left_out=_left_out([card for card in every_card if card not in shown]),
    )
    return Report(page)


def _tables(
    dataset: Dataset, shown: list[Card], where: Where, player: str | None
) -> dict[object, pd.DataFrame]:
    """The table of each card, and those of the `games`, the `totals` and the `names`."""
    common: dict[str, Any] = {"where": where, "player": player}
    questions: dict[object, Question] = {
        "games": games_question(dataset, where, player),
        "totals": question_of(player_stats, dataset, by=(), **common),
    }
    if player is None:
        questions["names"] = question_of(player_stats, dataset, **common)
    for card in shown:
        options = {"by": card.by, **dict(card.options), **common}
        questions[card.question] = question_of(card.statistic, dataset, **options)
    return dict(zip(questions, answers(list(questions.values()), "report"), strict=True))


@dataclass(frozen=True)
class _Section:
    """The games of one player count and site."""

    name: str
    anchor: str
    tables: dict[object, pd.DataFrame]

    def html(self, shown: list[Card]) -> Iterator[str]:
        every = self.tables["games"]
        games = every[every["is_player"]] if "is_player" in every else every
        yield f'<section id="{self.anchor}"><h2>{self.name} <small>{size_of(games)}</small></h2>'
        yield f'<p class="games">{facts_html(games)}</p>'
        if "is_player" in every:
            yield (
                f'<p class="games">The rest are all other seats in the report\'s '
                f"{counted(every['games'].sum(), 'games')} of this kind, at the player's table "
                f"or not. {facts_html(every)}</p>"
            )
        yield figures_html(self.tables["totals"])
        yield '<div class="cards">'
        for card in shown:
            yield card_html(card, self.tables[card.question], self.name)
        if "names" in self.tables:
            yield from self._ranking(self.tables["names"])
        yield "</div></section>"

    def _ranking(self, names: pd.DataFrame) -> Iterator[str]:
        is_named = names["name"].notna() & ~names["name"].isin(["", _GUEST])
        regulars = names[is_named].head(_LISTED_PLAYERS)
        if regulars.empty:
            return
        places = places_of(names["num_players"].iloc[0])
        for title, measures, counts in (
            ("results", places, ["games", "finished_games", "ranked_games"]),
            ("play", OF_PLAY, ["rounds", "wins", "deal_ins"]),
        ):
            yield f'<article class="wide"><h3>Players with the most games: {title} '
            yield f"<small>{self.name}</small></h3>"
            yield "" if is_named.all() else "<p>Guests and seats with no name are left out.</p>"
            yield f"{table_html(regulars, measures, counts)}</article>"


def _sections(
    dataset: Dataset, tables: dict[object, pd.DataFrame], where: Where, player: str | None
) -> list[_Section]:
    games = tables["games"]
    which = f"that matches {_in_words(where)}" if where else "to report on"
    if games.empty:
        raise UsageError(f"{dataset.path} has no game {which}.")
    if player is not None and (games := games[games["is_player"]]).empty:
        raise UsageError(f"{player!r} has no game {which}, though others in {dataset.path} do.")
    kinds = games[apart_keys(games)].drop_duplicates()
    sections: list[_Section] = []
    for kind in kinds.to_dict("records"):
        anchor = f"players-{kind['num_players']}"
        if anchor in (section.anchor for section in sections):
            anchor += f"-{'unknown' if pd.isna(kind['site']) else kind['site']}"
        name = ", ".join(wording(str(key), value) for key, value in kind.items())
        own = {key: _rows_of(table, kind) for key, table in tables.items()}
        sections.append(_Section(name, anchor, own))
    return sections


def _rows_of(table: pd.DataFrame, kind: dict[Any, Any]) -> pd.DataFrame:
    for key, value in kind.items():
        table = table[table[key].isna() if pd.isna(value) else table[key] == value]
    return table


def _scope(dataset: Dataset, player: str | None, where: Where) -> str:
    whose = (
        "All players"
        if player is None
        else f"Beside the other players in “{Path(dataset.path).name}”"
    )
    guests = "All guests have this name, so they are pooled" if player == _GUEST else ""
    return " · ".join(filter(None, [whose, guests, _in_words(where)]))


def _in_words(where: Where) -> str:
    def shown(wanted: object) -> object:
        if isinstance(wanted, str | tuple) or not isinstance(wanted, Collection):
            return wanted
        is_long = len(wanted) > _LISTED_VALUES
        return f"{len(wanted):,} values" if is_long else " or ".join(map(str, wanted))

    return ", ".join(
        f"{name.removeprefix('games.')}: {shown(wanted)}" for name, wanted in where.items()
    )


def _left_out(missing: list[Card]) -> str:
    if not missing:
        return ""
    titles = dict.fromkeys(card.title.partition(" by ")[0].lower() for card in missing)
    tables = [card.needs.partition(".")[0] for card in missing]
    optional = ",".join(dict.fromkeys(table for table in tables if table not in _TABLES))
    return (
        f"<p>This dataset lacks the data for: {'; '.join(titles)}. To add it, run "
        f"<code>mjlog-etl upgrade DATASET{f' --tables {optional}' * bool(optional)}</code>.</p>"
    )


def _source(name: str) -> str:
    return files("etl.analysis").joinpath(name).read_text("utf-8")
