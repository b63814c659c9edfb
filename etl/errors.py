"""The errors that mjlog-etl raises."""

import difflib
import importlib
import numbers
import re
from collections.abc import Iterable
from types import ModuleType
from typing import Any

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a terminal would obey these


class EtlError(Exception):
    """The root of every error that mjlog-etl raises."""


class UsageError(EtlError, ValueError):
    """An argument, a flag or a config file asks for something that cannot be done."""


class HandError(EtlError, ValueError):
    """A hand cannot be read, or cannot exist."""


class DatasetError(EtlError):
    """A dataset cannot be opened, read or written."""


REFUSAL_CODES = (
    "unreadable",
    "not_mjlog",
    "truncated",
    "malformed",
    "illegal",
    "too_large",
    "id_conflict",
)


class LogError(EtlError):
    """A log is refused. `code`, `round_index` and `event_index` are as in the `errors` table."""

    def __init__(
        self,
        code: str,
        message: str,
        round_index: int | None = None,
        event_index: int | None = None,
        source: str | None = None,
    ) -> None:
        super().__init__(code, message, round_index, event_index, source)
        self.code = code
        self.message = message
        self.round_index = round_index
        self.event_index = event_index
        self.source = source

    def __str__(self) -> str:
        source = f"{self.source}: " if self.source else ""
        known = {"round": self.round_index, "event": self.event_index}
        place = ", ".join(f"{name} {index}" for name, index in known.items() if index is not None)
        text = f"{source}{self.code}{f' at {place}' if place else ''}: {self.message}"
        return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def unknown_name(what: str, name: object, known: Iterable[str]) -> UsageError:
    """The error for a misspelt name, with the nearest right one."""
    choices = list(known)
    longer = [choice for choice in choices if len(str(name)) > 2 and choice.startswith(str(name))]
    nearest = sorted(longer, key=len) or difflib.get_close_matches(str(name), choices, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(choices)}."
    return UsageError(f"Unknown {what} {name!r}. {hint}")


def whole_number(name: str, value: Any, least: int) -> int:
    if not isinstance(value, numbers.Integral) or isinstance(value, bool) or value < least:
        raise UsageError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


class MissingExtraError(EtlError, ImportError):
    """An optional dependency is not installed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module}, which is not installed. "
            f'In a clone of mjlog-etl, run: pip install ".[{extra}]"'
        ) from error
