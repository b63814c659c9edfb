"""Write the stored datasets of the newest format: `python -m tests.datasets.make`."""

import io
import re
import shutil
import tarfile
from functools import cache
from pathlib import Path
from unittest import mock
from urllib.parse import quote

from etl.store.manifest import FORMAT_VERSION, FORMATS
from tests.logs import SAMPLES, convert, made_up_id, run_in_memory

DATASETS = Path(__file__).parent
_THREE, _FOUR = "fp-290b241a22facc58b7a9182a27518663", "fp-c5192c4c1ebbdd9866ef782ad29fcf9f"


@cache
def stored_logs():
    entries, _ = run_in_memory(SAMPLES)
    logs = {entry.game.fingerprint: log for entry, log in zip(entries, SAMPLES, strict=True)}
    return logs[_THREE], logs[_FOUR]


def stored_members():
    three, four = stored_logs()
    for seat, name in enumerate(["=1+1", "NA"]):
        four = re.sub(f'n{seat}="[^"]*"', f'n{seat}="{quote(name)}"', four)
    return {"three.xml": three, f"{made_up_id()}.xml": four, "cut.xml": four[:6000]}


def convert_the_stored_logs(out, **options):
    """They come as a tar on standard input, as they did for the older datasets."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as tar:
        for name, log in stored_members().items():
            member = tarfile.TarInfo(name)
            member.size = len(log.encode())
            tar.addfile(member, io.BytesIO(log.encode()))
    with mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stream.getvalue()))):
        assert convert("-", out, **options) == {"converted": 2, "refused": 1}
    return out


if __name__ == "__main__":
    for format_ in FORMATS:
        folder = DATASETS / f"v{FORMAT_VERSION}-{format_}"
        shutil.rmtree(folder, ignore_errors=True)
        convert_the_stored_logs(folder, format=format_, tables="all")
        (folder / "_lock").unlink()
