"""How mjai spells tiles and events: one way to write each, and every known way to read it."""

from etl.mahjong.events import (
    ANKAN,
    CHI,
    DAIMINKAN,
    DISCARD,
    DORA,
    DRAW,
    EXHAUSTIVE,
    FOUR_KANS,
    FOUR_RIICHI,
    FOUR_WINDS,
    KAKAN,
    KITA,
    NAGASHI,
    NINE_TERMINALS,
    NO_WIN,
    PENALTY,
    PON,
    RIICHI,
    RIICHI_ACCEPTED,
    RON,
    TRIPLE_RON,
    TSUMO,
)
from etl.mahjong.tiles import EAST, FACE_NAMES, KIND_NAMES

HIDDEN = "?"

TILE_NAMES = (*KIND_NAMES[:EAST], *"ESWNPFC", "5mr", "5pr", "5sr")
"""By face."""

FACE_OF = {name: face for names in (FACE_NAMES, TILE_NAMES) for face, name in enumerate(names)}
"""Some writers use the notation `1z` and `0m`."""

EVENT_NAMES = {
    DRAW: "tsumo",
    DISCARD: "dahai",
    CHI: "chi",
    PON: "pon",
    DAIMINKAN: "daiminkan",
    ANKAN: "ankan",
    KAKAN: "kakan",
    KITA: "kita",
    RIICHI: "reach",
    RIICHI_ACCEPTED: "reach_accepted",
    DORA: "dora",
    TSUMO: "hora",
    RON: "hora",
    NO_WIN: "ryukyoku",
}

KITA_NAMES = ("kita", "nukidora", "nuki")

TYPE_OF = {name: type_ for type_, name in EVENT_NAMES.items()} | {
    **dict.fromkeys(KITA_NAMES, KITA),
    "minkan": DAIMINKAN,
    "riichi": RIICHI,
    "riichi_accepted": RIICHI_ACCEPTED,
    "ryuukyoku": NO_WIN,
}
"""`hora` gives RON. It is a tsumo if its target is its actor."""

REASONS = {
    EXHAUSTIVE: ("fanpai", "exhaustive_draw"),
    NAGASHI: ("nagashimangan",),
    NINE_TERMINALS: ("kyushukyuhai", "kyushu_kyuhai"),
    FOUR_WINDS: ("sufonrenta", "sufuurenta"),
    FOUR_RIICHI: ("suchareach", "suucha_riichi"),
    FOUR_KANS: ("sukaikan", "suukansansen"),
    TRIPLE_RON: ("sanchaho",),
    PENALTY: ("chombo",),
}
"""Why a round had no win. The first is the one to write."""

RESULT_OF_REASON = {reason: result for result, reasons in REASONS.items() for reason in reasons}
