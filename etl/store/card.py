"""The dataset's own README.md, which tells all that a reader without this package needs."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from xxhash import xxh3_64_hexdigest

from etl.fs.folder import Folder
from etl.store.manifest import MANIFEST, Manifest
from etl.tables.column import Column
from etl.tables.reference import NOTATION, VISIBILITY, table_section
from etl.tables.registry import row_of

CARD = "README.md"
_MARK = "# mjlog-etl writes this file anew at every commit. Delete this line to keep your edits."

_INTRODUCTION = """\
# Riichi mahjong games

{games:,} games as {format} tables, in format version {version} of mjlog-etl.
Its options: {options}.

**Tenhou forbids passing its logs on.** These tables hold nearly all that a log does, so do not
publish or share those of Tenhou's games.

Each table is a folder. Files of one name hold the same games, so a join need not look beyond
them. `{manifest}` lists the files, with their checksums.

## Reading it

Run these in this folder. Each reads `turns`.
"""

_READERS = {
    "parquet": {
        "pandas": 'turns = pandas.read_parquet("turns")',
        "polars": 'turns = polars.scan_parquet("turns/*.parquet").collect()',
        "duckdb": """turns = duckdb.sql("FROM 'turns/*.parquet'")""",
    },
    "csv": {
        "glob, pandas": (
            'files = sorted(glob.glob("turns/*.csv"))\n'
            "turns = pandas.concat(\n"
            '    pandas.read_csv(file, keep_default_na=False, na_values=[""]) for file in files\n'
            ")"
        ),
        "glob, polars": (
            "# As one text, or a column that is all null in one file would be read as strings.\n"
            'first, *others = (open(file, "rb").read() for file in glob.glob("turns/*.csv"))\n'
            'text = first + b"".join(other.partition(b"\\n")[2] for other in others)\n'
            "turns = polars.read_csv(text, infer_schema_length=None)"
        ),
        "duckdb": ("""turns = duckdb.sql("FROM read_csv('turns/*.csv', union_by_name = true)")"""),
    },
}
_HUGGING_FACE = {
    "os, datasets": 'turns = datasets.load_dataset(os.getcwd(), "turns", split="full")'
}

_SPLITS = """\
For `datasets`, every row is in the one split `full`. To hold games out, filter on the column
`split` of `games` or `turns`. For a day or a year, use `games.date` or `games.year`, since
some readers show `started_at` in another zone than Japan's."""

_CSV = """\
The files are UTF-8 with a BOM, and an empty field is null. A `name`, `source` or `message` that a
spreadsheet could take for a formula has a `'` put before it, as has one that starts with `'`."""


def write_card(folder: Folder, manifest: Manifest) -> None:
    """Someone else's README.md is left alone."""
    with suppress(FileNotFoundError):
        if not is_card(folder.read(CARD)):
            return
    folder.replace(CARD, card_of(manifest).encode())


def is_card(readme: bytes) -> bool:
    return _MARK.encode() in readme.split(b"\n", 2)[:2][-1]


def card_of(manifest: Manifest) -> str:
    format_ = manifest.options["format"]
    options = (
        f"`--{name.replace('_', '-')} {','.join(value) if isinstance(value, list) else value}`"
        for name, value in manifest.options.items()
        if value
    )
    sections = [
        "\n".join(["---", _MARK, *_front_matter(manifest), "---"]),
        _INTRODUCTION.format(
            games=sum(manifest.parts["games"].values()),
            format="CSV" if format_ == "csv" else "Parquet",
            version=manifest.format_version,
            options=", ".join(options),
            manifest=MANIFEST,
        ).strip(),
        *(
            f"```python\nimport {modules}\n{code}\n```"
            for modules, code in (_READERS[format_] | _HUGGING_FACE).items()
        ),
        _SPLITS,
        *([_CSV] if format_ == "csv" else []),
        NOTATION,
        VISIBILITY,
        *(
            table_section(table, names, sum(manifest.parts[table].values()))
            for table, names in manifest.columns.items()
        ),
    ]
    return "\n\n".join(sections) + "\n"


def _front_matter(manifest: Manifest) -> Iterator[str]:
    """For Hugging Face `datasets`. It finds its cache by this text and the folder's last name.

    So the text must differ whenever the rows do: it names each file, and hashes their checksums.
    """
    tables = [table for table in manifest.parts if any(manifest.parts[table].values())]
    yield "configs:" if tables else "configs: []"
    for table in tables:
        yield f"- config_name: {table}"
        yield f"  description: contents {_digest(manifest, table)}"
        if table == "games":
            yield "  default: true"
        if manifest.options["format"] == "csv":
            declared = row_of(table).columns()
            features = [_csv_feature(name, declared[name]) for name in manifest.columns[table]]
            yield from ("  keep_default_na: false", '  na_values: [""]')
            yield f"  features: {json.dumps(features)}"
        yield from ("  data_files:", "  - split: full", "    path:")
        yield from (f"    - {table}/{name}" for name in manifest.filled(table))


def _digest(manifest: Manifest, table: str) -> str:
    checksums = (manifest.checksums.get(f"{table}/{name}") for name in manifest.parts[table])
    return xxh3_64_hexdigest(json.dumps(list(checksums)).encode())


def _csv_feature(name: str, column: Column) -> dict[str, Any]:
    """`datasets` reads CSV with pandas, in whose plain types only floats and text can be null."""
    type_ = column.type.name
    if type_.startswith("int") and column.nullable:
        type_ = "float64"
    elif type_ in ("category", "timestamp", "date") or (type_ == "bool" and column.nullable):
        type_ = "string"
    return {"name": name, "dtype": type_}
