"""Telling of refused logs, for the commands that write no `errors` table."""

import logging
from collections.abc import Sequence

from etl.errors import LogError

_log = logging.getLogger(__name__)

_MOST_LISTED = 10


def report_refusals(refusals: Sequence[LogError]) -> None:
    for error in refusals[:_MOST_LISTED]:
        _log.warning("refused %s", error)
    if (more := len(refusals) - _MOST_LISTED) > 0:
        _log.warning("and %s more; `convert` lists them all.", f"{more:,}")
