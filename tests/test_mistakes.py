"""Slips that users make get an `EtlError` that says what to do, and cost them nothing."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest

import etl
from tests.logs import FOUR, THREE, convert, write_logs
from tests.paths import ROOT, SAMPLE_LOGS

HAND = etl.Hand.parse("234567p234678s88p")
HANDS = pd.DataFrame({"hand": ["1m", "9m"], "num_players": [3, 4]})


@pytest.mark.parametrize("wrong", [None, 7, b"<mjloggm/>", io.StringIO(FOUR), [None], "a\0b"])
@pytest.mark.parametrize(
    "use",
    [
        lambda wrong, _: etl.read(wrong, "turns"),
        lambda wrong, _: etl.view(wrong),
        lambda wrong, _: etl.load(wrong, "turns"),
        lambda wrong, out: etl.convert(wrong, out),
        lambda wrong, _: etl.convert(SAMPLE_LOGS, wrong),
        lambda wrong, _: etl.simulate(wrong, 1),
    ],
)
def test_what_is_no_path(use, wrong, tmp_path):
    with pytest.raises(etl.UsageError, match="path"):
        use(wrong, tmp_path)


@pytest.mark.parametrize(
    ("use", "advice"),
    [
        (lambda: etl.counts(HANDS[["hand"]]), "one column"),
        (lambda: etl.shanten(HANDS["hand"], HANDS["num_players"]), "one number"),
        (lambda: HAND.score("7p", dora=2), "text"),
        (lambda: HAND.score("7p", with_=[1]), "text"),
        (lambda: HAND.score(None), "winning tile"),
    ],
)
def test_what_is_no_hand(use, advice):
    with pytest.raises(etl.HandError, match=advice):
        use()


def test_numpy_integers_are_numbers(tmp_path):
    paths = etl.simulate(tmp_path / "logs", np.int64(1), seed=np.int64(2), players=np.int8(3))
    assert convert(paths, tmp_path / "data", players=np.int64(3)) == {"converted": 1}


def test_a_set_of_tiles_matches_in_any_spelling(sample_dataset):
    found = etl.load(sample_dataset, "turns", ["waits"], where={"waits": ["4m1m", "２５Ｐ"]})
    assert set(found["waits"]) == {"1m4m", "2p5p"}


def test_the_start_of_a_name_suggests_that_name(sample_dataset):
    with pytest.raises(etl.UsageError, match="Did you mean 'pon:"):
        etl.load(sample_dataset, "decisions", where={"action": "pon"})


def test_a_page_replaces_a_page_and_nothing_else(tmp_path):
    logs = write_logs(tmp_path, [THREE, FOUR])
    replay = etl.view(logs / "000.xml")
    with pytest.raises(etl.UsageError, match="not HTML"):
        replay.save(logs / "001.xml")
    assert (logs / "001.xml").read_text() == FOUR
    for _ in range(2):
        replay.save(tmp_path / "page")


def test_another_programs_manifest_hides_no_log(tmp_path):
    logs = write_logs(tmp_path / "logs", [FOUR])
    (logs / "_manifest.json").write_text("{}")
    assert convert(logs, tmp_path / "data") == {"converted": 1, "ignored": 1}


def test_an_archive_that_we_cannot_open_is_refused_and_not_ignored(tmp_path):
    heads = [b"7z\xbc\xaf\x27\x1c\0\4", b"Rar!\x1a\x07\1\0"]
    assert convert(write_logs(tmp_path / "logs", heads), tmp_path / "data") == {"refused": 2}
    assert etl.load(tmp_path / "data", "errors")["message"].str.contains("unpack it first").all()


def test_a_part_that_was_edited_or_lost_is_noticed(tmp_path):
    out = shutil.copytree(ROOT / "tests" / "datasets" / "v1-csv", tmp_path / "data")
    [part] = (out / "turns").iterdir()
    part.write_text("".join(part.read_text().splitlines(keepends=True)[:9]))
    with pytest.raises(etl.DatasetError, match="has been changed: it has 8 rows"):
        etl.load(out, "turns")
    part.unlink()
    with pytest.raises(etl.DatasetError, match=f"has lost turns/{part.name}"):
        convert(SAMPLE_LOGS, out, tables="all", format="csv")
    assert convert(SAMPLE_LOGS, out, overwrite=True)["converted"] == 24
