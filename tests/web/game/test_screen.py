"""What the page shows, hides and remembers."""

import pytest

from etl.web.game.characters import CHARACTERS
from tests.paths import THOROUGH
from tests.web.game.person import (
    CLOCK,
    HELPERS,
    PHONES,
    TOUCH,
    click,
    press,
    sit_down,
    wait_for_choice,
)

BOXES = """all(".seat, .pond, .face, #hand, .own:first-child, #actions, #log")
    .map((element) => element.getBoundingClientRect())
    .concat(all(".river .tile:first-child").map((element) => element.getBoundingClientRect()))"""

STICKING_OUT = """all("#game *, dialog > *").filter((element) => {
    if (element.closest("#log p, svg *")) return false;
    const box = element.getBoundingClientRect();
    return Math.min(box.left, box.top, innerWidth - box.right, innerHeight - box.bottom) < -1;
}).map((element) => element.outerHTML.slice(0, 80))"""

OWN_DISCARDS = "all('.side-0 .river .tile').length"


@pytest.mark.parametrize(("players", "seed"), [(4, 2), (3, 1)][: 2 if THOROUGH else 1])
def test_a_phone_has_one_fixed_screen(open_page, fresh_page, players, seed):
    tab = sit_down(open_page, fresh_page, f"open&seed={seed}&players={players}", size=PHONES[0])

    def at_each_size():
        for width, height in PHONES:
            tab.page.set_viewport_size({"width": width, "height": height})
            tab.run("await new Promise(requestAnimationFrame)")
            assert tab.run(STICKING_OUT) == []
            scrolled = "[document.body.scrollWidth, document.body.scrollHeight]"
            assert tab.run(scrolled) == [width, height]
            yield tab.run(BOXES)

    tab.run("playUntil(() => offers('discard') && now.scene.seats.every((s) => s.river.length))")
    early = list(at_each_size())
    hand = tab.run("all('.own').map((tile) => tile.getBoundingClientRect())")
    assert len(hand) == 14
    assert len({tile["top"] for tile in hand}) == 1
    seats = tab.run("all('.seat').map((seat) => seat.getBoundingClientRect())")
    assert [seat["top"] for seat in seats] == sorted(seat["top"] for seat in seats)
    assert min(seat["width"] for seat in seats) > 350
    assert tab.run("byId('log').getBoundingClientRect().top") >= hand[0]["bottom"]

    has_melds = "now.scene.seats.some((seat) => seat.melds.length)"
    assert tab.run(f"playUntil(() => now.prompt && now.scene.tiles_left < 25 && {has_melds})")
    assert list(at_each_size()) == early
    for is_there in ("now.cards.length", "false"):  # a round's card, and the last one
        tab.run(f"playUntil(() => {is_there})")
        assert tab.run(STICKING_OUT) == []


def test_a_finger_lifts_a_tile_first_and_picks_a_form(open_page, fresh_page):
    tab = sit_down(open_page, fresh_page, "seed=36&players=4", size=PHONES[3], **TOUCH)
    tab.run("playUntil(() => offers('discard'))")
    for place in (1, 2, 1):
        tab.page.tap(f".own:nth-child({place})")
        assert tab.run(f"[{OWN_DISCARDS}, all('.lifted').length]") == [0, 1]
    lifted = tab.run("labels('.lifted .piece')")
    tab.page.tap(".own:nth-child(1)")
    assert tab.run("labels('.side-0 .river .tile')[0].split(',')[0]") == lifted[0]

    assert tab.run("playUntil(() => now.prompt && formsOf('chi').length > 1)")
    tab.run("passTime(500)")
    tab.page.tap(".action.chi")
    first, second, *_ = tab.run("labels('.action.form .melds')")
    tab.run("passTime(500)")  # a button ignores the second half of a double tap
    tab.page.tap(".action.form[aria-keyshortcuts='2']")
    tab.page.wait_for_selector("#hand .melds")
    [melds] = tab.run("labels('#hand .melds')")
    assert first != second
    assert melds.endswith(second.removeprefix("Melds: "))


def test_the_keyboard_plays_and_all_has_a_name(open_page, fresh_page):
    tab = sit_down(open_page, fresh_page, "seed=80")
    keys = tab.page.keyboard
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        keys.press(key)
    assert tab.run("document.activeElement.dataset.value") == "0"
    keys.press("Enter")
    assert tab.run(OWN_DISCARDS) == 1
    tab.run("playUntil(() => offers('discard'))")
    before = tab.run(OWN_DISCARDS)
    keys.press("Space")  # it only lifts the tile that still has the focus
    assert tab.run(f"[{OWN_DISCARDS}, all('.lifted').length]") == [before, 1]

    assert tab.run("playUntil(() => offers('riichi'))")
    keys.press("r")
    assert tab.run("all('.own.barred').length") > 0
    keys.press("Escape")
    assert tab.run("[all('.own.barred').length, all('.action.riichi').length]") == [0, 1]
    for key in ("r", "ArrowLeft", "Enter"):
        keys.press(key)
    assert tab.run("all('.side-0.in-riichi .river .side').length") == 1

    unnamed = "all('button, [role=img]').filter((e) => !(e.ariaLabel ?? e.textContent).trim())"
    assert tab.run(f"[{unnamed}.length, all('.tile').filter((e) => !e.closest('[role=img]'))]") == [
        0,
        [],
    ]


def test_hidden_tiles_are_not_in_the_page_until_the_hands_are_opened(open_page, fresh_page, node):
    tab = sit_down(open_page, fresh_page, "seed=1&players=4")
    tab.run("playUntil(() => now.prompt && now.scene.tiles_left < 50)")
    held = "all('.held .tile').map((tile) => tile.dataset.tile)"
    assert set(tab.run(held)) == {"back"}
    assert tab.run("all('#open-sign, .seat:not(.side-0) .outlook *').length") == 0

    # With other tiles in the hidden hands, the page is the same to the letter.
    swap = """(() => {
        const others = range(4).filter((seat) => seat !== now.game.seat).map((seat) => seat + 2);
        const place = engine.bytes("shown.place");
        const hidden = range(136).filter((tile) => [0, ...others].includes(place[tile]));
        const kept = place.slice();
        const pages = [false, true].flatMap((isOpen) => [kept, null].map((places) => {
            place.set(kept);
            if (!places) hidden.forEach((tile, at) => (place[tile] = kept[hidden.at(-1 - at)]));
            settings.open = isOpen;
            draw();
            return document.body.outerHTML;
        }));
        place.set(kept);
        settings.open = false;
        return [pages[0] === pages[1], pages[2] === pages[3]];
    })()"""
    assert tab.run(swap) == [True, False]

    click(tab, "#menu")
    press(tab, "open")
    assert "back" not in tab.run(held)
    assert tab.run("[all('#open-sign').length, all('.plate .shanten').length]") == [1, 4]
    tab.run("playUntil(() => false)")
    log = tab.run("atob(byId('save-log').href.split(',')[1])")
    unwatched = node(fresh_page).call("playGames", 2)[1]["log"]
    assert log.partition("<TAIKYOKU")[2] == unwatched.partition("<TAIKYOKU")[2] != ""


def test_the_switches_and_the_languages(open_page, fresh_page):
    tab = sit_down(open_page, fresh_page, "seed=80")
    hints = "all('.tag.best, .outlook *, #advice .row').length"
    assert tab.run(hints) > 5
    click(tab, "#menu")
    press(tab, "hints")
    press(tab, "language.ja")
    tab.page.keyboard.press("Escape")
    assert tab.run(f"[{hints}, document.documentElement.lang]") == [0, "ja"]
    assert "東1局" in tab.page.inner_text("#round")
    assert tab.run("Object.keys(WORDS).filter((key) => WORDS[key].length !== 2)") == []
    named = "[...build.results, ...build.limits, ...build.safeties]"
    assert tab.run(f"{named}.filter((name) => !WORDS[name])") == ["penalty"]  # not played
    assert tab.run("build.yaku.filter((name) => !YAKU[name])") == []
    click(tab, "#tools [data-value=rules]")
    assert "35,000点" in tab.page.inner_text("dialog")
    press(tab, "language.en")
    assert "35,000 points" in tab.page.inner_text("dialog")
    tab.page.keyboard.press("Escape")

    assert tab.run("playUntil(() => offers('pon'))")
    click(tab, "#switches [data-value=noCalls]")
    click(tab, "#switches [data-value=autoWin]")
    assert not tab.run("playUntil(() => offers('pon') || offers('ron') || offers('tsumo'))")
    assert tab.run(
        "now.log.some(({ type, seat }) => seat === now.person && /ron|tsumo/.test(type))"
    )


def test_a_reload_resumes_and_damage_starts_anew(open_page, fresh_page):
    tab = sit_down(open_page, fresh_page, "seed=80")
    for is_there in (
        "now.prompt && now.game.rounds.length === 1 && now.scene.tiles_left < 50",
        "now.cards.length",
        "false",
    ):
        tab.run(f"playUntil(() => {is_there})")
        before = tab.run("[screen(), byId('result').textContent]")
        tab.page.reload()
        tab.page.wait_for_selector(".own")
        assert tab.run("[screen(), byId('result').textContent]") == before

    for damage in (
        "localStorage.setItem(key, localStorage.getItem(key).replace(/(actions..:.)\\d/, '$19'))",
        "remember('game', { ...recall('game'), actions: [999] })",
        "localStorage.setItem(key, '{\"text\":')",
        "remember('game', { link: recall('game').link, setup: {} })",
    )[: 4 if THOROUGH else 2]:
        tab.run("playUntil(() => now.game.rounds.length)")
        tab.run(f"((key) => {damage})('mjlog-etl.game')")
        tab.page.reload()
        wait_for_choice(tab)
        assert tab.run(f"[now.game.rounds.length, {OWN_DISCARDS}]") == [0, 0]


def test_a_game_that_was_saved_as_its_moves_alone_resumes(open_page, fresh_page):
    tab = sit_down(open_page, fresh_page, "seed=80")
    tab.run("playUntil(() => now.prompt && now.game.rounds.length && now.scene.tiles_left < 50)")
    before = tab.run("screen()")
    tab.run("remember('game', { ...recall('game'), seen: undefined, isOver: undefined })")
    tab.page.reload()
    wait_for_choice(tab)
    assert tab.run("[screen(), byId('dialog').open]") == [before, False]


def test_a_first_visit_in_japanese_picks_the_cast_and_it_is_remembered(open_page, fresh_page):
    tab = open_page(fresh_page, helpers=HELPERS, prelude=CLOCK, size=PHONES[3], locale="ja-JP")
    tab.page.wait_for_selector("#start")
    press(tab, "players.4")
    assert tab.page.inner_text("#start") == "対局開始"
    assert tab.run(STICKING_OUT) == []
    assert tab.run("all('.roster button').length") == len(CHARACTERS) + 1
    for value in ("iwao", "2", "maru", "1", "iwao", "0", "gonta", "strength.expert"):
        press(tab, value)
    click(tab, "#start")
    faces = "all('.seat .face use:first-child').map((use) => use.getAttribute('href').slice(6))"
    right, across, left, own = tab.run(faces)
    assert (own, right, across) == ("gonta", "iwao", "maru")
    assert left in set(CHARACTERS) - {own, right, across}

    tab.run("localStorage.removeItem('mjlog-etl.game')")
    tab.page.reload()
    tab.page.wait_for_selector(".own")
    assert tab.run("[byId('dialog').open, now.game.strength]") == [False, "expert"]
    assert tab.run(faces)[:2] == ["iwao", "maru"]


def test_the_star_of_a_riichi_is_on_the_tile_that_the_expert_declares_with(open_page, fresh_page):
    tab = sit_down(open_page, fresh_page, "seed=5&players=4")
    starred = "ownTiles()[placeOf(all('.own .best')[0])]"
    choices = "now.prompt.options.filter((option) => option.can_declare).length"
    for how_many in ("=== 1", "> 1"):
        assert tab.run(f"playUntil(() => offers('riichi') && {choices} {how_many})")
        is_advised, before = tab.run(f"[all('.action.riichi.best').length > 0, {starred}]")
        click(tab, ".action.riichi")
        tile = tab.run(starred)
        assert tile == before or not is_advised
        assert "No yaku" not in tab.run("byId('advice').textContent")
        if how_many == "> 1":
            tab.run("choose(formsOf('riichi')[0].action)")
            assert tab.run(starred) == tile
        tab.run("now.prompt.mode && choose(formsOf('riichi')[0].action)")
