"""From a `Sketch` to a `Game`: its rules, whether it is whole, and all that the log leaves out."""

from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from etl.engine.flow import with_next_dealer
from etl.engine.refusals import illegal_move
from etl.engine.state import IllegalMoveError
from etl.errors import LogError
from etl.formats.reconstruct.draft import (
    DELTAS,
    NO_AMOUNTS,
    SCORES_AFTER,
    GameDraft,
    SketchedEnding,
    SketchedRound,
)
from etl.formats.reconstruct.rebuild import rebuild_game
from etl.formats.reconstruct.sketch import Ending, Move, RoundSketch, Sketch
from etl.jit.records import boxed, dtype_of, new, new_array
from etl.mahjong.events import (
    DEAL,
    DORA,
    DRAW,
    MAX_LISTED_YAKU,
    Event,
    Game,
    LoggedNoWin,
    LoggedWin,
    Round,
    pack_records,
)
from etl.mahjong.rules import (
    EAST_SOUTH,
    HAND_SIZE,
    NO_OPEN_TANYAO,
    NO_RED_FIVES,
    STICK,
    THREE_PLAYERS,
    WIND_NAMES,
    room_of,
)
from etl.mahjong.sites import rule_set_of, scores_were_rounded
from etl.mahjong.tiles import KINDS, NONE

_MOVE_BYTES = dtype_of(Move).itemsize
_NO_SCORES = [0, 0, 0, 0]
_NO_YAKU = [0] * MAX_LISTED_YAKU


def complete_game(sketch: Sketch, length: str | None, keep_partial: bool) -> Game:
    """Raises LogError for a game that is illegal, or that is not whole and not to be kept."""
    gaps = _find_gaps(sketch)
    lack = _what_is_missing(sketch, gaps)
    if not sketch.rounds:
        raise LogError("truncated", lack)
    _infer_payments(sketch, gaps)
    bits = _rule_bits(sketch)
    game, draft = _rebuild(sketch, gaps, bits)
    if sketch.open_tanyao is None and draft.odd_payments:
        other = _rebuild(sketch, gaps, bits | NO_OPEN_TANYAO)
        if other[1].odd_payments < draft.odd_payments:
            game, draft = other
    game.complete = not lack and _has_ended(sketch, draft)
    if game.complete:
        _set_results(sketch, game, draft)
    elif keep_partial:
        for player in game.players:
            player.final_score = player.final_points = None
    else:
        last = _name_of(sketch.rounds[-1])
        raise LogError("truncated", lack or f"the log stops after {last}, before the game's end")
    _mark_offline(sketch, game)
    return game


def _name_of(round_: RoundSketch) -> str:
    wind, dealer = divmod(round_.number, 4)
    honba = f" with {round_.honba} honba" if round_.honba else ""
    return f"{WIND_NAMES[wind].capitalize()} {dealer + 1}{honba}"


def _find_gaps(sketch: Sketch) -> list[bool]:
    """For each round, whether rounds are missing just before it."""
    rounds, players = sketch.rounds, len(sketch.players)
    gaps = [(first.number, first.honba) != (0, 0) for first in rounds[:1]]
    for index, (last, round_) in enumerate(pairwise(rounds), 1):
        place, dealer = (round_.number, round_.honba), last.number % 4
        if place <= (last.number, last.honba):
            raise LogError("illegal", f"{_name_of(round_)} comes after {_name_of(last)}", index, 0)
        winners = [ending.winner for ending in last.endings]
        stays = last.number, last.honba + 1
        moves_on = with_next_dealer(last.number, players)
        possible = stays, (moves_on, last.honba + 1), (moves_on, 0)
        usual = possible[:2] if winners == [NONE] else [possible[0 if dealer in winners else 2]]
        # Lobbies have their own rules for when the dealer stays.
        gaps.append(place not in usual and not (place in possible and _carries(last, round_)))
    return gaps


def _carries(last: RoundSketch, round_: RoundSketch) -> bool:
    """Whether a round starts with the scores that the last one left, riichi sticks apart."""
    ends = last.endings[-1].scores
    if ends is None and last.scores:
        payments = (ending.deltas or _NO_SCORES for ending in last.endings)
        ends = list(map(sum, zip(last.scores, *payments, strict=True)))
    if ends is None or round_.scores is None:
        return False
    return all(end - start in (0, STICK) for end, start in zip(ends, round_.scores, strict=True))


def _what_is_missing(sketch: Sketch, gaps: list[bool]) -> str:
    if not sketch.rounds:
        return "the log ends before its first round does"
    if any(gaps):
        first = _name_of(sketch.rounds[gaps.index(True)])
        return f"the log has only some of the game's rounds: what comes before {first} is missing"
    return "the log ends before the game does" if sketch.is_cut_off else ""


def _infer_payments(sketch: Sketch, gaps: list[bool]) -> None:
    """A win without payments may still show them, in the scores that follow it."""
    finals: list[Any] = [player.final_score for player in sketch.players]
    following = [None if gap else r.scores for r, gap in zip(sketch.rounds, gaps, strict=True)][1:]
    following.append(None if None in finals or sketch.is_cut_off else [*finals, 0][:4])
    for round_, scores in zip(sketch.rounds, following, strict=True):
        for ending in round_.endings:
            if ending.winner != NONE and ending.deltas is None and ending.scores is None:
                ending.scores = scores


def _rule_bits(sketch: Sketch) -> int:
    return (
        sketch.type_bits
        | (THREE_PLAYERS if len(sketch.players) == 3 else 0)
        | (0 if sketch.east_only else EAST_SOUTH)
        | (0 if _has_red_fives(sketch) else NO_RED_FIVES)
        | (NO_OPEN_TANYAO if sketch.open_tanyao is False else 0)
    )


def _has_red_fives(sketch: Sketch) -> bool:
    """The tiles decide if they can, since some converters always set the flag."""
    rounds = []
    for round_ in sketch.rounds:
        types, faces = round_.moves[::_MOVE_BYTES], round_.moves[2::_MOVE_BYTES]
        if any(face in faces or face in round_.ura for face in range(KINDS, KINDS + 3)):
            return True
        rounds.append((types, faces, round_.ura))
    for types, faces, ura in rounds:
        seen = Counter(f for t, f in zip(types, faces, strict=True) if t in (DEAL, DRAW, DORA))
        if any(seen[five] + ura.count(five) > 3 for five in (4, 13, 22)):
            return False
    return sketch.red_fives is not False


def _rebuild(sketch: Sketch, gaps: list[bool], bits: int) -> tuple[Game, GameDraft]:
    started_at = sketch.log_id and sketch.log_id.started_at
    endings = [ending for round_ in sketch.rounds for ending in round_.endings]
    moves = np.frombuffer(bytearray().join(r.moves for r in sketch.rounds), dtype_of(Move))
    no_wins = sum(ending.winner == NONE for ending in endings)
    rounds = new_array(Round, len(sketch.rounds))
    rounds["rule_bits"], rounds["rule_set"] = bits, rule_set_of(sketch.site, started_at)
    events = new_array(Event, len(moves) + len(endings) + 4 * len(rounds))  # 4 riichi a round
    claims = new_array(LoggedWin, len(endings) - no_wins), new_array(LoggedNoWin, no_wins)
    draft = new(GameDraft)
    try:
        rebuild_game(
            _pack_rounds(sketch.rounds, gaps),
            moves,
            _pack_endings(endings),
            rounds,
            events,
            *claims,
            boxed(draft),
            scores_were_rounded(started_at),
        )
    except IllegalMoveError as error:
        round_index, index = int(draft.round_index), int(draft.event_count)
        event_index = index - int(rounds["first_event"][round_index])
        raise illegal_move(str(error), round_index, event_index, events[index], False) from None
    played = rounds, events[: draft.event_count], *claims
    game = Game(bits, sketch.lobby, None, sketch.players, *played)
    game.log_format, game.site, game.date = sketch.log_format, sketch.site, sketch.date
    return game, draft


def _pack_rounds(rounds: list[RoundSketch], gaps: list[bool]) -> NDArray[Any]:
    fields: list[int] = []
    for round_, gap in zip(rounds, gaps, strict=True):
        fields += round_.number, round_.honba, round_.sticks, round_.scores is not None
        fields += round_.scores or _NO_SCORES
        fields += gap, round_.dealt_fourteen, len(round_.moves) // _MOVE_BYTES, len(round_.endings)
        fields += [len(round_.ura), *round_.ura, 0, 0, 0, 0, 0][:6]
    return pack_records(SketchedRound, fields)


def _pack_endings(endings: list[Ending]) -> NDArray[Any]:
    fields: list[int] = []
    for said in endings:
        amounts_are = DELTAS if said.deltas else SCORES_AFTER if said.scores else NO_AMOUNTS
        fields += said.winner, said.from_seat, said.face, said.result, said.tenpai, amounts_are
        fields += said.deltas or said.scores or _NO_SCORES
        fields += said.fu, said.points, said.limit, said.pao_seat, len(said.yaku)
        padding = _NO_YAKU[len(said.yaku) :]
        fields += *said.yaku, *padding, *said.yaku.values(), *padding
    return pack_records(SketchedEnding, fields)


def _has_ended(sketch: Sketch, draft: GameDraft) -> bool:
    """Converters close an excerpt as they close a game, so the rounds must bear it out."""
    if draft.ends_south_game or (sketch.east_only and draft.ends_east_game):
        return True
    if not sketch.says_it_ended:
        return False
    if sketch.players[0].final_score is not None:
        return _has_our_final_scores(sketch, draft) or bool(draft.ends_east_game)
    if room_of(sketch.type_bits, sketch.lobby):
        return False
    # Other rules may have no extra rounds, or make a game of one round.
    last, dealer = sketch.rounds[-1].number, len(sketch.players) - 1
    if last >= 4 + dealer or len(sketch.rounds) == 1:
        return True
    return sketch.east_only is not False and (last == dealer or bool(draft.ends_east_game))


def _has_our_final_scores(sketch: Sketch, draft: GameDraft) -> bool:
    said = [player.final_score for player in sketch.players]
    return any(
        said == np.asarray(ours).tolist()[: len(said)]
        for ours in (draft.final_scores, draft.scores)
    )


def _set_results(sketch: Sketch, game: Game, draft: GameDraft) -> None:
    first = game.players[0]
    if first.final_points is None:
        is_ours = first.final_score is None or _has_our_final_scores(sketch, draft)
        scores, tenths = np.asarray(draft.final_scores), np.asarray(draft.final_tenths)
        for player, score, points in zip(
            game.players, scores.tolist(), tenths.tolist(), strict=False
        ):
            player.final_score = score if is_ours else player.final_score
            player.final_points = points / 10
    last, dealer = sketch.rounds[-1].number, len(game.players) - 1
    if sketch.east_only is None and dealer <= last < 4 + dealer and not draft.ends_south_game:
        game.rule_bits &= ~EAST_SOUTH
        game.rounds["rule_bits"] = game.rule_bits


def _mark_offline(sketch: Sketch, game: Game) -> None:
    seats, dealt = 0, HAND_SIZE * len(game.players) + 1
    for round_index, step, seat, is_offline in sketch.connections:
        game.players[seat].disconnected |= is_offline
        seats = seats | 1 << seat if is_offline else seats & ~(1 << seat)
        if round_index < 0:
            game.events["offline"] = seats
        elif round_index < len(game.rounds):
            round_ = game.rounds[round_index]
            start = min(round_["first_event"] + dealt + step, round_["end_event"])
            game.events["offline"][start:] = seats
