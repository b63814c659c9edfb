"""Remake the pictures of the viewer and of a review: `python -m docs.images.make_replays`.

They show sample games only. Needs Chromium and the extra `test`.
"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import etl
from docs.images.make import save
from tests.browsers import DESKTOP, PHONE, Tab, launch
from tests.paths import SAMPLE_LOGS

REVIEWED = SAMPLE_LOGS / "selfplay-4p-east-seed29-000000.xml"
KEYS = ["game_id", "round_index", "event_index", "seat"]
GAP = 30


def busy_moment(players):
    """A late riichi that goes on to win, against as many riichi and calls as can be found."""
    where = {"num_players": players, "turn": (10, 13), "outcome": ["ron", "tsumo"]}
    turns = etl.read(SAMPLE_LOGS, "turns", where=where | {"riichi_declared": True})
    calls = etl.read(SAMPLE_LOGS, "calls").value_counts(["game_id", "round_index"]).reset_index()
    return etl.view(SAMPLE_LOGS, turns.merge(calls).nlargest(1, ["riichi_opponents", "count"]))


def side_by_side(*pictures):
    step = pictures[0].width + GAP
    row = Image.new("RGB", (step * len(pictures) - GAP, pictures[0].height), "white")
    for index, picture in enumerate(pictures):
        row.paste(picture, (index * step, 0))
    return row


def shoot(browser, scratch):
    def shot(path, size=PHONE, click=None):
        page = Tab(browser, path, "", size, "", device_scale_factor=1.25).page
        page.wait_for_selector("#table .side")
        if click:
            page.dispatch_event(click, "click")
        picture = Image.open(io.BytesIO(page.screenshot()))
        page.context.close()
        return picture

    four, three, review = (scratch / f"{name}.html" for name in ("four", "three", "review"))
    busy_moment(4).save(four)
    busy_moment(3).save(three)
    etl.review(REVIEWED, seat=1, out=review)
    save(shot(four, DESKTOP), "viewer.png")
    save(side_by_side(shot(four), shot(four, click="#round-end"), shot(three)), "viewer-phone.png")
    opened = (shot(review, click=f".item >> nth={rank}") for rank in (0, 1))
    save(side_by_side(shot(review), *opened), "viewer-review.png")

    rows, choices, samples = (scratch / name for name in ("rows.html", "choices.html", "samples"))
    etl.convert(SAMPLE_LOGS, samples, quiet=True)
    riichi = {"riichi_declared": True, "num_players": 4, "turn": (9, 14)}
    turns = etl.load(samples, "turns", where=riichi).head(20)
    etl.view(samples, turns[[*KEYS, "waits", "wait_shape", "ukeire", "score"]]).save(rows)
    judged = etl.ml.predictions("expert", samples, "all", num_players=4, where={"round_index": 1})
    etl.view(samples, judged.query("not agrees and event_index > 110").head(20)).save(choices)
    opened = (shot(page, click=".item >> nth=2") for page in (rows, choices))
    save(side_by_side(shot(rows), *opened), "viewer-rows.png")


if __name__ == "__main__":
    with (
        sync_playwright() as driver,
        launch(driver, "chromium") as browser,
        tempfile.TemporaryDirectory() as scratch,
    ):
        shoot(browser, Path(scratch))
