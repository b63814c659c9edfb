"""The code in the cookbook and in the page on analysis, run as a reader would run it."""

import ast
import re
from collections import defaultdict

import numpy as np
import pytest

import etl
from benchmarks.plain_replay import log_files, read_log
from etl.analysis.measures import COUNTS as ADDED_UP
from etl.analysis.measures import keys_of
from tests.analysis.plain_counts import COUNTS, OF_BOTH_SIZES
from tests.paths import ROOT, THOROUGH
from tests.tables.plain_columns import Game


class Totals:
    """The running count of one recipe: by group, figure and game, a total and a count."""

    def __init__(self, count, then):
        self._count, self._then = count, then
        self._sums = defaultdict(lambda: defaultdict(dict))

    def add(self, game, me, number):
        for group, figures in self._count(game, me):
            for name, value in figures.items():
                by_game = self._sums[group][name]
                if value is not None:
                    total, count = by_game.get(number, (0, 0))
                    by_game[number] = total + value, count + 1

    def answer(self):
        def figure(name, by_game):
            total, count = (sum(pair[at] for pair in by_game.values()) for at in (0, 1))
            return total if name in ADDED_UP else total / count if count else None

        rows = self._sums.items()
        return self._then({group: {x: figure(x, row[x]) for x in row} for group, row in rows})

    def jackknife_widths(self, name):
        """Of the 95% intervals, from leaving out each game in turn; only where cases are many."""
        widths = {}
        for group, row in self._sums.items():
            totals, counts = np.array(list(row[name].values()), float).T
            if np.count_nonzero(totals) >= 5:
                means = (totals.sum() - totals) / (counts.sum() - counts)
                widths[group] = 2 * 1.96 * np.sqrt((len(means) - 1) * means.var())
        return widths


def blocks_of(page):
    """Each block of Python under its heading."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    for section in re.split(r"^#{2,} ", text, flags=re.M):
        for code in re.findall(r"^```python\n(.*?)^```", section, re.M | re.S):
            yield section.partition("\n")[0], code


(_, START), *RECIPES, (_, VIEW) = blocks_of("cookbook.md")

pytestmark = pytest.mark.filterwarnings("error")


def answer(code, names):
    *steps, last = ast.parse(code).body
    exec(compile(ast.Module(steps, []), "recipe", "exec"), names)
    return eval(compile(ast.Expression(last.value), "recipe", "eval"), names)


def started_on(path):
    names = {}
    exec(START.replace('"samples"', repr(str(path))), names)
    return names


@pytest.fixture(scope="module")
def counted(real_logs, request, tmp_path_factory):
    """The names that recipes start with, on real logs, and each recipe's answer counted again."""
    paths = log_files(real_logs)[:: 1 if THOROUGH else 40]
    if THOROUGH:
        data = request.getfixturevalue("real_dataset")
    else:
        data = tmp_path_factory.mktemp("cookbook") / "data"
        etl.convert(paths, data, tables="all", workers=1, quiet=True)
    names = started_on(data)
    totals = {title: Totals(*count) for title, count in COUNTS.items()}
    for number, path in enumerate(paths):
        game = Game(read_log(path), path.name, with_good_ukeire=False)
        for total in totals.values():
            total.add(game, names["me"], number)
    return names, totals


def by_group(title, table):
    """Each row under its group, as the plain counts name it."""
    implied = {"site"} if title in OF_BOTH_SIZES else {"site", "num_players"}
    keys = [key for key in keys_of(table) if key not in implied]
    if "rows" in table and len(figures := table.columns[len(keys_of(table)) + 2 :]) == 3:
        table = table.assign(
            **dict(zip(["mean", "mean_low", "mean_high"], table[figures].T.values, strict=True))
        )
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    groups = (tuple(row[key] for key in keys) for row in rows)
    found = {
        group[0] if len(keys) == 1 else group: row for group, row in zip(groups, rows, strict=True)
    }
    assert len(found) == len(table)
    return found


@pytest.mark.parametrize(("title", "code"), RECIPES, ids=[title for title, _ in RECIPES])
def test_a_recipe_gives_what_a_count_of_the_xml_gives(counted, title, code):
    names, totals = dict(counted[0]), counted[1][title]
    result, is_plotted = answer(code, names), "plot(" in code
    assert len(code.splitlines()) <= (5 if is_plotted else 6)
    rows = by_group(title, names["table"] if is_plotted else result)
    expected = {
        (group, name): value
        for group, row in totals.answer().items()
        for name, value in row.items()
        if value is not None
    }
    figures = {name for _, name in expected}
    found = {(g, x): row[x] for g, row in rows.items() for x in figures if row[x] is not None}
    assert found == pytest.approx(expected, abs=1e-9)
    assert len(set(expected.values())) > 1
    if is_plotted:
        assert result.axes[0].has_data()
        (name,) = figures - set(ADDED_UP)
        widths = totals.jackknife_widths(name)
        ours = {group: rows[group][f"{name}_high"] - rows[group][f"{name}_low"] for group in widths}
        assert widths and ours == pytest.approx(widths, rel=0.25)


def test_the_recipes_run_on_the_sample_logs(sample_dataset):
    names = started_on(sample_dataset)
    for _, code in RECIPES:
        result = answer(code, dict(names))
        assert result.axes[0].has_data() if "plot(" in code else len(result)
    assert "<html" in answer(VIEW, names).html


def test_the_examples_of_the_page_on_statistics_run(sample_dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "samples").symlink_to(sample_dataset)
    names, written = {}, set()
    for _, code in blocks_of("analysis.md"):
        exec(code, names)
        written |= set(re.findall(r'save(?:fig)?\("(.+?)"', code))
    assert written == {path.name for path in tmp_path.iterdir() if path.is_file()} != set()
