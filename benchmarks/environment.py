"""Encoded decisions a second in `Env`, under random play."""

import random
import time

import numpy as np
from riichienv import RiichiEnv

import etl
from benchmarks.timing import cpu_seconds, show, show_target

TABLES, STEPS, PEER_GAMES = 256, 800, 30


def run(logs, scratch):
    """Both sides pay for choosing at random among the legal actions, and play to games' ends."""
    one_core = stepper(TABLES, threads=1)
    contenders = {"etl.ml.Env, 256 tables": one_core, "riichienv, step and encode": play_riichienv}
    decisions = {name: work() for name, work in contenders.items()}
    rates = {name: decisions[name] / seconds for name, seconds in cpu_seconds(contenders).items()}
    for name, rate in rates.items():
        show(name, rate / 1000, "thousand decisions a second")
    ours, peer = rates.values()
    show_target("on one core, Env is faster by", ours / peer, at_least=8)
    for tables in (TABLES, 2048):
        for threads in (1, 2):
            work = stepper(tables, threads)
            rate = max(by_the_clock(work) for _ in range(2))
            label = f"{tables} tables on {threads} thread{'s' * (threads > 1)}, by the clock"
            show(label, rate / 1000, "thousand decisions a second")


def stepper(tables, threads):
    env, generator = etl.ml.Env(tables, seed=0, threads=threads), np.random.default_rng(0)
    step = env.reset()

    def work():
        nonlocal step
        for _ in range(STEPS * TABLES // tables):
            legal = np.flatnonzero(step["mask"])
            edges = np.searchsorted(legal, np.arange(tables + 1) * len(etl.ml.ACTIONS))
            step = env.step(legal[generator.integers(edges[:-1], edges[1:])] % len(etl.ml.ACTIONS))
        return STEPS * TABLES

    return work


def play_riichienv():
    generator, decisions = random.Random(0), 0
    for seed in range(PEER_GAMES):
        env = RiichiEnv("4p-red-half", skip_mjai_logging=True, seed=seed)
        waiting = env.reset()
        while not env.done():
            for observation in waiting.values():
                observation.encode()
            decisions += len(waiting)
            waiting = env.step({n: generator.choice(o.legal_actions()) for n, o in waiting.items()})
    return decisions


def by_the_clock(work):
    start = time.perf_counter()
    return work() / (time.perf_counter() - start)
