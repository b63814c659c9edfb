"""Loads that would run, and give rows that are not the ones meant."""

import difflib
import logging
from collections import Counter
from collections.abc import Iterable

from etl.errors import UsageError
from etl.mahjong.notation import normalize
from etl.store.read.relations import Reference

_DURING_PLAY = ("turns", "calls", "events", "decisions", "waits", "candidates", "opponents")
_OF_THE_TILE = "safety kabe tile_class is_dora is_yakuhai copies_seen called dealt_in"
_LEFT_BY_IT = (
    "tsumogiri hand dora_count ukeire_mask waits waits_mask wait_shape furiten furiten_discard "
    "first_tenpai"
)
_OF_EITHER_SEAT = "is_dealer in_riichi open_melds melds river shanten waits_mask"
_OF_A_WAIT = "waits wait_shape furiten"

_OTHER_SENSES = [
    (_DURING_PLAY, "player_rounds", "open_melds kita", "is the count at the end of the round"),
    (
        _DURING_PLAY,
        "player_rounds",
        "riichi",
        "is true for the whole round, even before the riichi",
    ),
    (_DURING_PLAY, "player_rounds", "dealt_in", "is true for the whole round, not for one tile"),
    (_DURING_PLAY, "rounds", "dora_indicators", "includes those that were turned later"),
    (_DURING_PLAY, "rounds", "riichi_sticks", "is the count at the deal"),
    (_DURING_PLAY, "players", "disconnected", "is true for the whole game"),
    (("candidates",), "turns", f"{_OF_THE_TILE} {_LEFT_BY_IT}", "is that of the chosen tile"),
    (("waits",), "turns", _OF_THE_TILE, "is that of the discard, not of the waiting tile"),
    (("opponents",), "turns", "dealt_in", "is true if any seat ronned the discard"),
    (("opponents",), "turns", _OF_EITHER_SEAT, "is that of the seat that discards"),
    (("opponents",), "turns", _OF_A_WAIT, "is that of the seat that discards"),
    (("opponents",), "player_rounds", "riichi_turn", "is that of the seat that discards"),
]
"""Loaded with these tables, these columns of that parent do not describe the row itself."""

_MEANT = {
    ("candidates", "kabe"): "tile_kabe",
    ("candidates", "dealt_in"): "would_deal_in",
    ("calls", "open_melds"): "open_melds_after",
    ("decisions", "open_melds"): "open_melds_before",
    ("opponents", "dealt_in"): "ronned",
    **{
        (table, name): own
        for table in ("turns", "waits", "candidates", "opponents")
        for name, own in [("riichi", "in_riichi"), ("dora_indicators", "visible_dora_indicators")]
    },
    **{
        ("opponents", name): f"opponent_{name}"
        for name in [*_OF_EITHER_SEAT.split(), "riichi_turn"]
    },
    ("opponents", "riichi"): "opponent_in_riichi",
    ("opponents", "waits"): "opponent_waits_mask",
}


def refuse_another_sense(table: str, name: str, reference: Reference) -> None:
    """`name` is as the user wrote it, so one with its table in front is never refused."""
    for tables, parent, names, sense in _OTHER_SENSES:
        if table in tables and reference.table == parent and name in names.split():
            meant = f" You may want {_MEANT[table, name]!r}." if (table, name) in _MEANT else ""
            raise UsageError(
                f"With {table}, {name!r} would come from {parent}, where it {sense}.{meant} "
                f"If you mean that column of {parent}, write '{parent}.{name}'."
            )


def require_players(wanted: Iterable[str], names_by_part: Iterable[list[str]]) -> None:
    """Reads no further than it must: usually the first parts hold every wanted name."""
    absent, known = list(dict.fromkeys(wanted)), Counter[str]()
    for names in names_by_part:
        known.update(names)
        absent = [name for name in absent if name not in known]
        if not absent:
            return
    first, *others = absent
    commonest = ", ".join(repr(name) for name, _ in known.most_common(5))
    hint = suggest_player(first, known) or (known and f" The commonest names: {commonest}.") or ""
    more = f" {len(others):,} more of the names match nobody." if others else ""
    raise UsageError(f"No player is named {first!r}.{hint}{more}")


def account_for_undated(column: str, undated: int, games: int) -> None:
    """For a filter on time, which no game without a date can match."""
    if undated == games > 0:
        raise UsageError(
            f"where[{column!r}]: no game here has one. It comes from a log id in a file's name."
        )
    if undated:
        logging.getLogger(__name__).warning(
            f"{undated:,} of {games:,} games have no {column}, so no filter on it matches them."
        )


def suggest_player(name: str, known: Iterable[str]) -> str:
    """A sentence with the nearest name, whatever its case and width; empty if none is near."""
    plain, wanted = {normalize(each): each for each in sorted(known)}, normalize(name)
    nearest = difflib.get_close_matches(wanted, plain, n=1)
    longer = sorted((each for each in plain if wanted and wanted in each), key=len)
    return f" Did you mean {plain[(longer or nearest)[0]]!r}?" if longer or nearest else ""
