"""A policy that leaves nothing to chance, and yet depends on every byte that it is shown."""

import zlib

import numpy as np

from tests.ml.policies import eager_policy, rows_of


def steady_policy(batch):
    rows = (
        {name: values[[row]] for name, values in batch.items()} for row in range(len(batch["mask"]))
    )
    return np.vstack([eager_policy(zlib.crc32(*rows_of(row)))(row) for row in rows])
