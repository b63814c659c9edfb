"""A review: choosing the game and the seat, and the table of the result."""

import os
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from etl.encoding.history import history_size
from etl.errors import UsageError
from etl.fs.paths import page_path
from etl.mahjong.actions import ACTIONS
from etl.referee.policy import Policy
from etl.referee.seating import player_of
from etl.sources.scan import Inputs
from etl.store.read.dataset import Dataset
from etl.tables.played import GameTables
from etl.web.review.judges import judge
from etl.web.review.page import review_page
from etl.web.review.questions import find_questions
from etl.web.viewer.find import find_game
from etl.web.viewer.game import checked_rows, describe_game
from etl.web.viewer.view import checked_seat, own_seat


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

    The columns are `game_id round_index event_index seat action best agrees loss`, and
    `attrs["unit"]` is the unit of `loss`: "points", "score" or "disagreement".

    Raises UsageError if the game, the seat or the policy is not found, or the policy's answer is
    not legal; LogError for a log that is refused; DatasetError for a dataset that lacks tables.
    """
    if seat is not None and player is not None:
        raise UsageError("Give the seat or the player's name, not both.")
    path = None if out is None else page_path(out)
    judged_by, size = player_of(policy), history_size(history)
    tables = find_game(inputs, game, keep_partial)
    game_id = checked_rows(tables)["games"][0]["game_id"]
    seat = _seat_of(tables, game, player) if seat is None else checked_seat(seat, tables)
    questions = find_questions(tables.played, seat)
    verdicts = judge(questions, judged_by, size)
    items, actions = questions.items, questions.items["decision"]["action"]
    table = pd.DataFrame(
        {
            "game_id": game_id,
            "round_index": items["round_index"].astype(np.int16),
            "event_index": items["event_index"].astype(np.int16),
            "seat": np.int8(seat),
            "action": pd.Categorical.from_codes(actions, pd.Index(ACTIONS)),
            "best": pd.Categorical.from_codes(verdicts.best, pd.Index(ACTIONS)),
            "agrees": actions == verdicts.best,
            "loss": verdicts.losses[np.arange(len(items)), actions],
        }
    )
    table.attrs["unit"] = verdicts.unit
    if path is not None:
        review_page(
            describe_game(tables), seat, table, verdicts, policy, isinstance(judged_by, str)
        ).save(path)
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
