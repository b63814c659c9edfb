"""Remake play.png from docs/play.html: `python -m docs.images.make_play`. Needs Chromium."""

import io

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browsers import Tab, launch
from tests.paths import ROOT
from tests.web.game.person import HELPERS, wait_for_choice

GAP = 30
VIEWS = [
    ("seed=36&players=4&length=south", (1280, 760), {}),
    ("seed=170&length=south", (375, 760), {"has_touch": True}),
]
LIVELY_MOMENT = """offers("discard") && now.scene.tiles_left < 32
    && now.scene.seats.some((seat) => seat.riichi)
    && now.scene.seats.some((seat) => seat.melds.length)
    && ((own) => !own.riichi && own.outlook.shanten < 2)(now.scene.seats[now.game.seat])"""


def main():
    path, pictures = ROOT / "docs" / "play.html", []
    with sync_playwright() as driver, launch(driver, "chromium") as browser:
        for link, size, options in VIEWS:
            tab = Tab(browser, path, f"{link}&speed=instant", size, HELPERS, **options)
            wait_for_choice(tab)
            assert tab.run(f"playUntil(() => {LIVELY_MOMENT})")
            pictures.append(Image.open(io.BytesIO(tab.page.screenshot())))
    desktop, phone = pictures
    both = Image.new("RGB", (desktop.width + GAP + phone.width, desktop.height), "white")
    both.paste(desktop)
    both.paste(phone, (desktop.width + GAP, 0))
    both.quantize(256, kmeans=1).save(ROOT / "docs" / "images" / "play.png", optimize=True)


if __name__ == "__main__":
    main()
