"""The expert is stronger than the other CPU players, and its merits make sense."""

import numpy as np
import pytest

import etl
from benchmarks.styles import rates
from etl.engine.legal import list_claims, list_own_actions
from etl.engine.state import DISCARDED, DRAWN, Board, Concealed
from etl.hand.shanten import shanten_and_ukeire_mask, shanten_of
from etl.jit.interpreter import as_kernel
from etl.jit.records import boxed, new, new_array
from etl.mahjong.actions import ACTIONS, Actions
from etl.mahjong.notation import parse_faces
from etl.mahjong.rules import EAST_SOUTH, set_rules
from etl.mahjong.tiles import add_indicator
from etl.players.expert.choice import weigh_actions
from etl.players.expert.weights import fitted_weights
from etl.players.styles import STYLES, style_fields
from etl.referee.cpu import CpuPlayer
from scripts.tune_expert import Table
from tests.paths import THOROUGH


def merits(tiles, *, offered=None, riichi_river="", scores=None, last_round=False, junk=0):
    """Those of seat 1 in mid-round, in plain Python. `riichi_river` is the dealer's."""
    board, hand, legal, player = new(Board), new(Concealed), new(Actions), new_array(CpuPlayer, 1)
    player.view(np.uint8)[:] = junk
    player["style"] = [style_fields("expert")]
    set_rules(board.rules, EAST_SOUTH)
    board.scores, board.tiles_left, board.interrupted = scores or [25_000] * 4, 44, True
    board.round_wind, board.dealer = (1, 3) if last_round else (0, 0)
    add_indicator(board.indicators, 4 * 29)
    dealer = board.seats[board.dealer]
    for kind in parse_faces(riichi_river):
        dealer.river[dealer.river_count] = 4 * kind + 1
        dealer.river_count += 1
        dealer.river_kinds |= 1 << kind
        dealer.riichi_turn = dealer.river_count
    board.face_up = etl.counts(f"3z{riichi_river}{offered or ''}")
    hand.counts, hand.tile_count = etl.counts(tiles), len(parse_faces(tiles))
    hand.shanten = shanten_of(hand.counts, 4)
    if offered:
        board.phase, board.actor, board.offered = DISCARDED, 0, 4 * parse_faces(offered)[0] + 1
        hand.resting_shanten, hand.ukeire_mask = shanten_and_ukeire_mask(hand.counts, 4)
    else:
        board.phase, board.actor, hand.drawn = DRAWN, 1, 4 * parse_faces(tiles)[-1] + 1
    return ask(boxed(board), boxed(hand), boxed(legal), player)


@as_kernel
def ask(*boxes):
    board, hand, legal, player = (box[0] for box in boxes)
    if board.actor == 1:
        list_own_actions(board, hand, player.scratch, legal)
    else:
        list_claims(board, 1, hand, player.scratch, legal)
    best = weigh_actions(board, 1, hand, legal, player.style, player.thoughts)
    found = {ACTIONS[legal.ids[at]]: player.thoughts.merits[at] for at in range(legal.count)}
    assert found[ACTIONS[best]] == max(found.values())
    return found


def choice(tiles, **table):
    found = merits(tiles, **table)
    return max(found, key=found.get)


def test_it_declares_a_good_wait():
    assert choice("234m45678p23488s2z") == "riichi"


def test_it_folds_a_poor_hand_and_pushes_a_good_one():
    river = "1z9m2z1s3p"
    assert choice("2458m1345p2468s67z", riichi_river=river) == "discard:3p"
    assert choice("234m34567p234s44z6s", riichi_river=river) in ("riichi", "discard:6s")


def test_it_calls_for_a_yaku_and_not_without_one():
    assert choice("123m45p789s22s55z9p", offered="5z") == "pon:55z"
    assert choice("123m45p789s22s67m9p", offered="3p") == "pass"


def test_the_same_risk_costs_more_where_it_would_decide_the_place():
    def cost(scores):
        found = merits("2458m1345p2468s67z", riichi_river="1z3p", scores=scores, last_round=True)
        return found["discard:3p"] - found["discard:6s"]

    assert cost([24_000, 27_000, 24_500, 24_500]) > 3 * cost([5000, 80_000, 10_000, 5000]) > 0


def test_a_win_has_the_highest_merit_and_is_worth_about_its_points():
    found = merits("234m45678p23488s", offered="3p")  # pinfu and tanyao: 2,000
    assert max(found, key=found.get) == "ron" and 1000 < found["ron"] < 6000


def test_merits_owe_nothing_to_what_was_left_in_the_workspace():
    hand = "2346m4578p2388s55z"
    assert merits(hand, junk=0x3F) == merits(hand)


@pytest.mark.parametrize(("players", "place"), [(4, 2.35), (3, 1.92)])
def test_it_beats_balanced_players(players, place):
    found = etl.ml.arena("expert", "balanced", 4000 if THOROUGH else 480, players, quiet=True)
    if THOROUGH:
        assert found["mean_placement"][0] <= place
        assert players == 3 or found["deal_in_rate"][0] <= 0.13
    assert found["mean_placement_high"][0] < (players + 1) / 2


def test_it_agrees_with_houou_players_more_than_balanced_does(real_dataset):
    options = {"num_players": 4, "where": {"room": "houou"} | ({} if THOROUGH else {"seat": 0})}
    expert, balanced = (
        etl.ml.evaluate(name, real_dataset, **options)["accuracy"].iloc[-1]
        for name in ("expert", "balanced")
    )
    assert expert > balanced


def test_a_style_shows_in_an_experts_play(tmp_path):
    found = {
        style: rates(tmp_path / style, [f"{style}:expert", "balanced"], games=50)
        for style in STYLES
    }
    usual = found["balanced"]
    assert found["fast"]["open"] > usual["open"] > found["value"]["open"]
    assert found["closed"]["open"] == 0
    assert found["aggressive"]["deal-ins"] > usual["deal-ins"] > found["defensive"]["deal-ins"]
    assert found["value"]["mean win"] > found["fast"]["mean win"]


def test_the_tuner_sees_that_ignoring_all_risk_is_worse():
    table, usual = Table(4, ["balanced"], np.random.default_rng(0)), fitted_weights(4)
    weights = [list(each.values()) for each in (usual, usual | {"risk": 0.001})]
    assert len(set(table.play_twice(weights[0], weights[0]))) == 1
    careful, careless = np.mean([table.play_twice(*weights) for _ in range(1000)], axis=0)
    assert (careful < careless).all()  # in place, and in deal-ins


def test_the_expert_has_no_strengths():
    with pytest.raises(etl.UsageError, match="balanced:weak"):
        style_fields("expert:weak")
