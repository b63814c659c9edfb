"""A game as it was logged: its events, and what the log claims at the end of each round."""

import datetime
from dataclasses import dataclass
from typing import Annotated, Any

from numpy.typing import NDArray

from etl.jit.records import Array, Record
from etl.mahjong.rules import AGAINST_HUMANS
from etl.mahjong.tiles import Indicators

EVENT_TYPES = (
    *("deal", "draw", "discard", "chi", "pon", "daiminkan", "ankan", "kakan", "kita"),
    *("riichi", "riichi_accepted", "dora", "tsumo", "ron", "no_win"),
)
DEAL, DRAW, DISCARD, CHI, PON, DAIMINKAN, ANKAN, KAKAN, KITA = range(9)
RIICHI, RIICHI_ACCEPTED, DORA, TSUMO, RON, NO_WIN = range(9, 15)

RESULTS = (
    *("ron", "tsumo", "exhaustive", "nagashi"),
    *("nine_terminals", "four_winds", "four_riichi", "four_kans", "triple_ron", "penalty"),
)
BY_RON, BY_TSUMO, EXHAUSTIVE, NAGASHI = range(4)
NINE_TERMINALS, FOUR_WINDS, FOUR_RIICHI, FOUR_KANS, TRIPLE_RON, PENALTY = range(4, 10)

SEXES = ("M", "F", "C")

SCORERS = ("log", "engine")
BY_LOG, BY_ENGINE = range(2)

MAX_ROUNDS = 512  # of a game; the arrays that hold one are this long
MAX_SHOWN_MELDS = 8  # four melds and four kita
MAX_LISTED_YAKU = 16

Scores = Annotated[Array[int], 4]


class Event(Record):
    """One thing that happened. A round opens with its deals and its first indicator."""

    type: Annotated[int, "i1"]
    seat: Annotated[int, "i1"]  # NONE for dora and no_win
    tile: Annotated[int, "<i2"]  # of a call: the tile taken or added; NONE for ankan
    meld: Annotated[int, "<u2"]  # Tenhou's code of a call, else 0
    from_seat: Annotated[int, "i1"]
    offline: Annotated[int, "i1"]  # mask of the seats that are disconnected


class Round(Record):
    """How a round starts and ends, and where its events are."""

    rule_bits: int
    number: int  # wind * 4 + dealer
    honba: int
    sticks: int
    scores: Scores
    first_event: int
    end_event: int
    result: int
    ranked: int  # 1 if Tenhou's ranked rules held, so that they are enforced
    rule_set: int  # a place in sites.RULE_SETS
    after_gap: int  # 1 if the log leaves out rounds just before this one


class ShownHand(Record):
    count: int
    tiles: Annotated[Array[int], 14]  # ascending


class Settlement(Record):
    before: Scores
    deltas: Scores


class LoggedWin(Record):
    """What a log says of a win, less what its event says: in mjlog, an AGARI tag."""

    settlement: Settlement
    hand: ShownHand
    meld_count: int
    melds: Annotated[Array[int], MAX_SHOWN_MELDS]
    dora: Indicators
    ura: Indicators
    yaku_count: int
    yaku: Annotated[Array[int], MAX_LISTED_YAKU]
    han: Annotated[Array[int], MAX_LISTED_YAKU]  # NONE for a yakuman
    other_han: int  # of local yaku, which have no id; NONE if one is a yakuman
    fu: int
    points: int
    limit: int
    pao_seat: int
    scored_by: int  # a place in SCORERS
    ura_missing: int  # 1 if the log leaves out ura indicators that count for this win
    ura_unknown: int  # 1 if neither the log nor the payments settle the han and the ura


class LoggedNoWin(Record):
    """What a log says of a round that nobody won: in mjlog, a RYUUKYOKU tag."""

    settlement: Settlement
    hands: Annotated[Array[ShownHand], 4]


@dataclass(slots=True)
class Player:
    """None is what the log does not say."""

    name: str | None = None
    dan: int | None = None
    rate: float | None = None
    sex: str | None = None
    final_score: int | None = None
    final_points: float | None = None  # None in a whole game too, if the site's uma is unknown
    disconnected: bool | None = False


@dataclass(slots=True)
class Game:
    """A whole log. The arrays hold the records above, in the order of play."""

    rule_bits: int
    lobby: int | None
    wall_seed: str | None
    players: list[Player]
    rounds: NDArray[Any]
    events: NDArray[Any]
    wins: NDArray[Any]
    no_wins: NDArray[Any]
    complete: bool = True
    log_format: str = "mjlog"
    site: str | None = "tenhou"
    trusted: bool = False  # it comes from a dataset, so only its moves are checked
    date: datetime.date | None = None  # of a game whose id gives a day and no hour


def mark_selfplay(game: Game, says_so: bool = False) -> None:
    """Set the site of an mjlog from our own referee. Tenhou's games always seat a person."""
    only_cpus = all(player.sex == "C" for player in game.players)
    if says_so or (only_cpus and not game.rule_bits & AGAINST_HUMANS):
        game.site = "selfplay"
        for player in game.players:
            player.dan = player.rate = None
