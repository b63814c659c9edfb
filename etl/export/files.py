"""One file per game."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from etl.errors import DatasetError, LogError, UsageError
from etl.export import mjai, mortal, shanten_csv, tenhou_json
from etl.export.games import best_copies
from etl.fs.paths import holds, input_guard, write_whole
from etl.sources.scan import Inputs, resolve_inputs
from etl.tables.played import GameTables


class ExportFormat(NamedTuple):
    suffix: str
    tables: Sequence[str]
    texts: Callable[[GameTables], Iterator[str]]


_FORMATS = {
    "mjai": ExportFormat(".jsonl", mjai.TABLES, mjai.texts),
    "mortal": ExportFormat(".json", mjai.TABLES, mjai.texts),
    "tenhou-json": ExportFormat(".json", tenhou_json.TABLES, tenhou_json.texts),
    "shanten-csv": ExportFormat(".csv", shanten_csv.TABLES, shanten_csv.texts),
}
_GAME_ID = re.compile(r"[\w-]+")


def export(
    format_: str,
    inputs: Inputs,
    out: Path,
    refusals: list[LogError],
    *,
    game_ids: Sequence[str] = (),
    players: int | None = None,
    compress: bool = False,
    overwrite: bool = False,
    left_out: Counter[str] | None = None,
    quiet: bool = True,
) -> Iterator[Path]:
    """Write the best copy of each game, and yield its path. A file appears whole or not at all.

    The format `mortal` is mjai as Mortal loads it. `left_out` counts what it cannot, by reason.
    Raises UsageError rather than replace an input or, unless `overwrite`, a file of other bytes.
    """
    (suffix, needed, texts), paths = _FORMATS[format_], resolve_inputs(inputs)
    protect = input_guard(paths)
    for tables in best_copies(paths, needed, game_ids, refusals, quiet):
        games = tables["games"].select(["game_id", "num_players"]).to_pylist()
        objections = mortal.objections(tables) if format_ == "mortal" else [None] * len(games)
        for game, text, objection in zip(games, texts(tables), objections, strict=True):
            if players not in (None, game["num_players"]):
                continue
            if objection:
                if left_out is not None:
                    left_out[objection] += 1
                continue
            if not _GAME_ID.fullmatch(game["game_id"]):
                raise DatasetError(f"{game['game_id']!r} is no game id; was the dataset edited?")
            path, data = (
                out / f"{game['game_id']}{suffix}{'.gz' if compress else ''}",
                text.encode(),
            )
            if differs := path.exists() and not holds(path, data, compress):
                protect(path)
                if not overwrite:
                    raise UsageError(f"{path} holds something else. --overwrite would replace it.")
            write_whole(path, data, compress, overwrite=differs)
            yield path
