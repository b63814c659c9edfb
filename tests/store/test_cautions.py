"""Loads that are easy to misread are refused, with what to write instead."""

import pytest

import etl
from etl import analysis
from etl.store.read.cautions import _MEANT, _OTHER_SENSES
from etl.store.read.relations import columns_of, resolve
from tests.logs import FOUR, convert, write_logs

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("table", "name", "qualified", "meant"),
    [
        ("candidates", "kabe", "turns.kabe", "'tile_kabe'"),
        ("candidates", "dealt_in", "turns.dealt_in", "'would_deal_in'"),
        ("candidates", "waits", "turns.waits", "the chosen tile"),
        ("calls", "open_melds", "player_rounds.open_melds", "'open_melds_after'"),
        ("decisions", "open_melds", "player_rounds.open_melds", "'open_melds_before'"),
        ("waits", "is_dora", "turns.is_dora", "not of the waiting tile"),
        ("opponents", "dealt_in", "turns.dealt_in", "'ronned'"),
        ("opponents", "in_riichi", "turns.in_riichi", "'opponent_in_riichi'"),
        ("opponents", "open_melds", "turns.open_melds", "'opponent_open_melds'"),
        ("opponents", "waits", "turns.waits", "'opponent_waits_mask'"),
        ("opponents", "wait_shape", "turns.wait_shape", "the seat that discards"),
        ("turns", "riichi", "player_rounds.riichi", "'in_riichi'"),
        ("turns", "dora_indicators", "rounds.dora_indicators", "'visible_dora_indicators'"),
    ],
)
def test_a_name_that_a_parent_gives_in_another_sense(sample_dataset, table, name, qualified, meant):
    with pytest.raises(etl.UsageError, match=f"{meant}.*write '{qualified}'"):
        etl.load(sample_dataset, table, [name])
    assert len(etl.load(sample_dataset, table, [qualified]))
    with pytest.raises(etl.UsageError, match=qualified):
        etl.load(sample_dataset, table, ["seat"], where={name: None})


def test_the_errors_name_real_columns():
    for _, parent, names, _ in _OTHER_SENSES:
        assert set(names.split()) <= columns_of(parent).keys()
    for (table, name), meant in _MEANT.items():
        assert resolve(table, name).table != table and resolve(table, meant)


def test_a_name_in_its_usual_sense_loads(sample_dataset):
    for table, names in {
        "wins": ["riichi", "open_melds", "dora_indicators"],
        "turns": ["open_melds", "dealt_in", "kabe", "won", "name"],
        "candidates": ["safety", "is_dora", "shanten_before", "discard", "score_delta"],
    }.items():
        assert list(etl.load(sample_dataset, table, names)) == names


def test_a_player_who_is_not_there(tmp_path):
    log = FOUR.replace(' n0="', ' n0="%E2%93%9DLuckyJ" was="', 1)
    convert(write_logs(tmp_path / "logs", [log]), data := tmp_path / "data")
    for load in (
        lambda where: etl.load(data, "turns", where=where),
        lambda where: list(etl.Dataset(data).batches("players", where=where)),
        lambda where: etl.read(tmp_path / "logs", "players", where=where),
        lambda where: analysis.player_stats(data, where=where),
    ):
        with pytest.raises(etl.UsageError, match=r"named 'LuckyJ'\. Did you mean 'ⓝLuckyJ'"):
            load({"name": "LuckyJ"})
        with pytest.raises(etl.UsageError, match=r"named 'xyz'\. The commonest names: 'ⓝLuckyJ'"):
            load({"name": iter(["ⓝLuckyJ", "xyz"])})
        assert not len(load({"name": "ⓝLuckyJ", "seat": 1}))
    with pytest.raises(etl.UsageError, match="Did you mean 'ⓝLuckyJ'"):
        analysis.player_stats(data, player="lucky")
