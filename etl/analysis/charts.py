"""The kinds of chart. Each draws one measure on one pair of axes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgb
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FuncFormatter, MaxNLocator

from etl.analysis.canvas import GRID, INK, INK_ON_COLOUR, MUTED, SHADES, SMALL
from etl.analysis.marks import HIGHER
from etl.analysis.measures import Measure

_FEW_CELLS = 12
_FEW_ROWS = 100  # a figure that rests on fewer has their number beside it

_LETTER = 0.074  # inches
_WHISKER: dict[str, Any] = {"color": INK, "linewidth": 0.9, "alpha": 0.7}


@dataclass(frozen=True)
class Panel:
    """`points` has `value`, `low`, `high`, `count` and `mark`, and says where they go.

    `place` indexes `places`, the labels along the axis; `at` is the value behind that label; and
    `series` indexes `series` and `colours`.
    """

    points: pd.DataFrame
    measure: Measure
    counted: str  # what `count` counts
    places: list[str]
    series: list[str]
    colours: list[str]
    span: tuple[float, float]  # of the measure over all panels

    def each_series(self) -> Iterator[tuple[pd.DataFrame, str]]:
        for index, colour in enumerate(self.colours):
            yield self.points[self.points["series"] == index].sort_values("place"), colour


Chart = Callable[[Axes, Panel], None]


def lines(axes: Axes, panel: Panel) -> None:
    """The first series lies on top, and a player's is the first."""
    is_dated = pd.api.types.is_datetime64_any_dtype(panel.points["at"])
    for points, colour in reversed(list(panel.each_series())):
        at = points["at"].to_numpy("datetime64[s]" if is_dated else float)
        band: dict[str, Any] = {
            "facecolor": (colour, 0.18),
            "edgecolor": (colour, 0.75),
            "linewidth": 0.5,
        }
        axes.fill_between(at, points["low"], points["high"], **band)
        axes.plot(at, points["value"], color=colour, linewidth=2, marker="o", markersize=3.5)
        if len(points) == 1:  # its band has no width
            axes.vlines(at, points["low"], points["high"], color=colour, alpha=0.6, linewidth=3)
        _write_marks(axes, points.assign(at=at), "at", "value", below_if_lower=True)
    if 0 <= panel.points["value"].min() < 0.75 * panel.points["value"].max():
        axes.set_ylim(bottom=0)
    if is_dated:
        axes.xaxis.set_major_locator(days := AutoDateLocator(maxticks=8))  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_formatter(ConciseDateFormatter(days))  # type: ignore[no-untyped-call]
    else:
        is_whole = bool((panel.points["at"] % 1 == 0).all())
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=is_whole, steps=[1, 2, 5, 10]))
        if is_whole and panel.points["at"].nunique() == 1:
            axes.set_xlim(float(panel.points["at"].iloc[0]) + np.array([-1.5, 1.5]))
    _finish(axes, axes.yaxis, panel)


def columns(axes: Axes, panel: Panel) -> None:
    points, width = _side_by_side(panel)
    axes.bar(points["spot"], points["value"], 0.92 * width, color=points["colour"])
    axes.vlines(points["spot"], points["low"], points["high"], **_WHISKER)
    zeros = points[points["value"] == 0]
    _mark_zeros(axes, zeros["spot"], zeros["value"], zeros)
    _write_marks(axes, points, "spot", "high")
    axes.set_xticks(range(len(panel.places)), panel.places)
    _finish(axes, axes.yaxis, panel)


def bars(axes: Axes, panel: Panel) -> None:
    points, width = _side_by_side(panel)
    axes.barh(points["spot"], points["value"], 0.9 * width, color=points["colour"])
    axes.hlines(points["spot"], points["low"], points["high"], **_WHISKER)
    zeros = points[points["value"] == 0]
    _mark_zeros(axes, zeros["value"], zeros["spot"], zeros)
    _finish_rows(axes, points, panel)


def dots(axes: Axes, panel: Panel) -> None:
    """For values whose distance from zero says little."""
    points, _ = _side_by_side(panel)
    colours = list(points["colour"])
    axes.hlines(points["spot"], points["low"], points["high"], colours, linewidth=4, alpha=0.28)
    axes.scatter(points["value"], points["spot"], 26, colours, zorder=3)
    _finish_rows(axes, points, panel)


def stacks(axes: Axes, panel: Panel) -> None:
    """For shares that add up to one."""
    filled = np.zeros(len(panel.places))
    least = 0.07 if axes.figure.bbox.width > 5 * axes.figure.dpi else 0.14  # with room for a label
    for points, colour in panel.each_series():
        places, shares = points["place"].to_numpy(), points["value"].to_numpy()
        axes.barh(places, shares, 0.74, filled[places], color=colour, edgecolor="white")
        for place, share, mark in zip(places, shares, points["mark"], strict=True):
            if share >= least * (1.5 if mark else 1):
                text = f"{share:.0%}{mark}"
                _write_on(axes, filled[place] + share / 2, place, text, colour, SMALL)
        filled[places] += shares
    axes.set_xlim(0, 1)
    counts = dict(zip(panel.points["place"], panel.points["count"], strict=True))
    few = {at: f"\n({count} {panel.counted})" for at, count in counts.items() if count < _FEW_ROWS}
    _label_rows(axes, [label + few.get(at, "") for at, label in enumerate(panel.places)])
    _finish(axes, axes.xaxis, panel)


def heatmap(axes: Axes, panel: Panel) -> None:
    """For more series than lines could keep apart."""
    points = panel.points
    cells = np.full((len(panel.series), len(panel.places)), np.nan)
    cells[points["series"], points["place"]] = points["value"]
    edges = [np.arange(count + 1) - 0.5 for count in reversed(cells.shape)]
    mesh = axes.pcolormesh(*edges, cells, cmap=SHADES)
    mesh.set(clim=panel.span, edgecolor="white", linewidth=1)
    size = 8 if len(panel.places) <= _FEW_CELLS else 7
    for place, series, value in points[["place", "series", "value"]].itertuples(index=False):
        if panel.measure.is_rate:
            text = f"{100 * value:.{1 if panel.span[1] < 0.3 else 0}f}"
        else:
            text = f"{value / 1000:.1f}k" if "," in panel.measure.pattern else f"{value:.1f}"
        _write_on(axes, place, series, text, SHADES(mesh.norm(value)), size)
    axes.set_xticks(range(len(panel.places)), panel.places)
    if sum(map(len, panel.places)) > 3 * max(len(panel.places), _FEW_CELLS):
        axes.set_xticklabels(panel.places, rotation=45, ha="right", rotation_mode="anchor")
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(length=0, labelsize=SMALL, labelcolor=INK)
    _label_rows(axes, panel.series)


def room_for(labels: list[str], with_counts: bool) -> float:
    """The inches that the labels of rows take."""
    return _LETTER * max(len("(99 seats)") * with_counts, *map(len, labels), 0)


def _side_by_side(panel: Panel) -> tuple[pd.DataFrame, float]:
    """The points of a place, centred on it with no gap for a series that it lacks."""
    points = panel.points.sort_values(["place", "series"])
    together = points.groupby("place")["series"]
    sizes = together.transform("size")
    width = 0.8 / sizes.max()
    spots = points["place"] + width * (together.cumcount() - (sizes - 1) / 2)
    return points.assign(spot=spots, colour=[panel.colours[i] for i in points["series"]]), width


def _finish_rows(axes: Axes, points: pd.DataFrame, panel: Panel) -> None:
    longest = 0
    for point in points.to_dict("records"):
        end = (point["value"] if np.isnan(point["high"]) else point["high"], point["spot"])
        text = panel.measure.show(point["value"]) + point["mark"] + _cases(point, panel)
        axes.annotate(text, end, (4, 0), textcoords="offset points", va="center", size=SMALL)
        longest = max(longest, len(text))
    left, right = axes.get_xlim()
    room = min(longest * _LETTER * axes.figure.dpi / axes.bbox.width, 0.6)  # for those figures
    axes.set_xlim(left, left + (right - left) / (1 - room))
    _label_rows(axes, panel.places)
    _finish(axes, axes.xaxis, panel)


def _cases(point: dict[Any, Any], panel: Panel) -> str:
    count = point["count"]
    if count >= _FEW_ROWS:
        return ""
    if panel.measure.is_rate:
        return f" ({round(point['value'] * count)} of {count})"
    return f" ({count} {panel.counted})"


def _mark_zeros(axes: Axes, x: "pd.Series", y: "pd.Series", zeros: pd.DataFrame) -> None:
    """A bar of no length would look like a group without rows."""
    if len(zeros):
        axes.scatter(x, y, 16, list(zeros["colour"]), marker="s", zorder=3, clip_on=False)


def _write_marks(
    axes: Axes, points: pd.DataFrame, x: str, y: str, below_if_lower: bool = False
) -> None:
    """On a line, a mark goes on the side away from the rest."""
    for point in points[points["mark"] != ""].to_dict("records"):
        offset = (0, -8 if below_if_lower and point["mark"] != HIGHER else 7)
        style: dict[str, Any] = {"ha": "center", "va": "center", "size": SMALL}
        axes.annotate(
            point["mark"], (point[x], point[y]), offset, textcoords="offset points", **style
        )


def _label_rows(axes: Axes, labels: list[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)


def _finish(axes: Axes, values: Axis, panel: Panel) -> None:
    bins = 5 if values is axes.yaxis else 4
    values.set_major_locator(MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10]))
    values.set_major_formatter(FuncFormatter(lambda value, _: panel.measure.tick(value)))
    values.grid(color=GRID, linewidth=0.8)
    axes.tick_params(length=0, pad=5, labelsize=SMALL, labelcolor=INK)
    values.set_tick_params(labelcolor=MUTED)


def _write_on(axes: Axes, x: float, y: float, text: str, ground: Any, size: float) -> None:
    is_dark = np.dot(to_rgb(ground), (0.3, 0.59, 0.11)) < 0.55
    colour = "white" if is_dark else INK_ON_COLOUR
    axes.text(x, y, text, ha="center", va="center", size=size, color=colour)
