"""Policies for the tests, and the comparison of what they were shown with the feed."""

import numpy as np

import etl
from tests.ml.epochs import epoch

INPUTS = ("obs", "scalars", "mask", "seat", "tokens", "history_length")
_WIDEST = etl.ml.PLANES.index("discard_widest_ukeire")
_KIND = [*range(34), 4, 13, 22]
_VERBS = np.array([action.partition(":")[0] for action in etl.ml.ACTIONS])


def random_policy(seed):
    random = np.random.default_rng(seed)
    return lambda batch: random.random(batch["mask"].shape, np.float32)


def eager_policy(seed):
    """It heads for tenpai, and takes every kan, so that wins and rare moves are common."""
    chance = random_policy(seed)
    bonus = 3.0 * np.isin(_VERBS, ["riichi", "tsumo", "ron", "daiminkan", "ankan", "kakan"])
    bonus += 2.0 * (_VERBS == "kita") + 0.4 * (_VERBS == "pass")

    def policy(batch):
        scores = chance(batch) + bonus
        scores[:, :37] += 2 * batch["obs"][:, _WIDEST, _KIND]
        return scores

    return policy


def without_wins(policy):
    return lambda batch: np.where(np.isin(_VERBS, ["tsumo", "ron"]), -1, policy(batch))


def first_legal(batch):
    return batch["mask"].argmax(axis=1)


def rows_of(batch):
    """Each row's inputs, as bytes."""
    names = [name for name in INPUTS if name in batch]
    columns = [batch[name].reshape(len(batch["mask"]), -1).view(np.uint8) for name in names]
    return [row.tobytes() for row in np.hstack(columns)]


def asked_by_feed(dataset, history, **options):
    """Every decision that a player would be asked, in the order of play."""
    return epoch(dataset, include=["preempted", "disconnected"], history=history, **options)
