"""Labels that have an order, in SQL.

They are ENUMs, which sort by that order. But DuckDB compares an ENUM with a string as text, so
that 'mangan' >= 'haneman'. Such a comparison is refused.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from etl.errors import UsageError
from etl.tables.registry import TABLES

_COLUMNS = [item for row in TABLES.values() for item in row.columns().items()]
ORDERS = {name: column.type.labels for name, column in _COLUMNS if column.type.ordered}
"""By column. Each has an ENUM type of the same name."""

_UNORDERED = {name for name, _ in _COLUMNS} - set(ORDERS)
_TOKEN = re.compile(r"""--.*|(?s:/\*.*?\*/)|('(?:[^']|'')*'|"[^"]*"|\$?\w+|[-<>=!:]+|\S)""")
_COMPARISONS = ("<", "<=", ">", ">=")
_AS_TEXT = rf"""CAST\((?:\w+\.)*"?({"|".join(ORDERS)})"? AS VARCHAR\)"""
_RANKED_AS_TEXT = re.compile(rf"{_AS_TEXT} (?:[<>]=?|BETWEEN) |(?: [<>]=?|BETWEEN) {_AS_TEXT}")


def refuse_comparing_as_text(query: str, parameters: Any) -> None:
    tokens = ["", *_tokens_of(query), "", "", "", ""]
    texts = dict(_texts_in(tokens, parameters))
    for subject, operand in _compared(tokens):
        if operand not in texts or tokens[operand + 1] == "::":
            continue
        while tokens[subject + 1] == "." and subject > operand:
            subject += 2
        name, text = tokens[subject].strip('"').lower(), texts[operand]
        is_plain = name in _UNORDERED or name in ("text", "varchar")
        types = [type_ for type_, labels in ORDERS.items() if text in labels and not is_plain]
        if type_ := name if name in ORDERS else next(iter(types), None):
            raise _refusal(tokens[operand], type_, tokens[operand])


def refuse_unasked_casts(query: str, plan: str) -> None:
    """For computed text, such as a subquery's or another table's, which only the plan shows."""
    words = " ".join(_tokens_of(query)).replace('"', "").lower()
    for found in _RANKED_AS_TEXT.finditer(plan):
        name = found[1] or found[2]
        if not re.search(rf"\b{name} (?:::|as) (?:text|varchar|string)\b", words):
            raise _refusal(name, name, "(THE_OTHER_SIDE)")


def _refusal(compared: str, type_: str, to_cast: str) -> UsageError:
    return UsageError(
        f"DuckDB would compare {compared} as text, and not by the order "
        f"{' < '.join(ORDERS[type_])}. Write {to_cast}::{type_}."
    )


def _tokens_of(query: str) -> list[str]:
    """Without comments, and without the brackets around a single token."""
    tokens: list[str] = []
    for token in filter(None, _TOKEN.findall(query)):
        if token == ")" and tokens[-2:-1] == ["("]:
            del tokens[-2]
        else:
            tokens.append(token)
    return tokens


def _compared(tokens: list[str]) -> Iterator[tuple[int, int]]:
    """The places of two tokens that a comparison joins, in either role."""
    words = [token.lower() for token in tokens]
    for at, word in enumerate(words):
        if word in _COMPARISONS:
            yield from ((at - 1, at + 1), (at + 1, at - 1))
        elif word == "between":
            subject = at - 2 if words[at - 1] == "not" else at - 1
            yield subject, at + 1
            if "and" in words[at:]:
                yield subject, words.index("and", at) + 1


def _texts_in(tokens: list[str], parameters: Any) -> Iterator[tuple[int, str]]:
    """The place and the value of each string, be it written out or a parameter."""
    if isinstance(parameters, Sequence):
        parameters = {str(number): value for number, value in enumerate(parameters, 1)}
    named, marks = parameters if isinstance(parameters, Mapping) else {}, 0
    for at, token in enumerate(tokens):
        marks += token == "?"
        if token.startswith("'"):
            yield at, token[1:-1]
        elif token.startswith(("?", "$")):
            value = named.get(token[1:] or str(marks))
            if isinstance(value, str):
                yield at, value
