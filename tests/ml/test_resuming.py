"""Starting inside an epoch, and shards for programs without PyTorch."""

import hashlib

import pytest

import etl
from etl.ml.data import samples
from etl.ml.data.feed import Feed
from tests.logs import convert
from tests.ml.epochs import assert_same, epoch, places


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"drop_last": True, "augment": True},
        {"rank": 2, "world_size": 3},
        {"shuffle": False},
        {"keep": {"discard": 0.5}},
    ],
    ids=str,
)
def test_start_batch_leaves_out_just_those_batches_and_encodes_none_of_them(
    parts, little_memory, monkeypatch, options
):
    whole = list(etl.ml.batches(parts, "all", batch_size=450, epoch=1, **options))
    encoded, encode = [], samples.encode_into
    monkeypatch.setattr(samples, "encode_into", lambda *a: encoded.append(len(a[1])) or encode(*a))
    for start in (1, len(whole) - 2, len(whole) + 5):
        encoded.clear()
        rest = list(
            etl.ml.batches(parts, "all", batch_size=450, epoch=1, start_batch=start, **options)
        )
        for found, expected in zip(rest, whole[start:], strict=True):
            assert_same(found, expected)
        assert sum(encoded) <= 450 * (len(rest) + ("drop_last" in options))


def test_ranks_share_an_epoch_evenly(parts, little_memory):
    shares = [places(epoch(parts, shuffle=True, rank=rank, world_size=3)) for rank in range(3)]
    everything, seen = set(places(epoch(parts))), set().union(*shares)
    assert [len(share) for share in shares] == [len(everything) // 3] * 3
    assert seen <= everything and len(seen) == len(everything) // 3 * 3
    assert_same(epoch(parts, shuffle=True, rank=0, world_size=1), epoch(parts, shuffle=True))


def test_a_part_is_counted_once_for_all_ranks_and_runs(varied_logs, tmp_path, monkeypatch):
    def counted(**options):
        seen.clear()
        return len(epoch(data, world_size=2, **{"rank": 0} | options)["seat"]), len(seen)

    seen, weigh, data, cache = [], Feed._weigh, tmp_path / "data", tmp_path / "cache"
    cache.mkdir()
    monkeypatch.setattr(Feed, "_weigh", lambda *how: seen.append(how) or weigh(*how))
    monkeypatch.setattr("etl.ml.data.weights.cache_folder", lambda *key: folder_for(key))

    def folder_for(key):
        (folder := cache / hashlib.sha256(repr(key).encode()).hexdigest()).mkdir(exist_ok=True)
        return folder

    convert(varied_logs / "0", data)
    samples, parts = counted()
    assert parts == 1 and counted(rank=1, seed=3) == (samples, 0)
    for other in ({"kinds": "call"}, {"where": {"seat": 0}}, {"exclude": {"seat": 0}}):
        assert counted(**other)[0] < samples and len(seen) == 1
    convert(varied_logs / "1", data)
    more, parts = counted()
    assert more == len(epoch(data)["seat"]) // 2 and parts == 1
    for path in cache.rglob("*.counts"):
        path.write_bytes(path.read_bytes()[:-1])
    assert counted() == (more, 2)


@pytest.mark.parametrize(
    "options", [{"rank": 0}, {"rank": 2, "world_size": 2}, {"start_batch": -1}, {"history": 1.5}]
)
def test_a_bad_argument_is_refused(parts, options):
    with pytest.raises(etl.UsageError):
        etl.ml.batches(parts, **options)
