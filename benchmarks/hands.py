"""Shanten for arrays, `hand -`, advice and the optional tables, on one core."""

import io
import os
import subprocess
import sys
import tarfile
from contextlib import suppress

from jansou.io.mjlog import parse_mjlog
from jansou.io.replay import ReplayError, replay_paifu
from xiangting import PlayerCount, calculate_replacement_number

import etl
from benchmarks.conversion import converter
from benchmarks.plain_advice import plain_advice
from benchmarks.plain_replay import log_files, read_log
from benchmarks.timing import cpu_seconds, show, show_target
from tests.paths import ROOT

JANSOU_STEP = 10  # its replay is slow, so it gets every tenth log
FIRST_RELEASE = "a3c2d0b"
ADVISED = "234578m1689p357s1z"


def run(logs, scratch):
    convert = converter(logs, scratch / "data", tables="all")
    convert()
    turns = etl.load(
        scratch / "data", "turns", ["hand", "hand_before", "melds", "num_players", "source"]
    )
    time_shanten(etl.counts(turns["hand"][turns["num_players"] == 4]))
    time_hand_stream(turns.sample(12_000, random_state=0), scratch)
    time_advice()
    time_legal_actions(convert, logs, turns["source"].value_counts())


def time_shanten(counts):
    def xiangting(hands):
        return lambda: [calculate_replacement_number(hand, PlayerCount.FOUR) for hand in hands]

    etl.shanten(counts[:1])
    seconds = cpu_seconds(
        {
            "etl.shanten on an array": lambda: etl.shanten(counts),
            "xiangting per hand, on lists made beforehand": xiangting(counts.tolist()),
            "xiangting per hand, on bytes made beforehand": xiangting(list(map(bytes, counts))),
        }
    )
    for name, value in seconds.items():
        show(name, value / len(counts) * 1e9, "ns a hand")
    ours, on_lists, on_bytes = seconds.values()
    show_target("etl.shanten is faster than xiangting on lists by", on_lists / ours, at_least=10)
    show("etl.shanten is faster than xiangting on bytes by", on_bytes / ours, "x")


def time_hand_stream(turns, scratch):
    """Real hands, half of them with a tile to discard. Only our own start-up is counted."""
    archive = subprocess.run(
        ["git", "archive", FIRST_RELEASE, "etl"], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        print(f"  `hand -` is not timed: this copy lacks the commit {FIRST_RELEASE}.")
        return
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(scratch / "first", filter="data")
    rows = zip(turns["hand"], turns["hand_before"], turns["melds"].fillna(""), strict=True)
    hands = [f"{hand} {melds}\n" for *both, melds in rows for hand in both]

    def seconds(folder, count):
        before = os.times()
        subprocess.run(
            [sys.executable, "-m", "etl", "hand", "-"],
            input="".join((hands * 2)[:count]).encode(),
            stdout=subprocess.DEVNULL,
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(folder)},
            check=True,
        )
        return sum(os.times()[2:4]) - sum(before[2:4])

    seconds(ROOT, 1000), seconds(scratch / "first", 1)  # fill the caches
    first = (seconds(scratch / "first", 2000) - seconds(scratch / "first", 1)) / 2000
    ours = seconds(ROOT, 2 * len(hands)) / (2 * len(hands))
    show("hand - in the first release", first * 1e6, "µs a hand")
    show(f"hand - on {2 * len(hands):,} hands", ours * 1e6, "µs a hand")
    show_target("hand - is faster by", first / ours, at_least=10)
    show("one hand, from start to end", seconds(ROOT, 1), "s")


def time_advice():
    """The plain solver is spared the scoring, which ours does."""
    counts = etl.counts(ADVISED).tolist()
    contenders = {
        f"advice on {ADVISED}": lambda: etl.Hand.parse(ADVISED).advise(draws=17),
        "plain Python with xiangting": lambda: plain_advice(counts, (), [4] * 34, 17, 122),
    }
    seconds = cpu_seconds(contenders, 5)
    for name, value in seconds.items():
        show(name, value * 1e3, "ms")
    ours, plain = seconds.values()
    show_target("advice is faster by", plain / ours, at_least=30)


def time_legal_actions(convert, logs, discards):
    def replay(path):
        with suppress(ReplayError):  # it cannot replay games without red fives
            return sum(1 for _ in replay_paifu(parse_mjlog(read_log(path))))

    files = [path for path in log_files(logs)[::JANSOU_STEP] if replay(path)]
    seconds = cpu_seconds({"ours": convert, "jansou": lambda: list(map(replay, files))}, 2)
    ours = seconds["ours"] / discards.sum() * 1e6
    sources = [path.relative_to(logs.parent).as_posix() for path in files]
    jansou = seconds["jansou"] / discards[sources].sum() * 1e6
    show("convert --tables all", ours, "µs a discard")
    show("jansou's parse and replay of legal actions", jansou, "µs a discard")
    show_target("--tables all is faster by", jansou / ours, at_least=10)
