"""What differs from one site to another, and from one of Tenhou's eras to another."""

from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from etl.mahjong.yaku import DAISUUSHII, JUNSEI_CHUUREN, KOKUSHI_JUUSANMEN, SUUANKOU_TANKI

SITES = ("tenhou", "majsoul", "selfplay")
JAPAN = timezone(timedelta(hours=9))


class RuleSet(NamedTuple):
    """The defaults are Tenhou's rules of today. Uma is given from second place down."""

    kuikae: bool = False  # a caller may discard the tile that it could have used instead
    triple_ron_pays: bool = False
    kokushi_robs_ankan: bool = False
    double_yakuman: int = 0  # a mask of yaku
    pao_covers_all: bool = True  # the liable seat also pays for the hand's other yakuman
    dealt_fourteen: bool = False  # so any tile of a dealer's complete deal is the winning one
    oka: bool = True  # results count from the target score, not from the starting score
    east_uma: tuple[int, int, int] = (10, -10, -20)
    south_uma: tuple[int, int, int] = (10, -10, -20)
    sanma_uma: tuple[int, int, int] = (0, -20, 0)


TENHOU, TENHOU_2009, TENHOU_2007, MAJSOUL = range(4)
RULE_SETS = (
    RuleSet(),
    RuleSet(east_uma=(5, -5, -10)),
    RuleSet(east_uma=(5, -5, -10), kuikae=True),
    RuleSet(
        triple_ron_pays=True,
        kokushi_robs_ankan=True,
        double_yakuman=SUUANKOU_TANKI | DAISUUSHII | KOKUSHI_JUUSANMEN | JUNSEI_CHUUREN,
        pao_covers_all=False,
        dealt_fourteen=True,
        oka=False,
        east_uma=(5, -5, -15),
        south_uma=(5, -5, -15),
        sanma_uma=(0, -15, 0),
    ),
)

_KUIKAE_BARRED = datetime(2007, 11, 29, tzinfo=JAPAN)
_RANKED_RULES_SETTLED = datetime(2007, 12, 1, tzinfo=JAPAN)
_EAST_UMA_RAISED = datetime(2009, 8, 1, tzinfo=JAPAN)
_ROUNDING_ENDED = datetime(2022, 1, 21, tzinfo=JAPAN)


def rule_set_of(site: str | None, started_at: datetime | None) -> int:
    """A game's place in RULE_SETS. One from an unknown site gets Tenhou's."""
    if site == "majsoul":
        return MAJSOUL
    if started_at is None or started_at >= _EAST_UMA_RAISED:
        return TENHOU
    return TENHOU_2009 if started_at >= _KUIKAE_BARRED else TENHOU_2007


def ranked_rules_held(room: str | None, started_at: datetime | None) -> bool:
    """Whether a game must keep Tenhou's ranked rules. Any other need only be possible."""
    return room is not None and (started_at is None or started_at >= _RANKED_RULES_SETTLED)


def scores_were_rounded(started_at: datetime | None) -> bool:
    """Whether Tenhou rounded the final scores to 1000 before it turned them into points."""
    return started_at is not None and started_at < _ROUNDING_ENDED
