"""The same few logs in every kind of container, and a look at what scanning finds."""

import bz2
import gzip
import io
import pickle
import sqlite3
import tarfile
import zipfile
from contextlib import closing

import pyarrow as pa

from etl.sources.compression import unpack
from etl.sources.containers import list_large
from etl.sources.log import DAMAGE, ArchiveEnd
from etl.sources.reading import read_small
from etl.sources.scan import Scanner, items_of, resolve_inputs
from tests.logs import SAMPLES, made_up_id

LOGS = {made_up_id(number): log.encode() for number, log in enumerate(SAMPLES[4:10])}
FILES = {f"{log_id}.xml": log for log_id, log in LOGS.items()}
GZIPPED = {f"牌譜 2031/{id_}&tw=2.mjlog": gzip.compress(log) for id_, log in LOGS.items()}
ALL = {"converted": len(LOGS)}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files, compression="", format=tarfile.PAX_FORMAT):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}", format=format) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def database(columns, pack, absent, ending=""):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE TABLE logs ({columns}, is_processed INT, was_error INT) {ending}")
        rows = [(log_id, pack(log), 1, 0) for log_id, log in LOGS.items()]
        rows += [(made_up_id(98), absent, 0, 0), (made_up_id(99), absent, 1, 1)]
        db.executemany("INSERT INTO logs VALUES (?, ?, ?, ?)", rows)
        db.commit()
        return db.serialize()


def of_tenhou_to_mjai():
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE logs (id TEXT PRIMARY KEY, xml_data BLOB, is_downloaded INTEGER)")
        rows = [(log_id, gzip.compress(log), 1) for log_id, log in LOGS.items()]
        rows += [(made_up_id(98), None, 0), (made_up_id(99), b"<html>404</html>", -1)]
        db.executemany("INSERT INTO logs VALUES (?, ?, ?)", rows)
        db.commit()
        return db.serialize()


def without_marks(tar):
    """The tar in the format of Unix v7, whose headers end after the name of a link."""
    data = bytearray(tar)
    with tarfile.open(fileobj=io.BytesIO(tar)) as archive:
        for at in (member.offset for member in archive):
            data[at + 257 : at + 512], data[at + 148 : at + 156] = bytes(255), b" " * 8
            data[at + 148 : at + 155] = b"%06o\0" % sum(data[at : at + 512])
    return bytes(data)


PHOENIX = "log_id text PRIMARY KEY, log_content text"
ARCHIVES = {
    "zip": zipped(FILES),
    "zip of gzip": zipped(GZIPPED, zipfile.ZIP_STORED),
    "zip with bzip2": zipped(FILES, zipfile.ZIP_BZIP2),
    "zip with LZMA": zipped(FILES, zipfile.ZIP_LZMA),
    "tar": tarred(FILES),
    "v7 tar": without_marks(tarred(FILES, format=tarfile.USTAR_FORMAT)),
    "tar.gz of gzip": tarred(GZIPPED, "gz"),
    "tar.bz2": tarred(FILES, "bz2"),
    "tar.xz": tarred(FILES, "xz"),
    "tar.zst": zstd(tarred(FILES)),
}
DATABASES = {
    "houou-logs": database("id TEXT PRIMARY KEY, log BLOB", gzip.compress, None, "WITHOUT ROWID"),
    "phoenix-logs": database(PHOENIX, gzip.compress, ""),
    "old phoenix-logs": database(PHOENIX, bz2.compress, ""),
    "tenhou-to-mjai": of_tenhou_to_mjai(),
}


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def as_workers_find(paths):
    """Each file is listed as a large one is, and its items travel before they are read."""
    for item in items_of(paths):
        yield from read_small(pickle.loads(pickle.dumps(list(list_large(item, in_place=True)))))


def scanned(inputs, scan=None):
    """The unpacked bytes of each log by its source, and the causes of what could not be read."""
    logs, faults = {}, []
    for item in (scan or Scanner().scan)(resolve_inputs(inputs)):
        if isinstance(item, ArchiveEnd):
            faults += [item.damage] if item.damage else []
            continue
        try:
            data = unpack(item.reader.read())
        except DAMAGE as error:
            faults.append(str(error))
        else:
            assert item.source not in logs
            logs[item.source] = data
    return logs, faults
