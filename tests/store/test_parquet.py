"""Other programs read our files as we do."""

from unittest.mock import patch

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import etl
from etl.store.files import parquet
from etl.store.files.csv_text import write_csv
from tests.logs import SAMPLES, convert, made_up_id, write_logs

READERS = {
    "pyarrow": lambda folder: pd.read_parquet(folder, engine="pyarrow"),
    "fastparquet": lambda folder: pd.read_parquet(folder, engine="fastparquet"),
    "polars": lambda folder: pl.read_parquet(folder / "*.parquet").to_pandas(),
    "duckdb": lambda folder: duckdb.read_parquet(str(folder / "*.parquet")).df(),
}


@pytest.fixture(scope="module")
def two_parts(tmp_path_factory):
    """The first part has dated games, and the second has more games, without dates."""
    root = tmp_path_factory.mktemp("two_parts")
    write_logs(root / "dated", SAMPLES[:1], made_up_id() + ".xml")
    write_logs(root / "undated", [SAMPLES[1], SAMPLES[8], "<mjloggm"])
    with patch.multiple(parquet, ROW_GROUP_VALUES=15_000, _SMALL_TABLE_ROWS=100):
        for logs in ("dated", "undated"):
            convert(root / logs, root / "out", tables="all")
    return root / "out"


def plain(column):
    """Values that compare equal whatever types a reader chose."""
    if column.name == "date":
        column = pd.to_datetime(column)
    if column.name == "started_at":
        column = pd.to_datetime(column, utc=True)
    return column.astype(object).where(column.notna(), None).tolist()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # pandas, of fastparquet
@pytest.mark.parametrize("reader", READERS)
def test_each_reader_gets_the_rows_of_load(reader, two_parts):
    dataset = etl.Dataset(two_parts)
    assert len(list((two_parts / "turns").iterdir())) == 2
    for table in dataset.tables:
        ours, theirs = dataset.load(table), READERS[reader](two_parts / table)
        assert list(theirs) == list(ours)
        for name in ours:
            assert plain(theirs[name]) == plain(ours[name]), f"{table}.{name}"


def test_a_large_file_has_row_groups_with_statistics(two_parts):
    path = max((two_parts / "turns").iterdir())
    file = pq.ParquetFile(path)
    assert file.num_row_groups > 1
    for group in range(file.num_row_groups):
        rows = file.read_row_group(group)
        for name in ("game_id", "turn", "shanten"):
            found = file.metadata.row_group(group).column(rows.column_names.index(name)).statistics
            values = rows[name].to_pylist()
            assert (found.min, found.max) == (min(values), max(values))


def test_pages_are_of_version_1():
    data = parquet.write_parquet("player_rounds", pa.table({"won": [True, False]})).to_pybytes()
    # The first page's header follows PAR1, and starts with its type: 0, or 3 for version 2.
    assert data[4:6] == b"\x15\x00"


def test_csv_spells_a_time_without_a_database_of_zones():
    times = pa.array([0, 1_577_804_400_000_000, None], pa.timestamp("us", "No/Such_Zone"))
    assert write_csv(pa.table({"started_at": times})).decode("utf-8-sig").splitlines()[1:] == [
        '"1970-01-01 09:00:00+09:00"',
        '"2020-01-01 00:00:00+09:00"',
        "",
    ]
