"""The options of a conversion, from arguments and a TOML file, checked in one place."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime, time
from numbers import Integral
from pathlib import Path
from typing import Any

from etl.errors import DatasetError, UsageError, unknown_name, whole_number
from etl.formats.ids import JAPAN
from etl.fs.paths import user_path
from etl.mahjong.rooms import ROOMS
from etl.store.manifest import FORMATS
from etl.tables.names import DEFAULT_TABLES, TABLE_NAMES

_TABLE_GROUPS = {"default": DEFAULT_TABLES, "all": TABLE_NAMES}
_ALWAYS_WRITTEN = ("games", "errors")
_CHOICES = {"format": FORMATS, "length": ("east", "south"), "site": ("tenhou", "majsoul")}
_REMEMBERED = ("format", "tables", "players", "room", "since", "until")

Stored = dict[str, Any]
"""Options as a manifest holds them."""


@dataclass(frozen=True)
class Options:
    format: str = "parquet"
    tables: tuple[str, ...] = DEFAULT_TABLES
    players: int | None = None
    room: tuple[str, ...] | None = None
    since: datetime | None = None
    until: datetime | None = None
    length: str | None = None
    site: str | None = None
    keep_partial: bool = False
    workers: int | None = None
    scheduler: str | None = None
    overwrite: bool = False
    quiet: bool = False
    given: frozenset[str] = frozenset()  # the names of those that are not defaults

    def of_dataset(self, stored: Mapping[str, Any] | None = None, out: object = "") -> Stored:
        """Those that a dataset remembers. One that was left out is as `stored`.

        Raises DatasetError for one that contradicts it.
        """
        own: Stored = {
            "format": self.format,
            "tables": list(self.tables),
            "players": self.players,
            "room": self.room and list(self.room),
            "since": self.since and self.since.isoformat(),
            "until": self.until and self.until.isoformat(),
        }
        # A manifest that was made again from the parts knows no filters, and takes this run's.
        stored = own | dict(stored or {})
        if self.tables == TABLE_NAMES and set(TABLE_NAMES) - set(stored["tables"]) == {"opponents"}:
            own["tables"] = stored["tables"]  # what `all` gave in format 1
        differing = [name for name in own if name in self.given and own[name] != stored[name]]
        if differing:
            raise _contradiction(out, differing, stored, own)
        return stored

    def as_stored(self, stored: Mapping[str, Any]) -> "Options":
        known = {name: stored[name] for name in _REMEMBERED if stored.get(name) is not None}
        return replace(self, **{name: _check(name, value) for name, value in known.items()})

    def allows_time(self, start: datetime | date | None) -> bool:
        """A game whose day alone is known counts from the start of that day."""
        if start is None:
            return self.since is None and self.until is None
        moment = start if isinstance(start, datetime) else datetime.combine(start, time(), JAPAN)
        return (self.since or moment) <= moment <= (self.until or moment)

    def stamped(self, stamp: str) -> str:
        """A log that was read without `length` and `site`, or with others, is read again."""
        is_told = stamp and (self.length or self.site)
        return f"{stamp}|{self.length},{self.site}" if is_told else stamp


OPTION_NAMES = tuple(field.name for field in fields(Options) if field.name != "given")


def _contradiction(out: object, names: list[str], stored: Stored, own: Stored) -> DatasetError:
    then, now = (" and ".join(_flag(name, of[name]) for name in names) for of in (stored, own))
    if names == ["tables"] and (more := [t for t in own["tables"] if t not in stored["tables"]]):
        advice = f"`mjlog-etl upgrade {out} {_flag('tables', more)}` adds tables to it"
    else:
        advice = f"`mjlog-etl convert {out} -o OTHER {now}` makes such a dataset from it"
    return DatasetError(
        f"{out} was made with {then}, and this run has {now}. To add to it, leave "
        f"{' and '.join(f'--{name}' for name in names)} out. {advice}."
    )


def _flag(name: str, value: Any) -> str:
    if value is None:
        return f"no --{name}"
    if name == "tables" and set(value) >= set(DEFAULT_TABLES):
        others = [table for table in value if table not in DEFAULT_TABLES]
        value = "all" if set(value) == set(TABLE_NAMES) else ["default", *others]
    elif name in ("since", "until"):
        moment = datetime.fromisoformat(value).astimezone(JAPAN)
        value = moment.date() if moment == _moment(name, moment.date()) else moment.isoformat()
    return f"--{name} {','.join(value) if isinstance(value, list) else value}"


def make_options(given: Mapping[str, Any], config: str | os.PathLike[str] | None = None) -> Options:
    """Given values that are not None override the config file's."""
    values = {} if config is None else _read_config(user_path(config))
    values |= {name: _check(name, value) for name, value in given.items() if value is not None}
    options = Options(**values, given=frozenset(values))
    if options.since and options.until and options.since > options.until:
        raise UsageError("since is later than until, so no game could match.")
    return options


def _read_config(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text("utf-8-sig")
        values = {name.replace("-", "_"): value for name, value in tomllib.loads(text).items()}
        return {name: _check(name, value) for name, value in values.items()}
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}.") from None
    except UnicodeError:
        raise UsageError(f"{path}: it is not UTF-8. Save it as UTF-8.") from None
    except ValueError as error:  # of TOML, or ours
        raise UsageError(f"{path}: {error}") from None


def _check(name: str, value: Any) -> Any:
    if name not in OPTION_NAMES:
        raise unknown_name("key", name, OPTION_NAMES)
    if name in _CHOICES:
        if value not in _CHOICES[name]:
            raise unknown_name(name, value, _CHOICES[name])
    elif name == "tables":
        names = _names(name, value, "table", [*TABLE_NAMES, *_TABLE_GROUPS])
        chosen = {table for name in names for table in _TABLE_GROUPS.get(name, [name])}
        return tuple(table for table in TABLE_NAMES if table in chosen or table in _ALWAYS_WRITTEN)
    elif name == "room":
        return _names(name, value, "room", ROOMS)
    elif name in ("since", "until"):
        return _moment(name, value)
    elif name == "players":
        _expect(name, value, isinstance(value, Integral) and value in (3, 4), "3 or 4")
        return int(value)
    elif name == "workers":
        return whole_number(name, value, 1)
    elif name == "scheduler":
        _expect(name, value, isinstance(value, str), "an address such as tcp://host:8786")
    else:
        _expect(name, value, isinstance(value, bool), "true or false")
    return value


def _expect(name: str, value: Any, is_right: bool, wanted: str) -> None:
    if not is_right:
        raise UsageError(f"{name} must be {wanted}, not {value!r}.")


def _names(option: str, value: Any, what: str, known: Iterable[str]) -> tuple[str, ...]:
    """A list of names, or one string of them with commas, in the order of `known`."""
    items = value.split(",") if isinstance(value, str) else value
    _expect(option, value, isinstance(items, list | tuple | set), "a list of names")
    names = [str(item).strip() for item in items if str(item).strip()]
    _expect(option, value, bool(names), "at least one name")
    for name in names:
        if name not in known:
            raise unknown_name(what, name, known)
    return tuple(name for name in known if name in names)


def _moment(name: str, value: Any) -> datetime:
    """A date covers its whole day. Without a zone it is Japan's, as in log ids."""
    if isinstance(value, str):
        for parse in (date.fromisoformat, datetime.fromisoformat):
            with suppress(ValueError):
                value = parse(value.strip())
                break
    _expect(
        name, value, isinstance(value, date) and 1 < value.year < 9999, "a date such as 2020-01-31"
    )
    if not isinstance(value, datetime):
        value = datetime.combine(value, time(23, 59, 59) if name == "until" else time())
    moment: datetime = value if value.tzinfo else value.replace(tzinfo=JAPAN)
    return moment.astimezone(UTC)
