"""One page of 200 positions from 200 games, and a review with and without its page."""

import etl
from benchmarks.timing import cpu_seconds, show

POSITIONS = 200


def run(logs, scratch):
    data = scratch / "viewing"
    etl.convert(logs, data, workers=1, overwrite=True, quiet=True)
    # Late turns, since their rounds are the longest.
    turns = etl.load(data, "turns", where={"turn": (12, None)}).sample(frac=1, random_state=0)
    rows = turns.drop_duplicates("game_id").head(POSITIONS)
    page, game = scratch / "page.html", {"game": rows["game_id"].iloc[0], "seat": 0}
    seconds = cpu_seconds(
        {
            "a review": lambda: etl.review(data, **game),
            "a review and its page": lambda: etl.review(data, **game, out=page),
            "the page of one row": lambda: etl.view(data, rows.iloc[0]).save(page),
            f"the page of {len(rows)} rows": lambda: etl.view(data, rows).save(page),
        }
    )
    for label, value in seconds.items():
        show(label, value, "s of CPU")
    show("its size", page.stat().st_size / 1e6, "MB")
