"""Taking the user's own paths out of the rows of formats 1 and 2."""

import re

import pyarrow as pa

_FULL_PATH = re.compile(r"/|\\|[A-Za-z]:[/\\]|\w+://|~|(.*[/\\])?\.\.[/\\]")
_CONTAINER = re.compile(
    r"[^/]*\.(zip|tar|tgz|tbz2?|txz|tzst|db|sqlite3?)(\.(gz|bz2|xz|zst))?/.+"
    r"|[^/]*\.(m?jsonl?|ndjson|mjai|txt|log)(\.(gz|bz2|xz|zst))?/\d+$",
    re.IGNORECASE,
)
_HOLDER_OF_AN_ID = re.compile(r"(?<=another game has this id: the one from ).+")


def short_source(source: str) -> str:
    """Which input was given is not known, so of a full path just the file's own name stays.

    A member keeps its archive's name too, and one of many games that of its file.
    """
    if not _FULL_PATH.match(source):
        return source.removeprefix("./")
    source = source.replace("\\", "/")
    member = _CONTAINER.search(source)
    return member[0] if member else source.rstrip("/").rpartition("/")[2]


def with_short_sources(rows: pa.Table) -> pa.Table:
    """Rows of any table."""
    if "source" not in rows.column_names:
        return rows
    sources = rows["source"].to_pylist()
    changed = {"source": list(map(short_source, sources))}
    if "message" in rows.column_names:
        changed["message"] = [
            _HOLDER_OF_AN_ID.sub(lambda path: short_source(path[0]), message).replace(old, new)
            for message, old, new in zip(
                rows["message"].to_pylist(), sources, changed["source"], strict=True
            )
        ]
    for name, values in changed.items():
        index = rows.schema.get_field_index(name)
        field = rows.schema.field(index)
        rows = rows.set_column(index, field, pa.array(values, field.type))
    return rows
