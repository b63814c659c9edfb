"""Walking folders and matching patterns."""

import glob
import os

import pytest

from etl.sources.folders import DATASET_MARKS
from etl.sources.scan import Scanner, count_files, resolve_inputs
from tests.sources.packing import save, scanned

NAMES = ["a.xml", "b/a.xml", "b/c/d.xml", "b/c/e.txt", "b/.f/g.xml", "[h]/i.xml", "b.xml"]


@pytest.fixture
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(tmp_path / "logs", dict.fromkeys(NAMES, b"<a/>"))


@pytest.mark.parametrize(
    "pattern", ["**/*.xml", "logs/**/a.xml", "l*/**/c/*", "**/b/**/*.xml", "logs/?.xml", "*/**/e*"]
)
def test_a_pattern_matches_what_glob_does(logs, pattern):
    for given in (pattern, os.path.join(logs.parent, pattern)):
        assert resolve_inputs(given) == sorted(glob.glob(given, recursive=True))


@pytest.mark.parametrize("given", ["logs", "logs/**", "logs/**/*", "**"])
def test_each_file_is_found_once_and_datasets_are_passed_over(logs, given):
    for mark in DATASET_MARKS:
        save(logs / f"data{mark}", {mark: b"", "games/part.csv": b"", "x.json": b"{}"})
    assert len(scanned(given)[0]) == count_files(resolve_inputs(given)) == len(NAMES)
    assert resolve_inputs("logs/**/*.[tc]*") == [os.path.join("logs", "b", "c", "e.txt")]


@pytest.mark.skipif(os.name == "nt", reason="links need privileges there")
@pytest.mark.parametrize(("given", "count"), [("logs", 7), ("logs/**/*.xml", 5)])
def test_links_do_not_make_a_search_endless(logs, given, count):
    for name in ("here", "here too"):
        (logs / name).symlink_to(".")
    for number in range(12):  # every folder links to every other
        (logs / str(number)).mkdir()
        for other in range(12):
            (logs / str(number) / str(other)).symlink_to(f"../{other}")
    assert len(scanned(given)[0]) == count


@pytest.mark.skipif(os.name == "nt", reason="links need privileges there")
def test_a_link_to_a_missing_file_is_reported(logs):
    (logs / "gone").symlink_to("unmounted/disk")
    assert scanned(logs)[1] == ["No such file or directory"]


@pytest.mark.parametrize(
    ("given", "source"),
    [
        ("logs", "logs/b/c/d.xml"),
        ("logs/b/", "b/c/d.xml"),
        ("logs/b/c/d.xml", "d.xml"),
        ("logs/b/c/..", "b/c/d.xml"),
        ("logs/b/**/d.xml", "b/c/d.xml"),
        ("logs/b/c*", "b/c/d.xml"),
        ("l*/b", "logs/b/c/d.xml"),
    ],
)
def test_a_source_starts_at_the_name_that_was_given_and_the_key_is_the_same(logs, given, source):
    [expected] = Scanner().scan([str(logs / "b/c/d.xml")])
    found = {log.source: log.key for log in Scanner().scan(resolve_inputs(given))}
    assert found[source] == expected.key and "logs" not in expected.key
