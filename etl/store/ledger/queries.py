"""Asking SQLite about many values at once."""

import sqlite3
from collections.abc import Sequence
from typing import Any

_MOST_PARAMETERS = 5000


def among(db: sqlite3.Connection, query: str, values: Sequence[Any]) -> list[Any]:
    """The rows of a query whose `IN ({})` is to hold these values."""
    rows = []
    for start in range(0, len(values), _MOST_PARAMETERS):
        some = values[start : start + _MOST_PARAMETERS]
        rows += db.execute(query.format(",".join("?" * len(some))), some).fetchall()
    return rows
