"""What the order of a sketch's rounds shows: gaps, whether the game ended, and its length."""

from itertools import pairwise

import numpy as np

from etl.engine.flow import with_next_dealer
from etl.errors import LogError
from etl.formats.reconstruct.draft import GameDraft
from etl.formats.reconstruct.sketch import RoundSketch, Sketch
from etl.mahjong.events import PENALTY, Game
from etl.mahjong.rules import STICK, WIND_NAMES, room_of
from etl.mahjong.tiles import NONE


def name_of(round_: RoundSketch) -> str:
    wind, dealer = divmod(round_.number, 4)
    honba = f" with {round_.honba} honba" if round_.honba else ""
    return f"{WIND_NAMES[wind].capitalize()} {dealer + 1}{honba}"


def find_gaps(sketch: Sketch) -> list[bool]:
    """For each round, whether rounds are missing just before it."""
    rounds, players = sketch.rounds, len(sketch.players)
    gaps = [(first.number, first.honba) != (0, 0) for first in rounds[:1]]
    for index, (last, round_) in enumerate(pairwise(rounds), 1):
        place, before = (round_.number, round_.honba), (last.number, last.honba)
        is_replay = place == before and last.endings[0].result == PENALTY
        if place <= before and not is_replay:
            raise LogError("illegal", f"{name_of(round_)} comes after {name_of(last)}", index, 0)
        winners = [ending.winner for ending in last.endings]
        moves_on = with_next_dealer(last.number, players)
        possible = (last.number, last.honba + 1), (moves_on, last.honba + 1), (moves_on, 0)
        stays = last.number % 4 in winners
        usual = possible[:2] if winners == [NONE] else [possible[0 if stays else 2]]
        # Lobbies have their own rules for when the dealer stays.
        follows = place in usual or (place in possible and leaves(last, round_.scores))
        gaps.append(not (follows or is_replay))
    return gaps


def leaves(round_: RoundSketch, scores: list[int] | None) -> bool | None:
    """Whether the logged payments lead to these scores, riichi sticks apart. None if unknown."""
    ends = round_.endings[-1].scores
    if ends is None and round_.scores:
        payments = (ending.deltas for ending in round_.endings if ending.deltas)
        ends = list(map(sum, zip(round_.scores, *payments, strict=True)))
    if ends is None or scores is None:
        return None
    return all(end - start in (0, STICK) for end, start in zip(ends, scores, strict=True))


def what_is_missing(sketch: Sketch, gaps: list[bool]) -> str:
    if not sketch.rounds:
        return "the log ends before its first round does"
    if any(gaps):
        first = name_of(sketch.rounds[gaps.index(True)])
        return f"the log has only some of the game's rounds: what comes before {first} is missing"
    return "the log ends before the game does" if sketch.is_cut_off else ""


def has_ended(sketch: Sketch, draft: GameDraft) -> bool:
    """Converters close an excerpt as they close a game, so the rounds must bear it out."""
    if draft.ends_south_game or (sketch.east_only and draft.ends_east_game):
        return True
    if not sketch.says_it_ended:
        return False
    first = sketch.players[0]
    if first.final_score is not None:
        fit = has_our_final_scores(sketch, draft) or bool(draft.ends_east_game)
        # Any excerpt has scores. Only a result shows that a game of a stated length ended early.
        if not fit or first.final_points is not None or sketch.east_only is None:
            return fit
    if room_of(sketch.type_bits, sketch.lobby):
        return False
    # Other rules may have no extra rounds, or make a game of one round.
    last, dealer = sketch.rounds[-1].number, len(sketch.players) - 1
    if last >= 4 + dealer or (len(sketch.rounds) == 1 and sketch.east_only is None):
        return True
    return sketch.east_only is not False and (last == dealer or bool(draft.ends_east_game))


def has_our_final_scores(sketch: Sketch, draft: GameDraft) -> bool:
    said = [player.final_score for player in sketch.players]
    return any(
        said == np.asarray(ours).tolist()[: len(said)]
        for ours in (draft.final_scores, draft.scores)
    )


def length_shown(sketch: Sketch, game: Game, draft: GameDraft) -> str | None:
    """None if a game of either length can have these rounds, as when a seat goes bust early."""
    last, dealer = sketch.rounds[-1].number, len(sketch.players) - 1
    if last >= 4:
        # An east game goes on into the south only while nobody has reached the target.
        target, best = draft.state.board.rules.target_score, game.rounds["scores"].max(1).tolist()
        for index, round_ in enumerate(sketch.rounds):
            passed_on = index > 0 and sketch.rounds[index - 1].number != round_.number
            is_new = round_.honba == 0 or (passed_on and not game.rounds["after_gap"][index])
            if round_.number >= 8 or (round_.number >= 4 and is_new and best[index] >= target):
                return "south"
    stops_early = game.complete and dealer <= last < 4 + dealer and not draft.ends_south_game
    return "east" if stops_early else None
