"""Making `yaku` or `wins` again, by scoring the stored events."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pyarrow as pa

from etl.engine.results import list_figures
from etl.engine.state import RoundState
from etl.engine.tracker import apply_event, start_round
from etl.engine.wins import count_ura, settle_with_ura
from etl.jit.compiler import kernel
from etl.jit.records import Array, new_array
from etl.mahjong.events import BY_ENGINE, RON, TSUMO, Event, LoggedWin, Round
from etl.mahjong.tiles import NONE
from etl.tables.played import values_of
from etl.tables.stored_games import StoredGame, stored_games

RESCORED = ("wins", "yaku")


def rescored_games(tables: Mapping[str, pa.Table], lost: Collection[str]) -> Iterator[StoredGame]:
    """As `stored_games`, where the tables that are `lost` have no rows.

    It gives our own scoring, so the caller must show that the log agreed with it.
    """
    if "wins" in lost:
        tables = {**tables, "wins": _blank_wins(tables)}
        ura_counts = np.full(len(tables["wins"]), NONE)
    else:
        ura_counts = np.maximum(values_of(tables, "wins", "ura"), 0).astype(np.int64)
    state, first = new_array(RoundState, 1), 0
    for stored in stored_games(tables):
        game, ours = stored.game, stored.game.wins.copy()
        ours["yaku_count"] = ours["other_han"] = 0
        _score_wins(game.rounds, game.events, ura_counts[first : first + len(ours)], ours, state)
        first += len(ours)
        names = ["other_han", "yaku_count", "yaku", "han"] if "yaku" in lost else ["other_han"]
        if "wins" in lost:
            names += ["fu", "points", "limit", "pao_seat", "settlement"]
            game.wins["ura_missing"] = game.wins["ura_unknown"] = 0
            game.wins["scored_by"] = BY_ENGINE * (game.log_format == "mjai")
        for name in names:
            game.wins[name] = ours[name]
        yield stored


def _blank_wins(tables: Mapping[str, pa.Table]) -> pa.Table:
    """A row for each winning event, which says only whose it is."""
    events = tables["events"].filter(np.isin(values_of(tables, "events", "type"), (TSUMO, RON)))
    return pa.table(
        {
            field.name: events[field.name]
            if field.name in ("game_id", "round_index", "seat")
            else pa.repeat(False, len(events))
            if field.type == pa.bool_()
            else pa.nulls(len(events), field.type)
            for field in tables["wins"].schema
        }
    )


@kernel
def _score_wins(
    rounds: Array[Round],
    events: Array[Event],
    ura_counts: Array[int],
    wins: Array[LoggedWin],
    state_box: Array[RoundState],
) -> None:
    """An ura count of NONE is taken from the win's indicators."""
    state, at = state_box[0], 0
    for round_index in range(len(rounds)):
        round_, first_win = rounds[round_index], at
        start_round(state, round_)
        for index in range(round_.first_event, round_.end_event):
            event = events[index]
            apply_event(state, event)
            if event.type != TSUMO and event.type != RON:
                continue
            win, seat = wins[at], int(event.seat)
            hand, ura = state.hands[seat], ura_counts[at]
            if ura == NONE:
                ura = count_ura(state.board, seat, hand, win.ura)
            settle_with_ura(state.board, seat, hand, ura, state.score, win.settlement.deltas)
            list_figures(state.board, seat, state.score, win)
            if at > first_win:  # of several rons on one tile
                earlier = wins[at - 1].settlement
                for other in range(4):
                    win.settlement.before[other] = earlier.before[other] + earlier.deltas[other]
            at += 1
