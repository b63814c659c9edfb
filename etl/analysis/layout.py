"""From a statistic's table to a figure: which chart, which panels, and what goes where."""

import math
from itertools import cycle, islice, product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from etl.analysis import charts
from etl.analysis.canvas import COLOURS, MUTED, PALETTE, SMALL, Plot, styled
from etl.analysis.charts import Chart, Panel
from etl.analysis.estimates import apart_keys
from etl.analysis.marks import KEY, marks_of
from etl.analysis.measures import count_behind, first_count, heading, keys_of, measure_of, wording

_ENOUGH_ROWS = 30
_MOST_RANKED = 15  # of names or yaku, which come with the commonest first
_MOST_PLACES = 40  # enough for every tile
_MOST_LINES = 5
_LONGEST_LABEL = 28
_CARD_HEIGHT = 2.7


class PlotLayout:
    """One of the table's groups runs along the axis, and the others make the series."""

    def __init__(
        self, table: pd.DataFrame, measures: list[str], min_count: int | None, at_least: int = 0
    ) -> None:
        """`at_least` is a floor under the default `min_count`."""
        self._measures = {name: measure_of(table, name) for name in measures}
        self._count, self._apart = first_count(table), apart_keys(table)
        self._behind = {name: count_behind(table, name) for name in measures}
        keys = [key for key in keys_of(table) if key not in self._apart]
        least = _least_count(table, self._count, min_count).clip(lower=at_least)
        is_left_out = table[self._count] < least
        self._table = table.assign(**{f"{name} mark": marks_of(table, name) for name in measures})
        for name, measure in self._measures.items():
            if measure.over:
                self._table[name] = table[name].where(table[self._behind[name]] >= least)
        self._table = self._table[~is_left_out]
        is_cut = self._table[measures].count().sum() < table[measures].count().sum()
        self._notes = ["Groups with too few cases are left out."] if is_cut else []
        if "is_player" in keys and is_left_out.any() and not self._table["is_player"].any():
            self._notes = ["The player has too few cases to draw."]
        if self._count == "seats" and "placement" in keys:
            self._along, self._across = [key for key in keys if key != "placement"], ["placement"]
        else:
            first = "yaku" if "yaku" in keys else "result" if "count" in table else None
            self._along = [first] if first in keys else keys[:1]
            self._across = [key for key in keys if key not in self._along]
        self._chart = self._choose_chart()
        ascending = [key != "is_player" for key in self._across]
        ordered = self._table.sort_values(self._across, ascending=ascending)
        self._series = _distinct(ordered, self._across)
        self._most_places = _MOST_RANKED if {"name", "yaku"} & set(self._along) else _MOST_PLACES
        is_cut = len(_distinct(self._table, self._along)) > self._most_places
        if is_cut and self._chart is not charts.lines:
            more = ", and any in which the player differs" * ("is_player" in keys)
            self._notes.append(f"The first {self._most_places} are listed{more}.")
        if len(self._series) > _MOST_PLACES:
            del self._series[_MOST_PLACES:]
            self._notes.append(f"Only the first {_MOST_PLACES} rows are shown.")

    def figure(self, title: str) -> Plot:
        """Player counts and sites are never in one panel."""
        kinds = _distinct(self._table, self._apart)
        cells = list(product(kinds, self._measures))
        panels = [self._panel(*cell) for cell in cells]
        wide = len(self._measures) if len(self._measures) > 1 else min(max(len(kinds), 1), 2)
        tall = max(math.ceil(len(cells) / wide), 1)
        with styled():
            figure = Plot(self._size(panels, wide, tall), layout="constrained")
            figure.get_layout_engine().set(w_pad=0.1, h_pad=0.08)  # type: ignore[union-attr,call-arg]
            grid = list(figure.subplots(tall, wide, squeeze=False).flat)
            if not panels:
                _say_too_few(grid[0])
            for spare in grid[len(panels) :]:
                spare.set_axis_off()
            for axes, panel, (kind, _) in zip(grid, panels, cells, strict=False):
                is_first = len(self._measures) == 1 or not grid.index(axes) % wide
                self._draw(axes, panel, is_first)
                axes.set_title(self._panel_title(kind, panel, is_first), pad=8)
            self._share_scales(grid, panels)
            if self._has_legend:
                self._add_legend(figure, panels[0], "outside right center", 1)
            figure.suptitle(title, x=0.1 / figure.get_figwidth(), ha="left", weight="bold")
            figure.supxlabel(self.note, x=0.99, ha="right", size=8, color=MUTED, wrap=True)
        return figure

    def card(self, width: float) -> Plot:
        """The one panel of a table, with no title. Lengths are in inches.

        Its margins are worked out here, since matplotlib's own layout doubles a report's time.
        """
        kinds = _distinct(self._table, self._apart)
        (measure,) = self._measures
        with styled():
            if not kinds:
                figure = Plot((width, _CARD_HEIGHT))
                _say_too_few(figure.add_subplot())
                return figure
            panel = self._panel(kinds[0], measure)
            columns = 3 if len(panel.series) > 4 else 4
            top = 0.1 + self._has_legend * (0.05 + 0.2 * math.ceil(len(panel.series) / columns))
            left, bottom, height = 0.5, 0.5, _CARD_HEIGHT
            if self._chart not in (charts.lines, charts.columns):
                labels = panel.series if self._chart is charts.heatmap else panel.places
                left = (
                    0.2 + 0.2 * bool(self._axis_label) + charts.room_for(labels, self._is_stacked)
                )
                each = 0.36 if self._is_stacked else 0.05 + 0.16 * len(panel.series)
                bottom, height = 0.3, max(height, top + 0.3 + each * len(labels))
            figure = Plot((width, height))
            box = (left, bottom, width - left - 0.2, height - bottom - top)
            axes = figure.add_axes(tuple(np.divide(box, (width, height) * 2)))
            self._draw(axes, panel, is_first=True)
            if self._has_legend:
                self._add_legend(figure, panel, "upper center", columns)
        return figure

    @property
    def note(self) -> str:
        drawn = self._table.dropna(subset=list(self._measures), how="all")
        if drawn.empty:
            return " ".join(self._notes)
        sentences = []
        if self._chart not in (charts.heatmap, charts.stacks):
            ranges = "Bands" if self._chart is charts.lines else "Whiskers"
            sentences.append(f"{ranges} are 95% intervals, by game.")
        unit = {charts.heatmap: "cell", charts.lines: "point", charts.columns: "bar"}
        if self._chart in unit:  # these have no room for each count
            span = dict.fromkeys(f"{count:,}" for count in drawn[self._count].agg(["min", "max"]))
            sentences.append(f"A {unit[self._chart]} counts {' to '.join(span)} {self._count}.")
        if self._is_marked(drawn).any():
            sentences.append(KEY)
        return " ".join(sentences + self._notes)

    @property
    def _has_legend(self) -> bool:
        return bool(self._across) and self._chart is not charts.heatmap and not self._table.empty

    @property
    def _axis_label(self) -> str:
        """Empty where the values along the axis speak for themselves."""
        named = [key for key in self._along if self._table[key].dtype not in (bool, "boolean")]
        label = ", ".join(map(heading, named))
        return "" if label in ("Name", "Yaku", "Result") else label

    @property
    def _is_stacked(self) -> bool:
        return self._across == ["placement"] and self._count == "seats"

    @property
    def _is_on_a_scale(self) -> bool:
        return bool(self._along) and not self._is_stacked and _is_scale(self._table[self._along[0]])

    def _is_marked(self, rows: pd.DataFrame) -> "pd.Series":
        return (rows[[f"{name} mark" for name in self._measures]] != "").any(axis=1)

    def _choose_chart(self) -> Chart:
        if self._is_stacked:
            return charts.stacks
        series = len(_distinct(self._table, self._across))
        if self._is_on_a_scale:
            return charts.heatmap if series > _MOST_LINES else charts.lines
        if series > (2 if self._count == "hands" else len(PALETTE)):
            return charts.heatmap
        if self._count == "games" or not all(m.is_rate for m in self._measures.values()):
            return charts.dots
        return charts.columns if self._along == ["tile_class"] else charts.bars

    def _panel(self, kind: tuple[Any, ...], measure: str) -> Panel:
        rows = self._table[[each == kind for each in _tuples(self._table, self._apart)]]
        if self._along in (["yaku"], ["result"]) and "count" in rows:  # some cannot happen
            rows = rows[rows.groupby(self._along, observed=True)["count"].transform("sum") > 0]
        places = self._places(rows)
        points = pd.DataFrame(
            {
                "place": _indexes(rows, self._along, places),
                "series": _indexes(rows, self._across, self._series),
                "at": rows[self._along[0]] if self._along else 0,
                "value": rows[measure],
                "low": rows[f"{measure}_low"],
                "high": rows[f"{measure}_high"],
                "count": rows[self._behind[measure]],
                "mark": rows[f"{measure} mark"],
            }
        )
        quantity = self._measures[measure].quantity
        alike = self._table[[n for n, m in self._measures.items() if m.quantity == quantity]]
        own = COLOURS.get(self._across[0]) if len(self._across) == 1 else None
        return Panel(
            points[(points["place"] >= 0) & (points["series"] >= 0) & points["value"].notna()],
            self._measures[measure],
            self._behind[measure].replace("_", " "),
            [_label(self._along, place) for place in places],
            [_label(self._across, series) for series in self._series],
            [own.get(value, MUTED) for (value,) in self._series]
            if own
            else list(islice(cycle(PALETTE), len(self._series))),
            (alike.min().min(), alike.max().max()),
        )

    def _places(self, rows: pd.DataFrame) -> list[tuple[Any, ...]]:
        """What runs along the axis. All panels share a scale, but each has its own list."""
        if not self._is_on_a_scale:
            first = _distinct(rows, self._along)[: self._most_places]
            return list(dict.fromkeys(first + _distinct(rows[self._is_marked(rows)], self._along)))
        scale = sorted(_distinct(self._table.dropna(subset=self._along), self._along))
        return scale if self._chart is charts.lines else scale[: self._most_places]

    def _draw(self, axes: Axes, panel: Panel, is_first: bool) -> None:
        if panel.points.empty:
            _say_too_few(axes)
            return
        self._chart(axes, panel)
        if self._chart in (charts.lines, charts.heatmap, charts.columns):
            axes.set_xlabel(self._axis_label)
        elif is_first:
            axes.set_ylabel(self._axis_label)
        else:
            axes.tick_params(labelleft=False)
        if self._chart is charts.heatmap and not is_first:
            axes.tick_params(labelleft=False)

    def _panel_title(self, kind: tuple[Any, ...], panel: Panel, is_first: bool) -> str:
        told = dict(zip(self._apart, kind, strict=True))
        if "site" in told and self._table["site"].nunique(dropna=False) == 1:
            del told["site"]
        who, what = ", ".join(map(wording, told, told.values())), panel.measure.label
        if self._chart is charts.heatmap and panel.measure.is_rate:
            what += ", %"
        if len(self._measures) > 1:
            return f"{who if is_first else ''}\n{what}"
        return who if what == "Share" else f"{who}: {what.lower()}" if who else what

    def _share_scales(self, grid: list[Axes], panels: list[Panel]) -> None:
        """So that the eye can compare four players with three, and one choice with the other."""
        if self._chart is charts.heatmap:  # whose shades have one span already
            return
        names = ["ylim"] if self._chart is charts.columns else ["xlim", "ylim"]
        for measure, name in product(self._measures.values(), names):
            pairs, quantity = zip(grid, panels, strict=False), measure.quantity
            alike = [axes for axes, p in pairs if p.measure.quantity == quantity and len(p.points)]
            limits = [limit for axes in alike for limit in getattr(axes, f"get_{name}")()]
            for axes in alike:
                runs_down = name == "ylim" and axes.yaxis_inverted()  # as a list does
                axes.set(**{name: (min(limits), max(limits))[:: -1 if runs_down else 1]})

    def _add_legend(self, figure: Plot, panel: Panel, place: Any, columns: int) -> None:
        is_clear = set(self._across) <= {*COLOURS, "wait_shape", "room", "name", "is_dealer"}
        figure.legend(
            [Patch(color=colour) for colour in panel.colours],
            panel.series,
            title=None if is_clear else ", ".join(map(heading, self._across)),
            title_fontsize=SMALL,
            loc=place,
            ncols=columns,
            handlelength=0.8,
            handletextpad=0.5,
            columnspacing=0.9,
        )

    def _size(self, panels: list[Panel], wide: int, tall: int) -> tuple[float, float]:
        height = 3.1
        if self._chart in (charts.bars, charts.dots, charts.stacks) and panels:
            each = 0.45 if self._chart is charts.stacks else 0.1 + 0.15 * len(self._series)
            height = 0.9 + each * max(2, *(len(panel.places) for panel in panels))
        width = 7.0 if wide == 1 else max(11.0, 2.6 * wide)
        if self._chart is charts.heatmap and panels:
            height = max(height, 0.9 + 0.27 * len(self._series))
            width = max(width, wide * (1.5 + 0.25 * max(len(panel.places) for panel in panels)))
        return width, 0.8 + tall * height


def _least_count(table: pd.DataFrame, count: str, min_count: int | None) -> "pd.Series":
    """For each row. The default is small beside the largest group, so that little data shows."""
    if min_count is not None:
        return pd.Series(min_count, table.index)
    sides = [table[key] for key in (*apart_keys(table), "is_player") if key in table]
    by_side = table[count].groupby(sides or np.zeros(len(table)), observed=True, dropna=False)
    largest = by_side.transform("max")
    fraction = 4 if "turn" in table else 10  # a wild point spoils a line more than a list
    return (largest // fraction).clip(upper=_ENOUGH_ROWS)


def _is_scale(values: "pd.Series") -> bool:
    if pd.api.types.is_datetime64_any_dtype(values):
        return True
    is_number = pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)
    return is_number and (
        values.name in ("turn", "shanten_before") or values.nunique() > _MOST_LINES
    )


def _tuples(rows: pd.DataFrame, keys: list[str]) -> list[tuple[Any, ...]]:
    columns = ([None if pd.isna(value) else value for value in rows[key].tolist()] for key in keys)
    return list(zip(*columns, strict=True)) if keys else [()] * len(rows)


def _distinct(rows: pd.DataFrame, keys: list[str]) -> list[tuple[Any, ...]]:
    return list(dict.fromkeys(_tuples(rows, keys)))


def _indexes(rows: pd.DataFrame, keys: list[str], known: list[tuple[Any, ...]]) -> list[int]:
    index = {values: place for place, values in enumerate(known)}
    return [index.get(values, -1) for values in _tuples(rows, keys)]


def _label(keys: list[str], values: tuple[Any, ...]) -> str:
    text = ", ".join(map(wording, keys, values)) or "All"
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def _say_too_few(axes: Axes) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, "Too few cases to draw", ha="center", color=MUTED)
