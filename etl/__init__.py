"""Mahjong logs as tables, with shanten and waits for every turn.

What `__all__` lists is public, and keeps working in every later release. All else is private.
Names load on first use, so importing this package costs nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

from etl.errors import DatasetError, EtlError, HandError, LogError, UsageError

if TYPE_CHECKING:
    from etl import analysis, ml
    from etl.calculator.advising import Advice
    from etl.calculator.arrays import counts, shanten, waits
    from etl.calculator.hand import Decomposition, Discard, Hand
    from etl.calculator.scoring import Score
    from etl.calculator.search import find_shape, has
    from etl.pipeline.convert import convert
    from etl.pipeline.maintain.upgrade import upgrade
    from etl.pipeline.read import read
    from etl.selfplay.simulate import simulate
    from etl.store.read.dataset import Dataset, load
    from etl.web.review.report import review
    from etl.web.viewer.page import Replay, view

__version__ = "1.1.0"

__all__ = [
    "Advice",
    "Dataset",
    "DatasetError",
    "Decomposition",
    "Discard",
    "EtlError",
    "Hand",
    "HandError",
    "LogError",
    "Replay",
    "Score",
    "UsageError",
    "analysis",
    "convert",
    "counts",
    "find_shape",
    "has",
    "load",
    "ml",
    "read",
    "review",
    "shanten",
    "simulate",
    "upgrade",
    "view",
    "waits",
]

_HOMES = {
    "Advice": "etl.calculator.advising",
    "Dataset": "etl.store.read.dataset",
    "Decomposition": "etl.calculator.hand",
    "Discard": "etl.calculator.hand",
    "Hand": "etl.calculator.hand",
    "Replay": "etl.web.viewer.page",
    "Score": "etl.calculator.scoring",
    "convert": "etl.pipeline.convert",
    "counts": "etl.calculator.arrays",
    "find_shape": "etl.calculator.search",
    "has": "etl.calculator.search",
    "load": "etl.store.read.dataset",
    "read": "etl.pipeline.read",
    "review": "etl.web.review.report",
    "shanten": "etl.calculator.arrays",
    "simulate": "etl.selfplay.simulate",
    "upgrade": "etl.pipeline.maintain.upgrade",
    "view": "etl.web.viewer.page",
    "waits": "etl.calculator.arrays",
}
_SUBPACKAGES = ("analysis", "ml")


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return importlib.import_module(f"etl.{name}")
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'etl' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
