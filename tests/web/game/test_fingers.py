"""Double taps, reloads, tabs and dialogs, under real taps and keys.

The seeds give these moments early. If the CPU players change, `advisedGames` in headless.js finds
others.
"""

import random
from functools import partial

import pytest

import etl
from tests.browsers import SMALL_PHONE, SMALL_PHONE_ON_ITS_SIDE, in_both_browsers
from tests.paths import THOROUGH
from tests.web.game.fingers import take_a_seat
from tests.web.game.test_screen import STICKING_OUT
from tests.web.viewer.test_view import data_of

EARLY_RIICHI, EARLY_RON, DOUBLE_RON = "seed=34", "seed=103", "seed=46"
ONE_ROUND, DEALER_STOPS = "seed=242", "seed=227"
INSTANT = "&speed=instant"
OWN_RIVER = "faces('.side-0 .river')"


@pytest.fixture
def sit(open_page, fresh_page):
    return partial(take_a_seat, open_page, fresh_page)


def saved_log(person, folder, link="#save-log"):
    person.wait(600)
    name, log = person.tab.download(link)
    (folder / name).write_bytes(log)
    return folder / name


def check_moves(log, person):
    """The log has the person's moves, and no other that was theirs to choose."""
    seat = etl.read(log, "players", where={"name": "You"})["seat"].item()
    logged, has_declared = [], False
    for row in etl.read(log, "decisions", where={"seat": seat}).itertuples():
        if row.preempted:  # the log does not show what a higher claim overrode
            logged.append(person.moves[len(logged)])
        elif has_declared or not row.forced:
            verb, _, tile = row.action.partition(":")
            call = "kan" if verb.endswith("kan") else verb
            logged.append((tile, row.tsumogiri) if verb == "discard" else call)
        has_declared = row.action == "riichi" if not row.preempted else False
    assert logged == person.moves


@pytest.mark.parametrize(
    ("browser_name", "link", "size"),
    [
        ("chromium", "seed=5&speed=fast", SMALL_PHONE),
        ("firefox", f"seed=141{INSTANT}", (900, 560)),
        *[("chromium", f"seed={seed}&players=4", SMALL_PHONE_ON_ITS_SIDE) for seed in (22, 30)],
    ][: 4 if THOROUGH else 2],
)
def test_a_whole_game_survives_double_taps_and_reloads(sit, browser_name, link, size, tmp_path):
    chance, reloads = random.Random(link), 0
    person = sit(link, size, has_touch=browser_name == "chromium")
    while not person.sees("#again"):
        person.wait_for_choice()
        person.follow_hint(chance.choice([0, 120, 300, 480]), chance.choice)
        person.wait(chance.randrange(1200))
        # A call whose tiles are still to be chosen is no move yet.
        if chance.random() < 0.25 and not person.sees('[data-does="back"]'):
            before, reloads = (
                (person.text("#result, #log"), person.run("faces('#stage')")),
                reloads + 1,
            )
            person.reload()
            assert (person.text("#result, #log"), person.run("faces('#stage')")) == before
        assert not person.sees("dialog")
    assert reloads > 2 and "riichi" in person.moves
    check_moves(saved_log(person, tmp_path), person)


def test_the_held_twin_of_the_drawn_tile_is_a_tedashi(sit, tmp_path):
    person = sit(f"seed=116&players=3{INSTANT}")
    while (tiles := person.run("faces('.own')"))[-1] not in tiles[:-1] or person.sees(".action"):
        person.follow_hint()
    person.discard(tiles.index(tiles[-1]))
    for _ in range(2):
        assert person.run(OWN_RIVER)[-1] == tiles[-1]
        assert not person.sees(".side-0 .river .tile:last-child.tsumogiri")
        person.reload()
    if THOROUGH:
        person.play_until("#again")
        check_moves(saved_log(person, tmp_path), person)


@in_both_browsers
def test_a_double_click_declares_riichi_and_no_reload_undoes_it(sit):
    person = sit(EARLY_RIICHI)
    person.play_until(".action.riichi")
    person.wait(600)
    person.page.mouse.dblclick(*person.spot_of(".action.riichi"))
    assert person.text(".instruction") == ["Choose the riichi tile"]
    person.discard(max(person.advised_places()))
    before = person.run(OWN_RIVER)
    person.reload()  # riichi has been said, and its tile is not yet on the table
    assert not person.sees('.own[aria-disabled="false"]')
    person.wait(4000)
    river = person.run(OWN_RIVER)
    assert person.sees(".side-0.in-riichi") and len(river) > len(before) + 1
    assert river[len(before)] == person.moves[-1][0]
    person.reload()
    assert person.run(OWN_RIVER) == river


def test_a_double_ron_names_the_stick_once_and_a_reload_keeps_each_next(sit):
    person = sit(DOUBLE_RON + INSTANT)
    person.play_until("#next")
    assert "riichi stick" in person.text(".card header")[0]
    person.tap("#next", again_after=300)
    second = person.text(".card")
    assert second and "stick" not in second[0]
    person.reload()
    assert person.text(".card") == second
    person.tap("#menu")
    person.choose("speed.normal")
    person.page.keyboard.press("Escape")
    person.page.wait_for_selector("#next:focus")
    person.page.keyboard.press("Enter")
    person.reload()
    assert not person.sees(".card") and person.run("faces('.river')") == []


def test_a_double_click_on_the_menus_new_game_starts_none(sit):
    person = sit(EARLY_RIICHI + INSTANT, SMALL_PHONE)
    person.follow_hint()
    before = person.screen()
    person.tap("#menu", again_after=100)
    person.choose("newGame", again_after=100)
    assert person.sees("#start") and person.screen() == before
    person.tap("#start")
    assert not person.sees("dialog") and person.run(OWN_RIVER) == []


@in_both_browsers
def test_the_standings_survive_a_second_tap_and_their_log_a_new_game(sit, browser_name, tmp_path):
    person = sit(ONE_ROUND + INSTANT, SMALL_PHONE, has_touch=browser_name == "chromium")
    person.play_until("#next")
    assert "below zero" in person.text(".card .note")[0]
    person.tap("#next", again_after=300)
    log = saved_log(person, tmp_path).read_bytes()
    person.tap("#again")
    person.reload()
    person.tap("#menu")
    path = saved_log(person, tmp_path, "#save-last-log")
    assert path.read_bytes() == log

    you = etl.read(path, "players", where={"name": "You"}).iloc[0]
    assert data_of(etl.view(path))["start"]["seat"] == you["seat"] != 0
    assert set(etl.review(path)["seat"]) == {you["seat"]}
    assert etl.read(path, "games")["site"].item() == "selfplay"


def test_the_end_is_explained_and_all_its_figures_agree(sit, tmp_path):
    person = sit(DEALER_STOPS + INSTANT)
    person.play_until(".card .note")
    assert "the last dealer is in first place" in person.text(".card .note")[0]
    person.tap("#next")
    players = etl.read(saved_log(person, tmp_path), "players").sort_values("placement")
    scores = [f"{score:,}" for score in players["final_score"]]
    assert person.text(".standings .score") == scores
    places = zip(scores, ("1st", "2nd", "3rd"), strict=True)
    assert sorted(person.text(".plate .score")) == sorted(map("".join, places))
    assert person.text(".standings .heads small") == ["Score", "Result"]
    assert "last dealer" in person.text(".card .note")[0]

    person.tap("#tools [data-value=rules]")
    (rules,) = person.text("dialog")
    assert "less 40,000" in rules and "+20 / 0 / −20" in rules and "oka of 15" in rules
    assert "sticks left on the table" in rules and "If the last dealer wins" in rules
    by_the_rules = (players["final_score"] - 40_000) / 1000 + [20 + 15, 0, -20]
    results = [float(text.replace("−", "-")) for text in person.text(".standings .change")]
    assert results == pytest.approx(by_the_rules.tolist())


@in_both_browsers
def test_another_game_asks_before_it_replaces_the_saved_one(sit):
    person = sit(EARLY_RIICHI + INSTANT)
    person.follow_hint()
    saved = person.screen()

    linked = person.beside(EARLY_RON)
    assert linked.sees("dialog.otherGame")
    linked.page.keyboard.press("Escape")
    linked.page.wait_for_selector(".side-0 .river .tile")
    assert linked.screen() == saved and not linked.sees("dialog")
    linked.page.close()

    watching = person.beside("auto&seed=242")
    watching.tap("#again")
    watching.tap('[data-does="resumeSaved"]')
    assert watching.screen() == saved

    watching.follow_hint()
    watching.wait_for_choice()
    ahead = watching.screen()
    person.discard(min({0, 6, 12} - {*person.advised_places()}))  # in what is now the older tab
    assert person.sees("dialog.otherGame")
    watching.reload()
    assert watching.screen() == ahead
    person.tap('[data-does="replaceSaved"]')
    watching.reload()
    assert watching.screen() == person.screen() != ahead


def faces_in_turn(person):
    """The person's own, and then those of the others."""
    faces = person.run("all('.seat .face use:first-child').map((use) => use.href.baseVal.slice(6))")
    return [faces[-1], *faces[:-1]]


@in_both_browsers
def test_the_first_dialog_keeps_its_picks_and_an_older_tab_does_not_undo_them(sit):
    person = sit("")
    older = person.beside()
    person.page.bring_to_front()
    for face in ("gonta", "iwao", "maru"):
        person.choose(face, again_after=150)
    person.tap("dialog footer [data-value=rules]")
    person.page.keyboard.press("Escape")
    person.page.wait_for_selector("#start")
    assert person.text(".chairs b") == ["Gonta", "Iwao", "Maru"]
    person.tap("dialog .close")
    assert faces_in_turn(person) == ["gonta", "iwao", "maru"] and not person.sees("dialog")

    older.page.bring_to_front()
    older.choose("language.ja")
    later = person.beside()
    later.tap("#tools [data-value=newGame]")
    assert later.run("document.documentElement.lang") == "ja"
    later.tap("#start")
    assert faces_in_turn(later) == ["gonta", "iwao", "maru"]


def test_the_dialog_starts_from_the_addresss_options(sit):
    person = sit("players=4&length=south&strength=weak")
    person.tap("#tools [data-value=newGame]")
    assert person.text('.segments [aria-pressed="true"]') == ["Four", "East-south", "Beginner"]


@in_both_browsers
def test_enter_plays_on_after_a_switch_or_the_menu(sit):
    person = sit(EARLY_RON + INSTANT)
    person.play_until(".action.ron")
    person.tap("#menu")
    person.choose("autoWin")
    assert person.sees("#next")
    person.tap("dialog .close")
    keys = person.page.keyboard
    keys.press("Enter")
    assert not person.sees(".card")

    person.play_until('.own[aria-disabled="false"]')
    keys.press("ArrowLeft")
    river = person.run(OWN_RIVER) + person.run("faces('.lifted')")
    person.tap("#switches [data-value=noCalls]")
    keys.press("Enter")
    assert person.run(OWN_RIVER) == river
    assert person.sees('#switches [data-value=noCalls][aria-checked="true"]')


def test_furiten_shows_without_hints(sit):
    person = sit(EARLY_RON + INSTANT)
    person.play_until(".action.ron")
    person.tap("#menu")
    person.choose("hints")
    person.choose("speed.normal")
    person.tap("dialog .close")
    assert person.text(".side-0 .outlook") == [""]
    person.tap(".action.pass")
    assert person.text(".side-0 .outlook") == ["Furiten"]


SMALLEST = """(() => {
    const shown = (selector) => all(selector).filter((each) => each.checkVisibility());
    const hasWords = (each) => [...each.childNodes].some((node) => node.nodeValue?.trim());
    const sizeOf = (each) => parseFloat(getComputedStyle(each).fontSize);
    const sizes = shown("body *").filter(hasWords).map(sizeOf);
    const buttons = shown("button:not(.own), a").map((each) => each.offsetHeight);
    return [Math.min(...sizes), Math.min(...buttons)];
})()"""


@pytest.mark.parametrize("language", ["en", "ja"][: 2 if THOROUGH else 1])
def test_a_phone_on_its_side_has_large_buttons_and_type(sit, language):
    person = sit(EARLY_RON + INSTANT, SMALL_PHONE_ON_ITS_SIDE, has_touch=True, locale=language)

    def check():
        type_, button = person.run(SMALLEST)
        assert type_ >= 11 and button >= 44

    for moment in (".action.ron", "#next"):
        person.play_until(moment)
        check()
        assert person.run(STICKING_OUT) == []
    person.tap('[data-does="toggleCard"]')
    person.tap("#menu")
    check()
    person.choose("newGame")
    check()
