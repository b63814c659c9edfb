"""The page of a review, used on a phone."""

import numpy as np
import pytest

import etl
from tests.browsers import PHONE, in_both_browsers
from tests.paths import SAMPLE_LOGS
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
    costliest = list(table.nlargest(10, "loss").itertuples())
    costs = tab.page.locator(".item .cost").all_text_contents()
    assert [float(cost.replace(",", "")) for cost in costs] == pytest.approx(
        [row.loss for row in costliest], abs=0.6
    )
    for rank, size in ((0, PHONE), (9, PHONE), (8, PHONE_ON_ITS_SIDE)):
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
