"""One file per game."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from etl.errors import DatasetError, LogError
from etl.export import mjai, shanten_csv
from etl.fs.paths import write_whole
from etl.pipeline.read import batches_of
from etl.sources.scan import Inputs

_FORMATS = {
    "mjai": (".jsonl", mjai.TABLES, mjai.texts),
    "mortal": (".json", mjai.TABLES, mjai.texts),
    "shanten-csv": (".csv", shanten_csv.TABLES, shanten_csv.texts),
}
_GAME_ID = re.compile(r"[\w-]+")


def export(
    format_: str,
    inputs: Inputs,
    out: Path,
    refusals: list[LogError],
    players: int | None = None,
    compress: bool = False,
    left_out: Counter[str] | None = None,
) -> Iterator[Path]:
    """Write each game, and yield its path. A file appears whole or not at all.

    The format `mortal` is mjai as Mortal loads it. `left_out` counts what it cannot, by reason.
    """
    suffix, needed, texts = _FORMATS[format_]
    for tables in batches_of(inputs, needed, refusals):
        games = (
            tables["games"].select(["game_id", "num_players", "red_fives", "complete"]).to_pylist()
        )
        for game, text in zip(games, texts(tables), strict=True):
            if players not in (None, game["num_players"]):
                continue
            if format_ == "mortal" and (reason := _unfit_for_mortal(game)):
                if left_out is not None:
                    left_out[reason] += 1
                continue
            if not _GAME_ID.fullmatch(game["game_id"]):
                raise DatasetError(f"{game['game_id']!r} is no game id; was the dataset edited?")
            path = out / f"{game['game_id']}{suffix}{'.gz' if compress else ''}"
            write_whole(path, text.encode(), compress, overwrite=True)
            yield path


def _unfit_for_mortal(game: dict[str, Any]) -> str | None:
    if game["num_players"] != 4:
        return "of three players"
    if not game["red_fives"]:
        return "without red fives"
    return None if game["complete"] else "unfinished"  # it takes the last round for the result
