"""Every container gives the tables of the plain folder, and damage loses as little as it can."""

import bz2
import gzip
import io
import lzma
import os
import random
import subprocess
import sys
import tarfile
from itertools import islice

import pytest

import etl
from etl.pipeline import shard
from etl.pipeline.convert import run_conversion
from etl.pipeline.opening import open_log
from etl.pipeline.options import make_options
from etl.sources import allowance
from etl.sources.log import SMALL_BYTES
from tests.logs import FOUR, SAMPLES, assert_same_contents, convert, made_up_id, write_logs
from tests.paths import THOROUGH
from tests.sources.packing import (
    ALL,
    ARCHIVES,
    DATABASES,
    FILES,
    GZIPPED,
    LOGS,
    save,
    tarred,
    zipped,
    zstd,
)

FOLDERS = {
    "nested, with Japanese names": GZIPPED,
    "bz2": {f"{log_id}.bz2": bz2.compress(log) for log_id, log in LOGS.items()},
    "xz": {f"{log_id}.xz": lzma.compress(log) for log_id, log in LOGS.items()},
    "zstd": {f"{log_id}.zst": zstd(log) for log_id, log in LOGS.items()},
    "three deep": {"a": tarred({"b": zipped({"c": DATABASES["houou-logs"]})}, "gz")},
    "misleading extensions": {f"{log_id}.zip": log for log_id, log in LOGS.items()},
    **{name: {"archive": data} for name, data in (ARCHIVES | DATABASES).items()},
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    assert convert(save(folder / "logs", FILES), folder / "data") == ALL
    return folder / "data"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "data"


@pytest.mark.parametrize("name", FOLDERS)
def test_a_container_gives_the_tables_of_the_plain_folder(name, plain, tmp_path, out):
    logs = save(tmp_path / "my logs [1]", FOLDERS[name])
    before = {path: path.read_bytes() for path in logs.rglob("*") if path.is_file()}
    assert convert(logs, out) == ALL
    assert_same_contents(out, plain, without=["source"])
    assert convert(logs, out) == {"already_done": len(LOGS)}
    assert before == {path: path.read_bytes() for path in logs.rglob("*") if path.is_file()}


PADDING = {"padding.png": random.Random(0).randbytes(SMALL_BYTES)}
"""It makes an archive large enough to be listed by a job of its own."""


def test_workers_share_large_archives_and_give_the_same_parts_as_one(tmp_path, monkeypatch):
    monkeypatch.setattr("etl.pipeline.batching.SHARD_LOGS", 4)
    files = iter((f"{made_up_id(number)}.xml", log.encode()) for number, log in enumerate(SAMPLES))
    packers = zipped, tarred, lambda files: zstd(tarred(files)), lambda files: tarred(files, "gz")
    archives = {
        f"{n}.bin": pack(dict(islice(files, 5)) | PADDING) for n, pack in enumerate(packers)
    }
    logs = save(tmp_path / "logs", archives | {"1.txt": b"notes"} | dict(files))
    for workers in (1, 2):
        out = tmp_path / str(workers)
        assert convert(logs, out, workers=workers) == {"converted": 24, "ignored": 5}
        assert not (out / "_staging").exists()
    one, two = (sorted((tmp_path / name).glob("*/part-*")) for name in "12")
    assert [path.read_bytes() for path in one] == [path.read_bytes() for path in two]
    assert len(list((out / "turns").iterdir())) > 5


def test_a_changed_archive_has_only_its_new_logs_read(tmp_path, out, monkeypatch):
    (new, log), *old = FILES.items()
    logs = save(tmp_path / "logs", {"a": tarred(dict(old) | PADDING, "gz")})
    convert(logs, out)
    read = []
    monkeypatch.setattr(shard, "open_log", lambda log: read.append(log.source) or open_log(log))
    save(logs, {"a": tarred({new: log} | dict(old) | PADDING, "gz")})
    assert convert(logs, out) == {"already_done": 5, "converted": 1, "ignored": 1}
    assert read == [f"logs/a/{new}"]


@pytest.mark.parametrize("padding", [{}, PADDING], ids=["small", "large"])
def test_what_has_left_an_archive_is_no_longer_counted_or_refused(padding, tmp_path, out):
    first, second, *others = ({name: log} for name, log in FILES.items())
    kept = first | padding | {"inner": tarred(others[0] | {"stays.mjlog": b"<"})}
    logs = save(tmp_path / "logs", {"a": tarred(kept | second | {"goes.mjlog": b"<"})})
    assert convert(logs, out)["refused"] == 2
    save(logs, {"a": tarred(kept)})
    expected = {"already_done": 2, "refused": 1} | ({"ignored": 1} if padding else {})
    assert convert(logs, out) == convert(logs, out) == expected
    assert etl.load(out, "errors")["source"].tolist() == ["logs/a/inner/stays.mjlog"]
    assert len(etl.load(out, "games")) == 3


def test_the_expected_count_ends_as_the_real_one(tmp_path, out):
    inner = {"b": zipped(FILES | PADDING), "d": b"<"}
    logs = save(tmp_path / "logs", {"a": tarred(inner), "e": FOUR.encode()})
    summary = run_conversion(logs, out, make_options({"workers": 1}))
    assert summary._expected == sum(summary.counts.values()) == len(FILES) + 3


def test_a_log_is_not_counted_for_an_archive_whose_name_starts_like_its_own(tmp_path, out):
    files = {"part1": tarred(dict(islice(FILES.items(), 2))), "part10": SAMPLES[0].encode()}
    logs = save(tmp_path / "logs", files)
    assert convert(logs, out) == {"converted": 3}
    assert convert(logs, out) == {"already_done": 3}


def test_an_archive_on_standard_input(plain, out):
    command = [sys.executable, "-m", "etl", "convert", "-", "-o", out]
    subprocess.run(command, input=ARCHIVES["tar.gz of gzip"], check=True)
    assert_same_contents(out, plain, without=["source"])


def test_a_log_on_standard_input(out, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(FOUR.encode()))))
    assert convert("-", out) == {"converted": 1}
    assert etl.load(out, "games")["source"].tolist() == ["<stdin>"]


def test_a_pattern(plain, tmp_path, out):
    save(tmp_path, GZIPPED | {"other.xml": SAMPLES[0].encode()})
    assert convert(f"{tmp_path}/**/*.mjlog", out) == ALL
    assert_same_contents(out, plain, without=["source"])


def test_other_files_are_ignored_unless_they_are_meant_as_logs(tmp_path, out):
    others = {"README": b"Logs start with <mjloggm>.", "a.png": b"\x89PNG\r\n", "empty": b""}
    others[f"__MACOSX/._{made_up_id()}.mjlog"] = b"\x00\x05\x16\x07\x00\x02"
    meant = {"a.mjlog": b"<html>503</html>", made_up_id(77): b""}
    logs = save(tmp_path / "logs", FILES | others | meant)
    assert convert(logs, out) == ALL | {"ignored": 4, "refused": 2}
    assert etl.load(out, "errors")["code"].tolist() == ["not_mjlog"] * 2
    assert convert(logs / "README", out) == {"refused": 1}


@pytest.mark.skipif(os.name == "nt", reason="Windows has neither")
def test_a_loop_of_links_and_a_pipe_do_not_hang(tmp_path, out):
    logs = write_logs(tmp_path / "logs", [FOUR])
    (logs / "loop").symlink_to(logs)
    os.mkfifo(logs / "pipe")
    assert convert(logs, out) == {"converted": 1, "ignored": 1}


def refusals(out):
    return etl.load(out, "errors")[["code", "source", "message"]].values.tolist()


def test_a_damaged_zip_member_loses_only_itself(tmp_path, out):
    data, name = bytearray(ARCHIVES["zip"]), list(FILES)[2]
    data[data.index(name.encode()) + 500] ^= 0xFF
    assert convert(save(tmp_path / "logs", {"a.zip": data}), out) == {"converted": 5, "refused": 1}
    [[code, source, _]] = refusals(out)
    assert code == "unreadable" and source.endswith(f"a.zip/{name}")


def test_a_cut_zip_keeps_its_whole_members(tmp_path, out):
    data = ARCHIVES["zip"][: ARCHIVES["zip"].index(list(FILES)[4].encode()) + 500]
    assert convert(save(tmp_path / "logs", {"a.zip": data}), out) == {"converted": 4, "refused": 2}
    assert "directory is damaged or cut off" in refusals(out)[-1][2]


@pytest.mark.parametrize("name", ["tar", "tar.gz of gzip", "tar.xz"])
def test_a_cut_tar_keeps_what_comes_before_and_is_finished_later(name, plain, tmp_path, out):
    logs = save(tmp_path / "logs", {"a": ARCHIVES[name][: len(ARCHIVES[name]) * 2 // 3]})
    counts = convert(logs, out)
    assert 2 <= counts["converted"] < 6 and counts["refused"] == 1
    assert f"after {counts['converted']} files" in refusals(out)[0][2]
    assert "refused" not in convert(save(logs, {"a": ARCHIVES[name]}), out)
    assert_same_contents(out, plain, without=["source"])


BOMB = b'<mjloggm ver="2.3">' + b" " * 20_000_000


@pytest.mark.parametrize(
    "pack",
    [gzip.compress, bz2.compress, zstd, lambda data: lzma.compress(data, preset=0)]
    + [lambda data, method=method: zipped({"a": data}, method) for method in (8, 12)]
    + [lambda data: tarred({"a": data}, "gz")],
)
def test_a_bomb_is_refused(pack, tmp_path, out):
    logs = save(tmp_path / "logs", {"bomb": pack(BOMB)})
    assert convert(logs, out) == {"refused": 1}
    assert refusals(out)[0][0] == "too_large"


def zeros_and_then_logs(megabytes):
    header = tarfile.TarInfo("bomb.mjlog")
    header.size = megabytes << 20
    return zstd(header.tobuf()) + zstd(bytes(1 << 20)) * megabytes + zstd(ARCHIVES["tar"])


@pytest.mark.parametrize(
    "archive",
    [
        lambda: zeros_and_then_logs(100),
        lambda: tarred({"bomb.mjlog": zstd(b"[") + zstd(b" " * (1 << 20)) * 900} | FILES),
        lambda: tarred({"bomb.mjlog": zstd(b"PK\3\4") + zstd(bytes(1 << 20)) * 9000} | FILES, "gz"),
        lambda: zipped({"bomb.mjlog": zstd(b"PK\3\4") + zstd(bytes(1 << 20)) * 9000} | FILES),
    ],
)
def test_a_bomb_as_the_first_member_loses_only_itself(archive, tmp_path, out, monkeypatch):
    monkeypatch.setattr(allowance, "FREE_BYTES", 1 << 20)
    monkeypatch.setattr(allowance, "MAX_GROWTH", 200)
    logs = save(tmp_path / "logs", {"a": archive()})
    assert convert(logs, out) == ALL | {"refused": 1}
    assert [row[:2] for row in refusals(out)] == [["too_large", "logs/a/bomb.mjlog"]]
    assert convert(logs, out) == {"already_done": len(LOGS), "refused": 1}


@pytest.mark.parametrize("name", ["tar", "tar.gz of gzip", "zip", "zip of gzip", "tar.zst"])
def test_every_log_of_a_damaged_archive_ends_in_one_count(name, tmp_path):
    """Those that could not be reached are covered by a row about the archive itself."""
    chance = random.Random(name)
    for attempt in range(60 if THOROUGH else 4):
        data = bytearray(ARCHIVES[name])
        at = chance.randrange(600, len(data))
        data[at:] = b"" if attempt % 2 else bytes([data[at] ^ 0x55]) + data[at + 1 :]
        logs, out = save(tmp_path / f"{attempt}/logs", {"a": data}), tmp_path / f"{attempt}/data"
        counts = convert(logs, out, tables="games")
        games, errors = (etl.load(out, table)["source"].tolist() for table in ("games", "errors"))
        assert (len(games), len(errors)) == (counts.get("converted", 0), counts.get("refused", 0))
        assert sum(counts.values()) == len({*games, *errors})
        assert "logs/a" in errors or sum(counts.values()) == len(LOGS)
        assert sum(convert(logs, out).values()) == sum(counts.values())


def test_a_fourth_level_is_refused_and_not_lost(tmp_path, out):
    data = zipped({"b": tarred({"c": zipped({"d": ARCHIVES["zip"], "log": FOUR})})})
    assert convert(save(tmp_path / "logs", {"a": data}), out) == {"converted": 1, "refused": 1}
    [[code, source, message]] = refusals(out)
    assert code == "unreadable" and source.endswith("a/b/c/d") and "inside 3 others" in message


def test_an_inner_archive_that_could_not_be_copied_is_tried_again(tmp_path, out, monkeypatch):
    logs = save(tmp_path / "logs", {"a": tarred({"db": DATABASES["houou-logs"]})})
    with monkeypatch.context() as patch:
        patch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
        assert convert(logs, out) == {"refused": 1}
    assert convert(logs, out) == ALL


def test_a_tar_with_a_flipped_bit_stores_nothing_until_a_good_copy_comes(plain, tmp_path, out):
    data = bytearray(gzip.compress(tarred(FILES), compresslevel=0))
    data[data.index(b' dan="') + 6] ^= 1  # still a log, with another rank
    logs = save(tmp_path / "logs", {"a.tar.gz": data})
    assert convert(logs, out) == {"refused": 1}
    assert "none was used" in refusals(out)[0][2]
    assert convert(save(logs, {"a.tar.gz": tarred(FILES, "gz")}), out) == ALL
    assert_same_contents(out, plain, without=["source"])


@pytest.mark.skipif(os.name == "nt", reason="links need privileges there")
def test_a_link_to_itself_is_skipped(tmp_path, out):
    logs = save(tmp_path / "logs", FILES)
    (logs / "self").symlink_to("self")
    assert convert(logs, out) == ALL
    assert convert(f"{logs}/*", out) == {"already_done": len(LOGS)}
