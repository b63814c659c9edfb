"""`mjlog-etl compile --all` leaves nothing to compile."""

import subprocess
import sys

from etl.cli import main

UNUSED = """
import importlib, pkgutil, etl
from etl.cli.rehearsals import CONVERTING, FEATURES, run_quietly
from etl.jit.compiler import Kernel

for rehearsal in (*CONVERTING, *FEATURES):
    run_quietly(rehearsal)
for found in pkgutil.walk_packages(etl.__path__, "etl."):
    if found.name not in ("etl.__main__", "etl.ml.env.aec", "etl.ml.data.pytorch"):
        for name, value in vars(importlib.import_module(found.name)).items():
            if isinstance(value, Kernel) and value._dispatcher is None:
                print(found.name, name)
"""


def test_the_rehearsals_call_every_kernel():
    done = subprocess.run([sys.executable, "-c", UNUSED], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr


def test_the_command_names_the_cache(capsys):
    assert main(["compile"]) == 0
    assert "The compiled code is in" in capsys.readouterr().out


def test_a_cache_that_cannot_be_written_is_an_error(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MJLOG_ETL_CACHE", str(tmp_path / "file"))
    assert main(["compile"]) == 2
    assert "cannot be written" in capsys.readouterr().err
