"""A win described in words, checked and handed to the scorer."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from etl.calculator.warming import CompiledWhenBusy
from etl.errors import HandError, unknown_name
from etl.hand import score as scorer
from etl.hand.points import pay_win, win_points
from etl.hand.situation import count_dora, count_indicated
from etl.hand.text import Meld, check_copies, counts_of, melds_record
from etl.jit.records import Array, boxed, new
from etl.mahjong.bits import mask_of
from etl.mahjong.melds import Melds
from etl.mahjong.notation import normalize, parse_faces
from etl.mahjong.rules import MAX_KANS, WIND_NAMES
from etl.mahjong.tiles import (
    KIND_NAMES,
    KINDS,
    NONE,
    NORTH,
    Indicators,
    add_indicator,
    kind_of_face,
)
from etl.mahjong.yaku import LIMIT_NAMES, LISTING_ORDER, YAKU_NAMES

_WITH = ("double_riichi", "ippatsu", "chankan", "rinshan", "haitei", "houtei", "tenhou", "chiihou")
_EXCLUSIVE = {"chankan", "rinshan", "haitei", "houtei", "tenhou", "chiihou"}
_WINDS = {
    name: wind
    for wind, (word, kanji) in enumerate(zip(WIND_NAMES, "東南西北", strict=True))
    for name in (word, word[0], kanji)
}


@dataclass(frozen=True)
class Score:
    """What a win is worth. With no `yaku` the hand cannot win, and is worth 0.

    `yaku` gives the han of each yaku and kind of dora, or None for a yakuman. `han`, `fu`,
    `yakuman`, `limit_name` and `points` mean what they do in the `wins` table. `payments` has
    what the `discarder`, or the `dealer` and each `non_dealer`, pays, and `total` is what the
    winner gets. Those two include honba.
    """

    yaku: dict[str, int | None]
    han: int | None
    fu: int
    yakuman: int
    limit_name: str | None
    points: int
    payments: dict[str, int]
    total: int


def score_win(
    faces: list[int],
    melds: list[Meld],
    players: int,
    *,
    win: str,
    tsumo: bool,
    riichi: bool,
    winds: tuple[str, str],
    indicators: tuple[str, str],
    kita: int,
    honba: int,
    with_: str | Sequence[str],
) -> Score:
    counts, laid, score = counts_of(faces), melds_record(melds), new(scorer.HandValue)
    seat, round_wind = map(wind_of, winds)
    dora, ura = map(faces_of, indicators)
    moment = _named_yaku(with_, riichi)
    check_counts(players, seat, kita, honba, max(len(dora), len(ura)))
    laid.kita = kita
    _check_moment(moment, tsumo, seat, laid, bool(ura))
    held = faces + [face for meld in melds for face in meld.faces]
    check_copies(held + dora + ura + [NORTH] * kita, players, "Hand, indicators and kita have")

    situation = score.situation
    situation.kind, situation.tsumo = _winning_kind(win, faces), tsumo
    in_sight = counts_of(held + dora + ura + [NORTH] * kita)[situation.kind]
    if "chankan" in moment and in_sight > 1:
        raise HandError(
            f"With chankan the robbed kan holds the other three {KIND_NAMES[situation.kind]}, "
            "so the hand and the indicators can have only the winning one."
        )
    situation.seat_wind, situation.round_wind, situation.open_tanyao = seat, round_wind, True
    situation.yaku = mask_of(*map(YAKU_NAMES.index, moment))
    situation.dora = count_dora(counts, laid, indicators_of(dora), players)
    situation.ura = count_indicated(counts, laid, indicators_of(ura), players)
    situation.red = sum(face >= KINDS for face in held)
    listed: Any = np.zeros(len(YAKU_NAMES), np.int64)
    _score(np.array(counts), boxed(laid), boxed(score), listed)
    return _result(score, listed.tolist(), seat, tsumo, honba, players)


@CompiledWhenBusy
def _score(
    counts: Any, melds: Array[Melds], scores: Array[scorer.HandValue], listed: Array[int]
) -> None:
    scorer.score_hand(counts, melds[0], scores[0])
    for yaku_id in range(len(listed)):
        listed[yaku_id] = scorer.listed_han(scores[0], yaku_id)


def _result(
    score: scorer.HandValue, listed: list[int], seat: int, tsumo: bool, honba: int, players: int
) -> Score:
    base, deltas, other = int(score.basic), [0] * 4, 2 if seat == 1 else 1
    pay_win(deltas, base, seat, NONE if tsumo else other, NONE, 0, honba if base else 0, players)
    payers = {"dealer": 0, "non_dealer": other} if tsumo else {"discarder": other}
    hans = {YAKU_NAMES[yaku_id]: listed[yaku_id] for yaku_id in LISTING_ORDER if listed[yaku_id]}
    return Score(
        yaku={name: None if han == NONE else han for name, han in hans.items()},
        han=None if score.yakuman else int(score.han),
        fu=int(score.fu),
        yakuman=int(score.yakuman),
        limit_name=LIMIT_NAMES[score.limit - 1] if score.limit else None,
        points=win_points(base, seat == 0, tsumo, players),
        payments={name: -deltas[payer] for name, payer in payers.items() if deltas[payer] < 0},
        total=deltas[seat],
    )


def faces_of(tiles: str | Sequence[str] | None) -> list[int]:
    return parse_faces("".join(_texts(tiles)))


def _texts(given: object) -> list[str]:
    items = list(given) if isinstance(given, list | tuple | set) else [given or ""]
    if not all(isinstance(item, str) for item in items):
        raise HandError(f"Tiles and conditions are text, such as '7p' or 'ippatsu', not {given!r}.")
    return items  # type: ignore[return-value]


def wind_of(name: str) -> int:
    wind = _WINDS.get(normalize(str(name)))
    if wind is None:
        raise HandError(f"A wind is E, S, W or N, not {name!r}.")
    return wind


def _winning_kind(win: str, concealed: list[int]) -> int:
    faces = faces_of(win)
    # A plain five may name a red one, but a red five must be there.
    if len(faces) != 1 or faces[0] not in {*concealed, *map(kind_of_face, concealed)}:
        raise HandError(f"The winning tile must be one of the concealed tiles, and {win!r} is not.")
    return kind_of_face(faces[0])


def indicators_of(faces: list[int]) -> Indicators:
    indicators = new(Indicators)
    for face in faces:
        add_indicator(indicators, 4 * kind_of_face(face))
    return indicators


def _named_yaku(with_: str | Sequence[str], riichi: bool) -> set[str]:
    given = ",".join(_texts(with_)).split(",")
    names = {name.strip().lower().replace("-", "_") for name in given} - {""}
    for name in sorted(names - {*_WITH, "riichi"}):
        raise HandError(str(unknown_name("condition", name, _WITH)))
    if "double_riichi" in names:
        return names - {"riichi"}
    return names | {"riichi"} if riichi else names


def check_counts(players: int, seat: int, kita: int, honba: int, indicators: int) -> None:
    for name, count in (("kita", kita), ("honba", honba)):
        if not isinstance(count, Integral) or not 0 <= int(count) < 1000:
            raise HandError(f"{name} is a count, and {count!r} is not.")
    if kita and players == 4:
        raise HandError("Only a game of three has kita.")
    if seat >= players:
        raise HandError("A game of three has no North seat.")
    if indicators > 1 + MAX_KANS:
        raise HandError("There are at most five indicators.")


def _check_moment(names: set[str], tsumo: bool, seat: int, melds: Melds, has_ura: bool) -> None:
    in_riichi = bool(names & {"riichi", "double_riichi"})
    first_draw = tsumo and not (in_riichi or melds.count or melds.kita)
    needs = {
        "riichi": (melds.open_count == 0, "a closed hand"),
        "double_riichi": (melds.open_count == 0, "a closed hand"),
        "ippatsu": (in_riichi and "rinshan" not in names, "riichi, and no call since"),
        "chankan": (not tsumo, "a ron"),
        "rinshan": (tsumo and bool(melds.kans or melds.kita), "a tsumo, and a kan or kita"),
        "haitei": (tsumo, "a tsumo"),
        "houtei": (not tsumo, "a ron"),
        "tenhou": (first_draw and seat == 0, "the East seat's tsumo on its first draw"),
        "chiihou": (first_draw and seat != 0, "a non-dealer's tsumo on its first draw"),
    }
    for name in sorted(names):
        if not needs[name][0]:
            raise HandError(f"{name} needs {needs[name][1]}.")
    if len(names & _EXCLUSIVE) > 1:
        raise HandError(f"No win has both {' and '.join(sorted(names & _EXCLUSIVE)[:2])}.")
    if has_ura and not in_riichi:
        raise HandError("Ura indicators count only with riichi.")
