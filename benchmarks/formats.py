"""CPU time per game for Tenhou's JSON and for mjai, on one core, against jansou's parsers."""

import json
from itertools import islice

from jansou.io.mjai import parse_mjai
from jansou.io.mjlog import parse_mjlog
from jansou.io.tenhou_json import dump_tenhou_json, parse_tenhou_json

import etl
from benchmarks.conversion import converter
from benchmarks.plain_replay import log_files, read_log
from benchmarks.timing import cpu_seconds, show, show_target
from etl.export.files import export
from etl.formats.mjai.write import dumps

SHARD = 1000
PARSED = 150  # jansou gets about so many of the files, and its time is scaled by their bytes
PARSERS = {"mjai": (parse_mjai, 8), "tenhou-json": (parse_tenhou_json, 2.5)}


def run(logs, scratch):
    write_copies(logs, scratch)
    real = {name: logs.parent / "other_logs" / name / "Xerxes-2+janpo" for name in PARSERS}
    if real["mjai"].is_dir():
        real["mjai"] = write_variants(real["mjai"], make(scratch / "variants"))
    for name, (parse, target) in PARSERS.items():
        for label, folder in (("made from mjlog", scratch / name), ("real", real[name])):
            if folder.is_dir():
                compare(f"{name}, {label}", folder, parse, target, scratch / "data")


def write_variants(real, folder):
    """A shard's worth of distinct games. With a few dozen, making the dataset is half the time."""
    files = sorted(real.iterdir())
    for path in files:
        for number, text in enumerate(islice(variants(path.read_bytes()), SHARD // len(files))):
            (folder / f"{path.stem[:-2]}{number:02x}{path.suffix}").write_bytes(text)
    return folder


def variants(text):
    """The same bytes, but that a tile of one deal has changed places with the seat's first draw."""
    lines = text.split(b"\n")
    for at in (at for at, line in enumerate(lines) if b"start_kyoku" in line):
        start, draw, discard = (json.loads(lines[at + n] or b"{}") for n in (0, 3, 4))
        if draw.get("type") == "tsumo" and discard.get("tsumogiri") is False:
            hand = start["tehais"][draw["actor"]]
            for tile in sorted({*hand} - {draw["pai"], discard["pai"]}):
                swapped = [*hand, draw["pai"]]
                swapped.remove(tile)
                deal = start | {"tehais": [swapped if h is hand else h for h in start["tehais"]]}
                changed = lines.copy()
                changed[at], changed[at + 3] = (
                    dumps(e).encode() for e in (deal, draw | {"pai": tile})
                )
                yield b"\n".join(changed)


def write_copies(logs, scratch):
    """Four-player games, since jansou's JSON parser takes no others."""
    files = [path for path in log_files(logs) if b'<GO type="169"' in read_log(path)][-SHARD:]
    list(export("mjai", files, make(scratch / "mjai"), []))
    for path in files[-300:]:
        text = json.dumps(dump_tenhou_json(parse_mjlog(read_log(path))), ensure_ascii=False)
        (make(scratch / "tenhou-json") / f"{path.stem}.json").write_text(text, "utf-8")


def make(folder):
    folder.mkdir(exist_ok=True)
    return folder


def compare(label, folder, parse, target, out):
    files, convert = sorted(folder.iterdir()), converter(folder, out)
    some = files[:: len(files) // PARSED + 1]
    convert()  # warm
    print(f"  {label}: {len(files)} files, {len(etl.load(out, 'games'))} games converted")
    jansou, ours = cpu_seconds(
        {"jansou": lambda: [parse(path.read_bytes()) and None for path in some], "ours": convert}
    ).values()
    jansou *= size_of(files) / size_of(some)
    show("jansou, parsing alone", jansou / len(files) * 1e3, "ms a game")
    show("mjlog-etl, the whole conversion to Parquet", ours / len(files) * 1e3, "ms a game")
    show_target("mjlog-etl is faster by", jansou / ours, at_least=target)


def size_of(files):
    return sum(path.stat().st_size for path in files)
