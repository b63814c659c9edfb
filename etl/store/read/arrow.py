"""A table's files as a lazy dataset of Arrow's."""

import pyarrow as pa
import pyarrow.dataset
from pyarrow import csv

from etl.fs import remote
from etl.fs.folder import Folder
from etl.store.manifest import Manifest


def arrow_dataset(
    folder: Folder, manifest: Manifest, table: str, schema: pa.Schema
) -> pyarrow.dataset.Dataset:
    """Arrow casts an older file's narrow integers to `schema` as it reads."""
    format_ = pyarrow.dataset.ParquetFileFormat()
    if manifest.options["format"] == "csv":
        schema = pa.schema(
            field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field
            for field in schema
        )
        conversion = csv.ConvertOptions(
            column_types=schema,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        )
        parsing = csv.ParseOptions(newlines_in_values=True)
        format_ = pyarrow.dataset.CsvFileFormat(parsing, convert_options=conversion)
    store = remote.file_system(folder.scheme, folder.root)
    paths = [f"{folder.root}/{table}/{name}" for name in manifest.filled(table)]
    return pyarrow.dataset.FileSystemDataset.from_paths(paths, schema, format_, store)
