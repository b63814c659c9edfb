"""How a round and a game end, with the figures of the log."""

from etl.engine.endings import seats_shown
from etl.engine.state import RoundState
from etl.mahjong.bits import has
from etl.mahjong.events import NINE_TERMINALS, RESULTS, TRIPLE_RON
from etl.web.viewer.steps import Json

_OUTCOME_NOTES = {"draw_tenpai": "Tenpai", "draw_noten": "Noten", "nagashi": "Nagashi"}


def describe_ending(rows: dict[str, list[Json]], round_: Json, last: RoundState) -> Json:
    """All of a round's wins, and what they come to. `last` is the table after its last event."""
    seats, wins, yaku = (
        [row for row in rows[table] if row["round_index"] == round_["round_index"]]
        for table in ("player_rounds", "wins", "yaku")
    )
    scores = [row["start_score"] + row["score_delta"] for row in seats]
    on_table = [int(last.board.scores[seat]) for seat in range(len(seats))]  # less riichi sticks
    result = RESULTS.index(round_["result"])
    has_ura = any(seats[win["seat"]]["riichi"] for win in wins)
    ending = {
        "wins": [_win_of(win, yaku, len(seats)) for win in wins],
        "ura": (round_["ura_indicators"] or "") if has_ura else "",
        "payments": [now - was for now, was in zip(scores, on_table, strict=True)],
        "scores": scores,
        "notes": [
            "Liable"
            if any(win["pao_seat"] == row["seat"] for win in wins)
            else _OUTCOME_NOTES.get(row["outcome"])
            for row in seats
        ],
    }
    if not wins and result in (NINE_TERMINALS, TRIPLE_RON):
        shown = seats_shown(last, result)
        ending["declaredBy"] = [seat for seat in range(len(seats)) if has(shown, seat)]
        if result == TRIPLE_RON:
            ending["from"] = int(last.board.actor)
    return ending


def _win_of(win: Json, yaku: list[Json], players: int) -> Json:
    deltas = [win[f"delta_{seat}"] for seat in range(players)]
    sticks = sum(deltas)  # the only money that no seat pays now
    return {
        **{name: win[name] for name in ("seat", "tile", "han", "fu", "points", "yakuman")},
        "from": win["from_seat"],
        "limit": win["limit_name"],
        "yaku": [[row["yaku"], row["han"]] for row in yaku if row["seat"] == win["seat"]],
        "honba": deltas[win["seat"]] - win["points"] - sticks,
        "sticks": sticks,
    }


def settle(steps: list[Json], ending: Json) -> None:
    """Mark the last steps as the round's result, and pay it.

    Each ron is a step of its own, but they are called at once, so the first shows them all.
    """
    results = steps[-max(1, len(ending["wins"])) :]
    for step in results:
        step["isResult"] = True
        if ending["wins"]:
            step["board"]["sticks"] = 0
        for seat, score in enumerate(ending["scores"]):
            results[0]["seats"][seat] |= step["seats"][seat]
            step["seats"][seat]["score"] = results[0]["seats"][seat]["score"] = score


def standings_step(event: int, players: list[Json]) -> Json:
    """The step after the last round's result."""
    return {
        "event": event,
        "type": "end",
        "board": {"sticks": 0},
        "seats": [{"score": row["final_score"]} for row in players],
        "standings": sorted([r["placement"], r["seat"], r["final_points"]] for r in players),
    }
