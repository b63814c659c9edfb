"""Loads that are easy to misread give the same rows as ever, and a warning."""

import pytest

import etl
from etl import analysis
from etl.store.read.cautions import _MEANT, _OTHER_SENSES
from etl.store.read.relations import columns_of, resolve
from tests.logs import FOUR, convert, write_logs
from tests.paths import ROOT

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
        ("turns", "riichi", "player_rounds.riichi", "'in_riichi'"),
        ("turns", "dora_indicators", "rounds.dora_indicators", "'visible_dora_indicators'"),
    ],
)
def test_a_name_that_a_parent_gives_in_another_sense(sample_dataset, table, name, qualified, meant):
    with pytest.warns(UserWarning, match=f"{meant}.*write '{qualified}'") as caught:
        bare = etl.load(sample_dataset, table, [name])
    assert [warning.filename for warning in caught] == [__file__]
    assert bare[name].equals(etl.load(sample_dataset, table, [qualified])[qualified])
    with pytest.warns(UserWarning, match=qualified):
        etl.load(sample_dataset, table, ["seat"], where={name: None})


def test_the_warnings_name_real_columns():
    for _, parent, names, _ in _OTHER_SENSES:
        assert set(names.split()) <= columns_of(parent).keys()
    for (table, name), meant in _MEANT.items():
        assert resolve(table, name).table != table and resolve(table, meant)


def test_a_name_in_its_usual_sense_has_no_warning(sample_dataset):
    for table, names in {
        "wins": ["riichi", "open_melds", "dora_indicators"],
        "turns": ["open_melds", "dealt_in", "kabe", "won", "name"],
        "candidates": ["safety", "is_dora", "shanten_before", "discard", "score_delta"],
    }.items():
        assert list(etl.load(sample_dataset, table, names)) == names


def test_a_dataset_of_format_1_is_warned_of_too():
    with pytest.warns(UserWarning, match="tile_kabe"):
        assert len(etl.load(ROOT / "tests" / "datasets" / "v1-parquet", "candidates", ["kabe"]))


def test_a_player_who_is_not_there(tmp_path):
    log = FOUR.replace(' n0="', ' n0="%E2%93%9DLuckyJ" was="', 1)
    convert(write_logs(tmp_path / "logs", [log]), data := tmp_path / "data")
    for load in (
        lambda where: etl.load(data, "turns", where=where),
        lambda where: list(etl.Dataset(data).batches("players", where=where)),
        lambda where: etl.read(tmp_path / "logs", "players", where=where),
        lambda where: analysis.player_stats(data, where=where),
    ):
        with pytest.warns(UserWarning, match="named 'LuckyJ'. Did you mean 'ⓝLuckyJ'"):
            assert not len(load({"name": "LuckyJ"}))
        with pytest.warns(UserWarning, match=r"No player is named 'xyz'\.$"):
            assert len(load({"name": ["ⓝLuckyJ", "xyz"]}))
        assert not len(load({"name": "ⓝLuckyJ", "seat": 1}))
    with pytest.raises(etl.UsageError, match="Did you mean 'ⓝLuckyJ'"):
        analysis.player_stats(data, player="lucky")
