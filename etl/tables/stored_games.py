"""Games back from their stored tables, with all that their logs claimed, to be replayed."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from etl.errors import DatasetError
from etl.formats.fingerprint import identify
from etl.formats.ids import majsoul_date
from etl.jit.records import new_array
from etl.mahjong.events import (
    NO_WIN,
    RIICHI_ACCEPTED,
    RON,
    TSUMO,
    Game,
    LoggedNoWin,
    LoggedWin,
    Player,
    mark_selfplay,
)
from etl.mahjong.identity import LOG_FORMATS, Identity
from etl.mahjong.labels import DRAW_TENPAI
from etl.mahjong.notation import parse_faces
from etl.mahjong.rules import STICK
from etl.mahjong.tiles import NONE, TILES, face_of
from etl.tables.played import REPLAY_TABLES, Played, played_of, values_of

SOURCE_TABLES = (*REPLAY_TABLES, "players", "wins", "yaku")
"""They hold all that a log says, except its seed."""

Tables = Mapping[str, pa.Table]

_PLAYER_COLUMNS = ("name", "dan", "rate", "sex", "final_score", "final_points", "disconnected")
_TILE_OF_FACE = {face_of(tile, True): tile for tile in range(TILES)}


class StoredGame(NamedTuple):
    game: Game
    identity: Identity
    started_at: datetime | None


def stored_identities(tables: Tables) -> list[Identity]:
    """Of the games in REPLAY_TABLES."""
    return [stored.identity for stored in _without_claims(tables, played_of(tables))]


def stored_games(tables: Tables) -> Iterator[StoredGame]:
    """The games in SOURCE_TABLES. Raises DatasetError if those do not fit together."""
    played = played_of(tables)
    try:
        before = _scores_before_payment(played)
        wins, round_of_win = _wins(tables, played, before)
        no_wins, round_of_no_win = _no_wins(tables, played, before)
        bounds = np.arange(len(tables["games"]) + 1)
        first_win = np.searchsorted(played.game_of_round[round_of_win], bounds)
        first_no_win = np.searchsorted(played.game_of_round[round_of_no_win], bounds)
        first_player = np.cumsum([0, *values_of(tables, "games", "num_players")])
        if first_player[-1] != len(tables["players"]):
            raise ValueError("players has too many rows, or too few")
    except (ValueError, IndexError, KeyError) as error:
        raise DatasetError(f"The tables do not fit together; were they edited? {error}") from None
    players = [Player(**row) for row in tables["players"].select(_PLAYER_COLUMNS).to_pylist()]
    for index, stored in enumerate(_without_claims(tables, played)):
        game = stored.game
        game.players = players[first_player[index] : first_player[index + 1]]
        game.wins = wins[first_win[index] : first_win[index + 1]]
        game.no_wins = no_wins[first_no_win[index] : first_no_win[index + 1]]
        if "split" not in tables["games"].column_names:
            _forget_guesses(game)
        yield stored


def _forget_guesses(game: Game) -> None:
    """Formats 1 and 2 stored some things that no log had said."""
    if game.log_format == "mjlog":
        mark_selfplay(game)
        return
    for player in game.players:
        if player.sex is None:  # only Tenhou's full export lists disconnections
            player.disconnected = player.disconnected or None
        if game.log_format == "mjai" and game.site is None:
            player.final_points = None


def _without_claims(tables: Tables, played: Played) -> Iterator[StoredGame]:
    end = 0
    for row in tables["games"].to_pylist():
        start, end = end, end + row["num_rounds"]
        rounds = played.rounds[start:end].copy()
        first_event = rounds["first_event"][0]
        events = played.events[first_event : rounds["end_event"][-1]]
        rounds["first_event"] -= first_event
        rounds["end_event"] -= first_event
        rounds["after_gap"] = 1  # each round starts from its stored scores
        claims = new_array(LoggedWin, 0), new_array(LoggedNoWin, 0)
        game = Game(row["rule_bits"], row["lobby"], None, [], rounds, events, *claims)
        game.complete, game.trusted = row["complete"], True
        game.log_format, game.site = (
            row.get("log_format", LOG_FORMATS[0]),
            row.get("site", "tenhou"),
        )
        if game.site == "majsoul":
            game.date = row.get("date") or majsoul_date(row["source"])
        identity = identify(game, row["source"], row["game_id"])
        if identity.fingerprint != row["fingerprint"]:
            raise DatasetError(
                f"The events of {row['game_id']} differ from its fingerprint; were they edited?"
            )
        yield StoredGame(game, identity, row["started_at"])


def _scores_before_payment(played: Played) -> NDArray[Any]:
    """By round and seat: the score at the deal, less the riichi stick."""
    scores: NDArray[Any] = played.rounds["scores"].copy()
    accepted = np.flatnonzero(played.events["type"] == RIICHI_ACCEPTED)
    rounds = np.searchsorted(played.rounds["end_event"], accepted, side="right")
    scores[rounds, played.events["seat"][accepted]] -= STICK
    return scores


def _round_of_rows(tables: Tables, table: str, played: Played) -> NDArray[Any]:
    """For each row of a table, its place in `played.rounds`."""
    ids = (tables[name]["game_id"].cast(pa.string()).combine_chunks() for name in (table, "games"))
    first_round = np.searchsorted(played.game_of_round, pc.index_in(*ids).to_numpy())
    return np.asarray(first_round + values_of(tables, table, "round_index"))


def _wins(
    tables: Tables, played: Played, before: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    rounds = _round_of_rows(tables, "wins", played)
    # The kernel takes one win for each winning event, and does not count them.
    winners = np.bincount(rounds, minlength=len(played.rounds))
    types = np.add.reduceat(
        np.isin(played.events["type"], (TSUMO, RON)), played.rounds["first_event"], dtype=int
    )
    if not np.array_equal(winners, types):
        raise ValueError("wins has too many rows, or too few")
    wins, stored = new_array(LoggedWin, len(rounds)), tables["wins"]
    for name in ("fu", "points", "pao_seat"):
        wins[name] = values_of(tables, "wins", name)
    wins["limit"] = values_of(tables, "wins", "limit_name") + 1
    if "scored_by" in stored.column_names:
        wins["scored_by"] = values_of(tables, "wins", "scored_by")
        # Whether such a log showed the ura is not stored, so its verdict is kept.
        formats = values_of(tables, "games", "log_format")[played.game_of_round[rounds]]
        wins["ura_missing"] = (formats != 0) & ~values_of(tables, "wins", "verified")
    wins["ura_unknown"] = values_of(tables, "wins", "ura") == NONE
    paid = wins["settlement"]
    for seat in range(4):
        paid["deltas"][:, seat] = stored[f"delta_{seat}"].fill_null(0).to_numpy()
    paid["before"] = before[rounds]
    for later in np.flatnonzero(rounds[1:] == rounds[:-1]) + 1:  # of several rons on one tile
        paid["before"][later] = paid["before"][later - 1] + paid["deltas"][later - 1]
    for index, text in enumerate(tables["rounds"]["ura_indicators"].take(rounds).to_pylist()):
        if text:
            tiles = [_TILE_OF_FACE[face] for face in parse_faces(text)]
            wins["ura"]["count"][index] = len(tiles)
            wins["ura"]["tiles"][index, : len(tiles)] = tiles
    _add_yaku(wins, 4 * rounds + values_of(tables, "wins", "seat"), tables, played)
    return wins, rounds


def _add_yaku(wins: NDArray[Any], winners: NDArray[Any], tables: Tables, played: Played) -> None:
    """`winners` tells the wins apart by their round and seat."""
    of_rows = 4 * _round_of_rows(tables, "yaku", played) + values_of(tables, "yaku", "seat")
    win = pc.index_in(pa.array(of_rows), pa.array(winners)).to_numpy()
    place = np.arange(len(win)) - np.searchsorted(win, win)
    wins["yaku"][win, place] = values_of(tables, "yaku", "yaku")
    wins["han"][win, place] = values_of(tables, "yaku", "han")
    wins["yaku_count"] = np.bincount(win, minlength=len(wins))
    han, listed = values_of(tables, "wins", "han"), wins["han"].sum(axis=1)
    is_local_yakuman = (wins["yaku_count"] == 0) & (wins["ura_unknown"] == 0)
    wins["other_han"] = np.where(han == NONE, NONE * is_local_yakuman, han - listed)


def _no_wins(
    tables: Tables, played: Played, before: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    seats = (
        _round_of_rows(tables, "player_rounds", played),
        values_of(tables, "player_rounds", "seat"),
    )
    after, shown = played.rounds["scores"].copy(), np.zeros_like(before)
    after[seats] += values_of(tables, "player_rounds", "score_delta")
    shown[seats] = values_of(tables, "player_rounds", "outcome") == DRAW_TENPAI
    rounds = np.flatnonzero(played.events["type"][played.rounds["end_event"] - 1] == NO_WIN)
    if np.count_nonzero(played.events["type"] == NO_WIN) != len(rounds):
        raise ValueError("a round ends twice")
    no_wins = new_array(LoggedNoWin, len(rounds))
    no_wins["settlement"]["before"] = before[rounds]
    no_wins["settlement"]["deltas"] = (after - before)[rounds]
    no_wins["hands"]["count"] = shown[rounds]  # only whether a hand was shown matters
    return no_wins, rounds
