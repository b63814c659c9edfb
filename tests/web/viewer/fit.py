"""Whether the page fits its window, with no part of the table over another."""

from itertools import combinations

import numpy as np

from tests.browsers import DESKTOP

PHONE_ON_ITS_SIDE, NOTEBOOK = (844, 390), (700, 680)


def check_fit(layout, size):
    assert layout["page"][0] <= size[0]
    assert size not in (DESKTOP, PHONE_ON_ITS_SIDE) or layout["page"][1] <= size[1]
    assert layout["cut"] == []
    table, controls = np.array(layout["fixed"][:2])
    assert max(table[3], controls[3]) <= size[1]
    parts = [np.array(part) for part in layout["parts"] if part]
    for part in parts:
        assert (part[:, :2] >= table[:2]).all() and (part[:, 2:] <= table[2:]).all()
    for one, other in combinations(parts, 2):
        low = np.maximum(one[:, None, :2], other[:, :2])
        high = np.minimum(one[:, None, 2:], other[:, 2:])
        assert not (high - low > 1).all(axis=2).any()
