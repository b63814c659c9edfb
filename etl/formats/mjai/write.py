"""The one writer of mjai's events: for the export, for the bot's answers and for outside bots.

Three players have no standard. As riichienv reads them, lists have three items, and a North
that is set aside is a `kita` event.
"""

import json
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from etl.formats.mjai.spelling import EVENT_NAMES, HIDDEN, REASONS, TILE_NAMES
from etl.mahjong.events import (
    ANKAN,
    CHI,
    DAIMINKAN,
    DEAL,
    DISCARD,
    DORA,
    DRAW,
    KAKAN,
    PENALTY,
    RIICHI,
    RIICHI_ACCEPTED,
    TSUMO,
)
from etl.mahjong.melds import meld_size, meld_tile
from etl.mahjong.rules import NO_RED_FIVES, length_of, players_of
from etl.mahjong.tiles import EAST, NONE, face_of

EventFields = tuple[int, int, int, int, int]  # type, seat, tile, meld, from_seat

dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Message(dict[str, Any]):
    """One event. Those of moves are shared, so change none."""

    @cached_property
    def line(self) -> str:
        return dumps(self) + "\n"


def message(type_: str, **fields: Any) -> Message:
    """Fields that are None are left out."""
    return Message(type=type_, **{key: value for key, value in fields.items() if value is not None})


def game_start(names: Sequence[str], rule_bits: int, **more: Any) -> Message:
    kyoku_first = {"east": 4, "south": 0, None: None}[length_of(rule_bits)]
    red_fives = not rule_bits & NO_RED_FIVES
    return message("start_game", names=names, kyoku_first=kyoku_first, aka_flag=red_fives, **more)


def round_so_far(round_: Any, events: Any) -> list[Message]:
    """The deal and the moves of a `Round`, short of its ending. `events` are its own."""
    play: list[EventFields] = events[["type", "seat", "tile", "meld", "from_seat"]].tolist()
    bits = int(round_["rule_bits"])
    players, red_fives = players_of(bits), not bits & NO_RED_FIVES
    deals = sorted((tile, seat) for type_, seat, tile, _, _ in play if type_ == DEAL)
    hands: list[list[str]] = [[] for _ in range(players)]
    for tile, seat in deals:
        hands[seat].append(_name(tile, red_fives))
    wind, dealer = divmod(int(round_["number"]), 4)
    start = message(
        "start_kyoku",
        bakaze=TILE_NAMES[EAST + wind],
        dora_marker=_name(play[len(deals)][2], red_fives),
        kyoku=dealer + 1,
        honba=int(round_["honba"]),
        kyotaku=int(round_["sticks"]),
        oya=dealer,
        scores=round_["scores"][:players].tolist(),
        tehais=hands,
    )
    return [start, *_moves(play[len(deals) + 1 :], red_fives)]


def _moves(play: list[EventFields], red_fives: bool) -> list[Message]:
    messages: list[Message] = []
    drawn = previous = NONE
    owed = 0  # indicators
    for event in play:
        type_, _, tile, _, _ = event
        if type_ >= TSUMO:
            break
        # Tenhou logs an open kan's indicator after an ankan that follows it; mjai has it before.
        early = type_ == DORA and previous == ANKAN and owed > 1
        is_drawn = type_ == DISCARD and tile == drawn
        messages.insert(len(messages) - early, move(event, red_fives, is_drawn))
        owed += (DAIMINKAN <= type_ <= KAKAN) - (type_ == DORA)
        if type_ == DRAW or type_ == DISCARD:
            drawn = tile if type_ == DRAW else NONE
        previous = type_
    return messages


@cache
def move(event: EventFields, red_fives: bool, tsumogiri: bool) -> Message:
    """Any event but a deal or a round without a win. A win is as a bot claims it, unpaid."""
    type_, actor, tile, meld, target = event
    name = EVENT_NAMES[type_]
    if type_ == RIICHI or type_ == RIICHI_ACCEPTED:
        return message(name, actor=actor)
    pai = None if type_ == ANKAN else _name(tile, red_fives)
    if type_ == DORA:
        return message(name, dora_marker=pai)
    if type_ == DISCARD:
        return message(name, actor=actor, pai=pai, tsumogiri=tsumogiri)
    consumed = None
    if CHI <= type_ <= KAKAN:
        tiles = (meld_tile(meld, index) for index in range(meld_size(meld)))
        consumed = [_name(other, red_fives) for other in tiles if other != tile]
    source = actor if type_ == TSUMO else None if target == NONE or type_ == KAKAN else target
    return message(name, actor=actor, target=source, pai=pai, consumed=consumed)


def win(seat: int, from_seat: int, deltas: list[int], ura_faces: Sequence[int]) -> Message:
    """`deltas` leave out the riichi sticks that were paid, here and in `no_win`."""
    target, ura = seat if from_seat == NONE else from_seat, [TILE_NAMES[f] for f in ura_faces]
    return message("hora", actor=seat, target=target, deltas=deltas, ura_markers=ura)


def no_win(result: int, deltas: list[int]) -> Message:
    """The common converters give no reason. The play shows every one but a penalty."""
    reason = REASONS[PENALTY][0] if result == PENALTY else None
    return message("ryukyoku", deltas=deltas, reason=reason)


def as_seen_by(seat: int, event: Message) -> Message:
    """With `?` for the other seats' deals and draws."""
    if event["type"] == "start_kyoku":
        hands = enumerate(event["tehais"])
        return Message(event, tehais=[h if n == seat else [HIDDEN] * len(h) for n, h in hands])
    is_hidden = event["type"] == "tsumo" and event["actor"] != seat
    return Message(event, pai=HIDDEN) if is_hidden else event


def _name(tile: int, red_fives: bool) -> str:
    return TILE_NAMES[face_of(tile, red_fives)]
