"""The page of a review, used on a phone."""

import numpy as np
import pytest

import etl
from etl.encoding.history import TOKENS
from etl.ml import ACTIONS
from tests.browsers import PHONE, in_both_browsers
from tests.paths import SAMPLE_LOGS
from tests.web.review.test_review import always_riichi
from tests.web.viewer.fit import PHONE_ON_ITS_SIDE

LOG = min(SAMPLE_LOGS.glob("*4p*.xml"))

READ_JUDGEMENT = "readComparison()"


def reviewed(folder, **options):
    table = etl.review(LOG, seat=1, out=folder / "review.html", **options)
    return table, (folder / "review.html").read_text("utf-8")


@pytest.fixture(scope="module")
def by_expert(tmp_path_factory):
    return reviewed(tmp_path_factory.mktemp("review"))


@in_both_browsers
def test_one_tap_shows_the_table_the_choice_and_the_better_one(open_replay, by_expert):
    table, html = by_expert
    tab = open_replay(html, size=PHONE)
    about = tab.page.text_content("#summary > p")
    assert f"expert, which agrees with {table['agrees'].sum()} of {len(table)}" in about
    assert "weaker than" in about
    costliest = list(table[table["loss"] >= 100].nlargest(10, "loss").itertuples())
    costs = tab.page.locator(".item .cost").all_text_contents()
    assert [float(cost.replace(",", "")) for cost in costs] == pytest.approx(
        [row.loss for row in costliest], abs=0.6
    )
    for rank, size in ((0, PHONE), (-1, PHONE), (-2, PHONE_ON_ITS_SIDE)):
        tab.page.set_viewport_size({"width": size[0], "height": size[1]})
        tab.page.locator(".item").nth(rank).click()
        row, shown = costliest[rank], tab.run(READ_JUDGEMENT)
        assert shown["place"] == [row.round_index, row.event_index] and shown["onScreen"]
        assert shown["actions"] == [row.action, row.best]
        assert shown["judged"] == f"Costs {costs[rank]} points"
        for button in ("#show-summary", None):
            smallest = tab.run("readSmallest()")
            assert smallest["type"] >= 11 and smallest["tap"] >= 44
            assert tab.run("readLayout()")["page"][0] <= size[0]
            if button:
                tab.page.click(button)


def test_every_decision_stands_beside_its_event(open_replay, by_expert):
    table, html = by_expert
    tab = open_replay(html, "round=0")
    tab.page.add_style_tag(content="main { display: none }")
    steps = tab.run(f"Array.from({{ length: 60 }}, () => (press('ArrowDown'), {READ_JUDGEMENT}))")
    steps = [step for step in steps if step["options"]]
    decisions = etl.read(LOG, "decisions", where={"seat": 1})
    rows = table.merge(decisions[["round_index", "event_index", "legal"]]).head(len(steps))
    assert len(steps) > 40 and {"pass", "discard"} <= {
        action.split(":")[0] for action in rows["action"]
    }
    for row, shown in zip(rows.itertuples(), steps, strict=True):
        assert shown["place"] == [row.round_index, row.event_index]
        assert shown["actions"] == [row.action, row.best][: 1 if row.agrees else 2]
        assert shown["options"][0] == row.best and set(shown["options"]) == set(row.legal.split())
        if row.action.startswith("discard") and row.best.startswith("discard"):
            assert shown["marked"] == [[] if row.agrees else [row.action[-2:]], [row.best[-2:]]]


def shown_at(tab, row):
    tab.page.goto(f"{tab.path.as_uri()}#round={row.round_index}&event={row.event_index}")
    tab.page.get_by_text(f"round {row.round_index} · event {row.event_index}").wait_for()
    return tab.run(READ_JUDGEMENT)


def test_a_toss_up_is_not_red_and_is_skipped(open_replay, by_expert):
    table, html = by_expert
    tab = open_replay(html)
    costly = table[table["loss"] >= 100]
    assert tab.page.locator(".item").count() == min(10, len(costly))
    for row in costly.itertuples():
        tab.page.keyboard.press("n")
        assert tab.place == (row.round_index, row.event_index)
    toss_up = next(table[~table["agrees"] & table["loss"].between(1, 99)].itertuples())
    assert shown_at(tab, toss_up)["judged"] == "A toss-up"
    assert tab.page.locator("#judgement .cost, .played").count() == 0


@in_both_browsers
def test_a_reload_and_back_lead_to_the_list_and_a_new_review_to_its_own(open_replay, by_expert):
    tab = open_replay(by_expert[1], size=PHONE)
    tab.page.wait_for_function("() => location.hash.includes('round=')")
    tab.reload()
    tab.page.locator(".item").first.click()
    tab.page.wait_for_function("() => !location.hash.includes('list=')")
    tab.page.evaluate("history.back()")
    tab.page.locator(".item").last.click()
    tab.page.wait_for_function("() => !location.hash.includes('list=')")

    etl.review(LOG, seat=2, out=tab.path)
    tab.reload()
    assert tab.page.is_visible("#summary")
    assert ["back" not in seat["hand"] for seat in tab.read()["seats"]] == [0, 0, 1, 0]


def test_a_double_click_on_the_list_does_not_reach_the_controls(open_replay, by_expert):
    table, html = by_expert
    tab = open_replay(html, "round=0", PHONE)
    box = tab.page.locator("#next-round").bounding_box()
    spot = box["x"] + 9, box["y"] + box["height"] - 2
    tab.page.keyboard.press("l")
    index = tab.run(f"document.elementFromPoint(...{list(spot)}).closest('.item').dataset.index")
    tab.page.clock.install()
    tab.page.clock.pause_at(4102444800)
    tab.page.mouse.dblclick(*spot)
    assert tab.place == tuple(table.loc[int(index), ["round_index", "event_index"]])


def test_from_another_seat_it_names_the_owner_and_outlines_no_back(open_replay, by_expert):
    table, html = by_expert
    tab = open_replay(html)
    row = next(table[~table["agrees"] & table["best"].str.startswith("discard")].itertuples())
    assert all(shown_at(tab, row)["marked"])
    tab.page.click("#change-seat")
    tab.page.get_by_role("button", name="Show hand").click()
    shown = tab.run(READ_JUDGEMENT)
    assert shown["marked"] == [[], []]
    assert shown["owner"].endswith(f"seat 1, {etl.read(LOG, 'players')['name'][1]}")


def first_decision(dataset, action, also_legal):
    rows = etl.load(dataset, "decisions", where={"forced": False})
    is_taken = rows["action"].astype(str).str.startswith(action)
    return next(rows[is_taken & rows["legal"].str.contains(also_legal)].itertuples())


def judged_at(open_replay, dataset, row, policy, folder, **options):
    out = folder / "review.html"
    etl.review(dataset, game=row.game_id, seat=row.seat, policy=policy, out=out, **options)
    return shown_at(open_replay(out.read_text("utf-8")), row)


def test_a_preferred_riichi_has_the_tile_that_the_judge_declares_with(
    open_replay, sample_dataset, tmp_path
):
    row, batches = first_decision(sample_dataset, "discard", "riichi"), []
    shown = judged_at(
        open_replay,
        sample_dataset,
        row,
        lambda batch: batches.append(batch) or always_riichi(batch),
        tmp_path,
        history=1,
    )
    where = {"game_id": row.game_id, "round_index": row.round_index, "shanten": 0}
    where["event_index"] = row.discard_event_index
    tenpai = etl.load(sample_dataset, "candidates", where=where)["tile"]
    last = max(tenpai, key=lambda tile: ACTIONS.index(f"discard:{tile}"))
    assert shown["actions"][1] == "riichi" and shown["tiles"][1] == shown["marked"][1] == [last]
    assert shown["facts"][1].startswith("Tenpai") and "without riichi" in shown["facts"][0]
    assert {TOKENS[token] for token in batches[1]["tokens"].flat} == {"self:riichi"}


@pytest.mark.parametrize(
    ("action", "discard"), [("riichi", None), ("kita", "4z"), ("kakan", None), ("ankan", None)]
)
def test_a_better_discard_has_its_figures_whatever_was_played(
    open_replay, sample_dataset, tmp_path, action, discard
):
    row = first_decision(sample_dataset, action, "discard:.*discard:")
    tile = discard or row.action.partition(":")[2] or row.legal.split()[0][-2:]
    prefers_it = 1.0 * (np.array(ACTIONS) == f"discard:{tile}")
    shown = judged_at(open_replay, sample_dataset, row, lambda b: b["mask"] * prefers_it, tmp_path)
    assert shown["actions"] == [row.action, f"discard:{tile}"]
    assert "ukeire" in shown["facts"][1]
    assert ("without riichi" in shown["facts"][1]) == (action == "riichi")
    assert shown["marked"] == shown["tiles"] and shown["marked"][0]


def test_a_policy_may_rule_an_action_out(open_replay, tmp_path):
    def only_the_first(batch):
        is_first = batch["mask"].cumsum(axis=1) == 1
        return np.where(is_first, 0.0, -np.inf)

    table, html = reviewed(tmp_path, policy=only_the_first)
    assert set(table["loss"]) == {0, np.inf}
    tab = open_replay(html)
    assert "Judged by only_the_first" in tab.page.text_content("#summary > p")
    for row in table[~table["agrees"]].head(2).itertuples():
        tab.page.keyboard.press("n")
        shown = tab.run(READ_JUDGEMENT)
        assert (shown["place"], shown["judged"]) == ([0, row.event_index], "Scores ∞ less")
