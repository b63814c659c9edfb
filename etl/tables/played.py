"""The arrays that the tracker replays: from games just read, or back from stored tables."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from etl.errors import DatasetError
from etl.jit.records import dtype_of, new_array
from etl.mahjong.events import CHI, DORA, EVENT_TYPES, KITA, NO_WIN, RON, TSUMO, Event, Game, Round
from etl.mahjong.melds import call_fields, is_meld_code
from etl.mahjong.rules import THREE_PLAYERS
from etl.mahjong.sites import ranked_rules_held, rule_set_of
from etl.mahjong.tiles import NONE, TILES
from etl.tables.registry import row_of

REPLAY_TABLES = ("games", "rounds", "player_rounds", "events")
RULE_COLUMNS = ("room", "site", "started_at")
"""What `played_of` reads of `games`, where there, besides `rule_bits` and `num_rounds`."""


class Played(NamedTuple):
    """Whole games. Round i is row i of the `rounds` table, and event i of `events`."""

    rounds: NDArray[Any]  # of Round
    events: NDArray[Any]  # of Event
    game_of_round: NDArray[Any]  # its row in `games`


class GameTables(dict[str, pa.Table]):
    """Tables by name, holding the same whole games in the same order."""

    @cached_property
    def played(self) -> Played:
        """Needs REPLAY_TABLES, unless it has been set from the games themselves."""
        return played_of(self)


def join_games(games: Sequence[Game]) -> Played:
    rounds, events = (
        np.frombuffer(
            bytearray().join(getattr(game, name).tobytes() for game in games), dtype_of(record)
        )
        for name, record in (("rounds", Round), ("events", Event))
    )
    game_of_round = np.repeat(np.arange(len(games)), [len(game.rounds) for game in games])
    starts = np.cumsum([0, *(len(game.events) for game in games)])[game_of_round]
    rounds["first_event"] += starts
    rounds["end_event"] += starts
    return Played(rounds, events, game_of_round)


def values_of(tables: Mapping[str, pa.Table], table: str, name: str) -> NDArray[Any]:
    """A column as a row buffer holds it: a category as its codes, and null as NONE."""
    column = tables[table][name]
    if labels := row_of(table).columns()[name].type.labels:
        column = column.combine_chunks()
        codes = np.array([*map(labels.index, column.dictionary.to_pylist()), NONE], np.int16)
        return np.asarray(codes[column.indices.fill_null(NONE).to_numpy()])
    return np.asarray((column.fill_null(NONE) if column.null_count else column).to_numpy())


def played_of(tables: Mapping[str, pa.Table]) -> Played:
    """`tables` holds the same whole games in each of REPLAY_TABLES."""
    try:
        game_of_round = np.repeat(
            np.arange(len(tables["games"])), values_of(tables, "games", "num_rounds")
        )
        played = Played(_rounds(tables, game_of_round), _events(tables), game_of_round)
    except (ValueError, IndexError) as error:
        raise DatasetError(f"The tables do not fit together; were they edited? {error}") from None
    if not _is_safe(played):
        raise DatasetError("The events table holds a value that no log has; was it edited?")
    return played


def _rounds(tables: Mapping[str, pa.Table], game_of_round: NDArray[Any]) -> NDArray[Any]:
    rounds = new_array(Round, len(game_of_round))
    rounds["rule_bits"] = values_of(tables, "games", "rule_bits")[game_of_round]
    rounds["ranked"], rounds["rule_set"] = _rules_of(tables["games"])[game_of_round].T
    rounds["number"] = 4 * values_of(tables, "rounds", "round_wind") + values_of(
        tables, "rounds", "dealer"
    )
    rounds["honba"] = values_of(tables, "rounds", "honba")
    rounds["sticks"] = values_of(tables, "rounds", "riichi_sticks")
    rounds["result"] = values_of(tables, "rounds", "result")
    seats = values_of(tables, "player_rounds", "seat")
    rounds["scores"][np.cumsum(seats == 0) - 1, seats] = values_of(
        tables, "player_rounds", "start_score"
    )
    rounds["first_event"] = np.flatnonzero(values_of(tables, "events", "event_index") == 0)
    rounds["end_event"] = np.append(rounds["first_event"][1:], len(tables["events"]))[: len(rounds)]
    return rounds


def _rules_of(games: pa.Table) -> NDArray[Any]:
    """Each game's `ranked` and `rule_set`. Format 1 has no `site`, and only Tenhou's games."""
    rooms, sites, times = (
        games[name].to_pylist() if name in games.column_names else [None] * len(games)
        for name in RULE_COLUMNS
    )
    pairs = zip(map(ranked_rules_held, rooms, times), map(rule_set_of, sites, times), strict=True)
    return np.array(list(pairs), np.int64).reshape(-1, 2)


def _events(tables: Mapping[str, pa.Table]) -> NDArray[Any]:
    events = new_array(Event, len(tables["events"]))
    events["type"] = values_of(tables, "events", "type")
    events["seat"] = values_of(tables, "events", "seat")
    events["tile"] = values_of(tables, "events", "tile_id")
    events["meld"] = np.maximum(values_of(tables, "events", "meld_code"), 0)
    events["from_seat"] = values_of(tables, "events", "from_seat")
    events["offline"] = values_of(tables, "events", "disconnected_seats")
    return events


def _is_safe(played: Played) -> bool:
    """The tracker checks the play, but trusts the ranges that the parser guarantees."""
    rounds, events = played.rounds, played.events
    type_, seat, tile = (np.ascontiguousarray(events[name]) for name in ("type", "seat", "tile"))
    is_call = (type_ >= CHI) & (type_ <= KITA)
    has_seat = (type_ != DORA) & (type_ != NO_WIN)
    has_tile = (type_ < CHI) | (type_ == DORA) | (type_ == TSUMO) | (type_ == RON)
    calls = set(events[is_call][["type", "seat", "tile", "meld", "from_seat"]].tolist())
    players = np.where(rounds["rule_bits"] & THREE_PLAYERS, 3, 4)
    return bool(
        np.all((type_ >= 0) & (type_ < len(EVENT_TYPES)) & (seat < 4) & (tile < TILES))
        and np.all((seat >= 0) | ~has_seat)
        and np.all((tile >= 0) | ~has_tile)
        and np.all((rounds["number"] >= 0) & (rounds["number"] % 4 < players))
        and np.all(type_[rounds["end_event"] - 1] >= TSUMO)
        and all(map(_is_call, calls))
    )


@lru_cache(maxsize=1 << 15)
def _is_call(event: tuple[int, int, int, int, int]) -> bool:
    seat, code = event[1], event[3]
    return is_meld_code(code) and event == call_fields(seat, code)
