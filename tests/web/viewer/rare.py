"""The real rounds that ask the most of the page, each as its game_id and round_index."""

import pandas as pd

_ROUND = ["game_id", "round_index"]


def crowded_rounds(dataset):
    """With the longest river, and the most kita, waits, kans, melds and yaku."""
    turns = dataset.load("turns", [*_ROUND, "turn", "kita", "waits_mask"])
    calls = dataset.load("calls")
    return _places(
        turns.nlargest(1, "turn"),
        turns.nlargest(1, "kita"),
        turns.loc[[turns["waits_mask"].map(int.bit_count).idxmax()]],
        _most(calls[calls["type"].isin(["ankan", "kakan", "daiminkan"])]),
        _most(calls[calls["type"].isin(["chi", "pon", "daiminkan"])]),
        _most(dataset.load("yaku")),
    )


def rare_rounds(dataset):
    """With the rarest wins and draws, and an open kan whose indicator is a useful tile."""
    endings = {"result": ["nagashi", "four_riichi", "four_kans", "triple_ron"]}
    wins = dataset.load("wins")
    keys = [*_ROUND, "event_index"]
    chosen = dataset.load("candidates", [*keys, "ukeire"], where={"chosen": True})
    turns = chosen.merge(dataset.load("turns", [*keys, "ukeire"]), on=keys)
    return _places(
        dataset.load("yaku", where={"yaku": "chankan"}).head(1),
        wins.nlargest(1, "yakuman"),
        wins[wins["pao_seat"].notna()].head(1),
        dataset.load("rounds").nlargest(1, ["num_winners", "honba"]),
        turns[turns["ukeire_x"] != turns["ukeire_y"]].iloc[[0]],
        dataset.load("rounds", where=endings).drop_duplicates("result"),
    )


def _most(rows):
    return rows.groupby([*_ROUND, "seat"], observed=True).size().nlargest(1).reset_index()


def _places(*tables):
    return pd.concat(tables)[_ROUND].drop_duplicates().to_dict("records")
