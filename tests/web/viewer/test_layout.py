"""The page fits its window, and nothing moves or collides as a round goes on."""

from itertools import pairwise

import pytest

import etl
from tests.browsers import DESKTOP, PHONE, in_both_browsers
from tests.web.viewer.fit import NOTEBOOK, PHONE_ON_ITS_SIDE, check_fit
from tests.web.viewer.rare import crowded_rounds


@pytest.mark.parametrize(("players", "size"), [(3, DESKTOP), (4, PHONE)], ids=["desktop", "phone"])
def test_nothing_shifts_in_the_longest_round(open_replay, samples, players, size):
    row = samples.load("turns", where={"num_players": players}).nlargest(1, "turn")
    tab = open_replay(etl.view(samples, row).html, size=size)
    tab.page.keyboard.press("Home")
    layouts = tab.walk("readLayout", whole_game=False)
    assert max(map(len, layouts[-1]["rivers"])) == row["turn"].item() > 12
    for before, layout in pairwise(layouts):
        assert (layout["page"], layout["fixed"]) == (before["page"], before["fixed"])
        for was, river in zip(before["rivers"], layout["rivers"], strict=True):
            assert river[: len(was)] == was
        check_fit(layout, size)


@in_both_browsers
def test_small_screens_hold_the_table_the_controls_and_a_double_ron(open_replay, samples):
    row = samples.load("wins", where={"num_winners": 2}).nlargest(1, "han")
    tab = open_replay(etl.view(samples, row).html)
    for size in (PHONE, PHONE_ON_ITS_SIDE, NOTEBOOK):
        tab.page.set_viewport_size({"width": size[0], "height": size[1]})
        for key in ("End", "ArrowLeft"):
            tab.page.keyboard.press(key)
            check_fit(tab.run("readLayout()"), size)
            smallest = tab.run("readSmallest()")
            assert smallest["type"] >= 11 and smallest["tap"] >= 44, size


def test_a_calls_bubble_covers_no_tile_from_any_side(open_replay, samples):
    late_call = samples.load("calls", where={"type": "pon", "num_players": 4}).nlargest(1, "turn")
    assert late_call["turn"].item() > 13
    tab = open_replay(etl.view(samples, late_call).html, size=PHONE)
    for _ in range(4):
        assert tab.page.text_content(".shout") == "Pon"
        assert tab.run("overlapping('.shout rect', '#table .glaze')") == 0
        tab.page.click("#change-seat")


def test_the_most_crowded_real_rounds_fit_a_phone(open_replay, real_dataset):
    dataset = etl.Dataset(real_dataset)
    for row in crowded_rounds(dataset):
        tab = open_replay(etl.view(dataset, row).html, size=PHONE)
        for layout in tab.run("readCrowdedLayouts()"):
            check_fit(layout, PHONE)
        tab.page.close()
