"""The yaku, under Tenhou's ids. A set of yaku is a mask of those ids."""

import numpy as np

from etl.mahjong.bits import mask_of

_WINDS = ("ton", "nan", "shaa", "pei")

# Name, han when closed, han when open.
_REGULAR = (
    ("menzen_tsumo", 1, 0),
    ("riichi", 1, 0),
    ("ippatsu", 1, 0),
    ("chankan", 1, 1),
    ("rinshan", 1, 1),
    ("haitei", 1, 1),
    ("houtei", 1, 1),
    ("pinfu", 1, 0),
    ("tanyao", 1, 1),
    ("iipeikou", 1, 0),
    *((f"jikaze_{wind}", 1, 1) for wind in _WINDS),
    *((f"bakaze_{wind}", 1, 1) for wind in _WINDS),
    ("haku", 1, 1),
    ("hatsu", 1, 1),
    ("chun", 1, 1),
    ("double_riichi", 2, 0),
    ("chiitoitsu", 2, 0),
    ("chanta", 2, 1),
    ("ittsu", 2, 1),
    ("sanshoku_doujun", 2, 1),
    ("sanshoku_doukou", 2, 2),
    ("sankantsu", 2, 2),
    ("toitoi", 2, 2),
    ("sanankou", 2, 2),
    ("shousangen", 2, 2),
    ("honroutou", 2, 2),
    ("ryanpeikou", 3, 0),
    ("junchan", 3, 2),
    ("honitsu", 3, 2),
    ("chinitsu", 6, 5),
)
_YAKUMAN = (
    *("renhou", "tenhou", "chiihou", "daisangen", "suuankou", "suuankou_tanki", "tsuuiisou"),
    *("ryuuiisou", "chinroutou", "chuuren", "junsei_chuuren", "kokushi", "kokushi_juusanmen"),
    *("daisuushii", "shousuushii", "suukantsu"),
)
YAKU_NAMES = (*(name for name, _, _ in _REGULAR), *_YAKUMAN, "dora", "ura_dora", "aka_dora")

CLOSED_HAN = np.array([closed for _, closed, _ in _REGULAR])
OPEN_HAN = np.array([opened for _, _, opened in _REGULAR])
YAKUMAN = mask_of(*map(YAKU_NAMES.index, _YAKUMAN))
CLOSED_ONLY = mask_of(*np.flatnonzero(OPEN_HAN == 0).tolist())

DORA_ID, URA_ID, RED_ID = map(YAKU_NAMES.index, ("dora", "ura_dora", "aka_dora"))

LISTING_ORDER = (
    *(21, 1, 2, 3, 4, 5, 6, 0, 7, 9, 32, 22, 24, 25, 27, 30, 29, 28, 26, *range(10, 21)),
    *(8, 23, 33, 31, 34, 35, *range(36, 52), DORA_ID, RED_ID, URA_ID),
)
"""The order in which a log lists the yaku of a win."""

LIMIT_NAMES = ("mangan", "haneman", "baiman", "sanbaiman", "yakuman")
"""Tenhou numbers these from 1; 0 is no limit."""


def _bit(name: str) -> int:
    return 1 << YAKU_NAMES.index(name)


MENZEN_TSUMO = _bit("menzen_tsumo")
RIICHI_YAKU = _bit("riichi")
IPPATSU = _bit("ippatsu")
CHANKAN = _bit("chankan")
RINSHAN = _bit("rinshan")
HAITEI = _bit("haitei")
HOUTEI = _bit("houtei")
PINFU = _bit("pinfu")
TANYAO = _bit("tanyao")
IIPEIKOU = _bit("iipeikou")
SEAT_EAST = _bit("jikaze_ton")  # the other winds follow it
ROUND_EAST = _bit("bakaze_ton")
HAKU = _bit("haku")  # hatsu and chun follow it
DOUBLE_RIICHI = _bit("double_riichi")
CHIITOITSU = _bit("chiitoitsu")
CHANTA = _bit("chanta")
ITTSU = _bit("ittsu")
SANSHOKU_DOUJUN = _bit("sanshoku_doujun")
SANSHOKU_DOUKOU = _bit("sanshoku_doukou")
SANKANTSU = _bit("sankantsu")
TOITOI = _bit("toitoi")
SANANKOU = _bit("sanankou")
SHOUSANGEN = _bit("shousangen")
HONROUTOU = _bit("honroutou")
RYANPEIKOU = _bit("ryanpeikou")
JUNCHAN = _bit("junchan")
HONITSU = _bit("honitsu")
CHINITSU = _bit("chinitsu")
TENHOU = _bit("tenhou")
CHIIHOU = _bit("chiihou")
DAISANGEN = _bit("daisangen")
SUUANKOU = _bit("suuankou")
SUUANKOU_TANKI = _bit("suuankou_tanki")
TSUUIISOU = _bit("tsuuiisou")
RYUUIISOU = _bit("ryuuiisou")
CHINROUTOU = _bit("chinroutou")
CHUUREN = _bit("chuuren")
JUNSEI_CHUUREN = _bit("junsei_chuuren")
KOKUSHI = _bit("kokushi")
KOKUSHI_JUUSANMEN = _bit("kokushi_juusanmen")
DAISUUSHII = _bit("daisuushii")
SHOUSUUSHII = _bit("shousuushii")
SUUKANTSU = _bit("suukantsu")
