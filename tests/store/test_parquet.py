"""What our Parquet writer writes, two independent readers read back unchanged."""

import io
from itertools import pairwise
from unittest.mock import patch

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etl.store.files import pages, parquet
from etl.store.files.parquet import write_parquet


def integers(bits):
    return st.integers(-(1 << bits - 1), (1 << bits - 1) - 1) | st.integers(-1, 3)


VALUES = {
    **{pa.type_for_alias(f"int{bits}"): integers(bits) for bits in (8, 16, 32, 64)},
    pa.bool_(): st.booleans(),
    pa.string(): st.text(max_size=60),
    pa.dictionary(pa.int32(), pa.string()): st.sampled_from(["", "a", "東風"]),
}


@st.composite
def tables(draw):
    rows, fields, columns = draw(st.integers(0, 40)), [], []
    for index, type_ in enumerate(draw(st.lists(st.sampled_from([*VALUES]), min_size=1))):
        nullable = draw(st.booleans())
        value = (
            draw(st.sampled_from([VALUES[type_] | st.none(), st.none()]))
            if nullable
            else VALUES[type_]
        )
        values = draw(st.lists(value, min_size=rows, max_size=rows))
        cut = draw(st.sampled_from([[0, rows], [0, rows // 2, rows]]))
        columns.append(pa.chunked_array([values[a:b] for a, b in pairwise(cut)], type_))
        fields.append(pa.field(f"c{index}", type_, nullable))
    return pa.table(columns, pa.schema(fields, {"key": "value"})).slice(draw(st.integers(0, 9)))


def written(rows):
    with patch.object(parquet, "_DIRECT_FROM_ROWS", 1):
        write_parquet(rows, file := io.BytesIO())
    return file.getvalue()


def assert_read_back(rows, path):
    path.write_bytes(written(rows))
    found = pq.read_table(path)
    assert found.schema.equals(rows.schema) and found.schema.metadata == rows.schema.metadata
    assert found.to_pydict() == rows.to_pydict()
    assert duckdb.read_parquet(str(path)).fetchall() == [
        (*row.values(),) for row in rows.to_pylist()
    ]


@settings(max_examples=80)
@given(tables(), st.sampled_from([1, 7, 8, 1 << 17]))
def test_any_table_comes_back(tmp_path_factory, rows, page_rows):
    with patch.object(pages, "PAGE_ROWS", page_rows):
        assert_read_back(rows, tmp_path_factory.getbasetemp() / "any.parquet")


@pytest.mark.parametrize("labels", [256, 257, 65_537])
def test_a_dictionary_of_any_size_comes_back(labels, tmp_path):
    column = pa.array(map(str, range(labels))).dictionary_encode()
    assert_read_back(pa.table({"game_id": column}, metadata={"a": "b"}), tmp_path / "a.parquet")


def test_a_real_table_is_no_larger_than_pyarrow_makes_it(sample_dataset):
    rows = pq.read_table(next((sample_dataset / "turns").glob("*.parquet")))
    pq.write_table(rows, theirs := io.BytesIO(), compression="zstd")
    assert len(written(rows)) <= len(theirs.getvalue())


def test_a_null_where_none_may_be_is_not_dropped():
    schema = pa.schema([pa.field("seat", pa.int8(), nullable=False)])
    with pytest.raises(ValueError, match="has nulls"):
        written(pa.table([[1, None]], schema))
