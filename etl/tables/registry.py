"""Every table and column. Row buffers, Arrow schemas and docs/tables.md come from here."""
# ruff: noqa: E501

import datetime

from etl.errors import REFUSAL_CODES, unknown_name
from etl.mahjong.actions import ACTIONS
from etl.mahjong.events import CHI, EVENT_TYPES, KITA, RESULTS, SCORERS, SEXES
from etl.mahjong.identity import LOG_FORMATS
from etl.mahjong.labels import KABES, OUTCOMES, SAFETIES, TILE_CLASSES, WAIT_SHAPES
from etl.mahjong.rooms import ROOMS
from etl.mahjong.rules import LENGTHS, WIND_NAMES
from etl.mahjong.sites import SITES
from etl.mahjong.tiles import FACE_NAMES
from etl.mahjong.yaku import LIMIT_NAMES, YAKU_NAMES
from etl.tables.column import (
    AFTER_ACTION,
    BOOL,
    DATE,
    FLOAT,
    HINDSIGHT,
    INT,
    INT8,
    INT16,
    INT32,
    MASK,
    OWN,
    PUBLIC,
    STRING,
    TEXT,
    TILE_SET,
    TIME,
    VALUE,
    GameRow,
    NarrowRow,
    RoundRow,
    Row,
    category,
    column,
)
from etl.tables.splits import SPLITS

TILE = category(FACE_NAMES)

# fmt: off
_SEAT = column(INT, PUBLIC, "0-3; seat 0 deals first")
_IS_DEALER = column(BOOL, PUBLIC, "The seat is the dealer")
_TURN_EVENT = column(INT, AFTER_ACTION, "The `event_index` of the turn's discard")
_OUTCOME = column(category(OUTCOMES), HINDSIGHT, "How the round ended for the seat")
_SCORE_DELTA = column(VALUE, HINDSIGHT, "The seat's whole change over the round, its riichi stick included")
_SAFETY = column(category(SAFETIES, ordered=True), PUBLIC, "The tile's worst class against the opponents in riichi, before the discard; null if there is none", null=True)
_SPLIT = column(category(SPLITS), HINDSIGHT, "90%, 5% and 5% of the games, by a hash of the first deal", since=3)
_RIICHI_OPPONENTS = "How many opponents are in riichi"
_KABE = "Whether the tiles in sight block the tile's two-sided waits; null if `safety` is null"
_TILE_CLASS = "The tile's number, counted from either end of its suit"
_IS_DORA = "An indicator that the seat saw makes this kind dora. Being a red five or a north does not"
_IS_YAKUHAI = "The tile is a dragon, this seat's wind or the round's wind"
_COPIES_SEEN = "Copies of the tile's kind in rivers, melds, kita and visible indicators, before the discard"


class Games(GameRow):
    """One row per game."""

    keys = ("game_id",)

    fingerprint: str = column(STRING, HINDSIGHT, "A hash of the deals and moves, the same for every copy of the game in one format")
    source: str = column(STRING, PUBLIC, "The log's file, or `archive/member`, from the input's name on")
    started_at: datetime.datetime = column(TIME, PUBLIC, "The hour in Tenhou's log id, in Japan time", null=True)
    length: str = column(category(LENGTHS, ordered=True), PUBLIC, "The last scheduled wind", null=True)
    room: str = column(category(ROOMS, ordered=True), PUBLIC, "Tenhou's room. Null in private lobbies, in parlour, skill and CPU games, and for other sites. A game with a room is *ranked*", null=True)
    lobby: int = column(INT32, PUBLIC, "0 is the public lobby", null=True)
    red_fives: bool = column(BOOL, PUBLIC, "One five of each suit is red")
    open_tanyao: bool = column(BOOL, PUBLIC, "Tanyao counts in an open hand")
    fast: bool = column(BOOL, PUBLIC, "The fast clock")
    rule_bits: int = column(INT32, PUBLIC, "The `type` of an mjlog's GO tag, inferred for other formats. 0x10000 marks an unknown length")
    num_rounds: int = column(INT, HINDSIGHT, "Rounds played, repeats included")
    complete: bool = column(BOOL, HINDSIGHT, "False for part of a game, kept by `--keep-partial`")
    log_format: str = column(category(LOG_FORMATS), PUBLIC, "The log's format", since=2)
    site: str = column(category(SITES), PUBLIC, "Where the game was played", null=True, since=2)
    play_id: str = column(STRING, HINDSIGHT, "A hash of the deals and moves by tile face, the same in every format", since=2)
    date: datetime.date = column(DATE, PUBLIC, "The day in Tenhou's or Mahjong Soul's log id, in Japan time", null=True, since=3)
    year: int = column(INT, PUBLIC, "The year of `date`", null=True, since=3)
    split: str = _SPLIT


class Players(GameRow):
    """One row per seat in a game."""

    keys = ("game_id", "seat")

    seat: int = _SEAT
    name: str = column(STRING, PUBLIC, "Guests are all `NoName`", null=True)
    dan: int = column(INT, PUBLIC, "0 newcomer, 1-9 from 9 kyu to 1 kyu, 10-19 from 1 dan to 10 dan, 20 Tenhou-i", null=True)
    rate: float = column(FLOAT, PUBLIC, "The rating before the game", null=True)
    sex: str = column(category(SEXES), PUBLIC, "The avatar; `C` is a computer", null=True)
    final_score: int = column(VALUE, HINDSIGHT, "With leftover sticks; null if the game is not complete", null=True)
    final_points: float = column(FLOAT, HINDSIGHT, "The result with uma and oka", null=True)
    placement: int = column(INT, HINDSIGHT, "From 1; ties favour the lower seat", null=True)
    disconnected: bool = column(BOOL, HINDSIGHT, "The player dropped out at some time in the game", null=True)


class Rounds(RoundRow):
    """One row per round."""

    keys = ("game_id", "round_index")

    round_wind: int = column(category(WIND_NAMES, ordered=True), PUBLIC, "The prevailing wind")
    round_number: int = column(INT, PUBLIC, "From 1: the 2 of East 2")
    honba: int = column(INT, PUBLIC, "Repeat counters")
    riichi_sticks: int = column(INT, PUBLIC, "Sticks on the table at the deal")
    dealer: int = column(INT, PUBLIC, "The dealer's seat")
    dora_indicators: int = column(TEXT, HINDSIGHT, "Sequence: all that were turned in the round")
    ura_indicators: int = column(TEXT, HINDSIGHT, "Sequence; null unless a hand in riichi won", null=True)
    is_all_last: int = column(BOOL, PUBLIC, "This is the last scheduled round, or later; null if that turns on an unknown `length`", null=True)
    result: int = column(category(RESULTS), HINDSIGHT, "How the round ended")
    num_winners: int = column(INT, HINDSIGHT, "2 for a double ron; 0 for nagashi, and for a triple ron unless the site pays all three")


class PlayerRounds(RoundRow):
    """One row per seat in a round."""

    keys = ("game_id", "round_index", "seat")

    seat: int = _SEAT
    is_dealer: bool = _IS_DEALER
    start_hand: int = column(TILE_SET, OWN, "Set: the 13 tiles dealt")
    start_shanten: int = column(INT, OWN, "Of those tiles")
    start_dora: int = column(INT, OWN, "Dora and red fives among them")
    start_score: int = column(VALUE, PUBLIC, "Points at the deal")
    start_rank: int = column(INT, PUBLIC, "Place at the deal, from 1; ties favour the lower seat")
    first_tenpai_turn: int = column(INT, HINDSIGHT, "The first turn whose discard left tenpai", null=True)
    riichi: bool = column(BOOL, HINDSIGHT, "The seat declared riichi, even if the tile was ronned")
    riichi_turn: int = column(INT, HINDSIGHT, "The turn of the declaring discard", null=True)
    open_melds: int = column(INT, HINDSIGHT, "At the end; ankan and kita do not count")
    kita: int = column(INT, HINDSIGHT, "Norths set aside by the end")
    end_hand: int = column(TILE_SET, HINDSIGHT, "Set: the concealed tiles at the end, a winning tile included")
    end_shanten: int = column(INT, HINDSIGHT, "Of those tiles; -1 for a winner")
    won: bool = column(BOOL, HINDSIGHT, "By ron or tsumo; nagashi is no win")
    dealt_in: bool = column(BOOL, HINDSIGHT, "Its discard, kakan or kita was ronned. Pao and an aborting triple ron do not count")
    outcome: int = _OUTCOME
    score_delta: int = _SCORE_DELTA
    seat_wind: int = column(category(WIND_NAMES, ordered=True), PUBLIC, "The seat's own wind; the dealer is east", since=2)
    gap_above: int = column(VALUE, PUBLIC, "Points behind the next higher place at the deal; 0 in a tie, null in first place", null=True, since=2)
    gap_below: int = column(VALUE, PUBLIC, "Points ahead of the next lower place at the deal; null in last place", null=True, since=2)
    win_points: int = column(VALUE, HINDSIGHT, "The `points` of its win, without honba and sticks", null=True, since=3)
    deal_in_points: int = column(VALUE, HINDSIGHT, "The `points` of the hands that it dealt into, added up", null=True, since=3)


class Turns(RoundRow):
    """One row per discard. It describes the seat just after the discard, unless it says otherwise."""

    keys = ("game_id", "round_index", "event_index")

    event_index: int = column(INT, AFTER_ACTION, "The discard's place among the round's events. A riichi before it shifts it")
    seat: int = _SEAT
    turn: int = column(INT, PUBLIC, "The seat's own discard number, from 1")
    is_dealer: bool = _IS_DEALER
    score: int = column(VALUE, PUBLIC, "The seat's points when it chose")
    tiles_left: int = column(INT, PUBLIC, "70 (55 with three players) less all draws")
    visible_dora_indicators: int = column(TEXT, PUBLIC, "Sequence: those that the seat saw when it chose")
    draw: int = column(TILE, OWN, "The last tile drawn; null after chi or pon", null=True)
    discard: int = column(TILE, AFTER_ACTION, "The tile discarded")
    discard_id: int = column(INT, AFTER_ACTION, "Its id, 0-135")
    tsumogiri: bool = column(BOOL, AFTER_ACTION, "It is the very tile just drawn")
    hand_before: int = column(TILE_SET, OWN, "Set: the concealed tiles with the discard")
    hand: int = column(TILE_SET, AFTER_ACTION, "Set: the concealed tiles without it")
    melds: int = column(TEXT, PUBLIC, "Melds in the order of calling; kita are not among them", null=True)
    river: int = column(TEXT, AFTER_ACTION, "Sequence: the seat's discards, this one and called ones included")
    river_tsumogiri: int = column(MASK, AFTER_ACTION, "Bit i is set if tile i of `river` was tsumogiri")
    open_melds: int = column(INT, PUBLIC, "Melds other than ankan")
    kita: int = column(INT, PUBLIC, "Norths set aside")
    dora_count: int = column(INT, AFTER_ACTION, "Dora, red fives and kita, melds included; never ura")
    shanten_before: int = column(INT, OWN, "Of `hand_before`; -1 is complete")
    shanten: int = column(INT, AFTER_ACTION, "Of `hand`; 0 is tenpai")
    ukeire_mask: int = column(MASK, AFTER_ACTION, "Mask of the kinds that lower `shanten`")
    ukeire: int = column(INT, AFTER_ACTION, "Copies of those kinds that the seat cannot see")
    waits: int = column(TILE_SET, AFTER_ACTION, "Kinds: those that complete the hand; null unless tenpai", null=True)
    waits_mask: int = column(MASK, AFTER_ACTION, "The same as a mask; 0 unless tenpai")
    wait_shape: int = column(category(WAIT_SHAPES), AFTER_ACTION, "Null unless tenpai", null=True)
    furiten: bool = column(BOOL, AFTER_ACTION, "Furiten of any kind")
    furiten_discard: bool = column(BOOL, AFTER_ACTION, "A wait lies in the seat's own river")
    can_riichi: bool = column(BOOL, OWN, "Riichi was legal before the discard")
    riichi_declared: bool = column(BOOL, AFTER_ACTION, "This is the declaring discard")
    in_riichi: bool = column(BOOL, AFTER_ACTION, "From the declaring discard on")
    riichi_opponents: int = column(INT, PUBLIC, _RIICHI_OPPONENTS)
    safety: int = column(category(SAFETIES, ordered=True), AFTER_ACTION, _SAFETY.meaning, null=True)
    kabe: int = column(category(KABES, ordered=True), AFTER_ACTION, _KABE, null=True)
    called: bool = column(BOOL, HINDSIGHT, "The discard was taken by chi, pon or daiminkan")
    dealt_in: bool = column(BOOL, HINDSIGHT, "The discard was ronned; an aborting triple ron does not count")
    outcome: int = _OUTCOME
    score_delta: int = _SCORE_DELTA
    current_rank: int = column(INT, PUBLIC, "The seat's place when it chose, from 1. Riichi sticks already paid count", since=2)
    last_tedashi: int = column(TILE, PUBLIC, "The seat's latest discard before this one that was not tsumogiri", null=True, since=2)
    tsumogiri_streak: int = column(INT, PUBLIC, "The seat's tsumogiri in a row just before this discard", since=2)
    first_tenpai: bool = column(BOOL, AFTER_ACTION, "The seat's first discard of the round that leaves tenpai", since=2)
    tile_class: int = column(category(TILE_CLASSES), AFTER_ACTION, _TILE_CLASS, since=2)
    is_dora: bool = column(BOOL, AFTER_ACTION, _IS_DORA, since=2)
    is_yakuhai: bool = column(BOOL, AFTER_ACTION, _IS_YAKUHAI, since=2)
    copies_seen: int = column(INT, AFTER_ACTION, _COPIES_SEEN, since=2)
    visible_dora: int = column(TILE_SET, PUBLIC, "Kinds: those that the seat knew to be dora when it chose", since=3)
    split: str = _SPLIT


class Calls(RoundRow):
    """One row per chi, pon, kan or kita."""

    keys = ("game_id", "round_index", "event_index")

    event_index: int = column(INT, AFTER_ACTION, "The call's place among the round's events")
    seat: int = _SEAT
    turn: int = column(INT, PUBLIC, "The seat's discards so far, plus 1")
    type: int = column(category(EVENT_TYPES[CHI : KITA + 1]), AFTER_ACTION, "The kind of call")
    tile: int = column(TILE, AFTER_ACTION, "The tile taken, added or set aside; for ankan, its kind")
    tiles: int = column(TILE_SET, AFTER_ACTION, "Set: the whole meld")
    from_seat: int = column(INT, PUBLIC, "Whose discard was taken; null for ankan, kakan and kita", null=True)
    shanten_before: int = column(INT, OWN, "Just before the call")
    shanten: int = column(INT, AFTER_ACTION, "Just after it, before any discard or replacement")
    open_melds_after: int = column(INT, AFTER_ACTION, "The seat's melds other than ankan, this call included", since=2)


class Wins(RoundRow):
    """One row per winner. The figures are the log's own, unless `scored_by` says otherwise."""

    keys = ("game_id", "round_index", "seat")

    seat: int = column(INT, HINDSIGHT, "The winner")
    from_seat: int = column(INT, HINDSIGHT, "Who dealt in; null on tsumo", null=True)
    is_tsumo: bool = column(BOOL, HINDSIGHT, "The winner drew the tile")
    turn: int = column(INT, HINDSIGHT, "The winner's discards so far, plus 1")
    tile: int = column(TILE, HINDSIGHT, "The winning tile")
    hand: int = column(TILE_SET, HINDSIGHT, "Set: the concealed tiles, with the winning tile")
    melds: int = column(TEXT, HINDSIGHT, "As in `turns`", null=True)
    wait_shape: int = column(category(WAIT_SHAPES), HINDSIGHT, "Of the hand before it won")
    han: int = column(VALUE, HINDSIGHT, "With dora, and with local yaku that `yaku` has no row for. Null for a yakuman not counted from 13 han, and where `ura` is null", null=True)
    fu: int = column(VALUE, HINDSIGHT, "Rounded up; 0 for thirteen orphans")
    points: int = column(VALUE, HINDSIGHT, "All payments, without honba and sticks")
    limit_name: int = column(category(LIMIT_NAMES, ordered=True), HINDSIGHT, "Null below mangan", null=True)
    yakuman: int = column(INT, HINDSIGHT, "How many yakuman, a double one counting twice. One counted from 13 han is 1")
    dora: int = column(INT, HINDSIGHT, "Han from dora and kita; 0 for a yakuman")
    ura: int = column(INT, HINDSIGHT, "Han from ura dora; null if the log does not show it and the payment does not settle it", null=True)
    red: int = column(INT, HINDSIGHT, "Han from red fives")
    pao_seat: int = column(INT, HINDSIGHT, "The seat that is liable", null=True)
    verified: bool = column(BOOL, HINDSIGHT, "Our own scoring gives the same yaku, han, fu, points and payments. False if the log lacks the ura indicators")
    delta_0: int = column(VALUE, HINDSIGHT, "What this win does to seat 0's score, honba and sticks included")
    delta_1: int = column(VALUE, HINDSIGHT, "Likewise for seat 1")
    delta_2: int = column(VALUE, HINDSIGHT, "Likewise for seat 2")
    delta_3: int = column(VALUE, HINDSIGHT, "Likewise for seat 3; null with three players", null=True)
    scored_by: int = column(category(SCORERS), HINDSIGHT, "`engine` if the log lists no yaku that we can read, so that yaku, han and fu are our own", since=2)


class Yaku(RoundRow):
    """One row per yaku of a win. Dora count as yaku; rows of 0 han are left out."""

    keys = ("game_id", "round_index", "seat", "yaku")

    seat: int = column(INT, HINDSIGHT, "The winner")
    yaku_id: int = column(INT, HINDSIGHT, "Tenhou's id, 0-54")
    yaku: int = column(category(YAKU_NAMES), HINDSIGHT, "Its name")
    han: int = column(VALUE, HINDSIGHT, "Of this yaku alone; null for a yakuman", null=True)


class Events(NarrowRow):
    """One row per event, in the log's order. A round opens with its deals and its first `dora`."""

    keys = ("game_id", "round_index", "event_index")

    event_index: int = column(INT16, PUBLIC, "From 0 in each round")
    type: int = column(category(EVENT_TYPES), AFTER_ACTION, "What happened")
    seat: int = column(INT8, PUBLIC, "Who acted; null for `dora` and `no_win`", null=True)
    tile_id: int = column(INT16, HINDSIGHT, "The tile dealt, drawn, discarded, called, turned or won on; null for ankan", null=True)
    meld_code: int = column(INT32, AFTER_ACTION, "Tenhou's code of a call", null=True)
    from_seat: int = column(INT8, PUBLIC, "Whose tile a chi, pon, daiminkan or ron takes", null=True)
    disconnected: bool = column(BOOL, PUBLIC, "The log marks the acting seat as disconnected at this moment")
    disconnected_seats: int = column(INT8, PUBLIC, "Bit k is set if seat k was")


class Errors(Row):
    """One row per refused log."""

    keys = ()

    source: str = column(STRING, PUBLIC, "As in `games`")
    game_id: str = column(STRING, PUBLIC, "The log id in its name", null=True)
    code: str = column(category(REFUSAL_CODES), PUBLIC, "The kind of fault")
    round_index: int = column(INT32, PUBLIC, "Where the fault is, if it has a place", null=True)
    event_index: int = column(INT32, PUBLIC, "Likewise", null=True)
    message: str = column(STRING, PUBLIC, "The cause, in words")


class Waits(RoundRow):
    """One row per waiting kind of a tenpai turn. Values are for a plain tile, with the seat's riichi and visible dora, and without honba, ura, ippatsu or other luck."""

    keys = ("game_id", "round_index", "event_index", "tile")

    event_index: int = _TURN_EVENT
    seat: int = _SEAT
    tile: int = column(TILE, AFTER_ACTION, "The waiting kind")
    unseen: int = column(INT, AFTER_ACTION, "Copies that the seat cannot see")
    in_wall: int = column(INT, HINDSIGHT, "Copies in nobody's hand among those, the dead wall included")
    has_yaku: bool = column(BOOL, AFTER_ACTION, "A ron on it would have a yaku; furiten is not considered")
    ron_han: int = column(VALUE, AFTER_ACTION, "Null without a yaku, and for a yakuman", null=True)
    ron_fu: int = column(VALUE, AFTER_ACTION, "Null without a yaku", null=True)
    ron_points: int = column(VALUE, AFTER_ACTION, "Null without a yaku", null=True)
    tsumo_points: int = column(VALUE, AFTER_ACTION, "All payments; null if even tsumo has no yaku", null=True)
    dama_points: int = column(VALUE, AFTER_ACTION, "A ron's value without riichi, whatever the seat chose; null without a yaku", null=True, since=2)
    riichi_points: int = column(VALUE, AFTER_ACTION, "A ron's value with riichi, a double one on an uninterrupted first turn; null for an open hand", null=True, since=2)


class Candidates(RoundRow):
    """One row per tile that a turn could have discarded. A declaring discard could have been made without riichi, so it lists them all."""

    keys = ("game_id", "round_index", "event_index", "tile")

    event_index: int = _TURN_EVENT
    seat: int = _SEAT
    tile: int = column(TILE, OWN, "A red five and a plain one are two candidates")
    chosen: bool = column(BOOL, AFTER_ACTION, "It was discarded")
    shanten: int = column(INT, OWN, "After discarding it")
    ukeire: int = column(INT, OWN, "After discarding it, by what the seat saw when it chose")
    safety: int = _SAFETY
    tile_class: int = column(category(TILE_CLASSES), OWN, _TILE_CLASS, since=2)
    is_dora: bool = column(BOOL, OWN, _IS_DORA, since=2)
    is_yakuhai: bool = column(BOOL, OWN, _IS_YAKUHAI, since=2)
    copies_seen: int = column(INT, OWN, _COPIES_SEEN, since=2)
    tile_kabe: int = column(category(KABES, ordered=True), OWN, _KABE, null=True, since=2)
    good_ukeire: int = column(INT, OWN, "The part of `ukeire` whose draw can give a tenpai with five or more unseen winning copies, ignoring yaku and furiten; null unless `shanten` is 1", null=True, since=2)
    would_deal_in: bool = column(BOOL, HINDSIGHT, "An opponent could have ronned it: it waited on it, with a yaku and without furiten", since=2)
    copies_held: int = column(INT, OWN, "Copies of its kind among the concealed tiles, this one included", since=3)


class Decisions(RoundRow):
    """One row per moment when a seat acts or could act. A riichi is two: `riichi`, then the discard."""

    keys = ("game_id", "round_index", "event_index", "seat")

    event_index: int = column(INT, PUBLIC, "The event that offered the choice")
    seat: int = _SEAT
    legal: int = column(TEXT, OWN, "The legal actions, separated by spaces")
    action: int = column(category(ACTIONS), AFTER_ACTION, "The one taken; null if `preempted`", null=True)
    tsumogiri: int = column(BOOL, AFTER_ACTION, "Null unless the action is a discard", null=True)
    forced: bool = column(BOOL, OWN, "Only one action was legal")
    preempted: bool = column(BOOL, HINDSIGHT, "A higher claim hid this seat's choice")
    disconnected: bool = column(BOOL, PUBLIC, "The log marks the seat as disconnected, so the server chose")
    turn: int = column(INT, PUBLIC, "The deciding seat's discards so far, plus 1", since=2)
    melds: int = column(TEXT, PUBLIC, "Its melds when it chose, as in `turns`", null=True, since=2)
    open_melds_before: int = column(INT, PUBLIC, "How many of them are not ankan", since=2)
    offered_tile: int = column(TILE, PUBLIC, "The discard, kakan or kita tile that it could claim; null on its own turn", null=True, since=2)
    from_seat: int = column(INT, PUBLIC, "Who offered that tile", null=True, since=2)
    hand_before: int = column(TILE_SET, OWN, "Set: its concealed tiles when it chose, with a drawn tile but without an offered one", since=2)
    shanten_before: int = column(INT, OWN, "The shanten of `hand_before`", since=2)
    dora_before: int = column(INT, OWN, "Its dora, red fives and kita when it chose, melds included", since=2)
    riichi_opponents: int = column(INT, PUBLIC, _RIICHI_OPPONENTS, since=3)
    discard_event_index: int = column(INT, AFTER_ACTION, "The `event_index` of its row in `turns`; null unless it discarded", null=True, since=3)


class Walls(NarrowRow):
    """One row per round whose wall the log's SHUFFLE seed reproduces."""

    keys = ("game_id", "round_index")

    wall: str = column(STRING, HINDSIGHT, "Sequence: all tiles in the order of use, from the deal to the dead wall")


class Opponents(RoundRow):
    """One row per discard and other seat. The `opponent_` columns describe that opponent just before the discard."""

    keys = ("game_id", "round_index", "event_index", "opponent_seat")

    event_index: int = column(INT, AFTER_ACTION, _TURN_EVENT.meaning, since=2)
    seat: int = column(INT, PUBLIC, "Who discards", since=2)
    opponent_seat: int = column(INT, PUBLIC, "The opponent", since=2)
    opponent_is_dealer: bool = column(BOOL, PUBLIC, "The opponent is the dealer", since=2)
    opponent_in_riichi: bool = column(BOOL, PUBLIC, "The opponent has declared riichi", since=2)
    opponent_riichi_turn: int = column(INT, PUBLIC, "The turn of its declaring discard", null=True, since=2)
    opponent_open_melds: int = column(INT, PUBLIC, "Its melds other than ankan", since=2)
    opponent_melds: int = column(TEXT, PUBLIC, "Its melds, as in `turns`", null=True, since=2)
    opponent_river: int = column(TEXT, PUBLIC, "Sequence: its discards, called ones included", null=True, since=2)
    safety: int = column(category(SAFETIES, ordered=True), AFTER_ACTION, "The discard's class against this opponent, in riichi or not", since=2)
    early_outside: bool = column(BOOL, AFTER_ACTION, "One of the opponent's first six discards, before its riichi, lies strictly between this tile and the 5 of its suit", since=2)
    matagi: bool = column(BOOL, AFTER_ACTION, "The tile completes a two-sided shape that holds the opponent's riichi tile or, without riichi, its last tedashi", since=2)
    opponent_shanten: int = column(INT, HINDSIGHT, "Its shanten; 0 is tenpai", since=2)
    opponent_waits_mask: int = column(MASK, HINDSIGHT, "Mask of its waits; 0 unless tenpai", since=2)
    ron_points: int = column(VALUE, HINDSIGHT, "What its ron on this tile would pay, with ippatsu, houtei and an open kan's new dora, but without ura, honba and sticks; null if it cannot ron", null=True, since=2)
    ronned: bool = column(BOOL, HINDSIGHT, "This opponent won on the discard", since=2)
    safe_mask: int = column(MASK, PUBLIC, "Mask of the kinds that all could see it cannot ron: its own discards, and tiles that it has let pass since its riichi or its last discard", since=3)
    live_suji: int = column(INT, PUBLIC, "How many of the 18 two-sided waits (12 with three players) have neither tile in `safe_mask`", since=3)
# fmt: on


TABLES: dict[str, type[Row]] = {
    "games": Games,
    "players": Players,
    "rounds": Rounds,
    "player_rounds": PlayerRounds,
    "turns": Turns,
    "calls": Calls,
    "wins": Wins,
    "yaku": Yaku,
    "events": Events,
    "errors": Errors,
    "waits": Waits,
    "candidates": Candidates,
    "decisions": Decisions,
    "walls": Walls,
    "opponents": Opponents,
}


def row_of(table: str) -> type[Row]:
    if table not in TABLES:
        raise unknown_name("table", table, TABLES)
    return TABLES[table]
