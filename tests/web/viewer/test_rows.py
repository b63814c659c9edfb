"""A page of many rows, of any games."""

import pandas as pd
import pytest

import etl
from tests.browsers import SMALL_PHONE, in_both_browsers
from tests.paths import SAMPLE_LOGS
from tests.web.viewer.test_controls import bottom_seat
from tests.web.viewer.test_view import data_of

KEYS = ["game_id", "round_index", "event_index"]


@pytest.fixture(scope="module")
def turns(samples):
    """Of three games, with two rows in one round and a game that comes back."""
    late = samples.load("turns", where={"turn": 8, "round_index": (1, 2)})
    firsts = late.drop_duplicates("game_id").drop_duplicates("num_players")
    same_game = late[late["game_id"] == firsts["game_id"].iloc[0]]
    return pd.concat([firsts, same_game.iloc[[1, -1]], late.tail(1)])


def test_it_holds_only_their_rounds_as_the_whole_game_has_them(samples, turns):
    data = data_of(etl.view(samples, turns))
    held = [(game["id"], round_["index"]) for game in data["games"] for round_ in game["rounds"]]
    assert sorted(held) == sorted(set(zip(turns["game_id"], turns["round_index"], strict=True)))
    for game in data["games"]:
        whole = data_of(etl.view(samples, game=game["id"]))["rounds"]
        assert game["rounds"] == [whole[round_["index"]] for round_ in game["rounds"]]


def test_logs_an_index_and_a_list_give_the_same_page(samples, turns):
    expected = etl.view(samples, turns).html
    assert etl.view(SAMPLE_LOGS, turns).html == expected
    assert etl.view(samples, turns.set_index(KEYS)).html == expected
    assert etl.view(samples, turns.to_dict("records")).html == expected


def test_rows_of_whole_games_hold_them_while_they_fit(samples, monkeypatch):
    games = samples.load("games")
    data = data_of(etl.view(samples, games.head(2)))
    assert [len(game["rounds"]) for game in data["games"]] == games["num_rounds"].head(2).tolist()
    monkeypatch.setattr("etl.web.viewer.view.MOST_ROWS", games["num_rounds"].sum() - 1)
    with pytest.raises(etl.UsageError, match="stand for whole games"):
        etl.view(samples, games)
    with pytest.raises(etl.UsageError, match="There is no game 'fp-00'"):
        etl.view(samples, [{"game_id": games["game_id"].iloc[0]}, {"game_id": "fp-00"}])


def test_the_longest_rounds_of_200_real_games_stay_under_10_mb(real_dataset):
    dataset = etl.Dataset(real_dataset)
    draws = dataset.load("rounds", where={"result": "exhaustive", "num_players": 4})
    rows = draws.drop_duplicates("game_id").head(200)
    assert len(etl.view(dataset, rows).html.encode()) < 10_000_000 * len(rows) / 200


@in_both_browsers
def test_the_list_next_and_previous_lead_to_each_row_on_a_phone(open_replay, samples, turns):
    tab = open_replay(etl.view(samples, turns).html, size=SMALL_PHONE)

    def check_at(index):
        row, page = turns.iloc[index], tab.read()
        assert page["place"] == [row.round_index, row.event_index]
        assert (bottom_seat(page), page["caption"]) == (row.seat, [row.discard])
        assert len(page["seats"]) == row.num_players
        assert tab.page.text_content("#game-id") == row.game_id
        shown = tab.run("readComparison()")
        assert (shown["judged"], shown["onScreen"]) == (f"Row {index + 1} of {len(turns)}", True)
        assert f"ukeire {row.ukeire}" in tab.run("all('.values > span').map((s) => s.textContent)")

    assert tab.run("faces('.item')") == turns["discard"].tolist()
    tab.page.locator(".item").nth(1).click()
    check_at(1)
    for index in [*range(2, len(turns)), len(turns) - 1]:
        tab.page.click("#next-item")
        check_at(index)
    tab.page.keyboard.press("p")
    tab.page.wait_for_function(f"() => location.hash.includes('row={len(turns) - 1}&')")
    tab.reload()
    check_at(len(turns) - 2)
    smallest = tab.run("readSmallest()")
    assert smallest["type"] >= 11 and smallest["tap"] >= 44
    assert tab.run("readLayout()")["page"][0] <= SMALL_PHONE[0]
    tab.page.evaluate("history.back()")
    tab.page.wait_for_selector(".item")


def test_rows_with_a_policys_action_show_both_choices(open_replay, samples):
    decisions = etl.read(SAMPLE_LOGS, "decisions", where={"forced": False, "round_index": 1})
    rows = decisions[decisions["action"].isin(["discard:1z", "riichi", "pon:7z", "kita"])]
    rows = rows.drop_duplicates("action")[[*KEYS, "seat", "action", "legal"]]
    rows["policy_action"] = [
        next(other for other in row.legal.split() if other != row.action)
        for row in rows.itertuples()
    ]
    rows["probability"] = 0.25
    tab = open_replay(etl.view(samples, rows).html)
    assert len(rows) >= 3
    for row in rows.itertuples():
        tab.page.keyboard.press("n")
        shown = tab.run("readComparison()")
        assert shown["actions"] == [row.action, row.policy_action]
        assert shown["judged"].endswith("25%") and all(shown["tiles"][0])
        assert shown["marked"] == shown["tiles"] and shown["marked"][0]
        assert not row.policy_action.startswith("discard") or "ukeire" in shown["facts"][1]
    alone = open_replay(etl.view(samples, rows.iloc[-1]).html)
    assert alone.run("readComparison()")["marked"] == shown["marked"]


def test_a_rows_values_appear_as_text(open_replay, samples, turns):
    note = "</script><img src=x>"
    tab = open_replay(etl.view(samples, turns[KEYS].assign(**{note: note})).html, "row=1")
    assert tab.page.text_content(".values") == f"{note} {note}"
