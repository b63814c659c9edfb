"""Write docs/tables.md from the column registry: `python -m docs.make_tables`."""
# ruff: noqa: E501

from pathlib import Path

from etl.tables.column import RoundRow
from etl.tables.names import DEFAULT_TABLES
from etl.tables.reference import NOTATION, VISIBILITY, columns_table, table_section
from etl.tables.registry import TABLES

PATH = Path(__file__).with_name("tables.md")

INTRODUCTION = """\
# Tables

<!-- Written by `python -m docs.make_tables` from etl/tables/registry.py. Do not edit. -->

By default: {default}.
On request, as in `--tables default,waits`: {optional}.

[Hands and rules](hands.md#terms) defines shanten, wait shapes, safety, kabe and the other terms.
`etl.counts` turns text of tiles into arrays."""

SHARED = """\
## Shared columns

Every table but `errors` starts with `game_id` and `num_players`. Every table but `games`, `players`
and `errors` has `round_index` next. Only `events` and `walls` have integers narrower than 32 bits,
these two among them."""

FILES = """\
## Splits

A game's `split` is the SHA-256 of its first round's `start_hand`s, joined by spaces, modulo 100:
`train` below 90, `valid` below 95, and else `test`. So it is the same in every dataset.

- For Mahjong Soul the dealer's hand is left out, since a log may call any of its 14 tiles the draw.
  If a log does not show that site, `--site majsoul` gives it the same split as one that does.
- A partial game that lacks its first round is `train`.

## The files

| | |
|---|---|
| Parquet | zstd, with version 1 pages. Each field has the metadata `description` and `visibility`. A large file has several row groups, with statistics for `game_id`, `num_players` and, but in `events`, the other integers |
| CSV | UTF-8 with a BOM. An empty field is null. A `name`, `source` or `message` that a spreadsheet could take for a formula gets a `'` before it, which `load` and `sql` take off |
| `README.md` | The card: the options, these tables' columns, an example for each reader, and front matter for `datasets.load_dataset(path, "turns", split="full")`. Every commit writes it, unless someone else's is there |

`_manifest.json` holds:

| key | |
|---|---|
| `format_version`, `options`, `columns` | The format, tables and filters, and each table's columns |
| `parts` | For each table, its files and their rows. Files of one name hold the same games |
| `checksums` | For each file, its size and XXH3 hash, and the same for a Parquet file's tail, which has a hash of each column |
| `summaries` | For a file of `games`: its range of ids and dates, its games counted by players, length, room and site, and a Bloom filter of its ids and fingerprints. Readers skip files by these. For a file of `errors`: its rows by `code` |
| `next_part`, `checksum` | The next file's number, and a hash of the manifest itself |"""


def links(names):
    return ", ".join(f"[`{name}`](#{name})" for name in names)


def page():
    optional = [name for name in TABLES if name not in DEFAULT_TABLES]
    shared = RoundRow.columns()
    sections = [
        INTRODUCTION.format(default=links(DEFAULT_TABLES), optional=links(optional)),
        NOTATION,
        VISIBILITY,
        SHARED,
        columns_table(shared),
    ]
    for table, row in TABLES.items():
        own = [name for name in row.columns() if table == "errors" or name not in shared]
        sections.append(table_section(table, own))
    return "\n\n".join([*sections, FILES]) + "\n"


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8")
