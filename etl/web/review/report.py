"""A review: choosing the game and the seat, and the table of the result."""

import logging
import os
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from etl.encoding.history import history_size
from etl.errors import UsageError
from etl.fs.paths import page_path
from etl.mahjong.actions import ACTIONS
from etl.mahjong.tiles import NONE
from etl.ml.evaluation.judging import decisions_of_seat
from etl.referee.policy import Policy
from etl.referee.seating import player_of
from etl.sources.scan import Inputs
from etl.store.read.dataset import Dataset
from etl.tables.played import GameTables
from etl.web.review.judges import Verdicts, judge
from etl.web.review.page import Review, review_page
from etl.web.review.riichi import MissedRiichi
from etl.web.viewer.find import find_game
from etl.web.viewer.game import checked_rows, describe_game
from etl.web.viewer.view import checked_seat, own_seat

_log = logging.getLogger(__name__)


def review(
    inputs: Inputs | Dataset,
    *,
    game: str | None = None,
    seat: int | None = None,
    player: str | None = None,
    policy: Policy | str = "expert",
    history: int | None = None,
    keep_partial: bool = True,
    out: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Compare each free decision of one seat in one game with what a judge would do.

        etl.review("game.mjlog", seat=2).nlargest(5, "loss")

    inputs: a dataset, or logs: anything that `convert` takes.
    game: which of several games: its `game_id`, its `fingerprint` or its file name.
    seat, player: whom to review, by seat or by name. By default whoever saved the log.
    policy: the judge: a CPU player's name, a function of a batch, or `module:function`.
    history: give such a function tokens for the round's last N events.
    keep_partial: if false, refuse a log that stops before the end of its game.
    out: also write the review as an HTML page, to this file.

    The columns are `game_id round_index event_index seat discard_event_index action best agrees
    loss`, and `attrs["unit"]` is the unit of `loss`: "points", "score" or "disagreement". A hand
    that stays dama against the judge has a loss only on the costliest such turn.

    Raises UsageError if the game, the seat or the policy is not found, or the policy's answer is
    not legal; LogError for a log that is refused; DatasetError for a dataset that lacks tables.
    """
    if seat is not None and player is not None:
        raise UsageError("Give the seat or the player's name, not both.")
    path = None if out is None else page_path(out)
    judged_by, size = player_of(policy), history_size(history)
    tables = find_game(inputs, game, keep_partial)
    (about,) = checked_rows(tables)["games"]
    seat = _seat_of(tables, game, player) if seat is None else checked_seat(seat, tables)
    if not about["complete"]:
        _log.warning("The log holds only part of a game, so only its whole rounds are reviewed.")
    labels, situations = decisions_of_seat(tables.played, seat)
    verdicts = judge(situations, judged_by, size)
    table = _table_of(about["game_id"], labels, verdicts)
    missed = MissedRiichi(situations, labels["action"], verdicts.best)
    repeats = missed.repeats(table)
    table.loc[repeats, "loss"] = 0.0
    if path is not None:
        review = Review(seat, table, verdicts, repeats, missed.discards(judged_by, size))
        review_page(describe_game(tables), review, policy, isinstance(judged_by, str)).save(path)
    return table


def _table_of(game_id: str, labels: NDArray[Any], verdicts: Verdicts) -> pd.DataFrame:
    actions, discards = labels["action"], labels["discard_event_index"].astype(np.int32)
    table = pd.DataFrame(
        {
            "game_id": game_id,
            "round_index": labels["job"].astype(np.int32),
            "event_index": labels["event_index"].astype(np.int32),
            "seat": labels["seat"].astype(np.int32),
            "discard_event_index": pd.arrays.IntegerArray(discards, discards == NONE),
            "action": pd.Categorical.from_codes(actions, pd.Index(ACTIONS)),
            "best": pd.Categorical.from_codes(verdicts.best, pd.Index(ACTIONS)),
            "agrees": actions == verdicts.best,
            "loss": verdicts.losses[np.arange(len(labels)), actions],
        }
    )
    table.attrs["unit"] = verdicts.unit
    return table


def _seat_of(tables: GameTables, game: str | None, player: str | None) -> int:
    names = tables["players"]["name"].to_pylist()
    seats = ", ".join(f"{seat} is {name or 'unnamed'}" for seat, name in enumerate(names))
    if player is None:
        if (seat := own_seat(tables, game)) is None:
            raise UsageError(
                f"Say whom to review with --seat or --player (seat=, player= in Python): {seats}."
            )
        return seat
    found = [seat for seat, name in enumerate(names) if name and _plain(name) == _plain(player)]
    if len(found) != 1:
        how_many = "More than one player is" if found else "No player is"
        raise UsageError(f"{how_many} named {player!r} in this game. Give the seat: {seats}.")
    return found[0]


def _plain(name: Any) -> str:
    """A keyboard may compose a kana and its voicing mark differently from the log."""
    return unicodedata.normalize("NFC", str(name))
