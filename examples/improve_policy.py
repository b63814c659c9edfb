"""Improve a linear policy by REINFORCE in `etl.ml.Env`, and measure it before and after.

    python examples/improve_policy.py

At first the policy knows one thing: to discard towards tenpai. Whether to win, call, declare
riichi or fold, it learns from the points of each round. It needs no dataset, and only numpy.
"""

import argparse

import numpy as np
from tqdm import trange

import etl

TABLES, STEPS_PER_UPDATE, RATE = 256, 40, 0.05
PLANE = {name: index for index, name in enumerate(etl.ml.PLANES)}
SCALAR = {name: index for index, name in enumerate(etl.ml.SCALARS)}
VERB = np.array([action.partition(":")[0] for action in etl.ml.ACTIONS])
KIND = np.array([*range(34), 4, 13, 22] + [0] * (len(VERB) - 37))  # of a discard
FROM_EDGE = np.array([0, 1, 2, 2, 2, 2, 2, 1, 0] * 3 + [-1] * 7)
IS_CALL = np.isin(VERB, ["chi", "pon", "daiminkan"])


def features_of(batch, rows, actions):
    """By name, a value for each of these actions."""
    obs, verb, kind = batch["obs"], VERB[actions], KIND[actions]
    discard, call = actions < 37, IS_CALL[actions]

    def plane(name):
        return obs[rows, PLANE[name], kind] * discard

    def scalar(name):
        return batch["scalars"][rows, SCALAR[name]]

    danger = sum(
        scalar(f"{place}_in_riichi") * (discard - 1.0 * plane(f"{place}_genbutsu"))
        for place in ("right", "across", "left")
    )
    valued = obs[:, PLANE["round_wind"]] | obs[:, PLANE["seat_wind"]] | (np.arange(34) >= 31)
    return {
        "keeps shanten": plane("discard_lowest_shanten"),
        "widest ukeire": plane("discard_widest_ukeire"),
        "ukeire": plane("discard_lowest_shanten") * plane("discard_ukeire") / 20,
        "middle tile": discard * FROM_EDGE[kind] / 2,
        "dora": plane("dora") + discard * (actions >= 34),
        "danger": danger,
        "danger, far from tenpai": danger * (scalar("shanten") > 0),
        "riichi": 4.0 * (verb == "riichi"),
        "win": 4.0 * ((verb == "tsumo") | (verb == "ron")),
        "call": call,
        "call when open": call * (scalar("self_open_melds") > 0),
        "call of a value tile": call * (obs[:, PLANE["offered"]] & valued).any(axis=1)[rows],
    }


def score(weights, batch):
    """The legal actions as rows and columns of `mask`, their features, and their scores."""
    rows, actions = np.nonzero(batch["mask"])
    features = np.column_stack(list(features_of(batch, rows, actions).values()))
    scores = np.full(batch["mask"].shape, -np.inf)
    scores[rows, actions] = features @ weights
    return rows, actions, features, scores


def sample(weights, step, random):
    """An action for each table, and the gradient of the logarithm of its chance."""
    rows, actions, features, scores = score(weights, step)
    starts, logits = np.searchsorted(rows, range(TABLES)), scores[rows, actions]
    chances = np.exp(logits)
    chances /= np.add.reduceat(chances, starts)[rows]
    scores[rows, actions] += random.gumbel(size=len(rows))
    chosen = scores.argmax(axis=1)
    surprise = (actions == chosen[rows]) - chances
    return chosen, np.add.reduceat(features * surprise[:, None], starts)


def improve(weights, env, step, updates):
    random, weights = np.random.default_rng(0), weights.copy()
    traces, baseline, scale = np.zeros((TABLES, len(weights))), 0.0, np.zeros(len(weights))
    for update in trange(updates, leave=False, disable=None):
        gradient, rewards = np.zeros(len(weights)), []
        for _ in range(STEPS_PER_UPDATE):
            actions, slopes = sample(weights, step, random)
            step = env.step(actions)
            traces += slopes
            ended = np.flatnonzero(step["round_done"])
            rewards.append(step["score_delta"][ended, step["reward_seat"][ended]])
            gradient += (rewards[-1] - baseline) @ traces[ended]
            traces[ended] = 0
        baseline = np.concatenate(rewards).mean()
        scale += (gradient**2 - scale) / min(update + 1, 20)
        weights += RATE * gradient / np.sqrt(scale + 1)
    return weights


def measure(label, weights, options):
    [result] = etl.ml.arena(
        lambda batch: score(weights, batch)[-1], options.against, options.games, seed=1
    ).itertuples()
    print(
        f"{label}: mean place {result.mean_placement:.2f} "
        f"({result.mean_placement_low:.2f} to {result.mean_placement_high:.2f}), "
        f"wins {result.win_rate:.1%}, deal-ins {result.deal_in_rate:.1%}"
    )


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--updates", type=int, default=200, help="default: 200")
    parser.add_argument("--games", type=int, default=1000, help="in the arena; default: 1000")
    parser.add_argument("--against", default="balanced", help="default: balanced")
    options = parser.parse_args(arguments)

    env = etl.ml.Env(TABLES, seed=0, opponents=options.against)
    step = env.reset()
    names = list(features_of(step, *np.nonzero(step["mask"])))
    weights = np.array([{"keeps shanten": 4.0, "widest ukeire": 2.0}.get(n, 0.0) for n in names])
    measure("before", weights, options)
    weights = improve(weights, env, step, options.updates)
    measure("after", weights, options)
    for name, weight in zip(names, weights, strict=True):
        print(f"{weight:6.1f}  {name}")


if __name__ == "__main__":
    main()
