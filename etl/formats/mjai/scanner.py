"""The kernel that reads mjai's usual lines. It leaves any other line, whole, to `parse_event`.

A usual line has just the keys that the common converters write, in any order. It gives what
`parse_event` would, and nothing is refused here.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from etl.formats.mjai.events import Outcome, RoundEnd, RoundStart, Said
from etl.formats.mjai.objects import (
    ACTOR,
    BAKAZE,
    CONSUMED,
    DELTAS,
    DORA_MARKER,
    END_KYOKU,
    FLAG_WORDS,
    HONBA,
    KEYS,
    KYOKU,
    KYOTAKU,
    OYA,
    PAI,
    SCORES,
    START_KYOKU,
    TARGET,
    TEHAIS,
    TILE_WORDS,
    TSUMOGIRI,
    TYPE,
    TYPE_NAMES,
    URA_MARKERS,
    Fields,
    pass_blanks,
    read_object,
    read_word,
)
from etl.formats.reconstruct.sketch import MOVE_BYTES, Ending, Move
from etl.jit.compiler import compiled, kernel
from etl.jit.records import Array, Record, clear, dtype_of, new_array
from etl.mahjong.bits import has, mask_of
from etl.mahjong.events import (
    ANKAN,
    CHI,
    DEAL,
    DISCARD,
    DORA,
    DRAW,
    KITA,
    NO_WIN,
    PON,
    RON,
    Scores,
)
from etl.mahjong.rules import HAND_SIZE
from etl.mahjong.tiles import EAST, NONE, NORTH, Indicators, kind_of_face

_USUAL_KEYS = {
    "start_kyoku": "bakaze dora_marker kyoku honba kyotaku oya scores tehais",
    **dict.fromkeys(("tsumo", "kita"), "actor pai"),
    "dahai": "actor pai tsumogiri",
    **dict.fromkeys(("chi", "pon", "daiminkan"), "actor target pai consumed"),
    "ankan": "actor consumed",
    "kakan": "actor pai consumed",
    **dict.fromkeys(("reach", "reach_accepted"), "actor"),
    "dora": "dora_marker",
    "hora": "actor target deltas ura_markers",
    "ryukyoku": "deltas",
    "end_kyoku": "",
}
_KEYS_OF_TYPE = np.array(
    [
        mask_of(TYPE, *map(KEYS.index, _USUAL_KEYS[name].split())) if name else 0
        for name in TYPE_NAMES
    ]
)

_MOST_MOVES, _MOST_LINES = 4096, 128  # of one call of the kernel
_LONGEST_DEAL = 4 * HAND_SIZE + 1
_NEWLINE, _CLOSE, _ZERO = b"\n}0"
_DRAW_START, _DISCARD_START, _PAI_KEY, _TSUMOGIRI_KEY = (
    np.frombuffer(piece, np.uint8).copy()
    for piece in (
        b'{"type":"tsumo","actor":',
        b'{"type":"dahai","actor":',
        b',"pai":',
        b',"tsumogiri":',
    )
)
_ROUND_END = RoundEnd()


class Line(Record):
    """One that is no usual move. The fields from `players` on are set as its type has them."""

    number: int
    start: int
    end: int
    move_count: int  # up to its end: the last moves of a start_kyoku are its deal
    type: int  # NONE if it is unusual
    players: int
    points: Scores  # the scores, or the deltas
    seat: int  # the dealer, or the winner
    from_seat: int
    wind: int
    rotation: int
    honba: int
    sticks: int
    indicator: int
    ura: Indicators  # faces


class Scan(Record):
    at: int  # where the next line starts
    number: int  # of that line
    move_count: int
    fields: Fields


def scan(
    text: bytes, players: Callable[[], int]
) -> Iterator[tuple[bytes, int, int, int, Said | None]]:
    """The lines that are no usual moves, and last a blank one. `players` gives their number.

    Each comes as the moves before it, its number, its start, its end, and what it says, which is
    None if it is unusual.
    """
    padded, state = np.frombuffer(text + b"\n\0", np.uint8), new_array(Scan, 1)
    moves, lines = np.empty(_MOST_MOVES, dtype_of(Move)), np.empty(_MOST_LINES, dtype_of(Line))
    rows, end = lines.view(np.int64).reshape(_MOST_LINES, -1), 0
    while end <= len(text):
        found: list[Any] = rows[: _scan_lines(padded, state, moves, lines)].tolist()
        packed, taken = moves[: found[-1][3]].tobytes(), 0
        for number, start, end, move_count, type_, seats, *told in found:
            before, taken = packed[taken : move_count * MOVE_BYTES], move_count * MOVE_BYTES
            said: Said | None = None
            if type_ == START_KYOKU:
                cut = -(seats * HAND_SIZE + 1) * MOVE_BYTES
                dealer, _, wind, rotation, honba, sticks, indicator = told[4:11]
                counts = seats, wind, rotation, dealer, honba, sticks
                before, said = before[:cut], RoundStart(*counts, told[:4], indicator, before[cut:])
            elif type_ == END_KYOKU:
                said = _ROUND_END
            elif type_ != NONE and seats == players():
                said = Outcome(Ending(told[4], told[5], deltas=told[:4]), told[12 : 12 + told[11]])
            yield before, number, start, end, said


@kernel
def _scan_lines(
    text: Array[int], scan_box: Array[Scan], moves: Array[Move], lines: Array[Line]
) -> int:
    """Go on until the text ends or an array is full. Returns the count of lines, at least one."""
    scan_, count = scan_box[0], 0
    scan_.move_count = 0
    while True:
        while scan_.move_count < len(moves) - 2 * _LONGEST_DEAL and _pass_turn(text, scan_, moves):
            scan_.number += 1
        start = pass_blanks(text, scan_.at)
        is_last = start == len(text) - 1
        is_full = count == len(lines) - 1 or scan_.move_count > len(moves) - 2 * _LONGEST_DEAL
        end, type_ = read_object(text, start, scan_.fields), NONE
        if end != NONE and text[end] == _NEWLINE:
            type_ = _usual_type(scan_.fields)
        if type_ == NONE:
            end = start
            while not is_last and text[end] != _NEWLINE:
                end += 1
        is_move = NONE < type_ <= DORA and not is_full and _add_move(scan_, type_, moves)
        if not is_move and (end > start or is_last or is_full):
            line = lines[count]
            clear(line)
            line.type = type_ if type_ > DORA and _fill_line(scan_, type_, line, moves) else NONE
            line.number, line.start, line.end = scan_.number, start, end
            line.move_count = scan_.move_count
            count += 1
        scan_.at, scan_.number = end + 1, scan_.number + 1
        if is_last or is_full:
            return count


@compiled
def _pass_turn(text: Array[int], scan_: Scan, moves: Array[Move]) -> bool:
    """A short cut for nine lines in ten: a draw or a discard, just as the converters spell it."""
    is_draw, tsumogiri = _stands_at(text, scan_.at, _DRAW_START), NONE
    if not is_draw and not _stands_at(text, scan_.at, _DISCARD_START):
        return False
    at = scan_.at + len(_DRAW_START)
    seat = int(text[at]) - _ZERO
    if not 0 <= seat < 4 or not _stands_at(text, at + 1, _PAI_KEY):
        return False
    face, at = read_word(text, at + 1 + len(_PAI_KEY), TILE_WORDS)
    if not is_draw and _stands_at(text, at, _TSUMOGIRI_KEY):
        tsumogiri, at = read_word(text, at + len(_TSUMOGIRI_KEY), FLAG_WORDS)
    is_whole = face != NONE and (is_draw or tsumogiri != NONE)
    if not is_whole or text[at] != _CLOSE or text[at + 1] != _NEWLINE:
        return False
    _next_move(scan_, moves, DRAW if is_draw else DISCARD, seat, face).tsumogiri = tsumogiri
    scan_.at = at + 2
    return True


@compiled
def _stands_at(text: Array[int], at: int, piece: Array[int]) -> bool:
    for index in range(len(piece)):
        if text[at + index] != piece[index]:
            return False
    return True


@compiled
def _usual_type(fields: Fields) -> int:
    type_ = fields.of[TYPE].items[0]
    if fields.present != _KEYS_OF_TYPE[type_]:
        return NONE
    for key in range(ACTOR, OYA + 1):
        if has(fields.present, key) and fields.of[key].items[0] > 3:
            return NONE
    return type_


@compiled
def _next_move(scan_: Scan, moves: Array[Move], type_: int, seat: int, face: int) -> Move:
    move = moves[scan_.move_count]
    scan_.move_count += 1
    move.type, move.seat, move.face, move.from_seat, move.tsumogiri = type_, seat, face, NONE, NONE
    move.used[0] = move.used[1] = move.used[2] = NONE
    return move


@compiled
def _add_move(scan_: Scan, type_: int, moves: Array[Move]) -> bool:
    of, present = scan_.fields.of, scan_.fields.present
    seat, consumed = NONE if type_ == DORA else of[ACTOR].items[0], of[CONSUMED]
    key = DORA_MARKER if type_ == DORA else CONSUMED if type_ == ANKAN else PAI
    face, is_meld = of[key].items[0] if has(present, key) else NONE, CHI <= type_ <= ANKAN
    if (type_ == KITA and face != NORTH) or (is_meld and not _makes_meld(scan_, type_, face)):
        return False
    move = _next_move(scan_, moves, type_, seat, face)
    if type_ == DISCARD:
        move.tsumogiri = of[TSUMOGIRI].items[0]
    elif is_meld:
        skipped = 1 if type_ == ANKAN else 0
        for index in range(consumed.count - skipped):
            move.used[index] = consumed.items[index + skipped]
        if type_ != ANKAN and of[TARGET].items[0] != seat:
            move.from_seat = of[TARGET].items[0]
    return True


@compiled
def _makes_meld(scan_: Scan, type_: int, face: int) -> bool:
    consumed = scan_.fields.of[CONSUMED]
    if consumed.count != (2 if type_ <= PON else 4 if type_ == ANKAN else 3):
        return False
    low = kind_of_face(face)
    kinds = 1 << low
    for index in range(consumed.count):
        kind = kind_of_face(consumed.items[index])
        low, kinds = min(low, kind), kinds | 1 << kind
    if type_ == CHI:
        return kinds == 0b111 << low and low < EAST and low % 9 < 7
    return kinds == 1 << low


@compiled
def _fill_line(scan_: Scan, type_: int, line: Line, moves: Array[Move]) -> bool:
    """Whether its values are usual too."""
    of = scan_.fields.of
    if type_ == END_KYOKU:
        return True
    points = of[SCORES if type_ == START_KYOKU else DELTAS]
    players = line.players = points.count
    if not 3 <= players <= 4:
        return False
    for seat in range(players):
        line.points[seat] = points.items[seat]
    if type_ == NO_WIN:
        line.seat = line.from_seat = NONE
        return True
    if type_ == RON:
        line.seat, line.from_seat = of[ACTOR].items[0], of[TARGET].items[0]
        line.ura.count = of[URA_MARKERS].count
        for index in range(min(line.ura.count, 5)):
            line.ura.tiles[index] = of[URA_MARKERS].items[index]
        return max(line.seat, line.from_seat) < players and line.ura.count <= 5
    line.seat, line.honba, line.sticks = of[OYA].items[0], of[HONBA].items[0], of[KYOTAKU].items[0]
    line.wind, line.rotation = of[BAKAZE].items[0] - EAST, of[KYOKU].items[0] - 1
    line.indicator = of[DORA_MARKER].items[0]
    is_round = 0 <= line.wind < 4 and 0 <= line.rotation < players and line.seat < players
    if not is_round or of[TEHAIS].count != players * HAND_SIZE:
        return False
    for index in range(players * HAND_SIZE):
        _next_move(scan_, moves, DEAL, index // HAND_SIZE, of[TEHAIS].items[index])
    _next_move(scan_, moves, DORA, NONE, line.indicator)
    return True
