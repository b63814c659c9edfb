"""Remake the pictures of the statistics: `python -m docs.images.make DATASET`.

DATASET needs every table. The pictures show no player's name. Needs Chromium and the extra `test`.
"""

import io
import sys
from pathlib import Path

import pandas as pd
from PIL import Image
from playwright.sync_api import sync_playwright

import etl
from etl import analysis
from tests.analysis.test_placement import cross_validated
from tests.browsers import launch

HERE = Path(__file__).parent
FOUR = {"num_players": 4}


def save(picture, name):
    """In 256 colours. A median cut gives the felt enough shades, but loses a plot's thin lines."""
    method = Image.Quantize.MEDIANCUT if "viewer" in name else Image.Quantize.MAXCOVERAGE
    picture.convert("RGB").quantize(256, method, kmeans=1).save(HERE / name, optimize=True)


def draw_plots(dataset):
    outcomes = ["win_rate", "deal_in_rate", "mean_score_delta"]
    non_suji = {"opponent_in_riichi": True, "safety": "non_suji"}
    rons = etl.load(
        dataset, "opponents", ["game_id", "num_players", "live_suji", "ronned"], where=non_suji
    )
    for name, table, measures in [
        ("live-suji", analysis.estimate(rons, "ronned", by="live_suji"), None),
        ("shanten", analysis.shanten_by_turn(dataset, by="open_melds", where=FOUR), None),
        ("riichi", analysis.riichi_outcomes(dataset, by="wait_shape", where=FOUR), outcomes),
        ("push-fold", analysis.push_fold(dataset, where=FOUR), None),
        ("deal-ins", analysis.deal_ins(dataset), None),
        ("placement", analysis.placement_odds(dataset), None),
    ]:
        save_plot(analysis.plot(table, measures), name)


def draw_calibration(dataset):
    """Each tenth of the odds stands at its mean."""
    rows = pd.concat(cross_validated(dataset, size).assign(num_players=size) for size in (4, 3))
    odds = rows.groupby([rows.num_players.to_numpy(), rows.odds.to_numpy() // 0.1]).odds.transform(
        "mean"
    )
    table = analysis.estimate(rows.assign(odds_given=odds), "happened", by="odds_given")
    figure = analysis.plot(table)
    figure.suptitle("Places in games that the model has not seen", x=0.01, ha="left", weight="bold")
    for axes in figure.axes:
        axes.plot([0, 1], [0, 1], color="grey", linestyle="dashed", linewidth=1, zorder=1)
        axes.xaxis.set_major_formatter("{x:.0%}")
    save_plot(figure, "calibration")


def save_plot(figure, name):
    picture = io.BytesIO()
    figure.savefig(picture, dpi=130)
    save(Image.open(picture), f"plot-{name}.png")


def shoot_report(dataset):
    with sync_playwright() as driver, launch(driver, "chromium") as browser:
        page = browser.playwright.new_page(viewport={"width": 1200, "height": 1120})
        page.set_content(analysis.report(dataset).html)
        save(Image.open(io.BytesIO(page.screenshot())), "report.png")


if __name__ == "__main__":
    draw_plots(sys.argv[1])
    draw_calibration(sys.argv[1])
    shoot_report(sys.argv[1])
