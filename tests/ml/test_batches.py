"""Which samples come, in what order, and with what targets."""

import hashlib
import shutil
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pytest

import etl
from etl.cli import main
from etl.ml.data import feed
from etl.ml.data.pool import PoolReader
from tests.formats.other import OTHER_LOGS, needs_other_logs
from tests.logs import FOUR, convert, edit_table, write_logs
from tests.ml.epochs import LEFT_OUT, PLACE, assert_same, epoch, gathered, load, places, rows_for
from tests.paths import ROOT
from tests.varied import convert_in_parts


@pytest.fixture(scope="module")
def decisions(parts):
    """Those that are samples by default."""
    columns = ["game_id", *PLACE[1:], "num_players", "legal", "action", "name", "room", "won"]
    return load(parts, "decisions", columns, where=dict.fromkeys(LEFT_OUT, False))


@pytest.fixture(scope="module")
def other_formats(tmp_path_factory):
    """Games of Mahjong Soul, partial ones, and some under other rules."""
    out = tmp_path_factory.mktemp("other") / "dataset"
    etl.convert(OTHER_LOGS, out, tables="all", keep_partial=True, workers=1, quiet=True)
    assert "majsoul" in set(etl.load(out, "games")["site"])
    return out


@pytest.mark.parametrize(
    "fixture", ["parts", "real_dataset", pytest.param("other_formats", marks=needs_other_logs)]
)
def test_the_samples_are_the_decisions_table_one_for_one(fixture, request):
    dataset = request.getfixturevalue(fixture)
    samples = epoch(dataset, include=LEFT_OUT, without=["obs", "scalars"])
    rows = load(
        dataset, "decisions", [*etl.Dataset(dataset).columns("decisions"), "length", "room"]
    )
    rows = rows[rows["length"].notna()]
    sampled = pd.MultiIndex.from_arrays([samples[name] for name in PLACE])
    is_sample = pd.MultiIndex.from_frame(rows[PLACE]).isin(sampled)
    assert is_sample.mean() > 0.999 and rows["room"][~is_sample].isna().all()  # a lobby's own moves
    rows = rows[is_sample]
    assert (samples["discard_event_index"] == rows["discard_event_index"].fillna(-1)).all()
    for name in PLACE + LEFT_OUT:
        np.testing.assert_array_equal(samples[name], rows[name], name)
    assert (samples["action"] == rows["action"].cat.set_categories(etl.ml.ACTIONS).cat.codes).all()
    assert (samples["tsumogiri"] == rows["tsumogiri"].astype("Int8").fillna(-1)).all()
    words = pc.list_flatten(pc.split_pattern(rows["legal"].tolist(), " "))
    listed = pc.index_in(words, pc.cast(etl.ml.ACTIONS, "string")).to_numpy()
    np.testing.assert_array_equal(samples["mask"].nonzero()[1], listed)
    assert (samples["mask"].sum(axis=1) == rows["legal"].str.count(" ") + 1).all()
    taken = np.flatnonzero(~samples["preempted"])
    assert samples["mask"][taken, samples["action"][taken]].all()


def test_the_shapes_and_types_of_a_batch(parts):
    batch = next(etl.ml.batches(parts, batch_size=5))
    assert {name: (array.dtype.name, array.shape[1:]) for name, array in batch.items()} == {
        "obs": ("uint8", (len(etl.ml.PLANES), 34)),
        "scalars": ("float32", (len(etl.ml.SCALARS),)),
        "mask": ("bool", (len(etl.ml.ACTIONS),)),
        "action": ("int64", ()),
        "tsumogiri": ("int8", ()),
        "score_delta": ("int32", ()),
        "placement": ("int8", ()),
        "final_points": ("float32", ()),
        "game": ("int32", ()),
        "round_index": ("int16", ()),
        "event_index": ("int16", ()),
        "discard_event_index": ("int16", ()),
        "seat": ("int8", ()),
    }
    assert all(len(array) == 5 and array.flags.c_contiguous for array in batch.values())


def test_forced_and_preempted_decisions_are_left_out_by_default(parts, decisions):
    assert places(epoch(parts)) == places(decisions)
    for name in ("forced", "preempted"):
        assert (~epoch(parts, include=name)[name]).sum() == len(decisions)
        assert epoch(parts, include=name)[name].any()


@pytest.mark.parametrize(
    ("kinds", "column", "pattern"),
    [
        ("discard", "action", "discard"),
        ("riichi", "legal", "riichi"),
        ("chi", "legal", "chi:"),
        ("pon", "legal", "pon"),
        ("call", "legal", "chi:|pon|daiminkan"),
        ("kan", "legal", "kan"),
        ("kita", "legal", "kita"),
        ("win", "legal", "ron|tsumo"),
        (["win", "riichi"], "legal", "ron|tsumo|riichi"),
    ],
)
def test_kinds(parts, decisions, kinds, column, pattern):
    expected = decisions[decisions[column].str.contains(pattern)]
    assert places(epoch(parts, kinds=kinds)) == places(expected)


@pytest.mark.parametrize(
    "where",
    [
        {"name": "NoName"},
        {"room": "houou"},
        {"room": "tokujou", "name": ["NA", "007"], "won": True},
    ],
)
def test_where_picks_the_acting_players(parts, decisions, where):
    matches = [decisions[name].isin(np.atleast_1d(value)) for name, value in where.items()]
    assert places(epoch(parts, where=where)) == places(decisions[np.all(matches, axis=0)])


def test_exclude_leaves_what_where_takes(parts, decisions):
    some = {"room": "tokujou", "name": ["NA", "007"]}
    taken = decisions["room"].isin(["tokujou"]) & decisions["name"].isin(some["name"])
    assert places(epoch(parts, exclude=some)) == places(decisions[~taken])
    both = epoch(parts, where={"won": True}, exclude=some)
    assert places(both) == places(decisions[decisions["won"] & ~taken])


@pytest.mark.parametrize("option", ["where", "exclude"])
def test_an_iterator_is_a_list(parts, option):
    found, expected = (epoch(parts, **{option: {"name": form(["NA"])}}) for form in (iter, list))
    assert places(found) == places(expected)


@pytest.mark.parametrize(
    ("kinds", "also"),
    [("discard", "^$"), (["discard", "riichi"], "riichi"), (["discard", "kan"], "kan")],
)
def test_a_mask_offers_only_what_could_be_the_label(parts, decisions, kinds, also):
    samples = epoch(parts, kinds=kinds)
    legal = rows_for(samples, decisions, PLACE)["legal"]
    assert legal.str.contains("riichi").any() and legal.str.contains("tsumo|kita|kan").any()
    expected = legal.str.count(" ") + 1
    expected = expected.where(legal.str.contains(also), legal.str.count("discard"))
    assert (samples["mask"].sum(axis=1) == expected).all()


def test_keep_takes_a_share_anew_in_each_epoch(parts, decisions, little_memory):
    def kept(keep, **options):
        return set(places(epoch(parts, keep=keep, without=["obs"], **options)))

    plain = set(places(decisions[decisions["legal"].str.fullmatch(r"(discard:\w+ ?)+")]))
    rest, tenth = set(places(decisions)) - plain, {"discard": 0.1}
    first, second = kept(tenth), kept(tenth, epoch=1)
    assert first == kept(tenth) != kept(tenth, seed=1) and len(first) == len(second)
    assert len(rest - first) <= 1 and len(first & plain) == pytest.approx(len(plain) / 10, abs=2)
    assert len(first & second & plain) == pytest.approx(len(plain) / 100, rel=0.6)
    assert kept({"discard": 0}) == rest
    shares = [kept(tenth, rank=rank, world_size=2, shuffle=True) for rank in (0, 1)]
    assert len(shares[0]) == len(shares[1]) == len(first) // 2 and not shares[0] & shares[1]


@pytest.mark.parametrize(
    ("keep", "left"),
    [({"call": 0}, "kan"), ({"chi": 0}, "pon|kan"), ({"call": 0, "chi": 1}, "chi:|kan")],
)
def test_keep_takes_chi_and_pon_for_parts_of_call(parts, decisions, keep, left):
    expected = decisions[decisions["legal"].str.contains(left)]
    assert places(epoch(parts, kinds=["call", "kan"], keep=keep)) == places(expected)


def test_columns_come_as_numbers(parts):
    names = ["room", "rate", "dan", "honba", "is_all_last", "won", "win_points", "rounds.dealer"]
    samples = epoch(parts, shuffle=True, columns=[*names, "seat", "placement"], without=["obs"])
    table = load(parts, "player_rounds", ["game_id", "round_index", "seat", *names])
    rows = rows_for(samples, table, ["game", "round_index", "seat"])
    rows["room"] = rows["room"].cat.codes
    for name in names:
        expected = rows[name].astype(float).fillna(np.nan if name == "rate" else -1)
        np.testing.assert_array_equal(samples[name], expected, name)
    types = [samples[name].dtype.name for name in ("room", "rate", "won", "is_all_last", "seat")]
    assert types == ["int64", "float32", "bool", "int8", "int8"] and -1 in samples["room"]


def test_sequences_are_of_the_train_split(parts):
    default, train, everything = (
        len(etl.ml.shanten_sequences(parts, *split).shanten) for split in ([], ["train"], ["all"])
    )
    assert default == train < everything


@pytest.mark.parametrize("name", ["v1-csv", "v2-parquet"])
def test_an_old_dataset_feeds_as_its_upgrade_does(name, tmp_path):
    old = ROOT / "tests" / "datasets" / name
    etl.upgrade(shutil.copytree(old, tmp_path / name), quiet=True)
    options = {"rank": 1, "world_size": 2, "columns": "honba", "history": 4}
    assert_same(epoch(old, "train", **options), epoch(tmp_path / name, "train", **options))


def test_where_by_rating_and_dan(real_dataset):
    where = {"rate": (2250, None), "dan": [18, 19]}
    expected = load(real_dataset, "decisions", where=where | dict.fromkeys(LEFT_OUT, False))
    assert places(epoch(real_dataset, where=where, without=["obs"])) == places(expected)


@pytest.mark.parametrize("players", [3, 4])
def test_num_players(parts, decisions, players):
    expected = decisions[decisions["num_players"] == players]
    assert places(epoch(parts, num_players=players)) == places(expected)


def test_a_split_follows_from_the_first_deal_alone(real_dataset):
    splits = etl.ml.splits(real_dataset)
    deals = etl.load(real_dataset, "player_rounds", where={"round_index": 0})
    deals = deals.groupby("game_id", sort=False)["start_hand"].agg(" ".join)
    percents = [int(hashlib.sha256(deal.encode()).hexdigest(), 16) % 100 for deal in deals]
    expected = ["train" if n < 90 else "valid" if n < 95 else "test" for n in percents]
    assert splits["split"].tolist() == expected
    assert splits["split"].value_counts(normalize=True)["train"] == pytest.approx(0.9, abs=0.02)
    for split in ("valid", "test"):
        games = np.unique(epoch(real_dataset, split, kinds="win")["game"])
        assert games.tolist() == np.flatnonzero(splits["split"] == split).tolist()


def test_a_game_keeps_its_split_under_another_id_and_in_another_dataset(parts, sample_dataset):
    def by_fingerprint(dataset):
        games = etl.load(dataset, "games")
        return dict(zip(games["fingerprint"], etl.ml.splits(dataset)["split"], strict=True))

    assert by_fingerprint(parts) == by_fingerprint(sample_dataset)
    assert len(set(by_fingerprint(parts).values())) > 1
    train = np.flatnonzero(etl.ml.splits(parts)["split"] == "train")
    assert set(gathered(etl.ml.batches(parts))["game"]) == set(train)


def test_seed_and_epoch_fix_the_order(parts, decisions, little_memory):
    def order(**options):
        return places(epoch(parts, shuffle=True, **options))

    first = order()
    assert first == order() == order(batch_size=77)
    for other in (order(seed=1), order(epoch=1)):
        assert first != other and sorted(first) == sorted(other) == sorted(places(decisions))


def test_a_shuffled_sample_keeps_its_own_arrays(parts, little_memory):
    options = {"hidden": feed.HIDDEN, "include": LEFT_OUT}
    plain, mixed = epoch(parts, **options), epoch(parts, shuffle=True, batch_size=333, **options)
    row_of = {place: row for row, place in enumerate(places(plain))}
    rows = [row_of[place] for place in places(mixed)]
    assert_same(mixed, {name: values[rows] for name, values in plain.items()})


def test_a_batch_mixes_games(parts):
    assert len(set(next(etl.ml.batches(parts, "all", batch_size=512))["game"])) >= 22


def test_only_the_last_batch_is_short(parts, decisions, little_memory):
    full, rest = divmod(len(decisions), 1000)
    for drop_last, last in ((False, [rest]), (True, [])):
        batches = etl.ml.batches(parts, "all", batch_size=1000, drop_last=drop_last)
        assert [len(batch["obs"]) for batch in batches] == [1000] * full + last


def test_memory_is_that_of_one_pool_and_one_buffer(parts, little_memory, monkeypatch):
    def peak():
        tracemalloc.start()
        for _ in etl.ml.batches(parts, "all", batch_size=16):
            pass
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    pools, read = [], PoolReader.read
    monkeypatch.setattr(PoolReader, "read", lambda *how: pools.append(how[1]) or read(*how))
    all_encoded = epoch(parts)["obs"].nbytes
    assert [sum(part.games for part in pool) for pool in pools] == [16, 8]
    assert peak() < all_encoded / 4


def test_rewards_are_the_acting_seats(parts):
    samples = epoch(parts, shuffle=True)
    rounds = rows_for(samples, load(parts, "player_rounds"), ["game", "round_index", "seat"])
    players = rows_for(samples, load(parts, "players"), ["game", "seat"])
    assert (samples["score_delta"] == rounds["score_delta"]).all()
    assert (samples["placement"] == players["placement"]).all()
    assert (samples["final_points"] == players["final_points"].astype("float32")).all()


def test_hidden_targets_leave_the_inputs_alone(parts):
    plain, more = epoch(parts), epoch(parts, hidden=feed.HIDDEN)
    assert_same({name: more[name] for name in plain}, plain)
    assert more.keys() - plain.keys() == {*feed.HIDDEN, "wall_position"}


def test_a_partial_game_has_no_placement(tmp_path):
    logs = write_logs(tmp_path / "logs", [FOUR[: FOUR.rindex("<INIT")] + "</mjloggm>"])
    convert(logs, tmp_path / "data", keep_partial=True)
    samples = epoch(tmp_path / "data")
    assert (samples["placement"] == -1).all() and np.isnan(samples["final_points"]).all()


def test_a_game_of_unknown_length_is_left_out_and_counted(sample_dataset, tmp_path, caplog):
    assert main(["export", "mjai", str(sample_dataset), "-o", str(tmp_path / "all")]) == 0
    (logs := tmp_path / "logs").mkdir()
    for path in sorted((tmp_path / "all").iterdir()):
        _, *events = path.read_text(encoding="utf-8").splitlines()
        (logs / path.name).write_text("\n".join(['{"type":"start_game"}', *events]))
    etl.convert(logs, tmp_path / "data", workers=1, quiet=True)
    is_known = etl.load(tmp_path / "data", "games")["length"].notna()
    assert 0 < is_known.sum() < len(is_known)
    assert set(epoch(tmp_path / "data", kinds="call")["game"]) == set(np.flatnonzero(is_known))
    assert (
        f"unknown length are left out, and {tmp_path / 'data'} has {sum(~is_known)}." in caplog.text
    )


def test_a_csv_dataset_gives_the_same_batches(varied_logs, parts, tmp_path):
    options = {"shuffle": True, "augment": True, "hidden": "wall", "where": {"name": "=1+1"}}
    csv = convert_in_parts(varied_logs, tmp_path / "csv", "csv")
    assert_same(epoch(csv, **options), epoch(parts, **options))


def test_an_empty_selection_warns(parts, caplog):
    assert list(etl.ml.batches(parts, num_players=3, where={"seat": 3})) == []
    assert "too few matching decisions" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "validation"}, "Did you mean 'valid'"),
        ({"batch_size": 0}, "batch_size must be"),
        ({"batch_size": 1.5}, "batch_size must be"),
        ({"batch_size": 10**9}, r"batch_size=1,000,000,000 needs [\d.,]+ T"),
        ({"kinds": {"discard": 0.0, "call": 1.0}}, "write keep="),
        ({"keep": {"discard": 2}}, "share from 0 to 1"),
        ({"keep": {"discards": 1}}, "Did you mean 'discard'"),
        ({"keep": 0.1}, "keep is a dict"),
        ({"keep": {"discard": 0.5}, "kinds": "win"}, "not among the kinds"),
        ({"columns": ["name"]}, "holds no numbers"),
        ({"columns": ["started_at"]}, "holds no numbers"),
        ({"columns": ["shanten"]}, "column of turns"),
        ({"columns": "disconnected", "include": "disconnected"}, "players.disconnected"),
        ({"exclude": ["NA"]}, "exclude is a dict"),
        ({"seed": -1}, "seed must be"),
        ({"epoch": None}, "epoch must be"),
        ({"num_players": 2}, "num_players must be"),
        ({"kinds": "discards"}, "Did you mean 'discard'"),
        ({"kinds": []}, "kinds is empty"),
        ({"include": True}, "include takes names"),
        ({"hidden": "walls"}, "Did you mean 'wall'"),
        ({"where": {"rating": 1}}, "rating"),
        (
            {"where": {"name": ["NA", "東風"]}},
            r"No player is named '東風'. Did you mean '\$東風\$'",
        ),
        ({"exclude": {"name": "noname"}}, "Did you mean 'NoName'"),
        ({"where": {"open_melds": 1}}, "open_melds_before.*player_rounds.open_melds"),
        ({"where": "houou"}, "where is a dict"),
    ],
)
def test_a_bad_argument_is_refused_before_the_first_batch(parts, options, message):
    with pytest.raises(etl.UsageError, match=message):
        etl.ml.batches(parts, **options)


@pytest.mark.parametrize(("tables", "missing"), [("default", "walls"), ("turns", "player_rounds")])
def test_a_missing_table_is_named(tmp_path, tables, missing):
    convert(write_logs(tmp_path / "logs", [FOUR]), tmp_path / "data", tables=tables)
    with pytest.raises(etl.DatasetError, match=f"no table '{missing}'"):
        etl.ml.batches(tmp_path / "data", hidden="wall")


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        ("events", "tile_id", 999),
        ("events", "tile_id", 7),
        ("events", "seat", 9),
        ("rounds", "dealer", 5),
        ("games", "num_rounds", 1),
        ("player_rounds", "seat", 1),
    ],
)
def test_an_edited_dataset_is_refused(sample_dataset, tmp_path, table, column, value):
    copy = shutil.copytree(sample_dataset, tmp_path / "edited")

    def change(rows):
        field = rows.schema.field(column)
        values = pc.cast([value] * len(rows), field.type)
        return rows.set_column(rows.schema.names.index(column), field, values)

    edit_table(copy, table, change)
    with pytest.raises(etl.DatasetError, match="edited"):
        epoch(copy)


@pytest.mark.parametrize("read", [etl.ml.batches, etl.ml.episodes])
def test_a_damaged_part_is_named(parts, tmp_path, read):
    copy = shutil.copytree(parts, tmp_path / "damaged")
    path = max((copy / "events").iterdir())
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(etl.DatasetError, match=path.name):
        list(read(copy, "all"))


def test_torch_is_needed_for_the_torch_dataset_only(parts):
    program = (
        "import sys, etl.ml\n"
        "next(etl.ml.batches(sys.argv[1]))\n"
        "assert 'torch' not in sys.modules\n"
        "sys.modules['torch'] = None\n"
        "try: etl.ml.TorchDataset\n"
        "except etl.EtlError as error: print(error)"
    )
    done = subprocess.run([sys.executable, "-c", program, parts], capture_output=True, text=True)
    assert 'pip install ".[torch]"' in done.stdout, done.stderr
