"""Converts logs, by default the samples, and prints a hash of each table; or of more: --uses."""

import hashlib
import sys
import tempfile
from pathlib import Path

import pandas as pd

import etl
from tests.paths import SAMPLE_LOGS

QUERY = """
    SELECT limit_name::TEXT AS size, count(*) AS wins FROM wins JOIN games USING (game_id)
    WHERE limit_name >= 'mangan'::limit_name AND has(hand, '5p') GROUP BY 1 ORDER BY 1
"""


def digest(logs, tables="default", with_uses=False):
    with tempfile.TemporaryDirectory() as folder:
        etl.convert(logs, Path(folder, "data"), tables=tables, quiet=True)
        dataset = etl.Dataset(Path(folder, "data"))
        frames = {table: dataset.load(table) for table in dataset.tables}
        if with_uses:
            frames |= {f"use: {name}": frame for name, frame in uses(dataset).items()}
            etl.analysis.report(dataset).save(Path(folder, "report.html"))
    return "".join(
        f"{name} {len(frame)} {hashlib.sha256(frame.to_csv().encode()).hexdigest()}\n"
        for name, frame in frames.items()
    )


def uses(dataset):
    of_parents = {"length": ("south", None), "won": True, "placement": [1, 2], "date": None}
    batch = next(etl.ml.batches(dataset, "all", num_players=4, batch_size=64, shuffle=False))
    return {
        "parents": dataset.load("turns", ["turn", "name", "result"], where=of_parents),
        "arrow": dataset.arrow("wins").to_table(["seat", "points"]).to_pandas(),
        "sql": dataset.sql(QUERY),
        "shanten": etl.analysis.shanten_by_turn(dataset).round(6),
        "placements": etl.analysis.placement_odds(dataset).round(6),
        "a batch": pd.DataFrame(batch["obs"].reshape(64, -1)),
    }


if __name__ == "__main__":
    given = [argument for argument in sys.argv[1:] if argument != "--uses"]
    print(digest(*given or [SAMPLE_LOGS], with_uses="--uses" in sys.argv), end="")
