"""Reading a database that a downloader is still writing to, or that lies on a network share."""

import re
import sqlite3
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

import etl
from etl.errors import EtlError
from etl.sources import databases
from etl.sources.compression import unpack
from etl.sources.containers import list_large
from etl.sources.log import Log
from etl.sources.reading import read_small
from etl.sources.scan import Scanner, items_of
from tests.logs import FOUR, convert, made_up_id
from tests.sources.packing import DATABASES, LOGS, save, scanned


@pytest.mark.parametrize("name", ["houou-logs", "phoenix-logs"])
def test_a_downloader_can_write_at_every_step(tmp_path, monkeypatch, name):
    monkeypatch.setattr(databases, "_PAGE_ROWS", 2)
    path, found = save(tmp_path, {"a.db": DATABASES[name]}) / "a.db", []
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as downloader:
        for number, item in enumerate(Scanner().scan([str(path)])):
            downloader.execute("INSERT INTO logs VALUES (?, NULL, 0, 0)", (f"new {number}",))
            found += [unpack(item.reader.read())] if isinstance(item, Log) else []
    assert found == list(LOGS.values())


def test_a_database_that_stays_locked_is_reported_once(tmp_path, monkeypatch):
    monkeypatch.setattr(databases, "_BUSY_SECONDS", 0.01)
    path = save(tmp_path, {"a.db": DATABASES["houou-logs"]}) / "a.db"
    listed = list(list_large(next(items_of([str(path)])), in_place=True))
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        [end] = Scanner().scan([str(path)])
        with pytest.raises(EtlError, match=r"kept .*a\.db locked"):
            next(read_small(listed))
    assert "locked" in end.damage


def test_a_cut_database_is_reported(tmp_path):
    data = DATABASES["phoenix-logs"]
    _, faults = scanned(save(tmp_path, {"a.db": data[: len(data) // 2]}))
    assert "the database cannot be read" in faults[-1]


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\nas\logs\2024.db"), "file:////nas/logs/2024.db"),
        (PureWindowsPath(r"C:\my logs\2024.db"), "file:///C:/my%20logs/2024.db"),
        (PurePosixPath("/logs/50%?#.db"), "file:///logs/50%25%3F%23.db"),
    ],
)
def test_the_address_of_a_database_names_no_host(path, uri):
    assert databases.uri_of(path) == uri


def test_sqlite_opens_the_address_of_a_network_path(tmp_path):
    """Outside Windows, //tmp/a is /tmp/a, so SQLite's own reading of the address is tested."""
    path = save(tmp_path, {"a.db": DATABASES["houou-logs"]}) / "a.db"
    share = PureWindowsPath(f"/{path}") if path.drive == "" else path
    with closing(sqlite3.connect(f"{databases.uri_of(share)}?mode=ro", uri=True)) as database:
        assert database.execute("SELECT count(*) FROM logs").fetchone() == (len(LOGS) + 2,)


def test_a_row_that_changes_and_keeps_its_length_is_read_again(tmp_path):
    path, out = tmp_path / "logs.db", tmp_path / "data"
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("CREATE TABLE logs (id, xml_data, is_downloaded)")
        for name in ("Alice", "Carol"):
            log = re.sub(r' n0="[^"]*"', f' n0="{name}"', FOUR)
            database.execute("DELETE FROM logs")
            database.execute("INSERT INTO logs VALUES (?, ?, 1)", (made_up_id(), log))
            assert convert(path, out) == {"converted": 1}
            assert etl.load(out, "players")["name"][0] == name
    assert convert(path, out) == {"already_done": 1}
