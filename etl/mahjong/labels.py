"""The names of what the engine works out, each with its code."""

WAIT_SHAPES = (
    *("tanki", "kanchan", "penchan", "ryanmen", "shanpon"),
    *("nobetan", "sanmenchan", "complex"),
)
TANKI, KANCHAN, PENCHAN, RYANMEN, SHANPON, NOBETAN, SANMENCHAN, COMPLEX = range(8)

SAFETIES = ("non_suji", "half_suji", "suji", "honor", "genbutsu")  # worst first
NON_SUJI, HALF_SUJI, SUJI, HONOR, GENBUTSU = range(5)

TILE_CLASSES = ("terminal", "2_or_8", "3_or_7", "4_or_6", "five", "honor")
CLASS_OF_KIND = (*(0, 1, 2, 3, 4, 3, 2, 1, 0) * 3, *(5,) * 7)

KABES = ("no_chance", "one_chance", "none")
NO_KABE = 2

OUTCOMES = (
    *("tsumo", "ron", "nagashi", "deal_in", "lost_to_tsumo"),
    *("bystander", "draw_tenpai", "draw_noten", "aborted"),
)
WON_BY_TSUMO, WON_BY_RON, MADE_NAGASHI, DEALT_IN, LOST_TO_TSUMO = range(5)
BYSTANDER, DRAW_TENPAI, DRAW_NOTEN, ABORTED = range(5, 9)
