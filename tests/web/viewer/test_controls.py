"""Buttons, keys, the slider and the link, under real clicks and key presses."""

import re
from urllib.parse import quote

import pytest

import etl
from tests.browsers import PHONE, in_both_browsers
from tests.paths import SAMPLE_LOGS

DEALT = 52  # the event at which four hands and the first indicator lie on the table


@in_both_browsers
@pytest.mark.parametrize("by_key", [True, False], ids=["keys", "buttons"])
def test_stepping(open_replay, samples, game_ids, pages, by_key):
    where = {"game_id": game_ids[4], "round_index": 1, "seat": 0}
    discards = samples.load("turns", where=where)["event_index"].tolist()
    tab = open_replay(pages[4])
    for key, button, place in [
        ("ArrowLeft", "previous-event", (0, DEALT)),
        ("ArrowRight", "next-event", (0, DEALT + 1)),
        ("PageDown", "next-round", (1, DEALT)),
        ("ArrowDown", "next-turn", (1, discards[0])),
        ("ArrowDown", "next-turn", (1, discards[1])),
        ("ArrowUp", "previous-turn", (1, discards[0])),
        ("ArrowLeft", "previous-event", (1, discards[0] - 1)),
        ("PageUp", "previous-round", (0, DEALT)),
    ]:
        tab.page.keyboard.press(key) if by_key else tab.page.click(f"#{button}")
        assert tab.place == place, key


@in_both_browsers
def test_the_slider_the_round_list_and_a_river_tile_lead_to_their_events(open_replay, pages):
    tab = open_replay(pages[4], size=PHONE)
    tab.page.select_option("#round", index=1)
    assert tab.place == (1, DEALT)
    tab.page.fill("#slider", "9")
    assert tab.place == (1, DEALT + 9)
    tab.page.locator(".side:has(.wind-0) .river .tile").first.click()
    assert tab.place == (1, DEALT + 2)


@in_both_browsers
def test_the_result_can_be_put_away(open_replay, pages):
    tab = open_replay(pages[4])
    assert not tab.page.is_visible("#toggle-result")
    tab.page.click("#round-end")
    assert tab.page.is_visible("#result")
    tab.page.click("#toggle-result")
    assert not tab.page.is_visible("#result")
    tab.page.keyboard.press("r")
    assert tab.page.is_visible("#result")


def test_play_goes_on_until_it_is_stopped(open_replay, pages):
    tab = open_replay(pages[4])
    tab.page.clock.install(time=0)
    tab.page.clock.pause_at(1)
    tab.page.keyboard.press("Space")
    tab.page.clock.run_for(5000)
    reached = tab.place
    assert reached > (0, DEALT + 4)
    tab.page.click("#play")
    tab.page.clock.run_for(5000)
    assert tab.place == reached


@pytest.mark.parametrize("players", [4, 3])
def test_each_seat_comes_to_the_bottom_in_turn(open_replay, pages, players):
    tab = open_replay(pages[players])
    for seat in [*range(1, players), 0]:
        tab.page.click("#change-seat")
        assert bottom_seat(tab.read()) == seat
    tab.page.click('.seat[data-seat="2"]')
    assert bottom_seat(tab.read()) == 2


def test_hidden_hands_give_nothing_away_until_the_result(open_replay, samples, game_ids, pages):
    tab = open_replay(pages[4], "seat=1")
    tab.page.click("#toggle-hands")
    steps = tab.walk("readPage", whole_game=False)
    events = samples.load("events", where={"game_id": game_ids[4], "round_index": 0})
    for page in steps:
        event = events.iloc[page["place"][1]]
        for seat, shown in enumerate(page["seats"]):
            is_hidden = seat != 1 and not page["result"]
            assert (set(shown["hand"] + shown["drawn"]) == {"back"}) == is_hidden
            if is_hidden:
                assert not any(shown[key] for key in ("shanten", "status", "waits", "dora"))
                assert shown["ukeire"] is None and "Furiten" not in shown["tags"]
        if event["type"] == "draw":
            assert bool(page["caption"]) == (event["seat"] == 1)
        if event["type"] == "draw" and event["seat"] == 1:
            assert page["candidates"] and page["verdict"] is None
            assert not any(row["chosen"] for row in page["candidates"])
        if event["type"] == "discard" and event["seat"] == 1:
            assert page["verdict"].startswith("chose")
        if not page["result"]:
            own = page["seats"][1]
            known = {*own["hand"], *own["drawn"], *(tile["tile"] for tile in own["river"])}
            known |= {tile["tile"] for meld in own["melds"] for tile in meld}
            assert {row["tile"] for row in page["candidates"]} <= known
    assert steps[-1]["result"]


@in_both_browsers
def test_no_tap_and_no_change_of_seat_opens_a_hidden_hand(open_replay, samples, game_ids):
    tab = open_replay(etl.view(samples, game=game_ids[4], seat=1, hide_hands=True).html, size=PHONE)

    def bottom_and_open():
        page = tab.read()
        seats = enumerate(page["seats"])
        return bottom_seat(page), [seat for seat, shown in seats if "back" not in shown["hand"]]

    tab.page.click('.seat[data-seat="3"]')
    tab.page.click('.plate[data-watch="0"]')
    assert bottom_and_open() == (1, [1])
    tab.page.click("#change-seat")
    assert bottom_and_open() == (2, [1])
    tab.page.get_by_role("button", name="Show hand").click()
    assert bottom_and_open() == (2, [2])
    tab.page.get_by_role("button", name="Open hands").click()
    tab.page.wait_for_function("() => location.hash.includes('hands=open')")
    tab.reload()
    assert bottom_and_open() == (2, [0, 1, 2, 3])


def test_an_open_kans_indicator_stays_hidden_until_it_is_turned(open_replay, samples):
    events = samples.load("events")
    after_draw = events[(events["type"] == "dora") & (events["type"].shift() == "draw")]
    tab = open_replay(etl.view(samples, after_draw.iloc[0], hide_hands=True).html)
    page = tab.read()
    assert page["caption"] == []
    tab.page.keyboard.press("h")
    (indicator,) = tab.read()["caption"]
    tab.page.keyboard.press("ArrowRight")
    tab.page.keyboard.press("ArrowRight")
    assert tab.read()["indicators"] == [*page["indicators"], indicator]


def test_the_list_of_rounds_gives_each_result_and_then_the_standings(open_replay, samples):
    where = {"game_id": samples.load("wins", where={"num_winners": 2})["game_id"].iloc[0]}
    tab = open_replay(etl.view(samples, where).html)
    *rounds, standings = tab.page.locator("option").all_text_contents()
    players = samples.load("players", where=where)
    names = players["name"].tolist()
    assert len(rounds) == len(samples.load("rounds", where=where))
    for win in samples.load("wins", where=where).itertuples():
        assert f"{names[win.seat]} {win.points:,}" in rounds[win.round_index]
        ending = "by tsumo" if win.is_tsumo else f"from {names[int(win.from_seat)]}"
        assert rounds[win.round_index].endswith(ending)
    assert standings.startswith(f"Final standings · 1. {names[players['placement'].argmin()]}, 2.")
    tab.page.select_option("#round", index=len(rounds))
    assert tab.read()["result"]["title"] == "Final standings"
    tab.page.keyboard.press("h")
    assert not any("·" in text for text in tab.page.locator("option").all_text_contents())


@in_both_browsers
def test_a_link_keeps_the_position(open_replay, pages):
    tab = open_replay(pages[4])
    for key in ("PageDown", "ArrowRight", "ArrowRight", "s", "h"):
        tab.page.keyboard.press(key)
    link = f"round=1&event={DEALT + 2}&seat=1&hands=hidden"
    tab.page.wait_for_function(f"() => location.hash.startsWith('#{link}&page=')")
    assert open_replay(pages[4], link).read() == tab.read()
    tab.page.evaluate("location.hash = 'round=2'")
    tab.page.wait_for_function(f"() => location.hash.startsWith('#round=2&event={DEALT}&')")
    assert tab.place == (2, DEALT)


def test_a_link_keeps_a_turned_table_and_its_one_open_hand(open_replay, pages):
    tab = open_replay(pages[4])
    for key in ("h", "s", "s"):
        tab.page.keyboard.press(key)
    tab.page.wait_for_function("() => location.hash.includes('seat=2')")
    again = open_replay(pages[4], tab.page.url.partition("#")[2]).read()
    assert again == tab.read()
    assert (bottom_seat(again), "back" in again["seats"][0]["hand"]) == (2, False)


@in_both_browsers
def test_a_page_saved_over_another_opens_at_its_own_start(open_replay, samples, game_ids):
    turns = samples.load("turns", where={"game_id": game_ids[4], "turn": 3})
    first, second = turns.iloc[0], turns.iloc[6]
    tab = open_replay(etl.view(samples, first).html)
    tab.page.keyboard.press("ArrowRight")
    tab.page.wait_for_function(f"() => location.hash.includes('event={first.event_index + 1}')")
    tab.reload()
    assert tab.place == (first.round_index, first.event_index + 1)
    etl.view(samples, second).save(tab.path)
    tab.reload()
    assert tab.place == (second.round_index, second.event_index)
    assert bottom_seat(tab.read()) == second.seat != first.seat


@in_both_browsers
def test_down_in_the_list_of_rounds_goes_to_the_next_round(open_replay, pages):
    tab = open_replay(pages[4])
    tab.page.focus("#round")
    for key, place in [
        ("ArrowDown", (1, DEALT)),
        ("ArrowRight", (1, DEALT + 1)),
        ("ArrowUp", (0, DEALT)),
    ]:
        tab.page.keyboard.press(key)
        assert tab.place == place, key


def test_the_result_of_a_double_ron_has_both_winners_complete(open_replay, samples):
    wins = samples.load("wins", where={"num_winners": 2}).head(2)
    tab = open_replay(etl.view(samples, wins.iloc[0]).html)
    tab.page.keyboard.press("Home")
    tab.page.click("#round-end")
    seats = tab.read()["seats"]
    assert [seats[seat]["shanten"] for seat in wins["seat"]] == ["Complete"] * 2
    tab.page.keyboard.press("ArrowRight")
    assert not tab.page.is_visible(".wins-2")


def test_a_damaged_link_opens_the_nearest_place(open_replay, pages):
    assert open_replay(pages[3], "round=-1&event=x&seat=%").place == (0, 39)
    page = open_replay(pages[3], "round=99&event=9999&seat=7").read()
    assert (page["result"]["title"], bottom_seat(page)) == ("Final standings", 2)


@in_both_browsers
def test_a_notebook_shows_the_row_and_takes_keys(open_replay, samples):
    row = samples.load("turns", where={"seat": 2, "round_index": 1, "turn": 3}).iloc[0]
    inline = etl.view(samples, row)._repr_html_()
    tab = open_replay(f"<!doctype html><meta charset=utf-8><link rel=icon href=data:,>{inline * 2}")
    first, second = (tab.page.locator("iframe").nth(index).content_frame for index in (0, 1))
    assert first.locator(".watched").get_attribute("data-seat") == "2"
    first.locator("#next-event").click()
    tab.page.keyboard.press("ArrowRight")
    first.get_by_text(f"round 1 · event {row.event_index + 2}").wait_for(state="attached")
    second.get_by_text(f"round 1 · event {row.event_index}").wait_for(state="attached")


def test_names_appear_as_text(open_replay, tmp_path):
    names = ["<script>alert(1)</script>", "</title><img src=x>", "'\"&amp; $game <!--", "雀" * 60]
    log = min(SAMPLE_LOGS.glob("*4p*.xml")).read_text()
    for seat, name in enumerate(names):
        log = re.sub(f' n{seat}="[^"]*"', f' n{seat}="{quote(name)}"', log)
    (tmp_path / "game.xml").write_text(log)
    replay = etl.view(tmp_path / "game.xml")

    tab = open_replay(replay.html, size=PHONE)
    assert [seat["name"] for seat in tab.read()["seats"]] == names
    assert tab.page.title().startswith(", ".join(names))
    tab.page.keyboard.press("End")
    assert tab.page.locator(".payments .name").all_text_contents() == names
    layout = tab.run("readLayout()")
    assert (layout["page"][0], layout["cut"]) == (PHONE[0], [])

    inline = open_replay(f"<!doctype html><meta charset=utf-8>{replay._repr_html_()}")
    shown = inline.page.locator("iframe").content_frame.locator(".seat .name")
    shown.first.wait_for()
    assert shown.all_text_contents() == names


def bottom_seat(page):
    return [seat["turned"] for seat in page["seats"]].index("rotate(0)")
