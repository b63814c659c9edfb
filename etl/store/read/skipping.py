"""Which parts a `where` can match, by what the manifest says of their games."""

from datetime import date, datetime, time

from etl.mahjong.sites import JAPAN
from etl.store.manifest import Manifest
from etl.store.read.conditions import Condition
from etl.store.summary import GameKind, Summary


def may_match(manifest: Manifest, conditions: list[tuple[str, Condition]]) -> set[str]:
    """The names of the parts that may have a game which meets these conditions on `games`."""
    names = set(manifest.filled("games"))
    for column, test in conditions:
        if column in ("game_id", "fingerprint"):
            names &= set(manifest.parts_that_may_hold(test.values))
        names = {name for name in names if _allows(manifest.summary(name), column, test)}
    return names


def _allows(summary: Summary | None, column: str, test: Condition) -> bool:
    if summary is None:
        return True
    if column == "game_id":
        return test.takes_any(summary.first_id, summary.last_id)
    if column in GameKind._fields:
        return any(test.takes(getattr(kind, column)) for kind in summary.counts())
    if column not in ("started_at", "date", "year"):
        return True
    if test.null and count_undated(summary, column):
        return True
    if summary.first_date is None or summary.last_date is None:
        return False
    first, last = date.fromisoformat(summary.first_date), date.fromisoformat(summary.last_date)
    if column == "started_at":
        ends = datetime.combine(first, time.min, JAPAN), datetime.combine(last, time.max, JAPAN)
        return test.takes_any(*ends)
    return (
        test.takes_any(first, last) if column == "date" else test.takes_any(first.year, last.year)
    )


def count_undated(summary: Summary, column: str) -> int:
    return summary.untimed if column == "started_at" else summary.undated
