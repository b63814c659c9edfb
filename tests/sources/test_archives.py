"""What scanning finds in archives: nested, damaged, made by other programs, or made to hurt."""

import bz2
import gzip
import io
import itertools
import lzma
import os
import pickle
import random
import shutil
import struct
import subprocess
import tarfile
import tracemalloc
import zipfile
import zlib
from functools import partial

import pytest

from etl.sources import allowance, compression, containers
from etl.sources.log import MAX_LOG_BYTES
from etl.sources.scan import Scanner, resolve_inputs
from tests.paths import THOROUGH
from tests.sources.packing import (
    ARCHIVES,
    DATABASES,
    FILES,
    LOGS,
    as_workers_find,
    save,
    scanned,
    tarred,
    zipped,
    zstd,
)

CONTENTS = sorted(LOGS.values())
NOISE = random.Random(0).randbytes(MAX_LOG_BYTES + 10)  # makes an archive too large to read whole
WRAPPERS = {
    "zip": zipped,
    "stored zip": lambda files: zipped(files, zipfile.ZIP_STORED),
    "zip.gz": lambda files: gzip.compress(zipped(files), 1),
    "tar": tarred,
    "tar.gz": lambda files: gzip.compress(tarred(files), 1),
    "tar.zst": lambda files: zstd(tarred(files)),
}


def scan_bytes(tmp_path, data, ways=(None, as_workers_find)):
    path = save(tmp_path, {"a": data}) / "a"
    (logs, faults), *others = (scanned(path, scan) for scan in ways)
    assert all(other == (logs, faults) for other in others)
    return {name.removeprefix("a/"): log for name, log in logs.items()}, faults


@pytest.fixture(params=["isal", "zlib"])
def either_inflater(request, monkeypatch):
    if request.param == "zlib":
        monkeypatch.setattr(compression, "fast_zlib", zlib)


@pytest.fixture(params=["in memory", "read twice"])
def either_size(request, monkeypatch):
    """The way to scan a file of that size."""
    if request.param == "in memory":
        return [None]
    monkeypatch.setattr(containers, "KEPT_BYTES", 1000)
    return [as_workers_find]


def test_every_nesting_gives_the_logs(tmp_path, either_size):
    for inner, middle, outer in itertools.product(WRAPPERS.values(), repeat=3):
        data = outer({"x": middle({"y": inner({"z": CONTENTS[0][:900]}), "w": b"<w/>"})})
        logs = {"x/y/z": CONTENTS[0][:900], "x/w": b"<w/>"}
        assert scan_bytes(tmp_path, data, either_size) == (logs, [])


@pytest.mark.parametrize(
    ("outer", "inner"), [("tar", "stored zip"), ("stored zip", "tar.zst"), ("tar.zst", "tar")]
)
def test_a_large_inner_archive(tmp_path, monkeypatch, outer, inner):
    monkeypatch.setattr(containers, "KEPT_BYTES", 1 << 20)
    data = WRAPPERS[outer]({"in": WRAPPERS[inner]({"noise": NOISE} | FILES), "after": b"<a/>"})
    logs, faults = scan_bytes(tmp_path, data)
    assert len(logs.pop("in/noise")) == MAX_LOG_BYTES + 1
    assert (logs, faults) == ({f"in/{n}": log for n, log in FILES.items()} | {"after": b"<a/>"}, [])


@pytest.mark.parametrize("pack", [gzip.compress, zstd, lambda data: zipped({"db": data})])
def test_a_packed_database(tmp_path, pack):
    logs, faults = scan_bytes(tmp_path, pack(DATABASES["phoenix-logs"]))
    assert (sorted(logs.values()), faults) == (CONTENTS, [])


@pytest.mark.parametrize("outer", ["tar", "tar.zst", "stored zip"])
def test_a_large_archive_on_standard_input(monkeypatch, outer):
    data = WRAPPERS[outer]({"noise": NOISE} | FILES)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    logs, faults = scanned("-")
    assert [logs[f"<stdin>/{name}"] for name in FILES] == list(FILES.values()) and not faults


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd])
def test_compressed_files_joined_end_to_end(tmp_path, pack, either_inflater):
    log, tar = CONTENTS[0], ARCHIVES["tar"]
    assert compression.unpack(pack(log[:99]) + pack(b"") + pack(log[99:])) == log
    assert scan_bytes(tmp_path, pack(tar[:99]) + pack(tar[99:])) == (FILES, [])


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd])
def test_a_joined_file_whose_start_is_damaged_is_not_lost_in_silence(tmp_path, pack):
    tar, end = ARCHIVES["tar"], ARCHIVES["tar"].index(list(FILES)[3].encode()) + 1024
    logs, [fault] = scan_bytes(tmp_path, pack(tar[:end]) + b"?" + pack(tar[end:])[1:])
    assert list(logs) == list(FILES)[:3] and "what follows is lost" in fault
    assert compression.unpack(pack(b"<a/>") + b"some trailing text") == b"<a/>"
    with pytest.raises(EOFError, match="something else follows"):
        compression.unpack(pack(b"<a/>") + b"?" + pack(b"<b/>")[1:], strict=True)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_tar_may_be_padded_with_zeros(tmp_path, pack):
    assert scan_bytes(tmp_path, pack(ARCHIVES["tar"]) + bytes(10_240)) == (FILES, [])


def test_a_tar_that_changes_after_it_was_listed_gives_no_other_bytes(tmp_path):
    found = as_workers_find([str(save(tmp_path, {"a": tarred({"b": b"<b/>"})}) / "a")])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pickle.loads", lambda data, loads=pickle.loads: change() and loads(data))
        change = partial(save, tmp_path, {"a": tarred({"b": b"<c/>"})})
        assert "changed" in next(found).reader.cause


@pytest.mark.parametrize("kind", [tarfile.GNUTYPE_LONGNAME, tarfile.XHDTYPE])
def test_a_name_of_a_gigabyte_is_not_read(tmp_path, kind):
    header = tarfile.TarInfo("name")
    header.type, header.size = kind, 1 << 30
    _, [fault] = scan_bytes(tmp_path, header.tobuf(tarfile.USTAR_FORMAT) + bytes(9999))
    assert "far too long" in fault


def test_zstd_that_starts_with_a_note():
    assert compression.unpack(b"\x50\x2a\x4d\x18\x04\0\0\0note" + zstd(b"<a/>")) == b"<a/>"


def test_a_large_archive_whose_start_cannot_be_unpacked_says_why(tmp_path):
    window_of_2_gib = b"\x28\xb5\x2f\xfd\x00\xa8"
    _, [fault] = scan_bytes(tmp_path, window_of_2_gib + NOISE)
    assert "zstd --long" in fault
    _, [fault] = scan_bytes(tmp_path, gzip.compress(b"")[:10] + b"\xff" + NOISE)
    assert "damaged" in fault


def test_a_zip_packed_with_zstd(tmp_path):
    log = CONTENTS[0]
    data = bytearray(zipped({"log": zstd(log)}, zipfile.ZIP_STORED))
    for method_at in (8, data.rindex(b"PK\x01\x02") + 10):
        struct.pack_into("<H", data, method_at, 93)
        struct.pack_into("<I", data, method_at + 6, zlib.crc32(log))
        struct.pack_into("<I", data, method_at + 14, len(log))
    assert scan_bytes(tmp_path, data) == ({"log": log}, [])


NAMES = {"a": b"", "牌譜/b": b"<b/>", f"{'c' * 90}/{'d' * 90}": b"<" * 512, "e": b"<" * 513}


@pytest.mark.parametrize("format", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_tars_of_python(tmp_path, format):
    assert scan_bytes(tmp_path, tarred(NAMES, format=format)) == (NAMES, [])


@pytest.mark.skipif(os.name == "nt" or not shutil.which("tar"), reason="needs tar and links")
@pytest.mark.parametrize("format", ["ustar", "posix", None])
def test_tars_of_the_tar_program(tmp_path, format):
    folder = save(tmp_path / "logs", NAMES)
    (folder / "link").symlink_to("e" if format == "ustar" else "e" * 200)
    command = ["tar", *([f"--format={format}"] if format else []), "-cf", "-", "-C", folder, "."]
    data = subprocess.run(command, capture_output=True, check=True).stdout
    assert scan_bytes(tmp_path, data) == (NAMES, [])


def test_a_word_at_the_place_of_the_tar_mark_does_not_make_a_tar(tmp_path):
    log = b"<" + b" " * 255 + b"mustard" + b" " * 999
    assert list(scan_bytes(tmp_path, log)[0].values()) == [log]


def damaged_copies(data, count):
    """Flipped bits, a third of them near the end, where a flip can look like a cut; and cuts."""
    chance = random.Random(len(data))
    for number in range(count):
        if number % 6 == 5:
            yield data[: chance.randrange(600, len(data))]
        else:
            copy = bytearray(data)
            at = chance.randrange(len(data) - 300 if number % 3 == 0 else 300, len(data))
            copy[at] ^= 1 << chance.randrange(8)
            yield copy


SHORT = {name: log[:3000] for name, log in FILES.items()}
CHECKSUMMED = {
    "tar.gz": tarred(SHORT, "gz"),
    "tar.bz2": tarred(SHORT, "bz2"),
    "tar.xz": tarred(SHORT, "xz"),
    "zip": zipped(SHORT),
    "zip with LZMA": zipped(SHORT, zipfile.ZIP_LZMA),
    "tar in a zip": zipped({"in": tarred(SHORT)}),
    "zip in a stored zip": zipped({"in": zipped(SHORT)}, zipfile.ZIP_STORED),
}


@pytest.mark.parametrize("name", CHECKSUMMED)
def test_damage_never_changes_a_log_and_never_loses_one_in_silence(tmp_path, name, either_size):
    told = 0
    for data in damaged_copies(CHECKSUMMED[name], 1500 if THOROUGH else 90):
        logs, faults = scan_bytes(tmp_path, data, either_size)
        logs = {source.removeprefix("in/"): log for source, log in logs.items()}
        assert logs.items() <= SHORT.items()
        assert faults or logs == SHORT
        told += bool(faults)
    assert told > 30


def test_no_flipped_bit_in_the_directory_of_a_zip_hides_a_member(tmp_path):
    files = {"a.": b"<a/>", "b": b"<b/>"}  # a dot is one bit from a slash
    whole = zipped(files)
    for at, bit in itertools.product(range(whole.index(b"PK\x01\x02"), len(whole)), range(8)):
        data = bytearray(whole)
        data[at] ^= 1 << bit
        logs, faults = scan_bytes(tmp_path, data, [as_workers_find])
        assert logs == files or (faults and logs.items() <= files.items()), (at, bit)


def test_a_cut_zip_is_not_taken_for_the_zip_inside_it(tmp_path):
    data = zipped({"first": b"<a/>", "in": ARCHIVES["zip"]}, zipfile.ZIP_STORED)
    logs, [fault] = scan_bytes(tmp_path, data[: data.rindex(b"PK\x01\x02")])
    assert list(logs) == ["first", *(f"in/{name}" for name in FILES)] and "cut off" in fault


def test_the_limit_on_a_log_holds_at_every_level(tmp_path):
    bomb = gzip.compress(b"<mjloggm>" + b" " * 2 * MAX_LOG_BYTES)
    data = zipped({"1": bomb, "b": tarred({"2": bomb, "c": zipped({"3": bomb})}, "gz")})
    logs, _ = scan_bytes(tmp_path, data)
    assert {name: len(log) for name, log in logs.items()} == dict.fromkeys(
        ["1", "b/2", "b/c/3"], MAX_LOG_BYTES + 1
    )


def wide(data):
    return zstd(zipped({str(number): data for number in range(300)}, zipfile.ZIP_STORED))


@pytest.mark.parametrize(
    "bomb",
    [
        lambda: wide(wide(wide(b""))),  # 27 million members
        lambda: zstd(zstd(tarred({"a": b""})[:512]) + zstd(bytes(1 << 20)) * 100_000),  # 100 GB
        lambda: zstd(zstd(b"PK\x03\x04") + zstd(bytes(1 << 20)) * 100_000),
        lambda: zstd(zstd(b'{"type":"start_game"}\n' * 1000) * 100_000),
    ],
)
def test_a_bomb_of_many_levels_is_given_up(tmp_path, monkeypatch, bomb):
    monkeypatch.setattr(allowance, "FREE_BYTES", 1 << 20)
    monkeypatch.setattr(allowance, "MAX_GROWTH", 20)
    logs, faults = scan_bytes(tmp_path, bomb())
    assert 0 < len(logs) + len(faults) < 2000
    assert all("more than its size allows" in fault for fault in faults)


def test_memory_does_not_grow_with_a_compressed_tar(tmp_path, monkeypatch):
    monkeypatch.setattr(containers, "KEPT_BYTES", 1 << 20)
    members = tarred({str(n): b"<" * (200 << 9) for n in range(10)})[: 10 * 201 * 512]
    save(tmp_path, {"a": gzip.compress(members, 1) * 60 + gzip.compress(bytes(1024))})
    tracemalloc.start()
    try:
        assert sum(1 for _ in Scanner().scan(resolve_inputs(tmp_path))) == 600 + 1
        assert tracemalloc.get_traced_memory()[1] < 6 << 20  # of 60 MB
    finally:
        tracemalloc.stop()
