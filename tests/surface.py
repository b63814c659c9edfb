"""The tables' columns as lines of text. `python -m tests.surface` writes them to surface.txt."""

from pathlib import Path

from etl.tables.registry import TABLES

PATH = Path(__file__).with_name("surface.txt")


def column_lines():
    for table, row in TABLES.items():
        for name, column in row.columns().items():
            type_ = column.type.name + "?" * column.nullable
            labels = " ".join(column.type.labels)
            yield f"{table}.{name}: {type_} {column.visibility} {labels}".strip()


if __name__ == "__main__":
    PATH.write_text("\n".join(column_lines()) + "\n")
