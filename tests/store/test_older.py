"""A part of an older format is read in today's types and spellings."""

import pytest

from etl.fs.folder import folder_of
from etl.store.files.parts import read_table
from etl.store.manifest import read_manifest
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
