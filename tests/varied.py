"""The sample games dressed up with rooms, dates and awkward names, in datasets of several parts."""

import json
import re
from urllib.parse import quote

import etl
from benchmarks.plain_replay import read_log
from etl.cli import main
from etl.mahjong.rules import AGAINST_HUMANS, JOUKYUU, TOKUJOU
from tests.paths import SAMPLE_LOGS

SCRIPT = "<script>alert(1)</script>"
NAMES = [SCRIPT, "NA", "null", "007", "=1+1", 'a,"b"', "NoName", "NoName", "$東風$", "'_x"]
_ROOM_BITS = [0, AGAINST_HUMANS | TOKUJOU, AGAINST_HUMANS | TOKUJOU | JOUKYUU]


def write_varied_logs(folder):
    """Three folders: games with no id or room, tokujou in January, and houou in February."""
    for index, path in enumerate(sorted(SAMPLE_LOGS.glob("selfplay-*"))):
        text, kind = read_log(path).decode(), index % 3
        bits = int(re.search(r'<GO type="(\d+)"', text)[1]) | _ROOM_BITS[kind]
        text = re.sub(r'<GO type="\d+"', f'<GO type="{bits}"', text)
        for seat in range(4):
            name = quote(NAMES[(index + seat) % len(NAMES)], safe="")
            text = re.sub(f' n{seat}="[^"]+"', f' n{seat}="{name}"', text)
        made_up_id = f"2031{kind:02}{index + 1:02}12gm-{bits:04x}-0000-{index:08x}"
        target = folder / str(kind) / f"{made_up_id if kind else index}.xml"
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text)
    return folder


def bare_mjai(log, scratch):
    """An mjlog as mjai that names neither its site nor its length."""
    (scratch / "bare.xml").write_text(log)
    assert main(["export", "mjai", str(scratch / "bare.xml"), "-o", str(scratch / "bare")]) == 0
    [path] = (scratch / "bare").iterdir()
    start, _, rest = path.read_text().partition("\n")
    return json.dumps({"type": "start_game", "names": json.loads(start)["names"]}) + "\n" + rest


def convert_in_parts(logs, out, format="parquet"):
    """The last folder first, so that the parts are not in the order of their ids."""
    for folder in sorted(logs.iterdir(), reverse=True):
        counts = etl.convert(folder, out, format=format, tables="all", workers=1, quiet=True)
        assert counts["converted"] == 8
    return etl.Dataset(out)
