"""The report: every statistic's plot and table on one page that needs no other file."""

import os
from collections.abc import Iterator, Mapping
from functools import cache
from html import escape
from importlib.resources import files
from string import Template
from urllib.parse import quote

import pandas as pd

from etl.analysis.cards import Card, Statistic, card_html, cards
from etl.analysis.markup import OF_PLACES, OF_PLAY, figures_html, table_html
from etl.analysis.measures import wording
from etl.analysis.players import player_stats
from etl.analysis.selection import Source, games_of
from etl.art.tiles import tiles_svg
from etl.errors import DatasetError, UsageError, import_extra
from etl.fs.paths import save_page
from etl.mahjong.tiles import FACE_NAMES
from etl.store.read.dataset import Dataset, as_dataset
from etl.store.read.query import Query, Where
from etl.store.read.relations import resolve

_TABLES = ("players", "rounds", "player_rounds", "turns", "wins", "yaku")
_OF_A_GAME = ["game_id", "num_players", "num_rounds", "started_at", "room", "length"]
_LISTED_PLAYERS = 15
_GUEST = "NoName"
_FRAME_STYLE = "width:100%;height:720px;border:0"
_MARKS = (
    "▲ and ▼ mark a figure of the player that is above or below the rest's with 95% confidence. "
    "Where there is no real difference, about one figure in twenty is marked by chance."
)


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

        etl.analysis.report("data/", where={"room": "houou"}).save("report.html")
    """
    import_extra("matplotlib", "plot")
    dataset = as_dataset(dataset)
    if missing := [table for table in _TABLES if table not in dataset.tables]:
        raise DatasetError(
            f"{dataset.path} lacks tables that a report needs: {', '.join(missing)}. "
            "Convert again with --tables default --overwrite."
        )
    Query("games", None, where)  # for its checks
    of_games = {f"games.{resolve('games', name).name}": v for name, v in (where or {}).items()}
    games = dataset.load("games", _OF_A_GAME, where=of_games)
    if player is not None:
        games = games[games["game_id"].isin(games_of(dataset, player)["game_id"])]
    if games.empty:
        which = f"that matches {where}" if where else "to report on"
        raise UsageError(f"{dataset.path} has no game {which}.")

    @cache
    def computed(statistic: Statistic, by: tuple[str, ...]) -> pd.DataFrame:
        return statistic(dataset, by=by, where=of_games, player=player)

    every_card = cards(for_player=player is not None)
    shown = [card for card in every_card if card.fits(dataset)]
    sizes = sorted(set(games["num_players"]), reverse=True)
    sections = (
        "".join(_section(games[games["num_players"] == size], shown, computed, player))
        for size in sizes
    )
    page = Template(_source("page.html")).substitute(
        title=escape(dataset.path.name if player is None else player),
        scope=escape(_scope(dataset, player, where or {})),
        icon=quote(tiles_svg([[FACE_NAMES.index("6z")]])),
        tiles=tiles_svg([[FACE_NAMES.index(face) for face in ("1z", "0p", "6z")]]),
        style=_source("page.css"),
        links="".join(f'<a href="#players-{n}">{wording("num_players", n)}</a>' for n in sizes),
        sections="\n".join(sections),
        marks="" if player is None else _MARKS,
        left_out=_left_out([card for card in every_card if card not in shown]),
    )
    return Report(page)


def _scope(dataset: Dataset, player: str | None, where: Mapping[str, object]) -> str:
    whose = (
        "All players" if player is None else f"Beside the other players in “{dataset.path.name}”"
    )
    guests = ["All guests have this name, so they are pooled"] if player == _GUEST else []
    return " · ".join([whose, *guests, *(f"{name}: {wanted}" for name, wanted in where.items())])


def _left_out(missing: list[Card]) -> str:
    if not missing:
        return ""
    titles = dict.fromkeys(card.title.partition(" by ")[0].lower() for card in missing)
    tables = dict.fromkeys(card.needs.partition(".")[0] for card in missing)
    return (
        f"<p>This dataset lacks the data for: {'; '.join(titles)}. To add it, run "
        f"<code>mjlog-etl upgrade DATASET --tables {','.join(tables)}</code>.</p>"
    )


def _section(
    games: pd.DataFrame, shown: list[Card], computed: Statistic, player: str | None
) -> Iterator[str]:
    """Of one player count. `games` are the player's, or else all."""
    size = int(games["num_players"].iloc[0])
    players = wording("num_players", size)

    def rows(statistic: Statistic, by: tuple[str, ...]) -> pd.DataFrame:
        table = computed(statistic, by)
        return table[table["num_players"] == size]

    counts = f"{_counted(len(games), 'game')}, {_counted(games['num_rounds'].sum(), 'round')}"
    yield f'<section id="players-{size}"><h2>{players} <small>{counts}</small></h2>'
    yield f'<p class="games">{_describe(games)}</p>'
    yield figures_html(rows(player_stats, ()))
    yield '<div class="cards">'
    for card in shown:
        yield card_html(card, rows(card.statistic, card.by), size)
    if player is None:
        regulars = rows(player_stats, ("name",)).head(_LISTED_PLAYERS)
        places = [name for name in OF_PLACES if name != "third_rate" or size == 4]
        guests = (
            f"All guests are named {_GUEST}, and count as one player with a game for each seat."
        )
        for title, measures, count in ("results", places, "games"), ("play", OF_PLAY, "rounds"):
            yield f'<article class="wide"><h3>Players with the most games: {title} '
            yield f"<small>{players}</small></h3>"
            yield f"<p>{guests}</p>" if regulars["name"].isin([_GUEST]).any() else ""
            yield f"{table_html(regulars, measures, [count])}</article>"
    yield "</div></section>"


def _describe(games: pd.DataFrame) -> str:
    """Their dates, rooms and lengths."""
    days = games["started_at"].dropna()
    dates = []
    if len(days):
        first, last = f"{days.min():%Y-%m-%d}", f"{days.max():%Y-%m-%d}"
        dates.append(f"{first if first == last else f'{first} to {last}'} (UTC)")
    if len(days) < len(games):
        dates.append(f"{len(games) - len(days):,} without a date")
    rooms, lengths = (
        [
            f"{count:,} {'unranked' if pd.isna(value) else wording(name, value)}"
            for value, count in games[name].value_counts(dropna=False).to_dict().items()
            if count
        ]
        for name in ("room", "length")
    )
    facts = {"Played": dates, "Rooms": rooms, "Length": lengths}
    return " ".join(f"<span>{name}: {', '.join(words)}.</span>" for name, words in facts.items())


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _source(name: str) -> str:
    return files("etl.analysis").joinpath(name).read_text("utf-8")
