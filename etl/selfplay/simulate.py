"""`etl.simulate`: a folder of self-play games."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from numbers import Integral
from pathlib import Path

from tqdm import trange

from etl.errors import EtlError, UsageError, whole_number
from etl.fs.paths import user_path, write_whole
from etl.jit import compiler
from etl.mahjong.rules import checked_rule_bits
from etl.players.styles import style_fields
from etl.selfplay.game import play_game


def simulate(
    out: str | os.PathLike[str],
    games: int,
    *,
    players: int = 4,
    length: str = "south",
    seed: int = 0,
    styles: str | Sequence[str] = "balanced",
    compress: bool = False,
    quiet: bool = False,
) -> list[Path]:
    """Write `games` games between CPU players into the folder `out`, and return their paths.

    players: 3 or 4.
    length: `east` or `south`.
    seed: it decides the walls. The same arguments give the same logs.
    styles: the CPU players, such as `expert`, `fast`, or with a strength `fast:weak`. They fill
        the seats in turn, starting one further on in each game.
    compress: write gzip.
    quiet: show no progress bar.

    Raises `UsageError` for a bad argument, or if a file of the same name holds another game, and
    `EtlError` if a file cannot be written.
    """
    listed = styles if isinstance(styles, list | tuple) else str(styles).split(",")
    names = [str(name).strip() for name in listed]
    for name in names or [""]:
        style_fields(name)
    rule_bits = checked_rule_bits(players, length)
    games = whole_number("games", games, 1)
    if not isinstance(seed, Integral):
        raise UsageError(f"seed must be a whole number, not {seed!r}.")
    folder, paths = user_path(out), []
    with compiler.silence() if quiet else nullcontext():
        for index in trange(games, unit="game", disable=quiet, delay=0.5, leave=False):
            stem = f"selfplay-{players}p-{length}-seed{seed}-{index:06}"
            seats = [names[(index + seat) % len(names)] for seat in range(players)]
            paths.append(folder / f"{stem}.{'mjlog' if compress else 'xml'}")
            _save(paths[-1], play_game(rule_bits, seats, stem.encode()), compress)
    return paths


def _save(path: Path, log: bytes, compress: bool) -> None:
    try:
        write_whole(path, log, compress)
    except OSError as error:
        raise EtlError(f"Cannot write {path}: {error.strerror}.") from None
