"""What each tag adds to the game that is being scanned."""

from typing import Annotated

from etl.formats.mjlog.round_tags import read_init, read_no_win, read_win
from etl.formats.mjlog.spelling import (
    AGARI,
    BADMOVE,
    BYE,
    DORA_TAG,
    FROM_WHO,
    GO,
    HAI,
    HAI0,
    INIT,
    LOBBY,
    MACHI,
    MELDS,
    NAME0,
    NO_WIN_KEYS,
    NO_WIN_RESULTS,
    OLD_SEED,
    OWARI,
    QUOTE,
    REACH,
    RYUUKYOKU,
    SC,
    SEED,
    SHUFFLE,
    SITE,
    STEP,
    TYPE,
    UN,
    WHO,
    N,
)
from etl.formats.mjlog.values import (
    BadNumberError,
    BadTagError,
    Cursor,
    Tag,
    find_name,
    is_blank,
    read_number,
)
from etl.jit.compiler import compiled, never_inlined
from etl.jit.records import Array, Record, clear
from etl.mahjong.bits import count_bits, has
from etl.mahjong.events import (
    BY_RON,
    BY_TSUMO,
    DEAL,
    DORA,
    MAX_ROUNDS,
    NO_WIN,
    RIICHI,
    RON,
    TSUMO,
    Event,
    LoggedNoWin,
    LoggedWin,
    Round,
)
from etl.mahjong.melds import call_fields, is_meld_code
from etl.mahjong.rules import HAND_SIZE, players_of
from etl.mahjong.tiles import NONE, TILES

MAX_RESULTS = 3 * MAX_ROUNDS
MAX_GAME_EVENTS = 1 << 20  # memory that no event reaches is never touched
_LARGEST = (1 << 31) - 1


class MisplacedTagError(Exception):
    """The tags are each in order, but no game goes like this."""


class TooManyError(Exception):
    """The log has more rounds, results or events than the arrays hold."""


class CaptureError(Exception):
    """A deal shows one hand only, as the client's protocol does."""


class ScanSummary(Record):
    """What the tags so far have said, and how much of each array they fill."""

    rule_bits: int
    lobby: int  # or NONE
    players: int  # 0 before GO
    rounds: int
    events: int
    wins: int
    no_wins: int
    offline: int  # the mask of the seats that are disconnected now
    ever_offline: int
    wall_seed: int  # where that value starts in the text; 0 if there is none
    site: int  # likewise
    final_event: int  # the number of events up to the final scores; 0 if there are none
    # Their values are text or decimals, which Python reads:
    players_tag: Tag
    final_tag: Tag


class MjlogScan(Record):
    summary: ScanSummary
    cursor: Cursor
    rounds: Annotated[Array[Round], MAX_ROUNDS]
    wins: Annotated[Array[LoggedWin], MAX_RESULTS]
    no_wins: Annotated[Array[LoggedNoWin], MAX_RESULTS]
    events: Annotated[Array[Event], MAX_GAME_EVENTS]


@compiled
def add_event(scan: MjlogScan, type_: int, seat: int, tile: int, meld: int, from_seat: int) -> None:
    if scan.summary.events == MAX_GAME_EVENTS:
        raise TooManyError("it has more events than any game")
    event = scan.events[scan.summary.events]
    scan.summary.events += 1
    event.type, event.seat, event.tile = type_, seat, tile
    event.meld, event.from_seat, event.offline = meld, from_seat, scan.summary.offline


@never_inlined
def read_tag(text: Array[int], scan: MjlogScan) -> None:
    """Any tag but a draw or a discard. `scan.cursor.tag` says where its values are."""
    summary, tag = scan.summary, scan.cursor.tag
    tag.round_index, tag.event_index = summary.rounds - 1, summary.events
    if summary.rounds:
        tag.event_index -= scan.rounds[summary.rounds - 1].first_event
    if tag.name == N:
        seat, code = read_number(text, tag, WHO, 0, 3), read_number(text, tag, MELDS, 0, 0xFFFF)
        if not is_meld_code(code):
            raise BadNumberError()
        type_, _, tile, _, from_seat = call_fields(seat, code)
        add_event(scan, type_, seat, tile, code, from_seat)
    elif tag.name == REACH:
        type_ = RIICHI + read_number(text, tag, STEP, 1, 2) - 1
        add_event(scan, type_, read_number(text, tag, WHO, 0, 3), NONE, 0, NONE)
    elif tag.name == DORA_TAG:
        add_event(scan, DORA, NONE, read_number(text, tag, HAI, 0, TILES - 1), 0, NONE)
    elif tag.name == AGARI or tag.name == RYUUKYOKU:
        _end_round(text, scan)
    elif tag.name == BADMOVE:
        tag.attribute = HAI
        raise BadNumberError()
    elif (tag.name == INIT or tag.name == UN) and summary.players == 0:
        raise BadTagError("it comes before GO")
    elif tag.name == INIT:
        _start_round(text, scan)
    else:
        _read_header(text, tag, summary)


@compiled
def _read_header(text: Array[int], tag: Tag, summary: ScanSummary) -> None:
    """The tags that make no event. TAIKYOKU says nothing: its dealer is always seat 0."""
    if tag.name == SHUFFLE:
        summary.wall_seed = tag.starts[SEED] if has(tag.present, SEED) else 0
    elif tag.name == GO:
        if summary.players:
            raise BadTagError("the rules are given twice")
        summary.rule_bits, summary.lobby = read_number(text, tag, TYPE, 0, _LARGEST), NONE
        if not is_blank(text, tag, LOBBY):
            summary.lobby = read_number(text, tag, LOBBY, 0, _LARGEST)
        summary.site = tag.starts[SITE] if has(tag.present, SITE) else 0
        summary.players = players_of(summary.rule_bits)
    elif tag.name == UN:
        named = tag.present >> NAME0 & (1 << summary.players) - 1
        if summary.players_tag.name == UN or count_bits(named) == 1:  # a reconnection
            summary.offline &= ~named
        else:
            summary.players_tag = tag
    elif tag.name == BYE:
        leaving = 1 << read_number(text, tag, WHO, 0, 3) & (1 << summary.players) - 1
        summary.offline |= leaving
        summary.ever_offline |= leaving


@compiled
def _start_round(text: Array[int], scan: MjlogScan) -> None:
    summary, tag = scan.summary, scan.cursor.tag
    if has(tag.present, HAI) and not has(tag.present, HAI0):
        raise CaptureError()
    if summary.rounds == MAX_ROUNDS:
        raise TooManyError("it has more than 512 rounds")
    if summary.rounds:
        scan.rounds[summary.rounds - 1].end_event = summary.events
    elif summary.events:
        raise MisplacedTagError("play begins before the first deal")
    if summary.wall_seed == 0 and not is_blank(text, tag, OLD_SEED):
        summary.wall_seed = tag.starts[OLD_SEED]
    round_ = scan.rounds[summary.rounds]
    clear(round_)
    round_.rule_bits, round_.first_event, round_.result = summary.rule_bits, summary.events, NONE
    tag.round_index, tag.event_index = summary.rounds, 0
    summary.rounds += 1
    for index in range(summary.players * HAND_SIZE):
        add_event(scan, DEAL, index // HAND_SIZE, NONE, 0, NONE)
    add_event(scan, DORA, NONE, NONE, 0, NONE)
    read_init(text, scan.cursor, summary.players, round_, scan.events)


@compiled
def _end_round(text: Array[int], scan: MjlogScan) -> None:
    summary, tag = scan.summary, scan.cursor.tag
    if max(summary.wins, summary.no_wins) == MAX_RESULTS:
        raise TooManyError("it has more results than any game")
    is_final = not is_blank(text, tag, OWARI)
    if tag.name == AGARI:
        seat, payer = read_number(text, tag, WHO, 0, 3), read_number(text, tag, FROM_WHO, 0, 3)
        tile = read_number(text, tag, MACHI, 0, TILES - 1)
        result = BY_TSUMO if seat == payer else BY_RON
        add_event(
            scan, TSUMO if seat == payer else RON, seat, tile, 0, NONE if seat == payer else payer
        )
        read_win(text, scan.cursor, summary.players, scan.wins[summary.wins])
        summary.wins += 1
    elif has(tag.present, OWARI) and not is_final and not has(tag.present, SC):
        return  # some bots close an unfinished game in this way
    else:
        result = _result_of_no_win(text, tag)
        add_event(scan, NO_WIN, NONE, NONE, 0, NONE)
        read_no_win(text, scan.cursor, summary.players, scan.no_wins[summary.no_wins])
        summary.no_wins += 1
    if summary.rounds == 0:
        raise MisplacedTagError("a round ends before the first deal")
    scan.rounds[summary.rounds - 1].result = result
    if is_final:
        summary.final_event = summary.events
        summary.final_tag = tag


@compiled
def _result_of_no_win(text: Array[int], tag: Tag) -> int:
    tag.attribute, index = TYPE, 0
    if has(tag.present, TYPE):
        index, end = find_name(text, tag.starts[TYPE], NO_WIN_KEYS)
        if index == NONE or text[end] != QUOTE:
            raise BadNumberError()
    return int(NO_WIN_RESULTS[index])
