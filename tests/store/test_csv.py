"""CSV is safe in a spreadsheet, and comes back as it was."""

import csv
import io
import re

import pyarrow as pa

from etl.store.files.parts import decode, encode
from etl.tables.registry import TABLES
from tests.logs import FOUR, Tables

FORMULAS = ["=1+1", "+1", "-1", "@A1", "\t=2", "\r=2", "\n=2", " =2", "\uff1d2", "'quoted"]
PLAIN = ["東風", "NA", "", None, "a=b", 'a,"b"\nc']


def test_a_name_is_never_a_formula_and_comes_back():
    players = Tables(FOUR).arrow["players"].take([0] * len(FORMULAS + PLAIN))
    at = players.column_names.index("name")
    players = players.set_column(at, players.field(at), pa.array(FORMULAS + PLAIN))
    data = encode("players", players, "csv")
    assert data.startswith(b"\xef\xbb\xbf")
    cells = [row["name"] for row in csv.DictReader(io.StringIO(data.decode(), newline=""))]
    assert cells == [f"'{name}" for name in FORMULAS] + [name or "" for name in PLAIN]
    assert decode("players", "a.csv", data, players.column_names).equals(players)


def test_no_label_looks_like_a_number_a_date_or_a_formula():
    columns = [column for row in TABLES.values() for column in row.columns().values()]
    labels = {label for column in columns for label in column.type.labels}
    assert len(labels) > 200
    assert [label for label in labels if not re.match(r"\d?_?[a-zA-Z]", label)] == []
