"""Sharing an epoch out over DataLoader workers and distributed ranks."""

import json
import os
import socket
import subprocess
import sys
import zlib
from itertools import chain, islice

import pytest

import etl
from tests.ml.epochs import assert_same, epoch, gathered, places
from tests.paths import ROOT, THOROUGH

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create")  # more than cores


@pytest.fixture(scope="module")
def everything(parts):
    return sorted(places(epoch(parts)))


def loader_of(data, **options):
    return torch.utils.data.DataLoader(data, batch_size=None, **options)


def order_of(batches):
    return list(chain.from_iterable(map(places, batches)))


def test_alone_it_gives_the_numpy_batches_as_tensors(parts, little_memory):
    options = {"seed": 5, "augment": True, "hidden": ["wall", "opponent_hands"], "kinds": "call"}
    data = etl.ml.TorchDataset(parts, **options)
    data.set_epoch(2)
    batches = list(loader_of(data))
    assert len(batches) == len(data) and all(map(torch.is_tensor, batches[0].values()))
    assert_same(gathered(batches), gathered(etl.ml.batches(parts, epoch=2, **options)))


def test_two_workers_give_each_sample_once_in_an_order_that_the_seed_fixes(parts, everything):
    def order(seed):
        data = etl.ml.TorchDataset(parts, "all", batch_size=300, seed=seed)
        return order_of(loader_of(data, num_workers=2))

    first, other = order(0), order(1)
    assert sorted(first) == sorted(other) == everything
    assert first == order(0) != other


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_set_epoch_reaches_persistent_workers(parts, everything, start_method):
    data = etl.ml.TorchDataset(parts, "all", where={"seat": (0, 3)})
    loader = loader_of(
        data, num_workers=2, persistent_workers=True, multiprocessing_context=start_method
    )
    orders = []
    for number in (0, 1, 2, 1):
        if number != 2:  # which follows by itself
            data.set_epoch(number)
        orders.append(order_of(loader))
        assert data.state_dict(batches_done=0)["epoch"] == number
    assert orders[0] != orders[1] == orders[3] != orders[2] and sorted(orders[2]) == everything


def test_each_pass_is_a_new_epoch_whatever_reads_it(parts):
    data, other = small(parts), small(parts)
    for number, workers in enumerate([0, 2, 2, 3, 0, 0]):
        torch.manual_seed(0)  # so that the loaders' seeds do not tell the passes apart
        found = digests(loader_of(data, num_workers=workers))
        other.set_epoch(number)
        assert found == digests(loader_of(other, num_workers=workers))


@pytest.mark.parametrize(
    ("ranks", "workers", "batch_size", "drop_last"),
    [(2, 1, 256, False), (3, 2, 100, True), (7, 3, 64, False), (5, 4, 5000, False)],
)
def test_every_rank_gets_as_many_batches(
    parts, everything, little_memory, ranks, workers, batch_size, drop_last
):
    options = {"batch_size": batch_size, "drop_last": drop_last, "world_size": ranks}
    seen, sizes = [], set()
    for rank in range(ranks):
        data = etl.ml.TorchDataset(parts, "all", rank=rank, **options)
        shards = (data._feed.shard(1, rank, ranks, worker, workers) for worker in range(workers))
        batches = list(chain.from_iterable(shards))
        assert len(batches) == len(data)
        sizes.add(tuple(len(batch["obs"]) for batch in batches))
        seen += order_of(batches)
    assert len(sizes) == 1 and len(seen) == len(set(seen)) and set(seen) <= set(everything)
    assert len(everything) - len(seen) < ranks * (batch_size if drop_last else 1)


def run_two_ranks(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    loopback = next(name for _, name in socket.if_nameindex() if name in ("lo", "lo0"))
    environment = os.environ | {"GLOO_SOCKET_IFNAME": loopback, "HF_HUB_OFFLINE": "1"}
    environment |= {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": "2"}
    ranks = [
        subprocess.Popen(
            [sys.executable, "-m", "tests.ml.one_rank", *arguments],
            cwd=ROOT,
            env=environment | {"RANK": rank, "LOCAL_RANK": rank, "LOCAL_WORLD_SIZE": "2"},
            stderr=subprocess.PIPE,
            text=True,
        )
        for rank in "01"
    ]
    errors = [rank.communicate()[1] for rank in ranks]
    assert [rank.returncode for rank in ranks] == [0, 0], errors


@pytest.fixture(scope="module")
def two_ranks(parts, tmp_path_factory):
    """The folder in which two ranks, started as torchrun would, have noted what they saw."""
    pytest.importorskip("accelerate", reason="Accelerate is not installed")
    run_two_ranks(parts, folder := tmp_path_factory.mktemp("ranks"))
    return folder


def test_accelerate_gets_every_sample(two_ranks, everything):
    ranks = [json.loads((two_ranks / f"accelerate-{rank}.json").read_text()) for rank in (0, 1)]
    for first, second in zip(*ranks, strict=True):
        seen = [tuple(place) for batch in first + second for place in batch]
        assert sorted(set(seen)) == everything and len(seen) - len(everything) <= 1
    assert ranks[0][0] != ranks[0][1]


def test_accelerate_resumes_in_a_later_epoch_on_two_ranks(two_ranks):
    for rank in (0, 1):
        whole, resumed = json.loads((two_ranks / f"resumed-{rank}.json").read_text())
        assert len(whole[1]) > 6 and resumed == [whole[1][6:], whole[2]] and whole[1] != whole[2]


def test_two_ranks_in_a_process_group(parts, everything, two_ranks):
    ranks = [json.loads((two_ranks / f"{rank}.json").read_text()) for rank in (0, 1)]
    for first, second in zip(*ranks, strict=True):
        seen = [tuple(place) for batch in first + second for place in batch]
        assert len(first) == len(second) and len(seen) == len(set(seen))
        assert set(seen) <= set(everything) and len(everything) - len(seen) < 2
    assert ranks[0][0] != ranks[0][1]
    again = etl.ml.TorchDataset(parts, "all", batch_size=500, rank=1, world_size=2)
    assert order_of(loader_of(again, num_workers=2)) == list(map(tuple, chain(*ranks[1][0])))


def test_the_rank_comes_from_the_environment_without_a_process_group(parts, monkeypatch):
    given = order_of(etl.ml.TorchDataset(parts, rank=1, world_size=3))
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "3")
    assert order_of(etl.ml.TorchDataset(parts)) == given


@pytest.mark.parametrize(
    "options", [{"rank": 0}, {"world_size": 2}, {"rank": 2, "world_size": 2}, {"batch_size": 0}]
)
def test_a_bad_argument_is_refused(parts, options):
    with pytest.raises(etl.UsageError):
        etl.ml.TorchDataset(parts, **options)


@pytest.mark.parametrize("workers", [2, 3])
def test_without_shuffling_workers_keep_the_order_of_play(parts, little_memory, workers):
    data = etl.ml.TorchDataset(parts, "all", batch_size=300, shuffle=False)
    assert order_of(loader_of(data, num_workers=workers)) == places(epoch(parts))


def digests(batches):
    return [zlib.crc32(b"".join(v.numpy().tobytes() for v in one.values())) for one in batches]


def small(parts, **options):
    options = {"batch_size": 200, "augment": True, "history": 8, "kinds": "call"} | options
    return etl.ml.TorchDataset(parts, "all", **options)


@pytest.mark.parametrize(
    ("workers", "options"),
    [
        (0, {}),
        (2, {"rank": 1, "world_size": 2, "batch_size": 90}),
        (3, {"drop_last": True}),
        (2, {"shuffle": False}),
    ],
)
def test_a_resumed_run_sees_the_batches_of_one_that_never_stopped(
    parts, little_memory, workers, options
):
    data = small(parts, **options)
    data.set_epoch(3)
    whole, states = [], [data.state_dict()]
    for batch in loader_of(data, num_workers=workers):
        whole += digests([batch])
        states.append(json.loads(json.dumps(data.state_dict(len(whole) if workers else None))))
    assert [state["batch"] for state in states] == list(range(len(data) + 1))
    assert len(data) > 7

    resumed = small(parts, **options)
    loader = loader_of(resumed, num_workers=workers, persistent_workers=workers > 0)
    for stop in range(len(data) + 1) if THOROUGH else (1, 5, len(data) - 1, len(data)):
        resumed.load_state_dict(states[stop])
        resumed.set_epoch(3)
        assert digests(loader) == whole[stop:]
        assert resumed.state_dict(len(data)) == states[-1]
    assert digests(loader) == digests(loader_of(data, num_workers=workers)) != whole  # epoch 4

    started = small(parts, start_batch=7, **options)
    started.set_epoch(3)
    assert digests(loader_of(started, num_workers=workers)) == whole[7:]


def test_a_state_as_version_1_1_saved_it_loads(parts):
    data, whole = small(parts), small(parts)
    keys = ("workers", "samples", "batch_size", "world_size", "seed", "shuffle")
    data.load_state_dict({key: data.state_dict()[key] for key in keys} | {"epoch": 2, "batch": 3})
    whole.set_epoch(2)
    assert digests(data) == digests(whole)[3:]


def test_no_call_gives_a_wrong_position_in_silence(parts):
    data = small(parts)
    digests(islice(loader_of(data, num_workers=2), 3))
    with pytest.raises(etl.UsageError, match=r"reads ahead.*batches_done"):
        data.state_dict()
    state = data.state_dict(batches_done=3)
    data.load_state_dict(state)
    digests(islice(loader_of(data, num_workers=2), 1))
    with pytest.raises(etl.UsageError, match="this pass began at 3"):
        data.state_dict(batches_done=1)
    data.load_state_dict(state)
    with pytest.raises(etl.UsageError, match="Resume with num_workers=2"):
        next(iter(data))
    data.set_epoch(1)  # the state was of another epoch
    assert len(digests(data)) == len(data)
    with pytest.raises(etl.UsageError, match="has seed 0, but this dataset 1"):
        small(parts, seed=1).load_state_dict(state)
    with pytest.raises(etl.UsageError, match="no state_dict"):
        data.load_state_dict({"epoch": 1})


@pytest.mark.filterwarnings("ignore:.*set_vital")
@pytest.mark.parametrize("workers", [0, 2])
def test_torchdatas_loader_resumes(parts, workers):
    module = pytest.importorskip("torchdata.stateful_dataloader", reason="torchdata is missing")
    first, second = (
        module.StatefulDataLoader(small(parts), batch_size=None, num_workers=workers)
        for _ in range(2)
    )
    first.dataset.set_epoch(2)
    batches = iter(first)
    digests(islice(batches, 3))
    second.load_state_dict(first.state_dict())
    rest = digests(batches)
    assert digests(second) == rest and len(rest) == len(first) - 3


@pytest.mark.filterwarnings("ignore:.*set_vital", "ignore:Length of IterableDataset")
@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize(("loop_ended", "chosen"), [(True, 2), (True, 5), (True, None), (False, 2)])
def test_torchdatas_loader_goes_on_from_an_epochs_end(parts, workers, loop_ended, chosen):
    module = pytest.importorskip("torchdata.stateful_dataloader", reason="torchdata is missing")
    first, second = (
        module.StatefulDataLoader(small(parts), batch_size=None, num_workers=workers)
        for _ in range(2)
    )
    first.dataset.set_epoch(1)
    digests(islice(first, len(first) + loop_ended))
    second.load_state_dict(first.state_dict())
    if chosen:
        second.dataset.set_epoch(chosen)
    first.dataset.set_epoch(chosen or 2)
    assert sorted(digests(second)) == sorted(digests(first))


@pytest.mark.filterwarnings("ignore:.*set_vital")
@pytest.mark.parametrize("workers", [0, 2])
def test_accelerate_resumes_with_torchdatas_loader(parts, workers):
    accelerate = pytest.importorskip("accelerate", reason="Accelerate is not installed")
    options = accelerate.DataLoaderConfiguration(use_stateful_dataloader=True)
    accelerator = accelerate.Accelerator(cpu=True, dataloader_config=options)
    first, second = (
        accelerator.prepare(loader_of(small(parts), num_workers=workers)) for _ in "12"
    )
    assert digests(first) == digests(loader_of(small(parts), num_workers=workers))
    batches = iter(first)
    digests(islice(batches, 3))
    second.load_state_dict(first.state_dict())
    assert digests(second) == digests(batches)
    assert digests(second) == digests(first)


def test_a_batch_from_a_worker_stays_whole_while_any_of_it_is_held(parts):
    data = etl.ml.TorchDataset(parts, "all", batch_size=200, shuffle=False)
    loader, expected = loader_of(data, num_workers=1), epoch(parts)["obs"]
    rows = [batch["obs"][5:6] for batch in loader]
    assert len(rows) > 30 and (torch.cat(rows).numpy() == expected[5::200]).all()
    assert len({batch["obs"].data_ptr() for batch in loader}) <= 8  # the blocks are used again


def test_a_collate_function_may_add_anything(parts):
    def collate(batch):
        batch.update(note="text", half=batch["scalars"].bfloat16(), last=batch["obs"][:, -1])
        return batch

    batch = next(iter(loader_of(small(parts), num_workers=1, collate_fn=collate)))
    assert batch["note"] == "text" and batch["half"].equal(batch["scalars"].bfloat16())
    assert batch["last"].equal(batch["obs"][:, -1]) and type(batch) is dict


@pytest.mark.filterwarnings("ignore")
def test_lightning_gets_a_new_order_each_epoch(parts, tmp_path):
    lightning = pytest.importorskip("lightning", reason="Lightning is not installed")
    seen = [[], []]

    class Model(lightning.LightningModule):
        def training_step(self, batch, index):
            seen[self.current_epoch] += places(batch)

        def configure_optimizers(self):
            return None

    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    trainer = lightning.Trainer(max_epochs=2, accelerator="cpu", default_root_dir=tmp_path, **quiet)
    trainer.fit(Model(), loader_of(small(parts), num_workers=2))
    assert seen[0] != seen[1] and sorted(seen[0]) == sorted(seen[1])
