"""The numbers that the expert plays by. `scripts/tune_expert.py` fits them to self-play."""

import json
from functools import cache
from importlib.resources import files

from etl.jit.records import Record


class Weights(Record):
    """All are above 0."""

    # The standings:
    swing: float  # how far a round moves the gap between two scores, in points
    raw_points: float  # what a point is worth apart from the final place
    dealership: float  # keeping the deal, in points
    draw_swing: float  # being tenpai at a draw, against not being so, in points
    # Which opponents are tenpai, and for how much:
    dama_tenpai: float  # the chance for a closed hand after 12 discards
    one_call_tenpai: float  # the same for a hand with one call
    two_calls_tenpai: float  # the odds, not the chance, with two; each further call trebles them
    riichi_han: float  # a riichi's han, without the dora in sight
    open_han: float  # likewise for any other hand
    dora_risk: float  # the han that dealing in with a dora adds
    # What they wait on, against a two-sided wait:
    edge_wait: float  # kanchan and penchan
    pair_wait: float  # shanpon
    single_wait: float  # tanki
    honor_wait: float  # a factor for honours
    early_outside: float  # a factor for tiles outside an early discard
    off_yaku: float  # a factor for tiles that do not fit the yaku that melds suggest
    # Danger:
    risk: float  # a factor for the cost of this discard
    push_risk: float  # for later discards, against that of an unseen tile now
    fold_risk: float  # for those of folding, against the safest tiles held
    coming_risk: float  # what each turn adds to the cost of a discard, in points
    hoarding: float  # the gain in parting with a tile before it is dangerous
    repeat_safety: float  # the share of the risk that a second copy in hand makes up for
    # How soon others end the round, as chances a turn:
    calm_end: float  # from the 12th turn, with no threat in sight
    threat_end: float  # for each opponent that is tenpai
    riichi_end: float  # a factor for the hand that others have to fold against
    # Waits:
    dama_ron: float  # rons for each tsumo, without riichi
    riichi_ron: float  # with it
    outer_ron: float  # a factor for terminals and honours
    middle_ron: float  # a factor for 4, 5 and 6
    ura_han: float  # ura and ippatsu
    riichi_risk: float  # a factor for later discards in riichi
    riichi_cost: float  # the stick and the lost choices, in points
    patience: float  # the chance a turn at which a wait wins half of its rounds
    # Steps not yet looked at, as chances a turn:
    closed_wait: float  # from tenpai to a win
    open_wait: float
    last_step: float  # from 1-shanten to tenpai
    second_step: float
    early_step: float
    next_step: float  # a factor for the step from 1-shanten where it has been looked at
    backing: float  # a factor for a route on which the discard has given up shanten
    carry_over: float  # how much of a wide step now is still there in later ones
    # Shape: how well the unseen tiles would fit:
    shapeliness: float  # the weight of all these in later steps
    run_fit: float
    side_fit: float
    gap_fit: float
    pair_fit: float
    meld_fit: float  # for each meld, in place of its tiles
    improving: float  # the weight of shape in the step that has been looked at
    # Calls:
    pon_speed: float  # tiles that can be called for each that is drawn
    chi_speed: float
    open_speed: float  # a factor for the later steps of a hand that can call
    tanyao_speed: float
    flush_speed: float
    triplets_speed: float
    pairs_speed: float  # seven pairs
    yakuhai_pair: float  # the chance of the triplet, for each unseen copy
    yakuhai_single: float  # likewise
    call_cost: float  # the safe tiles that a call gives up, in points
    call_risk: float  # and against the cost of a discard
    kan_han: float
    kan_risk: float
    # The han that a hand far from tenpai is heading for:
    closed_han: float  # riichi and what comes with it
    coming_han: float  # dora and kita yet to be drawn
    dora_kept: float
    lone_dora: float
    yakuhai_han: float
    pattern_han: float  # sanshoku and ittsu
    simples_han: float  # tanyao in a closed hand
    flush_han: float
    still_closed: float  # for a hand that may not need to call
    second_route: float  # the share of the second best route that is added to the best
    redeal: float  # a new deal in place of nine terminals, in points


@cache
def fitted_weights(players: int) -> dict[str, float]:
    """In the order of the record's fields."""
    fitted = json.loads((files("etl.players.expert") / "weights.json").read_text())[str(players)]
    return {name: fitted[name] for name, _ in Weights.layout()}
