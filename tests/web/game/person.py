"""Opening the page, clicking on it, and skipping ahead in its game."""

import json
from pathlib import Path

PHONES = [(420, 912), (393, 852), (390, 668), (360, 640)]
TOUCH = {"has_touch": True}

CLOCK = Path(__file__).with_name("clock.js").read_text("utf-8")

HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const labels = (selector) => all(selector).map((element) => element.getAttribute("aria-label"));
const screen = () => ["round", "seats", "hand", "actions", "log"].map((id) => byId(id).innerHTML);
// Skip ahead without drawing, with the person's character choosing.
const playUntil = (isThere) => {
  const [drawing, showing, hints] = [draw, present, settings.hints];
  draw = present = () => (now.scene = now.game.scene(isAllOpen()));
  settings.hints = false;
  while (!isThere() && now.cards[0] !== finalCard) {
    if (now.cards.length) nextCard();
    else choose(now.game.cpuChoice(now.game.seat));
  }
  [draw, present, settings.hints] = [drawing, showing, hints];
  if (now.prompt) now.prompt.options = now.game.advisedOptions();
  present();
  return Boolean(isThere());
};
const offers = (type) => now.prompt?.options.some((option) => option.type === type);
"""


def sit_down(open_page, page, link, **options):
    """Open the page at instant speed, and wait for the first choice."""
    options = {"size": (900, 560), "prelude": CLOCK} | options
    tab = open_page(page, f"{link}&speed=instant", helpers=HELPERS, **options)
    wait_for_choice(tab)
    return tab


def press(tab, value):
    click(tab, f"dialog [data-value={json.dumps(value)}]")


def wait_for_choice(tab):
    tab.page.wait_for_selector('.own[aria-disabled="false"], .action')


def click(tab, selector):
    """A real click on the middle of the last match, without Playwright's slow checks."""
    box = tab.run(f"(passTime(600), all({json.dumps(selector)}).at(-1).getBoundingClientRect())")
    tab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def click_through(tab, game):
    """Play the moves of `personsGame`, and put away each result card."""
    for index, cards in enumerate(game["rounds"]):
        moves = [move for move in game["moves"] if move["round"] == index]
        while moves:
            move = moves.pop(0)
            if move["type"] == "riichi":
                click(tab, ".action.riichi")
                tiles = move["riichiTiles"]
                _discard(tab, moves.pop(0)["tile"] if len(tiles) > 1 else tiles[0])
            elif move["tile"]:
                _discard(tab, move["tile"])
            else:
                click(tab, f".action.{'kan' if move['type'].endswith('kan') else move['type']}")
                if move["forms"] > 1:
                    click(tab, f'.action.form[aria-keyshortcuts="{move["form"] + 1}"]')
        assert tab.page.query_selector("#save-log") is None
        for _ in range(cards):
            click(tab, "#next")


def _discard(tab, tile):
    click(tab, f'.own[aria-disabled="false"]:has([data-tile="{tile}"])')
