"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_PATIENCE = 2  # seconds


def with_progress(items: Iterable[T], total: int, doing: str, unit: str = "part") -> Iterator[T]:
    """The items, with a bar once they have taken long enough for someone to wonder."""
    from tqdm import tqdm

    is_live = sys.stderr.isatty() or "ipykernel" in sys.modules
    yield from tqdm(
        items,
        desc=doing,
        total=total,
        unit=unit,
        delay=_PATIENCE,
        leave=not is_live,  # a log file cannot wipe the line
        mininterval=0.2 if is_live else 5,
    )
