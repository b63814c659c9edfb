"""The `walls` table and the `wall` target, against the tiles that the logs deal and draw."""

import re

import numpy as np
import pytest

import etl
from benchmarks.plain_replay import log_files, read_log
from tests.logs import FOUR, convert, write_logs
from tests.ml.epochs import epoch, load, rows_for

FACES = [action[-2:] for action in etl.ml.ACTIONS[:37]]
ROUND = ["game_id", "round_index"]


def tiles_of(sequence):
    return re.findall("..", sequence) if isinstance(sequence, str) else []


def name_of(tile, red_fives):
    return FACES[34 + tile // 36 if red_fives and tile in (16, 52, 88) else tile // 4]


@pytest.mark.parametrize("fixture", ["sample_dataset", "real_dataset"])
def test_a_wall_holds_the_tiles_dealt_drawn_and_turned(fixture, request):
    dataset = request.getfixturevalue(fixture)
    columns = [*ROUND, "num_players", "red_fives", "dealer", "dora_indicators", "ura_indicators"]
    walls = etl.load(dataset, "walls", [*columns, "wall"])
    events = etl.load(dataset, "events", where={"type": ["deal", "draw", "discard"]})
    rows_of = events.groupby(ROUND).indices
    seats, tiles = (events[name].to_numpy(int) for name in ("seat", "tile_id"))
    is_draw = (events["type"] == "draw").to_numpy()
    # A seat draws from the dead wall if it has not discarded since its draw, or after daiminkan.
    kans = etl.load(dataset, "calls", where={"type": "daiminkan"}).groupby(ROUND)["event_index"]
    kans, indexes = {key: set(at) for key, at in kans}, events["event_index"].to_numpy()
    assert set(walls["num_players"]) == {3, 4}
    for row in walls.itertuples():
        wall, players, key = tiles_of(row.wall), row.num_players, (row.game_id, row.round_index)
        names = [name_of(tile, row.red_fives) for tile in range(136)]
        assert sorted(wall) == sorted(names if players == 4 else names[:4] + names[32:])
        dealt, played = np.split(rows_of[key], [13 * players])
        order = [(row.dealer + step) % players for step in range(players)]
        takers = [*np.tile(np.repeat(order, 4), 3).tolist(), *order]
        for seat in order:
            hand = [tile for tile, taker in zip(wall, takers, strict=False) if taker == seat]
            assert sorted(hand) == sorted(
                names[tile] for tile in tiles[dealt[seats[dealt] == seat]]
            )
        draws = played[is_draw[played]]
        replaces = is_draw[draws - 1] | np.isin(indexes[draws] - 1, list(kans.get(key, ())))
        live, dead = ([names[tile] for tile in tiles[draws[at]]] for at in (~replaces, replaces))
        assert live == wall[13 * players :][: len(live)]
        assert dead == [wall[at] for at in (-2, -1, -4, -3, -6, -5, -8, -7)][: len(dead)]
        first = -6 if players == 4 else -10
        for shown, at in ((row.dora_indicators, first), (row.ura_indicators, first + 1)):
            assert tiles_of(shown) == wall[at::-2][: len(tiles_of(shown))]


def test_every_real_round_with_a_seed_has_a_wall(real_logs, real_dataset):
    paths = [p for p in log_files(real_logs) if b'<SHUFFLE seed="mt' in read_log(p)[:200]]
    seeded = [path.relative_to(real_logs.parent).as_posix() for path in paths]
    rounds = etl.load(real_dataset, "rounds", ROUND, where={"source": seeded})
    walls = etl.load(real_dataset, "walls", ROUND).astype({"round_index": "int32"})
    assert len(rounds) > 1000 and rounds.equals(walls)


def test_the_wall_target_and_the_position_in_it(parts):
    samples = epoch(parts, hidden="wall", kinds="discard", include="forced", shuffle=True)
    walls = rows_for(samples, load(parts, "walls"), ["game", "round_index"])["wall"]
    assert ["".join(FACES[face] for face in row if face >= 0) for row in samples["wall"]] == list(
        walls
    )
    flags = (etl.ml.SCALARS.index(name) for name in ("after_draw", "replacement"))
    after_draw, replacement = (samples["scalars"][:, flag] == 1 for flag in flags)
    rows = np.flatnonzero(after_draw & ~replacement & (samples["tsumogiri"] == 1))
    last_taken = samples["wall"][rows, samples["wall_position"][rows] - 1]
    assert len(rows) > 1000 and (last_taken == samples["action"][rows]).all()


@pytest.mark.parametrize(
    "change", [("<SHUFFLE [^>]*>", ""), ("base64,....", "base64,AAAA")], ids=["none", "wrong"]
)
def test_without_the_right_seed_there_is_no_wall(tmp_path, change):
    logs = write_logs(tmp_path / "logs", [re.sub(*change, FOUR)])
    assert convert(logs, tmp_path / "data", tables="default,walls") == {"converted": 1}
    assert etl.load(tmp_path / "data", "walls").empty
    assert (epoch(tmp_path / "data", hidden="wall")["wall"] == -1).all()
