"""What Mortal's loader cannot take. One such game stops it."""

from collections.abc import Iterator

import numpy as np

from etl.engine.move_rules import barred_after_chi
from etl.mahjong.bits import has
from etl.mahjong.events import CHI, PON
from etl.mahjong.melds import meld_kind
from etl.mahjong.rules import length_of
from etl.mahjong.tiles import kind_of
from etl.tables.played import GameTables, Played


def objections(tables: GameTables) -> Iterator[str | None]:
    """For each game, why it is left out."""
    with_kuikae = _games_with_kuikae(tables.played)
    for index, game in enumerate(tables["games"].to_pylist()):
        length = length_of(game["rule_bits"])
        faults = {
            "of three players": game["num_players"] != 4,
            "without red fives": not game["red_fives"],
            "unfinished": not game["complete"],  # it takes the last round for the result
            "east only": length == "east",
            "of unknown length": length is None,
            "with kuikae": index in with_kuikae,
        }
        yield next(filter(faults.get, faults), None)


def _games_with_kuikae(played: Played) -> set[int]:
    events, games = played.events, set()
    for at in np.flatnonzero(np.isin(events["type"], (CHI, PON))).tolist():
        (type_, tile, meld), (_, discard, _) = events[at : at + 2][
            ["type", "tile", "meld"]
        ].tolist()
        kind = kind_of(tile)
        barred = barred_after_chi(kind, meld_kind(meld)) if type_ == CHI else 1 << kind
        if has(barred, kind_of(discard)):
            games.add(
                int(played.game_of_round[played.rounds["end_event"].searchsorted(at, "right")])
            )
    return games
