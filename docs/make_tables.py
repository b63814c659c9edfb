"""Write docs/tables.md from the column registry: `python -m docs.make_tables`."""
# ruff: noqa: E501

from pathlib import Path

from docs.make_encoding import table
from etl.tables.column import RoundRow
from etl.tables.names import DEFAULT_TABLES
from etl.tables.registry import TABLES

PATH = Path(__file__).with_name("tables.md")

INTRODUCTION = """\
# Tables

<!-- Written by `python -m docs.make_tables` from etl/tables/registry.py. Do not edit. -->

By default: {default}.
On request, as in `--tables default,waits`: {optional}.

## Notation

| term | form |
|---|---|
| tile | `1m`-`9m`, `1p`-`9p`, `1s`-`9s`, and `1z`-`7z` for East, South, West, North, white, green, red. `0m 0p 0s` are the red fives |
| id | Tenhou's number of a tile, 0-135 |
| kind | id // 4: 0-8 man, 9-17 pin, 18-26 sou, 27-33 honours |
| set | `123m406p11z`, sorted. `etl.counts` makes arrays of these |
| sequence | `1z9m0p`, in order |
| melds | `chi:123m pon:777z ankan:9999m` |
| mask | an int64 whose bit k is kind k |
| action | `discard:5m riichi chi:46m pon:05p daiminkan ankan:1z kakan:5p kita tsumo ron nine_terminals pass`. A chi or pon names the tiles from the hand |

Scores are in points. What does not apply is null, and so is an empty set. A `?` marks the types that
can be null. [Hands and rules](hands.md#terms) defines shanten, wait shapes, safety, kabe and the other terms.
A column marked † came with format 2. `mjlog-etl upgrade` adds it to an older dataset.

## Visibility

A model's inputs must come from `public` and `own` columns only.

| visibility | known |
|---|---|
| `public` | to all, when the seat chose |
| `own` | to that seat, when it chose |
| `after_action` | only afterwards: it shows the choice or its effect |
| `hindsight` | to nobody at the time: hidden tiles and results |

A log gives an open kan's indicator before the discard, but the player sees it only afterwards. It
stays out of `visible_dora_indicators`, `candidates`, `kabe`, `is_dora` and `copies_seen` for
that discard. It does count in
the turn's `ukeire` and `dora_count`.

## Shared columns

Every table but `errors` starts with `game_id` and `num_players`. Every table but `games`, `players`
and `errors` has `round_index` next.
`game_id`, `round_index` and `event_index` together name an event."""


def columns_table(columns):
    return table(
        ["column", "type", "visibility", "meaning"],
        [
            [
                f"`{name}`" + " †" * (column.since == 2),
                column.type.name + "?" * column.nullable,
                column.visibility,
                told(column),
            ]
            for name, column in columns.items()
        ],
    )


def told(column):
    """Tiles and actions have their notation. Other categories list their values."""
    labels = column.type.labels
    is_listed = labels and "1m" not in labels and "discard:1m" not in labels
    return f"{column.meaning}. Values: `{' '.join(labels)}`" if is_listed else column.meaning


def links(names):
    return ", ".join(f"[`{name}`](#{name})" for name in names)


def page():
    optional = [name for name in TABLES if name not in DEFAULT_TABLES]
    shared = RoundRow.columns()
    sections = [
        INTRODUCTION.format(default=links(DEFAULT_TABLES), optional=links(optional)),
        columns_table(shared),
    ]
    for name, row in TABLES.items():
        own = {key: column for key, column in row.columns().items() if shared.get(key) != column}
        sections += [f"## {name}", row.__doc__, columns_table(own)]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8")
