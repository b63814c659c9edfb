"""Write docs/tables.md from the column registry: `python -m docs.make_tables`."""
# ruff: noqa: E501

import re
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

[Hands and rules](hands.md#terms) defines the terms, and [Formats](formats.md#what-is-null) says what a log may leave unknown."""

SHARED = """\
## Shared columns

Every table but `errors` starts with `game_id` and `num_players`. Every table but `games`, `players`
and `errors` has `round_index` next. Only `events` and `walls` have integers narrower than 32 bits,
these two among them."""

SPLITS = """\
## Splits

A game's `split` is the SHA-256 of its first round's `start_hand`s, joined by spaces, modulo 100:
`train` below 90, `valid` below 95, and else `test`. So it is the same in every dataset. A game that
lacks its first round is `train`. For Mahjong Soul the dealer's hand is left out, since a log may call
any of its 14 tiles the draw; give `--site majsoul` if the log does not show that site."""


def links(names):
    return ", ".join(f"[`{name}`](#{name})" for name in names)


def table_sections(shared):
    """A long meaning is given once. Later tables with the same column point to it."""
    first_table = {}
    for table, row in TABLES.items():
        own = [name for name in row.columns() if table == "errors" or name not in shared]
        section = table_section(table, own)
        for name, meaning in re.findall(r"^\| `(\w+)` \|.*\| (.+) \|$", section, re.M):
            first = first_table.setdefault((name, meaning), table)
            if first != table and len(meaning) > 40:
                section = section.replace(meaning, f"As in {links([first])}")
        yield section


def page():
    optional = [name for name in TABLES if name not in DEFAULT_TABLES]
    shared = RoundRow.columns()
    sections = [
        INTRODUCTION.format(default=links(DEFAULT_TABLES), optional=links(optional)),
        NOTATION,
        VISIBILITY,
        SHARED,
        columns_table(shared),
        *table_sections(shared),
        SPLITS,
    ]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8")
