"""Answers four questions about the datasets that it is given, with each of four readers.

It stands for someone who lacks this package, so it reads tables with the card's own examples.
"""

import json
import os
import re
import sys
from pathlib import Path

sys.modules["etl"] = None  # importing it now fails


def pandas_answers(games, turns, wins):
    riichis = turns[turns.riichi_declared]
    return [
        (turns.split == "test").sum(),
        (games.year == 2020).sum(),
        riichis.waits.str.contains("1m").sum(),
        (wins.fu * 2 ** (wins.han + 2)).sum(),
    ]


def polars_answers(games, turns, wins):
    from polars import col

    return [
        len(turns.filter(col("split") == "test")),
        len(games.filter(col("year") == 2020)),
        len(turns.filter(col("riichi_declared") & col("waits").str.contains("1m"))),
        wins.select((col("fu") * 2 ** (col("han") + 2)).sum()).item(),
    ]


def duckdb_answers(games, turns, wins):
    results = [
        turns.filter("split = 'test'").count("*"),
        games.filter("year = 2020").count("*"),
        turns.filter("riichi_declared AND waits LIKE '%1m%'").count("*"),
        wins.aggregate("sum(fu * 2 ** (han + 2))"),
    ]
    return [result.fetchall()[0][0] for result in results]


def datasets_answers(games, turns, wins):
    import datasets

    assert datasets.load_dataset(os.getcwd())["full"].column_names == games.column_names
    games, turns, wins = games[:], turns[:], wins[:]
    riichis = zip(turns["riichi_declared"], turns["waits"], strict=True)
    values = zip(wins["fu"], wins["han"], strict=True)
    return [
        turns["split"].count("test"),
        games["year"].count(2020),
        sum(declared and "1m" in waits for declared, waits in riichis),
        sum(fu * 2 ** (han + 2) for fu, han in values if han is not None),
    ]


ANSWERS = {
    "pandas": pandas_answers,
    "polars": polars_answers,
    "duckdb": duckdb_answers,
    "datasets": datasets_answers,
}


def read(example, table):
    names = {}
    exec(example.replace("turns", table), names)
    return names[table]


def answers_in(folder):
    os.chdir(folder)
    card, answers = Path("README.md").read_text("utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", card, re.S):
        reader = example.split("\n")[0].split()[-1]
        tables = (read(example, table) for table in ("games", "turns", "wins"))
        answers[reader] = list(map(int, ANSWERS[reader](*tables)))
    return answers


if __name__ == "__main__":
    print(json.dumps([answers_in(folder) for folder in sys.argv[1:]]))
