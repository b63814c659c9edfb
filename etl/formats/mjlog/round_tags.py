"""The tags that start and end a round: from the lists in their attributes to records.

What is read here without a fault is safe for the tracker.
"""

from etl.formats.mjlog.spelling import (
    DORA_HAI,
    DORA_HAI_URA,
    HAI,
    HAI0,
    MELDS,
    OYA,
    PAO_WHO,
    SC,
    SEED,
    TEN,
    YAKU,
    YAKUMAN,
)
from etl.formats.mjlog.values import (
    MAX_SCORE,
    NOT_A_SEED,
    NOT_A_VALUE,
    NOT_THE_DEALER,
    NOT_YAKU,
    Cursor,
    note_fault,
    read_list,
)
from etl.jit.compiler import compiled, never_inlined
from etl.jit.records import Array, clear
from etl.mahjong.events import (
    MAX_LISTED_YAKU,
    MAX_SHOWN_MELDS,
    Event,
    LoggedNoWin,
    LoggedWin,
    Round,
    Settlement,
    ShownHand,
)
from etl.mahjong.rules import HAND_SIZE
from etl.mahjong.tiles import NONE, TILES, Indicators, add_indicator
from etl.mahjong.yaku import LIMIT_NAMES, YAKU_NAMES

_LAST_YAKU, _LAST_LIMIT = len(YAKU_NAMES) - 1, len(LIMIT_NAMES)


@compiled
def read_init(
    text: Array[int], cursor: Cursor, players: int, round_: Round, events: Array[Event]
) -> None:
    """The round's deals and first indicator are in `events` already, without their tiles."""
    values = cursor.values
    read_list(text, cursor, SEED, 6, 6, 0, 999)
    round_.number, round_.honba, round_.sticks = values[0], values[1], values[2]
    if round_.number >= 16 or round_.number % 4 >= players or values[5] >= TILES:
        note_fault(cursor, NOT_A_SEED)
    events[round_.first_event + players * HAND_SIZE].tile = values[5]
    read_list(text, cursor, OYA, 0, 1, 0, 3)
    if cursor.count and values[0] != round_.number % 4:
        note_fault(cursor, NOT_THE_DEALER)
    read_list(text, cursor, TEN, players, 4, -MAX_SCORE, MAX_SCORE)
    for seat in range(players):
        round_.scores[seat] = 100 * values[seat]
    for seat in range(4):
        dealt = HAND_SIZE if seat < players else 0
        read_list(text, cursor, HAI0 + seat, dealt, HAND_SIZE, 0, TILES - 1)
        for index in range(dealt):
            events[round_.first_event + seat * HAND_SIZE + index].tile = values[index]


@compiled
def read_win(text: Array[int], cursor: Cursor, players: int, win: LoggedWin) -> None:
    values = cursor.values
    clear(win)
    _read_settlement(text, cursor, players, win.settlement)
    _read_shown_hand(text, cursor, HAI, win.hand)
    read_list(text, cursor, MELDS, 0, MAX_SHOWN_MELDS, 0, 0xFFFF)
    win.meld_count = cursor.count
    for index in range(cursor.count):
        win.melds[index] = values[index]
    _read_indicators(text, cursor, DORA_HAI, win.dora)
    _read_indicators(text, cursor, DORA_HAI_URA, win.ura)
    _read_yaku(text, cursor, win)
    read_list(text, cursor, TEN, 3, 3, 0, 99_999_999)
    win.fu, win.points, win.limit = values[0], values[1], values[2]
    if win.fu > 999 or win.limit > _LAST_LIMIT:
        note_fault(cursor, NOT_A_VALUE)
    read_list(text, cursor, PAO_WHO, 0, 1, 0, players - 1)
    win.pao_seat = values[0] if cursor.count else NONE


@compiled
def _read_yaku(text: Array[int], cursor: Cursor, win: LoggedWin) -> None:
    """Yakuman are listed by id alone, and other yaku as pairs of an id and its han."""
    values = cursor.values
    read_list(text, cursor, YAKUMAN, 0, MAX_LISTED_YAKU, 0, _LAST_YAKU)
    win.yaku_count = cursor.count
    for index in range(cursor.count):
        win.yaku[index], win.han[index] = values[index], NONE
    read_list(text, cursor, YAKU, 0 if win.yaku_count else 2, 2 * MAX_LISTED_YAKU, 0, 999)
    if win.yaku_count == 0:
        win.yaku_count, han = cursor.count // 2, 0
        for index in range(win.yaku_count):
            win.yaku[index], win.han[index] = values[2 * index], values[2 * index + 1]
            han += win.han[index]
            if cursor.count % 2 or win.yaku[index] > _LAST_YAKU or han > 127:
                note_fault(cursor, NOT_YAKU)


@compiled
def read_no_win(text: Array[int], cursor: Cursor, players: int, no_win: LoggedNoWin) -> None:
    clear(no_win)
    _read_settlement(text, cursor, players, no_win.settlement)
    for seat in range(4):
        _read_shown_hand(text, cursor, HAI0 + seat, no_win.hands[seat])


@never_inlined
def _read_settlement(text: Array[int], cursor: Cursor, players: int, out: Settlement) -> None:
    read_list(text, cursor, SC, 2 * players, 16, -MAX_SCORE, MAX_SCORE)  # 16 in games with chips
    for seat in range(players):
        out.before[seat] = 100 * cursor.values[2 * seat]
        out.deltas[seat] = 100 * cursor.values[2 * seat + 1]


@never_inlined
def _read_shown_hand(text: Array[int], cursor: Cursor, attribute: int, hand: ShownHand) -> None:
    read_list(text, cursor, attribute, 0, HAND_SIZE + 1, 0, TILES - 1)
    hand.count = cursor.count
    for index in range(cursor.count):  # an insertion sort, since Tenhou has sorted them already
        place = index
        while place > 0 and hand.tiles[place - 1] > cursor.values[index]:
            hand.tiles[place] = hand.tiles[place - 1]
            place -= 1
        hand.tiles[place] = cursor.values[index]


@compiled
def _read_indicators(text: Array[int], cursor: Cursor, attribute: int, out: Indicators) -> None:
    read_list(text, cursor, attribute, 0, 5, 0, TILES - 1)
    for index in range(cursor.count):
        add_indicator(out, cursor.values[index])
