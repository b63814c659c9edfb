"""A person who taps and types, and knows nothing but what the page shows."""

import json

from tests.web.game.person import CLOCK

_READERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const faces = (selector) => all(`${selector} .tile`).map((tile) => tile.dataset.tile);
"""
_CHOOSING = '.own[aria-disabled="false"], .action, #result:not([hidden])'
_SCREEN = "all('#round, #seats, #hand, #actions, #log, #result').map((part) => part.innerHTML)"
_CALLS = ("ron", "tsumo", "riichi", "kita", "kan", "pon", "chi", "nine_terminals", "pass")


class Person:
    """`moves` lists what they did: a button's name, or a discard and whether it was just drawn."""

    def __init__(self, tab, has_touch=False):
        self.tab, self.page, self.run, self.moves = tab, tab.page, tab.run, []
        self._has_touch = has_touch
        self.page.wait_for_selector(".own")

    def beside(self, link=""):
        return Person(self.tab.beside(link), self._has_touch)

    def reload(self):
        self.page.reload()
        self.page.wait_for_selector(".own")

    def sees(self, selector):
        return self.run(f"all({json.dumps(selector)}).some((each) => each.checkVisibility())")

    def text(self, selector):
        return self.run(f"all({json.dumps(selector)}).map((each) => each.textContent)")

    def screen(self):
        return self.run(_SCREEN)

    def wait(self, ms):
        self.run(f"passTime({ms})")

    def wait_for_choice(self):
        """Let the others play."""
        asked = f"document.querySelector({json.dumps(_CHOOSING)})"
        self.run(f"(() => {{ for (let n = 0; n < 9999 && !{asked}; n++) passTime(100); }})()")

    def spot_of(self, selector):
        element = f"all({json.dumps(selector)}).at(-1)"
        box = self.run(
            f"({element}.scrollIntoView({{ block: 'nearest' }}), {element}.getBoundingClientRect())"
        )
        return box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.6

    def tap_at(self, spot):
        (self.page.touchscreen.tap if self._has_touch else self.page.mouse.click)(*spot)

    def tap(self, selector, again_after=None):
        """After a moment's thought. With `again_after`, the spot is hit twice."""
        self.wait(600)
        spot = self.spot_of(selector)
        self.tap_at(spot)
        if again_after is not None:
            self.wait(again_after)
            self.tap_at(spot)

    def choose(self, value, again_after=None):
        self.tap(f"dialog [data-value={json.dumps(value)}]", again_after)

    def discard(self, place):
        """`place` counts from 0. A phone needs the tile lifted first."""
        tile = f'.own[data-value="{place}"]'
        self.moves.append((self.run(f"faces('{tile}')")[0], self.sees(f"{tile}.drawn")))
        was_lifted = self.sees(f"{tile}.lifted")
        self.tap(tile)
        if not was_lifted and self.sees(f"{tile}.lifted"):
            self.tap_at(self.spot_of(tile))

    def advised_places(self):
        """Of the tiles like the starred one."""
        starred = self.run("faces('.own:has(.best)')")
        tiles = f".own[aria-disabled='false']:has([data-tile='{starred[0]}'])"
        return self.run(f'all("{tiles}").map((tile) => Number(tile.dataset.value))')

    def follow_hint(self, again_after=None, pick=max):
        """One move, or the Next of a card. `pick` chooses among tiles alike."""
        advised, has_card = self.run("[all('.action.best')[0]?.className, all('#next').length]")
        if has_card:
            self.tap("#next", again_after)
        elif not advised:
            self.discard(pick(self.advised_places()))
        else:
            call = next((name for name in _CALLS if name in advised.split()), None)
            drawn = self.run("faces('.own.drawn')")
            if call:  # or else it is a form of the call before
                self.moves.append((drawn[0], True) if call == "pass" and drawn else call)
            self.tap(".action.best", again_after)

    def play_until(self, selector):
        self.wait_for_choice()
        while not self.sees(selector):
            assert not self.sees("#again"), f"the game ended without {selector}"
            self.follow_hint()
            self.wait_for_choice()


def take_a_seat(open_page, page, link, size=(900, 560), has_touch=False, **options):
    tab = open_page(page, link, size, _READERS, prelude=CLOCK, has_touch=has_touch, **options)
    return Person(tab, has_touch)
