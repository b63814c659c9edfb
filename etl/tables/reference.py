"""The tables described in Markdown, for the manual and for each dataset's card."""
# ruff: noqa: E501

from collections.abc import Iterable, Sequence

from etl.mahjong.actions import ACTIONS
from etl.mahjong.tiles import FACE_NAMES
from etl.tables.column import VISIBILITIES, Column
from etl.tables.registry import row_of


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


NOTATION = """\
## Notation

| term | form |
|---|---|
| tile | `1m`-`9m`, `1p`-`9p`, `1s`-`9s`, and `1z`-`7z` for East, South, West, North, white, green, red. `0m 0p 0s` are the red fives |
| id | Tenhou's number of a tile, 0-135 |
| kind | id // 4: 0-8 man, 9-17 pin, 18-26 sou, 27-33 honours |
| set | `123m406p11z`, sorted. A search for `1m` misses it |
| kinds | `1m4m`, sorted and tile by tile, so a search for `1m` finds it. A five is never `0` |
| sequence | `1z9m0p`, in order |
| melds | `chi:123m pon:777z ankan:9999m` |
| mask | an int64 whose bit k is kind k |
| action | `discard:5m riichi chi:46m pon:05p daiminkan ankan:1z kakan:5p kita tsumo ron nine_terminals pass`. A chi or pon names the tiles from the hand |

Scores are in points. What is unknown or does not apply is null, and so is an empty set; a `?` marks
the types that can be null. A table's *key* tells its rows apart, and joins other tables to it."""

VISIBILITY = f"""\
## Visibility

A model's inputs must come from `public` and `own` columns only.

{markdown_table(["visibility", "known"], [(f"`{name}`", known) for name, known in VISIBILITIES.items()])}

A log gives an open kan's indicator before the discard, but the player sees it only afterwards. For
that discard it counts in `ukeire` and `dora_count` of `turns`, and in no column of what the seat saw."""


def table_section(table: str, names: Iterable[str], rows: int | None = None) -> str:
    """A heading, what a row is, and the columns with these names."""
    row = row_of(table)
    about = [str(row.__doc__)]
    if row.keys:
        about.append(f"Key: `{' '.join(row.keys)}`.")
    if rows is not None:
        about.append(f"Rows: {rows:,}.")
    columns = {name: row.columns()[name] for name in names}
    return f"## {table}\n\n{' '.join(about)}\n\n{columns_table(columns)}"


def columns_table(columns: dict[str, Column]) -> str:
    return markdown_table(
        ["column", "type", "visibility", "meaning"],
        (
            (f"`{name}`", each.type.name + "?" * each.nullable, each.visibility, _described(each))
            for name, each in columns.items()
        ),
    )


def _described(column: Column) -> str:
    """Tiles and actions have their notation. Other categories list their labels."""
    labels = column.type.labels
    if labels in ((), FACE_NAMES, ACTIONS):
        return column.meaning
    return f"{column.meaning}. {'Ascending' if column.type.ordered else 'Values'}: `{' '.join(labels)}`"
