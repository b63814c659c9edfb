"""The options of a conversion, from arguments and a TOML file, checked in one place."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime, time
from numbers import Integral
from pathlib import Path
from typing import Any

from etl.errors import UsageError, unknown_name, whole_number
from etl.formats.ids import JAPAN
from etl.fs.paths import user_path
from etl.mahjong.rooms import ROOMS
from etl.store.manifest import FORMATS
from etl.tables.names import DEFAULT_TABLES, TABLE_NAMES

_TABLE_GROUPS = {"default": DEFAULT_TABLES, "all": TABLE_NAMES}
_ALWAYS_WRITTEN = ("games", "errors")


@dataclass(frozen=True)
class Options:
    format: str = "parquet"
    tables: tuple[str, ...] = DEFAULT_TABLES
    players: int | None = None
    room: tuple[str, ...] | None = None
    since: datetime | None = None
    until: datetime | None = None
    keep_partial: bool = False
    workers: int | None = None
    scheduler: str | None = None
    overwrite: bool = False
    quiet: bool = False

    def of_dataset(self) -> dict[str, Any]:
        """Those that every run into one dataset must share."""
        return {
            "format": self.format,
            "tables": list(self.tables),
            "players": self.players,
            "room": self.room and list(self.room),
            "since": self.since and self.since.isoformat(),
            "until": self.until and self.until.isoformat(),
        }

    def allows_time(self, started_at: datetime | None) -> bool:
        if started_at is None:
            return self.since is None and self.until is None
        return (self.since or started_at) <= started_at <= (self.until or started_at)


def make_options(given: Mapping[str, Any], config: str | os.PathLike[str] | None = None) -> Options:
    """Given values that are not None override the config file's."""
    values = {} if config is None else _read_config(user_path(config))
    values |= {name: _check(name, value) for name, value in given.items() if value is not None}
    options = Options(**values)
    if options.since and options.until and options.since > options.until:
        raise UsageError("since is later than until, so no game could match.")
    return options


def _read_config(path: Path) -> dict[str, Any]:
    try:
        raw = path.read_bytes()
        text = raw.decode("utf-16" if raw.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
        values = {name.replace("-", "_"): value for name, value in tomllib.loads(text).items()}
        return {name: _check(name, value) for name, value in values.items()}
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}.") from None
    except ValueError as error:  # of TOML, of its encoding, or ours
        raise UsageError(f"{path}: {error}") from None


def _check(name: str, value: Any) -> Any:
    known = [field.name for field in fields(Options)]
    if name not in known:
        raise unknown_name("key", name, known)
    if name == "format":
        if value not in FORMATS:
            raise unknown_name("format", value, FORMATS)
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
