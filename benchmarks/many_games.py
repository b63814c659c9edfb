"""Any number of distinct, legal games from a few logs, and the archives that people keep them in.

    python -m benchmarks.many_games LOGS OUT --games 250000 --as tars

Swapping a dealt tile with that seat's first draw changes nothing after that draw. It is done in
every round, and never for the dealer, since no format but mjlog says which tile the dealer drew.
"""

import argparse
import io
import math
import re
import sqlite3
import tarfile
import zipfile
from contextlib import ExitStack, closing
from itertools import islice, pairwise
from pathlib import Path

from benchmarks.plain_replay import log_files, read_log
from etl.formats.ids import find_log_id
from etl.sources.compression import fast_zlib, zstd

CONTAINERS = ("folder", "zip", "tar", "database", "tars")
_TARS = 8
_DRAW = re.compile(rb"<([TUVW])(\d+)/>(?!<AGARI)")
_INTERRUPTION = re.compile(rb"<N |<AGARI|<RYUUKYOKU")


class Template:
    """A log, cut at the tile numbers that can be swapped."""

    def __init__(self, log):
        self._rounds = [_swappable(text) for text in re.split(rb"(?=<INIT )", log)]
        choices = (math.prod(len(dealt) for _, dealt in seats) for _, seats in self._rounds)
        self.variants = math.lcm(*choices)

    def variant(self, number):
        texts = []
        for pieces, seats in self._rounds:
            pieces, rest = list(pieces), number
            for draw, dealt in seats:
                rest, choice = divmod(rest, len(dealt))
                pieces[draw], pieces[dealt[choice]] = pieces[dealt[choice]], pieces[draw]
            texts += pieces
        return b"".join(texts)


def _swappable(text):
    """A round's pieces; and for each seat, which is its first draw and which it can swap with."""
    end = match.start() if (match := _INTERRUPTION.search(text)) else 0
    seats = []
    for draw in list(_DRAW.finditer(text[: end + len(b"<AGARI")]))[1:4]:
        hand = re.search(rb'hai%d="([\d,]+)"' % b"TUVW".index(draw[1]), text)
        if hand and not text.startswith(b"<" + draw[1], _DRAW.search(text).start()):
            tiles = re.compile(rb"\d+").finditer(text, *hand.span(1))
            by_kind = {int(tile[0]) // 4: tile.span() for tile in tiles}
            by_kind.pop(int(draw[2]) // 4, None)
            seats.append((draw.span(2), [draw.span(2), *by_kind.values()]))
    cuts = sorted({0, len(text), *(at for _, spans in seats for span in spans for at in span)})
    pieces = [text[start:end] for start, end in pairwise(cuts)]
    return pieces, [(cuts.index(d[0]), [cuts.index(s[0]) for s in spans]) for d, spans in seats]


def distinct_games(logs, games):
    """The name and the gzip bytes of each. One with a Tenhou id keeps its hour and its rules."""
    templates = [(find_log_id(path.name), Template(read_log(path))) for path in log_files(logs)]
    variants = (
        (log_id, template.variant(number))
        for number in range(games)
        for log_id, template in templates
        if number < template.variants
    )
    for serial, (log_id, log) in enumerate(islice(variants, games)):
        stem = f"{log_id.text[:-8] if log_id else 'game-'}{serial:08x}"
        yield f"{stem}.mjlog", fast_zlib.compress(log, 1, 31)


def pack(files, container, out, total):
    """Write `total` named files into the new folder `out`, as one of CONTAINERS."""
    out.mkdir(parents=True)
    if container == "folder":
        for name, data in files:
            (out / name).write_bytes(data)
    elif container == "zip":
        with zipfile.ZipFile(out / "logs.zip", "w") as archive:
            for name, data in files:
                archive.writestr(name, data)
    elif container == "database":
        with closing(sqlite3.connect(out / "logs.db")) as db, db:
            db.execute("CREATE TABLE logs (id PRIMARY KEY, log, is_processed, was_error)")
            db.executemany("INSERT INTO logs VALUES (?, ?, 1, 0)", files)
    elif container == "tar":
        _tar(files, (out / "logs.tar").open("wb"))
    else:
        files = iter(files)
        for year in range(_TARS):
            _tar(islice(files, -(-total // _TARS)), zstd.open(out / f"{year}.tar.zst", "wb"))


def _tar(files, file):
    with ExitStack() as stack:
        stack.enter_context(file)
        tar = stack.enter_context(tarfile.open(fileobj=file, mode="w|", format=tarfile.GNU_FORMAT))
        for name, data in files:
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
            tar.members.clear()


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.many_games")
    parser.add_argument("logs", type=Path, help="a folder of plain or gzip logs")
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--games", type=int, default=250_000)
    parser.add_argument("--as", dest="container", choices=CONTAINERS, default="tars")
    given = parser.parse_args()
    pack(distinct_games(given.logs, given.games), given.container, given.out, given.games)


if __name__ == "__main__":
    main()
