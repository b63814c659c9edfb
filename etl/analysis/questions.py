"""What a statistic is: the cases that it counts in each part, and an estimate from their sums."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec

import numpy as np
import pandas as pd

from etl.analysis.estimates import apart_keys, columns_of, in_order
from etl.analysis.intervals import mean_interval, rate_interval
from etl.analysis.measures import MEASURES
from etl.analysis.scan import Ask, scan
from etl.analysis.selection import GroupedRows, Source
from etl.analysis.sums import RunningSums, Sums, sums_of
from etl.errors import UsageError
from etl.store.read.query import Query
from etl.store.read.relations import KEYS

P = ParamSpec("P")
Cases = tuple[pd.DataFrame, Mapping[str, Any]]
"""The rows that count, and what each adds to each figure. A null adds nothing."""

_KEYS = {**KEYS, "turns": (*KEYS["turns"], "seat")}
_KEYS["opponents"] = (*_KEYS["turns"], "opponent_seat")
_OPEN_ENDED = ("game_id", "name", "source", "fingerprint", "play_id")


@dataclass(frozen=True)
class Question:
    """`cases` takes the selected rows with `columns`, then the result of each query of `beside`.

    It may add the group `shared`, whose values share each of the other groups out.
    """

    selection: GroupedRows
    columns: Sequence[str]
    cases: Callable[..., Cases]
    table: Callable[[Sums], pd.DataFrame]
    beside: Sequence[Query] = ()
    shared: Sequence[str] = ()
    weights: Mapping[str, str] = field(default_factory=dict)

    @property
    def keys(self) -> list[str]:
        """`is_player` is the last, so that a player's row lies beside the rest's."""
        return sorted([*self.selection.keys, *self.shared], key=lambda key: key == "is_player")

    def for_sums(self) -> Ask[Sums]:
        def summed(rows: pd.DataFrame, values: list[str]) -> Sums:
            return sums_of(rows, self.keys, values, self.weights)

        return self._ask((), summed)

    def for_cases(self) -> Ask[pd.DataFrame]:
        return self._ask(_KEYS[self.selection.table], lambda rows, _: rows)

    def _ask(self, ids: Sequence[str], use: Callable[[pd.DataFrame, list[str]], Any]) -> Ask[Any]:
        own = self.selection.queries([*ids, *self.columns])

        def work(frames: Sequence[pd.DataFrame]) -> Any:
            rows = self.selection.with_groups(*frames[: len(own)])
            rows, values = self.cases(rows, *frames[len(own) :])
            kept = {name: rows[name] for name in ("game_id", *ids, *self.keys)}
            return use(pd.DataFrame({**kept, **values}, copy=False), list(values))

        return Ask([*own, *self.beside], work)


_QUESTIONS: dict[object, Callable[..., Question]] = {}


def statistic(ask: Callable[P, Question]) -> Callable[P, pd.DataFrame]:
    """Turns the function that poses a question into one that answers it."""

    @wraps(ask)
    def answer(*args: P.args, **options: P.kwargs) -> pd.DataFrame:
        return answers([ask(*args, **options)], ask.__name__)[0]

    answer.__signature__ = signature(ask).replace(return_annotation=pd.DataFrame)  # type: ignore[attr-defined]
    _QUESTIONS[answer] = ask
    return answer


def question_of(statistic: object, dataset: Source, **options: Any) -> Question:
    if not callable(statistic) or statistic not in _QUESTIONS:
        known = ", ".join(sorted(ask.__name__ for ask in _QUESTIONS.values()))
        raise UsageError(f"Give one of these functions of etl.analysis, uncalled: {known}.")
    return _QUESTIONS[statistic](dataset, **options)


def cases(statistic: Callable[..., pd.DataFrame], dataset: Source, **options: Any) -> pd.DataFrame:
    """The rows that `statistic(dataset, **options)` counts.

    Each has its keys, so `etl.view` and `etl.link` take it, then the statistic's groups, then a
    column for each figure with what that figure is the mean of. It is null in a row that does not
    count towards the figure. `estimate` on these rows gives the statistic's figures.

        folds = etl.analysis.cases(etl.analysis.push_fold, ds).query("fold_rate")

    Unlike the statistic, this holds all its rows in memory.
    """
    question = question_of(statistic, dataset, **options)
    parts = [rows for (rows,) in _scan([question], [question.for_cases()], "cases")]
    found = [_with_plain_text(rows) for rows in parts if len(rows)] or parts[:1]
    return pd.concat(found, ignore_index=True).astype({"game_id": "category"}).copy()


def answers(questions: Sequence[Question], doing: str) -> list[pd.DataFrame]:
    """In one pass. All have the same dataset, `where` and player, and the first has every game."""
    totals = [RunningSums() for _ in questions]
    for results in _scan(questions, [question.for_sums() for question in questions], doing):
        for total, sums in zip(totals, results, strict=True):
            total.add(sums)
    return [
        question.table(total.total()) for question, total in zip(questions, totals, strict=True)
    ]


def table_of(sums: Sums, figures: Sequence[str] | None = None, **more: Any) -> pd.DataFrame:
    """The groups, the counts in `more`, the games, and each figure with its interval."""
    columns = {**more, "games": more.get("games", sums.games)}
    for name in sums.values if figures is None else figures:
        measure = MEASURES[name]
        value, *bounds = (rate_interval if measure.is_rate else mean_interval)(sums.moments(name))
        low, high = np.clip(bounds, *measure.bounds)
        columns |= columns_of(name, (value, low, high))
    groups = _with_plain_text(sums.groups)
    table = pd.concat([groups, pd.DataFrame(columns, groups.index)], axis=1)
    return in_order(table, list(groups.columns))


def largest_first(table: pd.DataFrame, sizes: "pd.Series") -> pd.DataFrame:
    """Within each player count and site. Rows of one size keep their order."""
    table = table.iloc[np.argsort(-sizes.to_numpy(), kind="stable")]
    return in_order(table, apart_keys(table))


def only_where(counts: Any, values: Any) -> Any:
    """The values in their own type, and null elsewhere."""
    masked = pd.array(np.asarray(values))
    masked[~np.asarray(counts)] = pd.NA
    return masked


def _scan(questions: Sequence[Question], asks: list[Ask[Any]], doing: str) -> Iterator[list[Any]]:
    selection = questions[0].selection
    selection.check()
    return scan(selection.dataset, asks, doing)


def _with_plain_text(rows: pd.DataFrame) -> pd.DataFrame:
    """Labels stay categories. Each part has other names and ids, so those cannot."""
    names = [name for name in rows if str(name).rpartition(".")[2] in _OPEN_ENDED]
    return rows.assign(**{str(n): rows[n].astype(str).where(rows[n].notna()) for n in names})
