"""The last item of a round: who won, what for and how much, or the kind of draw."""

import re
from functools import lru_cache, partial
from typing import Any
from unicodedata import normalize

from etl.formats.reconstruct.sketch import (
    ROUND_WIND_YAKU,
    SEAT_WIND_YAKU,
    Ending,
    Lookup,
    bad_value,
    integer,
    items,
    scores_of,
)
from etl.mahjong.events import (
    EXHAUSTIVE,
    FOUR_KANS,
    FOUR_RIICHI,
    FOUR_WINDS,
    MAX_LISTED_YAKU,
    NAGASHI,
    NINE_TERMINALS,
    PENALTY,
    TRIPLE_RON,
)
from etl.mahjong.tiles import NONE
from etl.mahjong.yaku import DORA_ID, YAKU_NAMES, YAKUMAN

# fmt: off
TENHOU_YAKU = (
    "門前清自摸和", "立直", "一発", "槍槓", "嶺上開花", "海底摸月", "河底撈魚", "平和", "断幺九",
    "一盃口", "自風 東", "自風 南", "自風 西", "自風 北", "場風 東", "場風 南", "場風 西",
    "場風 北", "役牌 白", "役牌 發", "役牌 中", "両立直", "七対子", "混全帯幺九", "一気通貫",
    "三色同順", "三色同刻", "三槓子", "対々和", "三暗刻", "小三元", "混老頭", "二盃口",
    "純全帯幺九", "混一色", "清一色", "人和", "天和", "地和", "大三元", "四暗刻", "四暗刻単騎",
    "字一色", "緑一色", "清老頭", "九蓮宝燈", "純正九蓮宝燈", "国士無双", "国士無双13面",
    "大四喜", "小四喜", "四槓子", "ドラ", "裏ドラ", "赤ドラ",
)
# fmt: on
_YAKU_IDS = {name: yaku for yaku, name in enumerate(TENHOU_YAKU)} | {
    # Mahjong Soul's names.
    "役牌:自風牌": SEAT_WIND_YAKU,
    "役牌:場風牌": ROUND_WIND_YAKU,
    "抜きドラ": DORA_ID,
    "ダブル立直": YAKU_NAMES.index("double_riichi"),
    "国士無双十三面待ち": YAKU_NAMES.index("kokushi_juusanmen"),
}
_RENHOU = YAKU_NAMES.index("renhou")
LIMITS = {"満貫": 1, "跳満": 2, "倍満": 3, "三倍満": 4, "役満": 5, "数え役満": 5}

DRAWS = {
    "流局": NONE,  # some writers call every draw this, so the replay decides
    "全員聴牌": EXHAUSTIVE,
    "全員不聴": EXHAUSTIVE,
    "流し満貫": NAGASHI,
    "九種九牌": NINE_TERMINALS,
    "四風連打": FOUR_WINDS,
    "四家立直": FOUR_RIICHI,
    "四槓散了": FOUR_KANS,
    "四開槓": FOUR_KANS,
    "三家和了": TRIPLE_RON,
    "三家和": TRIPLE_RON,
    "チョンボ": PENALTY,
    "錯和": PENALTY,
}
TENPAI = {"全員聴牌": 0b1111, "全員不聴": 0}
_UNFINISHED = "不明"
_SEATS = {n: Lookup(partial(integer, what="a seat", low=0, high=n - 1)) for n in (3, 4)}

_YAKU = re.compile(r"(.+)\((?:([0-9]{1,2})飜|役満)\)")
_SCORE = re.compile(r"(?:([0-9]{2,3})符[0-9]+飜|(\D+))([0-9]{3,6})(?:-([0-9]{3,6}))?点(∀?)")


def endings_of(result: Any, players: int) -> list[Ending]:
    """Nothing, if the round was left unfinished."""
    if not items(result, "a result") or result[0] == _UNFINISHED:
        return []
    if not isinstance(name := result[0], str):
        raise bad_value(name, "the name of a result")
    if name in DRAWS or (len(result) < 3 and name != "和了"):
        # The replay works out a draw whose name is in another language.
        deltas = scores_of(result[1], players) if len(result) > 1 and result[1] else None
        tenpai = TENPAI.get(name, NONE)
        return [Ending(result=DRAWS.get(name, NONE), tenpai=tenpai, deltas=deltas)]
    if len(result) not in (3, 5, 7):
        raise bad_value(result, "a win's payments and details")
    wins = [_win(result[at], result[at + 1], players) for at in range(1, len(result), 2)]
    return sorted(wins, key=lambda win: (win.winner - win.from_seat) % 4)


def _win(deltas: Any, details: Any, players: int) -> Ending:
    seats = items(details, "the details of a win", 2)[:3]
    winner, payer, *liable = _SEATS[players].each(seats, "three seats")
    win = Ending(winner, payer, deltas=scores_of(deltas, players))
    win.yaku, win.other_han = _yaku_in(details[4:])
    if liable:
        win.pao_seat = NONE if liable[0] == winner else liable[0]
    if win.yaku or win.other_han:
        win.fu, win.limit, win.points = _figures_in(str(details[3]), players)
    return win


def _yaku_in(texts: list[Any]) -> tuple[dict[int, int], int]:
    """The han of each known yaku, and of the others together. Nothing if a text gives no han."""
    found: dict[int, int] = {}
    for text in texts:
        listed = _yaku_of(text) if isinstance(text, str) else None
        if listed is None:
            return {}, 0
        yaku, han = listed
        so_far = found.get(yaku, 0)
        found[yaku] = NONE if NONE in (han, so_far) else so_far + han
    if NONE in found.values():
        found = {yaku: han for yaku, han in found.items() if han == NONE}
    elif len(found) > MAX_LISTED_YAKU or not 0 < sum(found.values()) < 128:
        return {}, 0
    other_han = found.pop(NONE, 0)
    return found, other_han


@lru_cache(maxsize=1024)
def _yaku_of(text: str) -> tuple[int, int] | None:
    """Its id, or NONE for a name that has none; and its han, or NONE for a yakuman."""
    match = _YAKU.fullmatch(normalize("NFKC", text))
    if match is None:
        return None
    yaku, han = _YAKU_IDS.get(match[1], NONE), int(match[2] or NONE)
    if yaku != NONE and YAKUMAN >> yaku & 1:
        return yaku, han if yaku == _RENHOU and 0 < han < 13 else NONE  # often a mangan
    return (NONE if han == NONE else yaku), han


@lru_cache(maxsize=1024)
def _figures_in(text: str, players: int) -> tuple[int, int, int]:
    """Fu, limit and points, each NONE if the text does not give it."""
    match = _SCORE.fullmatch(text)
    if match is None:
        return NONE, NONE, NONE
    fu, limit, paid, dealer_paid, by_each = match.groups()
    if dealer_paid:
        points = int(dealer_paid) + (players - 2) * int(paid)
    else:
        points = int(paid) * (players - 1 if by_each else 1)
    return (int(fu), 0, points) if fu else (NONE, LIMITS.get(limit, NONE), points)
