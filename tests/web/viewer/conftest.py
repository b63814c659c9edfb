import pytest

import etl
from tests.browsers import browser_name, browsers, open_page  # noqa: F401
from tests.web.viewer.tab import open_replay  # noqa: F401


@pytest.fixture(scope="session")
def samples(sample_dataset):
    return etl.Dataset(sample_dataset)


@pytest.fixture(scope="session")
def game_ids(samples):
    """For each number of players, the short game with the most kinds of call.

    Its first two rounds, in which the tests of the controls move, are not cut short.
    """
    lasting = {"round_index": (0, 1), "seat": 0, "turn": 4, "length": "east"}
    rounds = samples.load("turns", ["game_id"], where=lasting)["game_id"].value_counts()
    where = {"game_id": list(rounds.index[rounds == 2])}
    calls = samples.load("calls", ["game_id", "num_players", "type"], where=where)
    kinds = calls.groupby(["num_players", "game_id"], observed=True)["type"].nunique()
    return {players: kinds[players].idxmax() for players in (3, 4)}


@pytest.fixture(scope="session")
def pages(samples, game_ids):
    return {players: etl.view(samples, game=id_).html for players, id_ in game_ids.items()}
