"""Encoded decisions a second on one core, and the cost of getting them from workers."""

import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from jansou.io.mjai import dump_mjai
from jansou.io.mjlog import parse_mjlog
from riichienv import MjaiReplay

import etl
from benchmarks.conversion import converter
from benchmarks.plain_replay import log_files, read_log
from benchmarks.timing import cpu_seconds, show, show_target

PEER_STEP = 20  # the peers are slow, so they get every twentieth log


def run(logs, scratch):
    """Both sides get the four-player games: riichienv cannot replay jansou's games of three."""
    convert = converter(logs, scratch / "data", players=4)
    convert()
    names = {Path(source).name for source in etl.load(scratch / "data", "games")["source"]}
    files = [path for path in log_files(logs) if path.name in names][::PEER_STEP]
    files = [path for path in files if encode_with_peers(path, scratch)]

    def epoch(**options):
        batches = etl.ml.batches(scratch / "data", "all", **options)
        return sum(len(batch["action"]) for batch in batches)

    def evaluate():
        table = etl.ml.evaluate(lambda batch: batch["mask"].argmax(1), scratch / "data", "all")
        return table["decisions"].iloc[-1]

    contenders = {
        "etl.ml.batches, shuffled": epoch,
        "the same with augment=True": lambda: epoch(augment=True),
        "etl.ml.evaluate, with a trivial policy": evaluate,
        "jansou, mjai and riichienv's encode": lambda: sum(
            encode_with_peers(path, scratch) for path in files
        ),
    }
    decisions = {name: work() for name, work in contenders.items()}
    seconds = cpu_seconds(contenders | {"convert": convert})
    rates = {name: count / seconds[name] for name, count in decisions.items()}
    for name, rate in rates.items():
        show(name, rate / 1000, "thousand decisions a second")
    ours, _, evaluating, peers = rates.values()
    show_target("batches come faster by", ours / peers, at_least=25)
    show_target("evaluate / the feed", evaluating / ours, at_least=0.5)
    first_epoch = 1 / (1 / ours + seconds["convert"] / next(iter(decisions.values())))
    show("with the conversion counted, the first epoch is faster by", first_epoch / peers, "x")
    if find_spec("torch"):
        time_a_loader(scratch / "data")


def time_a_loader(dataset):
    """The loop's own CPU time for a batch is what limits a loader with many workers."""
    from torch.utils.data import DataLoader

    data = etl.ml.TorchDataset(dataset, "all")
    for workers in (0, 2):
        start, own_start = time.perf_counter(), time.process_time()
        samples, waited = 0, None
        for batch in DataLoader(data, batch_size=None, num_workers=workers):
            waited = waited or time.perf_counter() - start
            samples += len(batch["action"])
            batch["obs"].numpy().ravel()[::4096].sum()  # every page has to be mapped
        rate = samples / (time.perf_counter() - start)
        own = (time.process_time() - own_start) / len(data)
        show(f"DataLoader with {workers} workers, by the clock", rate / 1000, "thousand a second")
        show("  the wait for an epoch's first batch", 1000 * waited, "ms")
        show("  the loop's own CPU time for a batch of 1,024", 1000 * own, "ms")


def encode_with_peers(path, scratch):
    """How many decisions they encoded; 0 if they cannot replay the game."""
    decisions = 0
    with suppress(ValueError):
        # riichienv refuses the null that jansou writes for a hand that a draw does not show.
        mjai = dump_mjai(parse_mjlog(read_log(path))).replace("null", "[]")
        (scratch / "game.jsonl").write_text(mjai, encoding="utf-8")
        for round_ in MjaiReplay.from_jsonl(str(scratch / "game.jsonl"), "tenhou").take_kyokus():
            for _, observation, _ in round_.steps():
                observation.encode()
                decisions += 1
        return decisions
    return 0
