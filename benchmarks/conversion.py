"""CPU time per discard, on one core."""

import shutil
import time
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

from jansou.io.mjlog import parse_mjlog
from lxml import etree

import etl
from benchmarks.plain_replay import log_files, read_log, replay
from benchmarks.timing import cpu_seconds, show, show_target
from etl.formats.mjlog.read import MjlogReader
from etl.pipeline import shard
from etl.sources import reading
from etl.store.write.staging import Staging
from etl.tables.builder import TableBuilder
from etl.tables.replay import Replayer

STAGES = {
    "inflate": [(reading, "single_log")],
    "scan, and read the players": [(MjlogReader, "scan"), (MjlogReader, "game")],
    "fingerprint and play_id": [(shard, "identify")],
    "replay, check, score, fill rows": [(Replayer, "fill")],
    "rows to Arrow": [(TableBuilder, "add"), (TableBuilder, "finish")],
    "Parquet, checksums, write": [(Staging, "write")],
}


def converter(logs, out, **options):
    def convert():
        shutil.rmtree(out, ignore_errors=True)
        etl.convert(logs, out, workers=1, quiet=True, **options)

    return convert


def run(logs, scratch):
    files, convert = log_files(logs), converter(logs, scratch / "data")
    convert()  # warm
    discards = len(etl.load(scratch / "data", "turns", columns=["turn"]))

    def for_each_log(work):
        def run_all():
            for path in files:
                work(read_log(path))

        return run_all

    seconds = cpu_seconds(
        {
            "(a) lxml alone: read, unpack, parse, list the tags": for_each_log(
                lambda data: [tag.tag for tag in etree.fromstring(data)]
            ),
            "(b) jansou's parse_mjlog alone": for_each_log(parse_mjlog),
            "(c) lxml, a Python replay and xiangting": for_each_log(lambda log: list(replay(log))),
            "(d) mjlog-etl, the whole conversion to Parquet": convert,
        },
        repeats=5,
    )
    print(f"  {len(files):,} logs, {discards:,} discards")
    for name, value in seconds.items():
        show(name, value / discards * 1e6, "µs")
    for name, value in min((split(convert) for _ in range(3)), key=Counter.total).items():
        show(f"      {name}", value / discards * 1e6, "µs")
    _, jansou, assembled, ours = seconds.values()
    show_target("(d) is faster than (b) by", jansou / ours, at_least=5)
    show("(d) is faster than (c) by", assembled / ours, "x")


def split(convert):
    """The time of each stage, less that of the stages inside it."""
    spent = Counter(dict.fromkeys(STAGES, 0))

    def timed(stage, function):
        def call(*arguments):
            start, before = time.process_time(), spent.total()
            try:
                return function(*arguments)
            finally:
                inner = spent.total() - before
                spent[stage] += time.process_time() - start - inner

        return call

    with ExitStack() as patches:
        for stage, places in STAGES.items():
            for owner, name in places:
                patches.enter_context(patch.object(owner, name, timed(stage, getattr(owner, name))))
        whole = cpu_seconds({"": convert}, repeats=1)[""]
    spent["find and read files, ledger, commit"] = whole - spent.total()
    return spent
