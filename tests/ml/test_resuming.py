"""Starting inside an epoch, and shards for programs without PyTorch."""

import pytest

import etl
from etl.ml.data import samples
from tests.ml.epochs import assert_same, epoch, places


@pytest.mark.parametrize(
    "options",
    [{}, {"drop_last": True, "augment": True}, {"rank": 2, "world_size": 3}, {"shuffle": False}],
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


@pytest.mark.parametrize(
    "options", [{"rank": 0}, {"rank": 2, "world_size": 2}, {"start_batch": -1}, {"history": 1.5}]
)
def test_a_bad_argument_is_refused(parts, options):
    with pytest.raises(etl.UsageError):
        etl.ml.batches(parts, **options)
