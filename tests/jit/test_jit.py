"""Kernels give the same answers however they are built, and the cache never gives a wrong one."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest

from etl.jit import cache, toolchain
from etl.jit.code_hash import code_hash
from etl.jit.records import Record, boxed, new, new_array

KERNEL = """
from etl.jit.compiler import kernel
from library import helper

@kernel
def answer(number):
    return helper.scaled(number) + 1
"""
HELPER = """
from etl.jit.compiler import compiled

FACTOR = 2

@compiled
def scaled(number):
    return FACTOR * number
"""
RUN = "from library.main import answer; print(answer(10))"
EDIT = f"open('library/helper.py', 'w').write({HELPER.replace('= 2', '= 30')!r})"
# Root may write anywhere, so permissions would show nothing.
READ_ONLY = """
import os, sys
def refuse(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    writes = writes or event in ("os.mkdir", "os.utime")
    if writes and os.environ["MJLOG_ETL_CACHE"] in str(arguments[0]):
        raise PermissionError(13, "Read-only")
sys.addaudithook(refuse)
"""
SAY_IF_COMPILED = """
from numba.core import event
with event.install_recorder("numba:compile") as compiles:
    exec({!r})
print("compiled" if compiles.buffer else "reused")
"""


@pytest.fixture(params=["linker", "fallback"])
def run(request, tmp_path, monkeypatch):
    """Runs a script in a new process beside a small library, and returns the words it printed."""
    (tmp_path / "library").mkdir()
    (tmp_path / "library/main.py").write_text(KERNEL)
    (tmp_path / "library/helper.py").write_text(HELPER)
    monkeypatch.setenv("MJLOG_ETL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MJLOG_ETL_LINKER", "1" if request.param == "linker" else "0")

    def run(script=RUN):
        command = [sys.executable, "-c", SAY_IF_COMPILED.format(script)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.split() + ["announced"] * ("compiling" in done.stderr)

    return run


def test_a_cache_is_used_even_if_read_only_and_mended_if_cut(run, tmp_path):
    assert run() == ["21", "compiled", "announced"]
    assert run(READ_ONLY + RUN) == ["21", "reused"]
    for path in filter(os.path.isfile, (tmp_path / "cache").rglob("*")):
        os.truncate(path, path.stat().st_size // 2)
    assert run()[:2] == ["21", "compiled"]
    assert run() == ["21", "reused"]


def test_a_source_edited_after_its_import_leaves_no_stale_code(run):
    assert run(f"import library.main; {EDIT}; {RUN}")[0] == "21"
    assert run()[0] == "301"


def hash_of(source):
    names = {"np": np}
    exec(source, names)
    return code_hash(names["outer"])


SOURCE = """
TABLE, SIZES = np.array([1, 2]), (3, 4)
def inner(a, b=5):
    "Words."
    return TABLE[a] + SIZES[b] + a.field + 6
def outer(a):
    return inner(a)  # remark
"""


@pytest.mark.parametrize("edit", ["2]>7]", "4)>7)", "=5>=7", "+ 6>+ 7", "+ 6>- 6", "field>other"])
def test_whatever_a_kernel_reaches_is_in_its_key(edit):
    assert hash_of(SOURCE.replace(*edit.split(">"))) != hash_of(SOURCE)


@pytest.mark.parametrize("edit", ["Words>Others", "remark>note", "def outer>\n\ndef outer"])
def test_prose_is_not_in_its_key(edit):
    assert hash_of(SOURCE.replace(*edit.split(">"))) == hash_of(SOURCE)


def test_one_flipped_bit_makes_a_cached_file_count_as_missing(tmp_path):
    cache.save(path := tmp_path / "a.code", b"machine code")
    assert cache.load(path) == b"machine code"
    path.write_bytes(path.read_bytes().replace(b"code", b"coee"))
    assert cache.load(path) is None


def test_only_our_entries_that_are_long_unused_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv("MJLOG_ETL_CACHE", str(tmp_path))
    old, used, foreign = (cache.cache_folder(name) for name in ("old", "used", "foreign"))
    (old / "a.code").touch()
    (foreign / "thesis.tex").touch()
    (tmp_path / "photos").mkdir()
    for folder in tmp_path.iterdir():
        os.utime(folder, (time.time() - 40 * 24 * 3600,) * 2)
    cache.cache_folder("used")
    cache._prune.cache_clear()
    fresh = cache.cache_folder("fresh")
    assert set(tmp_path.iterdir()) == {used, foreign, fresh, tmp_path / "photos"}


@pytest.mark.parametrize(("version", "builder"), [("0.61.2", "linker"), ("0.99.0", "fallback")])
def test_the_linker_is_for_tested_versions_only(version, builder, monkeypatch):
    monkeypatch.delenv("MJLOG_ETL_LINKER", raising=False)
    monkeypatch.setattr(toolchain, "numba_version", lambda: version)
    assert toolchain.builder_name.__wrapped__() == builder


class Inner(Record):
    value: int


class Outer(Record):
    first: int
    inner: Inner


@pytest.mark.parametrize("part", [new_array(Outer, 5)[3], new(Outer).inner])
def test_a_record_inside_something_cannot_be_boxed(part):
    with pytest.raises(TypeError, match="part of something"):
        boxed(part)


def test_kernels_share_their_functions_across_processes(run, tmp_path, monkeypatch):
    monkeypatch.setenv("MJLOG_ETL_LINKER", "1")
    (tmp_path / "library/other.py").write_text(KERNEL.replace("+ 1", "+ 2"))
    assert run()[0] == "21"
    never = "from etl.jit import units; units._compile = None; "
    assert run(never + RUN.replace("main", "other"))[:2] == ["22", "compiled"]
