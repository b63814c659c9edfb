"""A dataset's tables as views in DuckDB."""

import glob
import os
import re
import shutil
import tempfile
import time
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from etl.errors import DatasetError, UsageError, import_extra
from etl.fs.folder import Bucket, Folder
from etl.store.columns import columns_in_version
from etl.store.files.parts import reading, verify_part
from etl.store.manifest import FORMAT_VERSION, Manifest, Part
from etl.store.read.relations import columns_of
from etl.tables.names import TABLE_NAMES

_FILES_AT_ONCE = 8
_SETTLED_SECONDS = 2  # a file may change without its times showing it, until this much later
_NAMES_TABLES_ITSELF = re.compile(r"\bquery(_table)?\s*\(", re.IGNORECASE)
_SQL_TYPES = {
    "int8": "TINYINT",
    "int16": "SMALLINT",
    "int32": "INTEGER",
    "int64": "BIGINT",
    "float64": "DOUBLE",
    "bool": "BOOLEAN",
    "timestamp": "TIMESTAMPTZ",
    "date": "DATE",
    "string": "VARCHAR",
    "category": "VARCHAR",
}


class SqlRunner:
    """DuckDB knows nothing of checksums, so each file of a table in the query is verified first.

    A bucket's files are fetched into a temporary folder, which lasts as long as this does.
    """

    def __init__(self, folder: Folder, manifest: Manifest) -> None:
        self._folder, self._manifest = folder, manifest
        self._verified: dict[str, tuple[int, ...]] = {}  # each file's state then, by path
        self._fetched: Path | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return SqlRunner, (self._folder, self._manifest)

    def run(self, query: str, parameters: Any) -> pd.DataFrame:
        duckdb = import_extra("duckdb", "sql")
        if not isinstance(query, str) or not query.strip():
            raise UsageError(
                f"A query is text, such as 'SELECT count(*) FROM games', not {query!r}."
            )
        words = set(re.findall(r"\w+", query.lower()))
        may_read_any = bool(_NAMES_TABLES_ITSELF.search(query))
        with (
            tempfile.TemporaryDirectory() as spill,  # or DuckDB would use the working directory
            duckdb.connect(config={"temp_directory": spill}) as connection,
        ):
            try:
                connection.execute("SET TimeZone = 'UTC'")
                for table, columns in self._manifest.columns.items():
                    paths = self._ready(table) if may_read_any or table in words else []
                    connection.execute(f"CREATE VIEW {table} AS {_select(table, columns, paths)}")
                frame: pd.DataFrame = connection.execute(query, parameters).df()
            except duckdb.IOException as error:
                raise DatasetError(str(error)) from None
            except duckdb.Error as error:
                raise UsageError(f"{error}{self._advice(str(error), words)}") from None
        return frame

    def _advice(self, error: str, words: set[str]) -> str:
        """For an error about a table or a column that an upgrade would add."""
        stored, named = (
            self._manifest.columns,
            set(re.findall(r"\w+", error.lower().split("\n")[0])),
        )
        for table, names in columns_in_version(TABLE_NAMES, FORMAT_VERSION).items():
            if table not in stored:
                if table in named and table != "walls":
                    return f"\n`mjlog-etl upgrade {self._folder} --tables {table}` adds that table."
            elif table in words and named & set(names) - set(stored[table]):
                return f"\n`mjlog-etl upgrade {self._folder}` adds the newer columns."
        return ""

    def _ready(self, table: str) -> list[Path]:
        if not isinstance(self._folder, Bucket):
            prepare = partial(self._verify, self._folder.path, table)
        else:
            if self._fetched is None:
                self._fetched = Path(tempfile.mkdtemp(prefix="mjlog-etl-"))
                weakref.finalize(self, shutil.rmtree, self._fetched, ignore_errors=True)
            prepare = partial(self._fetch, self._fetched, table)
        with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
            return list(pool.map(prepare, self._manifest.parts_of(table)))

    def _verify(self, root: Path, table: str, part: Part) -> Path:
        with reading(self._folder, part.path):
            status = os.stat(root / part.path)
        state = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if self._verified.get(part.path) != state:
            is_settled = time.time() - max(status.st_mtime, status.st_ctime) > _SETTLED_SECONDS
            verify_part(self._folder, table, part)
            self._verified[part.path] = state if is_settled else ()
        return root / part.path

    def _fetch(self, root: Path, table: str, part: Part) -> Path:
        if part.path not in self._verified:
            (root / table).mkdir(exist_ok=True)
            (root / part.path).write_bytes(verify_part(self._folder, table, part))
            self._verified[part.path] = ()
        return root / part.path


def _select(table: str, names: Sequence[str], paths: Sequence[Path]) -> str:
    """With no paths, it has the columns and no row."""
    from etl.store.files.csv_text import FREE_TEXT

    columns = {name: columns_of(table)[name] for name in names}
    if not paths:
        nulls = (f'NULL::{_SQL_TYPES[c.type.name]} AS "{name}"' for name, c in columns.items())
        return f"SELECT {', '.join(nulls)} LIMIT 0"
    files = f"[{', '.join(_literal(glob.escape(str(path))) for path in paths)}]"
    if paths[0].suffix != ".csv":
        return f"SELECT * FROM read_parquet({files}, hive_partitioning = false)"
    types = ", ".join(f"'{name}': '{_SQL_TYPES[c.type.name]}'" for name, c in columns.items())
    values = ", ".join(
        f"""regexp_replace("{name}", '^''', '') AS "{name}" """
        if name in FREE_TEXT
        else f'"{name}"'
        for name in columns
    )
    return (
        f"SELECT {values} FROM read_csv({files}, columns = {{{types}}}, header = true, "
        """auto_detect = false, quote = '"', escape = '"', allow_quoted_nulls = false, """
        "hive_partitioning = false)"
    )


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
