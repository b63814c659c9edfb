"""The manual is true: its examples run, its links lead somewhere, and its tables are current."""

import re
import shlex

import pytest

from docs import make_tables
from etl.cli import main
from tests.paths import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks_of(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/converting.md",
        "docs/loading.md",
        "docs/hands.md",
        "docs/datasets.md",
        "docs/advice.md",
        "docs/review.md",
        "docs/viewer.md",
        "docs/bots.md",
        "docs/exporting.md",
        "docs/selfplay.md",
    ],
)
def test_the_examples_of_a_page_run(page, sample_dataset, tmp_path, monkeypatch, capsys):
    """A `console` block, and a `text` block after Python, show what is really printed."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sample_logs").symlink_to(ROOT / "sample_logs")
    if page == "docs/hands.md":
        (tmp_path / "samples").symlink_to(sample_dataset)
    names, before, ran = {}, None, 0
    for language, text in blocks_of(page):
        if language == "python":
            capsys.readouterr()
            exec(text, names)
            ran += 1
        elif language == "text" and before == "python":
            assert capsys.readouterr().out.split() == text.split()
        elif language == "sh":
            for command in re.findall(r"^mjlog-etl (.*)", text, re.M):
                assert main(shlex.split(command, comments=True)) == 0
                ran += 1
        elif language == "console":
            for command, shown in re.findall(r"^\$ mjlog-etl (hand .*)\n([^$]*)", text, re.M):
                capsys.readouterr()
                assert (main(command.split()), capsys.readouterr().out) == (0, shown)
        before = language
    assert ran


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", heading.lower()) for heading in headings]
            assert anchor in [slug.replace(" ", "-") for slug in slugs]


def test_the_table_reference_is_current():
    assert make_tables.PATH.read_text("utf-8") == make_tables.page(), "Run `make docs`."
