"""The rules that self-play goes from round to round by, against Tenhou's ranked games."""

from itertools import zip_longest

import pandas as pd

import etl
from etl.engine.flow import next_round, pay_exhaustive_draw, pay_leftover_sticks, set_final_points
from etl.jit.records import new
from etl.mahjong.bits import mask_of
from etl.mahjong.events import NAGASHI, RESULTS
from etl.mahjong.rooms import ROOMS
from etl.mahjong.rules import WIND_NAMES, Rules, set_rules

ROUNDING_ENDED = pd.Timestamp("2022-01-21", tz="Asia/Tokyo")
RANKED = {"room": list(ROOMS), "started_at": ("2011-01-01", None)}


def rows_by(frame, *keys):
    groups = {}
    for row in frame.itertuples():
        groups.setdefault(tuple(getattr(row, key) for key in keys), []).append(row)
    return groups


def position_of(round_):
    number = 4 * WIND_NAMES.index(round_.round_wind) + round_.round_number - 1
    return number, round_.honba


def test_the_flow_of_real_games_is_reproduced(real_dataset):
    games, rounds, seats, players, sticks = (
        etl.load(real_dataset, table, where=RANKED | where)
        for table, where in [
            *((table, {}) for table in ("games", "rounds", "player_rounds", "players")),
            ("events", {"type": "riichi_accepted"}),
        ]
    )
    rounds, players = rows_by(rounds, "game_id"), rows_by(players, "game_id")
    seats, sticks = (rows_by(frame, "game_id", "round_index") for frame in (seats, sticks))
    assert len(games) > 1200
    for game in games.itertuples():
        rules, played = new(Rules), rounds[game.game_id,]
        set_rules(rules, game.rule_bits)
        for round_, following in zip_longest(played, played[1:]):
            key = game.game_id, round_.round_index
            scores, left = check_round(rules, round_, following, seats[key], sticks.get(key, []))
        pay_leftover_sticks(scores, left, len(scores))
        tenths = [0] * len(scores)
        set_final_points(tenths, rules, scores, game.started_at < ROUNDING_ENDED)
        points = [value / 10 for value in tenths]
        logged = [(player.final_score, player.final_points) for player in players[game.game_id,]]
        assert list(zip(scores, points, strict=True)) == logged, game.source


def check_round(rules, round_, following, seats, sticks):
    result = RESULTS.index(round_.result)
    scores = [seat.start_score + seat.score_delta for seat in seats]
    best = -1 if round_.num_winners else 0
    successful = mask_of(*(seat.seat for seat in seats if seat.end_shanten == best))
    if not round_.num_winners and result <= NAGASHI:
        nagashi = mask_of(*(seat.seat for seat in seats if seat.outcome == "nagashi"))
        deltas = [0] * 4
        pay_exhaustive_draw(deltas, rules, round_.dealer, successful, nagashi)
        for stick in sticks:
            deltas[stick.seat] -= 1000
        assert deltas[: len(seats)] == [seat.score_delta for seat in seats]
    found = next_round(rules, *position_of(round_), result, successful, scores)
    assert found == (position_of(following) if following else (-1, 0)), round_
    left = 0 if round_.num_winners else round_.riichi_sticks + len(sticks)
    assert following is None or following.riichi_sticks == left
    return scores, left
