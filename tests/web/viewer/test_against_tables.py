"""Step through games in a browser, and compare what the page shows with the tables."""

import re

import pandas as pd
import pytest

import etl
from etl.mahjong.bits import members
from etl.mahjong.notation import format_set, parse_faces
from etl.mahjong.tiles import KIND_NAMES
from tests.browsers import PHONE
from tests.web.viewer.fit import check_fit
from tests.web.viewer.rare import rare_rounds


@pytest.mark.parametrize(("browser_name", "players"), [("chromium", 4), ("firefox", 3)])
def test_every_step_of_a_game_agrees_with_the_tables(
    open_replay, samples, game_ids, pages, players
):
    shown = steps_of(open_replay(pages[players]), whole_game=True)
    where = {"game_id": game_ids[players]}
    compare(shown[:-1], samples, where)

    final = samples.load("players", where=where).sort_values("placement")
    assert [(row["seat"], row["score"], row["change"]) for row in shown[-1]["result"]["rows"]] == [
        (row.seat, row.final_score, pytest.approx(row.final_points)) for row in final.itertuples()
    ]
    assert len(shown[-1]["seats"]) == players


def test_rare_real_rounds_fit_a_phone_and_agree_with_the_tables(open_replay, real_dataset):
    dataset = etl.Dataset(real_dataset)
    for where in rare_rounds(dataset):
        tab = open_replay(etl.view(dataset, where).html, size=PHONE)
        for layout in tab.run("readCrowdedLayouts()"):
            check_fit(layout, PHONE)
        shown = steps_of(tab, whole_game=False)
        if shown[-1]["result"]["title"] == "Final standings":
            shown.pop()
        compare(shown, dataset, where)
        tab.page.close()


def steps_of(tab, whole_game):
    # Layout is most of a step's cost, and has tests of its own.
    tab.page.add_style_tag(content="main { display: none }")
    return tab.walk("readPage", whole_game)


def compare(shown, dataset, where):
    def rows(table):
        frame = dataset.load(table, where=where).astype(object)
        return list(frame.where(pd.notna(frame), None).itertuples())

    at = {tuple(page["place"]): page for page in shown}
    events = [event for event in rows("events") if event.type != "deal"]
    assert list(at) == [(event.round_index, event.event_index) for event in events]
    candidates, waits = by_place(rows("candidates")), by_place(rows("waits"))
    turns = rows("turns")
    for turn in turns:
        place = turn.round_index, turn.event_index
        before, page = at[turn.round_index, turn.event_index - 1], at[place]
        check_before(before, turn)
        check_turn(page, turn, waits.get(place, []))
        check_candidates(page, turn, candidates[place])
        assert before["candidates"] == page["candidates"]
    for call in rows("calls"):
        check_call(at[call.round_index, call.event_index]["seats"][call.seat], call)
    for event in events:
        tags = [seat["tags"] for seat in at[event.round_index, event.event_index]["seats"]]
        assert [seat for seat, own in enumerate(tags) if "Offline" in own] == list(
            members(event.disconnected_seats)
        )
    others = [rows(table) for table in ("player_rounds", "wins", "yaku")] + [turns]
    for round_ in rows("rounds"):
        seats, wins, yaku, own_turns = (
            [row for row in table if row.round_index == round_.round_index] for table in others
        )
        steps = [page for page in shown if page["place"][0] == round_.round_index]
        check_round(steps, round_, seats, own_turns)
        results = [page["result"] for page in steps if page["result"]]
        assert len(results) == max(1, len(wins))
        assert all(result == results[0] for result in results)
        for page in steps[-len(results) :]:
            assert all(page["seats"][win.seat]["status"] == "Complete" for win in wins)
        check_result(results[0], round_, seats, wins, [seat["name"] for seat in steps[0]["seats"]])
        for shown_win, win in zip(results[0]["wins"], wins, strict=True):
            check_win(shown_win, win, [row for row in yaku if row.seat == win.seat])


def check_before(page, turn):
    seat = page["seats"][turn.seat]
    assert as_set(seat["hand"] + seat["drawn"]) == turn.hand_before
    assert seat["drawn"] == ([turn.draw] if turn.draw else [])
    assert seat["shanten"] == shanten_text(turn.shanten_before)
    assert "".join(page["indicators"]) == turn.visible_dora_indicators


def check_turn(page, turn, waits):
    seat = page["seats"][turn.seat]
    assert "".join(seat["hand"]) == "".join(tiles_in(turn.hand))
    assert seat["drawn"] == []
    assert "".join(tile["tile"] for tile in seat["river"]) == turn.river
    assert places(seat["river"], "tsumogiri") == list(members(turn.river_tsumogiri))
    assert places(seat["river"], "latest") == [turn.turn - 1]
    assert ("side" in seat["river"][-1]["marks"]) == turn.riichi_declared
    assert "called" not in seat["river"][-1]["marks"]
    assert len(seat["melds"]) == len((turn.melds or "").split())
    assert (seat["kita"], seat["score"]) == (turn.kita, turn.score)
    assert seat["stick"] == (turn.in_riichi and not turn.riichi_declared)
    assert (seat["wind"] == "East") == turn.is_dealer
    assert seat["shanten"] == shanten_text(turn.shanten)
    assert seat["status"] == ("Furiten" if turn.furiten else seat["shanten"])
    assert ("Furiten" in seat["tags"], "Riichi" in seat["tags"]) == (turn.furiten, turn.in_riichi)
    assert seat["shape"] == (turn.wait_shape or "")
    assert [tile for tile, _ in seat["waits"]] == tiles_in(turn.waits or "")
    assert seat["waits"] == [[wait.tile, wait.unseen] for wait in waits]
    if len(waits) <= 5:
        assert seat["ukeire"] == turn.ukeire
    assert (page["tilesLeft"], page["caption"]) == (turn.tiles_left, [turn.discard])
    dora = {dora_after(indicator, turn.num_players) for indicator in page["indicators"]}
    assert seat["dora"] == [tile for tile in seat["hand"] if tile.replace("0", "5") in dora]


def check_candidates(page, turn, candidates):
    listed = page["candidates"]
    assert {
        row["tile"]: (row["shanten"], row["ukeire"], row["chosen"], row["safety"]) for row in listed
    } == {
        row.tile: (shanten_text(row.shanten), row.ukeire, row.chosen, words(row.safety or ""))
        for row in candidates
    }
    cost = {row.tile: (row.shanten, -row.ukeire) for row in candidates}
    costs = [cost[row["tile"]] for row in listed]
    assert costs == sorted(costs)
    assert [row["rank"] for row in listed] == [costs.index(each) + 1 for each in costs]
    (chosen,) = (row for row in listed if row["chosen"])
    assert (page["recount"] is not None) == (chosen["ukeire"] != turn.ukeire)
    assert page["recount"] in (None, turn.ukeire)
    assert chosen["accepts"] == [KIND_NAMES[kind] for kind in members(turn.ukeire_mask)]


def check_call(seat, call):
    assert seat["shanten"] == shanten_text(call.shanten)
    if call.type == "kita":
        return
    if call.type == "ankan":
        meld = seat["melds"][-1]
        assert places(meld, "down") == [0, 3]
        assert [tile["tile"] for tile in meld[1:3]] == tiles_in(call.tiles)[:2]
        return
    melds = [meld for meld in seat["melds"] if not places(meld, "down")]
    meld = [meld for meld in melds if as_set(tile["tile"] for tile in meld) == call.tiles][-1]
    (turned,) = places(meld, "stacked" if call.type == "kakan" else "side")
    assert meld[turned]["tile"] == call.tile
    if call.from_seat is not None:  # left, across or right
        assert turned == {3: 0, 2: 1, 1: len(meld) - 1}[(call.from_seat - call.seat) % 4]


def check_round(steps, round_, seats, turns):
    first, last = steps[0], steps[-1]
    assert first["round"] == f"{round_.round_wind.title()} {round_.round_number}"
    assert (first["honba"], first["sticks"]) == (round_.honba, round_.riichi_sticks)
    assert "".join(last["indicators"]) == round_.dora_indicators
    for row, start, end in zip(seats, first["seats"], last["seats"], strict=True):
        assert (as_set(start["hand"]), start["score"]) == (row.start_hand, row.start_score)
        assert end["score"] == row.start_score + row.score_delta
        assert end["shanten"] == shanten_text(row.end_shanten)
        called = [turn.turn - 1 for turn in turns if turn.seat == row.seat and turn.called]
        assert places(end["river"], "called") == called
        if row.outcome.startswith("draw_"):
            assert last["result"]["rows"][row.seat]["note"].lower() == row.outcome[5:]
    money = {sum(seat["score"] for seat in page["seats"]) + 1000 * page["sticks"] for page in steps}
    assert len(money) == 1
    if last["result"]["wins"]:
        on_table = [page["sticks"] for page in steps if not page["result"]][-1]
        assert (last["result"]["wins"][0]["sticks"] or 0) == 1000 * on_table


def check_result(result, round_, seats, wins, names):
    has_ura = any(seats[win.seat].riichi for win in wins)
    assert "".join(result["ura"]) == ((round_.ura_indicators or "") if has_ura else "")
    if not wins:
        if round_.result == "triple_ron":
            tenpai = [names[row.seat] for row in seats if names[row.seat] != result["from"]]
            assert result["declared"].startswith("Declared by {}, {} and {}.".format(*tenpai))
            assert all(row.end_shanten == 0 for row in seats if names[row.seat] in tenpai)
        return
    first = wins[0]
    titles = ["Tsumo" if first.is_tsumo else "Ron", "Double ron", "Triple ron"]
    assert result["title"] == titles[len(wins) - 1]
    assert result["from"] == (None if first.is_tsumo else names[first.from_seat])
    liable = {win.pao_seat for win in wins}
    assert [(row["change"], row["note"]) for row in result["rows"]] == [
        (sum(getattr(win, f"delta_{seat}") for win in wins), "Liable" if seat in liable else "")
        for seat in range(len(seats))
    ]
    assert (result["wins"][0]["honba"] or 0) == round_.honba * 100 * (len(seats) - 1)
    assert all(not win["honba"] and not win["sticks"] for win in result["wins"][1:])


def check_win(shown, win, yaku):
    assert (shown["seat"], shown["points"]) == (win.seat, win.points)
    assert (as_set(shown["hand"]), shown["hand"][-1]) == (win.hand, win.tile)
    assert shown["yaku"] == [
        [words(row.yaku).capitalize(), str(row.han or "yakuman")] for row in yaku
    ]
    assert shown["count"] == ("" if win.han is None else f"{win.han} han {win.fu} fu")
    assert win.yakuman < 2 or shown["limit"] == f"Yakuman ×{win.yakuman}"
    lines = (shown[line] or 0 for line in ("points", "honba", "sticks"))
    assert sum(lines) == getattr(win, f"delta_{win.seat}")


def by_place(rows):
    groups = {}
    for row in rows:
        groups.setdefault((row.round_index, row.event_index), []).append(row)
    return groups


def places(tiles, mark):
    return [index for index, tile in enumerate(tiles) if mark in tile["marks"]]


def as_set(names):
    return format_set(parse_faces("".join(names)))


def tiles_in(text):
    return [digit + suit for digits, suit in re.findall(r"(\d+)(\D)", text) for digit in digits]


def words(label):
    return label.replace("_", " ")


def shanten_text(shanten):
    return {-1: "Complete", 0: "Tenpai"}.get(shanten, f"{shanten}-shanten")


def dora_after(indicator, players):
    digit, suit = indicator.replace("0", "5")
    cycles = {"z": "12341 5675", "m": "191" if players == 3 else "1234567891"}
    cycle = cycles.get(suit, "1234567891")
    return cycle[cycle.index(digit) + 1] + suit
