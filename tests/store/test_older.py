"""A part of an older format is read in today's types and spellings."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import csv

from etl.fs.folder import folder_of
from etl.store.files.parts import read_part, read_table
from etl.store.manifest import Part, read_manifest
from tests.datasets.make import DATASETS, stored_logs
from tests.logs import run_in_memory

# These depend on the logs' names, or were guessed.
OTHERWISE = {"game_id", "source", "started_at", "site", "name", "dan", "rate"}


@pytest.mark.parametrize("name", ["v1-parquet", "v1-csv", "v2-parquet", "v2-csv"])
def test_an_older_part_equals_a_new_conversion(name):
    folder = folder_of(DATASETS / name)
    manifest, (_, expected) = read_manifest(folder), run_in_memory(stored_logs())
    [part] = manifest.filled("games")
    assert any(len(waits or "") > 2 for waits in expected["turns"]["waits"].to_pylist())
    for table in manifest.parts.keys() - {"errors"}:
        rows = read_table(folder, manifest, table, part)
        wanted = expected[table].select(rows.column_names)
        assert rows.schema.equals(wanted.schema), table
        for column in set(rows.column_names) - OTHERWISE:
            assert rows[column].equals(wanted[column]), (table, column)


@pytest.mark.parametrize("format_", ["parquet", "csv"])
def test_a_counted_yakuman_of_an_older_part_is_one(format_, tmp_path):
    stored = {"limit_name": [None, "mangan", "yakuman", "yakuman"], "yakuman": [0, 0, 0, 2]}
    path = f"wins.{format_}"
    (csv.write_csv if format_ == "csv" else pq.write_table)(pa.table(stored), tmp_path / path)
    for columns in (["yakuman"], ["yakuman", "limit_name"]):
        rows = read_part(folder_of(tmp_path), "wins", Part(path, 4, None), columns)
        assert (rows.column_names, rows["yakuman"].to_pylist()) == (columns, [0, 0, 1, 2])
