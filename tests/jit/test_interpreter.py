import os
import subprocess
import sys

from tests.digest import digest
from tests.paths import ROOT, SAMPLE_LOGS, THOROUGH


def test_without_compiling_the_tables_are_the_same():
    logs = SAMPLE_LOGS if THOROUGH else min(SAMPLE_LOGS.glob("*.xml"), key=os.path.getsize)
    run = subprocess.run(
        [sys.executable, "-W", "error", "-m", "tests.digest", logs, "all"],
        cwd=ROOT,
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert (run.stderr, run.stdout) == ("", digest(logs, "all"))
